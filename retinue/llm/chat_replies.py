"""Translates a Chat Completions stream into the Messages API's events, from which a reply is assembled."""

import json
import re
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from retinue.core import jsontext
from retinue.llm import event_streams
from retinue.llm.exchange import Block, ModelRequest

REASONING_FIELDS = ("reasoning_content", "reasoning")
REASONING_FIELD = "chat_field"  # In a thinking block, this names the field that the server used.

_STOP_REASONS = {"stop": "end_turn", "tool_calls": "end_turn", "length": "max_tokens", "content_filter": "refusal"}
_THINKING, _TEXT, _FIRST_CALL = range(3)  # The indexes of the blocks.


def read_events(request: ModelRequest, chunks: Iterable[bytes]) -> Iterator[Iterable[Any]]:
    translator = _Translator(request)
    for data in event_streams.read_data(chunks):
        if data != b"[DONE]":
            yield translator.translate(json.loads(data))
        if translator.has_passed_limit:
            break
    yield translator.finish()


class _Translator:
    def __init__(self, request: ModelRequest) -> None:
        self._request = request
        self._blocks: dict[int, Block] = {}
        self._latest_calls: dict[Any, int] = {}  # The block of the latest call at each of the server's indexes.
        self._arguments: dict[int, list[str]] = defaultdict(list)
        self._finish_reason: str | None = None
        self._is_refusal = False
        self._pieces = 0
        self._output_tokens = 0

    @property
    def has_passed_limit(self) -> bool:
        """Whether the server has ignored `max_completion_tokens`. Each piece of text is at least one token."""
        return self._pieces > self._request.max_tokens

    def translate(self, chunk: dict[str, Any]) -> Iterator[Block]:
        if usage := chunk.get("usage"):
            yield {"type": "message_start", "message": {"usage": _translate_usage(usage)}}
            self._output_tokens = usage.get("completion_tokens") or 0
        if chunk.get("error") or chunk.get("object") == "error":
            yield {"type": "error", "error": chunk.get("error") or chunk}
        for choice in (chunk.get("choices") or ())[:1]:
            events = list(self._translate_delta(choice.get("delta") or {}))
            self._pieces += bool(events)
            self._finish_reason = choice.get("finish_reason") or self._finish_reason
            yield from events

    def finish(self) -> Iterator[Block]:
        """Yield the events that end the reply, or none if the stream was cut."""
        if not (self._finish_reason or self.has_passed_limit):
            return
        for index, block in self._blocks.items():
            if block["type"] == "tool_use":
                block["id"] = self._choose_id(block)
            yield {"type": "content_block_start", "index": index, "content_block": block}
        usage = {"output_tokens": self._pieces} if self.has_passed_limit else None
        yield {"type": "message_delta", "delta": {"stop_reason": self._choose_stop_reason()}, "usage": usage}
        yield {"type": "message_stop"}

    def _translate_delta(self, delta: dict[str, Any]) -> Iterator[Block]:
        if name := next(filter(delta.get, REASONING_FIELDS), None):
            self._blocks[_THINKING] = {"type": "thinking", "thinking": "", REASONING_FIELD: name}
            yield _make_delta(_THINKING, "thinking_delta", thinking=delta[name])
        self._is_refusal |= bool(delta.get("refusal"))
        if text := delta.get("content") or delta.get("refusal"):
            self._blocks[_TEXT] = {"type": "text", "text": ""}
            yield _make_delta(_TEXT, "text_delta", text=text)
        for piece in delta.get("tool_calls") or ():
            function = piece.get("function") or {}
            index = self._find_call(piece, function.get("name"))
            self._blocks[index]["name"] = self._blocks[index]["name"] or function.get("name") or ""
            if written := function.get("arguments"):
                written = written if isinstance(written, str) else jsontext.dumps(written)
                self._arguments[index].append(written)
                yield _make_delta(index, "input_json_delta", partial_json=written)

    def _find_call(self, piece: Block, name: str | None) -> int:
        """Return the block that a piece belongs to. Some servers leave `index` out, or give every call the index 0."""
        index = self._latest_calls.get(piece.get("index"))
        if index is None or (name and self._blocks[index]["name"] and _starts_call(piece, self._blocks[index])):
            index = self._latest_calls[piece.get("index")] = _FIRST_CALL + len(self._blocks)
            self._blocks[index] = {"type": "tool_use", "id": piece.get("id"), "name": "", "input": {}}
        return index

    def _choose_id(self, call: Block) -> str:
        """Keep the server's id if every kind of provider would accept it. Some servers number each reply's calls."""
        given = call["id"]
        if isinstance(given, str) and re.fullmatch(r"[\w-]{1,40}", given, re.ASCII):
            is_shared = any(other is not call and other.get("id") == given for other in self._blocks.values())
            if not (is_shared or any(jsontext.encode(given) in message for message in self._request.messages)):
                return given
        return f"call_{secrets.token_hex(12)}"

    def _choose_stop_reason(self) -> str:
        reason = _STOP_REASONS.get(str(self._finish_reason), str(self._finish_reason))
        calls = [index for index, block in self._blocks.items() if block["type"] == "tool_use"]
        # Some servers say `tool_calls` although a limit cut a call short, and others say `stop` after whole calls.
        is_cut = calls and (self._output_tokens >= self._request.max_tokens or self._is_unfinished(calls[-1]))
        if self.has_passed_limit or (is_cut and reason == "end_turn"):
            return "max_tokens"
        return "refusal" if self._is_refusal else "tool_use" if calls and reason == "end_turn" else reason

    def _is_unfinished(self, index: int) -> bool:
        if not (written := "".join(self._arguments[index]).strip()):  # That is whole only for a tool with no arguments.
            tools = json.loads(b"{%s}" % self._request.system_and_tools)["tools"]
            schemas = (tool["input_schema"] for tool in tools if tool["name"] == self._blocks[index]["name"])
            return any(schema.get("properties") or schema.get("additionalProperties") for schema in schemas)
        try:
            json.loads(written)
        except ValueError:
            return True
        return False


def _starts_call(piece: Block, latest: Block) -> bool:
    return piece["id"] != latest["id"] if piece.get("id") else piece.get("index") is None


def _make_delta(index: int, kind: str, **piece: str) -> Block:
    return {"type": "content_block_delta", "index": index, "delta": {"type": kind, **piece}}


def _translate_usage(usage: dict[str, Any]) -> dict[str, Any]:
    """Split the prompt's tokens. Chat Completions counts cached tokens within them, and the Messages API does not."""
    details, prompt = usage.get("prompt_tokens_details") or {}, usage.get("prompt_tokens") or 0
    read = min(details.get("cached_tokens") or 0, prompt)
    written = min(details.get("cache_write_tokens") or 0, prompt - read)
    return {
        "input_tokens": prompt - read - written,
        "cache_read_input_tokens": read,
        "cache_creation_input_tokens": written,
        "output_tokens": usage.get("completion_tokens"),
    }
