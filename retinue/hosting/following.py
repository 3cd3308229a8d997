"""Puts a tenant on a template, and takes it off.

The operator applies a template only to a tenant that was created from it, or whose admin has agreed to follow it.
"""

from collections.abc import Mapping

from django.db import transaction

from retinue.audit import services as audit
from retinue.core import bulk, locks
from retinue.core.actors import OPERATOR, Actor
from retinue.core.errors import Conflict, Invalid
from retinue.core.models import LIVE, find
from retinue.core.scope import system_scope, tenant_scope
from retinue.hosting import templates, upgrading
from retinue.hosting.errors import CannotApply
from retinue.hosting.models import Following, FollowingStatus, Template, TemplateVersion
from retinue.manifest import comparing
from retinue.platform import credentials as stored_credentials
from retinue.platform.models import Credential, Tenant

_FIELD_OF_CODE = {
    "missing_variable": "variables",
    "missing_credential": "credentials",
    "missing_model_provider": "model_providers",
}


def set_up_tenant(
    tenant: Tenant, *, template: str, variables: Mapping[str, str] = {}, credentials: Mapping[str, str] = {}
) -> None:
    """Apply a template's default version to a tenant that this transaction has created."""
    templates.lock(found := find(Template, template, field="template"), shared=True)
    version = templates.get_version(found, found.default_version)
    _check_variables(found, variables)
    with tenant_scope(tenant.id), bulk.large_change():
        following = _create(found, FollowingStatus.FOLLOWING, variables)
        _store_credentials(credentials)
        try:
            upgrading.upgrade(following, version)
        except CannotApply as error:  # A new tenant has no content to keep from the operator.
            raise Invalid(_FIELD_OF_CODE.get(error.code, "template"), error.reason, code=error.code) from None


def change(
    tenant: Tenant,
    *,
    template: str | None = None,
    variables: Mapping[str, str] = {},
    credentials: Mapping[str, str] = {},
) -> None:
    """Offer a template to a tenant that has none, or set the variables and credentials of a tenant that has one."""
    locks.lock_name(f"template of {tenant.id}")
    following = Following.objects.filter(tenant_id=tenant.id).select_for_update().first()
    if not (reference := template or (following and following.template_id)):
        raise Invalid("template", "This tenant has no template yet. Name the template to offer.", code="required")
    found = find(Template, reference, field="template")
    _check_variables(found, variables)
    if following is None:
        templates.lock(found, shared=True)
    elif following.status == FollowingStatus.STOPPED:
        raise Conflict(
            "stopped_following", "This tenant has stopped following its template. Only its admin can resume."
        )
    elif following.template_id != found.id:
        raise Conflict("has_template", f"This tenant has the template {following.template_name}. Detach it first.")
    version = templates.get_version(found, following.version) if following and following.version else None
    with tenant_scope(tenant.id), bulk.large_change(bulk.Urgency.BULK):
        if following is None:
            following = _create(found, FollowingStatus.OFFERED, variables)
            audit.record("template.offered", upgrading.describe(following), actor=OPERATOR)
        if credentials and not version:
            raise Invalid("credentials", "Until a tenant follows the template, only its admin can add credentials.")
        _store_credentials(credentials)
        if (merged := following.variables | dict(variables)) != following.variables:
            following.update(variables=merged)
            if version:
                _apply_variables(following, version)


def detach(tenant: Tenant) -> None:
    """End the tenant's link to its template. The tenant keeps its configuration."""
    with tenant_scope(tenant.id):
        following = _lock()
        audit.record("template.detached", upgrading.describe(following), actor=OPERATOR)
        following.delete()


def stop(*, actor: Actor) -> None:
    following = _lock()
    if following.status != FollowingStatus.STOPPED:
        following.update(status=FollowingStatus.STOPPED)
        audit.record("template.stopped", upgrading.describe(following), actor=actor)


def follow(*, actor: Actor, dry_run: bool) -> list[dict[str, str]]:
    """Accept an offer or follow again, which applies the template's default version. Return the changes."""
    template_id = _get(Following.objects.first()).template_id
    with system_scope():
        templates.lock(template := Template.objects.get(pk=template_id), shared=True)
        version = templates.get_version(template, template.default_version)
    if (following := _lock()).status == FollowingStatus.FOLLOWING or following.template_id != template_id:
        return []
    with transaction.atomic(), bulk.large_change(bulk.Urgency.BULK):
        following.update(status=FollowingStatus.FOLLOWING)
        audit.record("template.followed", upgrading.describe(following), actor=actor)
        try:
            done = upgrading.upgrade(following, version)
        except CannotApply as error:
            raise Conflict(error.code, error.reason) from None
        transaction.set_rollback(dry_run)
    return list(comparing.find_differences(done.before, done.after))


def _apply_variables(following: Following, version: TemplateVersion) -> None:
    """Apply the tenant's version again, with its new variables."""
    tenant = Tenant.objects.get()
    if tenant.suspended_at or tenant.awaits_release:
        raise Conflict("paused", "A template does not change a tenant that is suspended or held.")
    try:
        upgrading.upgrade(following, version)
    except CannotApply as error:
        raise Conflict(error.code, error.detail) from None


def _create(template: Template, status: FollowingStatus, variables: Mapping[str, str]) -> Following:
    names = {"template_id": template.id, "template_name": template.name}
    return Following.objects.create(**names, status=status, variables=dict(variables))


def _check_variables(template: Template, variables: Mapping[str, str]) -> None:
    known = {name for names in template.versions.values_list("variables", flat=True) for name in names}
    if unknown := variables.keys() - known:
        hint = f"Its variables are: {', '.join(sorted(known))}." if known else "It has no variables."
        raise Invalid("variables", f"The template does not use `{min(unknown)[:100]}`. {hint}", code="unknown")


def _store_credentials(secrets: Mapping[str, str]) -> None:
    for name, value in secrets.items():
        if (stored := Credential.objects.filter(LIVE, name=name).select_for_update(no_key=True).first()) is None:
            stored_credentials.create_credential(actor=OPERATOR, name=name, value=value)
        elif stored.is_from_operator:
            stored_credentials.update_credential(stored, actor=OPERATOR, value=value)
        else:
            raise Invalid("credentials", f"The tenant has its own value for the credential {name}.", code="unique")


def _lock() -> Following:
    return _get(Following.objects.select_for_update().first())


def _get(following: Following | None) -> Following:
    if following is None:
        raise Conflict("no_template", "This tenant has no template.")
    return following
