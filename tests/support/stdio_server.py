"""The MCP SDK's own server over stdio, which remembers a page, as a browser would."""

import os

from mcp.server.mcpserver import Image, MCPServer
from mcp_types import ToolAnnotations

server, state = MCPServer("a browser", log_level="CRITICAL"), {"page": "blank"}
READS = ToolAnnotations(read_only_hint=True)


@server.tool()
def visit(page: str) -> str:
    if page == "crash":
        os._exit(3)
    state["page"] = page
    return "Opened."


@server.tool(annotations=READS)
def look() -> dict[str, str | int | None]:
    return {**state, "pid": os.getpid(), "key": os.environ.get("RETINUE_API_KEY")}


@server.tool(annotations=READS)
def screenshot() -> Image:
    return Image(data=b"\x89PNG\0", format="png")


if __name__ == "__main__":
    print("A line that is not JSON.", flush=True)
    server.run()
