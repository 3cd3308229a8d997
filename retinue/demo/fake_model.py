"""A stand-in for Anthropic's Messages API. A script decides what it says; the protocol is the real one."""

import json
import re
import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from retinue.demo.fake_model_rules import Block, Body, Prefix, Refused, Rules, tokens_in
from retinue.demo.loopback import LoopbackServer, Request, Response, json_response


@dataclass
class Answer:
    blocks: list[Block]
    stop_reason: str | None = None  # By default, whichever fits the blocks.
    stop_details: dict[str, Any] | None = None
    usage: dict[str, Any] | None = None
    # Lets a test slow down, break or cut the stream.
    deliver: Callable[[Iterator[bytes]], Iterator[bytes]] = field(default=lambda frames: frames)


def says(text: str) -> Block:
    return {"type": "text", "text": text}


def thinks(text: str) -> Block:
    return {"type": "thinking", "thinking": text, "signature": secrets.token_urlsafe(24)}


def calls(name: str, /, **arguments: Any) -> Block:
    return {"type": "tool_use", "id": f"toolu_{secrets.token_hex(12)}", "name": name, "input": arguments}


def error_body(kind: str, message: str) -> dict[str, Any]:
    return {"type": "error", "error": {"type": kind, "message": message}}


def frame(event: dict[str, Any]) -> bytes:
    return f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()


class FakeModel(LoopbackServer):
    def __init__(self, script: Callable[[Body], Answer | Response]) -> None:
        self.script = script
        self.key = f"stand-in-{secrets.token_hex(12)}"
        self.rules = Rules()
        self._cached: set[str] = set()

    def answer(self, request: Request) -> Response:
        try:
            if (request.method, request.target) != ("POST", "/v1/messages"):
                raise Refused("Not found", 404, "not_found_error")
            if request.headers["Authorization"] != f"Bearer {self.key}":
                raise Refused("invalid API key", 401, "authentication_error")
            body, prompt = self.rules.check(request)
        except Refused as refusal:
            return self.refuse(refusal)
        if isinstance(answer := self.script(body), Response):
            return answer
        self.rules.remember(prompt, answer.blocks, answer.stop_reason)
        message = {
            "id": f"msg_{secrets.token_hex(12)}",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": answer.blocks,
            "stop_reason": answer.stop_reason or ("tool_use" if _has_call(answer.blocks) else "end_turn"),
            "stop_sequence": None,
            "stop_details": answer.stop_details,
            "usage": answer.usage or {**self._prompt_usage(body, prompt), "output_tokens": tokens_in(answer.blocks)},
        }
        headers = {"request-id": f"req_{secrets.token_hex(12)}"}
        if not body.get("stream"):
            return json_response(message, headers=headers)
        frames = answer.deliver(map(frame, _events(message)))
        return Response(200, frames, {"Content-Type": "text/event-stream", **headers})

    def refuse(self, refusal: Refused) -> Response:
        return json_response(error_body(refusal.kind, str(refusal)), refusal.status)

    def _prompt_usage(self, body: Body, points: list[Prefix]) -> dict[str, int]:
        """Counts as the prompt cache would, less its minimum length, its look-back limit and its expiry."""
        marked = [point for point in points if point.is_marked] + (points[-1:] if "cache_control" in body else [])
        reach = max((point.tokens for point in marked), default=0)
        read = max(
            (p.tokens for p in points if p.tokens <= reach and body["model"] + p.digest in self._cached),
            default=0,
        )
        self._cached.update(body["model"] + point.digest for point in marked)
        return {
            "input_tokens": points[-1].tokens - reach + 3,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": reach - read,
        }


def _has_call(blocks: list[Block]) -> bool:
    return any(block["type"] == "tool_use" for block in blocks)


def _events(message: dict[str, Any]) -> Iterator[dict[str, Any]]:
    stop = {name: message[name] for name in ("stop_reason", "stop_sequence", "stop_details")}
    opening = {
        **message,
        **dict.fromkeys(stop),
        "content": [],
        "usage": {**message["usage"], "output_tokens": 1},
    }
    yield {"type": "message_start", "message": opening}
    yield {"type": "ping"}
    for index, block in enumerate(message["content"]):
        empty, deltas = _in_pieces(block)
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "delta": stop,
        "usage": {"output_tokens": message["usage"]["output_tokens"]},
    }
    yield {"type": "message_stop"}


def _in_pieces(block: Block) -> tuple[Block, list[dict[str, str]]]:
    def deltas(kind: str, name: str, text: str) -> list[dict[str, str]]:
        return [{"type": kind, name: piece} for piece in re.findall(r"(?s).{1,12}", text)]

    match block["type"]:
        case "text":
            return {**block, "text": ""}, deltas("text_delta", "text", block["text"])
        case "thinking":
            signature = {"type": "signature_delta", "signature": block["signature"]}
            return {**block, "thinking": "", "signature": ""}, [
                *deltas("thinking_delta", "thinking", block["thinking"]),
                signature,
            ]
        case "tool_use":
            # A string stands for JSON exactly as the model wrote it, whole or not.
            written = block["input"] if isinstance(block["input"], str) else json.dumps(block["input"])
            return {**block, "input": {}}, deltas("input_json_delta", "partial_json", written)
    return block, []
