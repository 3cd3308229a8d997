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
from retinue.platform.signin import recovery_codes, sessions, throttle
from retinue.platform.tenants import current_tenant


def offer(member: Member, *, to: str) -> dict[str, str]:
    """Return a secret for the member, which applies once `confirm` has received a valid code.

    `to` identifies the key or the sign-in that asks. Asking again gives the same secret, so that a page can be
    reloaded. Anyone else gets a new secret, because the earlier asker may have been an intruder.
    """
    member.lock()
    if member.totp_enabled_at:
        raise Conflict("already_enabled", "An authenticator is already set up. Remove it first.")
    earlier = Authenticator.objects.filter(member=member, offered_to=to).first()
    if not (secret := encryption.decrypt(earlier.ciphertext, owner_id=earlier.id) if earlier else None):
        Authenticator.objects.filter(member=member).delete()
        authenticator, secret = Authenticator(member=member, offered_to=to), pyotp.random_base32()
        authenticator.ciphertext = encryption.encrypt(secret, owner_id=authenticator.id)
        authenticator.save()
    uri = pyotp.TOTP(secret).provisioning_uri(member.email or member.id, issuer_name=f"Retinue {current_tenant().slug}")
    return {"secret": secret, "uri": uri}


def confirm(member: Member, *, actor: Actor, code: str) -> list[str]:
    """Check a code. If this finishes setting up the authenticator, return the member's first recovery codes."""
    check(member, actor=actor, code=code)
    if member.totp_enabled_at:
        return []
    member.update(totp_enabled_at=database_now())
    audit.record("member.totp_enabled", {"member": member.id}, actor=actor)
    sessions.end_others(member, actor=actor)
    return recovery_codes.renew(member, actor=actor)


def renew_recovery_codes(member: Member, *, actor: Actor, code: str) -> list[str]:
    _lock_enabled(member)
    check(member, actor=actor, code=code)
    return recovery_codes.renew(member, actor=actor)


def check(member: Member, *, actor: Actor, code: str) -> None:
    """Use up a code from the app or a recovery code, or raise Invalid, Conflict or Throttled."""
    member.lock()
    if (authenticator := Authenticator.objects.filter(member=member).first()) is None:
        raise Conflict("no_authenticator", "No authenticator is being set up. Start again.")
    throttle.count(throttle.ACCOUNT_FROM_ADDRESS, "totp", member.id)
    if not recovery_codes.spend(member, authenticator, code, actor=actor):
        _spend_app_code(authenticator, code)
    throttle.forget(throttle.ACCOUNT_FROM_ADDRESS, "totp", member.id)


def reset(member: Member, *, actor: Actor) -> None:
    """Remove a lost authenticator for an admin. Whoever has the device may have made keys, so end those too."""
    remove(member, actor=actor)
    # Changing `last_login` invalidates password reset links. Django compares the time in whole seconds.
    member.update(last_login=max(database_now(), (member.last_login or database_now()) + timedelta(seconds=1)))
    keys.end_member_keys(member, actor=actor, except_key_id=actor.api_key_id)


def remove(member: Member, *, actor: Actor) -> None:
    _lock_enabled(member)
    Authenticator.objects.filter(member=member).delete()
    member.update(totp_enabled_at=None)
    audit.record("member.totp_removed", {"member": member.id}, actor=actor)
    sessions.end_others(member, actor=actor)


def _lock_enabled(member: Member) -> None:
    member.lock()
    if not member.totp_enabled_at:
        raise Conflict("no_authenticator", "No authenticator is set up.")


def _spend_app_code(authenticator: Authenticator, code: str) -> None:
    if (secret := encryption.decrypt(authenticator.ciphertext, owner_id=authenticator.id)) is None:
        advice = "Use a recovery code, or ask an admin to reset your authenticator."
        raise Conflict("unreadable", f"The server can no longer check your app's codes. {advice}")
    codes = pyotp.TOTP(secret)
    now = int(database_now().timestamp()) // codes.interval
    for step in range(max(now - 1, authenticator.last_step + 1), now + 2):
        if constant_time_compare(codes.generate_otp(step), "".join(code.split())):
            authenticator.update(last_step=step)
            return
    advice = "Try the next one that your app shows." if len(code.strip()) < 10 else "Each recovery code works once."
    raise Invalid("code", f"This code is wrong, or has been used. {advice}")
