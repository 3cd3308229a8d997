"""The gate: may this agent make this call, and who must agree first? It reads everything live."""

from dataclasses import dataclass, replace
from typing import Any

from django.db import models

from retinue.agents.grants import grants_of
from retinue.agents.models import Agent, Grant
from retinue.tools.models import Effects, Risk, Tool, ToolVersion


class Gate(models.TextChoices):
    """From the loosest to the strictest."""

    ALLOW = "allow"
    CONFIRM = "confirm"
    REVIEW = "review"
    DENY = "deny"


def is_stricter(gate: str, than: str) -> bool:
    return Gate.values.index(gate) > Gate.values.index(than)


_KINDS_OF_CALL = ("read", "write that can be reversed", "write that cannot be reversed")
_DEFAULT_GATE: dict[str, tuple[Gate, Gate, Gate]] = {
    Risk.LOW: (Gate.ALLOW, Gate.ALLOW, Gate.CONFIRM),
    Risk.MEDIUM: (Gate.ALLOW, Gate.CONFIRM, Gate.REVIEW),
    Risk.HIGH: (Gate.REVIEW, Gate.REVIEW, Gate.REVIEW),
}


@dataclass(frozen=True)
class Verdict:
    gate: Gate
    rule: str  # Which kind of rule decided.
    reason: str
    effects: Effects
    tool: Tool | None = None  # As it is now.
    grant: Grant | None = None

    def at_least(self, gate: Gate, rule: str, reason: str) -> "Verdict":
        return replace(self, gate=gate, rule=rule, reason=reason) if is_stricter(gate, self.gate) else self

    def as_json(self) -> dict[str, Any]:
        return rule_json(self.rule, self.reason, self.grant.id if self.grant else None)


def rule_json(kind: str, reason: str, grant_id: str | None = None) -> dict[str, Any]:
    """How events and approvals name the rule that decided."""
    return {"kind": kind, "reason": reason, "grant": grant_id}


def judge(agent: Agent, version: ToolVersion) -> Verdict:
    grants = grants_of(agent).filter(content_object_id=version.tool_id, user__archived_at=None)
    if (grant := grants.select_related("content_object").first()) is None:
        return Verdict(Gate.DENY, "no_grant", f"This agent has no grant for {version.name}.", version.effects)
    effects = grant.content_object.effects_of(version)
    kind = 0 if not effects.writes else 1 if effects.reversible else 2
    reason = f"It is a {effects.risk}-risk {_KINDS_OF_CALL[kind]}."
    return Verdict(_DEFAULT_GATE[effects.risk][kind], "default_gate", reason, effects, grant.content_object, grant)
