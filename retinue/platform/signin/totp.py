"""Two-factor sign-in with time-based codes (TOTP) from an authenticator app."""

from datetime import timedelta

import pyotp
from django.utils.crypto import constant_time_compare

from retinue.audit import services as audit
from retinue.core import encryption
from retinue.core.actors import Actor
from retinue.core.errors import Conflict, Invalid
from retinue.core.scope import database_now
from retinue.platform import keys
from retinue.platform.models import Authenticator, Member
from retinue.platform.signin import sessions, throttle
from retinue.platform.tenants import current_tenant


def offer(member: Member) -> dict[str, str]:
    """Create a secret for the member, which applies once `confirm` has received a valid code."""
    member.lock()
    if member.totp_enabled_at:
        raise Conflict("already_enabled", "An authenticator is already set up. Remove it first.")
    Authenticator.objects.filter(member=member).delete()
    authenticator, secret = Authenticator(member=member), pyotp.random_base32()
    authenticator.ciphertext = encryption.encrypt(secret, owner_id=authenticator.id)
    authenticator.save()
    uri = pyotp.TOTP(secret).provisioning_uri(member.email or member.id, issuer_name=f"Retinue {current_tenant().slug}")
    return {"secret": secret, "uri": uri}


def confirm(member: Member, *, actor: Actor, code: str) -> None:
    check(member, code)
    if not member.totp_enabled_at:
        member.update(totp_enabled_at=database_now())
        audit.record("member.totp_enabled", {"member": member.id}, actor=actor)
        sessions.end_others(member, actor=actor)


def check(member: Member, code: str) -> None:
    """Accept a valid code that has not been used, or raise Invalid, Conflict or Throttled."""
    member.lock()
    if (authenticator := Authenticator.objects.filter(member=member).first()) is None:
        raise Conflict("no_authenticator", "No authenticator is being set up. Start again.")
    throttle.count(throttle.ACCOUNT_FROM_ADDRESS, "totp", member.id)
    if (secret := encryption.decrypt(authenticator.ciphertext, owner_id=authenticator.id)) is None:
        raise Conflict("unreadable", "Your authenticator's secret cannot be read. Ask an admin to reset it.")
    codes = pyotp.TOTP(secret)
    now = int(database_now().timestamp()) // codes.interval
    for step in range(max(now - 1, authenticator.last_step + 1), now + 2):
        if constant_time_compare(codes.generate_otp(step), "".join(code.split())):
            authenticator.update(last_step=step)
            throttle.forget(throttle.ACCOUNT_FROM_ADDRESS, "totp", member.id)
            return
    raise Invalid("code", "This code is wrong, or has been used. Try the next one that your app shows.")


def reset(member: Member, *, actor: Actor) -> None:
    """Remove a lost authenticator for an admin. Whoever has the device may have made keys, so end those too."""
    remove(member, actor=actor)
    # Changing `last_login` invalidates password reset links. Django compares the time in whole seconds.
    member.update(last_login=max(database_now(), (member.last_login or database_now()) + timedelta(seconds=1)))
    keys.end_member_keys(member, actor=actor, except_key_id=actor.api_key_id)


def remove(member: Member, *, actor: Actor) -> None:
    member.lock()
    if not member.totp_enabled_at:
        raise Conflict("no_authenticator", "No authenticator is set up.")
    Authenticator.objects.filter(member=member).delete()
    member.update(totp_enabled_at=None)
    audit.record("member.totp_removed", {"member": member.id}, actor=actor)
    sessions.end_others(member, actor=actor)
