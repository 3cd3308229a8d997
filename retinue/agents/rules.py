"""A verdict is the list of the rules that apply to a call. The strictest of them decides."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any

from django.db import models

from retinue.agents.models import Grant
from retinue.core.actors import ANY_REVIEWER
from retinue.tools.models import Effects, Tool

DEFAULT_GATE = "default_gate"
POLICY = "policy"
AUTONOMY = "autonomy"
CONFIRMED = "confirmed"
EXPIRES_AFTER = timedelta(days=3)

# A policy's or a cap's `reviewers`: a `group`, a `count`, and perhaps `escalate_to` and `escalate_after_seconds`.
Reviewers = Mapping[str, Any]


class Gate(models.TextChoices):
    """From the loosest to the strictest."""

    ALLOW = "allow"
    CONFIRM = "confirm"
    REVIEW = "review"
    PROPOSE = "propose"
    DENY = "deny"


def is_stricter(gate: str, than: str) -> bool:
    return Gate.values.index(gate) > Gate.values.index(than)


@dataclass(frozen=True)
class Rule:
    kind: str
    gate: Gate
    reason: str  # The model may read it, so it quotes neither the context nor a preview.
    details: Mapping[str, Any] = field(default_factory=dict)  # Which grant, policy or cap, and its `terms` just then.

    def asks_for(self, term: str) -> Any:
        """A term about its approval, if it wants one."""
        return self.details.get("terms", {}).get(term) if self.gate in (Gate.CONFIRM, Gate.REVIEW) else None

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
    tool: Tool | None = None  # As it is now.
    grant: Grant | None = None
    lent_grants: tuple[Grant, ...] = ()  # Those of the agents whose runs led to this one.

    @property
    def deciding(self) -> Rule:
        return max(self.rules, key=_weight)

    @property
    def gate(self) -> Gate:
        return self.deciding.gate

    @property
    def reviewers(self) -> list[Reviewers]:
        """Each of these must be met. With none, one eligible person will do."""
        wanted = self._terms_that_ask("reviewers")
        return [reviewers for index, reviewers in enumerate(wanted) if reviewers not in wanted[:index]]

    @property
    def expires_after(self) -> timedelta:
        given = [timedelta(seconds=seconds) for seconds in self._terms_that_ask("expires_in_seconds")]
        return min(given, default=EXPIRES_AFTER)

    def plus(self, *rules: Rule) -> "Verdict":
        return replace(self, rules=(*self.rules, *rules))

    def is_answered_by(self, gate: str, votes: Mapping[str, int]) -> bool:
        """Whether an approval at `gate`, by so many people of each group, is enough."""
        return are_met(self.reviewers, votes) and not is_stricter(self.gate, gate)

    def as_json(self) -> dict[str, Any]:
        """How calls, events and approvals name the rule that decided."""
        return {**self.deciding.as_json(), "grant": self.grant.id if self.grant else None}

    def rules_as_json(self) -> list[dict[str, Any]]:
        return [rule.as_json() for rule in self.rules]

    def _terms_that_ask(self, name: str) -> list[Any]:
        return [value for rule in self.rules if (value := rule.asks_for(name))]


def terms_of(row: models.Model, names: Collection[str]) -> dict[str, Any]:
    """A copy for the record, which has to explain a verdict after the rule has changed."""
    return {name: value for name in names if (value := getattr(row, name)) not in (None, [], {})}


def with_stand_ins(wanted: Reviewers) -> str:
    """The name under which a group and its stand-ins are counted. Only a rule with the same escalation reads it."""
    return " ".join(str(wanted.get(term)) for term in ("group", "escalate_to", "escalate_after_seconds"))


def votes_for(wanted: Reviewers, votes: Mapping[str, int]) -> int:
    return votes.get(with_stand_ins(wanted), votes.get(wanted["group"], 0))


def are_met(reviewers: Sequence[Reviewers], votes: Mapping[str, int]) -> bool:
    return all(votes_for(wanted, votes) >= wanted["count"] for wanted in reviewers)


def votes_needed(reviewers: Sequence[Reviewers]) -> int:
    """How many people it takes, if nobody sits in two of the named groups."""
    most: dict[str, int] = {}
    for wanted in reviewers:
        most[wanted["group"]] = max(wanted["count"], most.get(wanted["group"], 0))
    return max(most.pop(ANY_REVIEWER, 1), sum(most.values()))


def _weight(rule: Rule) -> tuple[int, int, bool, bool, bool]:
    # Among equal gates, the one that asks for most people, and then the one that says most about this call.
    votes = (rule.asks_for("reviewers") or {}).get("count", 0)
    loosens = bool(rule.details.get("terms", {}).get("loosens"))
    # An `allow` that does not loosen has changed nothing.
    is_telling_policy = rule.kind == POLICY and (loosens or rule.gate != Gate.ALLOW)
    return Gate.values.index(rule.gate), votes, is_telling_policy, loosens, rule.kind in (DEFAULT_GATE, CONFIRMED)
