"""A grant's `result_when` and `hide`, on fresh replies and on cached ones."""

import json

import pytest

from retinue.demo.fake_model import calls
from retinue.demo.loopback import Response, json_response
from retinue.tools import response_filters
from tests.support.cast import ALLOWED_WRITE, REVIEWED_WRITE

CARD = "4111-secret"
ORDER = {"customer": "C-1", "payments": [{"card": CARD, "cents": 40}, {"card": CARD, "cents": 2}]}


@pytest.fixture
def grant(acme, service):
    service.reply = lambda request: json_response(ORDER)
    acme.tool(service.url, cache_seconds=600)
    acme.agent()

    def grant(**filters):
        acme.admin.patch("/agents/support", tools=[])
        return acme.admin.post("/agents/support/grants", tool="act", **filters)

    return grant


@pytest.fixture
def read(acme, model, worker):
    def read(customer="C-1"):
        model.will(calls("act"))
        run = acme.start(context={"customer": customer})
        worker.drain()
        [call] = run.calls()
        return call

    return read


@pytest.mark.parametrize("status", [200, 422])
def test_hidden_fields_are_neither_shown_nor_stored(acme, grant, read, model, service, status):
    assert grant(hide=["$..card"])["hide"] == ["$..card"]
    service.reply = lambda request: json_response(ORDER, status)
    assert read()["result"] == {"customer": "C-1", "payments": [{"cents": 40}, {"cents": 2}]}
    assert CARD not in str([model.requests, acme.auditor.list("/audit-events")])


def test_paths_may_overlap_and_name_items_of_one_list(grant, read, service):
    grant(hide=["$.items[0]", "$.items[2]", "$.items[-4]", "$.items[2].a", "$.absent"])
    service.reply = lambda request: json_response({"items": [0, 1, {"a": 2}, 3]})
    assert read()["result"] == {"items": [1, 3]}


@pytest.mark.parametrize("filters", [{"hide": ["$..card"]}, {"result_when": "true"}])
@pytest.mark.parametrize("body", [f"card: {CARD}", f'{{"card": "{CARD}", "cut', f'"{CARD}"'])
def test_a_reply_that_cannot_be_filtered_is_withheld(grant, read, model, service, filters, body):
    grant(**filters)
    service.reply = lambda request: Response(200, body.encode())
    assert (read()["result"], "withheld" in model.told(), CARD in str(model.requests)) == (None, True, False)


@pytest.mark.parametrize(
    ("condition", "reason"),
    [("result.customer == 'C-2'", "may not see"), ("result.missing == 1", "could not be checked")],
)
def test_a_write_whose_result_is_withheld_has_still_succeeded(acme, grant, read, model, condition, reason):
    acme.admin.patch("/tools/act", cache_seconds=None, **ALLOWED_WRITE)
    grant(result_when=condition)
    call = read()
    assert (call["status"], call["result"], reason in call["note"]) == ("succeeded", None, True)
    assert "The call succeeded." in model.told()


def test_a_withheld_error_is_not_told_as_a_success(grant, read, model, service):
    grant(result_when="result.customer == context.customer")
    service.reply = lambda request: json_response({"error": CARD}, 404)
    assert (read()["status"], "HTTP 404" in model.told()) == ("failed", True)
    assert "succeeded" not in model.told()


def test_setting_the_tools_keeps_the_filters_of_one_that_stays(acme, grant, read):
    grant(hide=["$.payments"])
    acme.admin.patch("/agents/support", tools=["act"])
    assert read()["result"] == {"customer": "C-1"}


def test_a_cached_result_stays_filtered_and_reaches_no_other_customer(grant, read, service):
    grant(result_when="!has(result.customer) || result.customer == context.customer", hide=["$..card", "$.customer"])
    first, again, other = read(), read(), read("C-2")
    assert (again["cached_from"], again["result"]) == (first["id"], {"payments": [{"cents": 40}, {"cents": 2}]})
    assert (other["result"], len(service.received)) == (None, 2)


def test_a_stricter_grant_is_not_answered_from_what_a_looser_one_stored(grant, read):
    grant()
    assert read()["result"] == ORDER
    grant(hide=["$.payments"])
    assert read()["result"] == {"customer": "C-1"}


def test_a_withheld_result_is_not_cached(grant, read, service):
    grant(result_when="result.customer == 'C-2'")
    read()
    service.reply = lambda request: json_response({"customer": "C-2"})
    assert read()["result"] == {"customer": "C-2"}


@pytest.mark.parametrize(
    ("filters", "attr"),
    [
        *(
            ({"hide": [path]}, "hide.0")
            for path in ("card", "$", "$..*..*..*..*..*", "$[?@.a==1e999]", "$..a[0, ?value(@)==1].b")
        ),
        *(({"result_when": condition}, "result_when") for condition in ("1", "call.id == ''", "agent.name == ''")),
    ],
)
def test_a_bad_filter_is_refused(acme, grant, filters, attr):
    assert acme.admin.refused("POST", "/agents/support/grants", tool="act", **filters)["attr"] == attr


def test_a_stored_path_with_many_descents_is_cheap():
    nested = json.loads('{"b": [1, 2], "k": ' * 60 + "1" + "}" * 60)
    shown = response_filters.ResponseFilter(hide=["$" + "..*" * 12]).apply(json.dumps(nested), {})
    assert shown.count('"k"') == 11


def test_a_large_reply_is_filtered_unless_its_paths_are_costly(monkeypatch):
    monkeypatch.setattr(response_filters, "MAX_STEPS", response_filters.MAX_STEPS // 20)
    reply = json.dumps([ORDER] * 1000)
    assert CARD not in response_filters.ResponseFilter(hide=["$..card_number", "$..payments..card"]).apply(reply, {})
    with pytest.raises(response_filters.Withheld, match="too much time"):
        response_filters.ResponseFilter(hide=["$..[" + ",".join("*" * 500) + "]"]).apply(reply, {})


class TestPreviews:
    @pytest.fixture
    def previewed(self, acme, plays, service):
        """Gives a run whose reviewed write has a preview, under these terms of the two grants."""
        service.reply = lambda request: json_response({"customer": "C-1", "card_number": CARD, "pin": "9876"})

        def previewed(of_write, of_preview=None):
            acme.tool(service.url, "facts")
            acme.tool(service.url, "pay", kind=REVIEWED_WRITE, preview={"tool": "facts"})
            acme.agent(name="payer")
            acme.admin.post("/agents/payer/grants", tool="pay", **of_write)
            if of_preview:
                acme.admin.post("/agents/payer/grants", tool="facts", **of_preview)
            return plays(calls("pay"), agent="payer", context={"customer": "C-2"})

        return previewed

    def test_what_either_grant_hides_is_stored_nowhere(self, acme, previewed, worker):
        run = previewed({"hide": ["$..card_number"]}, {"hide": ["$.pin"]})
        [approval] = acme.reviewer.inbox()
        acme.reviewer.approves(approval)
        worker.drain()
        [call] = run.calls()
        assert approval["preview"] == call["before"] == call["after"] == {"customer": "C-1"}

    @pytest.mark.parametrize("whose", ["write", "preview"])
    def test_a_preview_that_either_grant_withholds_stops_the_call(self, acme, previewed, model, whose):
        only_theirs = {"result_when": "result.customer == context.customer"}
        run = previewed(only_theirs) if whose == "write" else previewed({}, only_theirs)
        assert (run.call_statuses(), acme.reviewer.inbox()) == (["failed"], [])
        assert "withheld" in model.told()
        assert "succeeded" not in model.told()
        assert CARD not in str(acme.auditor.get(f"{run.path}/evidence"))

    def test_a_condition_about_fields_that_only_the_write_returns_leaves_the_preview_alone(self, acme, previewed):
        previewed({"result_when": "result.refund.customer == context.customer"})
        assert acme.reviewer.inbox()[0]["preview"]["customer"] == "C-1"

    @pytest.mark.parametrize(
        ("rule", "hidden", "status"),
        [
            ("policy", "$.flagged", "waiting_for_approval"),
            ("cap", "$..flagged", "denied"),
            ("require", "$.*", "denied"),
            ("policy", "$.pin", "succeeded"),
        ],
    )
    def test_hiding_a_field_does_not_switch_off_a_rule_that_reads_it(self, acme, plays, service, rule, hidden, status):
        service.reply = lambda request: json_response({"flagged": hidden != "$.pin", "pin": "9876"})
        flagged = "has(preview.flagged) && preview.flagged"
        acme.tool(service.url, "facts")
        require = {"require": f"!({flagged})"} if rule == "require" else {}
        acme.tool(service.url, "pay", kind=ALLOWED_WRITE, preview={"tool": "facts", **require})
        acme.agent()
        acme.admin.post("/agents/support/grants", tool="pay", hide=[hidden])
        if rule == "policy":
            acme.admin.post("/policies", name="p", tool="pay", gate="review", when=flagged)
        if rule == "cap":
            terms = {"per": "1", "amount": f"{flagged} ? 1 : 0", "max": 0, "window_seconds": 9, "gate": "deny"}
            acme.admin.post("/caps", name="c", tools=["pay"], **terms)
        assert plays(calls("pay")).call_statuses() == [status]

    def test_a_watch_on_a_hidden_field_stops_the_approved_call(self, acme, plays, service, worker):
        service.reply = lambda request: json_response({"flagged": False})
        acme.tool(service.url, "facts")
        acme.tool(service.url, "pay", kind=REVIEWED_WRITE, preview={"tool": "facts", "watch": "has(preview.flagged)"})
        acme.agent()
        acme.admin.post("/agents/support/grants", tool="pay", hide=["$.flagged"])
        run = plays(calls("pay"))
        acme.reviewer.approves(*acme.reviewer.inbox())
        worker.drain()
        assert run.call_statuses() == ["superseded"]
