from typing import Any

from django.conf import settings

from retinue.agents import grants
from retinue.agents.models import Agent, AgentVersion, Behaviour, Builtin
from retinue.audit import services as audit
from retinue.core.actors import Actor
from retinue.core.errors import Conflict, Invalid, blaming
from retinue.core.models import find
from retinue.platform.models import Member, ModelProvider
from retinue.tools import model_schemas

_BEHAVIOUR = [field.attname for field in Behaviour._meta.fields]


def create_agent(*, actor: Actor, tools: list[str] | None = None, **fields: Any) -> Agent:
    identity = Member(kind=Member.Kind.AGENT)
    identity.set_unusable_password()
    identity.save()
    agent = Agent.objects.create(identity=identity, **_with_ids(fields))
    _add_version(agent)
    audit.record_created("agent", agent, actor=actor)
    _follow_builtins(agent, [], actor)
    grants.grant_exactly(agent, tools or [], actor=actor)
    return agent


def update_agent(
    agent: Agent, *, actor: Actor, tools: list[str] | None = None, if_version: int | None = None, **changes: Any
) -> None:
    agent.lock()
    changes, earlier_builtins = _with_ids(changes), agent.builtins
    is_new_version = bool(audit.differences(agent, changes).keys() & _BEHAVIOUR)
    if is_new_version and if_version not in (None, agent.version):
        raise Conflict("changed_since", f"The agent has changed since, and is at version {agent.version}.")
    audit.save_changes("agent", agent, {**changes, "version": agent.version + is_new_version}, actor=actor)
    if is_new_version:
        _add_version(agent)
    _follow_builtins(agent, earlier_builtins, actor)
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


def _with_ids(fields: dict[str, Any]) -> dict[str, Any]:
    fields = dict(fields)
    if reference := fields.get("provider_id"):
        fields["provider_id"] = find(ModelProvider, reference, field="provider").id
    if "oversees" in fields:
        fields["oversees"] = sorted({find_agent_id(reference, "oversees") for reference in fields["oversees"]})
    if "builtins" in fields:
        fields["builtins"] = sorted(set(fields["builtins"]))
    return fields


def _follow_builtins(agent: Agent, earlier: list[str], actor: Actor) -> None:
    if Builtin.SHELL in {*agent.builtins} - {*earlier} and not settings.RETINUE_SANDBOX_TOOLCHAIN:
        detail = "The shell is off on this server. Its operator turns it on with RETINUE_SANDBOX_TOOLCHAIN."
        raise Invalid("builtins", detail, code="shell_is_off")
    # Discovery has no tools of its own to grant.
    for builtin in sorted(({*earlier} ^ {*agent.builtins}) - {Builtin.DISCOVERY}):
        (grants.grant_builtin if builtin in agent.builtins else grants.revoke_builtin)(agent, builtin, actor=actor)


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
