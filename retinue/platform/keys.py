"""Creates and revokes API keys. A key never has more rights than its member."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db.models import Q, QuerySet

from retinue.audit import services as audit
from retinue.core import pubsub
from retinue.core.actors import Actor, Role
from retinue.core.errors import Conflict, Forbidden, Invalid
from retinue.core.models import LIVE, find_id
from retinue.core.scope import database_now
from retinue.platform import tokens
from retinue.platform.models import ApiKey, Member, Tenant

# Only these roles can be limited to some agents. The other roles always cover the whole tenant.
_AGENT_LIMITED_ROLES = frozenset({Role.INTEGRATOR.value, Role.REVIEWER.value, Role.RELAY.value})
AGENT_KEY_CREATORS = frozenset({Role.ADMIN.value, Role.INTEGRATOR.value})


def find_visible_keys(actor: Actor) -> QuerySet[ApiKey]:
    if Role.ADMIN in actor.roles:
        return ApiKey.objects.all()
    # A key that is limited in any way must not be able to revoke its owner's wider keys.
    narrower = Q(pk=actor.api_key_id)
    if Role.INTEGRATOR in actor.roles:  # It can revoke the agent keys that it could have created.
        narrower |= Q(actor.match_allowed_agents("agent_id"), member_id=actor.id, agent_id__isnull=False)
    return ApiKey.objects.filter(Q(member_id=actor.id) if is_unlimited(actor) else narrower)


def is_unlimited(actor: Actor) -> bool:
    has_every_role = actor.roles.issuperset(Member.objects.get(pk=actor.id).roles)
    return has_every_role and actor.agent_ids is None and actor.expires_at is None


def create_key(
    *,
    actor: Actor,
    name: str,
    member_id: str | None = None,
    roles: list[str] | None = None,
    agents: list[str] | None = None,
    tools: list[str] | None = None,
    expires_at: datetime | None = None,
) -> tuple[ApiKey, str]:
    member = _find_owner(actor, member_id or actor.id)
    member.lock()
    require_still_valid(actor)
    expires_at = _limit_expiry(expires_at, actor.expires_at if member.id == actor.id else None)
    tool_ids = None if tools is None else sorted({find_id("tools.Tool", tool, "tools") for tool in tools})
    agent_ids = None if agents is None else sorted({find_id("agents.Agent", agent, "agents") for agent in agents})
    allowed_roles = frozenset(member.roles)
    if member.id == actor.id:
        allowed_roles = actor.roles
        agent_ids = _limit_agents(actor, agent_ids)
    if agent_ids is not None:
        allowed_roles &= _AGENT_LIMITED_ROLES
    if tool_ids is not None:
        allowed_roles &= {Role.TOOL_RUNNER.value}
        if not allowed_roles:
            raise Invalid("tools", "Only a tool_runner's key can be limited to `tools`, and not to `agents` as well.")
    if roles is None:
        follows_member = member.id != actor.id and agent_ids is None and tool_ids is None
        roles = None if follows_member else sorted(allowed_roles)
    elif beyond := sorted(set(roles) - allowed_roles):
        raise Invalid(
            "roles",
            f"This key cannot have {', '.join(beyond)}. A key can have only roles that its member has, and your own "
            "key only roles of the key that you are using. A key with `agents` can only be an integrator, a reviewer "
            "or a relay, and a key with `tools` only a tool_runner.",
        )
    limits = {"roles": roles, "agents": agent_ids, "tools": tool_ids, "expires_at": expires_at}
    return issue_key(member, actor=actor, name=name, **limits)


def create_agent_key(
    agent_id: str, session_settings: dict[str, Any], *, actor: Actor, name: str, expires_at: datetime | None = None
) -> tuple[ApiKey, str]:
    """Create a key that acts as an agent. It belongs to the member who creates it, and ends with that member's keys."""
    member = _find_owner(actor, actor.id)
    member.lock()
    require_still_valid(actor)
    fields = {"agent_id": agent_id, "session_settings": session_settings, "name": name, "roles": []}
    key, secret = build_key(member, tokens.AGENT_KEY, expires_at=_limit_expiry(expires_at, actor.expires_at), **fields)
    return audit.create("api_key", key, actor=actor), secret


def build_key(member: Member, kind: str, **fields: Any) -> tuple[ApiKey, str]:
    """Return an unsaved API key or session, and its secret."""
    secret = tokens.new_token(kind)
    return ApiKey(member=member, token_digest=tokens.hash_token(secret), last_four=secret[-4:], **fields), secret


def issue_key(member: Member, *, actor: Actor, **fields: Any) -> tuple[ApiKey, str]:
    key, secret = build_key(member, tokens.API_KEY, **fields)
    return audit.create("api_key", key, actor=actor), secret


def rename_key(key: ApiKey, *, actor: Actor, **changes: Any) -> None:
    key.lock()
    audit.save_changes("api_key", key, changes, actor=actor)


def revoke_key(key: ApiKey, *, actor: Actor) -> None:
    with keeping_an_admin_key():
        key.lock()
        end_key(key, actor=actor)


def end_key(key: ApiKey, *, actor: Actor) -> None:
    if key.is_session:
        key.update(archived_at=database_now())
        audit.record("session.ended", {"session": key.id, "member": key.member_id}, actor=actor)
    else:
        # An agent key's settings may describe a customer. Its sessions have their own copies, which erasure reaches.
        audit.archive("api_key", key, actor=actor, session_settings={} if key.agent_id else None)
    pubsub.wake_after_commit(key.member_id)  # The key's open streams check the key again, and close.


def end_member_keys(member: Member, *, actor: Actor, except_key_id: str | None = None) -> None:
    """End a member's keys, sessions, streams and stream tokens. The caller must hold the member's lock."""
    held = ApiKey.objects.filter(LIVE, member=member).exclude(is_session=True, expires_at__lte=database_now())
    for key in held.exclude(pk=except_key_id).select_for_update(no_key=True):
        end_key(key, actor=actor)


def require_still_valid(actor: Actor) -> None:
    """Refuse if the actor's key has ended. Call this after locking the member: a reset may have ended it meanwhile."""
    if ApiKey.objects.filter(pk=actor.api_key_id).exclude(LIVE).exists():
        raise Forbidden("key_ended", "This key or session has just been ended.")


@contextmanager
def keeping_an_admin_key() -> Iterator[None]:
    """Refuse a change in the block that would lock the tenant out, and leave it needing the operator's help."""
    # The lock keeps two admins from removing each other at the same moment.
    Tenant.objects.select_for_update().get()
    admin = [Role.ADMIN]
    lasting = ApiKey.objects.filter(LIVE, expires_at=None, member__archived_at=None, member__roles__contains=admin)
    lasting = lasting.filter(Q(roles=None) | Q(roles__contains=admin))
    had_key = lasting.exists()  # A password reset may have ended the last admin key.
    yield
    can_sign_in = ~Q(password__startswith=UNUSABLE_PASSWORD_PREFIX) | ~Q(subjects={})
    at_console = Member.objects.filter(LIVE, can_sign_in, kind=Member.Kind.PERSON, roles__contains=admin)
    if not (lasting.exists() or (not had_key and at_console.exists())):
        raise Conflict("last_admin", "The tenant needs an admin key that never expires. Create another one first.")


def _find_owner(actor: Actor, member_id: str) -> Member:
    if member_id != actor.id and Role.ADMIN not in actor.roles:
        raise Forbidden("wrong_role", "Only an admin can create a service's key. For your own key, leave out `member`.")
    member = Member.objects.filter(LIVE, pk=member_id).exclude(kind=Member.Kind.AGENT).first()
    if member is None:
        raise Invalid("member", "There is no such member.", code="does_not_exist")
    if member.id != actor.id and member.kind == Member.Kind.PERSON:
        raise Forbidden(
            "another_person",
            "You cannot create a key for another person. People create their own keys once they have joined.",
        )
    return member


def _limit_expiry(wanted: datetime | None, latest: datetime | None) -> datetime | None:
    if wanted and wanted <= database_now():
        raise Invalid("expires_at", "The expiry time must be in the future.")
    if wanted and latest and wanted > latest:
        raise Invalid("expires_at", "Your new key cannot expire later than the key that you are using.")
    return wanted or latest


def _limit_agents(actor: Actor, wanted: Collection[str] | None) -> list[str] | None:
    limit = actor.agent_ids
    if wanted is None:
        return None if limit is None else sorted(limit)
    if limit is not None and not limit.issuperset(wanted):
        raise Invalid("agents", "Your new key cannot have access to more agents than the key that you are using.")
    return sorted(wanted)
