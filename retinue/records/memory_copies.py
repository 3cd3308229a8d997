"""The memories that a run wrote, and the copies of them that Retinue gave to other runs."""

import re

from django.db.models import Exists, OuterRef, Q, QuerySet

from retinue.core import jsontext
from retinue.core.actors import Actor
from retinue.records import reach
from retinue.records.purging import purge_from_briefings
from retinue.runs.briefing import SEARCH_MEMORY
from retinue.runs.calls import ledger
from retinue.runs.locking import locked_run
from retinue.runs.models import CallStatus, Run, ToolCall
from retinue.tools.models import BRIEFING
from retinue.workspace import memories
from retinue.workspace.models import Memory, Recall

_WRITING_TOOLS = [f"retinue_memory_{verb}" for verb in ("create", "share", "update")]


def find_memories_by(run: Run) -> QuerySet[Memory]:
    if not _find_writes(run).exists():  # As for most runs, which spares a scan of the agent's memories.
        return Memory.objects.none()
    return Memory.objects.filter(Q(run_id=run.id) | Q(earlier_run_ids__contains=[run.id]), agent_id=run.agent_id)


def find_recalls_of(run: Run) -> dict[str, QuerySet[Run]]:
    """For each memory that the run wrote, deleted ones too, the runs that were told it afterwards."""
    first_versions = dict.fromkeys(find_memories_by(run).values_list("id", flat=True), 1)
    for result in map(jsontext.as_value, _find_writes(run).order_by("-position").values_list("result", flat=True)):
        if isinstance(result, dict) and "id" in result:  # Unless the grant hid it.
            first_versions[result["id"]] = result.get("version", 1)
    return {
        memory_id: Run.objects.filter(
            pk__in=Recall.objects.filter(memory_id=memory_id, version__gte=version).values("run_id"), erased_at=None
        ).exclude(pk=run.pk)
        for memory_id, version in first_versions.items()
    }


def erase_memories_by(run: Run, actor: Actor) -> None:
    """Delete the run's memories, and blank their text in the ended runs that were told them."""
    recalls = find_recalls_of(run)
    for memory in find_memories_by(run):
        memories.delete_memory(memory, actor=actor)
    # A model that is still at work must find its conversation as it left it.
    at_work = Run.objects.filter(origin_id=OuterRef("origin_id"), ended_at=None)
    for memory_id, told in recalls.items():
        if ended := set(told.filter(~Exists(at_work), ended_at__isnull=False).values_list("id", flat=True)):
            run_ids = sorted(ended - reach.list_held_runs())
            purge_from_briefings(memory_id, run_ids)
            _blank_in_results(memory_id, run_ids, actor)


def _find_writes(run: Run) -> QuerySet[ToolCall]:
    return ToolCall.objects.filter(run=run, tool_name__in=_WRITING_TOOLS, status=CallStatus.SUCCEEDED)


def _blank_in_results(memory_id: str, run_ids: list[str], actor: Actor) -> None:
    # The text is a JSON string, in a briefing's line or a search's entry. A long result may end in the middle of it.
    quoted = re.compile(rf'({memory_id}(?: \(version [^)]*\): |",[^{{}}]*?"text":))"(?:[^"\\]|\\.)*"?')
    calls = ToolCall.objects.filter(
        run__in=run_ids, tool_name__in=[SEARCH_MEMORY, BRIEFING], result__contains=memory_id
    )
    for call in calls.order_by("id"):
        with locked_run(call.run_id):
            ledger.save(call, result=quoted.sub(r'\1"(erased)"', call.result or ""))
            change = {"memory": memory_id, "result_sha256": ledger.digest_of_result(call.result)}
            ledger.record(call, "redacted", change, actor=actor)
