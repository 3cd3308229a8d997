"""Builds a reply from stream events.

The SDK's accumulator guesses a tool input from truncated JSON, and mistakes a stream that ends early for a
whole reply. `ReplyAssembler` keeps unknown fields and blocks as they came, and reports what it could not read.
"""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from retinue.core import jsontext
from retinue.llm.exchange import BYTES_PER_TOKEN, Block, Failure, ModelError, Reply, Usage

_DELTA_FIELDS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
    "compaction_delta": "content",
}
_USAGE_FIELDS = {
    "input_tokens": "input_tokens",
    "output_tokens": "output_tokens",
    "cache_read_input_tokens": "cache_read_tokens",
    "cache_creation_input_tokens": "cache_write_tokens",
}
_TEXT_FIELDS = {"text": ["text"], "thinking": ["thinking"], "tool_use": ["id", "name"]}
_MAX_TOKEN_COUNT = 100_000_000
_NAME_LINE = re.compile(rb"^event:(?! ?ping$)", re.MULTILINE)
_ERROR_LINE = re.compile(rb"^event: ?error$", re.MULTILINE)
_DATA_LINE = re.compile(rb"^data:(.*)", re.MULTILINE)

# These are raised by reading an event of the wrong shape.
MALFORMED = (AttributeError, LookupError, RecursionError, TypeError, ValueError)


def read_events(chunks: Iterable[bytes]) -> Iterator[Iterable[Any]]:
    """Yield the JSON data of the server-sent events that each chunk completes."""
    unfinished, is_after_cr = bytearray(), False
    for chunk in filter(None, chunks):
        searched = max(len(unfinished) - 1, 0)
        unfinished += chunk.removeprefix(b"\n" * is_after_cr).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        is_after_cr = chunk.endswith(b"\r")
        if (end := unfinished.rfind(b"\n\n", searched)) >= 0:
            whole, unfinished = bytes(unfinished[:end]), unfinished[end + 2 :]
            yield _parse_events(whole)


def _parse_events(text: bytes) -> Iterable[Any]:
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


class ReplyAssembler:
    def __init__(self) -> None:
        self._blocks: dict[int, Block] = {}
        self._pieces: dict[tuple[int, str], list[str]] = defaultdict(list)
        self._counts: dict[str, int] = {}
        self._stop: dict[str, Any] = {}
        self._ended = False
        self._streamed_bytes = 0

    @property
    def usage(self) -> Usage:
        return Usage(**self._counts)

    def estimate_usage(self) -> tuple[Usage, bool]:
        """Return a broken stream's usage, and whether it is an estimate. The provider counts output only at the end."""
        estimate = math.ceil(self._streamed_bytes / BYTES_PER_TOKEN)
        if self._stop or estimate <= self.usage.output_tokens:
            return self.usage, False
        return replace(self.usage, output_tokens=estimate), True

    def add(self, event: Any) -> str | None:
        """Process one event, and return the text that it adds, if any."""
        match event["type"]:
            case "message_start":
                self._count(event["message"].get("usage"))
            case "content_block_start":
                self._blocks[event["index"]] = dict(event["content_block"])
            case "content_block_delta" if name := _DELTA_FIELDS.get(event["delta"]["type"]):
                piece = event["delta"][name] or ""
                self._pieces[event["index"], name].append(piece)
                self._streamed_bytes += 0 if name == "signature" else len(piece.encode(errors="replace"))
                return str(piece) if name == "text" else None
            case "message_delta":
                self._stop = event["delta"]
                self._count(event.get("usage"))
            case "message_stop":
                self._ended = True
        return None

    def finish(self, request_id: str | None) -> Reply:
        if not (self._ended and self._stop.get("stop_reason")):
            raise ModelError("The model's reply ended before it was complete.", Failure.TRANSIENT)
        unreadable = {}
        for (index, name), pieces in self._pieces.items():
            block, text = self._blocks[index], "".join(pieces)
            if name != "partial_json":
                block[name] = (block.get(name) or "") + text
            elif text:
                try:
                    block["input"] = _read_input(text)
                except ValueError as error:
                    block["input"], unreadable[block["id"]] = {}, str(error)
        blocks = [self._blocks[index] for index in sorted(self._blocks)]
        _check(blocks)
        category = (self._stop.get("stop_details") or {}).get("category")
        stop_reason = _clean_label(self._stop["stop_reason"])
        return Reply(blocks, stop_reason, category and _clean_label(category), self.usage, unreadable, request_id)

    def _count(self, usage: Any) -> None:
        for theirs, ours in _USAGE_FIELDS.items():
            if (count := (usage or {}).get(theirs)) is not None:
                if not (isinstance(count, int) and 0 <= count <= _MAX_TOKEN_COUNT):
                    raise ValueError(f"{theirs} is not a count of tokens")
                self._counts[ours] = int(count)  # Counts are cumulative, so the latest one wins.


def _read_input(text: str) -> dict[str, Any]:
    if not isinstance(arguments := jsontext.loads(text), dict):
        raise ValueError("it is not a JSON object")
    return arguments


def _clean_label(value: object) -> str:
    return jsontext.clean_text(str(value))[:100]


def _check(blocks: list[Block]) -> None:
    """Validate the reply's blocks. A provider can be any server that a tenant names, so their shape is not trusted."""
    for block in blocks:
        if not all(isinstance(block[name], str) for name in ["type", *_TEXT_FIELDS.get(block["type"], [])]):
            raise ValueError("a block has a field of the wrong type")
        jsontext.loads(jsontext.encode(block.get("input", block)))
    calls = [block for block in blocks if block["type"] == "tool_use"]
    if len({call["id"] for call in calls}) < len(calls):
        raise ValueError("two tool calls share an id")
    for call in calls:
        if not (re.fullmatch(r"[!-~]{1,200}", call["id"]) and isinstance(call["input"], dict)):
            raise ValueError("a tool call has a bad id or input")
    jsontext.encode(blocks)
