"""Drafts, promotes and compares an agent's versions. One version is live, and the `Agent` row holds a copy of it."""

import re
from collections.abc import Collection
from typing import Any

from django.db.models import Max

from retinue.agents import hooks
from retinue.agents.diffs import make_diff
from retinue.agents.models import Agent, AgentVersion, Behaviour, RolloutStatus, Rubric
from retinue.audit import services as audit
from retinue.core import jsontext
from retinue.core.actors import Actor
from retinue.core.errors import Conflict, Invalid, as_field_error
from retinue.core.models import find, resolve_references
from retinue.core.scope import database_now
from retinue.platform.models import ModelProvider
from retinue.tools import model_schemas
from retinue.tools.models import Tool

BEHAVIOUR = [field.attname for field in Behaviour._meta.fields]
PARTS = [field.name for field in Behaviour._meta.fields]


def get_version(agent: Agent, number: int, field: str = "version") -> AgentVersion:
    if (found := agent.versions.filter(version=number).first()) is None:
        raise Invalid(field, f"This agent has versions 1 to {get_latest_number(agent)}.", code="does_not_exist")
    return found


def get_latest_number(agent: Agent) -> int:
    return int(agent.versions.aggregate(latest=Max("version", default=0))["latest"])


def copy_behaviour(source: Behaviour, parts: Collection[str] = PARTS) -> dict[str, Any]:
    return {column: getattr(source, column) for part, column in zip(PARTS, BEHAVIOUR, strict=True) if part in parts}


def add(agent: Agent, number: int, behaviour: dict[str, Any]) -> AgentVersion:
    if (behaviour["evaluator"] or {}).get("agent") == agent.id:
        raise Invalid("evaluator.agent", "An agent cannot check its own work. Choose another agent.")
    with as_field_error("context_schema"):
        model_schemas.convert_value(behaviour["context_schema"] or {})  # This refuses runaway references.
    with as_field_error("planner.task_schema"):
        if task_schema := (behaviour["planner"] or {}).get("task_schema"):
            model_schemas.convert_value(make_planner_schema(task_schema))
    with as_field_error("output_schema"):
        output = model_schemas.convert_value(behaviour["output_schema"]) if behaviour["output_schema"] else None
    return AgentVersion.objects.create(
        agent=agent,
        version=number,
        model_output_schema=output.schema if output else None,
        output_aliases=output.aliases if output else {},
        **behaviour,
    )


def draft(
    agent: Agent, *, actor: Actor, from_version: int | None = None, parts: Collection[str] | None = None, **changes: Any
) -> AgentVersion:
    """Draft a version: the live one, then `parts` of `from_version`, then `changes`. An identical draft is reused."""
    agent.lock()
    if parts and not from_version:
        raise Invalid("from_version", "Say which version the `parts` come from.", code="required")
    taken = copy_behaviour(get_version(agent, from_version, "from_version"), parts or PARTS) if from_version else {}
    behaviour = copy_behaviour(agent) | taken | resolve_ids(changes)
    if not audit.find_differences(agent, behaviour):
        raise Conflict("no_change", "The draft would be identical to the live version.")
    for earlier in agent.versions.filter(version__in=agent.drafts, instructions=behaviour["instructions"]):
        if not audit.find_differences(earlier, behaviour):
            _record_draft(agent, earlier)
            return earlier
    version = add(agent, get_latest_number(agent) + 1, behaviour)
    _record_draft(agent, version)
    changed = {name.removesuffix("_id"): value for name, value in audit.find_differences(agent, behaviour).items()}
    audit.record("agent.drafted", {"agent": agent.id, "version": version.version, "changes": changed}, actor=actor)
    return version


def check_roles(version: AgentVersion) -> None:
    """Refuse a version whose planner, evaluator or rubric was deleted while the version was not taking runs."""
    try:
        resolve_ids({"planner": version.planner, "evaluator": version.evaluator})
    except Invalid as error:
        detail = (
            f"The `{error.field}` of version {version.version} was deleted. Draft a replacement with `from_version`."
        )
        raise Conflict("role_deleted", detail) from None


def promote(agent: Agent, *, actor: Actor, version: int, force: bool = False) -> None:
    agent.lock()
    chosen = get_version(agent, version)
    if version == agent.version:
        raise Conflict("already_live", f"Version {version} is live already.")
    check_roles(chosen)
    if agent.required_eval_set_id and not force:
        hooks.check_evaluated(agent, chosen)
    end_rollout(agent, actor, promoted=version, reason=f"Version {version} went live.")
    agent.wanted_draft = None
    live = {"version": version, "drafts": [number for number in agent.drafts if number != version]}
    audit.save_changes("agent", agent, copy_behaviour(chosen) | live, actor=actor)
    audit.record("agent.promoted", {"agent": agent.id, "version": version, "forced": force}, actor=actor)


def end_rollout(agent: Agent, actor: Actor, *, reason: str, promoted: int | None = None) -> None:
    """End the agent's rollout, if it has one."""
    for rollout in agent.rollouts.filter(pk=agent.rollout_id):
        status = RolloutStatus.PROMOTED if promoted == rollout.version else RolloutStatus.ROLLED_BACK
        rollout.update(status=status, reason=reason, ended_at=database_now())
        agent.update(rollout_id=None)
        about = {"rollout": rollout.id, "agent": agent.id, "version": rollout.version, "reason": reason}
        audit.record(f"rollout.{rollout.status}", about, actor=actor)


def compare(before: AgentVersion, after: AgentVersion) -> list[dict[str, Any]]:
    def as_text(value: Any) -> str:
        return value if isinstance(value, str) else jsontext.dumps_indented(value)

    changes = []
    labels = (f"version {before.version}", f"version {after.version}")
    for name, new in audit.find_differences(before, copy_behaviour(after)).items():
        diff = make_diff(as_text(old := getattr(before, name)), as_text(new), *labels)
        changes.append({"part": name.removesuffix("_id"), "before": old, "after": new, "diff": diff})
    return changes


def make_planner_schema(task_schema: dict[str, Any]) -> dict[str, Any]:
    """Return the schema of a planner's answer: a task or a question. The task's definitions move to the root."""
    task_schema = _repoint_references(task_schema)
    at_root: dict[str, Any] = {name: task_schema[name] for name in ("$defs", "definitions") if name in task_schema}
    task = {name: part for name, part in task_schema.items() if name not in (*at_root, "$schema", "$id")}
    question = {
        "type": "string",
        "minLength": 1,
        "maxLength": 4000,
        "description": "A question for the user. Give this instead of `task`.",
    }
    one_of_them = {"minProperties": 1, "maxProperties": 1, "additionalProperties": False}
    return {"type": "object", "properties": {"task": task, "question": question}, **one_of_them, **at_root}


def resolve_ids(fields: dict[str, Any]) -> dict[str, Any]:
    """Return a copy of `fields` with ids in place of the names of providers, agents, rubrics and tools."""
    fields = resolve_references(fields, provider_id=ModelProvider)
    for role in ("planner", "evaluator"):
        if terms := fields.get(role):
            fields[role] = {**terms, "agent": find(Agent, terms["agent"], field=f"{role}.agent").id}
    if terms := fields.get("evaluator"):
        terms["rubric"] = find(Rubric, terms["rubric"], field="evaluator.rubric").id
    if pins := fields.get("pinned_tools"):
        fields["pinned_tools"] = dict(_resolve_pin(reference, number) for reference, number in pins.items())
    return fields


def _record_draft(agent: Agent, draft: AgentVersion) -> None:
    agent.update(drafts=sorted({*agent.drafts, draft.version}), wanted_draft=draft.version)


def _repoint_references(part: Any) -> Any:
    if isinstance(part, list):
        return [_repoint_references(item) for item in part]
    if not isinstance(part, dict):
        return part
    moved = {name: _repoint_references(value) for name, value in part.items()}
    if isinstance(target := part.get("$ref"), str) and re.match(r"#($|/(?!(\$defs|definitions)/))", target):
        moved["$ref"] = f"#/properties/task{target[1:]}"
    return moved


def _resolve_pin(reference: str, number: int) -> tuple[str, int]:
    tool = find(Tool, reference, field="pinned_tools")
    if tool.builtin or number > tool.version:
        why = "is built in, and cannot be pinned" if tool.builtin else f"has versions 1 to {tool.version}"
        raise Invalid("pinned_tools", f"{tool.name} {why}.")
    return tool.id, number
