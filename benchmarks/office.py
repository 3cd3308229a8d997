"""The tenant of the benchmarks: a bank that keeps its own books, and an agent that settles tickets."""

import random
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from benchmarks.client import Client
from retinue.demo.fake_model import Answer, FakeModel, calls
from retinue.demo.loopback import LoopbackServer, Request, Response, json_response

STEPS = ("look_up", "tag", "pay", "mail")


@dataclass(frozen=True)
class Effect:
    tool: str
    arguments: dict[str, Any]
    key: str
    at: datetime


class Bank(LoopbackServer):
    """`pay` and `mail` take effect each time that they arrive. `tag` honours its Idempotency-Key."""

    def __init__(self, seed: int) -> None:
        self.effects: list[Effect] = []
        self._random = random.Random(seed)
        self._lock = threading.Lock()

    def has_received(self, key: str) -> bool:
        return any(effect.key == key for effect in self.effects)

    def answer(self, request: Request) -> Response:
        tool, arguments, key = request.target.strip("/"), request.json(), request.headers["Idempotency-Key"]
        with self._lock:
            if tool in ("pay", "mail") or (tool == "tag" and not self.has_received(key)):
                self.effects.append(Effect(tool, arguments, key, datetime.now(UTC)))
        time.sleep(self._random.uniform(0, 0.4))  # So that faults land between an effect and its answer.
        return json_response({"found": self.has_received(arguments["key"])} if tool == "find" else {"open": True})


class Clerk(FakeModel):
    """Takes the steps in order, and repeats one that it is told has failed, as a model would."""

    def __init__(self, seed: int, steps: Sequence[str] = STEPS) -> None:
        super().__init__(self._next_call)
        self._steps = steps
        self._random = random.Random(seed)

    def _next_call(self, body: dict[str, Any]) -> Answer:
        time.sleep(self._random.uniform(0, 0.6))
        blocks = [block for message in body["messages"] for block in message["content"]]
        results = [block for block in blocks if block["type"] == "tool_result"]
        done = sum(not result.get("is_error") for result in results)
        if done >= len(self._steps) or (results and "rejected" in str(results[-1]["content"])):
            return Answer([calls("finish", outcome="success", output="Settled.")])
        return Answer([calls(self._steps[done], ticket=blocks[0]["text"])])


@dataclass(frozen=True)
class Office:
    admin: Client
    reviewers: list[Client]


def open_office(operator: Client, bank: Bank, model: FakeModel, slug: str = "office", **limits: int) -> Office:
    terms = {"name": "Office", "slug": slug, "admin_email": "admin@example.com", **limits}
    tenant = operator.post("/tenants", **terms, allowed_networks=["127.0.0.1/32"])
    admin = Client(operator.url, tenant["admin_key"])
    admin.post("/credentials", name="model", value=model.key)
    admin.post("/model-providers", name="model", credential="model", base_url=model.url)

    def register(name: str, side_effects: dict[str, Any], risk: str = "low", **fields: Any) -> None:
        admin.post(
            "/tools",
            name=name,
            description="A step in settling a ticket.",
            input_schema={"type": "object", "additionalProperties": True},
            http={"method": "POST", "url": f"{bank.url}/{name}"},
            risk=risk,
            side_effects=side_effects,
            **fields,
        )

    register("look_up", {"access": "read"})
    register("find", {"access": "read"})
    register("tag", {"access": "write", "reversible": True, "idempotent": True})
    register("mail", {"access": "write", "reversible": True})
    register(
        "pay",
        {"access": "write"},
        "high",
        preview={"tool": "look_up", "arguments": {"ticket": "args.ticket"}, "require": "preview.open"},
        reconcile={"tool": "find", "arguments": {"key": "call.id"}, "happened": "result.found"},
    )
    admin.post("/agents", name="clerk", instructions="Settle the ticket.", tools=STEPS, budgets={"daily_usd": "10000"})
    invited = [admin.post("/members", kind="person", email=f"r{n}@example.com", roles=["reviewer"]) for n in (1, 2)]
    keys = [admin.post("/invites/accept", token=member["invite_token"])["api_key"] for member in invited]
    return Office(admin, [Client(operator.url, key) for key in keys])


def waiting_run(office: Office, request: str = "T-1") -> str:
    """With the Clerk as its model, it waits for its payment to be approved."""
    run_id = office.admin.post("/runs", agent="clerk", input=request)["id"]
    office.admin.send("GET", f"/runs/{run_id}", params={"wait": 60})
    return str(run_id)


def ended_run(office: Office, request: str = "T-1") -> str:
    run_id = waiting_run(office, request)
    office.reviewers[0].post(f"/approvals/{office.admin.list('/approvals', run=run_id)[0]['id']}/approve")
    office.admin.send("GET", f"/runs/{run_id}", params={"wait": 60})
    return run_id
