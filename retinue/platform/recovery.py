"""Lets the operator invite a new admin to a tenant that is locked out."""

from datetime import timedelta
from typing import Any

from retinue.audit import services as audit
from retinue.core.actors import Actor, Role
from retinue.core.errors import Conflict
from retinue.core.models import LIVE
from retinue.core.scope import database_now
from retinue.platform import members
from retinue.platform.models import Member

ADMIN_INVITED = "tenant.admin_invited"
SHOWN_FOR = timedelta(days=14)  # An invite can be accepted for 7 days.


def invite_admin(*, actor: Actor, email: str, reason: str | None = None) -> tuple[Member, str]:
    """Add an admin to the scope's tenant, and return the new member and an invite token."""
    member = Member.objects.filter(LIVE, email=email).first()
    # An invite for a member who has joined would let the operator act under that person's name.
    if member and (member.roles != [Role.ADMIN] or Member.objects.filter(members.HAS_JOINED, pk=member.pk).exists()):
        raise Conflict("already_a_member", "A member has this address. Invite another address, such as an alias.")
    # The event names the admins to tell, so that removing them at once does not keep the notice from them.
    admins = members.list_admin_ids()
    member = member or members.create_member(actor=actor, kind="person", email=email, roles=[Role.ADMIN])
    token = members.invite(member, actor=actor)
    audit.record(ADMIN_INVITED, {"member": member.id, "reason": reason, "admins": admins}, actor=actor)
    return member, token


def list_recently_invited() -> list[Member]:
    """Return the members whom the operator has invited lately, and who have not been removed."""
    events: Any = audit.query_events().filter(type=ADMIN_INVITED, created_at__gt=database_now() - SHOWN_FOR)
    return list(Member.objects.filter(LIVE, pk__in=[event.data["member"] for event in events]).order_by("id"))
