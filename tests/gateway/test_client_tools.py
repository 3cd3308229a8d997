"""A `client` tool is run by the process that claims its calls."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from retinue.calls import previews
from retinue.calls.live_backend import get_offer_topic
from retinue.core import pubsub
from retinue.demo.fake_model import calls
from retinue.demo.loopback import json_response
from retinue.gateway import waiting
from tests.support.cast import ALLOWED_WRITE, IDEMPOTENT_WRITE, READ, REVIEWED_WRITE, Company
from tests.support.outside_agents import OutsideAgent, ToolRunner, client_tool, meanwhile, pass_deadlines
from tests.support.waiting import eventually


@pytest.fixture
def acme(operator, model):
    return Company(operator, model)


@pytest.fixture
def runner(acme):
    return ToolRunner(acme)


@pytest.fixture
def agent_with(acme):
    def agent_with(kind, **fields):
        acme.agent(client_tool(acme, kind=kind, **fields))
        return OutsideAgent(acme)

    return agent_with


def test_the_loop_waits_with_no_worker_until_an_approved_call_is_claimed_and_reported(
    acme, model, plays, runner, worker
):
    client_tool(acme, kind=REVIEWED_WRITE), acme.agent()
    acme.founder.post("/agents/support/grants", tool="act", bind={"customer": "context.customer"}, hide=["$.card"])
    run = plays(calls("act", cents=5), context={"customer": "C-1"})
    assert runner.claims() == []
    acme.reviewer.approves(acme.reviewer.inbox()[0])
    worker.drain()

    [call] = runner.claims()

    assert call["arguments"] == {"customer": "C-1", "cents": 5}
    assert (run["waiting_on"], runner.claims()) == ([{"kind": "tool_call", "id": call["id"]}], [])
    assert runner.reports(call, result={"id": "R-1", "card": "4111"})["status"] == "succeeded"
    worker.drain()
    assert (run["status"], model.told()) == ("completed", '{"id":"R-1"}')
    assert [event["actor"] for event in run.events("tool_call.claimed")] == [runner.id]


def test_reads_are_offered_together_and_writes_one_at_a_time(acme, plays, runner, worker):
    acme.agent(client_tool(acme, "look", kind=READ), client_tool(acme, kind=ALLOWED_WRITE))
    run = plays((calls("look", n=1), calls("look", n=2), calls("act", n=3), calls("act", n=4)))
    batches = []
    while claimed := runner.claims("look", "act", limit=10):
        batches.append([call["arguments"]["n"] for call in claimed])
        for call in claimed:
            runner.reports(call, result=None)
            worker.drain()
    assert (batches, run["status"]) == ([[1, 2], [3], [4]], "completed")


def test_each_call_goes_to_exactly_one_claimant(acme, agent_with):
    agent, runners = agent_with(ALLOWED_WRITE), [ToolRunner(acme) for _ in range(2)] * 3
    made = [agent.calls("act", {"n": n}, session=f"s{n % 2}")["id"] for n in range(12)]
    with ThreadPoolExecutor(6) as threads:
        claimed = [call["id"] for some in threads.map(lambda one: one.claims(limit=12), runners) for call in some]
    assert sorted(claimed) == made


def test_a_waiting_claim_gets_the_next_call_and_a_retry_gets_it_again(acme, agent_with, runner, monkeypatch):
    monkeypatch.setattr(waiting, "POLL_SECONDS", 600)
    agent = agent_with(ALLOWED_WRITE)
    with meanwhile(runner.claims, wait=60, key="one") as claim:
        eventually(lambda: pubsub.publish(get_offer_topic(acme.admin.get("/tools/act")["id"])))
        call = agent.calls("act")
        assert [one["id"] for one in claim.result(30)] == [call["id"]]
    assert runner.claims(key="one") == claim.result()
    assert runner.claims(key="two") == []


def test_a_revoked_runner_stops_waiting(acme, agent_with, runner):
    agent_with(READ)
    with meanwhile(runner.send, "POST", "/tool-calls/claim?wait=60", {"tools": ["act"]}) as claim:
        eventually(lambda: pubsub.publish(runner.id))
        acme.admin.delete(f"/members/{runner.id}")
        assert claim.result(30).status_code == 401


def test_the_gate_is_asked_again_at_the_claim(acme, agent_with, runner, worker):
    agent = agent_with(ALLOWED_WRITE)
    call = agent.calls("act")
    acme.admin.post("/tools/act/pause")
    assert runner.claims() == []
    acme.admin.post("/policies", name="Stop", tool="act", gate="deny")
    acme.admin.post("/tools/act/resume")
    worker.drain()
    assert (runner.claims(), agent.reads(call)["status"]) == ([], "denied")


def test_a_preview_is_taken_again_at_the_claim(acme, service, agent_with, runner):
    acme.tool(service.url, "look")
    agent = agent_with(ALLOWED_WRITE, preview={"tool": "look", "require": "preview.ok"})
    first, second = agent.calls("act", {"n": 1}), agent.calls("act", {"n": 2})
    assert [call["id"] for call in runner.claims()] == [first["id"]]
    service.reply = lambda request: json_response({"ok": False})
    assert (runner.claims(), agent.reads(second)["status"]) == ([], "denied")


def test_a_preview_can_be_a_client_tool_too(acme, plays, runner, worker):
    client_tool(acme, "look", kind=READ)
    acme.agent(client_tool(acme, kind=ALLOWED_WRITE, preview={"tool": "look", "require": "preview.ok"}))
    run, names = plays(calls("act")), []
    while claimed := runner.claims("look", "act"):
        names.append(claimed[0]["tool_name"])
        runner.reports(claimed[0], result={"ok": True})
        worker.drain()
    assert (names, run["status"], run.call_statuses()) == (["look", "act", "look"], "completed", ["succeeded"])


@pytest.mark.parametrize("kind", [ALLOWED_WRITE, IDEMPOTENT_WRITE])
def test_a_claimed_write_that_never_reports_is_unknown_until_its_late_result(acme, plays, runner, worker, kind):
    acme.agent(client_tool(acme, kind=kind))
    run = plays(calls("act"))
    [call] = runner.claims()

    pass_deadlines(acme)
    worker.drain()

    assert (run.state(), runner.claims()) == (("needs_human", "outcome_unknown"), [])
    assert runner.reports(call, result="Done.") == {"id": call["id"], "status": "succeeded", "is_late": True}
    worker.drain()
    assert run["status"] == "completed"


def test_a_claimed_read_that_never_reports_is_offered_again(acme, agent_with, runner, worker):
    call = agent_with(READ).calls("act")
    runner.claims()
    pass_deadlines(acme)
    worker.skip_ahead()
    worker.drain()
    assert [(one["id"], one["attempts"]) for one in runner.claims()] == [(call["id"], 2)]


def test_a_call_that_nobody_claims_fails_unsent(acme, model, plays, runner, worker):
    acme.agent(client_tool(acme, kind=ALLOWED_WRITE))
    run = plays(calls("act"))
    pass_deadlines(acme)
    worker.drain()
    assert (run.call_statuses(), runner.claims()) == (["failed"], [])
    assert "no tool runner claimed" in model.told()


def test_a_cancelled_runs_call_cannot_be_claimed_but_a_claimed_one_is_recorded(acme, agent_with, runner):
    agent = agent_with(ALLOWED_WRITE)
    run = agent.run_of(agent.calls("act", {"n": 1}))
    [claimed], _ = runner.claims(), agent.calls("act", {"n": 2})
    acme.integrator.post(f"{run.path}/cancel")
    runner.reports(claimed, result="Done.")
    assert (runner.claims(), run.call_statuses()) == ([], ["succeeded", "cancelled"])


@pytest.mark.parametrize(
    ("effects", "report", "status"),
    [
        ({}, {}, "outcome_unknown"),
        ({}, {"nothing_happened": True}, "failed"),
        ({"fails_cleanly": True}, {}, "failed"),
    ],
)
def test_an_error_does_not_prove_that_a_write_did_nothing(acme, agent_with, runner, effects, report, status):
    agent = agent_with({"risk": "low", "side_effects": {"access": "write", **effects}})
    acme.admin.post("/policies", name="Go", tool="act", gate="allow", loosens=True)
    agent.calls("act")
    assert runner.reports(runner.claims()[0], error="The bank said no.", **report)["status"] == status


def test_a_runner_is_held_to_its_tools_and_its_own_claims(acme, agent_with, runner, service):
    agent, other = agent_with(READ), client_tool(acme, "other", kind=READ)
    narrow, path = ToolRunner(acme, tools=["other"]), f"/tool-calls/{agent.calls('act')['id']}/result"
    acme.tool(service.url, "remote")

    assert narrow.refused("POST", "/tool-calls/claim", tools=["act"])["code"] == "key_too_narrow"
    assert narrow.claims(other["id"]) == []
    assert "not a `client` tool" in runner.refused("POST", "/tool-calls/claim", tools=["remote"])["detail"]
    assert runner.refused("POST", path, result=1)["status"] == 404
    runner.claims()
    assert narrow.refused("POST", path, result=1)["status"] == 404
    assert runner.refused("POST", path, result=1, error="No.")["attr"] == "result"
    assert acme.admin.refused("POST", "/api-keys", name="k", tools=["act"])["attr"] == "tools"


def test_an_outside_agent_runs_its_own_function_once_the_gate_has_cleared_it(acme, agent_with, runner, worker):
    agent = agent_with(REVIEWED_WRITE)
    path = f"/gateway/calls/{agent.calls('act', {'cents': 50})['id']}"
    assert agent.refused("POST", f"{path}/claim")["code"] == "not_cleared"
    assert agent.refused("POST", f"{path}/result", result="Paid.")["code"] == "not_claimed"

    with meanwhile(agent.send, "POST", f"{path}/claim?wait=60", {}) as claim:
        acme.reviewer.approves(acme.reviewer.inbox()[0], arguments={"cents": 20})
        worker.drain()
        assert claim.result(30).json()["arguments"] == {"cents": 20}

    assert (agent.refused("POST", f"{path}/claim")["code"], runner.claims()) == ("not_claimable", [])
    done = agent.post(f"{path}/result", result="Paid.")
    assert (done["status"], done["result"]) == ("succeeded", "Paid.")


def test_an_outside_agent_cannot_claim_a_rejected_call_or_an_http_tool(acme, agent_with, service):
    agent = agent_with(REVIEWED_WRITE)
    acme.founder.post("/agents/support/grants", tool=acme.tool(service.url, "remote", kind=REVIEWED_WRITE)["id"])
    rejected, remote = agent.calls("act"), agent.calls("remote")
    acme.reviewer.rejects(acme.reviewer.inbox()[0])
    for call in (rejected, remote):
        assert agent.refused("POST", f"/gateway/calls/{call['id']}/claim")["code"] == "not_claimable"


def test_a_client_tool_has_no_other_destination_and_survives_a_manifest(acme, service):
    tool = client_tool(acme, kind=READ)
    assert tool["client"] == {}
    assert acme.admin.refused("PATCH", "/tools/act", http={"method": "GET", "url": service.url})["attr"] == "http"
    assert acme.admin.refused("POST", "/tools/act/try", arguments={})["code"] == "cannot_try"
    manifest = acme.admin.send("GET", "/manifest").text
    assert "client: {}" in manifest
    assert acme.admin.send("POST", "/manifest", content=manifest).is_success
    assert acme.admin.get("/tools/act") == acme.admin.get("/tools/act") | {"client": {}, "version": 1}


def test_a_result_that_an_agent_reports_itself_is_never_cached_and_a_tool_can_be_kept_for_runners(acme, agent_with):
    agent = agent_with(READ, cache_seconds=60)
    path = f"/gateway/calls/{agent.calls('act')['id']}"
    agent.post(f"{path}/claim"), agent.post(f"{path}/result", result="Made up.")
    assert OutsideAgent(acme).calls("act")["status"] == "pending"

    acme.admin.patch("/tools/act", client={"runners_only": True})
    assert "runners_only" in agent.refused("POST", f"/gateway/calls/{agent.calls('act')['id']}/claim")["detail"]


def test_a_reconcile_check_can_be_a_client_tool(acme, plays, runner, worker):
    client_tool(acme, "look", kind=READ)
    acme.agent(client_tool(acme, kind=ALLOWED_WRITE, reconcile={"tool": "look", "happened": "result.paid"}))
    run = plays(calls("act"))
    runner.claims()
    pass_deadlines(acme)
    worker.drain()
    runner.reports(runner.claims("look")[0], result={"paid": True})
    worker.drain()
    assert (run["status"], run.call_statuses()) == ("completed", ["succeeded"])


def test_a_claimed_call_does_not_wait_for_another_calls_preview(acme, service, agent_with, runner):
    acme.tool(service.url, "look")
    agent = agent_with(ALLOWED_WRITE, preview={"tool": "look"})
    agent.calls("act", {"n": 1}), agent.calls("act", {"n": 2})
    assert [len(runner.claims(limit=2)) for _ in range(3)] == [1, 1, 0]


def test_a_client_preview_is_taken_again_after_an_approval(acme, agent_with, runner, worker):
    client_tool(acme, "look", kind=READ)
    agent = agent_with(REVIEWED_WRITE, preview={"tool": "look", "watch": "preview.paid"})
    call = agent.calls("act")
    runner.reports(runner.claims("look")[0], result={"paid": 0})
    worker.drain()
    acme.reviewer.approves(acme.reviewer.inbox()[0])
    worker.drain()
    runner.reports(runner.claims("look", "act")[0], result={"paid": 40})
    worker.drain()
    assert agent.reads(call)["status"] == "superseded"


def test_a_call_whose_previews_keep_going_stale_fails(acme, agent_with, runner, worker, monkeypatch):
    monkeypatch.setattr(previews, "POSTED_PREVIEW_LASTS", timedelta(0))
    client_tool(acme, "look", kind=READ)
    agent = agent_with(ALLOWED_WRITE, preview={"tool": "look"})
    call = agent.calls("act")
    for _ in range(previews.MAX_POSTED_PREVIEWS):
        runner.reports(runner.claims("look")[0], result={})
        worker.drain()
    assert "out of date" in agent.reads(call)["message"]


def test_an_approved_write_waits_for_a_later_write_that_has_gone_ahead(acme, plays, runner, worker):
    acme.agent(client_tool(acme, "pay", kind=REVIEWED_WRITE), client_tool(acme, kind=ALLOWED_WRITE))
    plays((calls("pay"), calls("act")))
    [later] = runner.claims()
    acme.reviewer.approves(acme.reviewer.inbox()[0])
    worker.drain()
    assert runner.claims("pay") == []
    runner.reports(later, result=None)
    worker.drain()
    assert len(runner.claims("pay")) == 1
