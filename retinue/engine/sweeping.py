"""The sweeper's jobs for runs that no worker has been notified of: after a backoff, a lost message or a lost worker."""

from datetime import datetime

from retinue.core.scope import database_now, system_scope
from retinue.engine import queueing, tenant_queues
from retinue.engine.leases import get_lease_length
from retinue.runs.models import Run


class LeaseGrace:
    """A grace period after a database outage, when every lease looks lost. Workers get one lease's time to renew."""

    def __init__(self) -> None:
        self._up_since: datetime | None = None
        self._last_seen: datetime | None = None

    def note_outage(self) -> None:
        self._up_since = None

    def is_over(self, now: datetime) -> bool:
        # A database that was frozen raises no error. It leaves a gap between two sweeps.
        up_since = self._up_since  # Read once, since another thread may note an outage.
        if not (up_since and self._last_seen) or now - self._last_seen > get_lease_length() * 0.6:
            up_since = self._up_since = now
        self._last_seen = now
        return now - up_since > get_lease_length()


def declare_leases_lost(grace: LeaseGrace) -> None:
    """Mark expired leases as lost, unless an outage may have kept their workers from renewing them."""
    with system_scope():
        if grace.is_over(database_now()):
            lapsed = Run.objects.filter(is_leased=True, is_lease_lost=False, due_at__lte=database_now())
            unlocked = lapsed.select_for_update(no_key=True, skip_locked=True).values("id")
            Run.objects.filter(pk__in=unlocked).update(is_lease_lost=True)


def notify_about_due_runs() -> None:
    """Send a notification for each due run, since some may reach a worker on which the run's tenant is at its limit."""
    if waiting := sum(queue.waiting for queue in tenant_queues.list_ready_queues()):
        queueing.notify_workers(times=min(waiting, tenant_queues.MAX_COUNTED))
