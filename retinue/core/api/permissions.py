"""Checks the caller's roles against the roles that a view declares for the action."""

from typing import Any

from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from retinue.core.actors import AGENT_KEY, OPERATOR, Actor
from retinue.core.errors import Forbidden

NO_ROLE_DECLARED = "This route declares no role, so it is closed to everyone."


def get_allowed_roles(view: Any) -> set[str]:
    return set(getattr(view, "roles", {}).get(getattr(view, "action", None), ()))


class HasDeclaredRole(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        actor = request.auth
        if not isinstance(actor, Actor):
            return False
        needed = get_allowed_roles(view)
        if needed & actor.roles:
            return True
        raise Forbidden("wrong_role", _explain(actor, needed))


def _explain(actor: Actor, needed: set[str]) -> str:
    if not needed:
        return NO_ROLE_DECLARED
    if needed == OPERATOR.roles:
        return "This needs the operator key (RETINUE_OPERATOR_KEY), not a tenant's key."
    if actor == OPERATOR:
        return "The operator key cannot read a tenant's data. Use the `admin_key` from POST /v1/tenants."
    if AGENT_KEY in actor.roles:
        return "An agent's key works only on /v1/gateway and /mcp."
    if needed == {AGENT_KEY}:
        return "This needs an agent's key. An admin or an integrator creates one with POST /v1/agents/{id}/keys."
    return (
        f"This needs the {' or '.join(sorted(needed))} role, and this key has "
        f"{', '.join(sorted(actor.roles)) or 'none'}. An admin gives roles with PATCH /v1/members/{{id}}."
    )
