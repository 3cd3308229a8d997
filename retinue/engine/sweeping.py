"""Finds runs that are due and have no message on its way: after a backoff, a lost message or a lost worker."""

from datetime import datetime

from retinue.core.scope import database_now, system_scope
from retinue.engine import queueing, tenant_queues
from retinue.engine.leases import lease_length
from retinue.runs.models import Run


class LeaseGrace:
    """After an outage every lease looks lost. Live workers get one lease's time to renew theirs."""

    def __init__(self) -> None:
        self._up_since: datetime | None = None
        self._last_seen: datetime | None = None

    def note_outage(self) -> None:
        self._up_since = None

    def is_over(self, now: datetime) -> bool:
        # A database that was frozen raises no error. It leaves a gap between two sweeps.
        up_since = self._up_since  # Read once, since another thread may note an outage.
        if not (up_since and self._last_seen) or now - self._last_seen > lease_length() * 0.6:
            up_since = self._up_since = now
        self._last_seen = now
        return now - up_since > lease_length()


def declare_leases_lost(grace: LeaseGrace) -> None:
    """Only the sweeper knows whether their workers have had the chance to renew them."""
    with system_scope():
        if grace.is_over(database_now()):
            lapsed = Run.objects.filter(is_leased=True, is_lease_lost=False, due_at__lte=database_now())
            unlocked = lapsed.select_for_update(no_key=True, skip_locked=True).values("id")
            Run.objects.filter(pk__in=unlocked).update(is_lease_lost=True)


def notify_about_due_runs() -> None:
    """Several times, since a message may reach a worker on which their tenant has its share."""
    if waiting := sum(lane.waiting for lane in tenant_queues.list_ready_queues()):
        queueing.notify_workers(times=min(waiting, tenant_queues.MAX_COUNTED))
