from collections.abc import Callable
from typing import Any

from retinue.builtins.operations import Job, Operation, answer, write
from retinue.calls.transports import Outcome
from retinue.core.errors import Conflict, Forbidden, NotFound
from retinue.core.scope import tenant_scope
from retinue.gate.effects import Risk
from retinue.runs import memory_subjects
from retinue.runs.models import Run
from retinue.tools.dispatch import Result
from retinue.tools.models import SEARCH_MEMORY
from retinue.tools.schema_builders import object_of, words
from retinue.workspace import memories
from retinue.workspace.models import Memory

MATCHES = 8

_TEXT = words("One fact or lesson, which has to make sense by itself.", maxLength=memories.MAX_CHARACTERS)
_ID = words("As a search or your briefing gave it.", maxLength=100)
_IF_VERSION = {"type": "integer", "description": "The version that you read. Needed unless this run wrote it last."}


def _search(job: Job) -> Outcome:
    with tenant_scope(job.run.tenant_id):
        known, query = (
            memories.known_to(job.run.agent_id, memory_subjects.audience_of(job.run)),
            job.arguments.get("query"),
        )
        found = memories.best(known, query, MATCHES) if query else list(known.order_by("-updated_at")[:MATCHES])
        memories.note_recalled(job.run.id, found)
        return Outcome(answer({"memories": [_entry(memory) | {"text": memory.text} for memory in found]}))


def _create(job: Job, run: Run) -> Result:
    subject = memory_subjects.subject_of(run)
    return _add(job, run, subject=subject, scope=None if subject else memory_subjects.scope_of(run))


def _add(job: Job, run: Run, subject: str | None = None, scope: str | None = None) -> Result:
    fields = {"agent_id": run.agent_id, "text": job.arguments["text"], "subject": subject, "scope": scope}
    return answer(_entry(memories.create_memory(actor=job.dispatch.actor, **fields)))


def _update(job: Job, run: Run) -> Result:
    memories.update_memory(memory := _own(job, run), actor=job.dispatch.actor, text=job.arguments["text"])
    return answer(_entry(memory))


def _delete(job: Job, run: Run) -> Result:
    memories.delete_memory(memory := _own(job, run), actor=job.dispatch.actor)
    return answer({"id": memory.id, "deleted": True})


def _own(job: Job, run: Run) -> Memory:
    known = memories.known_to(run.agent_id, memory_subjects.audience_of(run)).select_for_update()
    if (memory := known.filter(pk=job.arguments["id"]).first()) is None:
        raise NotFound("memory")
    if memory.is_shared:
        raise Forbidden("shared", "All of your runs read this memory, so only a person can change it.")
    wrote_it_last = (memory.updated_by, memory.run_id) == (run.agent_id, run.id)
    if job.arguments.get("if_version", memory.version if wrote_it_last else None) != memory.version:
        raise Conflict("changed_since", "Search for this memory, read it as it is now, and give its `if_version`.")
    return memory


def _as_change(change: Callable[[Job, Run], Result]) -> Callable[[Job], Outcome]:
    return lambda job: Outcome(change=lambda run: change(job, run))


def _entry(memory: Memory) -> dict[str, Any]:
    # The subject itself is part of the context, which no model sees.
    scope = "all runs" if memory.is_shared else "this subject"
    return {"id": memory.id, "version": memory.version, "for": scope, "changed": f"{memory.updated_at:%Y-%m-%d}"}


OPERATIONS = [
    Operation(
        SEARCH_MEMORY,
        "Searches what you and your people have noted in earlier runs. With no `query` it gives the latest.",
        object_of("", query=words("A few words, or a question.", maxLength=1000)),
        _search,
    ),
    Operation(
        "retinue_memory_create",
        "Notes something for your later runs about the same subject, such as this customer or this conversation. "
        "Search first, and change a memory rather than adding a duplicate.",
        object_of("text", text=_TEXT),
        _as_change(_create),
        write("Adds a memory"),
    ),
    Operation(
        "retinue_memory_share",
        "Notes a general lesson for your runs about every subject. A person reads it first. Name no customer in it.",
        object_of("text", text=_TEXT),
        _as_change(_add),
        write("Adds a memory that runs about every subject will read", Risk.HIGH),
    ),
    Operation(
        "retinue_memory_update",
        "Replaces the text of a memory.",
        object_of("id text", id=_ID, text=_TEXT, if_version=_IF_VERSION),
        _as_change(_update),
        write("Changes a memory"),
    ),
    Operation(
        "retinue_memory_delete",
        "Deletes a memory that is wrong or no longer useful.",
        object_of("id", id=_ID, if_version=_IF_VERSION),
        _as_change(_delete),
        write("Deletes a memory"),
    ),
]
