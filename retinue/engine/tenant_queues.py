"""Due runs wait in one queue for each tenant and priority, so that no tenant's backlog hides another tenant's run."""

import logging
from dataclasses import dataclass
from datetime import timedelta

from retinue.core import postgres
from retinue.core.ids import strip_prefix
from retinue.core.locks import LockTimeout, lock_name, lock_timeout, try_lock_name
from retinue.core.outages import is_outage
from retinue.core.scope import database_now, system_scope, tenant_scope
from retinue.engine import leases, lifecycle
from retinue.engine.leases import Lease
from retinue.runs import store
from retinue.runs.models import IN_QUEUE, Run
from retinue.runs.models.runs import IN_QUEUE_SQL, Priority
from retinue.runs.store import lock_run

logger = logging.getLogger(__name__)

MAX_COUNTED = 20
RETRY_LEASE_AFTER = timedelta(seconds=10)

# Trials are counted separately, so that they do not use up the tenant's limit on live runs.
_RUNNING = f"""
    SELECT count(*) FROM runs_run WHERE tenant_id = {{tenant}} AND is_leased AND NOT is_lease_lost
        AND (priority = {Priority.TRIAL}) = ({{priority}} = {Priority.TRIAL})
"""
# The query skips from the head of one queue to the next, so its cost does not grow with their lengths.
_READY_QUEUES = f"""
    WITH RECURSIVE head AS (
        (SELECT tenant_id, priority, due_at FROM runs_run WHERE {IN_QUEUE_SQL} ORDER BY 1, 2, 3 LIMIT 1)
        UNION ALL
        SELECT next.* FROM head, LATERAL (
            SELECT tenant_id, priority, due_at FROM runs_run
            WHERE {IN_QUEUE_SQL} AND (tenant_id, priority) > (head.tenant_id, head.priority)
            ORDER BY 1, 2, 3 LIMIT 1) next
    )
    SELECT head.tenant_id, priority, running, max_concurrent_runs, waiting
    FROM head JOIN platform_tenant tenant ON tenant.id = head.tenant_id,
        LATERAL ({_RUNNING.format(tenant="head.tenant_id", priority="head.priority")}) AS leased (running),
        LATERAL (SELECT count(*) FROM (
            SELECT FROM runs_run WHERE {IN_QUEUE_SQL} AND tenant_id = head.tenant_id AND priority = head.priority
                AND due_at <= %(now)s ORDER BY due_at LIMIT {MAX_COUNTED}) AS first) AS due (waiting)
    WHERE head.due_at <= %(now)s AND running < max_concurrent_runs
"""


@dataclass(frozen=True)
class TenantQueue:
    tenant_id: str
    priority: int
    running: int  # The tenant's runs on all workers.
    limit: int
    waiting: int  # At most MAX_COUNTED.

    @property
    def is_for_trials(self) -> bool:
        return self.priority == Priority.TRIAL


def list_ready_queues() -> list[TenantQueue]:
    """Return the queues that have a due run, and whose tenant is under its limit on concurrent runs."""
    with system_scope():
        rows = postgres.execute(_READY_QUEUES, {"now": database_now()})
        return [TenantQueue(f"ten_{tenant.hex}", *rest) for tenant, *rest in rows]


def lease_first_run(queue: TenantQueue) -> Lease | None:
    """Lease the queue's first run, and recover it if its last worker was lost. None if other workers were quicker."""
    run_id = None
    try:
        with tenant_scope(queue.tenant_id):
            if (run_id := store.lock_first_in_queue(queue.priority)) and _is_under_limit(queue):
                with lock_run(run_id) as run:
                    is_takeover, lease = run.is_leased, leases.acquire_lease(run)
                    if is_takeover:
                        lifecycle.recover(run)
                    return lease
    except LockTimeout:
        pass
    except Exception as error:
        if is_outage(error) or not run_id:
            raise
        logger.exception("Could not take %s", run_id)
        with tenant_scope(queue.tenant_id):  # Otherwise the run would block its queue.
            Run.objects.filter(IN_QUEUE, pk=run_id).update(due_at=database_now() + RETRY_LEASE_AFTER)
    return None


def _is_under_limit(queue: TenantQueue) -> bool:
    if not try_lock_name(name := f"queues of {queue.tenant_id}"):
        with lock_timeout():
            lock_name(name)
    sql = _RUNNING.format(tenant="%s", priority="%s")
    return bool(postgres.execute(sql, [strip_prefix(queue.tenant_id), queue.priority])[0][0] < queue.limit)
