"""A write that got no answer, and the read that can confirm it."""

from datetime import datetime, timedelta

import pytest

from retinue.demo.fake_model import calls
from retinue.demo.loopback import json_response
from tests.support.cast import ALLOWED_WRITE, IDEMPOTENT_WRITE
from tests.support.fakes import hang_up
from tests.support.waiting import eventually


@pytest.fixture
def start_paying(acme, model, service):
    def start(check, kind=ALLOWED_WRITE, pay=hang_up):
        service.reply = lambda request: pay(request) if request.target == "/pay" else check(request)
        acme.tool(f"{service.url}/check", "check")
        reconcile = {"tool": "check", "arguments": {"key": "call.id"}, "happened": "result.found"}
        acme.agent(acme.tool(f"{service.url}/pay", "pay", kind=kind, reconcile=reconcile))
        model.will(calls("pay"))
        return acme.start()

    return start


def found(request):
    return json_response({"found": True, "private": "ledger line"})


def targets(service):
    return [request.target for request in service.received]


def test_a_yes_settles_the_call_with_no_person(start_paying, model, service, worker):
    run = start_paying(found)
    worker.drain()
    [call] = run.calls()
    assert (run["status"], call["status"], call["reconciliation"]["found"]) == ("completed", "succeeded", True)
    assert (targets(service), service.received[1].json()) == (["/pay", "/check"], {"key": call["id"]})
    assert "confirms" in model.told()
    assert "ledger line" not in str(model.requests)


@pytest.mark.parametrize(
    "answer", [({"found": False}, 200), ({"found": "yes"}, 200), ({}, 200), ({"found": True}, 404), ({}, 503)]
)
def test_anything_but_a_yes_needs_a_person(start_paying, service, worker, answer):
    run = start_paying(lambda request: json_response(*answer))
    worker.drain_through_retries()
    assert (run.state(), targets(service).count("/pay")) == (("needs_human", "outcome_unknown"), 1)


def test_safe_retries_are_spent_first_under_one_key(start_paying, service, worker):
    run = start_paying(found, IDEMPOTENT_WRITE)
    worker.drain_through_retries()
    assert (run.call_statuses(), targets(service)) == (["succeeded"], ["/pay"] * 15 + ["/check"])
    assert len({request.headers["Idempotency-Key"] for request in service.received[:15]}) == 1


def test_a_run_cancelled_between_retries_still_finds_out(acme, start_paying, service, worker):
    run = start_paying(found, IDEMPOTENT_WRITE)
    worker.drain()
    acme.integrator.post(f"{run.path}/cancel")
    worker.drain_through_retries()
    assert (run["status"], run.call_statuses(), targets(service)) == ("cancelled", ["succeeded"], ["/pay", "/check"])


def test_a_run_cancelled_in_mid_call_still_finds_out(acme, start_paying, service, worker):
    run = start_paying(found)
    release = service.hold()
    with worker.in_background():
        eventually(lambda: service.received)
        acme.integrator.post(f"{run.path}/cancel")
        release.set()
    assert (run["status"], run.call_statuses()) == ("cancelled", ["succeeded"])


def test_a_busy_tool_is_given_the_time_it_asks_for(start_paying, worker):
    answers = iter([json_response({}, 429, {"Retry-After": "120"}), json_response({})])
    run = start_paying(found, IDEMPOTENT_WRITE, pay=lambda request: next(answers))
    worker.drain()
    [postponed] = run.events("tool_call.postponed")
    waits = datetime.fromisoformat(postponed["data"]["retry_at"]) - datetime.fromisoformat(postponed["created_at"])
    assert waits > timedelta(seconds=60)
    worker.drain_through_retries()
    assert run.call_statuses() == ["succeeded"]


def test_a_call_that_may_have_arrived_cannot_be_edited(acme, start_paying, worker):
    start_paying(found, IDEMPOTENT_WRITE)
    worker.drain()
    acme.founder.patch("/tools/pay", risk="high")
    worker.drain_through_retries()
    [approval] = acme.reviewer.inbox()
    assert acme.reviewer.refused("POST", f"/approvals/{approval['id']}/approve", arguments={"a": 1})["status"] == 400
