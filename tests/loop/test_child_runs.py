"""A run that an agent starts can do no more than the run that started it."""

import json

import pytest

from retinue.core.models import IdempotencyRecord
from retinue.core.scope import tenant_scope
from retinue.demo.fake_model import Answer, calls
from retinue.demo.loopback import json_response
from retinue.engine.call_steps import SendCalls
from retinue.loop import missing_access
from retinue.loop.child_runs import MAX_RUNS
from tests.support.cast import ALLOWED_WRITE, REVIEWED_WRITE, RunHandle
from tests.support.fakes import finishes, hang_up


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


def test_a_write_that_one_run_of_a_tree_has_made_needs_a_review_in_another(leads, service):
    _, first, second = leads(starts("helper", ["act", {"n": 1}]), starts("lead", ["act", {"n": 1}]))
    assert (first.call_statuses(), second.call_statuses()) == (["succeeded"], ["waiting_for_approval"])
    assert len(service.received) == 1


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
    runs = leads(*(starts("helper", *(["act", {"n": n + first}] for n in range(20))) for first in (0, 20)))
    stopped = [run for run in runs if run["stop_reason"] == "budget"]
    assert (len(runs), stopped[-1].id, limit in stopped[-1]["stop_detail"]) == (3, runs[2].id, True)
    tokens = sum(count for run in runs for name, count in run["usage"].items() if name.endswith("_tokens"))
    assert (tokens if limit == "max_total_tokens" else sum(float(run["cost_usd"]) for run in runs)) <= float(amount)


def test_a_family_is_bounded(leads, monkeypatch):
    nested = ["act", {}]
    for _ in range(6):
        nested = starts("lead", nested)
    assert [run.call_statuses() for run in leads(nested)] == [["succeeded"]] * 5 + [["failed"]]
    monkeypatch.setitem(MAX_RUNS, None, 2)
    assert leads(*[starts("helper")] * 3)[0].call_statuses() == ["succeeded", "succeeded", "failed"]


@pytest.mark.parametrize("a_day_later", [False, True])
def test_a_crash_does_not_start_it_twice(acme, leads, die_in, worker, a_day_later):
    def crash_and_recover():
        die_in(SendCalls, "record")
        if a_day_later:
            with tenant_scope(acme.id):
                IdempotencyRecord.objects.all().delete()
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
        ("cancelled", "parent_ended"),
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


def test_a_rejected_call_stays_rejected_in_a_run_that_its_agent_starts(acme, leads, worker):
    acme.admin.patch("/tools/act", **REVIEWED_WRITE)
    [parent] = leads(["act", {"cents": 5}], starts("lead", ["act", {"cents": 5}]))
    acme.reviewer.rejects(*acme.reviewer.inbox())
    worker.drain()
    repeat = acme.admin.list("/tool-calls", tool="act")[0]
    assert (repeat["run"] != parent.id, repeat["rule"]["kind"], acme.reviewer.inbox()) == (True, "already_rejected", [])


def test_no_relative_repeats_a_write_with_an_unknown_outcome_unasked(acme, leads, service, worker):
    service.reply, pays = hang_up, ["act", {"cents": 5}]
    acme.admin.post("/policies", name="wait", tool="ours", gate="confirm")
    parent, child = leads(starts("helper", pays), ["ours", {}], pays, ["ours", {"again": 1}], pays)
    acme.reviewer.rejects(*acme.reviewer.inbox())
    worker.drain()
    acme.reviewer.post(f"/tool-calls/{child.calls()[0]['id']}/resolve", happened=False)
    acme.reviewer.rejects(*acme.reviewer.inbox())
    worker.drain()
    repeats = [call["gate"] for call in parent.calls() if call["tool_name"] == "act"]
    assert (repeats, len(service.received)) == (["deny", "review"], 1)


def test_its_undo_is_held_to_the_same_agents_rules(acme, leads, service, worker):
    acme.admin.patch("/tools/act", undo={"tool": "theirs"})
    _, child = leads(starts("helper", ["act", {}]))
    undo = RunHandle(acme.founder, acme.integrator.post(f"{child.path}/undo")["id"])
    worker.drain()
    assert (undo.call_statuses(), len(service.received)) == (["denied"], 1)


def test_whoever_started_the_first_run_can_follow_and_stop_the_rest(acme, leads):
    acme.admin.patch("/tools/act", **REVIEWED_WRITE)
    start, backend = starts("helper", ["act", {}]), acme.service("integrator", agents=["lead"])
    start[1]["metadata"] = {"ticket": "OTHER", "part": 1}
    parent, child = leads(start, by=backend, metadata={"ticket": "T-7"})
    [approval] = backend.inbox()
    assert (approval["parent_run"], approval["run_metadata"]) == (parent.id, {"ticket": "T-7", "part": 1})
    assert backend.post(f"{parent.path}/cancel")["status"] == "completed"
    assert (child["status"], backend.refused("POST", f"{parent.path}/cancel")["code"]) == ("cancelled", "run_ended")


def test_runs_that_are_set_up_to_fail_do_not_pause_their_agent(acme, leads):
    acme.admin.patch("/agents/helper", auto_pause={"min_success_rate": 1, "window": 1})
    doomed = starts("helper")
    doomed[1]["limits"] = {"max_total_tokens": 1}
    _, child = leads(doomed)
    assert (child["stop_reason"], acme.admin.get("/agents/helper")["paused_at"]) == ("budget", None)


def test_it_goes_on_once_the_agent_above_it_gets_the_grant(acme, leads, worker):
    _, child = leads(starts("helper", ["escalate", {"reason": "No tool.", "missing_access": "theirs"}]))
    assert "also granted to lead" in child["missing_access"]
    acme.admin.post("/agents/lead/grants", tool="theirs")
    missing_access.resume_granted()
    assert child["status"] == "queued"
