"""Works out what erasing a run would remove and what would remain, without changing anything."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import QuerySet

from retinue.agents.models import Builtin, Rubric
from retinue.connections.models import Connection
from retinue.core import jsontext
from retinue.core.models import LIVE
from retinue.core.scope import database_now
from retinue.platform.models import ApiKey
from retinue.records import erasure_scope, memory_copies, rubric_copies
from retinue.records.rubric_copies import Example
from retinue.runs.models import CallStatus, Run, Schedule, ToolCall
from retinue.tools.models import ToolVersion
from retinue.workspace.models import FileVersion

# These calls write an agent's text into the configuration, which people and later runs rely on.
_CONFIGURING = {
    "retinue_agents_create": "The run added this agent, and wrote its instructions.",
    "retinue_agents_update": "The run wrote a version of this agent's instructions.",
    **dict.fromkeys(
        ["retinue_agents_pause", "retinue_tools_pause", "retinue_tenant_pause"],
        "The run paused this, and the reason that the run gave stays in the audit log.",
    ),
    "retinue_runs_hold": "The erased run placed a legal hold on this run, and its reason stays in the audit log.",
}


@dataclass(frozen=True)
class Remainder:
    kind: str
    id: str
    reason: str
    path: str | None = None


@dataclass(frozen=True)
class Plan:
    runs: list[str]
    memories: list[str]
    eval_cases: list[str]
    schedules: list[str]
    rubric_examples: int
    remains: list[Remainder]


def plan_erasure(run: Run) -> Plan:
    runs = erasure_scope.list_with_dependents([run.id])
    run_ids = {one.id for one in runs}
    examples = [example for one in runs for example in rubric_copies.find_examples_from(one)]
    readers = {one.id: one for one in _find_readers(run, runs, examples) if one.id not in run_ids}
    return Plan(
        runs=sorted(run_ids - {run.id}),
        memories=sorted({memory.id for one in runs for memory in memory_copies.find_memories_by(one).only("id")}),
        eval_cases=sorted({case.id for one in runs for case in erasure_scope.find_cases_from(one).only("id")}),
        schedules=list(Schedule.objects.filter(LIVE, parent_run__in=run_ids).values_list("id", flat=True)),
        rubric_examples=sum(one in examples for rubric in Rubric.objects.all() for one in rubric.examples),
        remains=[
            *_find_shared_files(run_ids),
            *_find_configuration(run_ids),
            *_find_user_details(run),
            *readers.values(),
        ],
    )


def _find_shared_files(run_ids: set[str]) -> Iterator[Remainder]:
    written = FileVersion.objects.filter(run_id__in=run_ids, workspace__run_id=None, content__isnull=False)
    for workspace_id, path in written.values_list("workspace_id", "path").distinct().order_by("workspace_id", "path"):
        yield Remainder("file", workspace_id, "The run wrote this shared file. An admin can erase the file.", path)


def _find_configuration(run_ids: set[str]) -> Iterator[Remainder]:
    calls = ToolCall.objects.filter(run__in=run_ids, tool_name__in=_CONFIGURING, status=CallStatus.SUCCEEDED)
    for call in calls.filter(run__eval_run_id=None).order_by("id"):
        result = jsontext.as_value(call.result)
        changed = result.get("id") if isinstance(result, dict) else None
        yield Remainder("configuration", changed or call.id, _CONFIGURING[call.tool_name])


def _find_user_details(run: Run) -> Iterator[Remainder]:
    for connection in Connection.objects.filter(user=run.user).select_related("app").order_by("id") if run.user else ():
        reason = f"The user's connection to {connection.app.name} holds their id and tokens. Deleting it removes them."
        yield Remainder("configuration", connection.id, reason)
    keys = ApiKey.objects.filter(LIVE, pk=run.agent_key_id).exclude(expires_at__lte=database_now())
    if any(key.session_settings.keys() & {"context", "user", "input"} for key in keys):
        reason = "The session's key still holds its `context`, `user` and `input`. Revoking the key removes them."
        yield Remainder("configuration", str(run.agent_key_id), reason)


def _find_readers(run: Run, runs: list[Run], examples: list[Example]) -> Iterator[Remainder]:
    """Yield the other runs whose model read something from these runs, and may have repeated it in its own words."""
    others = Run.objects.filter(erased_at=None)
    recalls = [recalling for one in runs for recalling in memory_copies.find_recalls_of(one).values()]
    for recalling in recalls:
        yield from _as_remainders(
            recalling, "This run was shown a memory from the erased run, and may have repeated it."
        )
    for line in {jsontext.dumps(example) for example in examples}:
        shown = others.filter(loop__role__isnull=False, created_at__gt=run.created_at, input__contains=line)
        yield from _as_remainders(
            shown, "This run scored other work, and was shown a rubric example from the erased run."
        )
    later_calls = ToolCall.objects.filter(created_at__gte=run.created_at)
    cached = later_calls.filter(cached_from_id__in=ToolCall.objects.filter(run__in=runs, is_reusable=True).values("id"))
    reusing = others.filter(pk__in=cached.values("run"))
    yield from _as_remainders(reusing, "This run made the same read, and got the erased run's cached result.")
    platform = ToolVersion.objects.filter(builtin__name=Builtin.PLATFORM.value)
    any_id = "|".join(one.id for one in runs if not one.eval_run_id)
    if any_id and platform.exists():
        reads = later_calls.filter(tool_version__in=platform, result__regex=any_id)
        yield from _as_remainders(others.filter(pk__in=reads.values("run")), "This run read the erased run by API.")
    ancestors = others.filter(pk__in=run.ancestors)
    yield from _as_remainders(ancestors, "This run started the erased run, and has its request and result.")
    for recalling in recalls:  # This comes last, because only a run's last reason is listed.
        yield from _as_remainders(
            recalling.exclude(pk__in=memory_copies.list_erasable(recalling)),
            "This run is on legal hold or has not ended, so it keeps a memory from the erased run. Erase it later.",
        )


def _as_remainders(runs: QuerySet[Run], reason: str) -> list[Remainder]:
    return [Remainder("run", run_id, reason) for run_id in runs.order_by("id").values_list("id", flat=True)]
