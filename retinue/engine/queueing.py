"""Puts runs in the queue, which is in PostgreSQL, and notifies workers through Redis.

A notification carries nothing and only tells a worker to look, so it may be lost or arrive twice.
"""

import logging
import random
from collections.abc import Sequence
from datetime import datetime, timedelta

from celery import current_app
from django.db import transaction

from retinue.core.broker import WORK_QUEUE, try_redis
from retinue.core.scope import database_now, system_scope, tenant_scope
from retinue.runs.models import Run, RunStatus
from retinue.runs.models.runs import CALL_WAITS, Priority
from retinue.runs.store import lock_run

logger = logging.getLogger(__name__)

WORK_TASK = "retinue.work"
CHECK_AGAIN_AFTER = timedelta(days=1)
MAX_BACKOFF_SECONDS = 8


def enqueue(run: Run, *, not_before: datetime | None = None, kind: str = "retry") -> None:
    """Queue the run for any worker. With `not_before`, the sweeper notifies the workers when the time comes."""
    run.status, run.priority = RunStatus.QUEUED, choose_priority(run)
    run.waiting_on = [{"kind": kind, "at": not_before.isoformat()}] if not_before else []
    run.due_at = not_before or database_now()
    if not not_before:
        transaction.on_commit(notify_workers)


def choose_priority(run: Run) -> Priority:
    if run.eval_run_id:
        return Priority.TRIAL
    if run.batch_id and run.priority != Priority.BEGUN:  # A message makes a batch's run live work.
        return Priority.BATCH
    return Priority.BEGUN if run.lease_number or run.root_id else Priority.NEW


def enqueue_if_waiting(run: Run) -> None:
    """Queue the run after one of its calls was decided or settled. A run that has a worker will see that by itself."""
    if run.status in (*CALL_WAITS, RunStatus.QUEUED, RunStatus.PAUSED):
        enqueue(run)
    elif run.status == RunStatus.RUNNING:  # Only a session is `running` with no worker.
        wake(run)


def wake(run: Run) -> None:
    """Have a worker look at the run, unless one has it already. The run's status stays as it is."""
    if not run.is_leased:
        run.due_at = min(run.due_at or database_now(), database_now())
        transaction.on_commit(notify_workers)


def back_off(run: Run, kind: str) -> None:
    """Try again shortly, because other runs have locked a budget or a cap, or have reserved most of a budget."""
    seconds = min(0.25 * 2 ** min(run.contention_waits, 10), MAX_BACKOFF_SECONDS) * random.uniform(0.5, 1)
    run.contention_waits += 1
    enqueue(run, not_before=database_now() + timedelta(seconds=seconds), kind=kind)


def wait_for(run: Run, kind: str, ids: Sequence[str], until: datetime | None = None) -> None:
    """Wait with no worker until a descendant `run` stops, or a `tool_call` gets its result.

    The caller must have seen that this is still to come, under this run's lock.
    """
    enqueue(run, not_before=until or database_now() + CHECK_AGAIN_AFTER)
    run.waiting_on = [{"kind": kind, "id": one} for one in ids]


def wake_ancestors_after_commit(run: Run) -> None:
    """Queue the ancestors that wait for this run. That needs a later transaction, since their locks come first."""
    if run.ancestors:
        run.wakes_ancestors = True
        transaction.on_commit(lambda: _wake_ancestors(run.tenant_id, run.id), robust=True)


def enqueue_waiting_ancestors() -> None:
    """Finish `wake_ancestors_after_commit` for the runs whose process died just after the commit."""
    with system_scope():
        found = list(Run.objects.filter(wakes_ancestors=True).values_list("tenant_id", "id")[:200])
    for tenant_id, run_id in found:
        _wake_ancestors(tenant_id, run_id)


def notify_workers(times: int = 1) -> None:
    """Tell workers to look for due runs. One waiting notification is enough, since each worker notifies the next."""
    try:
        # `try_redis` skips a Redis that has just failed, so that its timeout does not slow down every request.
        for _ in range(times if try_redis(lambda redis: redis.llen(WORK_QUEUE)) == 0 else 0):
            current_app.send_task(WORK_TASK, retry=False)
    except Exception as error:  # The change is committed, and the sweeper will notify again.
        logger.warning("Could not wake a worker: %s", error)


def _wake_ancestors(tenant_id: str, run_id: str) -> None:
    with tenant_scope(tenant_id):
        for ancestor_id in Run.objects.values_list("ancestors", flat=True).get(pk=run_id):
            with lock_run(ancestor_id) as ancestor:
                if any(one["kind"] == "run" for one in ancestor.waiting_on):
                    enqueue_if_waiting(ancestor)
        Run.objects.filter(pk=run_id).update(wakes_ancestors=False)
