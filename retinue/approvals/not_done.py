"""Brings a call that failed, or was never sent, back to the inbox of each person who approved the call."""

from retinue.approvals import queue
from retinue.approvals.models import Approval, Decision
from retinue.core.actors import SYSTEM, Actor
from retinue.runs.models import ToolCall
from retinue.runs.store import lock_run


def report(call: ToolCall, actor: Actor) -> None:
    """Flag the call's latest approval. Whoever stopped the call knows already. The caller holds the run's lock."""
    votes = Decision.objects.filter(approval__tool_call=call, decision=Decision.APPROVE, withdrawn_at=None)
    if approvers := sorted(set(votes.values_list("member_id", flat=True)) - {actor.id}):
        approval = Approval.objects.get(pk=call.approval_id)
        approval.update(unaware_approvers=approvers)
        queue.record(approval, "not_done", {"status": call.status, "approvers": approvers}, SYSTEM)


def acknowledge(approval: Approval, *, actor: Actor) -> None:
    """Take the call out of the actor's inbox. Does nothing if the call is not there."""
    with lock_run(approval.run_id):
        approval.refresh_from_db()
        if actor.id in (unaware := approval.unaware_approvers or []):
            approval.update(unaware_approvers=[one for one in unaware if one != actor.id] or None)
            queue.record(approval, "acknowledged", {}, actor)
