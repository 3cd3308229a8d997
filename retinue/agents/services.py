from typing import Any

from retinue.agents import grants
from retinue.agents.models import Agent, AgentVersion, Behaviour
from retinue.audit import services as audit
from retinue.core.actors import Actor
from retinue.core.errors import Invalid, blaming
from retinue.core.models import find
from retinue.platform.models import Member, ModelProvider
from retinue.tools import model_schemas

_BEHAVIOUR = [field.attname for field in Behaviour._meta.fields]


def create_agent(*, actor: Actor, tools: list[str] | None = None, **fields: Any) -> Agent:
    identity = Member(kind=Member.Kind.AGENT)
    identity.set_unusable_password()
    identity.save()
    agent = Agent.objects.create(identity=identity, **_with_provider_id(fields))
    _add_version(agent)
    audit.record_created("agent", agent, actor=actor)
    grants.grant_exactly(agent, tools or [], actor=actor)
    return agent


def update_agent(agent: Agent, *, actor: Actor, tools: list[str] | None = None, **changes: Any) -> None:
    agent.lock()
    changes = _with_provider_id(changes)
    is_new_version = bool(audit.differences(agent, changes).keys() & _BEHAVIOUR)
    audit.save_changes("agent", agent, {**changes, "version": agent.version + is_new_version}, actor=actor)
    if is_new_version:
        _add_version(agent)
    if tools is not None:
        grants.grant_exactly(agent, tools, actor=actor)


def roll_back_agent(agent: Agent, *, actor: Actor, version: int) -> None:
    """Bring back an earlier version's behaviour, as a new version."""
    agent.lock()
    if (earlier := agent.versions.filter(version=version).first()) is None:
        raise Invalid("version", f"This agent has versions 1 to {agent.version}.", code="does_not_exist")
    update_agent(agent, actor=actor, **{name: getattr(earlier, name) for name in _BEHAVIOUR})
    audit.record("agent.rolled_back", {"agent": agent.id, "to": version, "version": agent.version}, actor=actor)


def delete_agent(agent: Agent, *, actor: Actor) -> None:
    agent.lock()
    audit.archive("agent", agent, actor=actor)
    Member.objects.filter(pk=agent.identity_id).update(archived_at=agent.archived_at)


def find_agent_id(reference: str, field: str) -> str:
    return find(Agent, reference, field=field).id


def _with_provider_id(fields: dict[str, Any]) -> dict[str, Any]:
    if reference := fields.get("provider_id"):
        return {**fields, "provider_id": find(ModelProvider, reference, field="provider").id}
    return fields


def _add_version(agent: Agent) -> None:
    with blaming("context_schema"):
        model_schemas.for_value(agent.context_schema or {})  # Refuses one whose references expand without bound.
    with blaming("output_schema"):
        output = model_schemas.for_value(agent.output_schema) if agent.output_schema else None
    AgentVersion.objects.create(
        agent=agent,
        version=agent.version,
        model_output_schema=output.schema if output else None,
        output_aliases=output.aliases if output else {},
        **{name: getattr(agent, name) for name in _BEHAVIOUR},
    )
