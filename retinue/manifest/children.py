"""The lists inside a manifest's entries: an agent's grants, a workspace's grants, and an eval set's cases."""

from typing import Any

from retinue.agents import grants
from retinue.agents.api.grants import NewGrantSerializer
from retinue.agents.models import Agent, Grant
from retinue.agents.services import find_agent_id
from retinue.audit import services as audit
from retinue.core.actors import Actor
from retinue.core.api.errors import problem_in
from retinue.core.api.serializers import Shape
from retinue.core.errors import Invalid
from retinue.core.models import find
from retinue.evals import sets
from retinue.evals.api.cases import CaseSerializer
from retinue.evals.models import EvalSet
from retinue.manifest.exporting import builtin_tools_of
from retinue.manifest.kinds import AGENTS, EVAL_SETS, WORKSPACES, Kind
from retinue.tools.models import Tool
from retinue.workspace import services as workspaces
from retinue.workspace.api.workspaces import NewWorkspaceGrantSerializer
from retinue.workspace.models import Workspace


def checked(shape: type[Shape], given: Any, within: str = "") -> dict[str, Any]:
    if not (serializer := shape(data=given)).is_valid():
        field, detail = problem_in(serializer.errors)
        raise Invalid(f"{within}{field}", detail)
    return dict(serializer.validated_data)


def apply(kind: Kind, row: Any, given: dict[str, Any], actor: Actor) -> None:
    lists = {key: given.get(key) or [] for key in kind.children}
    for key, value in lists.items():
        if not isinstance(value, list):
            raise Invalid(key, "Give a list.")
    if lists:
        setters: dict[Kind, Any] = {AGENTS: _set_tools, WORKSPACES: _set_access, EVAL_SETS: _set_cases}
        setters[kind](row, actor, **lists)


def _set_tools(agent: Agent, actor: Actor, tools: list[Any], without: list[Any]) -> None:
    implied = dict(builtin_tools_of(agent).values_list("name", "id"))
    if unknown := [str(name) for name in without if not (isinstance(name, str) and name in implied)]:
        raise Invalid("without", f"{unknown[0][:100]} is not a tool of this agent's `builtins`.")
    listed: dict[str, dict[str, Any]] = {}
    for place, one in enumerate(tools):
        terms = checked(NewGrantSerializer, one if isinstance(one, dict) else {"tool": one}, f"tools.{place}.")
        if "tool" not in terms or "source" in terms:
            raise Invalid(f"tools.{place}", "Name one `tool`.")
        if (tool := find(Tool, terms.pop("tool"), field="tools")).id in listed:
            raise Invalid("tools", f"{tool.name} stands twice.")
        listed[tool.id] = terms
    wanted: dict[str, Any] = {tool_id: {} for name, tool_id in implied.items() if name not in without} | listed
    blank = {name: Grant._meta.get_field(name).get_default() for name in grants.TERMS}  # type: ignore[union-attr]
    for grant in grants.grants_of(agent):
        if grant.content_object_id not in wanted:
            grants.revoke_grant(agent, grant, actor=actor)
        elif changes := audit.differences(grant, blank | wanted.pop(grant.content_object_id)):
            grants.change_grant(agent, grant, actor=actor, **changes)
    for tool_id, terms in wanted.items():
        grants.grant_tool(agent, actor=actor, tool=tool_id, **terms)


def _set_access(workspace: Workspace, actor: Actor, grants: list[Any]) -> None:
    wanted = {}
    for place, one in enumerate(grants):
        terms = {"prefix": ""} | checked(NewWorkspaceGrantSerializer, one, f"grants.{place}.")
        if len(terms.keys() & {"agent", "group"}) != 1 or "member" in terms:
            raise Invalid(f"grants.{place}", "Give an `agent` or a `group`.")
        holder = find_agent_id(terms["agent"], "grants") if "agent" in terms else terms["group"]
        wanted[holder, terms["prefix"]] = terms
    for grant in workspace.grants.exclude(holder_kind="member"):
        if terms := wanted.pop((grant.holder, grant.prefix), {}):
            workspaces.change_access(grant, actor=actor, access=terms["access"])
        else:
            workspaces.revoke_access(grant, actor=actor)
    for terms in wanted.values():
        workspaces.grant_access(workspace, actor=actor, **terms)


def _set_cases(eval_set: EvalSet, actor: Actor, cases: list[Any]) -> None:
    names = set()
    for place, one in enumerate(cases):
        if (fields := checked(CaseSerializer, one, f"cases.{place}."))["name"] in names:
            raise Invalid("cases", f"{fields['name']} stands twice.")
        if eval_set.cases.filter(name=fields["name"], from_run_id__isnull=False).exists():
            raise Invalid(f"cases.{place}.name", "A captured case has this name. Rename one of the two.")
        names.add(fields["name"])
        sets.put_case(eval_set, actor=actor, **fields)
    for case in eval_set.cases.filter(from_run_id=None).exclude(name__in=names):
        sets.delete_case(case, actor=actor)
