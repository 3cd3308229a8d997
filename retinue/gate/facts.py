"""The facts about a call: the variables that CEL expressions in grants, policies and caps can read."""

from collections.abc import Mapping
from typing import Any, Protocol

from retinue.gate.effects import Effects

Facts = Mapping[str, Any]


class Named(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str: ...


def build_facts(
    agent: Named, tool_name: str, effects: Effects, *, arguments: Facts, context: Facts, call_id: str
) -> dict[str, Any]:
    facts = {"args": arguments, "context": context, "tool": {"name": tool_name}, "call": {"id": call_id}}
    return replace_agent(replace_effects(facts, effects), agent)


def replace_agent(facts: Facts, agent: Named) -> dict[str, Any]:
    return {**facts, "agent": {"id": agent.id, "name": agent.name}}


def replace_effects(facts: Facts, effects: Effects) -> dict[str, Any]:
    declared = {"risk": effects.risk, "access": effects.access, "reversible": effects.reversible}
    return {**facts, "tool": {**facts["tool"], **declared}}
