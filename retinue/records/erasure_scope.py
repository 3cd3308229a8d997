"""Finds the runs that are erased together with a run. A legal hold covers the same runs."""

from django.db.models import Q, QuerySet

from retinue.core.errors import Conflict
from retinue.evals.models import EvalCase, Trial
from retinue.runs import run_tree
from retinue.runs.models import Run


def find_cases_from(run: Run) -> QuerySet[EvalCase]:
    """Return the cases saved from the run or its ancestors, because a case holds the calls of a whole run tree."""
    return EvalCase.objects.filter(from_run_id__in=[run.id, *run.ancestors])


def find_trials_from(run: Run) -> QuerySet[Trial]:
    return Trial.objects.filter(from_run_id__in=[run.id, *run.ancestors])


def list_dependent_runs(run: Run) -> list[str]:
    """Return the runs that hold copies of this run: its undos, forks, children, next run in a thread, and trials."""
    later = Run.objects.filter(Q(undoes=run) | Q(follows=run)).values_list("id", flat=True)
    trials = find_trials_from(run).exclude(run=None).values_list("run_id", flat=True)
    return [*later, *run_tree.list_children(run), *map(str, trials)]


def list_with_dependents(run_ids: list[str]) -> list[Run]:
    found: dict[str, Run] = {}
    waiting = list(run_ids)
    while waiting:
        if (run_id := waiting.pop()) not in found:
            found[run_id] = Run.objects.defer("input", "output").get(pk=run_id)
            waiting += list_dependent_runs(found[run_id])
    return list(found.values())


def list_held_runs() -> set[str]:
    held = Run.objects.filter(legal_hold=True).values_list("id", flat=True)
    return {run.id for run in list_with_dependents(list(held))}


def check_no_hold_on_sources(run_id: str) -> None:
    runs = Run.objects.only("undoes_id", "follows_id", "ancestors", "legal_hold")
    run = runs.get(pk=run_id)
    while source_id := run.undoes_id or run.follows_id or run.parent_id or _find_source_of_trial(run):
        check_no_hold(run := runs.get(pk=source_id))


def check_no_hold(run: Run) -> None:
    if run.legal_hold:
        raise Conflict("legal_hold", f"{run.id} is under a legal hold. Lift it with POST /v1/runs/{run.id}/lift-hold.")


def _find_source_of_trial(run: Run) -> str | None:
    return Trial.objects.filter(run=run).values_list("from_run_id", flat=True).first()
