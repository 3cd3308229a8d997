"""Starts, widens, retries, takes back and ends rollouts. These functions run in the system scope."""

import hashlib
import math
from collections.abc import Collection, Sequence

from django.db.models import Q, QuerySet

from retinue.core.errors import Conflict, Invalid
from retinue.core.models import NO_TENANT
from retinue.core.scope import current_scope, database_now
from retinue.hosting import templates
from retinue.hosting.models import PENDING, Template, TemplateRollout, TemplateUpgrade, UpgradeStatus
from retinue.platform.models import Tenant


def roll_out(
    template: Template, *, version: int | None = None, percent: int | None = None, tenants: Sequence[str] = ()
) -> TemplateRollout:
    """Queue tenants for a version, by default the latest. A version that has a rollout already gets a wider one."""
    templates.lock(template)
    number = templates.get_version(template, version or template.version).version
    if template.rollouts.filter(taken_back_at__isnull=False, ended_at=None).exists():
        raise Conflict("taking_back", "A rollout of this template is being taken back. Try again when that has ended.")
    rollout, _ = TemplateRollout.objects.get_or_create(
        tenant_id=NO_TENANT, template=template, version=number, taken_back_at=None
    )
    _queue(rollout, _choose_share(rollout, percent) if percent else _find_named(template, tenants))
    rollout.update(percent=max(percent or 0, rollout.percent or 0) or None, ended_at=None)
    return rollout


def retry(rollout: TemplateRollout) -> None:
    _lock(rollout)
    if _requeue(find_upgrades(rollout).filter(status=UpgradeStatus.FAILED)):
        rollout.update(ended_at=None)


def take_back(rollout: TemplateRollout) -> None:
    template = _lock(rollout)
    if rollout.taken_back_at:
        return
    if later := template.rollouts.filter(version__gt=rollout.version, taken_back_at=None).order_by("version").last():
        raise Conflict("later_rollout", f"Take back the rollout of version {later.version} first.")
    # This waits for an upgrade that is under way, which the next statement then finds.
    unfinished = find_upgrades(rollout).filter(PENDING | Q(status=UpgradeStatus.FAILED))
    detail = "The rollout was taken back before this tenant was upgraded."
    unfinished.update(status=UpgradeStatus.SKIPPED, code="taken_back", detail=detail, ended_at=database_now())
    _requeue(find_upgrades(rollout).filter(status=UpgradeStatus.UPGRADED))
    if rollout.replaced_default and template.default_version == rollout.version:
        template.update(default_version=rollout.replaced_default)
        # These tenants got the version as the default, so they go to the earlier default.
        on_version = templates.find_followers(template.id).filter(version=rollout.version)
        joined = on_version.exclude(tenant_id__in=find_upgrades(rollout).filter(PENDING).values("tenant_id"))
        _queue(rollout, list(joined.values_list("tenant_id", flat=True)), from_version=rollout.replaced_default)
    rollout.update(taken_back_at=database_now(), ended_at=None)


def end_if_done(rollout: TemplateRollout) -> None:
    """End a rollout that has no tenant left to do. At 100%, that makes its version the default for new tenants."""
    templates.lock(template := rollout.template, even_if_deleted=True)
    rollout.refresh_from_db()
    upgrades = find_upgrades(rollout)
    reaches_all = rollout.percent == 100 and not rollout.taken_back_at
    if reaches_all:  # Tenants have been created with the earlier default meanwhile.
        behind = templates.find_followers(template.id).filter(version__lt=rollout.version)
        missed = behind.exclude(tenant_id__in=upgrades.values("tenant_id"))
        _queue(rollout, list(missed.values_list("tenant_id", flat=True)))
    if find_due().filter(rollout_id=rollout.id).exists():
        return
    statuses = set(upgrades.values_list("status", flat=True).distinct())
    has_worked = UpgradeStatus.UPGRADED in statuses or UpgradeStatus.FAILED not in statuses
    if reaches_all and has_worked and rollout.version > template.default_version:
        rollout.update(replaced_default=template.default_version)
        template.update(default_version=rollout.version)
    rollout.update(ended_at=database_now())


def find_upgrades(rollout: TemplateRollout) -> QuerySet[TemplateUpgrade]:
    return TemplateUpgrade.objects.filter(rollout_id=rollout.id)


def find_due() -> QuerySet[TemplateUpgrade]:
    return TemplateUpgrade.objects.filter(PENDING).exclude(tenant_id__in=find_frozen_tenants())


def find_frozen_tenants() -> QuerySet[Tenant, dict[str, str]]:
    """Find the tenants that no rollout may change now.

    A suspended tenant's admin cannot sign in to stop following, and a restore may have lost a held tenant's stop.
    """
    is_free = Q(suspended_at=None, deleted_at=None, released_in=current_scope().database)
    return Tenant.objects.exclude(is_free).values("id")  # type: ignore[return-value]


def _lock(rollout: TemplateRollout) -> Template:
    templates.lock(template := rollout.template)
    rollout.refresh_from_db()
    return template


def _choose_share(rollout: TemplateRollout, percent: int) -> list[str]:
    """Choose tenants so that `percent` of the followers have the version or are queued for it."""
    versions = dict(templates.find_followers(rollout.template_id).values_list("tenant_id", "version"))
    included = set(find_upgrades(rollout).exclude(status=UpgradeStatus.SKIPPED).values_list("tenant_id", flat=True))
    behind = [one for one, number in versions.items() if (number or 0) < rollout.version and one not in included]
    # The order differs for each version, so that the same tenants are not always the first.
    behind.sort(key=lambda one: hashlib.sha256(f"{rollout.version} {one}".encode()).digest())
    return behind[: max(0, math.ceil(len(versions) * percent / 100) - (len(versions) - len(behind)))]


def _find_named(template: Template, references: Sequence[str]) -> set[str]:
    followers = templates.find_followers(template.id).values("tenant_id")
    found = Tenant.objects.filter(Q(pk__in=references) | Q(slug__in=references), pk__in=followers)
    ids = {reference: one for one, slug in found.values_list("id", "slug") for reference in (one, slug)}
    if unknown := [reference for reference in references if reference not in ids]:
        detail = f"No tenant with this id or slug follows the template: {', '.join(unknown[:10])}."
        raise Invalid("tenants", detail, code="does_not_exist")
    return set(ids.values())


def _queue(rollout: TemplateRollout, tenant_ids: Collection[str], **fields: int) -> None:
    again = find_upgrades(rollout).filter(tenant_id__in=tenant_ids)
    _requeue(again.filter(status__in=[UpgradeStatus.FAILED, UpgradeStatus.SKIPPED]), **fields)
    fields_of_all = {"rollout_id": rollout.id, "queued_at": database_now(), **fields}
    rows = [TemplateUpgrade(tenant_id=tenant_id, **fields_of_all) for tenant_id in tenant_ids]
    TemplateUpgrade.objects.bulk_create(rows, batch_size=1000, ignore_conflicts=True)


def _requeue(upgrades: QuerySet[TemplateUpgrade], **fields: int) -> int:
    cleared = dict.fromkeys(["code", "detail", "ended_at"])
    return upgrades.update(status=UpgradeStatus.PENDING, queued_at=database_now(), **cleared, **fields)
