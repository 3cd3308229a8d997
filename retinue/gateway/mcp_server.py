"""Serves an agent's granted tools at /mcp, to a client that presents the agent's key. It keeps no MCP session."""

import asyncio
import base64
import logging
from contextvars import Context
from dataclasses import dataclass
from functools import cache
from typing import Any

import mcp_types as types
from mcp.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from rest_framework.exceptions import APIException, AuthenticationFailed
from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest
from starlette.responses import JSONResponse

from retinue.calls.context import MAX_RATIONALE_CHARACTERS
from retinue.core import hot_path, jsontext
from retinue.core.api.errors import DatabaseUnavailable, make_error_body
from retinue.core.errors import DomainError, Invalid, Throttled
from retinue.core.outages import is_outage
from retinue.core.scope import tenant_scope
from retinue.core.telemetry import logs
from retinue.gateway import requests, sessions, submitting, tools, waiting
from retinue.gateway.replies import WAIT_TOOL, File, Reply
from retinue.gateway.sessions import OutsideAgent
from retinue.gateway.submitting import Request
from retinue.platform import admission, tokens
from retinue.platform.authentication import UNKNOWN_KEY, make_actor
from retinue.platform.models import ApiKey, Tenant
from retinue.runs.models import IN_PROGRESS, CallStatus
from retinue.tools import schemas
from retinue.tools.mcp.protocol import SESSIONLESS_REVISION

logger = logging.getLogger(__name__)

ANSWER_SECONDS = 2.5  # Some clients give up after 5 seconds.
MAX_WAIT_SECONDS = 55  # Most others give up after 60.
CONNECT_SECONDS = 45  # How long to wait for a user who has agreed to open the link to connect an account.
SESSION_HEADER = "Retinue-Session"
RATIONALE = "retinue_rationale"

_INSTRUCTIONS = (
    "These tools act on real systems. Some calls wait for a person's approval. Approval is requested automatically, so "
    f"make the call rather than asking for permission. If a result says that a call is waiting, use `{WAIT_TOOL}` or "
    "tell the user. Never repeat a call that was denied or rejected, or whose outcome is unknown."
)
_RATIONALE_SCHEMA = {"type": "string", "description": "One sentence on why you make this call. A reviewer may read it."}
_WAIT_SCHEMA = {
    "type": "object",
    "properties": {"id": {"type": "string", "description": "The id of the waiting call, which starts with `call_`."}},
    "required": ["id"],
    "additionalProperties": False,
}
_WAIT_DEFINITION = types.Tool(
    name=WAIT_TOOL,
    description="Waits briefly for an earlier call that has no result yet, and returns its result or says that it is "
    "still waiting. A person may take hours to decide, so after a few tries tell the user and check again later.",
    input_schema=_WAIT_SCHEMA,
    annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=False),
)
_OUTAGE = "Retinue's database cannot be reached. Make the same call again shortly: that causes no second effect."


@dataclass(frozen=True)
class _Connection:
    caller: OutsideAgent
    session: str
    seconds: float
    body: bytes
    disconnected: "asyncio.Future[Any]"

    def is_open(self) -> bool:
        return not self.disconnected.done()


async def serve(scope: Any, receive: Any, send: Any, tenant_id: str, token: str) -> None:
    http = HttpRequest(scope, receive)
    try:
        caller = await waiting.in_turn(tenant_id, _authenticate, tenant_id, token)
        session, seconds = _read_options(http)
    except Exception as error:
        await _refuse(error)(scope, receive, send)
        return
    logs.add_context(tenant_id=tenant_id)
    if http.method != "POST":  # A GET would open a stream that no revocation closes, and there is nothing to send.
        await JSONResponse(make_error_body("method_not_allowed", "Use POST."), 405, {"Allow": "POST"})(
            scope, receive, send
        )
        return
    try:
        body = await http.body()
    except ClientDisconnect:
        return
    connection = _Connection(caller, session, seconds, body, asyncio.ensure_future(receive()))
    unread = [{"type": "http.request", "body": body}]

    async def receive_again() -> Any:
        return unread.pop() if unread else await asyncio.shield(connection.disconnected)

    manager, _ = await asyncio.shield(_start_manager(asyncio.get_running_loop()))
    await manager.handle_request({**scope, "retinue": connection}, receive_again, send)


def _authenticate(tenant_id: str, token: str) -> OutsideAgent:
    found = hot_path.call_alone(tenant_id, "read_key", None, tokens.hash_token(token))
    if not (actor := make_actor(found)):
        raise AuthenticationFailed(UNKNOWN_KEY)
    admission.admit(hot_path.make_row(Tenant, found[2]))
    return OutsideAgent(hot_path.make_row(ApiKey, found[0]), actor)


def _read_options(http: HttpRequest) -> tuple[str, float]:
    session = http.headers.get(SESSION_HEADER) or sessions.DEFAULT_NAME
    if len(session) > sessions.MAX_NAME_CHARACTERS:
        raise Invalid(SESSION_HEADER, f"{SESSION_HEADER} is limited to {sessions.MAX_NAME_CHARACTERS} characters.")
    wait = http.query_params.get("wait", "")
    if wait and not (wait.isascii() and wait.isdigit() and len(wait) < 3 and int(wait) <= MAX_WAIT_SECONDS):
        raise Invalid("wait", f"`wait` must be a whole number of seconds, up to {MAX_WAIT_SECONDS}.")
    return session, int(wait) if wait else ANSWER_SECONDS


def _refuse(error: Exception) -> JSONResponse:
    if isinstance(error, DomainError):
        headers = {"Retry-After": str(error.seconds)} if isinstance(error, Throttled) else {}
        return JSONResponse(make_error_body(error.code, error.detail), error.status, headers)
    if isinstance(error, AuthenticationFailed):
        return JSONResponse(make_error_body(error.default_code, str(error)), 401, {"WWW-Authenticate": "Bearer"})
    if is_outage(error):
        body = make_error_body(DatabaseUnavailable.default_code, _OUTAGE, kind="server_error")
        return JSONResponse(body, 503, {"Retry-After": "2"})
    raise error


@cache
def _start_manager(loop: asyncio.AbstractEventLoop) -> "asyncio.Future[tuple[StreamableHTTPSessionManager, Any]]":
    """Start the SDK's server once, in a task that lasts as long as the event loop."""
    started = loop.create_future()
    server = Server[Any](
        "Retinue",
        version="1",
        instructions=_INSTRUCTIONS,
        on_list_tools=_list_tools,
        on_call_tool=_call_tool,
        # No schema here has `x-mcp-header`, so the SDK need not list the tools to look for one.
        get_tool_input_schema=lambda name: None,
    )
    server.middleware.clear()  # The SDK's own tracing would repeat the request's span.

    async def keep_running() -> None:
        manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
        async with manager.run():
            started.set_result((manager, task))
            await loop.create_future()

    task = loop.create_task(keep_running(), context=Context())
    return started


async def _list_tools(context: Any, _: Any) -> types.ListToolsResult:
    caller: OutsideAgent = context.request.scope["retinue"].caller

    def read() -> list[dict[str, Any]]:
        with tenant_scope(caller.tenant_id):
            return tools.list_tools(caller.actor.id)

    return types.ListToolsResult(
        tools=[*map(_as_tool, await waiting.in_turn(caller.tenant_id, read)), _WAIT_DEFINITION]
    )


async def _call_tool(
    context: Any, call: types.CallToolRequestParams
) -> types.CallToolResult | types.InputRequiredResult:
    connection: _Connection = context.request.scope["retinue"]
    caller, request = connection.caller, _read_request(connection, call)
    try:
        if call.request_state:
            return _as_result(await _continue_after_link(connection, call))
        if call.name != WAIT_TOOL:
            reply = await requests.make_call(caller, request, connection.seconds, connection.is_open)
            return _ask_to_connect(reply) if reply.connect_url and _opens_links(context) else _as_result(reply)
        if problem := request.error or schemas.find_problem(request.arguments, _WAIT_SCHEMA):
            return _make_error(f"The arguments are not valid: {problem}")
        call_id = request.arguments["id"]
        return _as_result(await requests.await_call(caller, call_id, connection.seconds, connection.is_open))
    except (DomainError, APIException) as error:
        return _make_error(str(error.detail))
    except Exception as error:
        if not is_outage(error):
            logger.exception("A call over MCP failed")
        return _make_error(
            _OUTAGE if is_outage(error) else "Retinue failed to answer, and the call may have been made."
        )


def _opens_links(context: Any) -> bool:
    """Say whether the client offers URL elicitation. With no MCP session, only the newest revision can say so."""
    elicitation = getattr(context.session.client_capabilities, "elicitation", None)
    return context.protocol_version >= SESSIONLESS_REVISION and getattr(elicitation, "url", None) is not None


def _ask_to_connect(reply: Reply) -> types.InputRequiredResult:
    """Have the client show the link to its user, and not to its model."""
    message = f"Connect your account, so that {reply.call.tool_name} can act for you."
    question = types.ElicitRequest(params=types.ElicitRequestURLParams(message=message, url=str(reply.connect_url)))
    # The state needs no signature, because a key can read only its own calls.
    return types.InputRequiredResult(input_requests={"connect": question}, request_state=reply.call.id)


async def _continue_after_link(connection: _Connection, call: types.CallToolRequestParams) -> Reply:
    caller, call_id = connection.caller, jsontext.clean_text(str(call.request_state))
    action = getattr((call.input_responses or {}).get("connect"), "action", None)

    def withdraw() -> None:
        if (waiting_call := requests.read_own_call(caller, call_id)).find_connection_wait():
            with tenant_scope(caller.tenant_id):
                submitting.withdraw(waiting_call, caller.actor)

    if action == "decline":
        await waiting.in_turn(caller.tenant_id, withdraw)
    return await requests.await_call(caller, call_id, CONNECT_SECONDS if action == "accept" else 0, connection.is_open)


def _read_request(connection: _Connection, call: types.CallToolRequestParams) -> Request:
    name, error = jsontext.clean_text(call.name), None
    try:  # The SDK's parser would round a long number, and accept NaN.
        arguments = jsontext.clean(jsontext.loads(connection.body)["params"].get("arguments") or {})
    except ValueError as problem:
        arguments, error = {}, str(problem)
    rationale = arguments.pop(RATIONALE, None)
    if not isinstance(rationale, str | None):
        rationale, error = None, f"{RATIONALE} must be a string"
    return Request(name, arguments, connection.session, rationale and rationale[:MAX_RATIONALE_CHARACTERS], error)


def _as_tool(tool: dict[str, Any]) -> types.Tool:
    effects, schema = tool["side_effects"], tool["input_schema"]
    writes = effects["access"] != "read"
    if writes:
        schema = schema | {"properties": schema["properties"] | {RATIONALE: _RATIONALE_SCHEMA}}
    hints = types.ToolAnnotations(read_only_hint=not writes, destructive_hint=writes and not effects["reversible"])
    return types.Tool(name=tool["name"], description=tool["description"], input_schema=schema, annotations=hints)


def _as_result(reply: Reply) -> types.CallToolResult:
    call = reply.call
    message = " ".join(reply.list_notes(f'call `{WAIT_TOOL}` with {{"id": "{call.id}"}}'))
    content: list[Any] = [types.TextContent(text=text) for text in (message, reply.text, reply.headers_text) if text]
    about = {"id": call.id, "status": call.status, "run": call.run_id, "url": reply.url}
    about |= {"connect_url": reply.connect_url} if reply.connect_url else {}
    return types.CallToolResult(
        content=content + [_as_content(file) for file in reply.files],
        # Some clients show a model only the structured content, so a result has none that could hide the tool's own.
        structured_content=about | {"message": message} if call.status in IN_PROGRESS else None,
        # A call that waits is no error, because clients hand an error to their model to try again.
        is_error=call.status not in (*IN_PROGRESS, CallStatus.SUCCEEDED),
        _meta={"retinue/call": about},
    )


def _as_content(file: File) -> Any:
    data = base64.b64encode(file.data).decode()
    if kind := {"image": types.ImageContent, "audio": types.AudioContent}.get(file.media_type.partition("/")[0]):
        return kind(data=data, mime_type=file.media_type)
    resource = types.BlobResourceContents(uri=f"retinue:run/{file.path}", mime_type=file.media_type, blob=data)
    return types.EmbeddedResource(resource=resource)


def _make_error(reason: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=reason)], is_error=True)
