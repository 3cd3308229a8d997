"""One short session with an MCP server. None is kept, so none can expire while a call waits for a person."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, TypeVar

import anyio
import httpx2
from mcp import Client, ClientSession
from mcp.client.streamable_http import streamable_http_client
from mcp_types import Implementation

from retinue.core import outbound
from retinue.core.addresses import Networks
from retinue.tools.auth import Login, NoToken

_Outcome = TypeVar("_Outcome")


class Failed(Exception):
    """Its message is for a person or a model, and holds no secret."""

    def __init__(self, reason: str, cause: BaseException) -> None:
        super().__init__(reason)
        self.cause = cause


class Wire(httpx2.AsyncBaseTransport):
    """Lies between the SDK and the guarded client. It alone knows whether a call has left, and lets only one go."""

    def __init__(self, login: Login, call_headers: Mapping[str, str] | None = None) -> None:
        self.login, self.call_headers = login, call_headers or {}
        self.call_may_have_left = self.had_session = False
        self.response: httpx2.Response | None = None  # To the latest request, or to the call once that has left.
        self.error: httpx2.HTTPError | NoToken | None = None
        self.guarded: httpx2.AsyncBaseTransport

    @property
    def status(self) -> int | None:
        return None if self.response is None else self.response.status_code

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if request.method == "GET" and "last-event-id" not in request.headers:
            return httpx2.Response(405)  # The server's own news is of no use to so short a session.
        is_call = request.method == "POST" and json.loads(request.content).get("method") == "tools/call"
        if is_call and self.call_may_have_left:
            raise httpx2.ProtocolError("the call is not sent a second time")
        decides = request.method == "POST" and not self.call_may_have_left
        self.had_session |= "mcp-session-id" in request.headers
        headers = httpx2.Headers(request.headers)
        headers.update({"User-Agent": outbound.USER_AGENT, **(self.call_headers if is_call else {})})
        try:
            # On a copy, since the SDK logs and quotes its own request.
            url = self.login.sign(str(request.url), headers)
            signed = httpx2.Request(request.method, url, headers=headers, content=request.content)
            signed.extensions["timeout"] = request.extensions["timeout"]
            if decides:
                self.response, self.call_may_have_left = None, is_call
            response = await self.guarded.handle_async_request(signed)
        except (httpx2.HTTPError, NoToken) as error:
            if decides:
                self.error = error
                self.call_may_have_left = is_call and not isinstance(error, (NoToken, *outbound.NEVER_SENT))
            raise
        if decides:
            self.response = response
        return response


def talk(
    url: str,
    wire: Wire,
    work: Callable[[ClientSession], Awaitable[_Outcome]],
    *,
    networks: Networks,
    seconds: float,
    max_bytes: int,
    middleware: Sequence[Any] = (),
) -> _Outcome:
    """Raises Failed."""
    outcomes: list[_Outcome] = []

    async def in_session() -> None:
        with outbound.async_transport(networks, seconds=seconds, max_bytes=max_bytes) as wire.guarded:
            timeout = httpx2.Timeout(seconds, connect=outbound.CONNECT_SECONDS)
            with anyio.fail_after(seconds):
                async with (
                    httpx2.AsyncClient(transport=wire, timeout=timeout, trust_env=False) as http,
                    Client(
                        streamable_http_client(url, http_client=http, max_sse_event_size=None),
                        client_info=Implementation(name="Retinue", version="1"),
                        validate_tool_results=False,  # It would ask the server again, and could fail after the effect.
                        cache=None,
                        middleware=middleware,
                    ) as client,
                ):
                    outcomes.append(await work(client.session))

    try:
        asyncio.run(in_session())
    except Exception as error:
        if not outcomes:  # A session that fails to close takes nothing from its answer.
            cause = wire.error or _innermost(error)
            raise Failed(_reason(cause, wire, seconds), cause) from None
    return outcomes[0]


def _innermost(error: BaseException) -> BaseException:
    return _innermost(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _reason(cause: BaseException, wire: Wire, seconds: float) -> str:
    if wire.error or not wire.status or wire.status < 300:
        return wire.login.reason_for(cause, seconds)
    hint = " Redirects are not followed: give the final URL." if wire.status < 400 else ""
    return f"it answered HTTP {wire.status}.{hint}"
