"""The gate: may this agent make this call, and who must agree first? It reads everything live."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from retinue.agents import caps, grants, policies
from retinue.agents.models import Agent, Autonomy, Policy
from retinue.agents.rules import AUTONOMY, CONFIRMED, DEFAULT_GATE, Gate, Rule, Verdict
from retinue.core import cel
from retinue.tools.models import Effects, Risk, ToolVersion

Facts = Mapping[str, Any]

_KINDS_OF_CALL = ("read", "write that can be reversed", "write that cannot be reversed")
_DEFAULT_GATE: dict[str, tuple[Gate, Gate, Gate]] = {
    Risk.LOW: (Gate.ALLOW, Gate.ALLOW, Gate.CONFIRM),
    Risk.MEDIUM: (Gate.ALLOW, Gate.CONFIRM, Gate.REVIEW),
    Risk.HIGH: (Gate.REVIEW, Gate.REVIEW, Gate.REVIEW),
}
_FOR_WRITES: dict[str, Rule] = {
    Autonomy.READ_ONLY: Rule(AUTONOMY, Gate.PROPOSE, "This agent is read-only, so its writes are only proposals."),
    Autonomy.SUPERVISED: Rule(AUTONOMY, Gate.CONFIRM, "This agent is supervised, so a person sees every write."),
}
OWN_INSTRUCTIONS = Rule("own_instructions", Gate.REVIEW, "A change to an agent's instructions is always reviewed.")
_ANOTHERS_INSTRUCTIONS = Rule(
    "own_instructions", Gate.DENY, "No instructions change in a run that another agent began."
)


def judge(
    agent: Agent, version: ToolVersion, facts: Facts, *, lenders: Sequence[Agent] = (), awaits_preview: bool = False
) -> Verdict:
    """The grant, the default gate, policies and autonomy. Caps follow, in `with_caps`.

    The call must also pass for each of the `lenders`, whose runs led to this one, as if that agent had made it.
    While the preview is awaited, the policies that read it are left out, and so only a denial is final.
    """
    verdict = _judge_alone(agent, version, facts, awaits_preview)
    if (version.builtin or {}).get("changes_its_agent"):
        verdict = verdict.plus(_ANOTHERS_INSTRUCTIONS if lenders else OWN_INSTRUCTIONS)
    for lender in lenders:
        theirs = _judge_alone(lender, version, {**facts, "agent": agent_facts(lender)}, awaits_preview)
        added = [_as_lent(rule, lender) for rule in theirs.rules if rule not in verdict.rules]
        verdict = replace(verdict.plus(*added), lent_grants=(*verdict.lent_grants, *filter(None, [theirs.grant])))
    return verdict


def _as_lent(rule: Rule, lender: Agent) -> Rule:
    reason = f"For {lender.name}, whose run led to this one: {rule.reason}"
    return replace(rule, reason=reason, details={**rule.details, "agent": lender.id})


def _judge_alone(agent: Agent, version: ToolVersion, facts: Facts, awaits_preview: bool) -> Verdict:
    if (grant := grants.grant_for(agent, version.tool_id)) is None:
        return Verdict((grants.lack_of_grant(version.name),), version.effects)
    effects = grant.content_object.effects_of(version)
    facts = {**facts, "tool": tool_facts(version, effects)}
    verdict = Verdict(grants.rules_of(grant, facts), effects, grant.content_object, grant)
    if verdict.rules and verdict.gate == Gate.DENY:
        return verdict
    applying = policies.policies_for(agent.id, version.tool_id)
    applying = [policy for policy in applying if not (awaits_preview and cel.reads(policy.when, "preview"))]
    return verdict.plus(*weigh(effects, agent.autonomy, applying, facts))


@cel.sharing_a_limit()
def weigh(effects: Effects, autonomy: str, applying: Sequence[Policy], facts: Facts) -> list[Rule]:
    """The rules for a call that its grant covers. It touches no database."""
    kind = 0 if not effects.writes else 1 if effects.reversible else 2
    default = Rule(
        DEFAULT_GATE, _DEFAULT_GATE[effects.risk][kind], f"It is a {effects.risk}-risk {_KINDS_OF_CALL[kind]}."
    )
    matching = [rule for policy in applying if (rule := policies.rule_of(policy, facts))]
    rules = matching if any(rule.details["terms"]["loosens"] for rule in matching) else [default, *matching]
    return [*rules, _FOR_WRITES[autonomy]] if effects.writes and autonomy in _FOR_WRITES else rules


@cel.sharing_a_limit()
def with_caps(
    verdict: Verdict, version: ToolVersion, facts: Facts, *, reserve_for: str | None, awaits_preview: bool = False
) -> Verdict:
    """Reserves that call's shares, and may then raise Busy. With None, it only looks."""
    if verdict.gate == Gate.DENY:
        return verdict
    if verdict.gate == Gate.PROPOSE:  # What will not be sent takes no share.
        reserve_for = None
    facts = {**facts, "tool": tool_facts(version, verdict.effects)}
    on_tool = caps.caps_on(version.tool_id, to_reserve=bool(reserve_for))
    applying = [cap for cap in on_tool if not (awaits_preview and caps.reads_preview(cap))]
    return verdict.plus(*caps.rules_for(applying, facts, reserve_for=reserve_for))


@cel.sharing_a_limit()
def confirmation_for(
    verdict: Verdict, version: ToolVersion, facts: Facts, unused: Mapping[int, Mapping[str, Any]]
) -> int | None:
    """Which of a run's `confirmed` answers this verdict. Only the default gate's `confirm` can be so answered."""
    asking = [(rule.kind, rule.gate) for rule in verdict.rules if rule.gate != Gate.ALLOW]
    if asking != [(DEFAULT_GATE, Gate.CONFIRM)]:
        return None
    facts = {**facts, "tool": tool_facts(version, verdict.effects)}
    fitting = [
        index
        for index, given in unused.items()
        if given["tool"] == version.tool_id and cel.evaluate(given.get("when") or "true", facts, bool)
    ]
    # One with a condition first, so that one without is left for a call that only it can answer.
    return min(fitting, key=lambda index: not unused[index].get("when"), default=None)


def as_confirmed(verdict: Verdict) -> Verdict:
    answered = Rule(CONFIRMED, Gate.ALLOW, "Whoever started the run confirmed it in advance.")
    return replace(verdict, rules=tuple(answered if rule.kind == DEFAULT_GATE else rule for rule in verdict.rules))


def facts_of(
    agent: Agent, version: ToolVersion, effects: Effects, *, arguments: Facts, context: Facts, call_id: str
) -> dict[str, Any]:
    """What a tenant's CEL expressions can see of any call."""
    return {
        "args": arguments,
        "context": context,
        "tool": tool_facts(version, effects),
        "agent": agent_facts(agent),
        "call": {"id": call_id},
    }


def agent_facts(agent: Agent) -> dict[str, str]:
    return {"id": agent.id, "name": agent.name}


def tool_facts(version: ToolVersion, effects: Effects) -> dict[str, Any]:
    return {"name": version.name, "risk": effects.risk, "access": effects.access, "reversible": effects.reversible}
