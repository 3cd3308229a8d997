"""A call to a tool of an MCP server."""

import base64
import re
from dataclasses import replace

import httpx2
import mcp_types as types
from mcp import ClientSession
from mcp.shared.exceptions import MCPError
from mcp.shared.inbound import find_invalid_x_mcp_header, mcp_param_headers, x_mcp_header_map

from retinue.core import jsontext, outbound
from retinue.tools.auth import NoToken
from retinue.tools.dispatch import (
    MAX_REPLY_BYTES,
    Delivery,
    Dispatch,
    Part,
    Result,
    result_of_error,
    result_of_response,
)
from retinue.tools.mcp.sessions import Failed, Wire, talk

MAX_PARTS = 20

# How the SDKs report that a tool has run, and that its result does not fit its own schema.
_RAN_ALL_THE_SAME = re.compile("output validation error|invalid structured content", re.IGNORECASE)
_RAISED_BY_OUR_CLIENT = (types.PARSE_ERROR, types.INVALID_REQUEST, types.CONNECTION_CLOSED, types.REQUEST_TIMEOUT)


def call(dispatch: Dispatch) -> Result:
    if problem := find_invalid_x_mcp_header(dispatch.version.input_schema):
        return Result(Delivery.NOT_SENT, f"Not sent: the tool's `x-mcp-header` is not valid: {problem}.")
    result, may_go_again = _attempt(dispatch)
    return _attempt(dispatch)[0] if may_go_again else result


def _attempt(dispatch: Dispatch) -> tuple[Result, bool]:
    """With True, the server turned the request away for a token or a session that it no longer knows."""
    version = dispatch.version
    mirrored = mcp_param_headers(x_mcp_header_map(version.input_schema), dispatch.arguments)
    wire = Wire(dispatch.login, mirrored | dispatch.headers)

    async def ask(session: ClientSession) -> Result:
        # Through the session: the client's own method sends a call again by itself.
        answer = await session.call_tool(version.mcp["tool"], dispatch.arguments, allow_input_required=True)
        if isinstance(answer, types.CallToolResult):
            return _result_of(answer, dispatch)
        return Result(Delivery.REFUSED, "The tool asks a user for more input, which Retinue cannot give.")

    url, seconds = version.mcp["url"], version.timeout_seconds
    try:
        result = talk(url, wire, ask, networks=dispatch.networks, seconds=seconds, max_bytes=MAX_REPLY_BYTES)
    except Failed as failure:
        is_stale = (wire.status == 404 and wire.had_session) or (wire.status == 401 and wire.login.drop_token())
        return _result_of_failure(failure, wire, dispatch), is_stale
    return replace(result, http_status=wire.status), False


def _result_of_failure(failure: Failed, wire: Wire, dispatch: Dispatch) -> Result:
    cause = failure.cause
    if isinstance(cause, (NoToken, *outbound.NEVER_SENT)) and not wire.call_may_have_left:
        return result_of_error(cause, dispatch)
    no_answer = Result(Delivery.UNCERTAIN, found_it_down=True)
    result = no_answer if wire.response is None else result_of_response(wire.response)
    if not wire.call_may_have_left:
        return replace(result, delivery=Delivery.NOT_SENT, note=f"Could not open an MCP session: {failure}")
    # The server's own words go in the body, where a grant's filters apply.
    said = cause.error.message if isinstance(cause, MCPError) else None
    # Not even "invalid params" clears a write: some servers say that of a result, once the work is done.
    turned_away = (types.METHOD_NOT_FOUND, *(() if dispatch.effects.writes else (types.INVALID_PARAMS,)))
    if result.delivery == Delivery.REFUSED or (isinstance(cause, MCPError) and cause.code in turned_away):
        return replace(result, delivery=Delivery.REFUSED, note="The MCP server turned the call away.", body=said)
    if result.delivery == Delivery.ERRORED:
        return replace(result, body=said)
    if wire.status == 200 and isinstance(cause, MCPError) and cause.code not in _RAISED_BY_OUR_CLIENT:
        result = replace(result, is_tools_own_error=not _RAN_ALL_THE_SAME.search(said or ""))
    reason = f": {failure}" if wire.error or isinstance(cause, httpx2.HTTPError | TimeoutError) else "."
    return replace(result, delivery=Delivery.UNCERTAIN, note=f"The MCP server gave no clear answer{reason}", body=said)


def _result_of(answer: types.CallToolResult, dispatch: Dispatch) -> Result:
    texts = [text for block in answer.content if (text := _text_in(block)) is not None]
    parts = tuple(filter(None, map(_part_in, answer.content)))[:MAX_PARTS]
    notes = ["The tool reports a failure."] if answer.is_error else []
    if unshown := len(answer.content) - len(texts) - len(parts):
        notes.append(f"Parts of the reply cannot be read, or are too many: {unshown} in all.")
    body = _body(
        "\n".join(texts),
        answer.structured_content,
        as_data=dispatch.response_filter.is_set or not dispatch.is_for_model,
    )
    if answer.is_error and dispatch.effects.writes and _RAN_ALL_THE_SAME.search(body):
        return Result(Delivery.UNCERTAIN, "The tool ran, and its server then refused its result.", body)
    return Result(Delivery.ERRORED if answer.is_error else Delivery.SUCCEEDED, " ".join(notes), body, parts=parts)


def _text_in(block: types.ContentBlock) -> str | None:
    if isinstance(block, types.ResourceLink):
        return f"{block.name}: {block.uri}"
    return getattr(block.resource if isinstance(block, types.EmbeddedResource) else block, "text", None)


def _part_in(block: types.ContentBlock) -> Part | None:
    holder = block.resource if isinstance(block, types.EmbeddedResource) else block
    try:
        data = base64.b64decode(getattr(holder, "blob", None) or getattr(holder, "data", ""))
    except ValueError:
        return None
    return Part(getattr(holder, "mime_type", None) or "", data) if data else None


def _body(text: str, structured: object, *, as_data: bool) -> str:
    """Most servers say the same thing twice. Filters and expressions need it as one JSON value."""
    if structured in (None, {"result": text}) or (text and structured == jsontext.as_value(text)):
        return text
    return jsontext.dumps(structured) if as_data or not text else f"{text}\n\n{jsontext.dumps(structured)}"
