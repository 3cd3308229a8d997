"""Runs the MCP conformance suite's server scenarios against the gateway: `python -m benchmarks.conformance COMMAND...`.

COMMAND starts the suite, such as `npx @modelcontextprotocol/conformance`. The suite calls tools by fixed names, so an
MCP server here supplies them, and the gateway passes the calls on.
"""

import base64
import subprocess
import threading

import click
import httpx2
import mcp_types as types
import uvicorn
from mcp.server.mcpserver import MCPServer

from benchmarks.client import Client
from benchmarks.cluster import running_cluster
from retinue.demo.loopback import LoopbackServer, Request, Response
from retinue.server.ports import find_free_port

_DATA = base64.b64encode(b"\x00 bytes").decode()
_TEXT, _IMAGE = types.TextContent(text="Words."), types.ImageContent(data=_DATA, mime_type="image/png")
_RESOURCE = types.EmbeddedResource(resource=types.TextResourceContents(uri="test://a", text="Words."))
_RESULTS = {
    "test_simple_text": types.CallToolResult(content=[_TEXT]),
    "test_image_content": types.CallToolResult(content=[_IMAGE]),
    "test_audio_content": types.CallToolResult(content=[types.AudioContent(data=_DATA, mime_type="audio/wav")]),
    "test_embedded_resource": types.CallToolResult(content=[_RESOURCE]),
    "test_multiple_content_types": types.CallToolResult(content=[_TEXT, _IMAGE, _RESOURCE]),
    "test_error_handling": types.CallToolResult(content=[_TEXT], is_error=True),
}


class KeyAdder(LoopbackServer):
    """Passes requests on with the agent's key, because the suite cannot send one."""

    def __init__(self, agent: Client) -> None:
        self._agent = agent

    def answer(self, request: Request) -> Response:
        headers = {**dict(request.headers.items()), "Authorization": f"Bearer {self._agent.key}"}
        url = f"{self._agent.url}/mcp"
        reply = httpx2.request(request.method, url, headers=headers, content=request.body, trust_env=False, timeout=30)
        return Response(reply.status_code, reply.content, {"Content-Type": reply.headers.get("content-type", "")})


@click.command(help=__doc__, context_settings={"ignore_unknown_options": True})
@click.argument("command", nargs=-1, required=True)
def main(command: tuple[str, ...]) -> None:
    with running_cluster(workers=1, log=None) as cluster:
        terms = {"name": "Suite", "slug": "suite", "admin_email": "admin@example.com"}
        tenant = cluster.operator.post("/tenants", **terms, allowed_networks=["127.0.0.1/32"])
        admin = Client(cluster.operator.url, tenant["admin_key"])
        upstream = _start_upstream()
        cluster.wait_for(lambda: upstream.started, "The upstream")
        admin.post("/tool-sources", name="suite", mcp={"url": f"http://127.0.0.1:{upstream.config.port}/mcp"})
        admin.post("/tools/bulk/accept", source="suite")
        admin.post("/agents", name="suite", instructions="Runs elsewhere.", tools=list(_RESULTS))
        with KeyAdder(Client(admin.url, admin.post("/agents/suite/keys", name="suite")["secret"])) as front:
            subprocess.run([*command, "server", "--url", f"{front.url}/mcp"])


def _start_upstream() -> uvicorn.Server:
    server = MCPServer("suite", log_level="CRITICAL")

    def add(name: str, result: types.CallToolResult) -> None:
        hints = types.ToolAnnotations(read_only_hint=True)
        server.add_tool(lambda: result, name=name, description="Gives a fixed result.", annotations=hints)

    for name, result in _RESULTS.items():
        add(name, result)
    upstream = uvicorn.Server(uvicorn.Config(server.streamable_http_app(), port=find_free_port(), log_config=None))
    threading.Thread(target=upstream.run, daemon=True).start()
    return upstream


if __name__ == "__main__":
    main()
