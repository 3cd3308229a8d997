"""The model of `retinue serve --fake-model`. It follows the `/call` and `/say` lines of a run's input."""

import json
import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from retinue.llm import fake_scripts
from retinue.llm.catalog import PriceList
from retinue.llm.exchange import (
    AFTER_STOPPED_RUN,
    BYTES_PER_TOKEN,
    EXCHANGES_FOLLOW,
    NO_EXCHANGES_FOLLOW,
    Block,
    Endpoint,
    ModelError,
    ModelRequest,
    Reply,
    Usage,
)
from retinue.llm.fake_scripts import Script
from retinue.llm.kinds.base import Kind

MODEL = "fake-model"
PRICES = PriceList({MODEL: {"input": "0", "output": "0", "cache_write": "0", "cache_read": "0"}})
ENDPOINT = Endpoint(kind="fake", base_url="")
KIND = Kind()
KIND.telemetry_name = "fake"

_NO_SCRIPT = "I am the fake model. I only follow lines of the input such as `/call TOOL name=value` and `/say TEXT`."
_SHORTENED = (
    "The conversation filled the context window, and was shortened. Send the run a message with a new script and "
    "resume the run, or raise the agent's `context_management.window_tokens` and start a new run."
)
# Each call's id holds its position in the script, so the model keeps no state and survives a lost worker.
_CALL_ID = re.compile(r"fake_(\d+|end)_\w+")


@dataclass
class _Progress:
    """How far the conversation has come through its latest script."""

    script: Script = field(default_factory=Script)
    next_call: int = 0
    last_result: str | None = None
    errors: list[str] = field(default_factory=list)
    refused_ending: str | None = None
    script_error: str | None = None


def ask(
    endpoint: Endpoint,
    request: ModelRequest,
    *,
    seconds: float,
    on_text: Callable[[str], None] = lambda _: None,
    abandoned: Callable[[], bool] = lambda: False,
) -> Reply:
    tools = json.loads(b"{%s}" % request.system_and_tools).get("tools", [])
    progress = _read_progress([json.loads(message) for message in request.messages])
    if progress.script_error:
        raise ModelError(f"The fake model cannot read its script. {progress.script_error}")
    text, call = _choose_reply(progress, {tool["name"]: tool["input_schema"] for tool in tools})
    if text:
        on_text(text)
    blocks = [{"type": "text", "text": text}, call] if text else [call]
    prompt_bytes = len(request.system_and_tools) + sum(map(len, request.messages))
    usage = Usage(prompt_bytes // BYTES_PER_TOKEN, len(json.dumps(blocks)) // BYTES_PER_TOKEN)
    return Reply(blocks, "tool_use", None, usage, unreadable={})


def _read_progress(messages: list[Block]) -> _Progress:
    progress, tool_names = _Progress(), {}
    for message in messages:
        for block in message["content"]:
            if block["type"] == "tool_use":
                tool_names[block["id"]] = block["name"]
            elif message is messages[0] and block.get("text") in (EXCHANGES_FOLLOW, NO_EXCHANGES_FOLLOW):
                # The scripts quoted so far may be cut off in mid-line, and may have been played already.
                progress = _Progress(script_error=_SHORTENED)
            elif block["type"] == "text" and message["role"] == "user":
                progress = _add_text(progress, block["text"])
            elif block["type"] == "tool_result" and (call_id := _CALL_ID.fullmatch(block["tool_use_id"])):
                progress = _add_result(progress, call_id[1], tool_names[call_id[0]], block)
    return progress


def _add_text(progress: _Progress, text: str) -> _Progress:
    if text.startswith(AFTER_STOPPED_RUN):
        return _Progress()
    try:
        if script := fake_scripts.parse(text):
            return _Progress(script)
    except ValueError as error:
        return _Progress(script_error=str(error))
    progress.refused_ending = None  # A new message also stops `finish`, which can then be tried again.
    return progress


def _add_result(progress: _Progress, position: str, tool: str, result: Block) -> _Progress:
    text = " ".join(part["text"] for part in result["content"] if part["type"] == "text")
    if tool == "finish" and not result.get("is_error"):
        return _Progress()  # Whatever follows is the thread's next run.
    if position == "end":
        progress.refused_ending = text if result.get("is_error") else None
    else:
        progress.next_call, progress.last_result = int(position) + 1, text
        progress.errors += [f"{tool}: {text}"] if result.get("is_error") else []
    return progress


def _choose_reply(progress: _Progress, schemas: dict[str, dict[str, Any]]) -> tuple[str, Block]:
    """Return the text and the tool call of the model's next reply."""
    script = progress.script
    if progress.next_call < len(script.calls):
        call = script.calls[progress.next_call]
        return call.text, _make_call(progress.next_call, call.tool, call.build_arguments(schemas.get(call.tool, {})))
    if progress.refused_ending:
        reason = f"The fake model's script has no acceptable ending. {progress.refused_ending}"
        return "", _make_call("end", "escalate", {"reason": reason})
    if progress.errors:  # The script's answer would claim a success.
        return "", _make_call("end", "finish", {"outcome": "partial", "output": "\n".join(progress.errors)})
    output = script.answer or progress.last_result or _NO_SCRIPT
    return script.answer, _make_call("end", "finish", {"outcome": "success", "output": output})


def _make_call(position: int | str, tool: str, arguments: dict[str, Any]) -> Block:
    return {"type": "tool_use", "id": f"fake_{position}_{secrets.token_hex(8)}", "name": tool, "input": arguments}
