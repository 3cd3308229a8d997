"""Streams responses of any size. Each piece is read in its own scope, so a slow client holds no connection."""

from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from asgiref.sync import sync_to_async
from django.db.models import QuerySet
from django.http import StreamingHttpResponse

from retinue.core import jsontext
from retinue.core.scope import current_tenant_id, tenant_scope

JSON_LINES = "application/x-ndjson"

# A piece that is slow to make is a function, which is called outside the scope.
Piece = bytes | Callable[[], bytes]


def download(pieces: Iterator[Piece], *, content_type: str, filename: str) -> StreamingHttpResponse:
    """Stream `pieces` as a file. The iterator runs in the tenant's scope, and must keep no cursor between pieces."""
    tenant_id = current_tenant_id()

    def next_piece() -> bytes | None:
        with tenant_scope(tenant_id):
            piece = next(pieces, None)
        return piece() if callable(piece) else piece

    async def stream() -> AsyncIterator[bytes]:
        while (piece := await sync_to_async(next_piece, thread_sensitive=False)()) is not None:
            yield piece

    headers = {"Content-Disposition": f'attachment; filename="{filename}"'}
    return StreamingHttpResponse(stream(), content_type=content_type, headers=headers)


def iterate_pages(rows: QuerySet[Any], size: int = 200) -> Iterator[list[Any]]:
    later = rows
    while page := list(later.order_by("id")[:size]):
        yield page
        later = rows.filter(id__gt=page[-1].id)


def encode_json_lines(values: list[Any]) -> bytes:
    return "".join(f"{jsontext.dumps_as_line(value)}\n" for value in values).encode()
