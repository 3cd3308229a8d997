"""The same write is not sent twice unless a person agrees."""

from datetime import timedelta

import pytest
from django.db.models import F

from retinue.core.scope import database_now, tenant_scope
from retinue.demo.fake_model import calls
from retinue.demo.loopback import json_response
from retinue.run_api.schedules import fire_due_schedules
from retinue.runs.models import Schedule, ToolCall
from tests.support.cast import ALLOWED_WRITE, CONFIRMED_WRITE, IDEMPOTENT_WRITE, READ, REPEATABLE_WRITE, REVIEWED_WRITE
from tests.support.fakes import hang_up, uses
from tests.support.mcp_servers import McpShop, error

HELD = "waiting_for_approval"
ONE_A_DAY = {"name": "one", "tools": ["pay"], "per": "'all'", "amount": "1", "max": 1, "window_seconds": 86400}


def pay(order="A-17", cents=40):
    return calls("pay", order=order, cents=cents)


@pytest.fixture
def payer(acme, service):
    return lambda kind=ALLOWED_WRITE, **fields: acme.agent(acme.tool(service.url, "pay", kind=kind, **fields))


class TestAfterASuccess:
    @pytest.mark.parametrize("in_one_turn", [True, False])
    def test_the_same_write_waits_for_a_review_that_names_the_first(
        self, acme, payer, plays, service, worker, in_one_turn
    ):
        payer()
        again = calls("pay", cents=40.0, order="A-17")
        run = plays((pay(), again)) if in_one_turn else plays(pay(), again)
        (first, second), [approval] = run.calls(), acme.reviewer.inbox()
        earlier = {"tool_call": first["id"], "run": run.id, "status": "succeeded", "created_at": first["created_at"]}
        assert (approval["gate"], approval["rule"]["kind"], len(service.received)) == ("review", "repeat", 1)
        assert (first["repeats"], second["repeats"], approval["repeats"]) == ([], [earlier], [earlier])
        assert acme.reviewer.approves(approval)["repeats"] == [earlier]
        worker.drain()
        assert (run.call_statuses(), len(service.received)) == (["succeeded"] * 2, 2)

    @pytest.mark.parametrize("kind", [READ, IDEMPOTENT_WRITE, REPEATABLE_WRITE])
    def test_a_tool_can_say_that_a_repeat_is_harmless(self, payer, plays, kind):
        payer(kind)
        assert plays((pay(), pay()), pay()).call_statuses() == ["succeeded"] * 3

    @pytest.mark.parametrize(("method", "second"), [("POST", HELD), ("PUT", "succeeded")])
    def test_an_idempotency_key_does_not_make_a_second_payment_harmless(self, acme, payer, plays, method, second):
        payer({"risk": "low", "side_effects": {"access": "write", "idempotent": True}}, method=method)
        acme.admin.post("/policies", name="free", tool="pay", gate="allow", loosens=True)
        assert plays(pay(), pay()).call_statuses() == ["succeeded", second]

    @pytest.mark.parametrize(
        ("more", "second"), [({"currency": "USD"}, HELD), ({"note": None}, HELD), ({"currency": "EUR"}, "succeeded")]
    )
    def test_a_null_or_a_default_makes_no_other_write(self, payer, plays, more, second):
        payer(
            input_schema={
                "type": "object",
                "properties": {"currency": {"default": "USD"}},
                "additionalProperties": True,
            }
        )
        assert plays(calls("pay", order="A"), calls("pay", order="A", **more)).call_statuses() == ["succeeded", second]

    def test_other_arguments_other_runs_and_clean_failures_are_no_repeats(self, payer, plays, service):
        payer()
        service.reply = lambda request: json_response({}, 422 if len(service.received) == 1 else 200)
        assert plays(pay(), pay(), pay(cents=41)).call_statuses() == ["failed", "succeeded", "succeeded"]
        assert plays(pay()).call_statuses() == ["succeeded"]

    def test_a_later_run_of_the_thread_needs_a_review(self, payer, plays):
        payer()
        statuses = [plays(pay(), thread=thread).call_statuses() for thread in ("ann", "bob", "ann")]
        assert statuses == [["succeeded"], ["succeeded"], [HELD]]

    def test_neither_a_policy_that_loosens_nor_a_confirmation_answers_it(self, acme, payer, plays, service):
        payer(CONFIRMED_WRITE)
        assert plays(pay(), pay(), confirmed=[{"tool": "pay"}] * 2).call_statuses() == ["succeeded", HELD]
        acme.admin.post("/policies", name="free", tool="pay", gate="allow", loosens=True)
        assert (plays(pay(), pay()).call_statuses(), len(service.received)) == (["succeeded", HELD], 2)

    @pytest.mark.parametrize("order", [1, -1])
    def test_two_cards_for_one_write_are_each_asked_once(self, acme, payer, plays, service, worker, order):
        payer(REVIEWED_WRITE)
        run = plays((pay(), pay()))
        cards = acme.reviewer.inbox()
        assert [[earlier["status"] for earlier in card["repeats"]] for card in cards] == [[], [HELD]]
        for card in cards[::order]:
            acme.reviewer.approves(card)
            worker.drain()
        assert (run["status"], len(service.received)) == ("completed", 2)

    def test_an_edit_that_makes_a_repeat_is_put_to_a_reviewer_again(self, acme, payer, plays, service, worker):
        payer(REVIEWED_WRITE)
        plays((pay(), pay(cents=50)))
        first, second = acme.reviewer.inbox()
        acme.reviewer.approves(first)
        acme.reviewer.approves(second, arguments=first["arguments"])
        worker.drain()
        assert ([len(card["repeats"]) for card in acme.reviewer.inbox()], len(service.received)) == ([1], 1)

    def test_an_agents_schedule_posts_the_same_message_each_day(self, acme, model, plays, service, worker):
        acme.agent(acme.tool(service.url, "pay", kind=ALLOWED_WRITE), builtins=["platform"])
        plays(pay(), uses("schedules_create", name="daily", cron="0 9 * * *", agent="support", input="Go."))
        acme.reviewer.approves(*acme.reviewer.inbox())
        worker.drain()
        for _ in range(2):
            with tenant_scope(acme.id):
                Schedule.objects.update(next_at=database_now())
            model.will(pay())
            fire_due_schedules()
            worker.drain()
        assert (acme.reviewer.inbox(), len(service.received)) == ([], 3)

    def test_an_approval_lists_the_identical_calls_of_30_days(self, acme, globex, payer, plays, service):
        payer(REVIEWED_WRITE)
        old, recent, _ = plays(pay()), plays(pay()), plays(pay(cents=1))
        with tenant_scope(acme.id):
            ToolCall.objects.filter(run=old.id).update(created_at=F("created_at") - timedelta(days=31))
        plays(pay())
        assert [earlier["run"] for earlier in acme.reviewer.inbox()[-1]["repeats"]] == [recent.id]


class TestWhileAnOutcomeIsUnknown:
    def test_any_run_needs_a_review_until_it_is_settled(self, acme, payer, plays, service):
        payer()
        service.reply = hang_up
        [unknown] = plays(pay()).calls()
        service.reply = lambda request: json_response({})
        assert (plays(pay()).call_statuses(), plays(pay(cents=1)).call_statuses()) == ([HELD], ["succeeded"])
        assert acme.reviewer.inbox()[0]["repeats"][0]["status"] == "outcome_unknown"
        acme.reviewer.post(f"/tool-calls/{unknown['id']}/resolve", happened=False)
        acme.integrator.post(f"/runs/{unknown['run']}/cancel")
        assert plays(pay()).call_statuses() == ["succeeded"]

    def test_an_approval_from_before_the_doubt_is_asked_again(self, acme, payer, plays, service, worker):
        payer(REVIEWED_WRITE)
        service.reply = hang_up
        plays(pay()), plays(pay())
        for card in acme.reviewer.inbox():
            acme.reviewer.approves(card)
        worker.drain()
        [card] = acme.reviewer.inbox()
        assert (card["rules"][-1]["kind"], len(service.received)) == ("repeat_of_unknown", 1)


@pytest.fixture(params=["isError", "408", "succeeded_when"])
def pays_then_fails(request, acme, service):
    """Registers `pay`, which takes effect and then reports an error. Gives the list of its effects."""
    with McpShop() as shop:

        @shop.server.tool(name="pay")
        def pay(order: str, cents: int) -> str:
            service.received.append(order)
            raise TimeoutError("The bank did not answer.")

        def register(**side_effects):
            kind = {"risk": "low", "side_effects": {"access": "write", **side_effects}}
            if request.param == "isError":
                where = {
                    "mcp": {"url": shop.url, "tool": "pay"},
                    "input_schema": {"additionalProperties": True, "type": "object"},
                }
                acme.agent(acme.admin.post("/tools", name="pay", description="Pays.", **where, **kind))
            else:
                service.reply = lambda _: json_response({"ok": False}, 408 if request.param == "408" else 200)
                acme.agent(acme.tool(service.url, "pay", kind=kind, http={"succeeded_when": "result.ok"}))
            acme.admin.post("/policies", name="free", tool="pay", gate="allow", loosens=True)
            return service.received

        yield register


class TestAfterAnError:
    def test_an_irreversible_write_is_unknown_and_keeps_its_share(self, acme, pays_then_fails, plays):
        effects = pays_then_fails()
        acme.admin.post("/caps", **ONE_A_DAY, gate="deny")
        assert plays(pay()).state() == ("needs_human", "outcome_unknown")
        assert (plays(pay(cents=41)).call_statuses(), len(effects)) == (["denied"], 1)

    def test_after_a_reversible_write_the_agent_goes_on_but_cannot_repeat_it(self, acme, pays_then_fails, plays, model):
        effects = pays_then_fails(reversible=True)
        run = plays(pay())
        assert (run["status"], run.call_statuses(), run.calls()[0]["may_have_executed"]) == (
            "completed",
            ["failed"],
            True,
        )
        assert "may still have taken effect" in model.told()
        assert acme.reviewer.list("/inbox") == []
        assert (plays(pay(), pay()).call_statuses(), len(effects)) == (["failed", HELD], 2)

    def test_a_reversible_write_keeps_its_share(self, acme, pays_then_fails, plays):
        pays_then_fails(reversible=True)
        acme.admin.post("/caps", **ONE_A_DAY, gate="deny")
        assert plays(pay(), pay(cents=41)).call_statuses() == ["failed", "denied"]

    def test_a_tool_that_fails_cleanly_just_fails(self, acme, pays_then_fails, plays):
        pays_then_fails(fails_cleanly=True)
        acme.admin.post("/caps", **ONE_A_DAY, gate="deny")
        run = plays(pay(), pay())
        assert (run["status"], run.call_statuses()) == ("completed", ["failed", "failed"])


@pytest.mark.parametrize(("answer", "status"), [(500, "failed"), (504, "outcome_unknown"), (None, "outcome_unknown")])
def test_failing_cleanly_speaks_only_for_the_tools_own_errors(acme, payer, plays, service, answer, status):
    payer()
    acme.admin.patch("/tools/pay", side_effects={"fails_cleanly": True})
    service.reply = (lambda request: json_response({}, answer)) if answer else hang_up
    assert plays(pay()).call_statuses() == [status]


def test_a_json_rpc_error_is_the_tools_own(acme, plays):
    with McpShop() as shop:
        shop.on_call(lambda message: error(message, -32603))
        effects = {"access": "write", "reversible": True, "fails_cleanly": True}
        where = {"mcp": {"url": shop.url, "tool": "pay"}, "input_schema": {"type": "object"}}
        acme.agent(
            acme.admin.post("/tools", name="pay", description="Pays.", risk="low", side_effects=effects, **where)
        )
        assert plays(calls("pay")).call_statuses() == ["failed"]
