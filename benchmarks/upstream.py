"""The MCP server behind both gateways in `benchmarks.gateway`: `python -m benchmarks.upstream PORT`."""

import sys

from mcp.server.mcpserver import MCPServer

server = MCPServer("shop", log_level="CRITICAL")


@server.tool()
async def tag(order: str) -> str:
    """Tags an order."""
    return f"Tagged {order}. " + "x" * 1000


if __name__ == "__main__":
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]), json_response=True)
