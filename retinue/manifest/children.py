"""Applies the lists inside a manifest's entries: an agent's grants, a workspace's grants, and an eval set's cases."""

from collections.abc import Sequence
from typing import Any

from retinue.agents import grants
from retinue.agents.api.grants import NewGrantSerializer
from retinue.agents.models import Agent, Grant
from retinue.audit import services as audit
from retinue.core.actors import Actor
from retinue.core.api.errors import get_first_error
from retinue.core.api.serializers import StrictSerializer
from retinue.core.errors import Invalid
from retinue.core.models import find, find_id
from retinue.evals import sets
from retinue.evals.api.cases import CaseSerializer
from retinue.evals.models import EvalSet
from retinue.gate.grant_rules import GRANT_RESTRICTIONS
from retinue.gate.terms import copy_terms
from retinue.manifest.exporting import find_builtin_tools
from retinue.manifest.kinds import AGENTS, EVAL_SETS, WORKSPACES, Kind
from retinue.manifest.restrictions import Kept
from retinue.tools.models import Tool
from retinue.workspace import services as workspaces
from retinue.workspace.api.workspaces import NewWorkspaceGrantSerializer
from retinue.workspace.models import Workspace


def validate(serializer_class: type[StrictSerializer], given: Any, within: str = "") -> dict[str, Any]:
    if not (serializer := serializer_class(data=given)).is_valid():
        field, detail = get_first_error(serializer.errors)
        raise Invalid(f"{within}{field}", detail)
    return dict(serializer.validated_data)


def apply(kind: Kind, row: Any, given: dict[str, Any], actor: Actor) -> Kept:
    """Apply an entry's lists to `row`, and return the restrictions that the file left out and that were kept."""
    lists = {key: given[key] or [] for key in kind.children if key in given}
    for key, value in lists.items():
        if not isinstance(value, list):
            raise Invalid(key, "Give a list.")
    setters: dict[Kind, Any] = {AGENTS: _set_tools, WORKSPACES: _set_access, EVAL_SETS: _set_cases}
    return (setters[kind](row, actor, **lists) or {}) if kind in setters else {}


def _set_tools(agent: Agent, actor: Actor, tools: Sequence[Any] = (), without: list[Any] | None = None) -> Kept:
    implied, kept = dict(find_builtin_tools(agent).values_list("name", "id")), Kept()
    held = {grant.content_object_id: grant for grant in grants.find_grants(agent).select_related("content_object")}
    listed = _read_tools(tools, held, kept)
    if without is None:
        without = [name for name, tool_id in implied.items() if tool_id not in held and tool_id not in listed]
        kept |= {"without": without} if without else {}
    elif unknown := [str(name) for name in without if not (isinstance(name, str) and name in implied)]:
        raise Invalid("without", f"{unknown[0][:100]} is not a tool of this agent's `builtins`.")
    wanted: dict[str, Any] = {tool_id: {} for name, tool_id in implied.items() if name not in without} | listed
    for tool_id in held.keys() - wanted.keys():
        grants.revoke_grant(agent, held[tool_id], actor=actor)
    just_revoked = dict(grants.find_revoked_meanwhile(agent).values_list("tool_id", "tool__name"))
    for tool_id, terms in wanted.items():
        if grant := held.get(tool_id):
            if changes := audit.find_differences(grant, {"any_destination": False} | terms):
                grants.change_grant(agent, grant, actor=actor, **changes)
        elif tool_id in just_revoked:
            kept[f"tools.{just_revoked[tool_id]}"] = "revoked while this file was being applied"
            continue
        else:
            grant = grants.grant_tool(agent, actor=actor, tool=tool_id, **terms)
        left_out = copy_terms(grant, [name for name in GRANT_RESTRICTIONS if name not in terms])
        kept |= {f"tools.{grant.content_object.name}.{name}": value for name, value in left_out.items()}
    return kept


def _read_tools(tools: Sequence[Any], held: dict[str, Grant], kept: Kept) -> dict[str, dict[str, Any]]:
    """Return the terms that the file gives each tool. A `bind` keeps the arguments that it does not set to null."""
    listed: dict[str, dict[str, Any]] = {}
    for place, one in enumerate(tools):
        given = dict(one) if isinstance(one, dict) else {"tool": one}
        given |= {name: empty for name, empty in (("bind", {}), ("hide", [])) if given.get(name, empty) is None}
        if isinstance(bind := given.get("bind"), dict):
            given["bind"] = {name: expression for name, expression in bind.items() if expression is not None}
        terms = validate(NewGrantSerializer, given, f"tools.{place}.")
        if "tool" not in terms or "source" in terms:
            raise Invalid(f"tools.{place}", "Name one `tool`.")
        if (tool := find(Tool, terms.pop("tool"), field="tools")).id in listed:
            raise Invalid("tools", f"{tool.name} appears twice.")
        for name, expression in held[tool.id].bind.items() if bind and tool.id in held else ():
            if bind and name not in bind:
                terms["bind"][name] = kept[f"tools.{tool.name}.bind.{name}"] = expression
        listed[tool.id] = terms
    return listed


def _set_access(workspace: Workspace, actor: Actor, grants: Sequence[Any] = ()) -> Kept:
    held, kept = list(workspace.grants.exclude(holder_kind="member")), Kept()
    wanted, with_no_prefix = {}, {}
    for place, one in enumerate(grants):
        terms = validate(NewWorkspaceGrantSerializer, one, f"grants.{place}.")
        if len(terms.keys() & {"agent", "group"}) != 1 or "member" in terms:
            raise Invalid(f"grants.{place}", "Give an `agent` or a `group`.")
        holder = find_id("agents.Agent", terms["agent"], "grants") if "agent" in terms else terms["group"]
        if "prefix" in terms:
            wanted[holder, terms["prefix"]] = terms
        else:
            with_no_prefix[holder] = terms
    for holder, terms in with_no_prefix.items():
        # Leaving `prefix` out must not widen a grant for one folder to the whole workspace.
        prefixes = [grant.prefix for grant in held if grant.holder == holder and (holder, grant.prefix) not in wanted]
        if "" in prefixes or not prefixes:
            prefixes = [""]
        else:
            kept[f"grants.{terms.get('agent', holder)}.prefix"] = prefixes if len(prefixes) > 1 else prefixes[0]
        wanted |= {(holder, prefix): terms for prefix in prefixes}
    for grant in held:
        if terms := wanted.pop((grant.holder, grant.prefix), {}):
            workspaces.change_access(grant, actor=actor, access=terms["access"])
        else:
            workspaces.revoke_access(grant, actor=actor)
    for terms in wanted.values():
        workspaces.grant_access(workspace, actor=actor, **terms)
    return kept


def _set_cases(eval_set: EvalSet, actor: Actor, cases: Sequence[Any] = ()) -> None:
    names = set()
    for place, one in enumerate(cases):
        if (fields := validate(CaseSerializer, one, f"cases.{place}."))["name"] in names:
            raise Invalid("cases", f"{fields['name']} appears twice.")
        if eval_set.cases.filter(name=fields["name"], from_run_id__isnull=False).exists():
            raise Invalid(f"cases.{place}.name", "A captured case has this name. Rename one of the two.")
        names.add(fields["name"])
        sets.put_case(eval_set, actor=actor, **fields)
    for case in eval_set.cases.filter(from_run_id=None).exclude(name__in=names):
        sets.delete_case(case, actor=actor)
