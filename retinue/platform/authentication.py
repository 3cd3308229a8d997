"""Authenticates API requests by key or invite token, and opens the request's scope."""

from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.utils.crypto import constant_time_compare
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, NotAuthenticated
from rest_framework.request import Request

from retinue.core import hot_path
from retinue.core.actors import AGENT_KEY, OPERATOR, Actor
from retinue.core.api.permissions import NO_ROLE_DECLARED
from retinue.core.errors import Forbidden, Invalid
from retinue.core.ids import strip_prefix
from retinue.core.scope import scope_of, scope_with_result, system_scope, tenant_scope
from retinue.core.telemetry import logs
from retinue.platform import admission, members, tokens
from retinue.platform.keys import AGENT_KEY_CREATORS
from retinue.platform.models import ApiKey, Invite, Member, Tenant
from retinue.platform.tenants import current_tenant, refuse_if_suspended

INVITEE = "invitee"
UNKNOWN_KEY = "This key is unknown, expired or revoked."
ENDED_KEY = "This key has expired or was revoked while the request waited."


def find_actor_by_key(key_id: str | None) -> Actor | None:
    """Keys are read again for every request, so that a removal or a change of role applies at once."""
    return make_actor(hot_path.call("read_key", ApiKey._meta.pk.get_prep_value(key_id), None))


def find_actor_by_token(token: str) -> Actor | None:
    return make_actor(hot_path.call("read_key", None, tokens.hash_token(token)))


def make_actor(found: list[Any] | None) -> Actor | None:
    """Return the actor for the result of `hot_read_key`."""
    if not found:
        return None
    key, member = hot_path.make_row(ApiKey, found[0]), hot_path.make_row(Member, found[1])
    if key.agent_id:
        is_valid = not AGENT_KEY_CREATORS.isdisjoint(member.roles)  # A key never has more rights than its member.
        return Actor(key.agent_id, frozenset({AGENT_KEY}), api_key_id=key.id) if is_valid else None
    return replace(
        member.as_actor(),
        roles=frozenset(role for role in member.roles if key.roles is None or role in key.roles),
        api_key_id=key.id,
        agent_ids=None if key.agents is None else frozenset(key.agents),
        tool_ids=None if key.tools is None else frozenset(key.tools),
        expires_at=None if key.is_session else key.expires_at,  # A key made in a session may outlast the session.
    )


def get_bearer_token(request: HttpRequest) -> str:
    return tokens.parse_bearer(request.META.get("HTTP_AUTHORIZATION", ""))


def is_operator_key(token: str) -> bool:
    return bool(settings.RETINUE_OPERATOR_KEY) and constant_time_compare(token, settings.RETINUE_OPERATOR_KEY)


def _enter(request: Request, scope: AbstractContextManager[Any]) -> Any:
    view: Any = (request.parser_context or {}).get("view")
    if not hasattr(view, "enter"):  # Only an ApiView has roles, and a scope to serve in.
        raise Forbidden("wrong_role", NO_ROLE_DECLARED)
    return view.enter(scope)


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[ApiKey | None, Actor]:
        if acting := getattr(request._request, "acting", None):  # An in-process request by an agent or the console.
            _enter(request, scope_of(acting[0]))
            return None, acting[1]
        if not (token := get_bearer_token(request._request)):
            raise NotAuthenticated("Send an API key in the header `Authorization: Bearer KEY`.")
        if is_operator_key(token):
            _enter(request, system_scope())
            return None, OPERATOR
        if tokens.parse_tenant_id(token, tokens.INVITE):
            raise AuthenticationFailed("This is an invite token. POST /v1/invites/accept turns it into a key.")
        if tenant_id := tokens.parse_tenant_id(token, tokens.API_KEY, tokens.AGENT_KEY):
            read_key = hot_path.make_call("read_key", strip_prefix(tenant_id), None, tokens.hash_token(token))
            if actor := make_actor(found := _enter(request, scope_with_result(tenant_id, read_key))):
                logs.add_context(tenant_id=tenant_id)
                tenant = hot_path.remember(hot_path.make_row(Tenant, found[2]))
                is_result = (request.parser_context or {})["view"].action == "result"
                if not (is_result or AGENT_KEY in actor.roles):
                    refuse_if_suspended(tenant, with_reason=True)
                if not getattr(request._request, "is_counted", False):
                    admission.admit(tenant, is_result=is_result)
                return hot_path.make_row(ApiKey, found[0]), actor
        raise AuthenticationFailed(UNKNOWN_KEY)

    def reauthenticate(self, actor: Actor) -> None:
        """Check that a request which has waited still has its key and roles. An agent's call has passed the gate."""
        if actor.call_id or not actor.api_key_id:
            return
        if (present := find_actor_by_key(actor.api_key_id)) is None:
            raise AuthenticationFailed(ENDED_KEY)
        if not actor.roles <= present.roles:
            raise Forbidden("wrong_role", "This key lost a role while the request waited. Send it again.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class InviteAuthentication(BaseAuthentication):
    """Authenticates by the invite token in the body, because someone who accepts an invite has no key yet."""

    def authenticate(self, request: Request) -> tuple[Invite, Actor]:
        token = dict(request.data).get("token")
        if isinstance(token, str) and (tenant_id := tokens.parse_tenant_id(token, tokens.INVITE)):
            _enter(request, tenant_scope(tenant_id))
            if invite := members.find_invite(token):
                refuse_if_suspended(current_tenant(), with_reason=True)
                return invite, Actor(invite.member_id, roles=frozenset({INVITEE}), is_person=True)
        raise Invalid("token", "The token is missing or unknown. Send the `invite_token` of a member.")
