"""Links a Slack user to a member. The member gets a code in the console, and sends the code to the app in Slack.

Matching by email address would let anyone who controls a Slack profile go around the member's second factor.
"""

import secrets
from dataclasses import replace
from datetime import datetime, timedelta

from django.db.models import Q, QuerySet

from retinue.audit import services as audit
from retinue.core.actors import Actor, Role
from retinue.core.errors import Invalid
from retinue.core.locks import lock_name
from retinue.core.scope import database_now
from retinue.notices.models import SlackLink
from retinue.platform import keys, tokens
from retinue.platform.authentication import find_actor_by_key
from retinue.platform.models import Member
from retinue.platform.signin.passwords import require_own_account

CODE_LASTS = timedelta(minutes=10)

_BAD_CODE = "This code is wrong, has expired or has been used. Get a new code on your account page in Retinue."


def find_links() -> QuerySet[SlackLink]:
    return SlackLink.objects.filter(user__isnull=False, api_key__archived_at=None)


def create_code(*, actor: Actor) -> tuple[str, datetime]:
    """Return a code that links the Slack user who sends it. The actor's earlier codes stop working."""
    require_own_account(actor)
    SlackLink.objects.filter(user=None, api_key__member_id=actor.id).delete()
    code, expires_at = secrets.token_hex(12), database_now() + CODE_LASTS
    SlackLink.objects.create(
        api_key_id=str(actor.api_key_id), code_digest=tokens.hash_token(code), code_expires_at=expires_at
    )
    return code, expires_at


def redeem_code(code: str, *, team: str, user: str, user_name: str) -> Member:
    """Link the Slack user to the code's member, in place of any earlier link of either. Raises Invalid."""
    lock_name(f"slack user {team} {user}")
    unused = SlackLink.objects.filter(code_digest=tokens.hash_token(code), code_expires_at__gt=database_now())
    link = unused.select_for_update().first()
    if not (link and (actor := find_actor_by_key(link.api_key_id))):
        raise Invalid("code", _BAD_CODE)
    member = Member.objects.get(pk=actor.id)
    member.lock()
    keys.require_still_valid(actor)
    replaced = Q(team=team, user=user) | Q(team=team, api_key__member=member)
    for earlier in SlackLink.objects.filter(replaced).select_related("api_key"):
        remove_link(earlier, actor=actor)
    # The key's secret is thrown away. Its roles are the two that can decide, as far as the member has them.
    key, _ = keys.issue_key(member, actor=actor, name=f"Slack user {user_name}", roles=[Role.INTEGRATOR, Role.REVIEWER])
    link.update(api_key=key, team=team, user=user, user_name=user_name, code_digest=None, code_expires_at=None)
    about = {"member": member.id, "team": team, "user": user, "api_key": key.id}
    audit.record("member.slack_linked", about, actor=actor)
    return member


def remove_link(link: SlackLink, *, actor: Actor) -> None:
    if not link.api_key.archived_at:
        keys.end_key(link.api_key, actor=actor)
    link.delete()


def find_actor(team: str, user: str) -> Actor | None:
    link = find_links().filter(team=team, user=user).first()
    actor = find_actor_by_key(link.api_key_id) if link else None
    return actor and replace(actor, slack_user=user)
