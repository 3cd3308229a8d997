"""Erases a run's content. The record that the run happened, when, and who decided what, stays and still verifies."""

from datetime import datetime
from typing import Any

from django.db.models import Q

from retinue.audit import sealed_log
from retinue.audit import services as audit
from retinue.core import idempotency_records
from retinue.core.actors import Actor
from retinue.core.errors import Conflict
from retinue.core.models import LIVE
from retinue.core.scope import database_now
from retinue.evals import sets
from retinue.evals.models import EvalRun
from retinue.platform.models import ApiKey, Tenant
from retinue.platform.tenants import refuse_under_legal_hold
from retinue.records import erasure_scope, memory_copies, rubric_copies
from retinue.records.purging import purge
from retinue.run_api import schedules
from retinue.runs.models import ENDED, UNSETTLED, Run, Schedule, ToolCall
from retinue.runs.store import lock_run
from retinue.search import indexing
from retinue.workspace import files

ERASED = "(erased)"

# Someone still has to find out what became of such a call, and needs its arguments to do so.
_UNRESOLVED_CALL = Q(status__in=UNSETTLED, handled_at=None)


def erase_run(run_id: str, *, actor: Actor, reason: str | None = None, ended_before: datetime | None = None) -> None:
    """Erase a run, the runs that hold copies of it, and all that Retinue made from them.

    Erasing again removes what was added since. With `ended_before`, raises Conflict if a younger run would go too.
    """
    refuse_under_legal_hold()
    erasure_scope.check_no_hold_on_sources(run_id)
    waiting, erased = [run_id], set()
    while waiting:
        if (next_id := waiting.pop()) in erased:
            continue
        with lock_run(next_id) as run:
            _erase_eval_cases(run, actor)
            _check_erasable(run)
            # A trial is only a copy, so its own age does not protect it.
            if ended_before and run.ended_at and run.ended_at >= ended_before and not run.eval_run_id:
                raise Conflict("too_young", f"{run.id} would be erased too, and is still within the retention period.")
            for schedule in Schedule.objects.filter(LIVE, parent_run=run):
                if ended_before:
                    raise Conflict("too_young", f"{schedule.id} would be deleted too, and is still in use.")
                schedules.delete_schedule(schedule, actor=actor)
            memory_copies.erase_memories_by(run, actor)
            quoting = rubric_copies.erase_examples(rubric_copies.find_examples_from(run), actor)
            quoting = [*quoting, *_list_edits_of_schedules(run)]
            sealed_log.certify_erasure(run.id, other_event_ids=quoting)
            purge(run_id=run.id)
            indexing.forget_run(run.id, other_event_ids=quoting)
            if run.workspace_id:
                files.erase_run_files(run.workspace_id, run.id)
            idempotency_records.erase_responses(run.id)
            if run.agent_key_id:
                ApiKey.objects.filter(pk=run.agent_key_id, expires_at__lte=database_now()).update(session_settings={})
                idempotency_records.erase_responses(run.agent_key_id)
            run.record_event("run.erased", {"reason": reason}, actor=actor)
            erased.add(run.id)
            waiting += erasure_scope.list_dependent_runs(run)


def set_legal_hold(run_id: str, held: bool, *, actor: Actor, reason: str | None = None) -> None:
    if Tenant.objects.select_for_update(no_key=True).get().deleted_at:
        raise Conflict("archived", "This tenant was deleted.")
    with lock_run(run_id) as run:
        if run.legal_hold != held:
            run.legal_hold = held
            # The event is not part of the run, so that the reason outlives an erasure.
            audit.record(f"legal_hold.{'placed' if held else 'lifted'}", {"run": run.id, "reason": reason}, actor=actor)


def _erase_eval_cases(run: Run, actor: Actor) -> None:
    """Delete the cases that were saved from the run, and take their names out of their trials and reports."""
    for case in erasure_scope.find_cases_from(run).select_related("eval_set"):
        idempotency_records.erase_responses(case.id)
        sets.delete_case(case, actor=actor)
    trials = erasure_scope.find_trials_from(run)
    for eval_run in EvalRun.objects.filter(pk__in=trials.values("eval_run")):
        if not eval_run.ended_at:
            raise Conflict("run_not_ended", f"{eval_run.id} is using a case saved from this run. Wait, or cancel it.")
        if report := eval_run.report:
            case_ids = set(trials.filter(eval_run=eval_run).values_list("case_id", flat=True))
            for flip in (flip for flip in report["flipped"] if flip["case"] in case_ids):
                named, flip["name"] = f"The case {flip['name']} ", ERASED
                report["reasons"] = [reason.replace(named, f"The case {ERASED} ") for reason in report["reasons"]]
            eval_run.save(update_fields=["report"])
    trials.update(case_name=ERASED, failures=[], expect={})


def _list_edits_of_schedules(run: Run) -> list[str]:
    """Return the ids of the events that changed the text of a schedule that the run made. They quote the run."""
    if not (made := set(Schedule.objects.filter(parent_run=run).values_list("id", flat=True))):
        return []
    edits: Any = audit.query_events().filter(type="schedule.updated", created_at__gte=run.created_at)
    return [
        event_id
        for event_id, data in edits.values_list("id", "data")
        if data and data["schedule"] in made and data["before"].keys() & {"name", "input", "metadata"}
    ]


def _check_erasable(run: Run) -> None:
    erasure_scope.check_no_hold(run)
    if run.status not in ENDED:
        raise Conflict("run_not_ended", f"{run.id} is {run.status}. Cancel or close it first.")
    if run.loop.role and Run.objects.filter(pk=run.parent_id).exclude(status__in=ENDED).exists():
        raise Conflict("run_not_ended", f"{run.parent_id} still needs its {run.loop.role}. Cancel or close it first.")
    if run.due_at:
        raise Conflict("run_not_ended", f"A worker is still recording the end of {run.id}. Try again shortly.")
    if call := ToolCall.objects.filter(_UNRESOLVED_CALL, run=run).first():
        raise Conflict("call_unsettled", f"{call.id} is {call.status}. Resolve it, or close it in the inbox, first.")
