"""Finds and erases the memories that a run wrote, and their copies in other runs and in eval cases."""

import re
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from retinue.calls import ledger
from retinue.core import idempotency_records, jsontext
from retinue.core.actors import Actor
from retinue.evals import sets
from retinue.evals.models import EvalCase
from retinue.records import erasure_scope
from retinue.records.purging import purge_from_briefings
from retinue.runs.models import CallStatus, Run, ToolCall
from retinue.runs.store import lock_run
from retinue.tools.models import BRIEFING, SEARCH_MEMORY
from retinue.workspace import memories
from retinue.workspace.models import Memory, Recall

_WRITING_TOOLS = [f"retinue_memory_{verb}" for verb in ("create", "share", "update")]


def find_memories_by(run: Run) -> QuerySet[Memory]:
    if not _find_writes(run).exists():  # Most runs write none, and this spares a scan of the agent's memories.
        return Memory.objects.none()
    return Memory.objects.filter(Q(run_id=run.id) | Q(earlier_run_ids__contains=[run.id]), agent_id=run.agent_id)


def find_recalls_of(run: Run) -> dict[str, QuerySet[Run]]:
    """Map each memory that the run wrote, even a deleted one, to the runs that were given the memory afterwards."""
    first_versions = dict.fromkeys(find_memories_by(run).values_list("id", flat=True), 1)
    for result in map(jsontext.as_value, _find_writes(run).order_by("-position").values_list("result", flat=True)):
        if isinstance(result, dict) and "id" in result:  # The grant may have hidden the id.
            first_versions[result["id"]] = result.get("version", 1)
    recalling = {}
    for memory_id, version in first_versions.items():
        recalled = Recall.objects.filter(memory_id=memory_id, version__gte=version).values_list("run_id", flat=True)
        # A trial's script gives it the memories that the captured run was given.
        trials = Run.objects.filter(eval_run_id__isnull=False, created_at__gte=run.created_at)
        scripted = trials.filter(loop__script__contains=memory_id).values_list("id", flat=True)
        recalling[memory_id] = Run.objects.filter(pk__in=[*recalled, *scripted], erased_at=None).exclude(pk=run.pk)
    return recalling


def list_erasable(recalling: QuerySet[Run]) -> list[str]:
    """Return the ids of those runs in which a memory's text can be blanked now."""
    # A model that is still working must find its conversation unchanged.
    unfinished = Run.objects.filter(origin_id=OuterRef("origin_id"), ended_at=None)
    ended = set(recalling.filter(~Exists(unfinished), ended_at__isnull=False).values_list("id", flat=True))
    return sorted(ended - erasure_scope.list_held_runs()) if ended else []


def erase_memories_by(run: Run, actor: Actor) -> None:
    """Delete the run's memories, and blank their text in eval cases and in the ended runs that recalled them."""
    recalls = find_recalls_of(run)
    for memory in find_memories_by(run):
        memories.delete_memory(memory, actor=actor)
    for memory_id, recalling in recalls.items():
        _blank_in_cases(memory_id, actor)
        if run_ids := list_erasable(recalling):
            purge_from_briefings(memory_id, run_ids)
            _blank_in_results(memory_id, run_ids, actor)
            _blank_in_scripts(memory_id, run_ids)


def _find_writes(run: Run) -> QuerySet[ToolCall]:
    return ToolCall.objects.filter(run=run, tool_name__in=_WRITING_TOOLS, status=CallStatus.SUCCEEDED)


def _blank_in_results(memory_id: str, run_ids: list[str], actor: Actor) -> None:
    calls = ToolCall.objects.filter(
        run__in=run_ids, tool_name__in=[SEARCH_MEMORY, BRIEFING], result__contains=memory_id
    )
    for call in calls.order_by("id"):
        with lock_run(call.run_id):
            ledger.save(call, result=_blank(memory_id, call.result or ""))
            change = {"memory": memory_id, "result_sha256": ledger.compute_result_digest(call.result)}
            ledger.record_event(call, "redacted", change, actor=actor)


def _blank_in_cases(memory_id: str, actor: Actor) -> None:
    for case in EvalCase.objects.filter(tool_results__contains=memory_id).select_related("eval_set").order_by("id"):
        if case.from_run_id not in erasure_scope.list_held_runs():
            sets.change_case(case, actor=actor, tool_results=_blank_in_entries(memory_id, case.tool_results))
            idempotency_records.erase_responses(case.id)


def _blank_in_scripts(memory_id: str, run_ids: list[str]) -> None:
    trials = Run.objects.filter(pk__in=run_ids, loop__script__contains=memory_id)
    for run_id in trials.order_by("id").values_list("id", flat=True):
        with lock_run(run_id) as trial:
            script = trial.loop.script
            trial.loop.script = script | {"tool_results": _blank_in_entries(memory_id, script["tool_results"])}


def _blank_in_entries(memory_id: str, tool_results: list[dict[str, Any]]) -> list[dict[str, Any]]:
    def blank(result: Any) -> Any:
        if isinstance(result, str):
            return _blank(memory_id, result)
        return jsontext.as_value(_blank(memory_id, jsontext.dumps(result)))

    return [entry | {"result": blank(entry["result"])} if entry.get("result") else entry for entry in tool_results]


def _blank(memory_id: str, result: str) -> str:
    # The text is a JSON string, in a briefing's line or a search's entry. A long result may end in the middle of it.
    quoted = rf'({memory_id}(?: \(version [^)]*\): |",[^{{}}]*?"text":))"(?:[^"\\]|\\.)*"?'
    return re.sub(quoted, r'\1"(erased)"', result)
