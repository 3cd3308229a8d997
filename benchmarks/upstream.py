"""The MCP server behind both gateways in `benchmarks.gateway`: `python -m benchmarks.upstream PORT [older]`."""

import sys
from typing import Any

import uvicorn
from mcp.server.mcpserver import MCPServer
from starlette.responses import Response

server = MCPServer("shop", log_level="CRITICAL")


@server.tool()
async def tag(order: str) -> str:
    """Tags an order."""
    return f"Tagged {order}. " + "x" * 1000


app = server.streamable_http_app(json_response=True)


async def serve_as_older(scope: Any, receive: Any, send: Any) -> None:
    """Refuse the newest revision's first request, so that a gateway needs a handshake."""
    is_refused = (b"mcp-method", b"server/discover") in scope.get("headers", ())
    await (Response(status_code=400) if is_refused else app)(scope, receive, send)


if __name__ == "__main__":
    uvicorn.run(serve_as_older if sys.argv[2:] else app, port=int(sys.argv[1]), interface="asgi3", log_config=None)
