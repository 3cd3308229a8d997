"""The `hold` and `release` commands. A restored database has forgotten what was sent, so its tenants must wait."""

from collections.abc import Collection

import click
from django.db.models import Count

from retinue.core.actors import OPERATOR
from retinue.core.scope import system_scope
from retinue.engine import pausing
from retinue.platform import tenants
from retinue.platform.models import Tenant
from retinue.runs.models import ENDED, Run


def hold_all() -> int:
    with system_scope():
        found = list(Tenant.objects.filter(deleted_at=None).values_list("id", flat=True))
    for tenant_id in found:
        tenants.hold_tenant(tenant_id, actor=OPERATOR)
        pausing.wait_for_workers(tenant_id)
    return len(found)


def release(slugs: Collection[str], *, everyone: bool) -> None:
    with system_scope():
        live = Tenant.objects.filter(deleted_at=None)
        if unknown := set(slugs) - set(live.filter(slug__in=slugs).values_list("slug", flat=True)):
            raise click.ClickException(f"No tenant has the slug {', '.join(sorted(unknown))}, so none was released.")
        held = dict(tenants.find_held_tenants().filter(deleted_at=None).order_by("slug").values_list("slug", "id"))
        unfinished = Run.objects.filter(tenant_id__in=held.values()).exclude(status__in=ENDED)
        runs = dict(unfinished.values_list("tenant_id").annotate(Count("id")))
    for slug, tenant_id in held.items():
        if is_chosen := everyone or slug in slugs:
            tenants.release_tenant(tenant_id, actor=OPERATOR)
        click.echo(f"{slug}: {'released' if is_chosen else 'held'}. Unfinished runs: {runs.get(tenant_id, 0):,}.")
    if not held:
        click.echo("No tenant is held.")


def get_warning() -> str | None:
    with system_scope():
        held = tenants.find_held_tenants().filter(deleted_at=None).count()
    advice = "Held tenants send nothing until you run `retinue release`."
    return f"The database is a restored copy. Tenants held: {held}. {advice}" if held else None
