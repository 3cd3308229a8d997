"""The ASGI application. It limits request bodies, and serves Django's views, the MCP endpoint and static files."""

import io
import os
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

import django
import django_htmx
import drf_spectacular_sidecar
from asgiref.sync import sync_to_async
from django.conf import settings
from django.core.handlers.asgi import ASGIHandler, ASGIRequest
from django.core.signals import request_started
from django.db import close_old_connections, connection, reset_queries
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from servestatic import ServeStaticASGI

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "retinue.server.settings")
django.setup(set_prefix=False)

from retinue import console  # noqa: E402
from retinue.console import pages  # noqa: E402
from retinue.core.api.async_responses import AsyncResponse  # noqa: E402
from retinue.core.api.errors import make_error_body  # noqa: E402
from retinue.core.scope import allowing_slow_work  # noqa: E402
from retinue.core.telemetry import logs  # noqa: E402
from retinue.server import mcp_endpoint, request_telemetry  # noqa: E402
from retinue.tools.offers import MAX_DOCUMENT_BYTES  # noqa: E402
from retinue.workspace.contents import MAX_FILE_BYTES  # noqa: E402

# A thread is started only when none is idle. Requests that wait come in crowds, and need no thread while they wait.
_threads, _threads_for_waits = ThreadPoolExecutor(1000, "request"), ThreadPoolExecutor(2, "wait")

# Scopes manage the connections, and these receivers would cost each request a hop to another thread.
request_started.disconnect(reset_queries)
request_started.disconnect(close_old_connections)


class _BodyTooLarge(Exception):
    pass


class Handler(ASGIHandler):
    def load_middleware(self, is_async: bool = False) -> None:
        super().load_middleware(is_async=False)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        """Run all middleware and the view in one thread hop. Django would switch threads for each middleware."""
        threads = _threads_for_waits if _may_wait(request) else _threads
        response = await sync_to_async(self._respond, thread_sensitive=False, executor=threads)(request)
        request_telemetry.record_route(request.resolver_match)
        if isinstance(response, AsyncResponse):
            await response.finish()
        return response

    def _respond(self, request: HttpRequest) -> HttpResponseBase:
        with closing(connection):  # Otherwise a query outside any scope would leave this thread with a connection.
            return self.get_response(request)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        with request_telemetry.observed(scope, send) as observed_send, allowing_slow_work():
            await self._serve(scope, receive, observed_send)

    async def _serve(self, scope: Any, receive: Any, send: Any) -> None:
        limit = _get_body_limit(scope)
        headers = dict(scope["headers"])
        try:
            if int(headers.get(b"content-length", 0)) > limit:
                raise _BodyTooLarge
            if b"transfer-encoding" in headers:
                scope, receive = await _read_chunked_body(scope, receive, limit)
        except _BodyTooLarge:
            await self.send_response(_refuse_large_body(scope, limit), send)
            return
        if scope["path"] in ("/mcp", "/mcp/"):
            logs.add_context(route="/mcp")
            await mcp_endpoint.serve(scope, receive, send)
            return
        # Django's usual entry point starts a thread for each request, and keeps it for the whole response.
        await self.handle(scope, receive, send)


def _get_body_limit(scope: Any) -> int:
    if scope["method"] == "PUT" and re.match("/v1/workspaces/[^/]+/files/.", scope["path"]):
        return MAX_FILE_BYTES
    if re.fullmatch(r"/console/do/(files\.upload|\w+\.import_\w+|tool_sources\.\w+)", scope["path"]):
        return MAX_FILE_BYTES + 2**20  # With the rest of the form.
    if re.fullmatch("/v1/(manifest|eval-sets/[^/]+/import|batches(/import)?)/?", scope["path"]):
        return MAX_DOCUMENT_BYTES
    # A document grows when it is written as a JSON string. Its own size is checked later.
    takes_document = re.fullmatch("/v1/tool-sources(/[^/]*(/connect|/result)?)?/?", scope["path"])
    return 3 * MAX_DOCUMENT_BYTES if takes_document else int(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)


def _refuse_large_body(scope: Any, limit: int) -> HttpResponseBase:
    if scope["path"].startswith(f"{pages.HOME}/"):
        return pages.refuse_large_body(ASGIRequest(scope, io.BytesIO()), limit)
    return JsonResponse(make_error_body("too_large", f"A request body is limited to {limit:,} bytes."), status=413)


def _may_wait(request: HttpRequest) -> bool:
    if re.fullmatch("/v1/(gateway/calls(/[^/]+(/claim)?)?|tool-calls/claim)/?", request.path):
        return True
    asks_to_wait = "wait=" in request.META["QUERY_STRING"] or "text/event-stream" in request.META.get("HTTP_ACCEPT", "")
    asks_to_wait = asks_to_wait or request.path.rstrip("/").endswith("/stream")
    return asks_to_wait and request.method == "GET" and bool(re.match("/(v1|console)/runs/.", request.path))


async def _read_chunked_body(scope: Any, receive: Any, limit: int) -> tuple[Any, Any]:
    """Read a chunked body first: Django would spool any amount of it, and DRF would take it for empty."""
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        if len(body) > limit:
            raise _BodyTooLarge
        if not message.get("more_body"):
            message = {"type": "http.request", "body": bytes(body)}
            break
    unread = [message]

    async def receive_again() -> Any:
        return unread.pop() if unread else await receive()

    return {**scope, "headers": [*scope["headers"], (b"content-length", b"%d" % len(body))]}, receive_again


application = ServeStaticASGI(Handler())
for package in (drf_spectacular_sidecar, django_htmx, console):
    application.add_files(Path(str(package.__file__)).with_name("static"), prefix=settings.STATIC_URL)
