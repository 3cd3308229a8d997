"""Opens an approval that has waited too long to a second group. The approval still needs as many votes."""

from retinue.approvals import queue
from retinue.approvals.models import Approval
from retinue.core.actors import SYSTEM
from retinue.core.scope import database_now
from retinue.runs.models import Run


def escalate_overdue() -> None:
    queue.process_overdue("escalates_at", _escalate)


def _escalate(_: Run, approval: Approval) -> None:
    now = database_now()
    due = [wanted for wanted in approval.reviewers if (at := approval.get_escalation_time(wanted)) and at <= now]
    approval.reviewers = [{**wanted, "escalated": True} if wanted in due else wanted for wanted in approval.reviewers]
    approval.route()
    approval.save(update_fields=["reviewers", "groups", "escalates_at"])
    queue.set_claim(approval, None, None)  # An old claim must not keep the new group out.
    queue.record(approval, "escalated", {"groups": sorted({wanted["escalate_to"] for wanted in due})}, SYSTEM)
