"""The cost of a CEL expression is bounded when it is saved and when it runs."""

import pytest

from retinue.agents.models import Policy
from retinue.core import cel
from retinue.core.scope import tenant_scope
from retinue.demo.fake_model import calls
from retinue.gate import evaluation
from retinue.gate.effects import Effects
from retinue.gate.terms import PolicyTerms
from tests.support.cast import ALLOWED_WRITE, REVIEWED_WRITE

NESTED = "[0,1,2,3,4,5,6,7,8,9].map(a," * 8 + "1" + ")" * 8 + ".size() > 0"
COSTLY = {
    "nested loops": NESTED,
    "nested loops over arguments": "args.l.all(a," * 8 + "true" + ")" * 8,
    "a growing string": "['aaaaaaaa']" + ".map(a, a+a+a+a+a+a+a+a+a+a)" * 8 + " == []",
    "a growing list": "[[1]]" + ".map(a, a+a+a+a+a+a+a+a+a+a)" * 8 + " == []",
    "a growing tree": "[1]" + ".map(a, [a,a,a,a,a,a,a,a,a,a])" * 8 + " == []",
    "a growing type": "[1]" + ".map(a, {type(a): type(a)})" * 20 + " == []",
    "a large pattern": r"args.l.exists(a, a.matches('\\pL{100}'))",
}
LARGE = {"l": list(range(9000)), "s": "a" * 500_000, "p": r"\pL{100}", "n": 5, "mail": "ann@b.test"}


@pytest.mark.parametrize("expression", COSTLY.values(), ids=COSTLY)
def test_a_costly_expression_is_not_saved_and_a_stored_one_is_not_run(expression):
    with pytest.raises(ValueError, match="too much time or memory"):
        cel.check(expression, bool)
    assert cel.evaluate(expression, {"args": {"l": ["a"] * 10}}, bool) is None


def test_every_kind_of_rule_refuses_a_costly_expression(acme, support):
    cap = {"name": "c", "tools": ["issue_refund"], "amount": "1", "max": 1, "window_seconds": 9, "gate": "deny"}
    grant = acme.admin.list("/agents/support/grants")[0]
    for method, path, body in [
        ("POST", "/policies", {"name": "p", "gate": "deny", "when": NESTED}),
        ("POST", "/caps", cap | {"per": NESTED}),
        ("PATCH", f"/agents/support/grants/{grant['id']}", {"result_when": NESTED}),
        ("PATCH", "/agents/support", {"memory_subject": NESTED}),
        ("PATCH", "/tools/issue_refund", {"describe": f"string({NESTED})"}),
        ("POST", "/runs", {"agent": "support", "input": "Hi", "confirmed": [{"tool": "issue_refund", "when": NESTED}]}),
    ]:
        assert "too much time or memory" in acme.founder.refused(method, path, **body)["detail"]


@pytest.mark.parametrize(
    ("expression", "answer"),
    [
        ("args.l.map(x, x).size() > 0", None),
        ("args.l.all(x, args.s.size() > 0)", None),
        ("[args.s].map(a, a+a+a+a+a+a+a+a).map(a, a+a+a+a+a+a+a+a).size() > 0", None),
        ("args.s.matches('[ab]*a[ab]{500}c')", None),
        ("args.mail.matches(args.p)", None),
        ("args.l.all(x, x >= 0) && args.n == 5 && args.s.contains('aa')", True),
        ("args.s.matches('secret|password')", False),
        ("['a.test', 'b.test'].exists(domain, args.mail.matches('^[a-z.]{1,64}@' + domain + '$'))", True),
        ("[1].all(args, args == 1 && .args.n == 5) && 'n' in args && args.size() == 5", True),
    ],
)
def test_large_arguments_stop_only_an_expression_that_they_make_costly(expression, answer):
    cel.check(expression, bool)
    assert cel.evaluate(expression, {"args": LARGE}, bool) is answer


@pytest.mark.parametrize(
    ("kind", "terms", "verdict"),
    [
        (REVIEWED_WRITE, {"gate": "allow", "loosens": True}, "review"),
        (REVIEWED_WRITE, {"gate": "confirm", "loosens": True}, "review"),
        (ALLOWED_WRITE, {"gate": "review", "loosens": True}, "review"),
        (ALLOWED_WRITE, {"gate": "deny"}, "deny"),
    ],
)
def test_a_stored_policy_past_the_bound_never_loosens(acme, service, plays, kind, terms, verdict):
    acme.agent(acme.tool(service.url, kind=kind))
    acme.admin.post("/policies", name="p", tool="act", **terms)
    with tenant_scope(acme.id):
        Policy.objects.update(when="['aaaaaaaa']" + ".map(a, a+a+a+a+a+a+a+a+a+a)" * 7 + ".size() == 1")
    assert ([call["gate"] for call in plays(calls("act")).calls()], service.received) == ([verdict], [])


def test_the_policies_of_one_call_share_a_limit():
    def gates_under(count):
        policies = [PolicyTerms(id="pol", name="p", gate="deny", when="args.s.contains(args.t)")] * count
        facts = {"args": {"s": "a" * 100_000, "t": "b" * 10_000}}
        return {
            rule.gate
            for rule in evaluation.evaluate_policies(
                Effects("low", "read", True, True, ""), "autonomous", policies, facts
            )
        }

    assert (gates_under(100), gates_under(3)) == ({"allow", "deny"}, {"allow"})


@pytest.mark.parametrize(
    "expression",
    [
        r"!args.body.matches('\\p{Han}')",
        r"!args.body.matches('(?i)(password|secret|api[_-]?key|confidential|internal only|\\b\\d{13,19}\\b)')",
        r"args.to.all(a, a.matches('^[a-zA-Z0-9._%+-]{1,64}@[a-zA-Z0-9.-]{1,255}\\.[a-z]{2,63}$'))",
        "args.to.all(a, context.domains.exists(d, a.matches('@' + d + '$')))",
        r"args.name.matches('^\\p{L}{2,20}$')",
        r"args.name.matches('^[\\p{L} ]{1,50}$')",
    ],
)
def test_ordinary_regular_expressions_are_saved_and_run(expression):
    cel.check(expression, bool)
    args = {"body": "hello " * 30_000, "to": ["ann@b.test"] * 20, "name": "Renée"}
    assert cel.evaluate(expression, {"args": args, "context": {"domains": ["a.test", "b.test"]}}, bool) is True
