from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from retinue.core.scope import tenant_scope
from retinue.demo.fake_model import calls
from retinue.demo.loopback import json_response
from retinue.runs.models import Run
from retinue.undo.planning import plan_undo
from tests.support.cast import ALLOWED_WRITE, REVIEWED_WRITE, RunHandle
from tests.support.fakes import hang_up
from tests.support.waiting import eventually


@pytest.fixture(autouse=True)
def hotel(acme, service):
    service.reply = lambda request: json_response({"booking": f"B-{len(service.received)}"})
    undo = {"tool": "release", "arguments": {"booking": "result.booking", "room": "args.room"}}
    acme.agent(
        acme.tool(f"{service.url}/release", "release", kind=ALLOWED_WRITE),
        acme.tool(f"{service.url}/book", "book", kind=ALLOWED_WRITE, undo=undo),
        acme.tool(f"{service.url}/mail", "mail", kind=ALLOWED_WRITE),
        acme.tool(f"{service.url}/look", "look"),
    )


@pytest.fixture
def booked(acme, model, worker):
    model.will(calls("book", room=1), calls("book", room=2))
    run = acme.start(context={"guest": "G-1"})
    worker.drain()
    return run


@pytest.fixture
def undo(acme):
    def undo(path):
        response = acme.integrator.send("POST", f"{path}/undo")
        assert response.status_code == 202, response.text
        return RunHandle(acme.founder, response.json()["id"])

    return undo


def released(service):
    return [request.json()["room"] for request in service.received if request.target == "/release"]


def test_the_plan_of_a_long_run_takes_no_more_queries_than_that_of_a_short_one(acme, booked, plays):
    def queries_for(run, calls):
        with tenant_scope(acme.id), CaptureQueriesContext(connection) as queries:
            assert len(plan_undo(Run.objects.get(pk=run.id)).can_undo) == calls
        return len(queries)

    longer = plays(tuple(calls("book", room=room) for room in range(12)))
    assert queries_for(longer, 12) == queries_for(booked, 2)


def test_a_write_that_ended_in_an_error_is_listed_as_not_undone(acme, plays, service):
    service.reply = lambda request: json_response({}, 408)
    [entry] = acme.integrator.get(f"{plays(calls('book', room=1)).path}/undo-plan")["cannot_undo"]
    assert "may have taken effect" in entry["reason"]


def test_an_undo_that_ended_in_an_error_is_sent_again_only_after_a_review(booked, undo, service, worker):
    service.reply = lambda request: json_response({}, 408)
    path = f"/tool-calls/{booked.calls()[0]['id']}"
    undo(path)
    worker.drain()
    again = undo(path)
    worker.drain()
    assert (again["status"], released(service)) == ("waiting_for_approval", [1])


def test_one_call_is_undone_once_by_a_run_with_no_model(acme, booked, undo, model, service, worker):
    first, asked = booked.calls()[0], len(model.requests)
    undoing = undo(f"/tool-calls/{first['id']}")
    worker.drain()
    [call] = undoing.calls()
    assert (undoing["status"], undoing["model"], undoing["undoes"]) == ("completed", None, booked.id)
    assert (call["arguments"], call["undoes"]) == ({"booking": "B-1", "room": 1}, first["id"])
    assert (len(model.requests), released(service)) == (asked, [1])
    assert [each["undone_by"] for each in booked.calls()] == [call["id"], None]
    assert booked.event_types()[-1] == "tool_call.undone"
    again = acme.integrator.refused("POST", f"/tool-calls/{first['id']}/undo")
    assert (again["status"], "already undone" in again["detail"]) == (409, True)


def test_a_run_is_undone_in_reverse_and_says_what_stays(acme, undo, model, service, worker):
    model.will(calls("book", room=1), calls("look"), calls("mail"))
    model.will(calls("book", room=2))
    run = acme.start()
    worker.drain()
    plan = acme.auditor.get(f"{run.path}/undo-plan")
    assert [reversal["arguments"]["room"] for reversal in plan["can_undo"]] == [2, 1]
    assert [(entry["tool_name"], entry["reason"]) for entry in plan["cannot_undo"]] == [("mail", "mail has no `undo`.")]
    undoing = undo(run.path)
    assert undoing["cannot_undo"] == plan["cannot_undo"]
    worker.drain()
    assert (undoing["outcome"], released(service)) == ("partial", [2, 1])


def test_each_undo_waits_for_its_own_approval(acme, booked, undo, service, worker):
    acme.founder.patch("/tools/release", **REVIEWED_WRITE)
    undoing = undo(booked.path)
    worker.drain()
    [approval] = acme.reviewer.inbox()
    assert (approval["arguments"]["room"], approval["run_context"], released(service)) == (2, {"guest": "G-1"}, [])
    acme.reviewer.approves(approval)
    worker.drain()
    acme.reviewer.rejects(acme.reviewer.inbox()[0])
    worker.drain()
    assert (undoing.state(), released(service)) == (("failed", "undo_failed"), [2])


def test_an_undo_needs_a_grant_and_can_be_asked_for_again(acme, booked, undo, service, worker):
    acme.founder.patch("/agents/support", tools=["book"])
    undoing = undo(booked.path)
    worker.drain()
    assert (undoing.call_statuses(), released(service)) == (["denied", "cancelled"], [])
    assert "no grant for release" in undoing["stop_detail"]
    acme.founder.post("/agents/support/grants", tool="release")
    undo(booked.path)
    worker.drain()
    assert released(service) == [2, 1]


def test_an_undo_with_an_unknown_outcome_waits_for_a_person(acme, booked, undo, service, worker):
    reply, service.reply = service.reply, hang_up
    undoing = undo(booked.path)
    worker.drain()
    assert undoing.state() == ("needs_human", "outcome_unknown")
    assert acme.integrator.refused("POST", f"{booked.path}/undo")["code"] == "call_unsettled"
    service.reply = reply
    acme.reviewer.post(f"/tool-calls/{undoing.calls()[0]['id']}/resolve", happened=True)
    worker.drain()
    assert (undoing["outcome"], released(service)) == ("success", [2, 1])


def test_an_undo_that_a_person_had_to_settle_is_repeated_only_with_a_review(acme, booked, undo, service, worker):
    path, service.reply = f"/tool-calls/{booked.calls()[0]['id']}", hang_up
    first = undo(path)
    worker.drain()
    acme.reviewer.post(f"/tool-calls/{first.calls()[0]['id']}/resolve", happened=False)
    undo(path)
    worker.drain()
    assert ([each["rule"]["kind"] for each in acme.reviewer.inbox()], released(service)) == (["repeat_of_unknown"], [1])


def test_an_undo_that_turns_out_to_have_happened_stops_its_repeat(
    acme, booked, undo, service, worker, frozen_heartbeat
):
    path, release = f"/tool-calls/{booked.calls()[0]['id']}", service.hold()
    first = undo(path)
    with worker.in_background():
        eventually(lambda: released(service))
        worker.skip_ahead()
        worker.drain()
        acme.reviewer.post(f"/tool-calls/{first.calls()[0]['id']}/resolve", happened=False)
        second = undo(path)
        worker.drain()
        release.set()
    acme.reviewer.approves(acme.reviewer.inbox()[0])
    worker.drain()
    assert (second.call_statuses(), released(service)) == (["denied"], [1])


def test_a_run_is_not_undone_past_a_call_that_is_still_open(acme, booked, undo, model, service, worker):
    undo(f"/tool-calls/{booked.calls()[1]['id']}")
    assert acme.integrator.refused("POST", f"{booked.path}/undo")["code"] == "call_unsettled"
    reply = service.reply
    service.reply = lambda request: hang_up(request) if request.target == "/mail" else reply(request)
    model.will(calls("book", room=3), calls("mail"))
    unknown = acme.start()
    worker.drain()
    assert acme.integrator.refused("POST", f"{unknown.path}/undo")["code"] == "call_unsettled"


def test_a_call_that_was_reconciled_is_undone_from_what_the_check_found(acme, undo, model, service, worker):
    booking = "result != null ? result.booking : reconciliation.booking"
    acme.admin.patch(
        "/tools/book", reconcile={"tool": "look", "happened": "true"}, undo={"arguments": {"booking": booking}}
    )
    reply = service.reply
    service.reply = lambda request: hang_up(request) if request.target == "/book" else reply(request)
    model.will(calls("book", room=1))
    run = acme.start()
    worker.drain()
    assert undo(run.path).calls()[0]["arguments"] == {"booking": "B-2"}


def test_a_run_reads_afresh_after_its_write_is_undone(acme, undo, model, worker):
    acme.admin.patch("/tools/look", cache_seconds=600)
    acme.admin.patch("/tools/mail", **REVIEWED_WRITE)
    model.will(calls("book", room=1), calls("look"), calls("mail"))
    model.will(calls("look"))
    run = acme.start()
    worker.drain()
    undo(f"/tool-calls/{run.calls()[0]['id']}")
    worker.drain()
    acme.reviewer.rejects(acme.reviewer.inbox()[0])
    worker.drain()
    assert (run.calls()[-1]["status"], run.calls()[-1]["cached_from"]) == ("succeeded", None)


def test_racing_requests_undo_a_call_once(acme, booked, service, worker):
    caller = acme.integrator
    with ThreadPoolExecutor(6) as threads:
        statuses = list(threads.map(lambda _: caller.send("POST", f"{booked.path}/undo").status_code, range(6)))
    worker.drain()
    assert (sorted(statuses), released(service)) == ([202] + [409] * 5, [2, 1])


def test_a_cancelled_undo_sends_nothing_more(acme, booked, undo, service, worker):
    undoing = undo(booked.path)
    acme.integrator.post(f"{undoing.path}/cancel")
    worker.drain_through_retries()
    assert (undoing.call_statuses(), released(service)) == (["cancelled"] * 2, [])


def test_a_live_run_is_told_that_its_call_was_undone(acme, undo, model, worker):
    acme.founder.patch("/tools/mail", **REVIEWED_WRITE)
    model.will(calls("book", room=1), calls("mail"))
    run = acme.start()
    worker.drain()
    assert acme.integrator.refused("POST", f"{run.path}/undo")["code"] == "run_not_stopped"
    undo(f"/tool-calls/{run.calls()[0]['id']}")
    worker.drain()
    acme.reviewer.rejects(acme.reviewer.inbox()[0])
    worker.drain()
    assert "has undone your call" in model.last_words()


@pytest.mark.parametrize(
    ("call", "reply", "reason"),
    [
        (calls("look"), ({}, 200), "The call is a read"),
        (calls("book", room=1), ({}, 400), "status is failed"),
        (calls("book", room=1), ({}, 500), "status is outcome_unknown"),
        (calls("book", room=1), ({}, 200), "`result.booking` gives no JSON value"),
    ],
)
def test_a_call_that_cannot_be_undone_says_why(acme, model, service, worker, call, reply, reason):
    service.reply = lambda request: json_response(*reply)
    model.will(call)
    run = acme.start()
    worker.drain()
    assert reason in acme.integrator.refused("POST", f"/tool-calls/{run.calls()[0]['id']}/undo")["detail"]


def test_the_plan_promises_only_what_the_rules_allow(acme, booked, undo, service, worker):
    def plan():
        found = acme.integrator.get(f"{booked.path}/undo-plan")
        return [one["arguments"]["room"] for one in found["can_undo"]], [one["reason"] for one in found["cannot_undo"]]

    acme.admin.post("/policies", name="Keep", tool="release", when="args.room == 2", gate="deny")
    rooms, (forbidden, not_reached) = plan()
    assert (rooms, '"Keep" forbids' in forbidden, "would stop before this" in not_reached) == ([], True, True)
    acme.admin.patch("/policies/Keep", when="args.room == 1")
    assert plan()[0] == [2]
    undo(booked.path)
    worker.drain()
    assert released(service) == [2]
    acme.founder.patch("/agents/support", tools=["book"])
    assert "has no grant for release" in plan()[1][0]


def test_the_plan_leaves_a_rule_about_origins_to_the_gate(acme, booked, undo, service, worker):
    acme.admin.post("/policies", name="Known", tool="release", when="!origins.booking.trusted", gate="deny")
    assert len(acme.integrator.get(f"{booked.path}/undo-plan")["can_undo"]) == 2
    undo(booked.path)
    worker.drain()
    assert released(service) == [2, 1]


def test_insights_do_not_advise_revoking_a_tool_that_another_relies_on(acme, booked):
    def unused():
        return [one["tool_name"] for one in acme.admin.list("/insights")[0]["unused_grants"]]

    assert unused() == ["mail", "look"]
    acme.admin.patch("/tools/book", fallback="mail", reconcile={"tool": "look", "arguments": {}, "happened": "true"})
    assert unused() == []
