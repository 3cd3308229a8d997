from dataclasses import dataclass
from typing import Any

from retinue.audit import services as audit
from retinue.core.actors import ANY_ROLE, Actor, Role
from retinue.core.errors import Invalid
from retinue.core.ids import new_id
from retinue.core.models import LIVE
from retinue.core.scope import current_tenant_id, tenant_scope
from retinue.platform import keys, members
from retinue.platform.models import IdentityProvider, Member, Tenant


@dataclass(frozen=True)
class NewTenant:
    tenant: Tenant
    admin: Member
    admin_key: str
    invite_token: str


def create_tenant(*, actor: Actor, admin_email: str, **fields: Any) -> NewTenant:
    tenant_id = new_id("ten")
    with tenant_scope(tenant_id):
        tenant = Tenant.objects.create(id=tenant_id, **fields)
        audit.record_created("tenant", tenant, actor=actor)
        roles = [role for role in Role.values if role in ANY_ROLE]
        admin = members.create_member(actor=actor, kind="person", email=admin_email, roles=roles)
        invite_token = members.invite(admin, actor=actor)
        _, secret = keys.issue_key(admin, actor=actor, name="First admin key")
        return NewTenant(tenant, admin, secret, invite_token)


def update_tenant(tenant_id: str, *, actor: Actor, **changes: Any) -> Tenant:
    with tenant_scope(tenant_id):
        tenant = Tenant.objects.select_for_update().get()
        if changes.get("allow_passwords") is False and not IdentityProvider.objects.filter(LIVE).exists():
            raise Invalid("allow_passwords", "Add an identity provider first, or nobody could sign in.")
        audit.save_changes("tenant", tenant, changes, actor=actor)
        return tenant


def current_tenant() -> Tenant:
    return Tenant.objects.get(pk=current_tenant_id())
