from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

from django.conf import settings
from django.db.models import Q
from django.utils.crypto import constant_time_compare
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, NotAuthenticated
from rest_framework.request import Request

from retinue.core.actors import OPERATOR, Actor
from retinue.core.api.permissions import NO_ROLE_DECLARED
from retinue.core.compiled import by_id
from retinue.core.errors import Forbidden, Invalid
from retinue.core.models import LIVE
from retinue.core.scope import database_now, system_scope, tenant_scope
from retinue.core.telemetry import logs
from retinue.platform import request_limit, tokens
from retinue.platform.models import ApiKey, Invite, Tenant

INVITEE = "invitee"


def actor_of_key(which: Q) -> Actor | None:
    """Read afresh for every request, so that a removal or a change of role counts at once."""
    usable = Q(LIVE, member__archived_at=None) & (Q(expires_at=None) | Q(expires_at__gt=database_now()))
    key = ApiKey.objects.filter(which, usable).select_related("member").first()
    if key is None:
        return None
    member = key.member
    return replace(
        member.as_actor(),
        roles=frozenset(role for role in member.roles if key.roles is None or role in key.roles),
        api_key_id=key.id,
        agent_ids=None if key.agents is None else frozenset(key.agents),
        expires_at=None if key.is_session else key.expires_at,  # A person who has signed in can make a lasting key.
    )


def is_operator_key(token: str) -> bool:
    return bool(settings.RETINUE_OPERATOR_KEY) and constant_time_compare(token, settings.RETINUE_OPERATOR_KEY)


def _enter(request: Request, scope: AbstractContextManager[None]) -> None:
    view: Any = (request.parser_context or {}).get("view")
    if not hasattr(view, "enter"):  # Only an ApiView has roles, and a scope to serve in.
        raise Forbidden("wrong_role", NO_ROLE_DECLARED)
    view.enter(scope)


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Actor]:
        if acting := getattr(request._request, "acting", None):  # An agent or the console, within this process.
            _enter(request, tenant_scope(acting[0]))
            return None, acting[1]
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        token = token.strip()
        if scheme.lower() != "bearer" or not token:
            raise NotAuthenticated("Send an API key in the header `Authorization: Bearer KEY`.")
        if is_operator_key(token):
            _enter(request, system_scope())
            return None, OPERATOR
        if tokens.tenant_named_by(token, tokens.INVITE):
            raise AuthenticationFailed("This is an invite token. POST /v1/invites/accept turns it into a key.")
        if tenant_id := tokens.tenant_named_by(token, tokens.API_KEY):
            _enter(request, tenant_scope(tenant_id))
            if actor := actor_of_key(Q(token_digest=tokens.digest_of(token))):
                logs.note(tenant_id=tenant_id)
                request_limit.count(tenant_id, by_id(Tenant).get(tenant_id).max_requests_per_minute)
                return None, actor
        raise AuthenticationFailed("This key is unknown, expired or revoked.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class InviteAuthentication(BaseAuthentication):
    """Someone who accepts an invite has no key yet. The token in the body speaks for them."""

    def authenticate(self, request: Request) -> tuple[Invite, Actor]:
        token = dict(request.data).get("token")
        if isinstance(token, str) and (tenant_id := tokens.tenant_named_by(token, tokens.INVITE)):
            _enter(request, tenant_scope(tenant_id))
            invites = Invite.objects.filter(token_digest=tokens.digest_of(token), member__archived_at=None)
            if invite := invites.first():
                return invite, Actor(invite.member_id, roles=frozenset({INVITEE}), is_person=True)
        raise Invalid("token", "Give the `invite_token` of a member. This one is missing or unknown.")
