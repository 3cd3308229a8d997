"""A lease lets one worker at a time drive a run. A heartbeat thread renews the lease while the worker is busy."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta

import psycopg
from django.conf import settings

from retinue.core.ids import strip_prefix
from retinue.core.scope import DedicatedConnection, database_now
from retinue.core.telemetry import metrics
from retinue.engine import queueing
from retinue.runs.models import ENDED, Run, RunStatus

logger = logging.getLogger(__name__)


# A locked run is skipped rather than waited for, since its own worker extends the lease as it writes.
_RENEW = """
    UPDATE runs_run SET due_at = clock_timestamp() + make_interval(secs => %s), is_lease_lost = false
    WHERE id IN (
        SELECT id FROM runs_run JOIN unnest(%s::uuid[], %s::int[]) AS held (id, lease_number) USING (id, lease_number)
        WHERE is_leased FOR NO KEY UPDATE OF runs_run SKIP LOCKED)
    RETURNING id, status
"""


def get_lease_length() -> timedelta:
    return timedelta(seconds=settings.RETINUE_LEASE_SECONDS)


@dataclass(frozen=True)
class Lease:
    tenant_id: str
    run_id: str
    number: int
    agent_id: str
    traceparent: str | None
    run_ended: threading.Event = field(default_factory=threading.Event, compare=False)

    def holds(self, run: Run) -> bool:
        return run.is_leased and run.lease_number == self.number


def acquire_lease(run: Run) -> Lease:
    """Lease a due run to this worker. The caller must hold the run's lock."""
    assert run.due_at
    metrics.WAITS.observe((database_now() - run.due_at).total_seconds())
    run.is_leased, run.is_lease_lost, run.lease_number = True, False, run.lease_number + 1
    run.due_at, run.priority = database_now() + get_lease_length(), queueing.choose_priority(run)
    if run.status == RunStatus.QUEUED:
        run.status, run.waiting_on = RunStatus.RUNNING, []
        run.record_event("run.started" if run.lease_number == 1 else "run.continued")
    return Lease(run.tenant_id, run.id, run.lease_number, run.agent_id, run.traceparent)


def extend_lease(run: Run) -> None:
    # The lease is not extended on every write, since moving the timer also rewrites the row's index entries.
    if run.due_at and run.due_at - database_now() < get_lease_length() * 0.75:
        run.due_at, run.is_lease_lost = database_now() + get_lease_length(), False


def release_lease(run: Run) -> None:
    run.is_leased = run.is_lease_lost = False
    if run.status != RunStatus.QUEUED:
        run.due_at = None
        if run.status not in ENDED:  # `lifecycle.stop` has already woken the ancestors of an ended run.
            queueing.wake_ancestors_after_commit(run)


class Heartbeat:
    """Renews all of this process's leases in one statement."""

    def __init__(self) -> None:
        self._leases: set[Lease] = set()
        self._lock = threading.Lock()
        # The timeout is a third of a lease, which leaves time to reconnect.
        self._connection = DedicatedConnection(seconds=max(1, settings.RETINUE_LEASE_SECONDS / 3))
        self._thread: threading.Thread | None = None

    @contextmanager
    def renewing(self, lease: Lease) -> Iterator[None]:
        with self._lock:
            self._leases.add(lease)
            if not (self._thread and self._thread.is_alive()):
                self._thread = threading.Thread(target=self._renew_forever, name="heartbeat", daemon=True)
                self._thread.start()
        try:
            yield
        finally:
            with self._lock:
                self._leases.discard(lease)

    def _renew_forever(self) -> None:
        while not threading.Event().wait(min(1.0, get_lease_length().total_seconds() / 4)):
            with self._lock:
                leases = list(self._leases)
            try:
                if leases:
                    self._renew(leases)
            except psycopg.Error as error:
                logger.warning("Could not renew leases: %s", error)

    def _renew(self, leases: list[Lease]) -> None:
        ids, numbers = [strip_prefix(lease.run_id) for lease in leases], [lease.number for lease in leases]
        renewed = self._connection.fetch(_RENEW, [settings.RETINUE_LEASE_SECONDS, ids, numbers])
        ended = {run_id.hex for run_id, status in renewed if status != RunStatus.RUNNING}
        for lease in leases:
            if strip_prefix(lease.run_id) in ended:
                lease.run_ended.set()


heartbeat = Heartbeat()
