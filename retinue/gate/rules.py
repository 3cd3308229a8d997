"""The gate's output. A verdict is the list of rules that apply to a call, and the strictest rule decides."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property
from typing import Any

from django.db import models

from retinue.gate.effects import Effects
from retinue.gate.reviewers import Reviewers, has_enough_votes
from retinue.gate.terms import GrantTerms

DEFAULT_GATE = "default_gate"
POLICY = "policy"
AUTONOMY = "autonomy"
CONFIRMED = "confirmed"

EXPIRES_AFTER = timedelta(days=3)


class Gate(models.TextChoices):
    """What must happen before a call is sent, from the loosest to the strictest."""

    ALLOW = "allow"
    CONFIRM = "confirm"
    REVIEW = "review"
    PROPOSE = "propose"
    DENY = "deny"


_STRICTNESS = {gate: rank for rank, gate in enumerate(Gate.values)}


def is_stricter(gate: str, than: str) -> bool:
    return _STRICTNESS[gate] > _STRICTNESS[than]


@dataclass(frozen=True)
class Rule:
    kind: str
    gate: Gate
    reason: str  # The agent may read the reason, so it must not quote the run's context or a preview.
    details: Mapping[str, Any] = field(default_factory=dict)  # The grant, policy or cap, with a copy of its `terms`.

    def get_approval_term(self, name: str) -> Any:
        """Return a term such as `reviewers`, or None if this rule asks for no approval."""
        return self.details.get("terms", {}).get(name) if self.gate in (Gate.CONFIRM, Gate.REVIEW) else None

    def as_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "gate": self.gate, "reason": self.reason, **self.details}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Rule":
        details = dict(stored)
        return cls(details.pop("kind"), Gate(details.pop("gate")), details.pop("reason"), details)


@dataclass(frozen=True)
class Verdict:
    rules: tuple[Rule, ...]
    effects: Effects
    grants: tuple[GrantTerms, ...] = ()  # The calling agent's grant, followed by those of the delegating agents.

    @cached_property
    def deciding_rule(self) -> Rule:
        return max(self.rules, key=_rank)

    @property
    def gate(self) -> Gate:
        return self.deciding_rule.gate

    @property
    def reviewers(self) -> list[Reviewers]:
        """The groups that must all approve. If the list is empty, one eligible person is enough."""
        wanted = self._list_approval_terms("reviewers")
        return [reviewers for index, reviewers in enumerate(wanted) if reviewers not in wanted[:index]]

    @property
    def expires_after(self) -> timedelta:
        given = [timedelta(seconds=seconds) for seconds in self._list_approval_terms("expires_in_seconds")]
        return min(given, default=EXPIRES_AFTER)

    def with_rules(self, *rules: Rule) -> "Verdict":
        return replace(self, rules=(*self.rules, *rules)) if rules else self

    def is_satisfied_by(self, gate: str, votes: Mapping[str, int]) -> bool:
        """Say whether an approval at `gate`, with these votes from each group, lets the call through."""
        return has_enough_votes(self.reviewers, votes) and not is_stricter(self.gate, gate)

    def rule_as_json(self) -> dict[str, Any]:
        """Return the deciding rule as calls, events and approvals store it."""
        return {**self.deciding_rule.as_json(), "grant": self.grants[0].id if self.grants else None}

    def rules_as_json(self) -> list[dict[str, Any]]:
        return [rule.as_json() for rule in self.rules]

    def _list_approval_terms(self, name: str) -> list[Any]:
        return [value for rule in self.rules if (value := rule.get_approval_term(name))]


def _rank(rule: Rule) -> tuple[int, int, bool, bool, bool]:
    """Order rules by gate, then by how many reviewers they need, then by how much they say about the call."""
    votes = (rule.get_approval_term("reviewers") or {}).get("count", 0)
    loosens = bool(rule.details.get("terms", {}).get("loosens"))
    # An `allow` policy that does not loosen has changed nothing.
    is_effective_policy = rule.kind == POLICY and (loosens or rule.gate != Gate.ALLOW)
    return _STRICTNESS[rule.gate], votes, is_effective_policy, loosens, rule.kind in (DEFAULT_GATE, CONFIRMED)
