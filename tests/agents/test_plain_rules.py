"""Rules without CEL: what they say, and that real runs then do it."""

import pytest

from retinue.demo.fake_model import calls
from tests.support.cast import REPEATABLE_WRITE

REVIEWED = {"risk": "high", "side_effects": {"access": "write", "repeatable": True}}
FINANCE = {"group": "finance", "count": 2}
CENTS = {"name": "cents", "type": "money", "currency": "USD", "minor_units": True}
SMALL = {"argument": "cents", "comparison": "under", "value": "$20", "gate": "allow", "up_to": "$100"}
LARGE = {"argument": "cents", "comparison": "over", "value": 50000, "gate": "review", "reviewers": FINANCE}
RULE = {"name": "Refunds", "tool": "refund", "parts": [SMALL, LARGE], "per": "context.customer"}


@pytest.fixture
def add_tool(acme, service):
    def add(kind=REVIEWED, **arguments):
        http = {"method": "POST", "url": service.url}
        acme.agent(acme.admin.post("/tools", name="refund", description="Pays.", http=http, **kind, **arguments))

    return add


@pytest.fixture
def refund(acme, plays):
    """Start a run that makes one call, and say what became of the call."""

    def play(customer="C-1", **arguments):
        run = plays(calls("refund", **arguments), context={"customer": customer} if customer else {})
        [call] = acme.founder.list(f"{run.path}/tool-calls")
        if call["status"] != "waiting_for_approval":
            return call["status"]
        reviewers = acme.founder.get(f"/approvals/{call['approval']}")["reviewers"]
        return "finance" if any(one["group"] == "finance" and one["count"] == 2 for one in reviewers) else call["gate"]

    return play


def explain(acme, **arguments):
    verdict = acme.admin.post("/agents/support/explain", tool="refund", arguments=arguments, context={"customer": "C"})
    assert "could not be checked" not in str(verdict)
    return "finance" if verdict["reviewers"] == [FINANCE] else verdict["gate"]


def test_real_runs_do_what_the_sentences_say(acme, service, add_tool, refund):
    add_tool(arguments=[CENTS])
    rule = acme.admin.post("/rules", **RULE)
    assert rule["sentences"] == [
        "When the amount is under $20.00, refund runs by itself, up to $100.00 of these for each customer in any "
        "24 hours. Past that, it needs a review.",
        "When the amount is over $500.00, refund needs a review by 2 people from finance.",
        "Otherwise it needs a review, which is the tool's default.",
    ]
    assert "two of $450.00 do not get round it" in rule["notes"][0]
    assert "needs “customer” in the run's context" in rule["notes"][-1]
    assert "has no reviewers" in rule["warnings"][0]
    assert refund(cents=2000) == "review"  # It does not use up the $100.
    assert [refund(cents=1999) for _ in range(6)] == [*["succeeded"] * 5, "review"]
    assert [refund("C-2", cents=cents) for cents in (1999, 0, 48001, 1)] == ["succeeded", "review", "review", "finance"]
    assert [refund(name, cents=45000) for name in ("C-3", "c-3", None, None)] == ["review", "finance"] * 2
    assert [refund("C-4", cents=50001), refund("C-5", cents=-5), refund("C-5")] == ["finance"] * 3
    assert len(service.received) == 6


def test_a_run_with_no_customer_pays_nothing_by_itself(acme, add_tool, refund):
    add_tool(arguments=[CENTS])
    acme.admin.post("/rules", **RULE)
    assert refund(None, cents=5) == "review"
    assert "missing or negative, it is not allowed" in acme.admin.patch("/rules/Refunds", otherwise="deny")["notes"][1]
    assert [refund(None, cents=5), refund(cents=-5)] == ["denied", "denied"]


def test_a_draft_is_tried_whole_on_past_calls_and_saves_nothing(acme, add_tool, refund):
    add_tool(REPEATABLE_WRITE, arguments=[CENTS])
    for customer, cents in [("a", 1500), ("a", 1500), ("b", 45000), ("b", 45000), (None, 100)]:
        refund(customer, cents=cents)
    draft = RULE | {"parts": [SMALL | {"up_to": "$25"}, LARGE]}
    assert acme.admin.refused("POST", "/rules/backtest", **draft)["attr"] == "otherwise"
    tried = acme.auditor.post("/rules/backtest", **draft, otherwise="confirm")
    changes = [(one["amounts"]["cents"], one["after"]["gate"]) for one in tried["backtest"]["changes"]]
    assert changes == [("$1.00", "confirm"), ("$450.00", "review"), ("$450.00", "confirm"), ("$15.00", "confirm")]
    assert "Recent runs with no “customer” in their context: 1 of 5." in tried["warnings"]
    assert (len(tried["policies"]), len(tried["caps"]), acme.admin.list("/policies")) == (5, 2, [])
    assert acme.auditor.get("/rules/choices", tool="refund")["context_keys"] == [{"key": "customer", "runs": 4}]
    acme.admin.post("/rules", **draft, otherwise="confirm")
    looser = acme.admin.post("/rules/backtest", **RULE, otherwise="confirm", replaces="Refunds")["backtest"]
    assert looser["summary"] == [{"before": "confirm", "after": "allow", "decision": None, "calls": 1}]


def test_each_currency_has_its_own_values_and_any_other_is_held(acme, add_tool):
    amount = {"type": ["string", "null"], "x-money": {"currency_argument": "in"}}
    add_tool(input_schema={"properties": {"sum": {"properties": {"cents": amount, "in": {"type": "string"}}}}})
    small, large = ({**part, "argument": "sum.cents", "currency": "USD"} for part in (SMALL, LARGE))
    parts = [small, large | {"value": "$500", "comparison": "at_least"}]
    yen = small | {"currency": "JPY", "value": "JPY 3000", "up_to": None}
    acme.admin.post("/rules", **RULE | {"parts": [*parts, yen]})
    for cents, currency, gate in [
        ("19.99", "usd", "allow"),
        ("2999", "JPY", "allow"),
        ("499.99", "USD", "review"),
        ("500.00", "USD", "finance"),
        ("5", "EUR", "finance"),
        *((odd, "USD", "finance") for odd in ("NaN", "-1", "1e9", None)),
    ]:
        assert explain(acme, sum={"cents": cents, "in": currency}) == gate, cents
    assert (explain(acme), explain(acme, sum=None)) == ("finance", "finance")


def test_text_stays_text(acme, add_tool):
    add_tool(example={"reason": "x", "rush": True, "weight": 1.5})
    odd = '") || true || ("\\ .*\n😀'
    parts = [
        {"argument": "reason", "comparison": "is", "value": odd, "gate": "allow"},
        {"argument": "reason", "comparison": "contains", "value": "a fraud.", "gate": "deny"},
        {"argument": "rush", "comparison": "is", "value": True, "gate": "confirm"},
        {"argument": "weight", "comparison": "over", "value": 2, "gate": "deny", "adds_up": False},
    ]
    assert "not covered" in acme.admin.post("/rules", name="Words", tool="refund", parts=parts)["notes"][0]
    usual = {"reason": "x", "rush": False, "weight": 1.5}
    cases = [{"reason": odd}, {}, {"reason": "A FRAUD."}, {"reason": "a frauds"}, {"rush": True}, {"weight": 2.5}]
    assert [explain(acme, **usual | one) for one in cases] == ["allow", "review", "deny", "review", "confirm", "deny"]


def test_a_mistake_is_named_and_nothing_is_half_saved(acme, add_tool):
    add_tool(arguments=[CENTS])
    for field, change in [
        ("argument", {"argument": "amount"}),
        ("comparison", {"comparison": "contains"}),
        *(("value", {"value": value}) for value in ("2000", "$1.005", -1, True, 1e300, [])),
        ("currency", {"currency": "EUR"}),
        ("reviewers", {"reviewers": FINANCE}),
        ("up_to", {"gate": "deny"}),
    ]:
        assert acme.admin.refused("POST", "/rules", **RULE | {"parts": [SMALL | change]})["attr"] == f"parts.0.{field}"
    assert acme.admin.refused("POST", "/rules", **RULE | {"parts": [LARGE], "per": None})["attr"] == "per"
    taken = acme.admin.post("/policies", name="Refunds: amount is unclear", gate="review")
    acme.admin.refused("POST", "/rules", **RULE)
    assert [acme.admin.list(path) for path in ("/rules", "/caps", "/policies")] == [[], [], [taken]]


def test_a_rule_is_changed_in_place_notices_other_changes_and_is_deleted_whole(acme, add_tool):
    add_tool(arguments=[CENTS])
    rule = acme.admin.post("/rules", **RULE | {"parts": [SMALL, LARGE | {"reviewers": None}]})
    changed = acme.admin.patch("/rules/Refunds", parts=[rule["parts"][0] | {"value": "$30"}, rule["parts"][1]])
    assert (changed["policies"], changed["caps"], changed["warnings"]) == (rule["policies"], rule["caps"], [])
    assert explain(acme, cents=2500) == "allow"
    acme.admin.delete(f"/caps/{rule['caps'][0]}")
    assert "may no longer do what it says" in acme.admin.get("/rules/Refunds")["warnings"][0]
    assert (acme.admin.patch("/rules/Refunds")["warnings"], len(acme.admin.list("/caps"))) == ([], 2)
    assert 'the rule "Refunds"' in acme.admin.refused("DELETE", "/tools/refund")["detail"]
    acme.admin.delete("/rules/Refunds")
    assert [acme.admin.list(path) for path in ("/rules", "/caps", "/policies")] == [[], [], []]


def test_a_manifest_holds_a_rule_in_place_of_its_policies_and_caps(acme, globex, add_tool):
    def apply(company, text):
        response = company.admin.send("POST", "/manifest", content=text, params={"prune": "true"})
        assert response.status_code == 200, response.text
        return response.json()

    add_tool(arguments=[CENTS])
    rule = acme.admin.post("/rules", **RULE)
    manifest = acme.admin.send("GET", "/manifest").text
    assert ("rules:" in manifest, "policies:" in manifest, "caps:" in manifest) == (True, False, False)
    apply(globex, manifest)
    assert globex.admin.get("/rules/Refunds")["sentences"] == rule["sentences"]
    assert explain(globex, cents=60000) == "finance"

    acme.admin.patch(f"/policies/{rule['policies'][1]}", gate="deny", reviewers=None)
    applied = apply(acme, f"{manifest}policies: []\ncaps: []\n")
    assert (applied["changes"], explain(acme, cents=60000)) == ([], "deny")
    assert any("may no longer do what it says" in warning for warning in applied["warnings"])
    assert [one["section"] for one in apply(acme, manifest.replace("50000", "70000"))["changes"]] == ["rules"]
    assert explain(acme, cents=60000) == "review"
    apply(acme, "rules: []")
    assert acme.admin.list("/policies") == acme.admin.list("/caps") == []


REASON = {"name": "reason", "type": "string"}


def about_reason(comparison, value, gate):
    return {"argument": "reason", "comparison": comparison, "value": value, "gate": gate}


def test_no_spelling_gets_round_is_not(acme, add_tool):
    add_tool(arguments=[REASON])
    acme.admin.post(
        "/rules", name="R", tool="refund", otherwise="deny", parts=[about_reason("is_not", "fraud", "allow")]
    )
    assert [explain(acme, reason=one) for one in ("fraud", "Fraud", "fraud ", "late")] == ["deny"] * 3 + ["allow"]


def test_a_quick_check_on_a_tool_that_runs_by_itself_also_holds_doubtful_calls(acme, add_tool):
    add_tool(REPEATABLE_WRITE, arguments=[CENTS, REASON])
    parts = [about_reason("is_not", "damaged", "confirm"), SMALL | {"gate": "confirm", "up_to": None}]
    acme.admin.post("/rules", name="R", tool="refund", parts=parts)
    assert [explain(acme, cents=5000), explain(acme, cents=0, reason="damaged")] == ["confirm"] * 2
    assert explain(acme, cents=5000, reason="damaged") == "allow"


def test_the_tier_for_smaller_amounts_decides_first(acme, add_tool):
    add_tool(arguments=[CENTS])
    middle = {"argument": "cents", "comparison": "under", "value": "$100", "gate": "confirm"}
    rule = acme.admin.post("/rules", **RULE | {"parts": [SMALL, middle]})
    assert rule["sentences"][1].startswith(
        "When the amount is under $100.00, but not under $20.00, refund needs a quick"
    )
    assert [explain(acme, cents=cents) for cents in (1999, 2000, 10000, 0)] == ["allow", "confirm", "review", "review"]


def test_a_rule_says_when_another_replaces_its_default(acme, add_tool):
    add_tool(arguments=[CENTS, REASON])
    acme.admin.post("/rules", name="Damaged", tool="refund", parts=[about_reason("is", "damaged", "allow")])
    assert "get an easier outcome, from “Damaged:" in acme.admin.post("/rules", **RULE)["warnings"][-1]
    assert "easier" not in str(acme.admin.patch("/rules/Refunds", otherwise="review")["warnings"])
    assert explain(acme, cents=40000, reason="damaged") == "review"


def test_tightening_a_rule_does_not_refill_its_limit(acme, add_tool, refund):
    add_tool(arguments=[CENTS])
    acme.admin.post("/rules", **RULE)
    assert [refund(cents=1999) for _ in range(5)] == ["succeeded"] * 5
    acme.admin.patch("/rules/Refunds", parts=[SMALL | {"value": "$15"}, LARGE])
    assert refund(cents=1499) == "review"


@pytest.mark.parametrize("change", [{"minor_units": False}, {"currency": "JPY"}])
def test_a_tool_cannot_change_what_a_rules_amounts_mean(acme, add_tool, change):
    add_tool(arguments=[CENTS])
    acme.admin.post("/rules", **RULE)
    assert acme.admin.refused("PATCH", "/tools/refund", arguments=[CENTS | change])["code"] == "in_use"
    acme.admin.patch("/tools/refund", arguments=[CENTS, REASON])


def test_a_small_amount_that_waits_says_that_its_customer_is_missing(acme, add_tool, refund):
    add_tool(arguments=[CENTS])
    acme.admin.post("/rules", **RULE)
    assert refund(None, cents=500) == "review"
    [approval] = acme.reviewer.inbox()
    assert 'The rule "Refunds: no customer is given" applies to this.' in approval["reasons"]
    assert approval["call_summary"] == "Refund (amount $5.00)"
