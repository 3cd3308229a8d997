"""Reads the gate's input from the database, as it is now, and adds the rules of caps to a verdict."""

from collections.abc import Iterable, Sequence

from retinue.agents import cap_reservations
from retinue.agents.models import Agent, Grant
from retinue.core import cel
from retinue.gate.cap_rules import reads_preview
from retinue.gate.facts import Facts, replace_effects
from retinue.gate.rules import Gate, Verdict
from retinue.gate.terms import CallTerms, GrantTerms
from retinue.runs import store
from retinue.tools.models import Tool, ToolVersion


def read_call_terms(agents: Sequence[Agent], version: ToolVersion) -> tuple[CallTerms, Tool]:
    """Return the agents' grants, policies and autonomy for a tool, and the tool as it is now."""
    tools, rules = zip(*(store.read_rules(agent, version.tool_id) for agent in agents), strict=True)
    effects = tools[0].effects_of(version) if rules[0].grant else version.effects
    return CallTerms(rules, effects, bool((version.builtin or {}).get("changes_its_agent"))), tools[0]


@cel.shared_cost_limit()
def add_caps(
    verdict: Verdict, tool_id: str, facts: Facts, *, reserve_for: str | None, awaits_preview: bool = False
) -> Verdict:
    """Add the rules of the tool's caps. With `reserve_for`, reserve that call's amounts, or raise LockTimeout."""
    if verdict.gate == Gate.DENY:
        return verdict
    if verdict.gate == Gate.PROPOSE:  # A proposal is never sent, so it reserves nothing.
        reserve_for = None
    every = store.read_caps(tool_id, to_reserve=bool(reserve_for))
    caps = [cap for cap in every if not (awaits_preview and reads_preview(cap.terms))]
    facts = replace_effects(facts, verdict.effects)
    return verdict.with_rules(*cap_reservations.evaluate_caps(caps, facts, reserve_for=reserve_for))


def read_grants(agents: Iterable[Agent], tool_id: str) -> list[GrantTerms]:
    return [grant for agent in agents if (grant := store.read_rules(agent, tool_id)[1].grant)]


def read_bindings(agents: Iterable[Agent]) -> dict[str, dict[str, str]]:
    """Return the `bind` terms of these agents' grants by tool id. If two grants disagree, the gate denies the call."""
    grants = Grant.objects.filter(user_id__in=[agent.identity_id for agent in agents]).exclude(bind={})
    bindings: dict[str, dict[str, str]] = {}
    for tool_id, bind in grants.order_by("id").values_list("content_object_id", "bind"):
        bindings[tool_id] = bindings.get(tool_id, {}) | bind
    return bindings


def list_hidden_in_preview(agents: Sequence[Agent], version: ToolVersion) -> list[str]:
    """Return the JSON paths that these agents' grants remove from a tool's preview."""
    tool_ids = (version.tool_id, version.preview["tool"]) if version.preview else ()
    return [path for tool_id in tool_ids for grant in read_grants(agents, tool_id) for path in grant.hide]
