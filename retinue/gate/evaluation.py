"""Turns a call's facts and the agents' rules into a verdict.

The order is: the grant, the default gate for the tool's risk, policies, and the agent's autonomy. The pipeline then
adds the rules that need stored state, such as caps and repeats.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from retinue.core import cel
from retinue.gate.effects import Effects, Risk
from retinue.gate.facts import Facts, replace_agent, replace_effects
from retinue.gate.grant_rules import evaluate_grant, make_no_grant_rule
from retinue.gate.rules import AUTONOMY, CONFIRMED, DEFAULT_GATE, POLICY, Gate, Rule, Verdict
from retinue.gate.terms import AgentTerms, CallTerms, PolicyTerms, copy_terms

_KINDS_OF_CALL = ("read", "write that can be reversed", "write that cannot be reversed")
_DEFAULT_GATE: dict[str, tuple[Gate, Gate, Gate]] = {
    Risk.LOW: (Gate.ALLOW, Gate.ALLOW, Gate.CONFIRM),
    Risk.MEDIUM: (Gate.ALLOW, Gate.CONFIRM, Gate.REVIEW),
    Risk.HIGH: (Gate.REVIEW, Gate.REVIEW, Gate.REVIEW),
}
_RULE_FOR_WRITES = {
    "read_only": Rule(AUTONOMY, Gate.PROPOSE, "This agent is read-only, so its writes are only proposals."),
    "supervised": Rule(AUTONOMY, Gate.CONFIRM, "This agent is supervised, so a person must approve every write."),
}
_POLICY_TERMS = ("when", "loosens", "reviewers", "expires_in_seconds")
_WHAT_A_POLICY_DOES: dict[str, str] = {
    Gate.ALLOW: "allows the call",
    Gate.CONFIRM: "asks for a confirmation",
    Gate.REVIEW: "asks for a review",
    Gate.DENY: "forbids the call",
}
OWN_INSTRUCTIONS = Rule("own_instructions", Gate.REVIEW, "A change to an agent's instructions is always reviewed.")
_DELEGATED_INSTRUCTIONS = Rule(
    "own_instructions", Gate.DENY, "A run that another agent started cannot change an agent's instructions."
)


def evaluate(given: CallTerms, facts: Facts, *, awaits_preview: bool = False) -> Verdict:
    """Return the verdict on a call. The call must pass the rules of the calling agent and of each delegating agent.

    With `awaits_preview`, policies that read the preview are left out, so only a denial is final.
    """
    (caller, *delegators), effects = given.agents, given.effects
    facts = replace_effects(facts, effects)
    rules = _evaluate_for_agent(caller, effects, facts, awaits_preview)
    if given.changes_instructions:
        rules.append(_DELEGATED_INSTRUCTIONS if delegators else OWN_INSTRUCTIONS)
    for agent in delegators:
        delegator_rules = _evaluate_for_agent(agent, effects, replace_agent(facts, agent), awaits_preview)
        rules += [_attribute_to(agent, rule) for rule in delegator_rules if rule not in rules]
    return Verdict(tuple(rules), effects, tuple(agent.grant for agent in given.agents if agent.grant and caller.grant))


def get_default_rule(effects: Effects) -> Rule:
    kind = 0 if not effects.writes else 1 if effects.reversible else 2
    reason = f"The call is a {effects.risk}-risk {_KINDS_OF_CALL[kind]}."
    return Rule(DEFAULT_GATE, _DEFAULT_GATE[effects.risk][kind], reason)


@cel.shared_cost_limit()
def evaluate_policies(effects: Effects, autonomy: str, policies: Sequence[PolicyTerms], facts: Facts) -> list[Rule]:
    """Return the rules for a call that its grant covers. A matching policy that `loosens` replaces the default gate."""
    rules = [rule for policy in policies if (rule := _evaluate_policy(policy, facts))]
    if not any(rule.details["terms"]["loosens"] for rule in rules):
        rules.insert(0, get_default_rule(effects))
    return [*rules, _RULE_FOR_WRITES[autonomy]] if effects.writes and autonomy in _RULE_FOR_WRITES else rules


@cel.shared_cost_limit()
def find_confirmation(verdict: Verdict, tool_id: str, facts: Facts, unused: Mapping[int, Facts]) -> int | None:
    """Return the index of the entry in a run's `confirmed` that answers this verdict, if there is one.

    Only the default gate's `confirm` can be answered in advance.
    """
    if [(rule.kind, rule.gate) for rule in verdict.rules if rule.gate != Gate.ALLOW] != [(DEFAULT_GATE, Gate.CONFIRM)]:
        return None
    facts = replace_effects(facts, verdict.effects)
    fitting = [
        index
        for index, given in unused.items()
        if given["tool"] == tool_id and cel.evaluate(given.get("when") or "true", facts, bool)
    ]
    # Prefer an entry with a condition, which leaves the unconditional ones for other calls.
    return min(fitting, key=lambda index: not unused[index].get("when"), default=None)


def mark_confirmed(verdict: Verdict) -> Verdict:
    answered = Rule(CONFIRMED, Gate.ALLOW, "Whoever started the run confirmed this call in advance.")
    return replace(verdict, rules=tuple(answered if rule.kind == DEFAULT_GATE else rule for rule in verdict.rules))


def _evaluate_for_agent(agent: AgentTerms, effects: Effects, facts: Facts, awaits_preview: bool) -> list[Rule]:
    if agent.grant is None:
        return [make_no_grant_rule(facts["tool"]["name"])]
    rules = list(evaluate_grant(agent.grant, facts))
    if any(rule.gate == Gate.DENY for rule in rules):
        return rules
    policies = [policy for policy in agent.policies if not (awaits_preview and cel.reads(policy.when, "preview"))]
    return rules + evaluate_policies(effects, agent.autonomy, policies, facts)


def _evaluate_policy(policy: PolicyTerms, facts: Facts) -> Rule | None:
    """Return the policy's rule if it matches. A condition that fails to evaluate can tighten, but never loosen."""
    holds = cel.evaluate(policy.when, facts, bool) if policy.when else True
    if holds is False or (holds is None and policy.gate == Gate.ALLOW):
        return None
    caveat = "" if holds else ", since its condition could not be checked for this call"
    terms = copy_terms(policy, _POLICY_TERMS) | {"loosens": policy.loosens and bool(holds)}
    details = {"policy": policy.id, "name": policy.name, "version": policy.version, "terms": terms}
    reason = f'The policy "{policy.name}" {_WHAT_A_POLICY_DOES[policy.gate]}{caveat}.'
    return Rule(POLICY, Gate(policy.gate), reason, details)


def _attribute_to(agent: AgentTerms, rule: Rule) -> Rule:
    reason = f"For {agent.name}, whose run led to this one: {rule.reason}"
    return replace(rule, reason=reason, details={**rule.details, "agent": agent.id})
