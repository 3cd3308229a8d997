"""Moves a deleted tenant's usage to the operator, so that deleting a tenant does not wipe out its bill."""

from retinue.core.models import NO_TENANT
from retinue.core.scope import system_scope
from retinue.metering.models import KeptSpend
from retinue.platform.models import Tenant
from retinue.runs.models import Spend

_AT_ONCE = 2000
_COPIED = [
    one.name for one in KeptSpend._meta.fields if one.name not in ("tenant_id", "former_tenant_id", "tenant_slug")
]


def keep_usage(tenant_id: str) -> None:
    """Call this outside any scope, once the tenant is deleted and no worker has one of its runs."""
    while _move_some(tenant_id):
        pass


def _move_some(tenant_id: str) -> bool:
    # One transaction both adds and removes each row, so a report never counts it twice or not at all.
    with system_scope():
        rows = list(Spend.objects.filter(tenant_id=tenant_id).values(*_COPIED, "is_reserved")[:_AT_ONCE])
        if not (rows and (tenant := Tenant.objects.filter(pk=tenant_id).first())):
            return False
        for row in rows:
            row["is_estimate"] |= row.pop("is_reserved")  # Nothing is left to settle a reservation.
        owner = {"tenant_id": NO_TENANT, "former_tenant_id": tenant_id, "tenant_slug": tenant.slug}
        # Another sweeper may be moving the same rows.
        KeptSpend.objects.bulk_create([KeptSpend(**owner, **row) for row in rows], ignore_conflicts=True)
        Spend.objects.filter(pk__in=[row["id"] for row in rows]).delete()
    return True
