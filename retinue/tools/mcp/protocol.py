"""The MCP messages that Retinue sends and reads, over any transport.

The SDK's client is not used. It cannot continue a session that another process began, and it refuses a whole reply
for one small departure from the specification.
"""

import json
import secrets
import time
from collections.abc import Callable
from typing import Any

from retinue.core import jsontext

Message = dict[str, Any]
Ask = Callable[[str, dict[str, Any]], Message]  # Sends a request's method and parameters, and returns the response.

SESSIONLESS_REVISION = "2026-07-28"
HANDSHAKE_REVISION = "2025-11-25"
MAX_PAGES = 200
MAX_REQUEST_ID = 2**31 - 2
METHOD_NOT_FOUND, INVALID_PARAMS = -32601, -32602
INITIALIZED: Message = {"jsonrpc": "2.0", "method": "notifications/initialized"}

_CLIENT = {"name": "Retinue", "version": "1"}
INITIALIZE_PARAMS = {"protocolVersion": HANDSHAKE_REVISION, "capabilities": {}, "clientInfo": _CLIENT}
_META = {
    "io.modelcontextprotocol/protocolVersion": SESSIONLESS_REVISION,
    "io.modelcontextprotocol/clientCapabilities": {},
    "io.modelcontextprotocol/clientInfo": _CLIENT,
}


def make_request(revision: str | None, method: str, params: dict[str, Any]) -> Message:
    params = {**params, "_meta": _META} if revision == SESSIONLESS_REVISION else params
    # The id is random, because several processes may send requests in one session.
    return {"jsonrpc": "2.0", "id": 1 + secrets.randbelow(MAX_REQUEST_ID), "method": method, "params": params}


def make_cancellation(request: Message) -> Message:
    return {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": request["id"]}}


def answer_server(request: Message) -> Message:
    """Return the response to a request from the server. Retinue answers only `ping`."""
    refusal = {"error": {"code": METHOD_NOT_FOUND, "message": "This client has no such capability."}}
    return {"jsonrpc": "2.0", "id": request["id"], **({"result": {}} if request["method"] == "ping" else refusal)}


def parse_messages(text: str | bytes) -> list[Message]:
    """Return the messages in a line, an event or a body. Anything else, such as a line of a log, gives none."""
    try:
        value = jsontext.loads_leniently(text)
    except ValueError:
        return []
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, dict)]


def is_server_request(message: Message) -> bool:
    return "method" in message and message.get("id") is not None and not is_response(message)


def is_response(message: Message) -> bool:
    return "result" in message or bool(message.get("error"))


def get_result(response: Message | None) -> dict[str, Any]:
    """Return a response's result if it is an object, and otherwise an empty one."""
    result = None if not response or response.get("error") else response.get("result")
    return result if isinstance(result, dict) else {}


def get_error(response: Message) -> tuple[Any, str] | None:
    """Return a response's error code and message, if it is an error."""
    if not (error := response.get("error")):
        return None
    return (error.get("code"), str(error.get("message", ""))) if isinstance(error, dict) else (None, str(error))


def supports_sessionless(discovery: Message | None) -> bool:
    return SESSIONLESS_REVISION in str(get_result(discovery).get("supportedVersions"))


def call_tool(ask: Ask, name: str, arguments: dict[str, Any], give_up_at: float) -> Message:
    """Call a tool, and call it again for as long as it only asks to be continued. Returns the last response."""
    params, pause = {"name": name, "arguments": arguments}, 0.05
    while is_unfinished(response := ask("tools/call", params)) and time.monotonic() + pause + 0.1 < give_up_at:
        params["requestState"] = get_result(response)["requestState"]
        time.sleep(pause)
        pause = min(2 * pause, 1)
    # Whatever the last response says, the tool may have begun its work in an earlier round.
    return {**response, "wasContinued": "requestState" in params}


def is_unfinished(response: Message) -> bool:
    result = get_result(response)
    is_waiting = result.get("resultType") == "input_required" and isinstance(result.get("requestState"), str)
    return is_waiting and not result.get("inputRequests")


def list_tools(ask: Ask, *, max_tools: int, max_bytes: int) -> list[Any]:
    """Return the server's tools as it describes them. Raises ValueError with the reason."""
    listed: list[Any] = []
    params: dict[str, Any] = {}
    for _ in range(MAX_PAGES):
        if error := get_error(response := ask("tools/list", params)):
            raise ValueError(f"it answered with the error: {error[1][:300]}")
        page = get_result(response)
        tools = response["result"] if isinstance(response.get("result"), list) else page.get("tools") or []
        if not isinstance(tools, list | dict):
            raise ValueError("its answer holds no list of tools")
        listed += tools.values() if isinstance(tools, dict) else tools  # PHP writes a list with gaps as an object.
        max_bytes -= len(json.dumps(tools, ensure_ascii=False))
        if len(listed) > max_tools or max_bytes < 0:
            raise ValueError(f"it has more than {max_tools:,} tools, or their definitions are too large")
        if not (cursor := page.get("nextCursor")):
            return listed
        params = {"cursor": cursor}
    raise ValueError(f"its list goes on for more than {MAX_PAGES} pages")
