"""Running totals across runs."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from decimal import Decimal

import pytest
from django.db.models import F

from retinue.agents import caps
from retinue.agents.models import CapReservation, CapSubtotal
from retinue.core import hot_path, locks
from retinue.core.actors import SYSTEM
from retinue.core.ids import new_id, strip_prefix
from retinue.core.scope import tenant_scope
from retinue.demo.fake_model import calls
from retinue.demo.loopback import json_response
from retinue.runs import cap_recounts
from retinue.runs.models import ToolCall
from tests.support.cast import ALLOWED_WRITE, REPEATABLE_WRITE
from tests.support.fakes import hang_up
from tests.support.waiting import eventually

CAP = {"name": "daily", "tools": ["act"], "per": "args.to", "amount": "args.cents", "max": 100, "window_seconds": 3600}


@pytest.fixture
def pay(acme, model, service, worker):
    acme.agent(acme.tool(service.url, kind=REPEATABLE_WRITE))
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
        CapReservation.objects.update(
            created_at=F("created_at") - timedelta(hours=1), spent_at=F("spent_at") - timedelta(hours=1)
        )
        CapSubtotal.objects.update(since=F("since") - timedelta(hours=1))
        ToolCall.objects.update(settled_at=F("settled_at") - timedelta(hours=1))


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


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("ann@example.com", " Ann@Example.com\n"),
        ("Ren\u00e9e", "RENE\u0301E"),
        ("DE89 3704 0044", "de8937040044"),
        ("A-17", "\uff21\u2011\u200b17"),
        ("17", "17.0"),
        ("Jos\u00e9 O\u2019Brien\ufe0f", "jose o'brien"),
        ("A\u221217", "a-17"),
        ("+1 555-0100", "+1 (555) 0100"),
        ("Cy <Cy@example.com>", "cy@example.com"),
        (["Ann", 1], ["ann ", "1"]),
    ],
)
def test_spellings_that_a_person_would_call_the_same_share_a_total(pay, first, second):
    assert (pay(60, to=first), pay(60, to=second), pay(60, to="A-18")) == (["succeeded"], ["held"], ["succeeded"])


class TestRecounting:
    def test_a_new_cap_counts_the_calls_already_in_its_window(self, acme, pay, service):
        acme.admin.delete("/caps/daily")
        assert pay(500) == ["succeeded"]
        an_hour_passes(acme)
        assert (pay(90), pay(500, to="C-2")) == (["succeeded"], ["succeeded"])
        service.reply = lambda request: json_response({}, 422)
        assert pay(7) == ["failed"]
        acme.admin.post("/caps", **CAP, gate="review")
        assert (pay(80), acme.reviewer.inbox()[0]["rule"]["total"]) == (["held"], 170)

    @pytest.mark.parametrize(
        ("change", "total"),
        [({"per": "'everyone'"}, 190), ({"amount": "args.cents * 2"}, 200), ({"window_seconds": 7200}, 130)],
    )
    def test_an_edited_cap_counts_them_in_its_new_way(self, acme, pay, change, total):
        pay(30)
        an_hour_passes(acme)
        assert (pay(40), pay(90, to="C-2")) == (["succeeded"], ["succeeded"])
        acme.admin.patch("/caps/daily", **change)
        assert (pay(60), acme.reviewer.inbox()[0]["rule"]["total"]) == (["held"], total)

    def test_a_tool_that_leaves_a_cap_takes_its_calls_along_and_brings_them_back(self, acme, pay, service, plays):
        other = acme.tool(service.url, "other", kind=ALLOWED_WRITE)
        acme.admin.post("/agents/support/grants", tool=other["id"])
        pay(90)
        acme.admin.patch("/caps/daily", tools=["other"])
        assert plays(calls("other", to="C-1", cents=20)).call_statuses() == ["succeeded"]
        acme.admin.patch("/caps/daily", tools=["other", "act"])
        assert (pay(1), acme.reviewer.inbox()[0]["rule"]["total"]) == (["held"], 111)

    def test_a_call_that_waits_is_weighed_again(self, acme, pay, service, worker):
        pay(90)
        an_hour_passes(acme)
        acme.admin.post("/policies", name="all", gate="confirm")
        assert pay(80) == ["held"]
        acme.admin.patch("/caps/daily", window_seconds=7200, gate="deny")
        acme.reviewer.approves(*acme.reviewer.inbox())
        worker.drain()
        assert len(service.received) == 1

    def test_an_erased_call_keeps_its_share_through_an_edit(self, acme, pay):
        pay(90)
        acme.admin.post(f"/runs/{acme.admin.list('/runs')[0]['id']}/erase")
        acme.admin.patch("/caps/daily", window_seconds=7200)
        assert pay(20) == ["held"]

    def test_a_call_waits_while_a_cap_is_being_saved_and_is_then_counted(self, acme, pay, service, worker):
        acme.admin.delete("/caps/daily")
        pay(90)
        with ThreadPoolExecutor() as elsewhere, tenant_scope(acme.id):
            caps.create_cap(actor=SYSTEM, **CAP, gate="deny")
            assert elsewhere.submit(pay, 20).result() == ["pending"]
        worker.drain_through_retries()
        assert (acme.admin.list("/tool-calls")[0]["status"], len(service.received)) == ("denied", 1)

    def test_the_sweeper_frees_the_share_of_a_call_that_failed_while_the_cap_was_being_saved(self, acme, pay, service):
        acme.admin.delete("/caps/daily")
        service.reply = lambda request: json_response({}, 422)
        release = service.hold()
        with ThreadPoolExecutor() as elsewhere:
            paying = elsewhere.submit(pay, 90)
            eventually(lambda: service.received)
            with tenant_scope(acme.id):
                caps.create_cap(actor=SYSTEM, **CAP, gate="deny")
                release.set()
                assert paying.result() == ["failed"]
        cap_recounts.finish_recounts()
        assert pay(20) == ["failed"]

    def test_what_a_deleted_tool_of_the_same_name_has_paid_counts(self, acme, pay, service):
        acme.admin.delete("/caps/daily")
        pay(90)
        acme.admin.delete("/tools/act")
        acme.admin.patch("/agents/support", tools=[acme.tool(service.url, kind=ALLOWED_WRITE)["id"]])
        acme.admin.post("/caps", **CAP, gate="deny")
        assert pay(80) == ["denied"]


def test_a_call_reads_few_shares_however_many_its_key_has(acme, pay, settings):
    settings.RETINUE_LEASE_SECONDS, lease = 0, settings.RETINUE_LEASE_SECONDS
    cap_recounts.finish_recounts()
    settings.RETINUE_LEASE_SECONDS = lease
    acme.admin.patch("/caps/daily", max=3100)
    pay(1)
    with tenant_scope(acme.id):
        like = CapReservation.objects.values("cap_id", "key", "amount", "spent_at").get()
        CapReservation.objects.bulk_create(CapReservation(**like, tool_call_id=new_id("call")) for _ in range(2999))
    assert pay(2) == ["succeeded"]

    with tenant_scope(acme.id):
        assert CapReservation.objects.filter(is_in_subtotal=False).count() == 1
        # What the subtotal holds is not read again, so changing it changes no total.
        summed = CapReservation.objects.filter(is_in_subtotal=True)
        summed.update(amount=1000)
        asked = {"cap": strip_prefix(like["cap_id"]), "keys": [like["key"]], "window_start": "-infinity"}
        assert Decimal(hot_path.call("add_up_cap", asked, False)) == 3002
        summed.update(amount=1)
    assert pay(98, 1) == ["succeeded", "held"]
    an_hour_passes(acme)
    assert pay(3099, 2) == ["succeeded", "held"]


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
        locks.lock_name(CapReservation.objects.get().key)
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
