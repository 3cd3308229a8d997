"""Running totals across runs."""

from datetime import timedelta

import pytest
from django.db.models import F

from retinue.agents.models import CapShare
from retinue.core import locks
from retinue.core.scope import tenant_scope
from retinue.server.demo.loopback import json_response
from retinue.server.demo.standin import calls
from tests.support.cast import ALLOWED_WRITE
from tests.support.standins import hang_up

CAP = {"name": "daily", "tools": ["act"], "per": "args.to", "amount": "args.cents", "max": 100, "window_seconds": 3600}


@pytest.fixture
def pay(acme, model, service, worker):
    acme.agent(acme.tool(service.url, kind=ALLOWED_WRITE))
    acme.admin.post("/caps", **CAP, gate="review")

    def pay(*amounts, to="C-1"):
        """The statuses of one run's calls."""
        model.will(*(calls("act", to=to, cents=cents) for cents in amounts))
        run = acme.start()
        worker.drain()
        return [status.replace("waiting_for_approval", "held") for status in run.call_statuses()]

    return pay


def an_hour_passes(acme):
    with tenant_scope(acme.id):
        CapShare.objects.update(
            created_at=F("created_at") - timedelta(hours=1), spent_at=F("spent_at") - timedelta(hours=1)
        )


def test_splitting_does_not_get_through_and_each_key_has_its_own_total(acme, pay):
    assert pay(*[25] * 6) == ["succeeded"] * 4 + ["held"] * 2
    assert (pay(1), pay(100, to="C-2")) == (["held"], ["succeeded"])
    rule = acme.reviewer.inbox()[0]["rule"]
    assert (rule["cap"], rule["amount"], rule["total"]) == (acme.admin.get("/caps/daily")["id"], 25, 125)


def test_fractions_add_up_exactly(acme, pay):
    acme.admin.patch("/caps/daily", max=0.3)
    assert pay(0.1, 0.2, 1e-12) == ["succeeded", "succeeded", "held"]


def test_a_key_is_the_same_however_it_is_written(pay):
    assert (pay(60, to=17), pay(60, to="17"), pay(41, to=17.0)) == (["succeeded"], ["held"], ["held"])


def test_a_waiting_call_holds_its_share_past_the_window_and_a_sent_one_does_not(acme, pay):
    assert pay(60, 60) == ["succeeded", "held"]
    an_hour_passes(acme)
    assert pay(40, 1) == ["succeeded", "held"]


def test_a_call_that_waited_counts_from_when_it_was_sent(acme, pay, worker):
    assert pay(101) == ["held"]
    an_hour_passes(acme)
    acme.reviewer.approves(*acme.reviewer.inbox())
    worker.drain()
    assert pay(1) == ["held"]


def test_later_calls_do_not_push_an_earlier_one_past_the_cap(acme, pay, service, worker):
    acme.admin.post("/policies", name="all", gate="confirm")
    assert (pay(60), pay(60)) == (["held"], ["held"])
    first, second = acme.reviewer.inbox()
    assert (first["gate"], second["gate"]) == ("confirm", "review")
    acme.reviewer.approves(first)
    worker.drain()
    assert len(service.received) == 1


def test_rejected_cancelled_and_failed_calls_give_their_share_back(acme, pay, service, worker):
    assert (pay(101), pay(102)) == (["held"], ["held"])
    rejected, cancelled = acme.reviewer.inbox()
    acme.reviewer.rejects(rejected)
    acme.integrator.post(f"/runs/{cancelled['run']}/cancel")
    worker.drain()
    service.reply = lambda request: json_response({}, 422)
    assert pay(100) == ["failed"]
    service.reply = lambda request: json_response({})
    assert pay(100) == ["succeeded"]


@pytest.mark.parametrize(("happened", "then"), [(True, "denied"), (False, "succeeded")])
def test_an_unknown_outcome_keeps_its_share_until_it_is_settled(acme, pay, service, worker, happened, then):
    acme.admin.patch("/caps/daily", gate="deny")
    service.reply = hang_up
    assert pay(100) == ["outcome_unknown"]
    service.reply = lambda request: json_response({})
    [call] = acme.reviewer.list("/tool-calls")
    acme.integrator.post(f"/runs/{call['run']}/cancel")
    an_hour_passes(acme)
    assert pay(1) == ["denied"]
    acme.reviewer.post(f"/tool-calls/{call['id']}/resolve", happened=happened)
    assert pay(1) == [then]


def test_an_edit_takes_the_share_of_its_own_amount(acme, pay, worker):
    assert pay(500) == ["held"]
    acme.reviewer.approves(*acme.reviewer.inbox(), arguments={"to": "C-1", "cents": 70})
    worker.drain()
    assert pay(30, 1) == ["succeeded", "held"]


def test_an_amount_or_key_that_cannot_be_counted_fails_closed(pay, service):
    assert pay(-1, "5", None, True, [5], 1e16, 10**30) == ["denied"] * 7
    assert pay(1, to=None) == ["denied"]
    assert service.received == []
    assert pay(100) == ["succeeded"]


def test_a_run_does_not_queue_behind_a_locked_total(acme, pay, model, service, worker):
    assert pay(1) == ["succeeded"]
    model.will(calls("act", to="C-1", cents=1))
    run = acme.start()
    with tenant_scope(acme.id):
        locks.lock_name(CapShare.objects.get().key)
        with worker.in_background():
            pass
    assert (run["status"], run["waiting_on"][0]["kind"], len(service.received)) == ("queued", "cap", 1)
    worker.drain_through_retries()
    assert (run["status"], len(service.received)) == ("completed", 2)


@pytest.mark.parametrize(
    "fields",
    [
        {"gate": "allow"},
        {"max": -1},
        {"max": "NaN"},
        {"tools": ["x"]},
        {"per": "args."},
        {"window_seconds": 0},
        {"per": "null"},
        {"amount": "'abc'"},
    ],
)
def test_a_cap_is_checked_when_saved(acme, pay, fields):
    assert [acme.admin.refused("PATCH", "/caps/daily", **fields)["attr"]] == list(fields)


def test_an_edit_that_needs_a_new_preview_meets_the_caps_at_once(acme, pay, service):
    acme.tool(service.url, "quote")
    acme.admin.patch("/tools/act", preview={"tool": "quote", "arguments": {"cents": "args.cents"}})
    assert pay(500) == ["held"]
    path = f"/approvals/{acme.reviewer.inbox()[0]['id']}/approve"
    assert acme.reviewer.refused("POST", path, arguments={"to": "C-1", "cents": -5})["code"] == "denied"
    assert pay(1) == ["held"]  # The refusal has given nothing back.


def test_a_proposal_shows_what_a_cap_would_say_and_takes_no_share(acme, pay):
    acme.admin.patch("/agents/support", autonomy="read_only")
    assert pay(500, -5) == ["proposed", "denied"]
    assert acme.admin.list("/tool-calls", status="proposed")[0]["rules"][-1]["gate"] == "review"
    acme.admin.patch("/agents/support", autonomy="autonomous")
    assert pay(100) == ["succeeded"]


def test_a_backtest_says_which_calls_no_cap_has_judged(acme, pay, worker):
    acme.admin.post("/policies", name="strict", gate="review")
    acme.admin.post("/policies", name="stop", gate="deny", when="args.cents == 7")
    assert pay(5, 7, 500) == ["held", "denied", "held"]
    acme.reviewer.approves(acme.reviewer.inbox()[1], arguments={"to": "C-1", "cents": 30})
    acme.admin.delete("/policies/stop")
    result = acme.admin.post("/policies/backtest", gate="allow", replaces="strict")
    changes = [(change["arguments"]["cents"], change["caps_unchecked"]) for change in result["changes"]]
    assert (changes, result["caps_unchecked"]) == ([(500, True), (7, True), (5, False)], 2)
