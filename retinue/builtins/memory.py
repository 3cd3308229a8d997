"""The `memory` built-in, with which an agent keeps notes for its later runs."""

from collections.abc import Callable
from typing import Any

from retinue.builtins.operations import Operation, OperationCall, make_result, make_write_effects
from retinue.calls.transports import Outcome
from retinue.core.errors import Conflict, Forbidden, NotFound
from retinue.core.scope import tenant_scope
from retinue.gate.effects import Risk
from retinue.runs import memory_subjects
from retinue.runs.models import Run
from retinue.tools.dispatch import Result
from retinue.tools.models import SEARCH_MEMORY
from retinue.tools.schema_builders import make_object, make_string
from retinue.workspace import memories
from retinue.workspace.models import Memory

MAX_MATCHES = 8

_TEXT = make_string("One fact or lesson, which must make sense without context.", maxLength=memories.MAX_CHARACTERS)
_ID = make_string("A memory id from a search or your briefing.", maxLength=100)
_IF_VERSION = {"type": "integer", "description": "The version that you read. Needed unless this run wrote it last."}


def _search(call: OperationCall) -> Outcome:
    query = call.arguments.get("query")
    with tenant_scope(call.run.tenant_id):
        known = memories.find_recallable(call.run.agent_id, memory_subjects.find_audience(call.run))
        found = (
            memories.find_best(known, query, MAX_MATCHES)
            if query
            else list(known.order_by("-updated_at")[:MAX_MATCHES])
        )
        memories.record_recalls(call.run.id, found)
        return Outcome(make_result({"memories": [_describe_memory(one) | {"text": one.text} for one in found]}))


def _create(call: OperationCall, run: Run) -> Result:
    subject = memory_subjects.find_subject(run)
    return _add(call, run, subject=subject, scope=None if subject else memory_subjects.compute_scope(run))


def _add(call: OperationCall, run: Run, subject: str | None = None, scope: str | None = None) -> Result:
    fields = {"agent_id": run.agent_id, "text": call.arguments["text"], "subject": subject, "scope": scope}
    return make_result(_describe_memory(memories.create_memory(actor=call.dispatch.actor, **fields)))


def _update(call: OperationCall, run: Run) -> Result:
    memory = _lock_for_change(call, run)
    memories.update_memory(memory, actor=call.dispatch.actor, text=call.arguments["text"])
    return make_result(_describe_memory(memory))


def _delete(call: OperationCall, run: Run) -> Result:
    memories.delete_memory(memory := _lock_for_change(call, run), actor=call.dispatch.actor)
    return make_result({"id": memory.id, "deleted": True})


def _lock_for_change(call: OperationCall, run: Run) -> Memory:
    known = memories.find_recallable(run.agent_id, memory_subjects.find_audience(run)).select_for_update()
    if (memory := known.filter(pk=call.arguments["id"]).first()) is None:
        raise NotFound("memory")
    if memory.is_shared:
        raise Forbidden("shared", "All of your runs read this memory, so only a person can change it.")
    wrote_it_last = (memory.updated_by, memory.run_id) == (run.agent_id, run.id)
    if call.arguments.get("if_version", memory.version if wrote_it_last else None) != memory.version:
        raise Conflict("changed_since", "Search for this memory, read its current text, and give `if_version`.")
    return memory


def _as_change(change: Callable[[OperationCall, Run], Result]) -> Callable[[OperationCall], Outcome]:
    return lambda call: Outcome(change=lambda run: change(call, run))


def _describe_memory(memory: Memory) -> dict[str, Any]:
    # The subject itself is part of the context, which no model sees.
    scope = "all runs" if memory.is_shared else "this subject"
    return {"id": memory.id, "version": memory.version, "for": scope, "changed": f"{memory.updated_at:%Y-%m-%d}"}


OPERATIONS = [
    Operation(
        SEARCH_MEMORY,
        "Searches memories saved by your earlier runs or by people. With no `query` it returns the latest.",
        make_object("", query=make_string("A few words, or a question.", maxLength=1000)),
        _search,
    ),
    Operation(
        "retinue_memory_create",
        "Saves a memory for your later runs about the same subject, such as this customer or this conversation. "
        "Search first, and change a memory rather than adding a duplicate.",
        make_object("text", text=_TEXT),
        _as_change(_create),
        make_write_effects("Adds a memory"),
    ),
    Operation(
        "retinue_memory_share",
        "Saves a general lesson for all of your runs. A person reviews it first. Do not name any customer in it.",
        make_object("text", text=_TEXT),
        _as_change(_add),
        make_write_effects("Adds a memory that runs about every subject will read", Risk.HIGH),
    ),
    Operation(
        "retinue_memory_update",
        "Replaces the text of a memory.",
        make_object("id text", id=_ID, text=_TEXT, if_version=_IF_VERSION),
        _as_change(_update),
        make_write_effects("Changes a memory"),
    ),
    Operation(
        "retinue_memory_delete",
        "Deletes a memory that is wrong or no longer useful.",
        make_object("id", id=_ID, if_version=_IF_VERSION),
        _as_change(_delete),
        make_write_effects("Deletes a memory"),
    ),
]
