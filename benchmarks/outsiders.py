"""The chaos run's outside agents and tool runners. Both are as careless as real ones."""

import random
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import httpx2

from benchmarks.client import Client
from benchmarks.office import Bank, Effect

# A reviewed payment, a write that is sent at once, a `client` tool, and a tool that answers to a callback.
STEPS = ("pay", "mail", "ship", "transfer")
IMPATIENCE_SECONDS = 5
# How often a tool runner dies, both before its effect and after it, and how often it reports twice.
FAILURE_RATE = 0.03

_http = httpx2.Client(trust_env=False, timeout=IMPATIENCE_SECONDS, limits=httpx2.Limits(keepalive_expiry=1))


class OutsideClerk:
    """Settles tickets through the gateway, over MCP and REST in turns."""

    def __init__(self, admin: Client, seed: int, until: threading.Event) -> None:
        self.settled: list[str] = []
        self.resent = 0
        self._agent = Client(admin.url, admin.post("/agents/clerk/keys", name="chaos", idle_seconds=5)["secret"])
        self._random, self._until = random.Random(seed), until

    def settle(self, ticket: str) -> None:
        ask = self._ask_by_mcp if int(ticket.partition("-")[2]) % 2 else self._ask_by_rest
        for tool in STEPS:
            call = ask(ticket, tool, None)
            # A failed call is made again. A repeat that a reviewer refuses has had its effect already.
            while call["status"] not in ("succeeded", "rejected", "denied"):
                if self._until.wait(1 if call["status"] == "outcome_unknown" else 0):
                    return
                asks_again = call["status"] == "failed" or self._random.random() < 0.3
                call = ask(ticket, tool, None if asks_again else call["id"])
        self.settled.append(ticket)

    def _ask_by_rest(self, ticket: str, tool: str, call_id: str | None) -> Any:
        if call_id:
            return self._agent.send("GET", f"/gateway/calls/{call_id}?wait=3").raise_for_status().json()
        return self._agent.post("/gateway/calls", tool=tool, arguments={"ticket": ticket}, session=ticket)

    def _ask_by_mcp(self, ticket: str, tool: str, call_id: str | None) -> Any:
        """Give up after five seconds, and send the request again under a new id."""
        name, arguments = ("retinue_wait", {"id": call_id}) if call_id else (tool, {"ticket": ticket})
        headers = {
            "Authorization": f"Bearer {self._agent.key}",
            "Accept": "application/json",
            "Retinue-Session": ticket,
        }
        while not self._until.is_set():
            message = {"jsonrpc": "2.0", "id": time.monotonic_ns(), "method": "tools/call"}
            with suppress(httpx2.TransportError):
                body = message | {"params": {"name": name, "arguments": arguments}}
                reply = _http.post(f"{self._agent.url}/mcp", json=body, headers=headers)
                if reply.is_success and (meta := reply.json()["result"].get("_meta")):
                    return meta["retinue/call"]
            self.resent += 1
            time.sleep(0.3)
        return {"status": "abandoned"}


def register_tools(admin: Client, bank: Bank) -> Client:
    """Add the tools `ship` and `transfer`, and return a tool runner for `ship`."""
    destinations: dict[str, Any] = {
        "ship": {"client": {}},
        "transfer": {"http": {"method": "POST", "url": f"{bank.url}/transfer"}},
    }
    for name, destination in destinations.items():
        admin.post(
            "/tools",
            name=name,
            description="A step in settling a ticket.",
            input_schema={"type": "object", "additionalProperties": True},
            risk="low",
            side_effects={"access": "write", "reversible": True},
            answers_within_seconds=15,
            **destination,
        )
        admin.post("/agents/clerk/grants", tool=name)
    service = admin.post("/members", kind="service", name="Warehouse", roles=["tool_runner"])
    return Client(admin.url, admin.post("/api-keys", name="ship", member=service["id"], tools=["ship"])["secret"])


def run_tools(runner: Client, bank: Bank, seed: int, until: threading.Event) -> None:
    """Claim calls, ship and report. A call takes effect each time that it is claimed."""
    chance = random.Random(seed)
    while not until.is_set():
        for call in runner.post("/tool-calls/claim?wait=2", tools=["ship"])["data"]:
            if chance.random() < FAILURE_RATE:
                continue
            bank.effects.append(Effect("ship", call["arguments"], call["id"], datetime.now(UTC)))
            for _ in range(count_reports(chance)):
                runner.post(f"/tool-calls/{call['id']}/result", result="Shipped.")


def count_reports(chance: random.Random) -> int:
    return chance.choices([0, 2, 1], [FAILURE_RATE, FAILURE_RATE, 1 - 2 * FAILURE_RATE])[0]
