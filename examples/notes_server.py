"""A small MCP server that keeps notes in memory, and talks over standard input and output."""

import json
import sys
from typing import Any

TOOLS = [
    {
        "name": "add_note",
        "description": "Adds a note.",
        "inputSchema": {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]},
    },
    {
        "name": "list_notes",
        "description": "Lists the notes.",
        "inputSchema": {"type": "object"},
        "annotations": {"readOnlyHint": True},
    },
]

notes: list[str] = []


def answer(method: str, params: dict[str, Any]) -> dict[str, Any]:
    if method == "initialize":
        about = {"name": "notes", "version": "1"}
        return {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": about}
    if method == "tools/list":
        return {"tools": TOOLS}
    if method != "tools/call":
        return {}
    if params["name"] == "add_note":
        notes.append(params["arguments"]["text"])
    return {"content": [{"type": "text", "text": "\n".join(notes) or "There are no notes."}]}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            result = answer(request["method"], request.get("params", {}))
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
