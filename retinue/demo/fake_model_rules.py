"""The fake model's request validation. It refuses what the Messages API is documented or widely reported to refuse."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import jsonschema_rs

from retinue.demo.loopback import Request

Body = dict[str, Any]
Block = dict[str, Any]

MAX_REQUEST_BYTES = 32 * 2**20

_THINKING = ("thinking", "redacted_thinking")
_FIELDS = {
    *("model", "max_tokens", "messages", "system", "tools", "tool_choice", "thinking", "stream", "metadata"),
    *("cache_control", "stop_sequences", "output_config", "service_tier", "inference_geo"),
}
_NOT_IN_STRICT = {"minimum", "maximum", "multipleOf", "minLength", "maxLength", "maxItems", "nullable"}


class InvalidRequest(Exception):
    def __init__(self, message: str, status: int = 400, kind: str = "invalid_request_error") -> None:
        super().__init__(message)
        self.status = status
        self.kind = kind


@dataclass(frozen=True)
class Prefix:
    """The start of a request, up to and including one block. The digest leaves out thinking and cache marks."""

    block: Block
    digest: str
    tokens: int
    is_marked: bool


def count_tokens(value: Any) -> int:
    """Estimate the tokens in a value. An image or a PDF counts as 1,500 tokens, whatever its size."""
    return _count_json_tokens(json.dumps(value))


def _count_json_tokens(text: str) -> int:
    text, files = re.subn(r'"data": "[A-Za-z0-9+/=]+"', '"data": ""', text)
    return len(text) // 4 + 1 + 1500 * files


def list_prefixes(body: Body) -> list[Prefix]:
    parts = [("tool", tool) for tool in body.get("tools", ())]
    parts += [("system", block) for block in _as_blocks(body.get("system", []))]
    parts += [(message["role"], block) for message in body["messages"] for block in _as_blocks(message["content"])]
    return list(_continue_prefixes("", 0, parts))


def _continue_prefixes(digest: str, tokens: int, parts: list[tuple[str, Block]]) -> Iterator[Prefix]:
    for role, block in parts:
        bare = json.dumps({name: value for name, value in block.items() if name != "cache_control"}, sort_keys=True)
        if block.get("type") not in _THINKING:
            digest = hashlib.sha256(f"{digest}{role}{bare}".encode()).hexdigest()
        tokens += _count_json_tokens(bare)
        yield Prefix(block, digest, tokens, "cache_control" in block)


class RequestValidator:
    def __init__(self) -> None:
        self.window_tokens = 1_000_000
        # For each thinking block issued: the digest of all before it, and the previous thinking block.
        self._signed: dict[str, tuple[str, str | None]] = {}
        self._paused: set[str] = set()

    def check(self, request: Request) -> tuple[Body, list[Prefix]]:
        if len(request.body) > MAX_REQUEST_BYTES:
            raise InvalidRequest("The request is too large", 413, "request_too_large")
        _require(request.headers["anthropic-version"], "anthropic-version: header is required")
        try:
            body: Body = json.loads(request.body.decode(), parse_constant=lambda name: _require(False, name))
            _check_options(body)
            _check_tools_once(json.dumps(body.get("tools", [])))
            _check_messages(body["messages"])
            self._check_whole(body, prefixes := list_prefixes(body))
        except (LookupError, TypeError, ValueError) as error:
            raise InvalidRequest(f"The request is malformed: {error!r}") from error
        return body, prefixes

    def remember(self, prompt: list[Prefix], reply: list[Block], stop_reason: str | None) -> None:
        said = [("assistant", block) for block in reply if block.get("text", "x").strip()]
        prefixes = [*prompt, *_continue_prefixes(prompt[-1].digest, prompt[-1].tokens, said)]
        previous = None
        for prefix in prefixes:
            if prefix.block.get("type") in _THINKING:
                self._signed.setdefault(_as_key(prefix.block), (prefix.digest, previous))
                previous = _as_key(prefix.block)
        if stop_reason in ("pause_turn", "compaction"):
            self._paused.add(prefixes[-1].digest)

    def _check_whole(self, body: Body, prefixes: list[Prefix]) -> None:
        nested = [part for prefix in prefixes for part in _as_blocks(prefix.block.get("content") or [])]
        marks = sum("cache_control" in part for part in (body, *nested, *(prefix.block for prefix in prefixes)))
        _require(marks <= 4, "A maximum of 4 blocks with cache_control may be provided")
        _require(prefixes[-1].tokens <= self.window_tokens, f"prompt is too long: {prefixes[-1].tokens} tokens")
        if body["messages"][-1]["role"] == "assistant" and _parse_generation(body["model"]) >= (4, 6):
            _require(prefixes[-1].digest in self._paused, "This model does not support assistant message prefill")
        previous = None
        for prefix in prefixes:
            if prefix.block.get("type") in _THINKING:
                _require(_as_key(prefix.block) in self._signed, "Invalid signature in thinking block")
                digest, signed_previous = self._signed[_as_key(prefix.block)]
                # The oldest thinking blocks may be left out, but none from the middle.
                intact = digest == prefix.digest and previous in (None, signed_previous)
                _require(intact, "This thinking block is bound to a different conversation")
                previous = _as_key(prefix.block)


def _require(condition: object, message: str) -> None:
    if not condition:
        raise InvalidRequest(message)


def _as_blocks(content: Any) -> list[Block]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)


def _as_key(thinking: Block) -> str:
    return json.dumps(thinking, sort_keys=True)


def _parse_generation(model: str) -> tuple[int, int]:
    match = re.match(r"claude-[a-z]+-(\d)(?:-(\d)\b)?", model)
    return (int(match[1]), int(match[2] or 0)) if match else (5, 6)


def _check_options(body: Body) -> None:
    _require(not (extra := body.keys() - _FIELDS), f"Extra inputs are not permitted: {sorted(extra)}")
    _require(1 <= body["max_tokens"] <= 128_000, "max_tokens: out of range")
    model, thinking = body["model"], body.get("thinking", {}).get("type")
    generation = _parse_generation(model)
    always_thinks = "fable" in model or (generation >= (5, 5) and "haiku" not in model)
    unsupported = {
        "enabled": generation >= (4, 7),
        "adaptive": generation <= (4, 5),
        "disabled": always_thinks,
        "between_tools": model.startswith("claude-sonnet-5-6"),
    }
    _require(not unsupported.get(thinking), f"thinking.type {thinking} is not supported for this model")
    forced = body.get("tool_choice", {}).get("type") in ("any", "tool")
    _require(not (forced and (always_thinks or thinking == "enabled")), "tool_choice cannot be forced here")


@lru_cache(maxsize=32)
def _check_tools_once(encoded: str) -> None:
    """Check tools with a cache, because a run's requests have the same tools and compiling their schemas is slow."""
    _check_tools(json.loads(encoded))


def _check_tools(tools: list[Block]) -> None:
    _require(len({tool["name"] for tool in tools}) == len(tools), "tools: Tool names must be unique")
    _require(sum(bool(tool.get("strict")) for tool in tools) <= 20, "tools: too many strict tools")
    for tool in tools:
        schema, where = tool["input_schema"], f"tools.{tool['name']}"
        _require(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", tool["name"]), f"{where}: name does not match the pattern")
        _require(schema.get("type") == "object", f"{where}: input_schema must be an object schema")
        _require(not schema.keys() & {"oneOf", "anyOf", "allOf"}, f"{where}: no oneOf, anyOf or allOf at the top")
        try:
            jsonschema_rs.Draft202012Validator(schema, offline=True)
        except ValueError as error:
            raise InvalidRequest(f"{where}: input_schema must match JSON Schema draft 2020-12") from error
        for part in _walk_objects(schema):
            keys = part["properties"] if isinstance(part.get("properties"), dict) else ()
            _require(all(re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", key) for key in keys), f"{where}: bad property key")
            if tool.get("strict"):
                is_closed = part.get("type") != "object" or part.get("additionalProperties") is False
                _require(is_closed and not part.keys() & _NOT_IN_STRICT, f"{where}: not a strict schema")


def _walk_objects(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for name, child in children:
        # Under `properties` the keys are names, not keywords.
        yield from _walk_objects(list(child.values()) if name == "properties" and isinstance(child, dict) else child)


def _check_messages(messages: list[Block]) -> None:
    _require(0 < len(messages) <= 100_000, "messages: at least one message is required")
    turns: list[tuple[str, list[Block]]] = []
    for message in messages:
        _require(message["role"] in ("user", "assistant") and message["content"], "messages: empty or bad message")
        if not turns or turns[-1][0] != message["role"]:
            turns.append((message["role"], []))
        turns[-1][1].extend(_as_blocks(message["content"]))
    unanswered: list[str] = []
    seen: set[str] = set()
    for role, blocks in turns:
        for block in blocks:
            _check_block(role, block)
        leading = [block.get("tool_use_id") for block in blocks[: len(unanswered)]]
        results = sum(block["type"] == "tool_result" for block in blocks)
        _require(set(leading) == set(unanswered), "tool_use ids were found without tool_result blocks right after")
        _require(results == len(unanswered), "unexpected tool_use_id found in tool_result blocks")
        _require(blocks[-1]["type"] not in _THINKING, "The final block in a message cannot be thinking")
        unanswered = [block["id"] for block in blocks if block["type"] == "tool_use"]
        _require(seen.isdisjoint(unanswered), "tool_use ids must be unique")
        seen.update(unanswered)
    _require(not unanswered, "tool_use ids were found without tool_result blocks right after")


def _check_block(role: str, block: Block) -> None:
    match block["type"]:
        case "text":
            _require(block["text"].strip(), "text content blocks must contain non-whitespace text")
            if role == "user":
                _require(not block.get("citations"), "citations are not allowed on user text")
                _require(not re.search("[\ud800-\udfff]", block["text"]), "The request body is not valid JSON")
        case "tool_use":
            _require(role == "assistant" and isinstance(block["input"], dict), "tool_use.input: must be an object")
        case "tool_result":
            _require("status" not in block, "tool_result.status needs the wait tool, and excludes is_error")
            _require(block.get("content") or not block.get("is_error"), "content cannot be empty if is_error is true")
            for part in _as_blocks(block.get("content") or []):
                _require(part["type"] in ("text", "image", "document"), "tool_result.content: unknown block type")
                _require(part["type"] == "text" or not block.get("is_error"), "all content must be text if is_error")
                _check_block(role, part)
        case "document":
            _require(role == "user", "document blocks are not allowed in an assistant turn")
            _require(block["source"].get("data", "JVBERi").startswith("JVBERi"), "The PDF specified was not valid")
        case "file" | "result_of":
            raise InvalidRequest(f"Input tag '{block['type']}' does not match any of the expected tags")
        case "image":
            known = ("image/png", "image/jpeg", "image/gif", "image/webp", None)
            _require(block["source"].get("media_type") in known, "image.source.media_type: not supported")
