"""The gate's rules as tables. No database, server or model is involved."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retinue.gate.effects import Effects
from retinue.gate.evaluation import evaluate, evaluate_policies, find_confirmation, mark_confirmed
from retinue.gate.facts import build_facts
from retinue.gate.reviewers import count_votes_needed
from retinue.gate.rules import Verdict, is_stricter
from retinue.gate.terms import AgentTerms, CallTerms, GrantTerms, PolicyTerms

READ, REVERSIBLE, IRREVERSIBLE = ("read", False), ("write", True), ("write", False)
FINANCE, LEGAL = {"group": "finance", "count": 2}, {"group": "legal", "count": 1}


def grant(**terms):
    return GrantTerms(id="grant", **terms)


def policy(gate, when=None, **terms):
    return PolicyTerms(id="pol", name="p", gate=gate, when=when, **terms)


def agent(*policies, name="support", autonomy="autonomous", has_grant=True, **terms):
    return AgentTerms(f"agt_{name}", name, autonomy, grant(**terms) if has_grant else None, policies)


def facts_of(effects, **arguments):
    return build_facts(agent(), "refund", effects, arguments=arguments, context={"customer": "C-1"}, call_id="call")


def ask(*agents, risk="low", kind=REVERSIBLE, arguments=None, changes_instructions=False, **options):
    effects = Effects(risk, *kind, idempotent=False, summary="")
    return evaluate(
        CallTerms(agents, effects, changes_instructions), facts_of(effects, **arguments or {"cents": 5}), **options
    )


def decision(verdict):
    return verdict.gate, verdict.deciding_rule.kind


@pytest.mark.parametrize(
    ("risk", "gates"),
    [("low", "allow allow confirm"), ("medium", "allow confirm review"), ("high", "review review review")],
)
def test_the_default_gate_follows_from_risk_and_side_effects(risk, gates):
    assert [ask(agent(), risk=risk, kind=kind).gate for kind in (READ, REVERSIBLE, IRREVERSIBLE)] == gates.split()


@pytest.mark.parametrize(
    ("terms", "arguments", "expected"),
    [
        ({"has_grant": False}, {"cents": 5}, ("deny", "no_grant")),
        ({"when": "args.cents < 9"}, {"cents": 5}, ("allow", "default_gate")),
        ({"when": "args.cents < 9"}, {"cents": 9}, ("deny", "grant")),
        ({"when": "args.absent < 9"}, {"cents": 5}, ("deny", "grant")),
        ({"when": "args.cents"}, {"cents": 5}, ("deny", "grant")),
        ({"bind": {"who": "context.customer"}}, {"who": "C-1"}, ("allow", "default_gate")),
        ({"bind": {"who": "context.customer"}}, {"who": "C-2"}, ("deny", "grant")),
        ({"bind": {"who": "context.customer"}}, {"who": "C-1", "Who": "C-2"}, ("deny", "grant")),
        ({"bind": {"who": "context.absent"}}, {"who": None}, ("deny", "grant")),
        ({"bind": {"who": '""'}}, {"who": ""}, ("deny", "grant")),
        ({"bind": {"who": "true"}}, {"who": 1}, ("deny", "grant")),
    ],
)
def test_a_grant_covers_only_the_calls_that_meet_its_terms(terms, arguments, expected):
    assert decision(ask(agent(**terms), arguments=arguments)) == expected


@pytest.mark.parametrize(
    ("risk", "policies", "expected"),
    [
        ("low", [policy("review")], ("review", "policy")),
        ("low", [policy("deny", "args.cents > 9")], ("allow", "default_gate")),
        ("low", [policy("confirm"), policy("deny"), policy("review")], ("deny", "policy")),
        ("low", [policy("deny", "args.absent > 9")], ("deny", "policy")),
        ("high", [policy("confirm")], ("review", "default_gate")),
        ("high", [policy("allow", "args.cents < 9", loosens=True)], ("allow", "policy")),
        ("high", [policy("allow", "args.cents > 9", loosens=True)], ("review", "default_gate")),
        ("high", [policy("allow", "args.absent < 9", loosens=True)], ("review", "default_gate")),
        ("high", [policy("confirm", "args.absent < 9", loosens=True)], ("review", "default_gate")),
        ("high", [policy("allow", loosens=True), policy("confirm")], ("confirm", "policy")),
    ],
)
def test_a_policy_tightens_the_default_unless_it_loosens(risk, policies, expected):
    assert decision(ask(agent(*policies), risk=risk)) == expected


@pytest.mark.parametrize(
    ("autonomy", "kind", "gate"),
    [
        ("read_only", READ, "allow"),
        ("read_only", REVERSIBLE, "propose"),
        ("supervised", READ, "allow"),
        ("supervised", REVERSIBLE, "confirm"),
        ("autonomous", REVERSIBLE, "allow"),
    ],
)
def test_autonomy_holds_writes_back_whatever_a_policy_loosens(autonomy, kind, gate):
    assert ask(agent(policy("allow", loosens=True), autonomy=autonomy), kind=kind).gate == gate


@pytest.mark.parametrize(
    ("delegator", "gate"),
    [
        (agent(policy("allow", loosens=True), name="lead"), "allow"),
        (agent(name="lead"), "review"),
        (agent(name="lead", has_grant=False), "deny"),
        (agent(name="lead", when="args.cents > 9"), "deny"),
        (agent(name="lead", autonomy="read_only"), "propose"),
        (agent(policy("deny", 'agent.name == "lead"'), name="lead"), "deny"),
    ],
)
def test_a_call_must_also_pass_the_rules_of_each_delegating_agent(delegator, gate):
    verdict = ask(agent(policy("allow", loosens=True)), delegator, risk="high")
    assert (verdict.gate, verdict.deciding_rule.details.get("agent")) == (gate, None if gate == "allow" else "agt_lead")


@pytest.mark.parametrize(("agents", "gate"), [([agent()], "review"), ([agent(), agent(name="lead")], "deny")])
def test_a_change_of_instructions_is_reviewed_and_never_delegated(agents, gate):
    assert decision(ask(*agents, changes_instructions=True)) == (gate, "own_instructions")


@pytest.mark.parametrize(("awaits_preview", "gate"), [(True, "allow"), (False, "deny")])
def test_a_policy_that_reads_the_preview_waits_for_it(awaits_preview, gate):
    assert ask(agent(policy("deny", "preview.paid < 1")), awaits_preview=awaits_preview).gate == gate


@pytest.mark.parametrize(
    ("gate", "votes", "is_enough"),
    [
        ("review", {"finance": 2, "legal": 1}, True),
        ("review", {"finance": 1, "legal": 1}, False),
        ("review", {"finance": 3}, False),
        ("confirm", {"finance": 2, "legal": 1}, False),
    ],
)
def test_every_matching_policy_gets_its_reviewers(gate, votes, is_enough):
    verdict = ask(agent(policy("review", reviewers=FINANCE), policy("confirm", reviewers=LEGAL)))
    assert (verdict.is_satisfied_by(gate, votes), count_votes_needed(verdict.reviewers)) == (is_enough, 3)


@pytest.mark.parametrize(
    ("policies", "risk", "confirmed", "used"),
    [
        ([], "medium", [{"tool": "ours"}], 0),
        ([], "medium", [{"tool": "other"}], None),
        ([], "medium", [{"tool": "ours", "when": "args.cents > 9"}], None),
        ([], "medium", [{"tool": "ours"}, {"tool": "ours", "when": "args.cents < 9"}], 1),
        ([], "high", [{"tool": "ours"}], None),
        ([policy("confirm")], "medium", [{"tool": "ours"}], None),
    ],
)
def test_only_the_default_gates_confirm_can_be_answered_in_advance(policies, risk, confirmed, used):
    verdict = ask(agent(*policies), risk=risk)
    assert find_confirmation(verdict, "ours", facts_of(verdict.effects, cents=5), dict(enumerate(confirmed))) == used
    assert used is None or decision(mark_confirmed(verdict)) == ("allow", "confirmed")


HOLDS, FAILS = ["args.cents > 0", None], ["args.cents < 0"]
ERRORS = ["args.absent > 0", "args.cents / 0 == 1", "args.cents", "preview.paid > 0"]
EFFECTS = st.builds(
    Effects,
    st.sampled_from(["low", "medium", "high"]),
    st.sampled_from(["read", "write"]),
    st.booleans(),
    st.booleans(),
    st.just(""),
)


def policies(conditions):
    return st.builds(
        PolicyTerms,
        id=st.just("pol"),
        name=st.just("p"),
        gate=st.sampled_from(["allow", "confirm", "review", "deny"]),
        when=st.sampled_from(conditions),
        loosens=st.booleans(),
    )


@given(
    EFFECTS,
    st.sampled_from(["read_only", "supervised", "autonomous"]),
    st.lists(policies(HOLDS + FAILS + ERRORS), max_size=6),
    st.data(),
)
@settings(max_examples=500)
def test_only_a_loosening_policy_that_holds_ever_lowers_a_verdict(effects, autonomy, some, data):
    def gate_under(applying):
        return Verdict(tuple(evaluate_policies(effects, autonomy, applying, {"args": {"cents": 5}})), effects).gate

    assert gate_under(data.draw(st.permutations(some))) == gate_under(some)
    for index, policy in enumerate(some):
        if is_stricter(gate_under(some[:index] + some[index + 1 :]), than=gate_under(some)):
            assert policy.loosens
            assert policy.when in HOLDS
        if not policy.loosens and policy.when not in FAILS:
            assert not is_stricter(policy.gate, than=gate_under(some))
    if effects.writes and autonomy != "autonomous":
        assert gate_under(some) != "allow"
