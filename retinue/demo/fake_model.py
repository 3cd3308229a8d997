"""A fake server for Anthropic's Messages API. It speaks the real protocol, and a script decides what it says."""

import json
import re
import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from retinue.demo.fake_model_rules import Block, Body, InvalidRequest, Prefix, RequestValidator, count_tokens
from retinue.demo.loopback import LoopbackServer, Request, Response, json_response


@dataclass
class Answer:
    blocks: list[Block]
    stop_reason: str | None = None  # The stop reason. By default, the one that fits the blocks.
    stop_details: dict[str, Any] | None = None
    usage: dict[str, Any] | None = None
    # A hook with which a test can slow down, break or cut the stream.
    deliver: Callable[[Iterator[bytes]], Iterator[bytes]] = field(default=lambda frames: frames)


def says(text: str) -> Block:
    return {"type": "text", "text": text}


def thinks(text: str) -> Block:
    return {"type": "thinking", "thinking": text, "signature": secrets.token_urlsafe(24)}


def calls(name: str, /, **arguments: Any) -> Block:
    return {"type": "tool_use", "id": f"toolu_{secrets.token_hex(12)}", "name": name, "input": arguments}


def make_error_body(kind: str, message: str) -> dict[str, Any]:
    return {"type": "error", "error": {"type": kind, "message": message}}


def encode_frame(event: dict[str, Any]) -> bytes:
    return f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()


class FakeModel(LoopbackServer):
    def __init__(self, script: Callable[[Body], Answer | Response]) -> None:
        self.script = script
        self.key = f"stand-in-{secrets.token_hex(12)}"
        self.rules = RequestValidator()
        self._cached: set[str] = set()

    def answer(self, request: Request) -> Response:
        try:
            if (request.method, request.target) != ("POST", "/v1/messages"):
                raise InvalidRequest("Not found", 404, "not_found_error")
            if request.headers["Authorization"] != f"Bearer {self.key}":
                raise InvalidRequest("invalid API key", 401, "authentication_error")
            body, prompt = self.rules.check(request)
        except InvalidRequest as error:
            return self.refuse(error)
        if isinstance(answer := self.script(body), Response):
            return answer
        self.rules.remember(prompt, answer.blocks, answer.stop_reason)
        has_call = any(block["type"] == "tool_use" for block in answer.blocks)
        message = {
            "id": f"msg_{secrets.token_hex(12)}",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": answer.blocks,
            "stop_reason": answer.stop_reason or ("tool_use" if has_call else "end_turn"),
            "stop_sequence": None,
            "stop_details": answer.stop_details,
            "usage": answer.usage or self._count_usage(body, prompt, answer.blocks),
        }
        headers = {"request-id": f"req_{secrets.token_hex(12)}"}
        if not body.get("stream"):
            return json_response(message, headers=headers)
        frames = answer.deliver(map(encode_frame, _make_events(message)))
        return Response(200, frames, {"Content-Type": "text/event-stream", **headers})

    def refuse(self, error: InvalidRequest) -> Response:
        return json_response(make_error_body(error.kind, str(error)), error.status)

    def _count_usage(self, body: Body, prefixes: list[Prefix], reply: list[Block]) -> dict[str, int]:
        """Count tokens as the prompt cache would, ignoring its minimum length, look-back limit and expiry."""
        marked = [prefix for prefix in prefixes if prefix.is_marked]
        marked += prefixes[-1:] if "cache_control" in body else []
        cacheable = max((prefix.tokens for prefix in marked), default=0)
        cached = [prefix for prefix in prefixes if body["model"] + prefix.digest in self._cached]
        read = max((prefix.tokens for prefix in cached if prefix.tokens <= cacheable), default=0)
        self._cached.update(body["model"] + prefix.digest for prefix in marked)
        return {
            "input_tokens": prefixes[-1].tokens - cacheable + 3,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": cacheable - read,
            "output_tokens": count_tokens(reply),
        }


def _make_events(message: dict[str, Any]) -> Iterator[dict[str, Any]]:
    stop = {name: message[name] for name in ("stop_reason", "stop_sequence", "stop_details")}
    opening = {**message, **dict.fromkeys(stop), "content": [], "usage": {**message["usage"], "output_tokens": 1}}
    yield {"type": "message_start", "message": opening}
    yield {"type": "ping"}
    for index, block in enumerate(message["content"]):
        empty, deltas = _split_block(block)
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": message["usage"]["output_tokens"]}}
    yield {"type": "message_stop"}


def _split_block(block: Block) -> tuple[Block, list[dict[str, str]]]:
    def split(kind: str, name: str, text: str) -> list[dict[str, str]]:
        return [{"type": kind, name: piece} for piece in re.findall(r"(?s).{1,12}", text)]

    match block["type"]:
        case "text":
            return {**block, "text": ""}, split("text_delta", "text", block["text"])
        case "thinking":
            signature = {"type": "signature_delta", "signature": block["signature"]}
            thinking = split("thinking_delta", "thinking", block["thinking"])
            return {**block, "thinking": "", "signature": ""}, [*thinking, signature]
        case "tool_use":
            # A string stands for JSON exactly as the model wrote it, whole or not.
            written = block["input"] if isinstance(block["input"], str) else json.dumps(block["input"])
            return {**block, "input": {}}, split("input_json_delta", "partial_json", written)
    return block, []
