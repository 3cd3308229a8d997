"""Erasing what a run was about. That it happened, when, and who decided, stays and still verifies."""

from datetime import datetime

from django.db.models import Q, TextField
from django.db.models.functions import Cast

from retinue.audit import sealed_log
from retinue.audit import services as audit
from retinue.core.actors import Actor
from retinue.core.errors import Conflict
from retinue.core.models import LIVE, StoredAnswer
from retinue.core.scope import database_now
from retinue.platform.models import Tenant
from retinue.platform.tenants import refuse_under_legal_hold
from retinue.records.purging import purge
from retinue.runs import family, schedules
from retinue.runs.locking import locked_run
from retinue.runs.models import ENDED, UNSETTLED, Run, Schedule, ToolCall
from retinue.workspace import files

# Someone still has to find out what became of it, and needs its arguments for that.
_OPEN_QUESTION = Q(status__in=UNSETTLED, handled_at=None)


def erase_run(run_id: str, *, actor: Actor, reason: str | None = None, ended_before: datetime | None = None) -> None:
    """The runs that undo it, follow it or were started by it hold copies, and go with it.

    Erasing again takes what was added since.
    """
    refuse_under_legal_hold()
    _check_no_hold_above(run_id)
    waiting = [run_id]
    while waiting:
        with locked_run(waiting.pop()) as run:
            _check_erasable(run)
            if ended_before and run.ended_at and run.ended_at >= ended_before:
                raise Conflict("too_young", f"{run.id} would go with it, and is still to be kept.")
            for schedule in Schedule.objects.filter(LIVE, parent_run=run):
                if ended_before:
                    raise Conflict("too_young", f"{schedule.id} would go with it, and is still in use.")
                schedules.delete_schedule(schedule, actor=actor)
            sealed_log.certify_erasure(run.id)
            purge(run_id=run.id)
            if run.workspace_id:
                files.erase_those_of_run(run.workspace_id, run.id)
            _empty_stored_answers(run.id)
            audit.record("run.erased", {"reason": reason}, actor=actor, run_id=run.id)
            waiting += Run.objects.filter(Q(undoes=run) | Q(follows=run)).values_list("id", flat=True)
            waiting += family.children_of(run)


def set_legal_hold(run_id: str, held: bool, *, actor: Actor, reason: str | None = None) -> None:
    if Tenant.objects.select_for_update(no_key=True).get().deleted_at:
        raise Conflict("archived", "This tenant was deleted.")
    with locked_run(run_id) as run:
        if run.legal_hold != held:
            run.legal_hold = held
            # Outside the run, so that the reason outlives an erasure.
            audit.record(f"legal_hold.{'placed' if held else 'lifted'}", {"run": run.id, "reason": reason}, actor=actor)


def _empty_stored_answers(run_id: str) -> None:
    # The answers stay, or a retry under the same Idempotency-Key would do its work again.
    for answer in StoredAnswer.objects.alias(text=Cast("body", TextField())).filter(text__contains=run_id):
        answer.body = {"id": answer.body.get("id"), "erased_at": database_now()}
        answer.save(update_fields=["body"])


def _check_no_hold_above(run_id: str) -> None:
    """A hold covers all that an erasure would take."""
    runs = Run.objects.only("undoes_id", "follows_id", "ancestors", "legal_hold")
    run = runs.get(pk=run_id)
    while above := run.undoes_id or run.follows_id or run.parent_id:
        _check_no_hold(run := runs.get(pk=above))


def _check_no_hold(run: Run) -> None:
    if run.legal_hold:
        raise Conflict("legal_hold", f"{run.id} is under a legal hold. Lift it with POST /v1/runs/{run.id}/lift-hold.")


def _check_erasable(run: Run) -> None:
    _check_no_hold(run)
    if run.status not in ENDED:
        raise Conflict("run_not_ended", f"{run.id} is {run.status}. Cancel or close it first.")
    if run.role and Run.objects.filter(pk=run.parent_id).exclude(status__in=ENDED).exists():
        raise Conflict("run_not_ended", f"{run.parent_id} still needs its {run.role}. Cancel or close it first.")
    if run.due_at:
        raise Conflict("run_not_ended", f"A worker is still recording the end of {run.id}. Try again shortly.")
    if call := ToolCall.objects.filter(_OPEN_QUESTION, run=run).first():
        raise Conflict("call_unsettled", f"{call.id} is {call.status}. Resolve it, or close it in the inbox, first.")
