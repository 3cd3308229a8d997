"""Shares one worker's threads among tenants. Live runs go before trials and batches, and then the least busy tenant."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable
from functools import partial

from retinue.core.outages import is_outage
from retinue.engine import queueing, runner, tenant_queues, tracing
from retinue.engine.leases import Lease
from retinue.engine.live_priority import LivePriority
from retinue.engine.tenant_queues import TenantQueue
from retinue.runs.models import Run

logger = logging.getLogger(__name__)

# On a full worker, a run that has had a thread for this long yields to a tenant that has fewer threads.
TIME_SLICE_SECONDS = 2.0
CHECK_QUEUES_EVERY_SECONDS = 0.2


def get_tenant_limit(total: int) -> int:
    """Return how many of a worker's threads, or of its sandboxes, one tenant may use."""
    return max(1, total * 4 // 5)


class Scheduler:
    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._running: Counter[str] = Counter()  # By tenant, background runs included.
        self._in_background = 0
        self._counting = threading.Lock()
        self._choosing = threading.Lock()
        self._served_at: dict[str, float] = {}
        self._next_check_at = 0.0
        self._priority = LivePriority()

    def work(self, on_queues_checked: Callable[[], None] = lambda: None) -> None:
        """Drive runs in this thread, one after another, until there is none that it may take."""
        while True:
            taken = self._take_next()
            on_queues_checked()
            if not taken:
                return
            queue, lease = taken
            with tracing.trace_run(lease):
                try:
                    around = partial(self._priority.around_transaction, is_background=queue.is_background)
                    runner.drive(lease, partial(self._should_yield, queue, time.monotonic()), around)
                except Run.DoesNotExist:
                    pass  # The run's tenant has been removed.
                except Exception:  # The lease expires, and a worker tries again.
                    logger.exception("A step of %s failed", lease.run_id)
                finally:
                    self._count(queue, -1)

    @property
    def is_full(self) -> bool:
        with self._counting:
            return self._running.total() >= self._threads

    def _take_next(self) -> tuple[TenantQueue, Lease] | None:
        # Threads choose in turn, so that each choice knows of the last and a worker short of CPU takes on less.
        with self._choosing:
            ready = [] if runner.draining.is_set() else [*filter(self._has_room_for, tenant_queues.list_ready_queues())]
            for queue in sorted(ready, key=self._rank):
                if lease := tenant_queues.lease_first_run(queue):
                    self._served_at[queue.tenant_id] = time.monotonic()
                    self._count(queue, 1)
                    break
            else:
                return None
        if sum(one.waiting for one in ready) > 1:
            queueing.notify_workers()
        return queue, lease

    def _rank(self, queue: TenantQueue) -> tuple[float, ...]:
        return queue.is_background, queue.running, self._served_at.get(queue.tenant_id, 0), queue.priority

    def _has_room_for(self, queue: TenantQueue) -> bool:
        with self._counting:
            has_background_room = self._in_background < max(1, self._threads // 5)
            return not self._is_at_limit(queue.tenant_id) and (not queue.is_background or has_background_room)

    def _is_at_limit(self, tenant_id: str) -> bool:
        return self._running[tenant_id] >= get_tenant_limit(self._threads)

    def _count(self, queue: TenantQueue, change: int) -> None:
        with self._counting:
            self._running[queue.tenant_id] += change
            self._in_background += change * queue.is_background

    def _should_yield(self, own: TenantQueue, since: float) -> bool:
        with self._counting:
            now, is_full = time.monotonic(), self._running.total() >= self._threads
            may_be_in_the_way = is_full or (own.is_background and self._is_at_limit(own.tenant_id))
            if not may_be_in_the_way or now < max(since + TIME_SLICE_SECONDS, self._next_check_at):
                return False
            self._next_check_at, running = now + CHECK_QUEUES_EVERY_SECONDS, self._running[own.tenant_id]
        try:
            live = [queue for queue in tenant_queues.list_ready_queues() if not queue.is_background]
        except Exception as error:
            if not is_outage(error):
                raise
            return False
        if own.is_background:
            return any(queue.tenant_id == own.tenant_id or self._has_room_for(queue) for queue in live)
        return any(self._running[queue.tenant_id] < running for queue in live)
