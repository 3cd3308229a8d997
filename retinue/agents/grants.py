"""Grants: which tools an agent may call, for which calls, and with which arguments set for it."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.contrib.auth.models import Permission
from django.contrib.contenttypes.models import ContentType
from django.db.models import QuerySet
from guardian.shortcuts import remove_perm

from retinue.agents import rule_checks
from retinue.agents.models import Agent, Grant, RevokedGrant
from retinue.audit import services as audit
from retinue.core import bulk, locks
from retinue.core.actors import Actor
from retinue.core.errors import Conflict, Invalid, NotFound
from retinue.core.models import LIVE, find
from retinue.core.scope import database_now
from retinue.gate.grant_rules import GRANT_RESTRICTIONS, GRANT_TERMS
from retinue.gate.terms import copy_terms
from retinue.tools import builtins, schemas, selections
from retinue.tools.models import Tool, ToolSource, ToolVersion
from retinue.tools.services import find_current_versions

PERMISSION = "call_tool"


def find_grants(agent: Agent) -> QuerySet[Grant]:
    # This reads guardian's table directly, because its permission checker's cache would outlive a revocation.
    return Grant.objects.filter(user_id=agent.identity_id, content_object__archived_at=None)


def find_granted_versions(*agents: Agent, pinned: Mapping[str, int] | None = None) -> QuerySet[ToolVersion]:
    """Return the current or pinned version of each tool that all of these agents may call."""
    versions = find_current_versions(pinned)
    for agent in agents:
        versions = versions.filter(tool__grants__user_id=agent.identity_id)
    return versions


def grant_tool(agent: Agent, *, actor: Actor, tool: str, **terms: Any) -> Grant:
    agent.lock()
    _lock_additions(agent)
    found = find(Tool, tool, field="tool")
    if existing := find_grants(agent).filter(content_object=found).first():
        detail = f"This agent already has a grant for {found.name}. Change the grant {existing.id} with PATCH."
        raise Invalid("tool", detail, code="unique")
    return _add(agent, [found], actor, **terms)[0]


def grant_source(
    agent: Agent, *, actor: Actor, source: str, select: Mapping[str, Any] = {}, **terms: Any
) -> list[Grant]:
    """Grant the source's selected tools that are accepted now. A grant that the agent has already stays as it is.

    The agent's row is not locked, so an admin can still pause the agent or revoke its other grants.
    """
    _lock_additions(agent)
    if not Agent.objects.filter(LIVE, pk=agent.pk).exists():
        raise Conflict("archived", "This agent was deleted and cannot change.")
    of_source = Tool.objects.filter(LIVE, source=find(ToolSource, source, field="source")).order_by("id")
    selected = selections.Selection(**select).apply(list(of_source.only("version", *selections.FIELDS)))
    if not (accepted := [tool for tool in selected if tool.declares_effects]):
        which = "the selected tools" if select else "this source's tools"
        detail = f"None of {which} is accepted yet. Accept them with POST /v1/tools/bulk/accept."
        raise Invalid("source", detail, code="nothing_accepted")
    left_out = {*find_grants(agent).values_list("content_object_id", flat=True)}
    left_out |= {*find_revoked_meanwhile(agent).values_list("tool_id", flat=True)}
    return _add(agent, [tool for tool in accepted if tool.id not in left_out], actor, **terms)


def find_revoked_meanwhile(agent: Agent) -> QuerySet[RevokedGrant]:
    """Find what other requests have revoked since this bulk request arrived, so that it is not granted again."""
    revoked = RevokedGrant.objects.filter(user_id=agent.identity_id).exclude(revoked_at=database_now())
    return revoked.filter(revoked_at__gte=since) if (since := bulk.get_request_time()) else revoked.none()


def change_grant(agent: Agent, grant: Grant, *, actor: Actor, **terms: Any) -> None:
    agent.lock()
    _refresh(grant)
    _check_terms(grant.content_object, terms)
    grant.changed_at = database_now()
    audit.save_as_new_version("grant", grant, terms, actor=actor, agent=agent.id, tool=grant.content_object_id)


def revoke_grant(agent: Agent, grant: Grant, *, actor: Actor) -> None:
    agent.lock()
    _refresh(grant)
    _remove(agent, grant, actor)


def grant_exactly(agent: Agent, references: list[str], *, actor: Actor) -> None:
    """Grant these tools and revoke all others, except the tools of the agent's built-ins."""
    _lock_additions(agent)
    wanted = {tool.id: tool for tool in (find(Tool, reference, field="tools") for reference in references)}
    of_builtins = set(Tool.objects.filter(builtin__name__in=agent.builtins).values_list("id", flat=True))
    for grant in find_grants(agent):
        if not (wanted.pop(grant.content_object_id, None) or grant.content_object_id in of_builtins):
            _remove(agent, grant, actor)
    just_revoked = set(find_revoked_meanwhile(agent).values_list("tool_id", flat=True))
    _add(agent, [tool for tool in wanted.values() if tool.id not in just_revoked], actor)


def grant_builtin(agent: Agent, builtin: str, *, actor: Actor) -> None:
    """Grant each tool of a built-in, except any that an admin has individually revoked from this agent."""
    _lock_additions(agent)
    held = set(find_grants(agent).values_list("content_object_id", flat=True))
    revoked = RevokedGrant.objects.filter(user_id=agent.identity_id, ended_with_builtin=False)
    left_out = held | set(revoked.values_list("tool_id", flat=True))
    _add(agent, [tool for tool in builtins.install(builtin) if tool.id not in left_out], actor)


def revoke_builtin(agent: Agent, builtin: str, *, actor: Actor) -> None:
    for grant in find_grants(agent).filter(content_object__builtin__name=builtin):
        _remove(agent, grant, actor, ended_with_builtin=True)


def _lock_additions(agent: Agent) -> None:
    locks.lock_name(f"new grants of {agent.id}")


def _refresh(grant: Grant) -> None:
    try:
        grant.refresh_from_db()
    except Grant.DoesNotExist:
        raise NotFound("grant") from None


def _check_terms(tool: Tool, terms: Mapping[str, Any]) -> None:
    if not any(map(terms.get, GRANT_RESTRICTIONS)):
        return
    version = tool.current_version()
    if unknown := schemas.find_undeclared(terms.get("bind", {}), version.model_schema, version.aliases):
        raise Invalid("bind", f"{tool.name} has no argument named {', '.join(unknown)[:300]}.")
    rule_checks.check_arguments(Grant(content_object=tool, **terms), [version])


def _add(agent: Agent, tools: Sequence[Tool], actor: Actor, **terms: Any) -> list[Grant]:
    """Grant tools that the agent does not have. The caller must have called `_lock_additions`.

    A restriction that is not given comes from the agent's last grant for a tool of the same name, if it had one.
    """
    if not tools:
        return []
    revoked = RevokedGrant.objects.filter(user_id=agent.identity_id).order_by("revoked_at")
    earlier = dict(revoked.values_list("tool__name", "terms"))
    # guardian's assign_perm would look up the permission, and then the grant, again for each tool.
    permission = Permission.objects.get(content_type=ContentType.objects.get_for_model(Tool), codename=PERMISSION)
    grants = []
    for tool in tools:
        all_terms = earlier.get(tool.name, {}) | terms
        try:
            _check_terms(tool, all_terms)
        except Invalid as error:
            if error.field not in terms:
                error.detail += f" This `{error.field}` comes from the agent's last grant. Send a new value for it."
            raise
        grant = Grant.objects.create(user=agent.identity, permission=permission, content_object=tool, **all_terms)
        _record("created", agent, grant, "after", actor)
        grants.append(grant)
    return grants


def _remove(agent: Agent, grant: Grant, actor: Actor, *, ended_with_builtin: bool = False) -> None:
    left = {
        "terms": copy_terms(grant, GRANT_RESTRICTIONS),  # What loosens must be asked for again.
        "ended_with_builtin": ended_with_builtin,
        "revoked_at": database_now(),
    }
    RevokedGrant.objects.update_or_create(left, user_id=agent.identity_id, tool_id=grant.content_object_id)
    remove_perm(PERMISSION, agent.identity, grant.content_object)
    _record("deleted", agent, grant, "before", actor)


def _record(verb: str, agent: Agent, grant: Grant, side: str, actor: Actor) -> None:
    terms = {name: getattr(grant, name) for name in (*GRANT_TERMS, "version")}
    about = {"grant": grant.id, "agent": agent.id, "tool": grant.content_object_id}
    audit.record(f"grant.{verb}", {**about, side: terms}, actor=actor)
