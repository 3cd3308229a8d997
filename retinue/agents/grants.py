from typing import Any

from django.db.models import QuerySet
from guardian.shortcuts import assign_perm, remove_perm

from retinue.agents.models import Agent, Grant
from retinue.audit import services as audit
from retinue.core.actors import Actor
from retinue.core.errors import Invalid
from retinue.core.models import find
from retinue.tools.models import Tool, ToolVersion
from retinue.tools.services import current_versions

CALL_TOOL = "call_tool"


def grants_of(agent: Agent) -> QuerySet[Grant]:
    # Straight from guardian's table: one query, and no checker whose cache outlives a revocation.
    return Grant.objects.filter(user_id=agent.identity_id, content_object__archived_at=None)


def granted_versions(agent: Agent) -> list[ToolVersion]:
    """In a fixed order, so that runs of one agent share a cached prompt."""
    return list(current_versions().filter(tool__grants__user_id=agent.identity_id).order_by("model_name"))


def grant_tool(agent: Agent, *, actor: Actor, tool: str, **filters: Any) -> Grant:
    agent.lock()
    found = find(Tool, tool, field="tool")
    if existing := grants_of(agent).filter(content_object=found).first():
        raise Invalid("tool", f"This agent has a grant for {found.name} already: {existing.id}.", code="unique")
    return _add(agent, found, actor, **filters)


def revoke_grant(agent: Agent, grant: Grant, *, actor: Actor) -> None:
    agent.lock()
    _remove(agent, grant, actor)


def grant_exactly(agent: Agent, references: list[str], *, actor: Actor) -> None:
    wanted = {tool.id: tool for tool in (find(Tool, reference, field="tools") for reference in references)}
    for grant in grants_of(agent):
        if not wanted.pop(grant.content_object_id, None):
            _remove(agent, grant, actor)
    for tool in wanted.values():
        _add(agent, tool, actor)


def _add(agent: Agent, tool: Tool, actor: Actor, **filters: Any) -> Grant:
    grant = assign_perm(CALL_TOOL, agent.identity, tool)
    assert isinstance(grant, Grant)
    if filters:
        Grant.objects.filter(pk=grant.pk).update(**filters)
        grant.refresh_from_db()
    audit.record("grant.created", {"grant": grant.id, "agent": agent.id, "tool": tool.id, **filters}, actor=actor)
    return grant


def _remove(agent: Agent, grant: Grant, actor: Actor) -> None:
    remove_perm(CALL_TOOL, agent.identity, grant.content_object)
    audit.record("grant.deleted", {"grant": grant.id, "agent": agent.id, "tool": grant.content_object_id}, actor=actor)
