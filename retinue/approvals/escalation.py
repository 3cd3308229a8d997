"""An approval that has waited long enough is opened to another group too. It still takes as many people."""

from retinue.approvals import queue
from retinue.approvals.models import Approval
from retinue.core.actors import SYSTEM
from retinue.core.scope import database_now
from retinue.runs.models import Run


def escalate_overdue() -> None:
    queue.for_each_pending_past("escalates_at", _escalate)


def _escalate(_: Run, approval: Approval) -> None:
    now = database_now()
    due = [wanted for wanted in approval.reviewers if (at := approval.escalation_time_of(wanted)) and at <= now]
    approval.reviewers = [{**wanted, "escalated": True} if wanted in due else wanted for wanted in approval.reviewers]
    approval.route()
    approval.save(update_fields=["reviewers", "groups", "escalates_at"])
    queue.set_claim(approval, None, None)  # Whoever has sat on it must not keep the others out.
    queue.record(approval, "escalated", {"groups": sorted({wanted["escalate_to"] for wanted in due})}, SYSTEM)
