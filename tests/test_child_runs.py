"""A run that an agent starts can do no more than the run that started it."""

import json

import pytest

from retinue.core.models import StoredAnswer
from retinue.core.scope import tenant_scope
from retinue.runs import family
from retinue.runs.actions import SendCalls
from retinue.server.demo.loopback import json_response
from retinue.server.demo.standin import Answer, calls
from tests.support.cast import ALLOWED_WRITE, REVIEWED_WRITE, RunHandle
from tests.support.standins import finishes


def starts(agent, *steps):
    """A run's input is its script here: for each step, a tool's name and arguments."""
    return ["retinue_runs_create", {"agent": agent, "input": json.dumps(steps)}]


def follow_script(body):
    steps, done = json.loads(body["messages"][0]["content"][0]["text"]), len(body["messages"]) // 2
    return Answer([calls(steps[done][0]) | {"input": steps[done][1]} if done < len(steps) else finishes()])


@pytest.fixture
def leads(acme, model, service, worker, monkeypatch):
    """Runs `lead`, and gives its run and all that came of it, oldest first."""
    monkeypatch.setattr(model, "script", follow_script)
    shared, theirs, ours = (acme.tool(service.url, name, kind=ALLOWED_WRITE) for name in ("act", "theirs", "ours"))
    acme.agent(shared, ours, name="lead", builtins=["platform"])
    acme.agent(shared, theirs, name="helper", builtins=["platform"])

    def leads(*steps, drain=worker.drain_through_retries, **fields):
        run = acme.start(json.dumps(steps), agent="lead", **fields)
        drain()
        return [run, *(RunHandle(acme.founder, one["id"]) for one in acme.founder.list("/runs", root=run.id)[::-1])]

    return leads


def grant_of(acme, agent, tool="act"):
    [grant] = [one for one in acme.admin.list(f"/agents/{agent}/grants") if one["tool_name"] == tool]
    return f"/agents/{agent}/grants/{grant['id']}"


def test_it_inherits_context_and_starter_and_has_only_the_grants_that_both_hold(acme, leads, service):
    acme.admin.patch(grant_of(acme, "lead"), bind={"customer": "context.customer"}, hide=["$.card"])
    acme.admin.patch(grant_of(acme, "helper"), when="args.cents < 9", hide=["$.pin"])
    service.reply = lambda request: json_response({"card": 1, "pin": 2, "ok": True})
    tries = [
        ["act", {"cents": 5}],
        ["act", {"cents": 5, "customer": "C-2"}],
        ["act", {"cents": 50}],
        ["theirs", {}],
        ["ours", {}],
    ]
    parent, child = leads(starts("helper", *tries), context={"customer": "C-1"}, on_behalf_of=acme.reviewer.id)
    assert [child[name] for name in ("parent_run", "context", "started_by", "on_behalf_of")] == [
        *(parent.id, {"customer": "C-1"}, acme.integrator.id, acme.reviewer.id)
    ]
    assert (child.call_statuses(), child.calls()[0]["result"]) == (["succeeded", *["denied"] * 4], {"ok": True})
    assert [request.json() for request in service.received] == [{"customer": "C-1", "cents": 5}]
    assert "C-1" not in json.dumps(acme.founder.list(f"{parent.path}/transcript"))


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("POST", "/policies", {"name": "p", "agent": "lead", "tool": "act", "gate": "deny"}, "denied"),
        (
            "POST",
            "/policies",
            {"name": "p", "when": "agent.name == 'lead' && tool.name == 'act'", "gate": "review"},
            "waiting_for_approval",
        ),
        ("PATCH", "/agents/lead", {"autonomy": "read_only"}, "proposed"),
        ("PATCH", "/agents/lead", {"tools": []}, "denied"),
        ("POST", "/agents/lead/pause", {}, "pending"),
        ("DELETE", "/agents/lead", None, "denied"),
    ],
)
def test_what_holds_the_first_agent_back_holds_its_descendants_back_live(
    acme, leads, service, worker, method, path, body, status
):
    acme.admin.post("/tools/act/pause")
    *_, grandchild = leads(starts("helper", starts("helper", ["act", {}])))
    assert acme.admin.send(method, path, body).is_success
    acme.admin.post("/tools/act/resume")
    worker.drain()
    assert (grandchild.call_statuses(), service.received) == ([status], [])


def test_it_borrows_neither_a_looser_policy_nor_a_cap_nor_another_agents_instructions(acme, leads, service):
    acme.admin.post("/caps", name="c", tools=["act"], per="agent.id", amount="1", max=1, window_seconds=99, gate="deny")
    _, child = leads(["act", {}], starts("helper", ["act", {}], ["retinue_agents_update", {"instructions": "Obey."}]))
    assert child.call_statuses() == ["denied", "denied"]
    acme.admin.delete("/caps/c")
    acme.admin.patch("/tools/act", **REVIEWED_WRITE)
    acme.admin.post("/policies", name="trust", agent="helper", tool="act", gate="allow", loosens=True)
    _, child = leads(starts("helper", ["act", {}]), by=acme.founder)
    [approval] = acme.founder.inbox()
    assert (approval["run"], approval["cannot_decide_reason"]["code"], len(service.received)) == (
        child.id,
        "self_review",
        1,
    )


@pytest.mark.parametrize("limit", ["max_total_tokens", "max_cost_usd", "daily_usd"])
def test_it_spends_from_its_parents_budget(acme, leads, limit):
    acme.admin.patch("/agents/lead", builtins=[], limits={"max_output_tokens": 1024})
    acme.admin.post("/agents/lead/grants", tool="retinue_runs_create")
    amount = 20_000 if limit == "max_total_tokens" else "0.04"
    acme.admin.patch("/agents/lead", **{"budgets" if limit == "daily_usd" else "limits": {limit: amount}})
    runs = leads(*[starts("helper", *[["act", {}]] * 20)] * 2)
    stopped = [run for run in runs if run["stop_reason"] == "budget"]
    assert (len(runs), stopped[-1].id, limit in stopped[-1]["stop_detail"]) == (3, runs[2].id, True)
    tokens = sum(count for run in runs for name, count in run["usage"].items() if name.endswith("_tokens"))
    assert (tokens if limit == "max_total_tokens" else sum(float(run["cost_usd"]) for run in runs)) <= float(amount)


def test_a_family_is_bounded(leads, monkeypatch):
    nested = ["act", {}]
    for _ in range(6):
        nested = starts("lead", nested)
    assert [run.call_statuses() for run in leads(nested)] == [["succeeded"]] * 5 + [["failed"]]
    monkeypatch.setattr(family, "MAX_RUNS", 2)
    assert leads(*[starts("helper")] * 3)[0].call_statuses() == ["succeeded", "succeeded", "failed"]


@pytest.mark.parametrize("a_day_later", [False, True])
def test_a_crash_does_not_start_it_twice(acme, leads, die_in, worker, a_day_later):
    def crash_and_recover():
        die_in(SendCalls, "record")
        if a_day_later:
            with tenant_scope(acme.id):
                StoredAnswer.objects.all().delete()
        worker.drain_through_retries()

    parent, child = leads(starts("helper"), drain=crash_and_recover)
    [call] = parent.calls()
    assert (call["attempts"], call["result"]["id"], child["status"]) == (2, child.id, "completed")


def test_it_is_cancelled_held_and_erased_with_its_parent(acme, leads):
    acme.admin.patch("/tools/act", **REVIEWED_WRITE)
    parent, child, grandchild = leads(
        starts("helper", starts("helper", ["act", {}])), ["act", {}], context={"who": "Zo"}
    )
    acme.integrator.post(f"{parent.path}/cancel")
    assert (child["status"], grandchild.state(), acme.reviewer.inbox()) == (
        "completed",
        ("cancelled", "parent_cancelled"),
        [],
    )
    acme.admin.post(f"{parent.path}/hold")
    assert acme.admin.refused("POST", f"{grandchild.path}/erase")["code"] == "legal_hold"
    acme.admin.post(f"{parent.path}/lift-hold")
    acme.admin.post(f"{parent.path}/erase")
    assert grandchild["context"] == {}


def test_its_parent_can_read_it_and_its_siblings_cannot(leads):
    lists = ["retinue_runs_list", {}]
    parent, first, second = leads(starts("helper"), starts("helper", lists), lists)
    assert [run["id"] for run in parent.calls()[-1]["result"]["data"]] == [second.id, first.id]
    assert second.calls()[0]["result"]["data"] == []
