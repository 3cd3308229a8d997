"""The chaos run's bank. It adds two MCP tools that sometimes fail halfway, one that answers later, and outages."""

import threading
import time
from collections import Counter
from datetime import UTC, datetime
from typing import Any, Self

import httpx2
import uvicorn
from mcp.server.mcpserver import Context, MCPServer

from benchmarks.client import Client
from benchmarks.office import Bank, Effect
from benchmarks.outsiders import count_reports
from retinue.demo.loopback import Request, Response, json_response
from retinue.server.ports import find_free_port

MCP_TOOLS = {"wire": {"access": "write"}, "file": {"access": "write", "reversible": True}}
# How often an MCP tool raises an exception, both before its effect and after it.
FAILURE_RATE = 0.03


class FlakyBank(Bank):
    """Passes `/mcp` on to the MCP SDK's own server, which answers `isError` for any exception."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self._throttled_until = 0.0
        self._failures: Counter[tuple[str, str]] = Counter()
        self._restarting = threading.Lock()
        self._http = httpx2.Client(trust_env=False, timeout=30, limits=httpx2.Limits(keepalive_expiry=1))
        server = MCPServer("bank", log_level="CRITICAL")
        for name in MCP_TOOLS:
            server.add_tool(self._make_tool(name), name=name)
        app = server.streamable_http_app(json_response=True)
        self._mcp = uvicorn.Server(uvicorn.Config(app, port=find_free_port(), log_config=None))

    def __enter__(self) -> Self:
        threading.Thread(target=self._mcp.run, daemon=True).start()
        return super().__enter__()

    def __exit__(self, *_: object) -> None:
        self._mcp.should_exit = True
        with self._restarting:
            super().__exit__()

    def register_tools(self, admin: Client) -> None:
        self._retinue_url = admin.url
        for name, side_effects in MCP_TOOLS.items():
            admin.post(
                "/tools",
                name=name,
                description="A step in settling a ticket.",
                input_schema={"type": "object", "additionalProperties": True},
                mcp={"url": f"{self.url}/mcp", "tool": name},
                risk="low",
                side_effects=side_effects,
            )
            admin.post("/agents/clerk/grants", tool=name)
        admin.post("/policies", name="Wires need nobody", tool="wire", gate="allow", loosens=True)

    def throttle(self, seconds: float) -> None:
        self._throttled_until = time.monotonic() + seconds

    def refuse_connections(self, seconds: float) -> None:
        with self._restarting:
            super().__exit__()
            time.sleep(seconds)
            super().__enter__()

    def answer(self, request: Request) -> Response:
        if time.monotonic() < self._throttled_until:
            return json_response({}, 429, {"Retry-After": "2"})
        if request.target == "/transfer":
            self.effects.append(
                Effect("transfer", request.json(), request.headers["Idempotency-Key"], datetime.now(UTC))
            )
            threading.Thread(target=self._call_back, args=[request.headers["Retinue-Callback"]], daemon=True).start()
            return json_response({}, 202)
        if request.target != "/mcp":
            return super().answer(request)
        url = f"http://127.0.0.1:{self._mcp.config.port}/mcp"
        reply = self._http.request(request.method, url, headers=request.headers.items(), content=request.body)
        kept = {name: value for name, value in reply.headers.items() if name.startswith(("content-type", "mcp-"))}
        return Response(reply.status_code, reply.content, kept)

    def _call_back(self, url: str) -> None:
        for _ in range(count_reports(self._random)):
            time.sleep(self._random.uniform(0, 2))
            Client(self._retinue_url, "none").post(url.partition("/v1")[2], result="Transferred.")

    def _make_tool(self, name: str) -> Any:
        def tool(ticket: str, context: Context[Any, Any]) -> str:
            assert context.request_context.request
            key = context.request_context.request.headers["Idempotency-Key"]
            self._fail_at_times(name, ticket)
            self.effects.append(Effect(name, {"ticket": ticket}, key, datetime.now(UTC)))
            time.sleep(self._random.uniform(0, 0.2))
            self._fail_at_times(name, ticket)
            return "Done."

        return tool

    def _fail_at_times(self, tool: str, ticket: str) -> None:
        # A third failure would withdraw the tool from the run, and the clerk could then never settle the ticket.
        if self._random.random() < FAILURE_RATE and self._failures[tool, ticket] < 2:
            self._failures[tool, ticket] += 1
            raise TimeoutError("The ledger behind this server did not answer.")
