"""Finds runs that are due and have no message on its way: after a backoff, a lost message or a lost worker."""

from datetime import timedelta

from django.db.models import Q

from retinue.core.scope import database_now, system_scope
from retinue.runs import waking
from retinue.runs.models import Run

BATCH = 500

# With the queue empty, an unanswered message was lost. Behind a backlog, it is most likely still waiting.
REPEAT_WHEN_IDLE = timedelta(seconds=2)
REPEAT_WHEN_BUSY = timedelta(seconds=60)


def announce_due_runs(*, queue_is_empty: bool, include_leased: bool = True) -> None:
    with system_scope():
        now = database_now()
        patience = REPEAT_WHEN_IDLE if queue_is_empty else REPEAT_WHEN_BUSY
        due = Run.objects.filter(Q(announced_at=None) | Q(announced_at__lt=now - patience), due_at__lte=now)
        due = due if include_leased else due.filter(is_leased=False)
        batch = due.order_by("due_at").select_for_update(no_key=True, skip_locked=True)[:BATCH]
        found = list(batch.values_list("tenant_id", "id"))
        if found:
            Run.objects.filter(pk__in=[run_id for _, run_id in found]).update(announced_at=now)
    for tenant_id, run_id in found:
        if not waking.announce(tenant_id, run_id):
            break
