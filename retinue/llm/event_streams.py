"""Parses server-sent events."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from retinue.llm.exchange import MALFORMED

_NAME_LINE = re.compile(rb"^event:(?! ?ping$)", re.MULTILINE)
_ERROR_LINE = re.compile(rb"^event: ?error$", re.MULTILINE)
_DATA_LINE = re.compile(rb"^data:(.*)", re.MULTILINE)


def read_events(chunks: Iterable[bytes]) -> Iterator[Iterable[Any]]:
    """Yield the JSON data of the named events that each chunk completes."""
    return map(_parse_named_events, _split(chunks))


def read_data(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Yield the data of each event, whether or not the event has a name."""
    events = (event for text in _split(chunks) for event in text.split(b"\n\n"))
    return filter(None, (b"\n".join(_DATA_LINE.findall(event)).strip() for event in events))


def _split(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Yield the text of the events that each chunk completes."""
    unfinished, is_after_cr = bytearray(), False
    for chunk in filter(None, chunks):
        searched = max(len(unfinished) - 1, 0)
        unfinished += chunk.removeprefix(b"\n" * is_after_cr).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        is_after_cr = chunk.endswith(b"\r")
        if (end := unfinished.rfind(b"\n\n", searched)) >= 0:
            whole, unfinished = bytes(unfinished[:end]), unfinished[end + 2 :]
            yield whole


def _parse_named_events(text: bytes) -> Iterable[Any]:
    events = list(filter(_NAME_LINE.search, text.split(b"\n\n")))  # Some proxies end with an unnamed `data: [DONE]`.
    data = list(map(b"\n".join, map(_DATA_LINE.findall, events)))
    # A reply has an event for every word or two. Parsing those one by one would cost more than the rest of the call.
    if not _ERROR_LINE.search(text):
        with suppress(*MALFORMED):
            return list(json.loads(b"[%s]" % b",".join(data)))
    # This is lazy, so the events before a bad one still count towards the usage.
    return (
        _parse_error(one) if _ERROR_LINE.search(event) else json.loads(one)
        for event, one in zip(events, data, strict=True)
        if one.strip()
    )


def _parse_error(data: bytes) -> dict[str, Any]:
    with suppress(*MALFORMED):  # A proxy's error may have any form.
        return {"type": "error", "error": dict(json.loads(data)["error"])}
    return {"type": "error", "error": {"message": data.decode(errors="replace").strip()}}
