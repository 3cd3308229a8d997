"""Counts whether enough reviewers have approved a call."""

from collections.abc import Mapping, Sequence
from typing import Any

from retinue.core.actors import ANY_REVIEWER

# For example {"group": "finance", "count": 2}, perhaps with `escalate_to` and `escalate_after_seconds`.
Reviewers = Mapping[str, Any]


def get_escalation_key(wanted: Reviewers) -> str:
    """Return the key under which votes from a group and from its escalation group are counted together."""
    return " ".join(str(wanted.get(term)) for term in ("group", "escalate_to", "escalate_after_seconds"))


def count_votes(wanted: Reviewers, votes: Mapping[str, int]) -> int:
    return votes.get(get_escalation_key(wanted), votes.get(wanted["group"], 0))


def has_enough_votes(reviewers: Sequence[Reviewers], votes: Mapping[str, int]) -> bool:
    return all(count_votes(wanted, votes) >= wanted["count"] for wanted in reviewers)


def count_votes_needed(reviewers: Sequence[Reviewers]) -> int:
    """Return how many people must approve, assuming that nobody is in two of the named groups."""
    most: dict[str, int] = {}
    for wanted in reviewers:
        most[wanted["group"]] = max(wanted["count"], most.get(wanted["group"], 0))
    return max(most.pop(ANY_REVIEWER, 1), sum(most.values()))
