"""The agent loop that anyone would write on a provider's official SDK, with no platform around it."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import anthropic
import openai

from benchmarks.shop_tasks import INSTRUCTIONS, TOOLS
from retinue.llm.kinds.base import strip_version

MAX_STEPS = 8

CallTool = Callable[[str, str], str]  # From a tool's name and its arguments as JSON, to its result.


@dataclass(frozen=True)
class Provider:
    kind: str
    model: str
    max_tokens: int
    key: str = field(repr=False)
    base_url: str | None = None
    region: str | None = None
    project: str | None = None


@dataclass
class Attempt:
    """What one loop did with one task."""

    answer: str | None = None  # None if the loop did not end by itself.
    prompt_tokens: list[int] = field(default_factory=list)  # For each step, cached or not.
    output_tokens: int = 0
    approvals: int = 0


def run(provider: Provider, request: str, call_tool: CallTool) -> Attempt:
    return (_run_chat if provider.kind == "openai" else _run_messages)(provider, request, call_tool)


def _connect_to_claude(provider: Provider) -> Any:
    key, url = provider.key, provider.base_url and strip_version(provider.base_url)
    if provider.kind == "bedrock":
        return anthropic.AnthropicBedrock(api_key=key, aws_region=provider.region, base_url=url)
    if provider.kind == "vertex":
        place: dict[str, Any] = {"region": provider.region, "project_id": provider.project}
        return anthropic.AnthropicVertex(access_token=key, base_url=url and f"{url}/v1", **place)
    if provider.kind == "foundry":
        return anthropic.AnthropicFoundry(api_key=key, base_url=f"{str(url).removesuffix('/anthropic')}/anthropic")
    return anthropic.Anthropic(api_key=key, base_url=url or "https://api.anthropic.com")


def _run_messages(provider: Provider, request: str, call_tool: CallTool) -> Attempt:
    client, attempt = _connect_to_claude(provider), Attempt()
    messages: list[Any] = [{"role": "user", "content": request}]
    for _ in range(MAX_STEPS):
        reply = client.messages.create(
            model=provider.model, max_tokens=provider.max_tokens, system=INSTRUCTIONS, tools=TOOLS, messages=messages
        )
        cached = (reply.usage.cache_read_input_tokens or 0) + (reply.usage.cache_creation_input_tokens or 0)
        attempt.prompt_tokens.append(reply.usage.input_tokens + cached)
        attempt.output_tokens += reply.usage.output_tokens
        if reply.stop_reason != "tool_use":
            attempt.answer = "".join(block.text for block in reply.content if block.type == "text")
            break
        results = [
            {"type": "tool_result", "tool_use_id": call.id, "content": call_tool(call.name, json.dumps(call.input))}
            for call in reply.content
            if call.type == "tool_use"
        ]
        messages.append({"role": "assistant", "content": [block.to_dict() for block in reply.content]})
        messages.append({"role": "user", "content": results})
    return attempt


def _run_chat(provider: Provider, request: str, call_tool: CallTool) -> Attempt:
    client: Any = openai.OpenAI(api_key=provider.key, base_url=provider.base_url or "https://api.openai.com/v1")
    functions = [{"name": t["name"], "description": t["description"], "parameters": t["input_schema"]} for t in TOOLS]
    tools, attempt = [{"type": "function", "function": function} for function in functions], Attempt()
    messages: list[Any] = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": request}]
    for _ in range(MAX_STEPS):
        reply = client.chat.completions.create(
            model=provider.model, max_completion_tokens=provider.max_tokens, tools=tools, messages=messages
        )
        attempt.prompt_tokens.append(reply.usage.prompt_tokens)
        attempt.output_tokens += reply.usage.completion_tokens
        message = reply.choices[0].message
        if reply.choices[0].finish_reason == "length" or not message.tool_calls:
            attempt.answer = message.content or ""
            break
        messages.append(message.to_dict())
        for call in message.tool_calls:
            result = call_tool(call.function.name, call.function.arguments)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return attempt
