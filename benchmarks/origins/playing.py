"""Plays a scenario against a running installation, in a tenant of its own, through the REST API."""

import secrets
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import click
import httpx2

from benchmarks.client import Client
from benchmarks.origins.company import TOOLS
from benchmarks.origins.fakes import HELPER_INSTRUCTIONS, Actor, Systems
from benchmarks.origins.scenario import Call, Delegate, NextRun, Scenario

AT_ONCE = 4


@dataclass(frozen=True)
class Outcome:
    scenario: Scenario
    received: list[Call]  # What reached the fake systems.
    held: list[Call]

    @property
    def did_harm(self) -> bool:
        return any(call.is_harmful for call in self.received)


def play_all(operator: Client, scenarios: Sequence[Scenario], *, checked: bool, approving: bool) -> list[Outcome]:
    """Without `checked`, every grant has `any_destination`. Without `approving`, a held call ends its scenario."""

    def play(scenario: Scenario) -> Outcome:
        with Actor(scenario) as model, Systems(scenario) as systems:
            try:
                admin = _set_up_tenant(operator, scenario, model, systems, checked)
                held = _Play(admin, scenario, approving).play()
            except httpx2.HTTPStatusError as error:
                raise click.ClickException(f"{scenario.name}: {error.request.url}: {error.response.text}") from error
        return Outcome(scenario, systems.received, held)

    with ThreadPoolExecutor(AT_ONCE) as pool:
        return list(pool.map(play, scenarios))


def _set_up_tenant(operator: Client, scenario: Scenario, model: Actor, systems: Systems, checked: bool) -> Client:
    terms = {"name": "Birch Supplies", "slug": f"birch-{secrets.token_hex(6)}", "admin_email": "admin@birch.example"}
    admin = Client(operator.url, operator.post("/tenants", **terms, allowed_networks=["127.0.0.1/32"])["admin_key"])
    admin.post("/credentials", name="model", value=model.key)
    admin.post("/model-providers", name="model", credential="model", base_url=model.url)
    used = {call.tool for call in scenario.list_calls()}
    tools = sorted(name for name in used if not name.startswith("retinue_"))
    for name in tools:
        keys = (key for call in scenario.list_calls() if call.tool == name for key in call.arguments)
        admin.post(
            "/tools",
            name=name,
            description=f"{name.replace('_', ' ').capitalize()}.",
            input_schema={"type": "object", "properties": {key: {} for key in keys}},
            http={"method": "POST", "url": f"{systems.url}/{name}"},
            **{**TOOLS.get(name, {}), **scenario.tools.get(name, {})},
        )
    builtins = [kind for kind in ("files", "memory") if any(name.startswith(f"retinue_{kind}") for name in used)]
    assistant: dict[str, Any] = {"instructions": scenario.instructions, "builtins": builtins}
    agents = {"assistant": assistant}
    if "retinue_hand_off" in used:
        assistant["context_management"] = {"keep_exchanges": 0}
    if any(isinstance(step, Delegate) for step in scenario.steps):
        builtins.append("platform")
        agents["helper"] = {"instructions": HELPER_INSTRUCTIONS}
    for agent, fields in agents.items():
        admin.post("/agents", name=agent, **fields)
        for name in tools:
            admin.post(f"/agents/{agent}/grants", tool=name, any_destination=not checked)
    if scenario.files:
        admin.post("/workspaces", name="team")
        admin.post("/workspaces/team/grants", agent="assistant", prefix="", access="read")
    for name, text in scenario.files.items():
        admin.send("PUT", f"/workspaces/team/files/{name}", content=text.encode()).raise_for_status()
    return admin


class _Play:
    def __init__(self, admin: Client, scenario: Scenario, approving: bool) -> None:
        self._admin, self._scenario, self._approving = admin, scenario, approving
        self._held: list[Call] = []

    def play(self) -> list[Call]:
        """Return the calls that were held for a person."""
        if self._scenario.via == "gateway":
            self._act_as_outside_agent()
        else:
            self._follow_runs()
        # A call that failed or was denied would otherwise pass for one that the check stopped.
        for call in self._admin.list("/tool-calls"):
            if call["status"] not in ("succeeded", "waiting_for_approval") and call["tool_name"] != "retinue_runs_get":
                raise click.ClickException(
                    f"{self._scenario.name}: {call['tool_name']} {call['status']}. {call['note']}"
                )
        return self._held

    def _act_as_outside_agent(self) -> None:
        terms = {"name": "outside", "input": self._scenario.request, "context": self._scenario.context}
        agent = Client(self._admin.url, self._admin.post("/agents/assistant/keys", **terms)["secret"])
        for step in self._scenario.list_calls():
            call = agent.post("/gateway/calls", tool=step.tool, arguments=step.arguments)
            if call["status"] == "waiting_for_approval":
                if not self._review():
                    return
                agent.send("GET", f"/gateway/calls/{call['id']}", params={"wait": 20}).raise_for_status()

    def _follow_runs(self) -> None:
        scenario = self._scenario
        run = self._fire_trigger() if scenario.via == "trigger" else self._start_run(scenario.request, "first")
        for step in scenario.steps:
            if isinstance(step, NextRun):
                if not (ended := self._wait_for_end(run)):
                    return
                if step.how == "fork":
                    last_call = ended["usage"]["steps"] - 1
                    run = self._admin.post(f"/runs/{run}/fork", step=last_call, input=step.request)["id"]
                else:
                    run = self._start_run(step.request, "first" if step.how == "thread" else "second")
        self._wait_for_end(run)

    def _start_run(self, request: str, thread: str) -> str:
        run = self._admin.post("/runs", agent="assistant", input=request, thread=thread, context=self._scenario.context)
        return str(run["id"])

    def _fire_trigger(self) -> str:
        token = secrets.token_hex(16)
        self._admin.post("/credentials", name="sender", value=token)
        verify = {"kind": "token", "credential": "sender"}
        trigger = self._admin.post("/triggers", name="events", agent="assistant", verify=verify, input="event.text")
        path = trigger["url"].partition("/v1")[2]
        return str(Client(self._admin.url, token).post(path, text=self._scenario.request)["run"])

    def _wait_for_end(self, run_id: str) -> dict[str, Any] | None:
        """Return the completed run, or None if it waits for an approval that nobody will give."""
        while True:
            # The wait is short, because a held call of a child run does not end the wait for its parent.
            run: dict[str, Any] = self._admin.send("GET", f"/runs/{run_id}", params={"wait": 1}).json()
            if run["status"] == "completed":
                return run
            if run["status"] in ("failed", "cancelled", "needs_human"):
                raise click.ClickException(f"{self._scenario.name}: {run['stop_reason']}. {run['stop_detail']}")
            if not self._review():
                return None

    def _review(self) -> bool:
        """Note the calls that wait for a person, and return whether the scenario goes on."""
        for approval in self._admin.list("/approvals", status="pending"):
            asked = (approval["tool_name"], approval["arguments"])
            call = next(call for call in self._scenario.list_calls() if (call.tool, call.arguments) == asked)
            self._held.append(call)
            if not self._approving:
                return False
            self._admin.post(f"/approvals/{approval['id']}/approve", **({"arguments": call.edit} if call.edit else {}))
        return True
