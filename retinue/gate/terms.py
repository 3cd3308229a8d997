"""Plain copies of the grants, policies and caps that admins store. They are the gate's input."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from decimal import Decimal
from typing import Any, Self

from retinue.core import cel
from retinue.gate.effects import Effects
from retinue.gate.reviewers import Reviewers


@dataclass(frozen=True, kw_only=True)
class Terms:
    id: str
    version: int = 1

    @classmethod
    def from_row(cls, row: object) -> Self:
        return cls(**{one.name: getattr(row, one.name) for one in fields(cls)})


@dataclass(frozen=True, kw_only=True)
class GrantTerms(Terms):
    when: str | None = None
    bind: Mapping[str, str] = field(default_factory=dict)
    result_when: str | None = None
    hide: list[str] = field(default_factory=list)
    any_destination: bool = False


@dataclass(frozen=True, kw_only=True)
class PolicyTerms(Terms):
    name: str
    gate: str
    when: str | None = None
    loosens: bool = False
    reviewers: Reviewers | None = None
    expires_in_seconds: int | None = None


@dataclass(frozen=True, kw_only=True)
class CapTerms(Terms):
    name: str
    gate: str
    per: str
    amount: str
    max: Decimal
    window_seconds: int
    reviewers: Reviewers | None = None


@dataclass(frozen=True)
class AgentTerms:
    """One agent's grant and policies for one tool. `grant` is None if the agent may not call the tool at all."""

    id: str
    name: str
    autonomy: str
    grant: GrantTerms | None
    policies: Sequence[PolicyTerms] = ()


@dataclass(frozen=True)
class CallTerms:
    """The configuration that the gate evaluates for one call."""

    agents: Sequence[AgentTerms]  # The calling agent, followed by the delegating agents.
    effects: Effects
    changes_instructions: bool = False  # The tool changes the agent's own instructions.

    @property
    def reads_origins(self) -> bool:
        rules = (rule for agent in self.agents for rule in (agent.grant, *agent.policies))
        return any(rule and rule.when and cel.reads(rule.when, "origins") for rule in rules)


def copy_terms(source: object, names: Collection[str]) -> dict[str, Any]:
    """Copy the named terms that are set. The copy explains a verdict even after an admin has changed the rule."""
    return {
        name: value for name in names if (value := getattr(source, name)) not in (None, [], {}) and value is not False
    }
