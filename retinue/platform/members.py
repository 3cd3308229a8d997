"""Adds, changes, invites and removes a tenant's members."""

from datetime import timedelta
from typing import Any

from django.db.models import Exists, OuterRef, Q

from retinue.audit import services as audit
from retinue.core import pubsub
from retinue.core.actors import SERVICE_ROLES, Actor, Role
from retinue.core.errors import Conflict, Forbidden, Invalid
from retinue.core.models import LIVE
from retinue.core.scope import database_now
from retinue.platform import keys, tokens
from retinue.platform.models import ApiKey, IdentityProvider, Invite, Member

INVITE_LIFETIME = timedelta(days=7)

PEOPLE_AND_SERVICES = ~Q(kind=Member.Kind.AGENT)
# An invite alone does not count, because its address may be mistyped. A tenant's first admin has a key before joining.
HAS_JOINED = Q(joined_at__isnull=False) | Q(Exists(ApiKey.objects.filter(member=OuterRef("pk"))))


def create_member(*, actor: Actor, **fields: Any) -> Member:
    member = Member(**fields)
    _check_roles(member)
    member.set_unusable_password()
    return audit.create("member", member, actor=actor)


def update_member(member: Member, *, actor: Actor, **changes: Any) -> None:
    member.lock()
    if audit.find_differences(member, changes).keys() & {"roles", "groups"}:
        _refuse_if_managed(member)
    with keys.keeping_an_admin_key():
        audit.save_changes("member", member, changes, actor=actor)
    _check_roles(member)
    pubsub.wake_after_commit(member.id)  # The member's open streams check their key again.


def update_self(member: Member, *, actor: Actor, **changes: Any) -> None:
    if actor.agent_ids is not None:
        raise Forbidden("key_too_narrow", "Your instructions apply to every agent, but this key is limited to some.")
    member.lock()
    audit.save_changes("member", member, changes, actor=actor)


def remove_member(member: Member, *, actor: Actor) -> None:
    member.lock()
    with keys.keeping_an_admin_key():
        audit.archive("member", member, actor=actor)
        keys.end_member_keys(member, actor=actor)


def find_member(reference: str, *, field: str) -> Member:
    members = Member.objects.filter(LIVE, PEOPLE_AND_SERVICES)
    if found := members.filter(pk=reference).first() or members.filter(external_id=reference).first():
        return found
    raise Invalid(field, "No member has this id or external id.", code="does_not_exist")


def list_admin_ids() -> list[str]:
    admins = Member.objects.filter(LIVE, HAS_JOINED, roles__contains=[Role.ADMIN])
    return list(admins.order_by("id").values_list("id", flat=True))


def invite(member: Member, *, actor: Actor) -> str:
    """Return a new invite token, which gives a person their first key. Any earlier token stops working."""
    member.lock()
    if member.kind != Member.Kind.PERSON:
        raise Conflict("not_a_person", "Only people can be invited. For a service, create an API key instead.")
    # Otherwise an admin could get a key in another person's name, or a wider key in their own.
    if Member.objects.filter(HAS_JOINED, pk=member.pk).exists():
        raise Conflict("already_joined", "This person has already joined. To start over, remove and add them again.")
    return issue_invite(member, actor=actor)


def issue_invite(member: Member, *, actor: Actor) -> str:
    Invite.objects.filter(member=member).delete()
    token = tokens.new_token(tokens.INVITE)
    expires_at = database_now() + INVITE_LIFETIME
    Invite.objects.create(member=member, token_digest=tokens.hash_token(token), expires_at=expires_at)
    audit.record("member.invited", {"member": member.id, "expires_at": expires_at}, actor=actor)
    return token


def find_invite(token: str) -> Invite | None:
    return Invite.objects.filter(token_digest=tokens.hash_token(token), member__archived_at=None).first()


def accept_invite(invite: Invite, *, actor: Actor, password: str | None = None) -> Member:
    member = invite.member
    member.lock()
    if member.joined_at:
        raise Invalid("token", "This invite has been used already.", code="used")
    if not Invite.objects.filter(pk=invite.pk, expires_at__gt=database_now()).exists():
        raise Invalid("token", "This invite has expired. Ask an admin to invite you again.", code="expired")
    member.set_password(password)
    member.save()
    mark_joined(member, actor=actor)
    return member


def mark_joined(member: Member, *, actor: Actor) -> None:
    """Mark the member as joined, which also ends their invite."""
    if not member.joined_at:
        member.update(joined_at=database_now())
        audit.record("member.joined", {"member": member.id}, actor=actor)


def _refuse_if_managed(member: Member) -> None:
    """Refuse a change that the member's next sign-in would silently take back."""
    providers = IdentityProvider.objects.filter(LIVE, pk=member.identity_provider_id, provisioning__isnull=False)
    if provider := providers.first():
        raise Conflict(
            "managed_by_provider",
            f"{provider.name} sets this member's roles and groups at each sign-in. Change them there, or remove the "
            "member to end all access now.",
        )


def _check_roles(member: Member) -> None:
    if (roles := SERVICE_ROLES.intersection(member.roles)) and member.kind != Member.Kind.SERVICE:
        raise Invalid("roles", f"Only a service can have the {min(roles)} role.")
