"""Telling workers that a run is due. A message carries only ids, and may be lost or arrive twice."""

import logging
from datetime import datetime
from functools import partial

from celery import current_app
from django.db import transaction

from retinue.core.scope import database_now
from retinue.runs.models import Run, RunStatus

logger = logging.getLogger(__name__)

DRIVE_TASK = "retinue.drive_run"


def queue(run: Run, *, not_before: datetime | None = None, kind: str = "retry") -> None:
    """Hand the run to whichever worker is free. The sweeper announces one that has to wait first."""
    run.status = RunStatus.QUEUED
    run.waiting_on = [{"kind": kind, "at": not_before.isoformat()}] if not_before else []
    run.due_at = not_before or database_now()
    run.announced_at = None if not_before else database_now()
    if not not_before:
        transaction.on_commit(partial(announce, run.tenant_id, run.id))


def wake_if_waiting(run: Run) -> None:
    """One of its calls has been decided or settled."""
    # A run that has a worker needs no waking: the worker looks at its calls under this same lock.
    if run.status in (RunStatus.WAITING_FOR_APPROVAL, RunStatus.QUEUED, RunStatus.PAUSED):
        queue(run)


def announce(tenant_id: str, run_id: str, lost_lease: int | None = None) -> bool:
    try:
        current_app.send_task(DRIVE_TASK, args=[tenant_id, run_id, lost_lease], retry=False)
    except Exception as error:  # The change is committed, and the sweeper will try again.
        logger.warning("Could not announce %s: %s", run_id, error)
        return False
    return True
