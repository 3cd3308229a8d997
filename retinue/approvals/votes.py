"""Counting the people who have agreed."""

from collections import Counter
from collections.abc import Collection, Iterable

from retinue.approvals.models import Approval, Decision


def tally(approval: Approval, voters: Iterable[Collection[str]]) -> dict[str, int]:
    """How many speak for each group, given the groups of each voter. After an escalation, stand-ins count too."""
    counts: Counter[str] = Counter()
    for groups in voters:
        escalated = (wanted for wanted in approval.reviewers if wanted.get("escalated"))
        counts.update({*groups, *(wanted["group"] for wanted in escalated if wanted["escalate_to"] in groups)})
    return dict(counts)


def tally_of(approval: Approval, decisions: Iterable[Decision]) -> dict[str, int]:
    """A vote lapses with its voter's membership."""
    standing = (vote for vote in decisions if vote.decision == Decision.APPROVE and not vote.member.archived_at)
    return tally(approval, (vote.groups for vote in standing))


def are_enough(approval: Approval, counts: dict[str, int]) -> bool:
    return all(counts.get(wanted["group"], 0) >= wanted["count"] for wanted in approval.reviewers)
