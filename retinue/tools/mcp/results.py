"""Turns an MCP server's response to a tool call into a `Result`. It uses whatever the response plainly says."""

import base64
import re
from dataclasses import replace
from typing import Any

from retinue.core import jsontext
from retinue.tools.dispatch import Delivery, Dispatch, Part, Result
from retinue.tools.mcp import protocol
from retinue.tools.mcp.protocol import Message

MAX_PARTS = 20

SESSION_LOST = (
    "The earlier session with this MCP server has ended, and this call went to a new session. Whatever earlier calls "
    "had set up there, such as an open page, is gone."
)
WRITE_WITHOUT_SESSION = Result(
    Delivery.NOT_SENT,
    "Not sent: the session with this MCP server was lost. Whatever earlier calls had set up there, such as an open "
    "page, is gone. Check the state, set up again what this call needs, and then make the call again.",
    forbids_retry=True,
)

# The SDKs use these words when a tool has run, but its result does not fit its output schema.
_INVALID_OUTPUT = re.compile("output validation error|invalid structured content", re.IGNORECASE)
_ENVELOPE = ("content", "isError", "is_error", "_meta", "resultType")


def as_result(response: Message, dispatch: Dispatch) -> Result:
    if error := protocol.get_error(response):
        result = _classify_error(*error, writes=dispatch.effects.writes)
    elif protocol.is_unfinished(response):
        return Result(Delivery.UNCERTAIN, "The tool had not finished when the time limit was reached.")
    elif protocol.get_result(response).get("resultType") == "input_required":
        result = Result(Delivery.REFUSED, "The tool asks a user for more input, which Retinue cannot give.")
    else:
        result = _read_content(response.get("result"), dispatch)
    may_have_begun = response.get("wasContinued") and result.proves_no_effect
    return replace(result, delivery=Delivery.ERRORED) if may_have_begun else result


def _classify_error(code: Any, message: str, *, writes: bool) -> Result:
    # The server's own words go in the body, where a grant's filters apply.
    # "Invalid params" does not prove that a write did nothing: some servers say it of the result, afterwards.
    if code == protocol.METHOD_NOT_FOUND or (code == protocol.INVALID_PARAMS and not writes):
        return Result(Delivery.REFUSED, "The MCP server refused the call.", message)
    note = "The MCP server gave no clear answer."
    return Result(Delivery.UNCERTAIN, note, message, is_tool_error=not _INVALID_OUTPUT.search(message))


def _read_content(answer: Any, dispatch: Dispatch) -> Result:
    if not isinstance(answer, dict):
        answer = {"content": answer} if isinstance(answer, str) else {"structuredContent": answer}
    content = answer.get("content") or []
    blocks = content if isinstance(content, list) else [content]
    texts = [text for block in blocks if (text := _get_text(block)) is not None]
    parts = tuple(filter(None, map(_decode_part, blocks)))[:MAX_PARTS]
    is_error = str(answer.get("isError", answer.get("is_error"))).lower() in ("true", "1")
    structured = answer.get("structuredContent", answer.get("structured_content"))
    if structured is None and not blocks:  # Some servers put the data straight into the result.
        structured = answer.get("toolResult") or {key: answer[key] for key in answer if key not in _ENVELOPE} or None
        is_error |= isinstance(structured, dict) and bool(structured.get("error"))
    notes = ["The tool reports a failure."] if is_error else []
    if (unshown := len(blocks) - len(texts) - len(parts)) > 0:
        notes.append(f"{unshown} part(s) of the reply are left out, because they are unreadable or too many.")
    as_data = dispatch.response_filter.is_set or dispatch.is_companion  # Filters and CEL need one JSON value.
    wrapper = _find_wrapper(structured, texts) if dispatch.response_filter.is_set else None
    if wrapper is not None and isinstance(structured[wrapper], str):  # JSON text would get past the filter.
        structured = jsontext.as_value(structured[wrapper])
    body = _make_body(texts, None if blocks and _unwrap(structured) == blocks else structured, as_data=as_data)
    if is_error and dispatch.effects.writes and _INVALID_OUTPUT.search(body):
        note = "The tool ran, but the MCP server reported that its result was invalid."
        return Result(Delivery.UNCERTAIN, note, body, wrapper=wrapper)
    delivery = Delivery.ERRORED if is_error else Delivery.SUCCEEDED
    return Result(delivery, " ".join(notes), body, parts=parts, wrapper=wrapper)


def _get_holder(block: Any) -> dict[str, Any]:
    holder = block.get("resource", block) if isinstance(block, dict) else None
    return holder if isinstance(holder, dict) else {}


def _get_text(block: Any) -> str | None:
    holder = _get_holder(block)
    if holder.get("type") == "resource_link":
        return f"{holder.get('name')}: {holder.get('uri')}"
    if "text" not in holder and isinstance(holder.get("blob", holder.get("data")), str):
        return None
    value = holder.get("text", holder.get("json", block))
    return value if isinstance(value, str) else "" if value is None else jsontext.dumps(value)


def _decode_part(block: Any) -> Part | None:
    holder = _get_holder(block)
    if "text" in holder or not isinstance(encoded := holder.get("blob", holder.get("data")), str):
        return None
    try:
        data = base64.b64decode(re.sub("^data:[^,]{0,200},", "", encoded) + "==")
    except ValueError:
        return None
    media_type = jsontext.clean_text(str(holder.get("mimeType") or holder.get("mime_type") or ""))
    return Part(media_type[:200], data) if data else None


def _unwrap(structured: Any) -> Any:
    """Return the only value of an object such as `{"result": …}` or `{"content": …}`."""
    return next(iter(structured.values())) if isinstance(structured, dict) and len(structured) == 1 else structured


def _find_wrapper(structured: Any, texts: list[str]) -> str | None:
    """Return the only key of the structured content, if its value is JSON text or repeats the reply's text."""
    if (inner := _unwrap(structured)) is structured:
        return None
    if isinstance(inner, str):
        is_wrapped = isinstance(jsontext.as_value(inner), dict | list)
    else:
        is_wrapped = inner == jsontext.as_value("\n".join(texts))
    return str(next(iter(structured))) if is_wrapped else None


def _make_body(texts: list[str], structured: Any, *, as_data: bool) -> str:
    """Merge a reply's text and structured content, which often repeat each other. `as_data` prefers the JSON alone."""
    text = "\n".join(texts)
    if structured in (None, {"result": text}) or (text and structured in ([], {}, jsontext.as_value(text))):
        return text
    if as_data or not text:
        return jsontext.dumps(structured)
    if (inner := _unwrap(structured)) in (text, jsontext.as_value(text)):
        return text
    is_repetition = inner in (texts, list(map(jsontext.as_value, texts)))
    return jsontext.dumps(structured) if is_repetition else f"{text}\n\n{jsontext.dumps(structured)}"
