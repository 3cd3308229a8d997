"""Lets the operator invite a new admin to a tenant that is locked out."""

from datetime import timedelta
from typing import Any

from django.db.models import QuerySet

from retinue.audit import services as audit
from retinue.core.actors import Actor, Role
from retinue.core.errors import Conflict
from retinue.core.models import LIVE
from retinue.core.scope import database_now
from retinue.platform import members
from retinue.platform.models import ApiKey, Member

ADMIN_INVITED = "tenant.admin_invited"
SHOWN_FOR = timedelta(days=14)  # An invite can be accepted for 7 days.


def invite_admin(*, actor: Actor, email: str, reason: str | None = None) -> tuple[Member, str]:
    """Add an admin to the scope's tenant, or renew the operator's unused invite. Return the member and a token."""
    member = Member.objects.filter(LIVE, email=email).first()
    if member and not _has_unused_invite_from_operator(member):
        # Any other invite would let the operator act under a member's name.
        raise Conflict("already_a_member", "A member has this address. Invite another address, such as an alias.")
    # The event names the admins to tell, so that removing them at once does not keep the notice from them.
    admins = members.list_admin_ids()
    member = member or members.create_member(actor=actor, kind="person", email=email, roles=[Role.ADMIN])
    token = members.issue_invite(member, actor=actor)
    audit.record(ADMIN_INVITED, {"member": member.id, "reason": reason, "admins": admins}, actor=actor)
    return member, token


def list_recently_invited() -> list[Member]:
    """Return the members whom the operator has invited lately, and who have not been removed."""
    return list(_find_invited(created_at__gt=database_now() - SHOWN_FOR).order_by("id"))


def _has_unused_invite_from_operator(member: Member) -> bool:
    member.lock()
    if member.joined_at:
        return False
    if not (keys := list(ApiKey.objects.filter(member=member)[:2])):
        return _find_invited().filter(pk=member.pk).exists()
    # The tenant's first admin, who still has only the key that the operator was given.
    return len(keys) == 1 and not keys[0].archived_at and member == Member.objects.order_by("id").first()


def _find_invited(**when: Any) -> QuerySet[Member]:
    events: Any = audit.query_events().filter(type=ADMIN_INVITED, **when)
    return Member.objects.filter(LIVE, pk__in=[event.data["member"] for event in events])
