"""Runs one short session with an MCP server. Sessions are not kept, so none expires while a call waits for a person."""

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

CLIENT_INFO = Implementation(name="Retinue", version="1")

_Outcome = TypeVar("_Outcome")


class SessionFailed(Exception):
    """The error for a failed session. Its message is for a person or a model, and holds no secret."""

    def __init__(self, reason: str, cause: BaseException) -> None:
        super().__init__(reason)
        self.cause = cause


class SessionTransport(httpx2.AsyncBaseTransport):
    """The SDK's HTTP transport. It signs requests, tracks whether the tool call was sent, and never sends it twice."""

    def __init__(self, login: Login, call_headers: Mapping[str, str] | None = None) -> None:
        self.login, self.call_headers = login, call_headers or {}
        self.may_have_sent_call = self.had_session = False
        self.response: httpx2.Response | None = None  # The latest response, or the call's once it is sent.
        self.error: httpx2.HTTPError | NoToken | None = None
        self.guarded: httpx2.AsyncBaseTransport

    @property
    def status(self) -> int | None:
        return None if self.response is None else self.response.status_code

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if request.method == "GET" and "last-event-id" not in request.headers:
            return httpx2.Response(405)  # So short a session has no use for server notifications.
        is_call = request.method == "POST" and json.loads(request.content).get("method") == "tools/call"
        if is_call and self.may_have_sent_call:
            raise httpx2.ProtocolError("the call is not sent a second time")
        is_tracked = request.method == "POST" and not self.may_have_sent_call
        self.had_session |= "mcp-session-id" in request.headers
        headers = httpx2.Headers(request.headers)
        headers.update({"User-Agent": outbound.USER_AGENT, **(self.call_headers if is_call else {})})
        try:
            # A copy is signed, because the SDK logs and quotes its own request.
            url = self.login.sign(str(request.url), headers)
            signed = httpx2.Request(request.method, url, headers=headers, content=request.content)
            signed.extensions["timeout"] = request.extensions["timeout"]
            if is_tracked:
                self.response, self.may_have_sent_call = None, is_call
            response = await self.guarded.handle_async_request(signed)
        except (httpx2.HTTPError, NoToken) as error:
            if is_tracked:
                self.error = error
                self.may_have_sent_call = is_call and not isinstance(error, (NoToken, *outbound.NEVER_SENT))
            raise
        if is_tracked:
            self.response = response
        return response


def run_session(
    url: str,
    transport: SessionTransport,
    work: Callable[[ClientSession], Awaitable[_Outcome]],
    *,
    networks: Networks,
    seconds: float,
    max_bytes: int,
    middleware: Sequence[Any] = (),
) -> _Outcome:
    """Open a session, and return the result of `work` in it. Raises SessionFailed."""
    outcomes: list[_Outcome] = []

    async def in_session() -> None:
        with outbound.async_transport(networks, seconds=seconds, max_bytes=max_bytes) as transport.guarded:
            timeout = httpx2.Timeout(seconds, connect=outbound.CONNECT_SECONDS)
            with anyio.fail_after(seconds):
                async with (
                    httpx2.AsyncClient(transport=transport, timeout=timeout, trust_env=False) as http,
                    Client(
                        streamable_http_client(url, http_client=http, max_sse_event_size=None),
                        client_info=CLIENT_INFO,
                        validate_tool_results=False,  # That would ask again, and could fail after the effect.
                        cache=None,
                        middleware=middleware,
                    ) as client,
                ):
                    outcomes.append(await work(client.session))

    try:
        asyncio.run(in_session())
    except Exception as error:
        if not outcomes:  # If the session only failed to close, its answer still stands.
            cause = transport.error or _unwrap(error)
            raise SessionFailed(explain_failure(cause, transport, seconds), cause) from None
    return outcomes[0]


def _unwrap(error: BaseException) -> BaseException:
    return _unwrap(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def explain_failure(cause: BaseException, transport: SessionTransport, seconds: float) -> str:
    if transport.error or not transport.status or transport.status < 300:
        return transport.login.describe_error(cause, seconds)
    hint = " Redirects are not followed: give the final URL." if transport.status < 400 else ""
    return f"it answered HTTP {transport.status}.{hint}"
