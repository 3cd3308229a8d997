"""Facts from the real system: before the verdict, before sending and afterwards."""

from datetime import timedelta

import pytest
from django.db.models import F

from retinue.core.scope import tenant_scope
from retinue.demo.fake_model import calls
from retinue.demo.loopback import Response, json_response
from retinue.runs.models.driver_state import LoopState
from tests.support.cast import ALLOWED_WRITE, CONFIRMED_WRITE
from tests.support.fakes import refund, text_of

PREVIEW = {
    "tool": "look_up_order",
    "arguments": {"order": "args.order"},
    "require": "args.cents <= preview.paid_cents - preview.refunded_cents",
    "watch": "preview.refunded_cents",
}


@pytest.fixture(autouse=True)
def previewed(acme, support):
    acme.founder.patch("/tools/issue_refund", preview=PREVIEW)
    acme.founder.patch("/agents/support", tools=["issue_refund"])  # A preview needs no grant.


@pytest.fixture
def ask(acme, model, worker):
    def ask(*blocks):
        model.will(*blocks)
        run = acme.start()
        worker.drain_through_retries()
        return run

    return ask


def test_the_reviewer_sees_the_facts_and_the_model_does_not(acme, ask, model, shop, worker):
    acme.founder.patch("/tools/issue_refund", describe='"Refund the " + preview.item')
    run = ask(refund())
    [approval] = acme.reviewer.inbox()
    assert (approval["preview"], approval["summary"]) == (shop.orders["A-17"], "Refund the Glass teapot")
    acme.reviewer.approves(approval)
    worker.drain()
    [call] = run.calls()
    assert (call["status"], call["before"]["refunded_cents"], call["after"]["refunded_cents"]) == ("succeeded", 0, 4000)
    assert [event["data"]["purpose"] for event in run.events("preview.succeeded")] == ["before", "before", "after"]
    assert "teapot" not in str(model.requests)


@pytest.mark.parametrize("kind", [{}, ALLOWED_WRITE])
def test_a_failed_requirement_goes_to_the_agent_and_to_no_reviewer(acme, ask, model, shop, kind):
    acme.founder.patch("/tools/issue_refund", **kind)
    run = ask(refund(cents=4001))
    assert (run["status"], run.call_statuses(), shop.refunds) == ("completed", ["denied"], [])
    assert "does not hold" in model.told()
    assert acme.reviewer.list("/approvals") == []


def test_an_allowed_write_takes_one_preview_before_it(acme, ask, shop):
    acme.founder.patch("/tools/issue_refund", **ALLOWED_WRITE)
    run = ask(refund())
    assert [event["data"]["purpose"] for event in run.events("preview.started")] == ["before", "after"]
    assert shop.refunds == [("A-17", 4000)]


def test_the_second_write_of_a_turn_is_checked_against_what_the_first_did(acme, ask, shop):
    acme.founder.patch("/tools/issue_refund", **ALLOWED_WRITE)
    assert ask(refund(cents=3000), refund(cents=2000)).call_statuses() == ["succeeded", "denied"]


def test_a_change_during_the_wait_supersedes_the_approval(acme, ask, model, shop, worker):
    run = ask(refund(cents=1000))
    [approval] = acme.reviewer.inbox()
    shop.orders["A-17"]["refunded_cents"] = 777
    acme.reviewer.approves(approval)
    worker.drain()
    assert (run.call_statuses(), shop.refunds) == (["superseded"], [])
    assert acme.reviewer.get(f"/approvals/{approval['id']}")["status"] == "superseded"
    assert "changed while it waited" in model.told()
    assert "777" not in model.told()


@pytest.mark.parametrize(("change", "status"), [({"item": "Teapot"}, "succeeded"), ({"paid_cents": 10}, "denied")])
def test_a_change_that_is_not_watched_matters_only_to_the_requirement(acme, ask, shop, worker, change, status):
    run = ask(refund())
    shop.orders["A-17"].update(change)
    acme.reviewer.approves(acme.reviewer.inbox()[0])
    worker.drain()
    assert run.call_statuses() == [status]


@pytest.mark.parametrize(
    ("change", "status", "told"),
    [
        ({"arguments": {"order": "'Z-0'"}}, "failed", "HTTP 404"),
        ({"arguments": {"order": "args.missing"}}, "failed", "could not be built"),
        ({"arguments": {"order": "17"}}, "failed", "do not fit look_up_order"),
        ({"require": "preview.missing > 0"}, "denied", "could not be checked"),
    ],
)
def test_a_preview_that_fails_stops_the_call(acme, ask, model, shop, change, status, told):
    acme.founder.patch("/tools/issue_refund", preview=PREVIEW | change, **ALLOWED_WRITE)
    assert (ask(refund()).call_statuses(), shop.refunds) == ([status], [])
    assert told in model.told()


def cut_off():
    yield b'{"paid": 100, "refun'
    raise ConnectionError


@pytest.mark.parametrize("body", [cut_off, lambda: b"x" * 70_000])
def test_part_of_a_preview_is_no_preview(acme, ask, service, body):
    service.reply = lambda request: Response(200, body())
    acme.tool(service.url, "facts")
    acme.founder.patch("/tools/issue_refund", preview={"tool": "facts", "require": None})
    assert (ask(refund()).call_statuses(), acme.reviewer.inbox()) == (["failed"], [])


def test_a_watch_that_cannot_be_evaluated_counts_as_a_change(acme, ask, worker):
    acme.founder.patch("/tools/issue_refund", preview=PREVIEW | {"watch": "preview.missing"})
    run = ask(refund())
    acme.reviewer.approves(acme.reviewer.inbox()[0])
    worker.drain()
    assert run.call_statuses() == ["superseded"]


@pytest.mark.parametrize("spoil", ["delete", "make it a write"])
def test_a_preview_tool_must_still_be_a_read_when_it_is_called(acme, ask, shop, worker, spoil):
    run = ask(refund())
    if spoil == "delete":
        acme.founder.patch("/tools/issue_refund", preview=None)  # The waiting call keeps the version that has it.
        acme.founder.delete("/tools/look_up_order")
    else:
        acme.founder.patch("/tools/look_up_order", **ALLOWED_WRITE)
    acme.reviewer.approves(acme.reviewer.inbox()[0])
    worker.drain()
    assert (run.call_statuses(), len(run.events("preview.started")), shop.refunds) == (["failed"], 1, [])


def test_a_preview_is_retried_and_never_cached(acme, ask, service):
    facts = acme.tool(service.url, "facts", cache_seconds=600)
    acme.founder.patch("/tools/issue_refund", preview={"tool": facts["id"], "require": None}, **ALLOWED_WRITE)
    acme.founder.post("/agents/support/grants", tool="facts")
    assert ask(calls("facts")).call_statuses() == ["succeeded"]
    answers = iter([json_response({}, 503), json_response({"n": 1}), json_response({"n": 2})])
    service.reply = lambda request: next(answers)
    [call] = ask(refund()).calls()
    assert (call["status"], call["before"], call["after"]) == ("succeeded", {"n": 1}, {"n": 2})


def test_a_call_with_no_grant_takes_no_preview(acme, model, worker):
    model.will(refund())
    run = acme.start()
    acme.founder.patch("/agents/support", tools=[])
    worker.drain()
    assert (run.call_statuses(), run.events("preview.requested")) == (["denied"], [])


def test_an_edit_must_meet_the_requirement(acme, ask, shop, worker):
    ask(refund())
    [approval] = acme.reviewer.inbox()
    path = f"/approvals/{approval['id']}/approve"
    assert acme.reviewer.refused("POST", path, arguments={"order": "A-17", "cents": 9000})["code"] == "denied"
    acme.reviewer.approves(approval, arguments={"order": "A-17", "cents": 1500})
    worker.drain()
    assert shop.refunds == [("A-17", 1500)]


def test_an_edit_to_another_order_is_checked_against_that_order(acme, ask, shop, worker):
    run = ask(refund())
    acme.reviewer.approves(acme.reviewer.inbox()[0], arguments={"order": "B-42", "cents": 4000})
    worker.drain()
    assert (run.call_statuses(), shop.refunds) == (["denied"], [])


def test_the_next_reviewer_of_an_edit_sees_the_facts_of_the_edited_call(acme, ask, shop, worker):
    acme.founder.patch("/tools/issue_refund", **CONFIRMED_WRITE)
    ask(refund())
    acme.founder.patch("/tools/issue_refund", risk="high")
    [first] = acme.integrator.inbox()
    assert acme.integrator.approves(first, arguments={"order": "B-42", "cents": 100})["status"] == "superseded"
    worker.drain()
    [second] = acme.reviewer.inbox()
    assert second["preview"]["item"] == "Linen apron"
    assert acme.reviewer.get(f"/approvals/{first['id']}")["superseded_by"] == second["id"]
    acme.reviewer.approves(second)
    worker.drain()
    assert shop.refunds == [("B-42", 100)]


def test_more_previews_than_go_at_once(acme, ask, shop):
    acme.founder.patch("/tools/issue_refund", **ALLOWED_WRITE)
    assert ask(*(refund(cents=cents) for cents in range(1, 11))).call_statuses() == ["succeeded"] * 10
    assert [cents for _, cents in shop.refunds] == list(range(1, 11))


@pytest.mark.parametrize(("minutes", "told"), [(1, None), (190, "3 hours, 10 minutes")])
def test_after_a_long_wait_the_agent_is_told_how_long(acme, ask, model, worker, minutes, told):
    ask(refund())
    with tenant_scope(acme.id):
        LoopState.objects.update(last_turn_at=F("last_turn_at") - timedelta(minutes=minutes))
    acme.reviewer.approves(acme.reviewer.inbox()[0])
    worker.drain()
    last = model.requests[-1]["messages"][-1]["content"][-1]
    assert told in last["text"] if told else "R-1" in text_of(last)


@pytest.mark.parametrize(
    ("field", "value", "attr"),
    [
        ("preview", {"tool": "issue_refund"}, "preview.tool"),
        ("preview", {"tool": "nothing"}, "preview.tool"),
        ("preview", {"arguments": {}}, "preview.arguments"),
        ("preview", {"arguments": {"order": "args.order", "extra": "1"}}, "preview.arguments"),
        ("preview", {"arguments": {"order": "result.id"}}, "preview.arguments.order"),
        ("preview", {"require": "1 +"}, "preview.require"),
        ("reconcile", {"tool": "look_up_order", "arguments": {"order": "args.order"}}, "reconcile.happened"),
        ("undo", {"tool": "look_up_order", "watch": "1"}, "undo.watch"),
        ("fallback", "nothing", "fallback"),
        ("cache_seconds", 60, "cache_seconds"),
    ],
)
def test_a_bad_companion_is_refused_when_it_is_saved(acme, field, value, attr):
    error = acme.founder.refused("PATCH", "/tools/issue_refund", **{field: value})
    assert (error["status"], error["attr"]) == (400, attr)
