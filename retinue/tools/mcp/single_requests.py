"""Sends a tool call as one request, to a server that has just shown that it needs no session.

From revision 2026-07-28 a call is a single POST. The SDK costs far more CPU, and first asks the server about itself.
"""

import time
from collections.abc import Iterator
from typing import Any

import httpx2
import mcp_types as types
from mcp.shared.exceptions import MCPError
from mcp.shared.inbound import encode_header_value
from pydantic_core import from_json

from retinue.core import jsontext, outbound
from retinue.tools.auth import NoToken
from retinue.tools.dispatch import MAX_REPLY_BYTES, Dispatch
from retinue.tools.mcp.sessions import CLIENT_INFO, SessionFailed, SessionTransport, explain_failure

REVISION = "2026-07-28"
# After a longer silence a call opens a session again. Its first request then finds an outage before the call is sent.
TRUSTED_FOR_SECONDS = 10
MAX_SERVERS = 10_000

_META = {
    types.PROTOCOL_VERSION_META_KEY: REVISION,
    types.CLIENT_CAPABILITIES_META_KEY: {},
    types.CLIENT_INFO_META_KEY: CLIENT_INFO.model_dump(exclude_none=True),
}
_HEADERS = {
    "Accept": "application/json, text/event-stream",
    "Content-Type": "application/json",
    "MCP-Protocol-Version": REVISION,
    "Mcp-Method": "tools/call",
    "User-Agent": outbound.USER_AGENT,
}

_answered_at: dict[tuple[str, str], float] = {}


def is_possible(dispatch: Dispatch) -> bool:
    answered_at = _answered_at.get(_get_server(dispatch))
    return answered_at is not None and time.monotonic() - answered_at < TRUSTED_FOR_SECONDS


def note_answer(dispatch: Dispatch) -> None:
    """Note that the tool's server has answered a call in `REVISION`."""
    if len(_answered_at) > MAX_SERVERS:
        _answered_at.clear()
    _answered_at[_get_server(dispatch)] = time.monotonic()


def call_tool(dispatch: Dispatch, transport: SessionTransport) -> types.CallToolResult | None:
    """Return the result, or None if the tool asks for input. As a session would, this keeps `transport` up to date."""
    try:
        message = _exchange(dispatch, transport)
        if "error" in message:
            error = types.ErrorData.model_validate(message["error"])
            raise MCPError(error.code, error.message)
        asks_for_input = message["result"].get("resultType") == "input_required"
        result = None if asks_for_input else types.CallToolResult.model_validate(message["result"], by_name=False)
    except Exception as error:
        _answered_at.pop(_get_server(dispatch), None)
        if isinstance(error, httpx2.HTTPError | NoToken):
            transport.error = error
            transport.may_have_sent_call = not isinstance(error, (NoToken, *outbound.NEVER_SENT))
        raise SessionFailed(explain_failure(error, transport, dispatch.version.timeout_seconds), error) from None
    note_answer(dispatch)
    return result


def _exchange(dispatch: Dispatch, transport: SessionTransport) -> dict[str, Any]:
    version = dispatch.version
    params = {"name": version.mcp["tool"], "arguments": dispatch.arguments, "_meta": _META}
    body = jsontext.encode({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    headers = httpx2.Headers({**_HEADERS, "Mcp-Name": encode_header_value(params["name"]), **transport.call_headers})
    request = httpx2.Request("POST", dispatch.login.sign(version.mcp["url"], headers), headers=headers, content=body)
    seconds, reuse = version.timeout_seconds, dispatch.effects.safe_to_retry
    sending = outbound.stream(
        request, dispatch.networks, seconds=seconds, max_bytes=MAX_REPLY_BYTES, reuse=reuse, is_json=True
    )
    transport.may_have_sent_call = True
    with sending as (transport.response, chunks):
        for message in map(from_json, _list_messages(request, transport.response, chunks)):
            if "method" not in message and (message.get("id") == 1 or "error" in message):
                return dict(message)
    raise ValueError("the reply holds no answer to the call")


def _list_messages(
    request: httpx2.Request, response: httpx2.Response, chunks: Iterator[bytes]
) -> Iterator[str | bytes]:
    content_type = response.headers.get("content-type", "")
    if not content_type.lower().startswith("text/event-stream"):
        return iter([b"".join(chunks)])
    stream = httpx2.Response(200, headers={"content-type": content_type}, content=chunks, request=request)
    return (event.data for event in httpx2.EventSource(stream, max_event_size=None) if event.data)


def _get_server(dispatch: Dispatch) -> tuple[str, str]:
    return dispatch.version.tenant_id, dispatch.version.mcp["url"]
