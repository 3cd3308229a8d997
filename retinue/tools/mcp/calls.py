"""Calls a tool on an MCP server."""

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
from retinue.tools.dispatch import MAX_REPLY_BYTES, Delivery, Dispatch, Part, Result, classify_error, classify_response
from retinue.tools.mcp import single_requests
from retinue.tools.mcp.sessions import SessionFailed, SessionTransport, run_session

MAX_PARTS = 20

# The SDKs use these words when a tool has run, but its result does not fit its output schema.
_INVALID_OUTPUT = re.compile("output validation error|invalid structured content", re.IGNORECASE)
_RAISED_BY_OUR_CLIENT = (types.PARSE_ERROR, types.INVALID_REQUEST, types.CONNECTION_CLOSED, types.REQUEST_TIMEOUT)
_ASKS_FOR_INPUT = Result(Delivery.REFUSED, "The tool asks a user for more input, which Retinue cannot give.")


def call(dispatch: Dispatch) -> Result:
    if problem := find_invalid_x_mcp_header(dispatch.version.input_schema):
        return Result(Delivery.NOT_SENT, f"Not sent: the tool's `x-mcp-header` is not valid: {problem}.")
    is_single = single_requests.is_possible(dispatch)
    result, may_retry = _attempt(dispatch, is_single=is_single)
    if is_single and result.http_status == 400:  # A server that has gone back to an older revision answers so.
        return _attempt(dispatch, refusal=result)[0]
    return _attempt(dispatch)[0] if may_retry else result


def _attempt(dispatch: Dispatch, *, is_single: bool = False, refusal: Result | None = None) -> tuple[Result, bool]:
    """Send the call once. Return the result, and whether a stale token or session makes a retry worthwhile.

    After the `refusal` of a single request, the call is sent only if the server turns out to need a session.
    """
    version = dispatch.version
    mirrored = mcp_param_headers(x_mcp_header_map(version.input_schema), dispatch.arguments)
    transport = SessionTransport(dispatch.login, mirrored | dispatch.headers)

    async def ask(session: ClientSession) -> object:
        if refusal and session.protocol_version == single_requests.REVISION:
            return refusal
        # This uses the session directly, because the client's own method can send a call again.
        answer = await session.call_tool(version.mcp["tool"], dispatch.arguments, allow_input_required=True)
        if session.protocol_version == single_requests.REVISION:
            single_requests.note_answer(dispatch)
        return answer

    url, seconds, networks = version.mcp["url"], version.timeout_seconds, dispatch.networks
    try:
        if is_single:
            answer: object = single_requests.call_tool(dispatch, transport)
        else:
            answer = run_session(url, transport, ask, networks=networks, seconds=seconds, max_bytes=MAX_REPLY_BYTES)
    except SessionFailed as failure:
        is_session_gone = transport.status == 404 and transport.had_session
        is_stale = is_session_gone or (transport.status == 401 and transport.login.drop_token())
        return _classify_failure(failure, transport, dispatch), is_stale
    if isinstance(answer, Result):
        return answer, False
    result = _as_result(answer, dispatch) if isinstance(answer, types.CallToolResult) else _ASKS_FOR_INPUT
    return replace(result, http_status=transport.status), False


def _classify_failure(failure: SessionFailed, transport: SessionTransport, dispatch: Dispatch) -> Result:
    cause = failure.cause
    if isinstance(cause, (NoToken, *outbound.NEVER_SENT)) and not transport.may_have_sent_call:
        return classify_error(cause, dispatch)
    no_answer = Result(Delivery.UNCERTAIN, is_tool_down=True)
    result = no_answer if transport.response is None else classify_response(transport.response)
    if not transport.may_have_sent_call:
        return replace(result, delivery=Delivery.NOT_SENT, note=f"Could not open an MCP session: {failure}")
    # The server's own words go in the body, where a grant's filters apply.
    message = cause.error.message if isinstance(cause, MCPError) else None
    # "Invalid params" does not prove that a write did nothing: some servers say it of the result, afterwards.
    refusal_codes = (types.METHOD_NOT_FOUND, *(() if dispatch.effects.writes else (types.INVALID_PARAMS,)))
    if result.delivery == Delivery.REFUSED or (isinstance(cause, MCPError) and cause.code in refusal_codes):
        return replace(result, delivery=Delivery.REFUSED, note="The MCP server refused the call.", body=message)
    if result.delivery == Delivery.ERRORED:
        return replace(result, body=message)
    if transport.status == 200 and isinstance(cause, MCPError) and cause.code not in _RAISED_BY_OUR_CLIENT:
        result = replace(result, is_tool_error=not _INVALID_OUTPUT.search(message or ""))
    reason = f": {failure}" if transport.error or isinstance(cause, httpx2.HTTPError | TimeoutError) else "."
    note = f"The MCP server gave no clear answer{reason}"
    return replace(result, delivery=Delivery.UNCERTAIN, note=note, body=message)


def _as_result(answer: types.CallToolResult, dispatch: Dispatch) -> Result:
    texts = [text for block in answer.content if (text := _get_text(block)) is not None]
    parts = tuple(filter(None, map(_decode_part, answer.content)))[:MAX_PARTS]
    notes = ["The tool reports a failure."] if answer.is_error else []
    if unshown := len(answer.content) - len(texts) - len(parts):
        notes.append(f"{unshown} part(s) of the reply are left out, because they are unreadable or too many.")
    as_data = dispatch.response_filter.is_set or dispatch.is_companion  # Filters and CEL need one JSON value.
    body = _make_body("\n".join(texts), answer.structured_content, as_data=as_data)
    if answer.is_error and dispatch.effects.writes and _INVALID_OUTPUT.search(body):
        return Result(
            Delivery.UNCERTAIN, "The tool ran, but the MCP server reported that its result was invalid.", body
        )
    return Result(Delivery.ERRORED if answer.is_error else Delivery.SUCCEEDED, " ".join(notes), body, parts=parts)


def _get_text(block: types.ContentBlock) -> str | None:
    if isinstance(block, types.ResourceLink):
        return f"{block.name}: {block.uri}"
    return getattr(block.resource if isinstance(block, types.EmbeddedResource) else block, "text", None)


def _decode_part(block: types.ContentBlock) -> Part | None:
    holder = block.resource if isinstance(block, types.EmbeddedResource) else block
    try:
        data = base64.b64decode(getattr(holder, "blob", None) or getattr(holder, "data", ""))
    except ValueError:
        return None
    return Part(getattr(holder, "mime_type", None) or "", data) if data else None


def _make_body(text: str, structured: object, *, as_data: bool) -> str:
    """Merge a reply's text and structured content, which often repeat each other. `as_data` prefers the JSON alone."""
    if structured in (None, {"result": text}) or (text and structured == jsontext.as_value(text)):
        return text
    return jsontext.dumps(structured) if as_data or not text else f"{text}\n\n{jsontext.dumps(structured)}"
