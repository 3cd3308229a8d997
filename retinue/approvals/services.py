"""What a reviewer can do with an approval: approve, reject, take back a vote, claim and release it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import transaction

from retinue.approvals import access, edits, queue, votes
from retinue.approvals.models import Approval, ApprovalStatus, Decision
from retinue.calls import ledger
from retinue.core import hot_path
from retinue.core.actors import Actor, Role
from retinue.core.errors import Conflict, DomainError, Forbidden, NotFound
from retinue.core.scope import database_now
from retinue.engine import lifecycle, queueing
from retinue.gate.reviewers import has_enough_votes
from retinue.gate.rules import Gate
from retinue.platform.models import Member
from retinue.runs.models import CallStatus, Run, RunStatus
from retinue.runs.store import lock_run

CLAIM_LASTS = timedelta(minutes=30)


def approve(
    approval: Approval,
    *,
    actor: Actor,
    note: str | None = None,
    arguments: dict[str, Any] | None = None,
    if_revision: str | None = None,
) -> None:
    with _deciding(approval, actor) as run:
        if if_revision is not None and if_revision != approval.revision:
            raise Conflict(
                "changed_since", "The approval has changed since you read it. Read it again before you decide."
            )
        call = approval.tool_call
        edit = edits.find_edit(call, arguments)
        _vote(approval, actor, Decision.APPROVE, arguments=edit, note=note)
        if edit is None:
            gate, counts = approval.gate, votes.tally_decisions(approval)
            if not has_enough_votes(approval.reviewers, counts):
                queue.record(approval, "voted", {"note": note}, actor)
                return
        else:
            counts = votes.tally(approval, [actor.groups])  # Earlier votes were for other arguments.
            if (passed := edits.gate_edited_call(run, approval, edit, actor, counts)) is None:
                queueing.enqueue_if_waiting(run)
                return
            gate = passed
        queue.close(approval, ApprovalStatus.APPROVED, actor=actor, note=note, arguments=edit)
        ledger.save(call, status=CallStatus.PENDING, approved_gate=gate, approved_votes=counts)
        queueing.enqueue_if_waiting(run)


def reject(
    approval: Approval, *, actor: Actor, reason: str | None = None, note: str | None = None, stop_run: bool = False
) -> None:
    """Reject the call. One rejection is final, however many people have approved."""
    with _deciding(approval, actor) as run:
        _vote(approval, actor, Decision.REJECT, reason=reason, note=note)
        queue.close(approval, ApprovalStatus.REJECTED, actor=actor, reason=reason, note=note)
        ledger.reject(approval.tool_call, reason, actor)
        if stop_run:
            lifecycle.stop(run, RunStatus.CANCELLED, "rejected", reason, actor=actor)
        queueing.enqueue_if_waiting(run)


def decide_each(
    ids: Sequence[str],
    visible: Sequence[Approval],
    *,
    actor: Actor,
    decision: str,
    if_revisions: Mapping[str, str] | None = None,
    **texts: Any,
) -> dict[str, Approval | DomainError]:
    """Decide several `confirm` approvals. Each succeeds or fails independently."""
    outcomes: dict[str, Approval | DomainError] = dict.fromkeys(ids, NotFound("approval"))
    # Lock the newest run first, which is also the order in which an undo locks two runs.
    for approval in sorted(visible, key=lambda approval: approval.run_id, reverse=True):
        try:
            if approval.gate != Gate.CONFIRM:
                raise Forbidden(
                    "needs_review", "Only a `confirm` can be decided in bulk. Decide each `review` separately."
                )
            with transaction.atomic():
                if decision == Decision.APPROVE:
                    seen = None if if_revisions is None else if_revisions.get(approval.id, "")
                    approve(approval, actor=actor, if_revision=seen, **texts)
                else:
                    reject(approval, actor=actor, **texts)
            outcomes[approval.id] = approval
        except DomainError as error:
            outcomes[approval.id] = error
    return outcomes


def withdraw_vote(approval: Approval, *, actor: Actor) -> None:
    """Take back the actor's vote while the approval still waits for others. The actor can then vote again."""
    with lock_run(approval.run_id):
        approval.refresh_from_db()
        if error := access.find_status_error(approval):
            raise error
        standing = Decision.objects.filter(approval=approval, member_id=actor.id, withdrawn_at=None)
        if not standing.update(withdrawn_at=database_now()):
            raise Conflict("not_voted", "You have not approved this, so there is nothing to withdraw.")
        queue.record(approval, "vote_withdrawn", {}, actor)


def claim(approval: Approval, *, actor: Actor) -> None:
    """Keep others from deciding the approval for `CLAIM_LASTS`. Claiming it again renews the claim."""
    with _deciding(approval, actor):
        until = database_now() + CLAIM_LASTS
        queue.set_claim(approval, actor.id, until)
        queue.record(approval, "claimed", {"until": until}, actor)


def release(approval: Approval, *, actor: Actor) -> None:
    with lock_run(approval.run_id):
        approval.refresh_from_db()
        if error := access.find_status_error(approval):
            raise error
        if (claimant := approval.claimant_id) is None:
            raise Conflict("not_claimed", "Nobody has a claim on this approval.")
        if actor.id != claimant and Role.ADMIN not in actor.roles:
            raise Forbidden("not_yours", "Only the person who claimed it, or an admin, can release it.")
        queue.set_claim(approval, None, None)
        queue.record(approval, "released", {"claimed_by": claimant}, actor)


@contextmanager
def _deciding(approval: Approval, actor: Actor) -> Iterator[Run]:
    # Read again under the run's lock, so that two reviewers, or one and a cancellation, have one winner.
    with lock_run(approval.run_id) as run:
        access.refresh(approval, run)
        if error := access.find_decision_error(actor, approval, run, run.tenant):
            raise error
        yield run


def _vote(approval: Approval, actor: Actor, decision: str, **fields: Any) -> None:
    vote = hot_path.make_new(
        Decision,
        approval_id=approval.id,
        member=hot_path.read(Member, actor.id),
        groups=sorted(actor.groups),
        relayed_by_id=actor.relayed_by,
        decision=decision,
        **fields,
    )
    approval.votes = [*approval.votes, hot_path.insert(vote)]
    if approval.claimed_by_id:
        queue.set_claim(approval, None, None)
