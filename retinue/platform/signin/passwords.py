"""Checks, changes and resets passwords."""

from django.contrib.auth.hashers import check_password
from django.contrib.auth.tokens import default_token_generator

from retinue.audit import services as audit
from retinue.core.actors import Actor
from retinue.core.errors import Forbidden, Invalid
from retinue.core.models import LIVE
from retinue.core.scope import tenant_scope
from retinue.platform import keys, members
from retinue.platform.models import Member
from retinue.platform.signin import sessions, throttle

PEOPLE = Member.objects.filter(LIVE, members.HAS_JOINED, kind=Member.Kind.PERSON)


def authenticate(tenant_id: str | None, email: str, password: str, *, address: str) -> Member | None:
    """Return the person with this email and password, or None. Call this outside any scope, because hashing is slow.

    The check takes the same time whether or not the person exists.
    """
    account = (tenant_id or "", email := email.strip().lower())
    throttle.count(throttle.ADDRESS, tenant_id or "", address)  # This is first, so one address stores few counts.
    throttle.count(throttle.ACCOUNT_FROM_ADDRESS, *account, address)
    throttle.count(throttle.ACCOUNT, *account)
    member = None
    if tenant_id:
        with tenant_scope(tenant_id):
            member = PEOPLE.filter(email=email).first()
    if check_password(password, member.password if member else "!"):
        throttle.forget(throttle.ACCOUNT_FROM_ADDRESS, *account, address)
        return member
    if member:
        with tenant_scope(member.tenant_id):
            audit.record("session.refused", {"member": member.id, "reason": "password"}, actor=Actor("anonymous"))
    return None


def change(member: Member, *, actor: Actor, password: str, current_password: str = "") -> None:
    require_own_account(actor)
    member.lock()
    keys.require_still_valid(actor)
    if had_password := member.has_usable_password():  # No key is exempt, because a borrowed session can make a key.
        throttle.count(throttle.ACCOUNT_FROM_ADDRESS, "change", member.id)
        if not check_password(current_password, member.password):
            raise Invalid("current_password", "This is not your current password.")
        throttle.forget(throttle.ACCOUNT_FROM_ADDRESS, "change", member.id)
    _set(member, password, actor=actor)
    if had_password:
        keys.end_member_keys(member, actor=actor, except_key_id=actor.api_key_id)
    else:  # No earlier password can have been misused to make a key.
        sessions.end_others(member, actor=actor)


def reset(member: Member, password: str) -> None:
    """Set a password by a mailed link, and end all of the person's keys and sessions."""
    member.lock()
    _set(member, password, actor=member.as_actor())
    keys.end_member_keys(member, actor=member.as_actor())


def require_own_account(actor: Actor) -> None:
    if not actor.is_person:
        raise Forbidden("not_a_person", "Only people can sign in, and this key is a service's.")
    if not keys.is_unlimited(actor):
        raise Forbidden("key_too_narrow", "This requires a key with all of your roles, every agent and no expiry.")


def _set(member: Member, password: str, *, actor: Actor) -> None:
    member.set_password(password)
    member.save(update_fields=["password"])
    members.mark_joined(member, actor=actor)
    audit.record("member.password_set", {"member": member.id}, actor=actor)


def make_reset_token(member: Member) -> str:
    """Return a reset token, which works for an hour, or until the password changes or the member signs in."""
    return f"{member.tenant_id}.{member.id}.{default_token_generator.make_token(member)}"


def find_member_to_reset(member_id: str, proof: str) -> Member | None:
    member = PEOPLE.filter(pk=member_id).select_for_update(no_key=True).first()
    return member if default_token_generator.check_token(member, proof) else None
