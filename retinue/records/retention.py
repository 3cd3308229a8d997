"""Erases the runs that are older than their tenant's retention period."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet

from retinue.core.actors import SYSTEM
from retinue.core.errors import Conflict
from retinue.core.models import LIVE
from retinue.core.scope import database_now, system_scope, tenant_scope
from retinue.platform.models import Tenant
from retinue.records.erasure import erase_run
from retinue.runs.models import Run, Schedule

BATCH_SIZE = 200


def erase_past_retention() -> None:
    with system_scope():
        tenants = Tenant.objects.filter(retention_days__isnull=False, legal_hold=False, deleted_at=None)
        tenant_ids = list(tenants.values_list("id", flat=True))
    for tenant_id in tenant_ids:
        after = None
        while due := _list_due_run_ids(tenant_id, after):
            for run_id in due:
                # After a Conflict, the next sweep tries the run again.
                with suppress(Conflict), tenant_scope(tenant_id):
                    if _find_due_runs().filter(pk=run_id).exists():
                        erase_run(run_id, actor=SYSTEM, reason="retention", ended_before=_compute_cutoff())
            after = due[-1]


def _list_due_run_ids(tenant_id: str, after: str | None) -> list[str]:
    with tenant_scope(tenant_id):
        runs = _find_due_runs().filter(pk__gt=after) if after else _find_due_runs()
        return list(runs.order_by("id").values_list("id", flat=True)[:BATCH_SIZE])


def _compute_cutoff() -> datetime | None:
    tenant = Tenant.objects.select_for_update(no_key=True).get()
    is_keeping_all = tenant.retention_days is None or tenant.legal_hold
    return None if is_keeping_all else database_now() - timedelta(days=tenant.retention_days or 0)


def _find_due_runs() -> QuerySet[Run]:
    if (cutoff := _compute_cutoff()) is None:
        return Run.objects.none()
    related = Q(undoes=OuterRef("pk")) | Q(root=OuterRef("pk")) | Q(root=OuterRef("root"))
    related |= Q(origin_id=OuterRef("origin_id")) | Q(pk=OuterRef("root"))
    younger = Run.objects.filter(related).exclude(ended_at__lt=cutoff, taken_over_at=None)
    in_use = Schedule.objects.filter(LIVE, parent_run=OuterRef("pk"))
    old = Run.objects.filter(ended_at__lt=cutoff, erased_at=None, legal_hold=False, taken_over_at=None)
    return old.filter(~Exists(younger), ~Exists(in_use))
