"""Tools that keep failing, agents that keep failing, and reads that need not be sent again."""

from datetime import timedelta

import pytest
from django.db.models import F

from retinue.core.scope import database_now, tenant_scope
from retinue.demo.fake_model import calls
from retinue.demo.loopback import json_response
from retinue.runs.models import ToolCall
from retinue.tools.models import Tool
from tests.support.cast import ALLOWED_WRITE
from tests.support.fakes import finishes
from tests.support.waiting import eventually


@pytest.fixture
def run_of(acme, model, worker):
    def run_of(*turns, **fields):
        for turn in turns:
            model.will(turn)
        run = acme.start(**fields)
        worker.drain_through_retries()
        return run

    return run_of


def acts(times):
    return [calls("act", n=n) for n in range(times)]


def answer_with(service, *statuses):
    answers = iter(statuses)
    service.reply = lambda request: json_response({}, next(answers, statuses[-1]))


def same_act(times):
    return [calls("act") for _ in range(times)]


def test_look_ups_that_find_nothing_leave_the_tool_in_the_run(acme, run_of, service):
    acme.agent(acme.tool(service.url))
    answer_with(service, 404, 404, 404, 404, 200)
    run = run_of(*acts(5))
    assert (run.call_statuses(), run.events("tool.withdrawn")) == (["failed"] * 4 + ["succeeded"], [])


def test_the_same_failing_call_trips_the_breaker_with_other_failures_between(acme, run_of, service):
    acme.agent(acme.tool(service.url))
    answer_with(service, 404)
    assert run_of(*acts(2), *acts(2), *acts(2)).call_statuses() == ["failed"] * 5 + ["denied"]


def test_three_calls_that_meet_an_outage_trip_the_breaker(acme, run_of, service):
    acme.agent(acme.tool(service.url))
    answer_with(service, 503)
    assert run_of(*acts(4)).call_statuses() == ["failed"] * 3 + ["denied"]


def test_three_failures_of_one_call_withdraw_a_tool_from_that_run(acme, run_of, service):
    acme.agent(acme.tool(service.url))
    answer_with(service, 400, 400, 200, 400)
    run = run_of(*same_act(7))
    assert run.call_statuses() == ["failed", "failed", "succeeded", "failed", "failed", "failed", "denied"]
    assert ["withdrawn" in call["note"] for call in run.calls()] == [False] * 5 + [True] * 2
    assert (len(service.received), len(run.events("tool.withdrawn"))) == (6, 1)
    assert run_of(calls("act")).call_statuses() == ["failed"]


@pytest.mark.parametrize("cause", ["its preview fails", "it is rested"])
def test_a_call_that_fails_unsent_counts_too(acme, run_of, service, cause):
    acme.tool(service.url, "facts")
    acme.agent(acme.tool(service.url, preview={"tool": "facts"} if cause == "its preview fails" else None))
    answer_with(service, 404)
    if cause == "it is rested":
        with tenant_scope(acme.id):
            Tool.objects.update(rested_until=database_now() + timedelta(hours=1))
    assert run_of(*same_act(4)).call_statuses() == ["failed"] * 3 + ["denied"]


def test_resuming_gives_a_withdrawn_tool_back(acme, run_of, model, service, worker):
    acme.agent(acme.tool(service.url))
    answer_with(service, 400, 400, 400, 200)
    run = run_of(*same_act(3), calls("escalate", reason="It is broken."))
    model.will(calls("act"))
    acme.integrator.post(f"{run.path}/resume", note="It is mended.")
    worker.drain()
    assert run.call_statuses()[-1] == "succeeded"


@pytest.mark.parametrize(
    ("fallback", "granted", "hint"),
    [("spare", True, "try `spare` instead"), ("spare", False, None), ("escalate", False, "call `escalate`")],
)
def test_a_failure_names_a_fallback_that_the_agent_has(acme, run_of, model, service, fallback, granted, hint):
    spare = acme.tool(service.url, "spare")
    acme.agent(acme.tool(service.url, fallback=fallback), *[spare] * granted)
    answer_with(service, 400)
    [call] = run_of(calls("act")).calls()
    assert hint in model.told() if hint else call["note"] == "The tool answered HTTP 400."


def test_no_fallback_is_offered_for_a_write_that_may_have_happened(acme, run_of, service):
    acme.agent(acme.tool(service.url, "spare"), acme.tool(service.url, kind=ALLOWED_WRITE, fallback="spare"))
    answer_with(service, 500)
    assert "spare" not in run_of(calls("act")).calls()[0]["note"]


def test_the_model_sees_a_cost_hint(acme, run_of, model, service):
    acme.agent(acme.tool(service.url, cost_hint="About 2 cents."))
    run_of()
    assert model.requests[0]["tools"][0]["description"].endswith("About 2 cents.")


def test_a_tool_that_is_down_for_everyone_is_rested_and_then_tried_again(acme, run_of, model, service):
    acme.agent(acme.tool(service.url))
    answer_with(service, 503)
    run_of(*acts(3))
    assert acme.admin.get("/tools/act")["rested_until"] is None
    run_of(*acts(2))
    sent = len(service.received)
    assert (run_of(calls("act")).call_statuses(), len(service.received)) == (["failed"], sent)
    assert "down for every run" in model.told()

    answer_with(service, 200)
    with tenant_scope(acme.id):
        Tool.objects.update(rested_until=database_now())
    assert run_of(*acts(2)).call_statuses() == ["succeeded"] * 2
    assert acme.admin.get("/tools/act")["rested_until"] is None
    assert [len(acme.auditor.list("/audit-events", type=f"tool.{verb}")) for verb in ("rested", "recovered")] == [1, 1]


def test_refusals_never_rest_a_tool(acme, run_of, service):
    acme.agent(acme.tool(service.url))
    answer_with(service, 404)
    for _ in range(3):
        run_of(*acts(2))
    assert (acme.admin.get("/tools/act")["rested_until"], len(service.received)) == (None, 6)


def test_an_agent_that_mostly_fails_is_paused_and_starts_afresh_when_resumed(acme, run_of, worker):
    acme.agent(auto_pause={"min_success_rate": 0.5, "window": 4})
    for outcome in ("success", "success", "failed", "failed"):
        run_of(finishes(outcome=outcome))
    assert acme.admin.get("/agents/support")["paused_at"] is None
    run_of(finishes(outcome="failed"))
    assert "1 of its last 4 runs" in acme.admin.get("/agents/support")["pause_reason"]
    held = run_of(finishes(outcome="failed"))
    assert held["status"] == "paused"
    acme.admin.post("/agents/support/resume")
    worker.drain()
    assert (held["stop_reason"], acme.admin.get("/agents/support")["paused_at"]) == ("agent_failed", None)


class TestCache:
    @pytest.fixture(autouse=True)
    def tools(self, acme, service):
        service.reply = lambda request: json_response({"n": len(service.received)})
        read = acme.tool(service.url, cache_seconds=60)
        acme.agent(read, acme.tool(service.url, "write", kind=ALLOWED_WRITE))
        acme.agent(read, name="other")

    def test_the_same_read_is_answered_across_runs_until_it_is_too_old(self, acme, run_of, model, service):
        [first] = run_of(calls("act", a=1, b=2)).calls()
        [second] = run_of(calls("act", b=2, a=1)).calls()
        assert (second["result"], second["cached_from"], len(service.received)) == ({"n": 1}, first["id"], 1)
        assert "stored result" in model.told()
        with tenant_scope(acme.id):
            ToolCall.objects.filter(pk=first["id"]).update(started_at=F("started_at") - timedelta(seconds=61))
        assert run_of(calls("act", a=1, b=2)).calls()[0]["result"] == {"n": 2}

    def test_it_is_keyed_by_agent_version_and_arguments(self, acme, run_of, service):
        run_of(calls("act", a=1), calls("act", a=2))
        run_of(calls("act", a=1), agent="other")
        acme.admin.patch("/tools/act", description="Another version.")
        run_of(calls("act", a=1))
        assert len(service.received) == 4

    def test_a_run_sees_its_own_writes(self, run_of):
        run = run_of(calls("act"), calls("write"), calls("act"), calls("act"))
        assert [call["result"]["n"] for call in run.calls()] == [1, 2, 3, 3]

    def test_a_read_that_began_before_the_runs_write_is_not_reused(self, acme, model, service, worker):
        reply, release = service.reply, service.hold()
        model.will(calls("act"))
        acme.start()
        with worker.in_background():
            eventually(lambda: service.received)
            service.reply = reply
            model.will(calls("write"), calls("escalate", reason="A pause."))
            run = acme.start()
            worker.drain()
            release.set()
        model.will(calls("act"))
        acme.integrator.post(f"{run.path}/resume")
        worker.drain()
        assert (run.calls()[-1]["tool_name"], run.calls()[-1]["cached_from"]) == ("act", None)

    def test_a_failure_is_not_kept(self, run_of, service):
        answer_with(service, 404, 200)
        assert run_of(calls("act"), calls("act")).call_statuses() == ["failed", "succeeded"]

    def test_the_gate_comes_first(self, acme, run_of):
        acme.admin.patch("/tools/act", risk="high")
        run_of(calls("act"))
        acme.reviewer.approves(acme.reviewer.inbox()[0])
        assert run_of(finishes(), calls("act"))["status"] == "waiting_for_approval"
