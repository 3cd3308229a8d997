"""Counts the votes for an approval, by group."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any

from retinue.approvals.models import Approval, Decision
from retinue.core.actors import ANY_REVIEWER
from retinue.gate.reviewers import count_votes, get_escalation_key


def tally(approval: Approval, voters: Iterable[Collection[str]]) -> dict[str, int]:
    """Count the votes for each group, given each voter's groups. An escalation group counts only where asked."""
    escalated = [wanted for wanted in approval.reviewers if wanted.get("escalated")]
    counts: Counter[str] = Counter()
    for groups in voters:
        satisfied = (wanted for wanted in escalated if wanted["group"] in groups or wanted["escalate_to"] in groups)
        counts.update({*groups, *map(get_escalation_key, satisfied)})
    return dict(counts)


def tally_decisions(approval: Approval) -> dict[str, int]:
    """Count the approving decisions. A vote lapses when its voter loses their membership, role or group."""
    given = [vote for vote in approval.votes if vote.decision == Decision.APPROVE and not vote.member.archived_at]
    # A decision never changes, so an older one may hold a group's name with capitals.
    still_in = [vote.member.as_actor().groups.intersection(map(str.lower, vote.groups)) for vote in given]
    return tally(approval, (groups for groups in still_in if ANY_REVIEWER in groups))


def list_requirements(approval: Approval) -> list[dict[str, Any]]:
    """Return the approval's `reviewers`, each with the `votes` that it has so far."""
    counts = tally_decisions(approval)
    return [{**wanted, "votes": count_votes(wanted, counts)} for wanted in approval.reviewers]
