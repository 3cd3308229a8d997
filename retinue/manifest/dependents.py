"""Finds what refers to a resource, such as the policies on a tool. A resource cannot be deleted while it is in use."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from operator import or_
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from retinue.agents.models import Agent, AgentVersion, Cap, Grant, PlainRule, Policy, Rollout, Rubric
from retinue.connections.models import OAuthApp
from retinue.core.errors import Conflict
from retinue.core.jsontext import map_strings
from retinue.core.models import LIVE, Resource
from retinue.evals.models import EvalCase, EvalRun, EvalSet
from retinue.platform.models import Credential, IdentityProvider, ModelProvider
from retinue.runs.models import CallStatus, Prompt, Schedule, ToolCall
from retinue.tools.models import Tool, ToolSource
from retinue.triggers.models import Trigger
from retinue.workspace.models import Workspace

MAX_LISTED = 50

_COMPANIONS = ("preview", "reconcile", "undo", "fallback")


def refuse_if_used(row: Any, parts: Sequence[Resource]) -> None:
    """Raise a 409 that lists what still refers to a newly archived resource, or to a source's tools (`parts`)."""
    find = _DEPENDENTS.get(type(row), lambda row: ())
    if not (found := list(dict.fromkeys(_find_tool_uses({tool.pk for tool in parts}) if parts else find(row)))):
        return
    more = f", and {len(found) - MAX_LISTED} more" if len(found) > MAX_LISTED else ""
    advice = " If its secret has leaked, give it a new `value`." if isinstance(row, Credential) else ""
    advice = " To stop its calls at once, pause it." if isinstance(row, Tool | Agent) else advice
    raise Conflict(
        "in_use",
        f'The {row._meta.verbose_name} "{row.name}" is used by {", ".join(found[:MAX_LISTED])}{more}. '
        f"Change or delete those first.{advice}",
    )


def _find_tool_uses(ids: set[str]) -> Iterator[str]:
    """Label what depends on these tools. A grant with no terms does not count, because it just ends with its tool."""
    yield from _label_live(PlainRule, Q(tool__in=ids))
    yield from _label_live(Policy, Q(tool__in=ids))
    yield from _label_live(Cap, Q(tools__overlap=list(ids)))
    is_plain = Q(when=None, result_when=None, bind={}, hide=[])
    with_terms = Grant.objects.filter(~is_plain, content_object__in=ids).values("user")
    yield from _label_live(Agent, Q(identity__in=with_terms), "the terms of its grant")
    has_companion = reduce(or_, (Q(**{f"{part}__isnull": False}) for part in _COMPANIONS))
    yield from _label_mentions(ids, Tool.objects.filter(LIVE, has_companion), *_COMPANIONS)
    yield from _label_mentions(ids, _find_active_versions().exclude(pinned_tools={}), "pinned_tools")
    # A new tool of the same name could repeat such a call, and nobody would be asked.
    unknown = ToolCall.objects.filter(tool__in=ids, status=CallStatus.OUTCOME_UNKNOWN, run__eval_run_id=None)
    for call_id in unknown.order_by("id").values_list("id", flat=True):
        yield f"the call {call_id} (resolve its unknown outcome)"


def _find_agent_uses(agent: Agent) -> Iterator[str]:
    for model in (Policy, Schedule, Prompt, EvalSet, Trigger):
        yield from _label_live(model, Q(agent=agent))
    yield from _label_live(Agent, Q(oversees__contains=[agent.id]), "`oversees`")
    yield from _find_role_uses(agent)


def _find_role_uses(row: Agent | Rubric) -> Iterator[str]:
    with_roles = _find_active_versions().exclude(planner=None, evaluator=None)
    yield from _label_mentions({row.id}, with_roles, "planner", "evaluator")
    yield from _label_mentions({row.id}, Tool.objects.filter(LIVE, verifier__isnull=False), "verifier")
    for case in EvalCase.objects.filter(expect__regex=row.id).select_related("eval_set").order_by("id"):
        if row.id in case.expect.get("judge", {}).values():
            yield f"{_label(case.eval_set)} (a case's `judge`)"


def _find_credential_uses(credential: Credential) -> Iterator[str]:
    yield from _label_live(ModelProvider, Q(credential=credential) | Q(headers__regex=credential.id))
    yield from _label_live(IdentityProvider, Q(credential=credential))
    yield from _label_live(Trigger, Q(verify__credential=credential.id))
    yield from _label_live(OAuthApp, Q(credential=credential))
    yield from _find_auth_uses(credential)


def _find_auth_uses(row: Credential | OAuthApp) -> Iterator[str]:
    yield from _label_live(ToolSource, Q(mcp__regex=row.id) | Q(openapi__regex=row.id))
    yield from _label_live(Tool, Q(http__regex=row.id) | Q(mcp__regex=row.id))


def _find_provider_uses(provider: ModelProvider) -> Iterator[str]:
    # An agent that names no provider takes the oldest one, so its data would go to another endpoint.
    older = ModelProvider.objects.filter(LIVE, created_at__lt=provider.created_at)
    relies_on_it = Q(provider=provider) | (Q(provider=None) & ~Exists(older))
    yield from (_label(version.agent) for version in _find_active_versions().filter(relies_on_it))
    yield from _label_live(ModelProvider, Q(fallback=provider), "`fallback`")


def _find_eval_set_uses(eval_set: EvalSet) -> Iterator[str]:
    yield from _label_live(Agent, Q(required_eval_set_id=eval_set.id), "`required_eval_set`")
    yield from (f"the eval run {run.id}" for run in EvalRun.objects.filter(eval_set=eval_set, ended_at=None))


def _find_workspace_uses(workspace: Workspace) -> Iterator[str]:
    holders = workspace.grants.filter(holder_kind="agent").values_list("holder", flat=True)
    return _label_live(Agent, Q(pk__in=list(holders)), "its grant")


_DEPENDENTS: dict[type, Callable[[Any], Iterable[str]]] = {
    Tool: lambda tool: _find_tool_uses({tool.id}),
    Agent: _find_agent_uses,
    Rubric: _find_role_uses,
    Prompt: lambda prompt: _label_live(Schedule, Q(prompt=prompt)),
    Credential: _find_credential_uses,
    OAuthApp: _find_auth_uses,
    ModelProvider: _find_provider_uses,
    EvalSet: _find_eval_set_uses,
    Workspace: _find_workspace_uses,
}


def _find_active_versions() -> QuerySet[AgentVersion]:
    is_candidate = Exists(Rollout.objects.filter(agent=OuterRef("agent"), version=OuterRef("version"), ended_at=None))
    versions = AgentVersion.objects.filter(Q(version=F("agent__version")) | Q(is_candidate), agent__archived_at=None)
    return versions.select_related("agent")


def _label_live(model: Any, refers: Q, through: str = "") -> Iterator[str]:
    for row in model.objects.filter(LIVE, refers).only("name").order_by("name"):
        yield f"{_label(row)} ({through})" if through else _label(row)


def _label_mentions(ids: set[str], rows: QuerySet[Any], *parts: str) -> Iterator[str]:
    """Label the rows that have one of the `ids` anywhere in one of the JSON fields `parts`."""
    for row in rows.order_by("id"):
        for part in parts:
            texts: list[str] = []
            map_strings(getattr(row, part), texts.append)  # type: ignore[arg-type]
            if not ids.isdisjoint(texts):
                yield f"{_label(row.agent if isinstance(row, AgentVersion) else row)} (`{part}`)"


def _label(row: Any) -> str:
    return f'the {row._meta.verbose_name} "{row.name}"'
