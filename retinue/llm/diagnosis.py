"""Tests a provider by having its model call a tool and read the result, as every agent must."""

import secrets
import time

from retinue.core import jsontext
from retinue.llm import client
from retinue.llm.exchange import Block, Endpoint, ModelError, ModelRequest, Reply
from retinue.llm.kinds import KINDS

SECONDS = 60

_TOOL = {
    "name": "look_up_order",
    "description": "Gives the status of an order.",
    "input_schema": {"type": "object", "properties": {"order": {"type": "string"}}, "required": ["order"]},
}
_MAX_TOKENS = 2048  # This leaves room for a model that always thinks.


def try_tool_call(endpoint: Endpoint, model: str) -> None:
    """Raise ModelError unless the model calls the tool with the order that it was given, and accepts the result."""
    order, deadline = f"A-{secrets.randbelow(90) + 10}", time.monotonic() + SECONDS
    messages: list[Block] = []

    def ask(*blocks: Block) -> Reply:
        messages.append({"role": "user", "content": blocks})
        prefix = jsontext.encode({"tools": [_TOOL]})[1:-1]
        request = ModelRequest(model, _MAX_TOKENS, list(map(jsontext.encode, messages)), prefix)
        return client.ask(endpoint, request, seconds=deadline - time.monotonic())

    reply = ask({"type": "text", "text": f"Call the tool `{_TOOL['name']}` for the order {order}."})
    if failure := _explain_wrong_reply(reply, order):
        failure.url = KINDS[endpoint.kind].build_url(endpoint, model)
        raise failure
    said = [block for block in reply.blocks if block["type"] != "text" or block["text"].strip()]
    messages.append({"role": "assistant", "content": said})
    result = [{"type": "text", "text": '{"status": "shipped"}'}]
    ask(*({"type": "tool_result", "tool_use_id": call["id"], "content": result} for call in reply.tool_uses))


def _explain_wrong_reply(reply: Reply, order: str) -> ModelError | None:
    if reply.stop_reason != "tool_use" or not reply.tool_uses:
        text = jsontext.clean_text(" ".join(block["text"] for block in reply.blocks if block["type"] == "text"))
        return ModelError(
            f"The model stopped with `{reply.stop_reason}`, and called no tool. It said: {jsontext.dumps(text[:200])}.",
            advice="Choose a model that can call tools. On your own server, turn tool calls on, and use a chat "
            "template that lists the tools: see `--jinja` in llama.cpp, and `--enable-auto-tool-choice` in vLLM.",
        )
    if not any(call["name"] == _TOOL["name"] and order in jsontext.dumps(call["input"]) for call in reply.tool_uses):
        return ModelError(
            f"The model made a call, but not the call for the order {order} that it was asked for.",
            advice="Choose a stronger model. On your own server, name its model in `tiers`, and check that the chat "
            "template passes the user's message on.",
        )
    return None
