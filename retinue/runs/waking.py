"""Telling workers that a run is due. A message carries nothing, and may be lost or arrive twice."""

import logging
from datetime import datetime, timedelta

from celery import current_app
from django.db import transaction

from retinue.core.broker import WORK_QUEUE, redis_client
from retinue.core.scope import database_now, system_scope, tenant_scope
from retinue.runs.locking import locked_run
from retinue.runs.models import Run, RunStatus

logger = logging.getLogger(__name__)

WORK_TASK = "retinue.work"
LOOK_AGAIN_AFTER = timedelta(days=1)


def queue(run: Run, *, not_before: datetime | None = None, kind: str = "retry") -> None:
    """Hand the run to whichever worker is free. The sweeper rings for one that has to wait first."""
    run.status = RunStatus.QUEUED
    run.waiting_on = [{"kind": kind, "at": not_before.isoformat()}] if not_before else []
    run.due_at = not_before or database_now()
    run.precedence = run.earned_precedence
    if not not_before:
        transaction.on_commit(ring)


def wait_for_run(run: Run, other_id: str, until: datetime | None = None) -> None:
    """With no worker, until a run that it has led to stops. The caller has seen that one go on, under this lock."""
    queue(run, not_before=until or database_now() + LOOK_AGAIN_AFTER)
    run.waiting_on = [{"kind": "run", "id": other_id}]


def note_stop(run: Run) -> None:
    """Its ancestors are woken after this commit, since their locks come before its own."""
    if run.ancestors:
        run.wakes_ancestors = True
        transaction.on_commit(lambda: _wake_ancestors_of(run.tenant_id, run.id), robust=True)


def wake_waiting_ancestors() -> None:
    """For those whose process died just after that commit."""
    with system_scope():
        found = list(Run.objects.filter(wakes_ancestors=True).values_list("tenant_id", "id")[:200])
    for tenant_id, run_id in found:
        _wake_ancestors_of(tenant_id, run_id)


def _wake_ancestors_of(tenant_id: str, run_id: str) -> None:
    with tenant_scope(tenant_id):
        for ancestor_id in Run.objects.values_list("ancestors", flat=True).get(pk=run_id):
            with locked_run(ancestor_id) as ancestor:
                if ancestor.status == RunStatus.QUEUED and any(one["kind"] == "run" for one in ancestor.waiting_on):
                    queue(ancestor)
        Run.objects.filter(pk=run_id).update(wakes_ancestors=False)


def wake_if_waiting(run: Run) -> None:
    """One of its calls has been decided or settled."""
    # A run that has a worker needs no waking: the worker looks at its calls under this same lock.
    if run.status in (RunStatus.WAITING_FOR_APPROVAL, RunStatus.QUEUED, RunStatus.PAUSED):
        queue(run)


def ring(times: int = 1) -> None:
    """Unless a message is waiting already: whoever takes a run and sees more rings again."""
    try:
        for _ in range(0 if redis_client().llen(WORK_QUEUE) else times):
            current_app.send_task(WORK_TASK, retry=False)
    except Exception as error:  # The change is committed, and the sweeper will try again.
        logger.warning("Could not wake a worker: %s", error)
