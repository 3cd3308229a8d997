"""Serves the API's operations to outside MCP clients at /mcp, under an API key's roles. It keeps no session."""

import asyncio
import time
from typing import Any

import mcp_types as types
from asgiref.sync import ThreadSensitiveContext, sync_to_async
from mcp.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.responses import JSONResponse

from retinue.core import jsontext
from retinue.self_api import operations
from retinue.self_api.operations import Operation, Reply

_INSTRUCTIONS = "Retinue's REST API, without the operations that only people may use, such as approving or granting."


async def serve(scope: Any, receive: Any, send: Any) -> None:
    headers = {"Authorization": dict(scope["headers"]).get(b"authorization", b"").decode("latin-1")}
    caller = await sync_to_async(operations.authenticate, thread_sensitive=False)(headers)
    if caller.status != 200:
        await JSONResponse(caller.body, caller.status, caller.headers)(scope, receive, send)
        return
    everything = await sync_to_async(operations.load_operations, thread_sensitive=False)()
    manager = StreamableHTTPSessionManager(
        _make_server({op.tool_name: op for op in everything.values()}, set(caller.body["roles"]), headers),
        json_response=True,
        stateless=True,
    )
    async with manager.run():
        await manager.handle_request(scope, receive, send)


def _make_server(by_name: dict[str, Operation], roles: set[str], headers: dict[str, str]) -> Server[Any]:
    async def list_tools(*_: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_as_tool(one) for one in by_name.values() if one.roles & roles])

    async def call_tool(_: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        if (operation := by_name.get(call.name)) is None:
            return _make_error(f"There is no tool named {call.name[:130]}.")
        try:
            reply = await _invoke(operation, call.arguments or {}, headers)
        except ValueError as error:
            return _make_error(f"The arguments are not valid: {error}")
        text, data = types.TextContent(text=jsontext.dumps(reply.body)), jsontext.clean(reply.body)
        return types.CallToolResult(content=[text], structured_content=data, is_error=reply.status >= 400)

    return Server("Retinue", version="1", instructions=_INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool)


async def _invoke(operation: Operation, arguments: dict[str, Any], headers: dict[str, str]) -> Reply:
    operation.check(jsontext.check_depth(arguments), for_key=True)
    if operations.KEY_ARGUMENT in arguments:
        headers = headers | {"Idempotency-Key": jsontext.clean_text(arguments.pop(operations.KEY_ARGUMENT))}
    give_up_at = time.monotonic() + arguments.get("wait", 0)
    while True:
        # This gets its own thread, as it may wait on a tenant's provider. `authenticate` has counted the request.
        async with ThreadSensitiveContext():
            reply = await sync_to_async(operation.invoke)(arguments, headers, is_counted=True)
        if time.monotonic() >= give_up_at or not operations.is_worth_waiting_for(reply):
            return reply
        await asyncio.sleep(operations.POLL_SECONDS)


def _as_tool(operation: Operation) -> types.Tool:
    effects = operation.listing.effects
    hints = types.ToolAnnotations(
        read_only_hint=not effects.writes,
        destructive_hint=effects.writes and not effects.reversible,
        idempotent_hint=not effects.writes,
        open_world_hint=False,
    )
    schema = operation.make_schema(for_key=True)
    return types.Tool(
        name=operation.tool_name, description=operation.description, input_schema=schema, annotations=hints
    )


def _make_error(reason: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=reason)], is_error=True)
