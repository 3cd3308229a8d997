"""Finds runs that are due and have no message on its way: after a backoff, a lost message or a lost worker."""

from collections.abc import Callable
from datetime import datetime, timedelta

from django.db.models import Q

from retinue.core.scope import database_now, system_scope
from retinue.runs import waking
from retinue.runs.leases import lease_length
from retinue.runs.models import Run

BATCH = 500

# With the queue empty, an unanswered message was lost. Behind a backlog, it is most likely still waiting.
REPEAT_WHEN_IDLE = timedelta(seconds=2)
REPEAT_WHEN_BUSY = timedelta(seconds=60)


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


def announce_due_runs(*, queue_is_empty: bool, may_take_over: Callable[[datetime], bool] = lambda now: True) -> None:
    with system_scope():
        now = database_now()
        patience = REPEAT_WHEN_IDLE if queue_is_empty else REPEAT_WHEN_BUSY
        due = Run.objects.filter(Q(announced_at=None) | Q(announced_at__lt=now - patience), due_at__lte=now)
        due = due if may_take_over(now) else due.filter(is_leased=False)
        batch = due.order_by("due_at").select_for_update(no_key=True, skip_locked=True)[:BATCH]
        found = list(batch.values_list("tenant_id", "id", "is_leased", "lease_number"))
        if found:
            Run.objects.filter(pk__in=[run_id for _, run_id, *_ in found]).update(announced_at=now)
    for tenant_id, run_id, is_leased, lease_number in found:
        if not waking.announce(tenant_id, run_id, lease_number if is_leased else None):
            break
