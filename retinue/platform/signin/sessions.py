"""Console sessions. A session is a short-lived API key for the console only, so it ends whenever keys do."""

from dataclasses import replace
from datetime import timedelta

from django.db.models import Q

from retinue.audit import services as audit
from retinue.core.actors import Actor
from retinue.core.errors import Forbidden
from retinue.core.models import LIVE
from retinue.core.scope import database_now
from retinue.platform import keys, members, tokens
from retinue.platform.models import ApiKey, Member
from retinue.platform.tenants import current_tenant, refuse_if_suspended

LIFETIME = timedelta(hours=12)


def start(member: Member, *, method: str) -> str:
    """Start a session and return its token. `method` is `password`, or an identity provider's id."""
    refuse_if_suspended(current_tenant(), with_reason=True)
    checked_password = member.password
    member.lock()
    if member.password != checked_password:
        raise Forbidden("password_changed", "Your password has just been changed. Sign in again.")
    expires_at = database_now() + LIFETIME
    session, token = keys.build_key(member, tokens.SESSION, name="Console", expires_at=expires_at, is_session=True)
    session.save()
    actor = replace(member.as_actor(), api_key_id=session.id)
    members.mark_joined(member, actor=actor)
    member.update(last_login=database_now())  # This invalidates any password reset link.
    data = {"session": session.id, "member": member.id, "method": method, "totp": bool(member.totp_enabled_at)}
    audit.record("session.started", data, actor=actor)
    return token


def end(condition: Q, *, actor: Actor) -> None:
    live = ApiKey.objects.filter(LIVE, condition, is_session=True, expires_at__gt=database_now())
    for session in live.select_for_update(no_key=True):
        keys.end_key(session, actor=actor)


def end_others(member: Member, *, actor: Actor) -> None:
    end(Q(member=member) & ~Q(pk=actor.api_key_id), actor=actor)
