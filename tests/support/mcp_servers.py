"""The MCP SDK's own server on loopback, behind a front that keeps requests and can make it an older one."""

import json
import threading
from typing import Annotated

import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp_types import ToolAnnotations
from pydantic import Field
from starlette.requests import Request
from starlette.responses import JSONResponse

from retinue.server.ports import find_free_port
from tests.support.waiting import eventually

CURRENT, SSE = "2026-07-28", "2024-11-05"


class McpShop:
    def __init__(self, revision=CURRENT, **options):
        self.revision, self.options, self.port = revision, options, None
        self.server = MCPServer("shop", log_level="CRITICAL")
        self.refunds, self.received, self.closed = [], [], 0
        # Given a message and its headers, a response to send in place of the server's.
        self.intercept = lambda message, headers: None

        @self.server.tool(annotations=ToolAnnotations(read_only_hint=True))
        def look_up(order: str) -> dict[str, str]:
            """Shows an order."""
            return {"order": order, "card": "4111"}

        @self.server.tool(name="orders.refund")
        def refund(order: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Order"})], cents: int) -> str:
            """Refunds an order."""
            self.refunds.append((order, cents))
            return "Refunded."

    def calls(self):
        return [headers for message, headers in self.received if message.get("method") == "tools/call"]

    def sessions(self):
        """The session of each call."""
        return [one.get("mcp-session-id") or one["query"] for one in self.calls()]

    def on_call(self, respond):
        self.intercept = lambda message, headers: respond(message) if message.get("method") == "tools/call" else None

    def __enter__(self):
        is_sse, self.port = self.revision == SSE, self.port or find_free_port()
        self._app, port = (
            self.server.sse_app() if is_sse else self.server.streamable_http_app(**self.options),
            self.port,
        )
        config = uvicorn.Config(self._front, port=port, interface="asgi3", log_config=None, timeout_graceful_shutdown=1)
        self._uvicorn, self.url = uvicorn.Server(config), f"http://127.0.0.1:{port}/{'sse' if is_sse else 'mcp'}"
        self._thread = threading.Thread(target=self._uvicorn.run, daemon=True)
        self._thread.start()
        eventually(lambda: self._uvicorn.started)
        return self

    def __exit__(self, *_):
        self._uvicorn.should_exit = True
        self._thread.join()

    async def _front(self, scope, receive, send):
        if scope["type"] == "http" and scope["method"] == "DELETE":
            self.closed += 1
        if scope["type"] != "http" or scope["method"] != "POST":
            return await self._app(scope, receive, send)
        request = Request(scope, receive)
        message = await request.json()
        self.received.append((message, {**request.headers, "query": request.url.query}))
        if self.revision != CURRENT and message.get("method") == "server/discover":
            return await error(message, -32601, status=400)(scope, receive, send)
        if message.get("method") == "initialize":
            message["params"]["protocolVersion"] = self.revision
        if response := self.intercept(message, request.headers):
            return await response(scope, receive, send)
        unread = [{"type": "http.request", "body": json.dumps(message).encode()}]

        async def receive_again():
            return unread.pop() if unread else await receive()

        return await self._app(scope, receive_again, send)


def connect(acme, server, **settings):
    """Imports, accepts and grants the server's tools."""
    acme.admin.post("/credentials", name="shop", value="the-shops-key")
    mcp = {"url": server.url, "auth": {"credential": "shop"}, **settings}
    source = acme.admin.post("/tool-sources", name="shop", mcp=mcp)
    acme.admin.post("/tools/bulk/accept", source="shop")
    acme.agent()
    acme.admin.post("/agents/support/grants", source="shop")
    return source


def result(message, **fields):
    return JSONResponse({"jsonrpc": "2.0", "id": message["id"], "result": {"resultType": "complete", **fields}})


def error(message, code, said="No.", status=200):
    return JSONResponse({"jsonrpc": "2.0", "id": message["id"], "error": {"code": code, "message": said}}, status)
