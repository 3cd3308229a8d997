"""Builds a reply from the Messages API's stream events. Other protocols are translated into those events.

The SDK's accumulator guesses a tool input from truncated JSON, and mistakes a stream that ends early for a
whole reply. `ReplyAssembler` keeps unknown fields and blocks as they came, and reports what it could not read.
"""

import math
import re
from collections import defaultdict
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


class ReplyAssembler:
    def __init__(self, estimated_prompt_tokens: int) -> None:
        self._estimated_prompt_tokens = estimated_prompt_tokens
        self._blocks: dict[int, Block] = {}
        self._pieces: dict[tuple[int, str], list[str]] = defaultdict(list)
        self._counts: dict[str, int] = {}
        self._stop: dict[str, Any] = {}
        self._ended = False
        self._streamed_bytes = 0
        self._is_regional = False
        self.events = 0  # How many have arrived, apart from pings.

    @property
    def may_pause(self) -> bool:
        """Whether only pings may come for a while: Claude holds back long arguments, and thinking that it hides."""
        return bool(self._blocks) and self._blocks[max(self._blocks)].get("type") != "text"

    def count_usage(self) -> tuple[Usage, bool]:
        """Return the usage so far, and whether it is an estimate. A stream may end before the provider's counts."""
        counted = usage = Usage(**self._counts)
        output = math.ceil(self._streamed_bytes / BYTES_PER_TOKEN)
        if output > usage.output_tokens and not (self._stop and "output_tokens" in self._counts):
            usage = replace(usage, output_tokens=output)
        if usage.output_tokens and not usage.prompt_tokens:
            usage = replace(usage, input_tokens=self._estimated_prompt_tokens)
        return usage, usage != counted

    def add(self, event: Any) -> str | None:
        """Process one event, and return the text that it adds, if any."""
        self.events += event["type"] != "ping"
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
        usage, is_estimated = self.count_usage()
        category = category and _clean_label(category)
        return Reply(blocks, stop_reason, category, usage, unreadable, request_id, is_estimated, self._is_regional)

    def _count(self, usage: Any) -> None:
        self._is_regional |= (usage or {}).get("inference_geo") == "us"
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
