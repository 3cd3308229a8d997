"""Creates, changes and deletes the operator's templates. These functions run in the system scope."""

from typing import Any

from django.db.models import QuerySet

from retinue.core import locks
from retinue.core.actors import Actor
from retinue.core.errors import Conflict, Invalid
from retinue.core.models import NO_TENANT
from retinue.core.scope import database_now
from retinue.hosting import manifests
from retinue.hosting.models import Following, FollowingStatus, Template, TemplateVersion
from retinue.platform.models import Tenant


def create_template(*, actor: Actor, name: str, manifest: str) -> Template:
    checked = manifests.check(manifest)
    template = Template.objects.create(tenant_id=NO_TENANT, name=name)
    TemplateVersion.objects.create(tenant_id=NO_TENANT, template=template, version=1, **checked)
    return template


def update_template(template: Template, *, actor: Actor, name: str | None = None, manifest: str | None = None) -> None:
    lock(template)
    if name not in (None, template.name):
        template.update(name=name)
        Following.objects.filter(template_id=template.id).update(template_name=name)
    if manifest is not None and manifest != get_version(template, template.version).manifest:
        checked, number = manifests.check(manifest), template.version + 1
        TemplateVersion.objects.create(tenant_id=NO_TENANT, template=template, version=number, **checked)
        # With no followers there is nobody to try the version on.
        is_default = not find_followers(template.id).exists()
        template.update(version=number, default_version=number if is_default else template.default_version)


def delete_template(template: Template, *, actor: Actor) -> None:
    lock(template)
    if count := find_followers(template.id).count():
        advice = "Detach each with DELETE /v1/tenants/{id}/template first."
        raise Conflict("in_use", f"{count} tenant(s) follow this template. {advice}")
    Following.objects.filter(template_id=template.id).delete()
    template.update(archived_at=database_now())


def lock(template: Template, *, shared: bool = False, even_if_deleted: bool = False) -> None:
    """Lock and reload a template. Tenants join under a shared lock, so that a rollout that ends misses none of them."""
    locks.lock_name(template.id, shared=shared)
    template.refresh_from_db()
    if template.archived_at and not even_if_deleted:
        raise Conflict("archived", "This template was deleted.")


def get_version(template: Template, number: int) -> TemplateVersion:
    if (found := template.versions.filter(version=number).first()) is None:
        raise Invalid("version", f"This template has versions 1 to {template.version}.", code="does_not_exist")
    return found


def find_followers(template_id: Any) -> QuerySet[Following]:
    deleted = Tenant.objects.filter(deleted_at__isnull=False).values("id")
    following = Following.objects.filter(template_id=template_id, status=FollowingStatus.FOLLOWING)
    return following.exclude(tenant_id__in=deleted)
