"""Creates, changes and suspends tenants, and holds and releases them after a restore of the database."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from retinue.audit import services as audit
from retinue.core import bulk, signing
from retinue.core.actors import READING_ROLES, Actor, Role
from retinue.core.addresses import check_destination, parse_url
from retinue.core.errors import Conflict, Forbidden, Invalid, as_field_error
from retinue.core.ids import new_id
from retinue.core.models import LIVE
from retinue.core.scope import current_scope, current_tenant_id, database_now, tenant_scope
from retinue.platform import keys, members
from retinue.platform.models import IdentityProvider, Member, Tenant

RESTORED = "The database was restored, and the operator has not yet released the tenant."
SUSPENDED = "The operator has suspended this organisation."


@dataclass(frozen=True)
class NewTenant:
    tenant: Tenant
    admin: Member
    admin_key: str
    invite_token: str
    signing_secret: str


def create_tenant(*, actor: Actor, admin_email: str, **fields: Any) -> NewTenant:
    tenant_id = new_id("ten")
    with tenant_scope(tenant_id):
        signing_secret, ciphertext = signing.add_secret("", owner_id=tenant_id)
        tenant = Tenant(id=tenant_id, released_in=current_scope().database, ciphertext=ciphertext, **fields)
        audit.create("tenant", tenant, actor=actor)
        roles = [role for role in Role.values if role in READING_ROLES]
        admin = members.create_member(actor=actor, kind="person", email=admin_email, roles=roles)
        invite_token = members.invite(admin, actor=actor)
        _, secret = keys.issue_key(admin, actor=actor, name="First admin key")
        return NewTenant(tenant, admin, secret, invite_token, signing_secret)


def update_tenant(tenant_id: str, *, actor: Actor, **changes: Any) -> Tenant:
    with tenant_scope(tenant_id):
        tenant = Tenant.objects.select_for_update().get()
        if changes.get("allow_passwords") is False and not IdentityProvider.objects.filter(LIVE).exists():
            raise Invalid("allow_passwords", "Add an identity provider first, or nobody could sign in.")
        audit.save_changes("tenant", tenant, changes, actor=actor)
        return tenant


def rotate_secret(*, actor: Actor, overlap_seconds: int) -> dict[str, Any]:
    tenant = Tenant.objects.select_for_update(no_key=True).get()
    return audit.rotate_signing_secret("tenant", tenant, actor=actor, overlap_seconds=overlap_seconds)


def suspend_tenant(tenant_id: str, *, actor: Actor, reason: str | None = None) -> None:
    """Refuse the tenant's requests and pause its runs. Suspending again only changes the reason."""
    with tenant_scope(tenant_id):
        bulk.mark_urgent(bulk.Urgency.STOP)
        tenant = Tenant.objects.select_for_update(no_key=True).get()
        if not tenant.suspended_at or tenant.suspension_reason != reason:
            tenant.update(suspended_at=tenant.suspended_at or database_now(), suspension_reason=reason)
            data = {"tenant": tenant.id, "reason": reason, "admins": members.list_admin_ids()}
            audit.record("tenant.suspended", data, actor=actor)


def unsuspend_tenant(tenant_id: str, *, actor: Actor) -> None:
    """End a suspension. The sweeper then enqueues the tenant's runs."""
    with tenant_scope(tenant_id):
        tenant = Tenant.objects.select_for_update(no_key=True).get()
        if tenant.suspended_at:
            tenant.update(suspended_at=None, suspension_reason=None)
            audit.record("tenant.unsuspended", {"tenant": tenant.id, "admins": members.list_admin_ids()}, actor=actor)


def refuse_if_suspended(tenant: Tenant, *, with_reason: bool = False) -> None:
    """Only members get the operator's reason, which may be about money. Customers, agents and senders do not."""
    if tenant.suspended_at:
        reason = f" The reason is: {tenant.suspension_reason}" if with_reason and tenant.suspension_reason else ""
        raise Forbidden("suspended", f"{SUSPENDED}{reason}")


def release_tenant(tenant_id: str, *, actor: Actor) -> Tenant:
    """Let the tenant act in this copy of the database. The sweeper then enqueues the tenant's runs."""
    return _set_release(tenant_id, "tenant.released", actor, is_released=True)


def hold_tenant(tenant_id: str, *, actor: Actor) -> Tenant:
    """Stop the tenant from sending until it is released. Use this after a restore that was not detected."""
    return _set_release(tenant_id, "tenant.held", actor, is_released=False)


def _set_release(tenant_id: str, event: str, actor: Actor, *, is_released: bool) -> Tenant:
    with tenant_scope(tenant_id):
        tenant = Tenant.objects.select_for_update(no_key=True).get()
        if tenant.released_in != (database := current_scope().database if is_released else ""):
            tenant.update(released_in=database, released_at=database_now() if is_released else None)
            audit.record(event, {"tenant": tenant.id}, actor=actor)
        return tenant


def find_held_tenants() -> QuerySet[Tenant]:
    return Tenant.objects.exclude(released_in=current_scope().database)


def require_released(tenant: Tenant) -> None:
    """Refuse if the tenant is held. Call this before a request sends anything to the tenant's systems."""
    if tenant.awaits_release:
        raise Conflict("paused", RESTORED)


def refuse_under_legal_hold() -> None:
    """Refuse under a legal hold. This locks the tenant, so that no erasure commits after a hold is confirmed."""
    if Tenant.objects.select_for_update(no_key=True).get().legal_hold:
        raise Conflict("legal_hold", "The tenant is under a legal hold. Turn off `legal_hold` in its settings first.")


def current_tenant() -> Tenant:
    return Tenant.objects.get(pk=current_tenant_id())


def check_reachable(url: str, *, field: str) -> None:
    with as_field_error(field):
        check_destination(parse_url(url), current_tenant().networks)
