"""Due runs wait in one queue for each tenant and priority, so that no tenant's backlog hides another tenant's run."""

import logging
from dataclasses import dataclass
from datetime import timedelta

from retinue.core import hot_path
from retinue.core.locks import LockTimeout
from retinue.core.outages import is_outage
from retinue.core.scope import database_now, tenant_scope
from retinue.engine import leases, lifecycle
from retinue.engine.leases import Lease
from retinue.runs import store
from retinue.runs.models import IN_QUEUE, Priority, Run

logger = logging.getLogger(__name__)

MAX_COUNTED = 20
RETRY_LEASE_AFTER = timedelta(seconds=10)


@dataclass(frozen=True)
class TenantQueue:
    tenant_id: str
    priority: int
    running: int  # The tenant's runs on all workers.
    limit: int
    waiting: int  # At most MAX_COUNTED.

    @property
    def is_background(self) -> bool:
        return self.priority >= Priority.TRIAL


def list_ready_queues() -> list[TenantQueue]:
    """Return the queues that have a due run, and whose tenant is under its limit on concurrent runs."""
    rows = hot_path.call_alone(None, "list_ready_queues", MAX_COUNTED)
    return [TenantQueue(f"ten_{tenant.replace('-', '')}", *rest) for tenant, *rest in rows]


def lease_first_run(queue: TenantQueue) -> Lease | None:
    """Lease the queue's first run, and recover it if its last worker was lost. None if other workers were quicker."""
    run_id = None
    try:
        with store.lock_first_in_queue(queue.tenant_id, queue.priority, queue.limit) as run:
            if not run:
                return None
            run_id, is_takeover = run.id, run.is_leased
            lease = leases.acquire_lease(run)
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
