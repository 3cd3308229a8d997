"""Evaluates a grant: its `when` condition, and the arguments that it sets from the run's context with `bind`."""

from collections.abc import Mapping
from typing import Any

from retinue.core import cel, jsontext
from retinue.gate.facts import Facts
from retinue.gate.rules import Gate, Rule
from retinue.gate.terms import GrantTerms, copy_terms

GRANT = "grant"
GRANT_RESTRICTIONS = ("when", "bind", "result_when", "hide")
GRANT_TERMS = (*GRANT_RESTRICTIONS, "any_destination")


def evaluate_grant(grant: GrantTerms, facts: Facts) -> tuple[Rule, ...]:
    """Return the grant's rule for this call. A grant with no terms adds no rule."""
    if not copy_terms(grant, GRANT_TERMS):
        return ()
    objection = _find_objection(grant, facts)
    return (make_grant_rule(grant, Gate.DENY if objection else Gate.ALLOW, objection or "The grant covers the call."),)


def make_grant_rule(grant: GrantTerms, gate: Gate, reason: str) -> Rule:
    terms = copy_terms(grant, GRANT_TERMS)
    return Rule(GRANT, gate, reason, {"grant": grant.id, "version": grant.version, "terms": terms})


def make_no_grant_rule(tool_name: str) -> Rule:
    return Rule("no_grant", Gate.DENY, f"This agent has no grant for {tool_name}.")


def make_unknown_tool_rule(tool_name: str) -> Rule:
    return Rule("no_grant", Gate.DENY, f"This agent has no tool named {tool_name}.")


@cel.shared_cost_limit()
def evaluate_bindings(bind: Mapping[str, str], context: Facts) -> dict[str, Any]:
    """Return the arguments that a grant sets. Raises ValueError, with a message that does not quote the context."""
    values = {}
    for name, expression in bind.items():
        try:
            values[name] = cel.evaluate_json(expression, {"context": context})
        except ValueError:
            values[name] = None
        if values[name] in (None, ""):  # Many systems would read an empty value as "all of them".
            raise ValueError(f"The grant sets `{name}` from the run's context, but the context has no value for it.")
    return values


def _find_objection(grant: GrantTerms, facts: Facts) -> str | None:
    try:
        bound = evaluate_bindings(grant.bind, facts["context"])
    except ValueError as error:
        return str(error)
    for name, value in bound.items():
        # Compared as JSON, where true is not 1. Some servers would take `Customer` for `customer`.
        is_kept = jsontext.encode(facts["args"].get(name), sort_keys=True) == jsontext.encode(value, sort_keys=True)
        if not is_kept or any(other not in bound and other.casefold() == name.casefold() for other in facts["args"]):
            return f"The grant sets `{name}` from the run's context, so the call cannot give another value."
    if grant.when and not (holds := cel.evaluate(grant.when, facts, bool)):
        finding = "is false" if holds is False else "could not be checked"
        return f"The grant covers only calls where `{grant.when}`, which {finding} for this call."
    return None
