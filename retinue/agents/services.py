"""Creates, changes, rolls back and deletes agents."""

from typing import Any

from django.conf import settings

from retinue.agents import grants, hooks, rule_checks, versions
from retinue.agents.models import Agent, Autonomy, Builtin
from retinue.audit import services as audit
from retinue.core import deferred
from retinue.core.actors import Actor
from retinue.core.errors import Conflict, Invalid
from retinue.core.models import find, find_id
from retinue.platform.models import Member


def create_agent(*, actor: Actor, tools: list[str] | None = None, **fields: Any) -> Agent:
    identity = Member(kind=Member.Kind.AGENT)
    identity.set_unusable_password()
    identity.save()
    agent = audit.create("agent", Agent(identity=identity, **_resolve_ids(fields)), actor=actor)
    versions.add(agent, 1, versions.copy_behaviour(agent))
    _sync_builtin_grants(agent, [], actor)
    grants.grant_exactly(agent, tools or [], actor=actor)
    return agent


def update_agent(
    agent: Agent, *, actor: Actor, tools: list[str] | None = None, if_version: int | None = None, **changes: Any
) -> None:
    agent.lock()
    changes, earlier_builtins = audit.find_differences(agent, _resolve_ids(changes)), agent.builtins
    if is_new_version := bool(changes.keys() & versions.BEHAVIOUR):
        _check_may_go_live(agent, if_version)
    _check_autonomy(agent, changes.get("autonomy", agent.autonomy), is_new_version)
    earlier_name = agent.name
    _save(agent, changes, actor)
    if "name" in changes:
        deferred.check(lambda: rule_checks.check_agent_renaming(agent, earlier_name))
    _sync_builtin_grants(agent, earlier_builtins, actor)
    if tools is not None:
        grants.grant_exactly(agent, tools, actor=actor)


def roll_back_agent(agent: Agent, *, actor: Actor, version: int) -> None:
    """Restore an earlier version's behaviour as a new version. A required eval set or a rollout does not block it."""
    agent.lock()
    earlier = versions.get_version(agent, version)
    if version in agent.drafts:
        raise Conflict("draft", f"Version {version} was never live. Use POST /v1/agents/{agent.id}/promote instead.")
    versions.check_roles(earlier)
    versions.end_rollout(agent, actor, reason=f"The agent was rolled back to version {version}.")
    _save(agent, audit.find_differences(agent, versions.copy_behaviour(earlier)), actor)
    audit.record("agent.rolled_back", {"agent": agent.id, "to": version, "version": agent.version}, actor=actor)


def delete_agent(agent: Agent, *, actor: Actor) -> None:
    agent.lock()
    versions.end_rollout(agent, actor, reason="The agent was deleted.")
    audit.archive("agent", agent, actor=actor)
    Member.objects.filter(pk=agent.identity_id).update(archived_at=agent.archived_at)


def _resolve_ids(fields: dict[str, Any]) -> dict[str, Any]:
    fields = versions.resolve_ids(fields)
    if reference := fields.get("required_eval_set_id"):
        fields["required_eval_set_id"] = find_id("evals.EvalSet", reference, "required_eval_set")
    if "oversees" in fields:
        fields["oversees"] = sorted({find(Agent, name, field="oversees").id for name in fields["oversees"]})
    if "builtins" in fields:
        fields["builtins"] = sorted(set(fields["builtins"]))
    return fields


def _sync_builtin_grants(agent: Agent, earlier: list[str], actor: Actor) -> None:
    if Builtin.SHELL in {*agent.builtins} - {*earlier} and not settings.RETINUE_SANDBOX_TOOLCHAIN:
        detail = "The shell is off on this server. Its operator turns it on with RETINUE_SANDBOX_TOOLCHAIN."
        raise Invalid("builtins", detail, code="shell_is_off")
    # Discovery has no tools of its own to grant.
    for builtin in sorted(({*earlier} ^ {*agent.builtins}) - {Builtin.DISCOVERY}):
        (grants.grant_builtin if builtin in agent.builtins else grants.revoke_builtin)(agent, builtin, actor=actor)


def _save(agent: Agent, changes: dict[str, Any], actor: Actor) -> None:
    if changes.keys() & versions.BEHAVIOUR:
        changes["version"] = versions.get_latest_number(agent) + 1
        agent.wanted_draft = None
    audit.save_changes("agent", agent, changes, actor=actor)
    if "version" in changes:
        versions.add(agent, agent.version, versions.copy_behaviour(agent))


def _check_may_go_live(agent: Agent, if_version: int | None) -> None:
    if if_version not in (None, agent.version):
        raise Conflict("changed_since", f"The agent has changed since you read it, and is at version {agent.version}.")
    if agent.required_eval_set_id or agent.rollout_id:
        why = "a rollout is in progress" if agent.rollout_id else "the agent has a `required_eval_set`"
        raise Conflict(
            "draft_needed",
            f"The agent's behaviour cannot be changed directly, because {why}. "
            f"Create a draft with POST /v1/agents/{agent.id}/versions.",
        )


def _check_autonomy(agent: Agent, autonomy: str, is_new_version: bool) -> None:
    is_raised = Autonomy.values.index(autonomy) > Autonomy.values.index(agent.autonomy)
    if not (is_raised and (terms := agent.autonomy_requires)):
        return
    record = [] if is_new_version else hooks.list_latest_successes(agent, terms["runs"])
    if len(record) < terms["runs"] or sum(record) / len(record) < terms["min_success_rate"]:
        raise Conflict(
            "no_record",
            f"Raising `autonomy` requires {terms['runs']} runs of this version with a success rate of "
            f"{terms['min_success_rate']:g}. The version has had {len(record)}, of which {sum(record)} succeeded.",
        )
