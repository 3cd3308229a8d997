"""Foresees where an undo would be stopped, so that its plan promises only what the rules allow now."""

from contextlib import suppress
from dataclasses import replace
from functools import cache

from retinue.core import cel
from retinue.gate import evaluation
from retinue.gate.facts import build_facts
from retinue.gate.grant_rules import evaluate_bindings
from retinue.gate.rules import Gate
from retinue.gate.terms import AgentTerms, CallTerms
from retinue.runs import live_rules
from retinue.runs.models import Run
from retinue.undo.planning import Reversal, UndoPlan, make_entry, plan_undo

_NOT_REACHED = "The undo would stop before this, at a later change that cannot be taken back. Undo this one by itself."


def forecast_undo(run: Run) -> UndoPlan:
    """Plan an undo. The first call that the gate would refuse, and every call after it, cannot be undone."""
    plan = plan_undo(run)
    read_terms = cache(lambda version: live_rules.read_call_terms(run.agents, version)[0])
    obstacles = [_find_obstacle(run, one, read_terms(one.version)) for one in plan.can_undo]
    first = next((index for index, obstacle in enumerate(obstacles) if obstacle), len(obstacles))
    stopped = zip(plan.can_undo[first:], obstacles[first:], strict=True)
    entries = [make_entry(one.tool_call, obstacle or _NOT_REACHED) for one, obstacle in stopped]
    return UndoPlan(plan.can_undo[:first], [*entries, *plan.cannot_undo])


def _find_obstacle(run: Run, reversal: Reversal, terms: CallTerms) -> str | None:
    name, arguments = reversal.version.name, reversal.arguments
    if lacking := next((agent for agent in terms.agents if not agent.grant), None):
        return f"The agent {lacking.name} has no grant for {name}, which takes this back. An admin can grant that tool."
    with suppress(ValueError):  # The gate then reports the binding.
        bind = {key: value for agent in terms.agents if agent.grant for key, value in agent.grant.bind.items()}
        arguments = evaluate_bindings(bind, run.context) | arguments
    call_id = reversal.tool_call.id
    facts = build_facts(run.agent, name, terms.effects, arguments=arguments, context=run.context, call_id=call_id)
    rules = evaluation.evaluate(
        replace(terms, agents=[*map(_ignore_origins, terms.agents)]), facts, awaits_preview=True
    ).rules
    refusal = next((rule for rule in rules if rule.gate in (Gate.DENY, Gate.PROPOSE)), None)
    return f"The rules do not allow {name}, which takes this back. {refusal.reason}" if refusal else None


def _ignore_origins(agent: AgentTerms) -> AgentTerms:
    """Leave out the conditions that read `origins`. Like a preview, origins exist only once the call is made."""
    if agent.grant and cel.reads(agent.grant.when, "origins"):
        agent = replace(agent, grant=replace(agent.grant, when=None))
    return replace(agent, policies=[policy for policy in agent.policies if not cel.reads(policy.when, "origins")])
