"""Notes that outlast a run. Their own events say who changed which, and never what it says."""

from django.db.models import Q, QuerySet

from retinue.audit import services as audit
from retinue.core import jsontext
from retinue.core.actors import Actor
from retinue.core.errors import Conflict, NotFound, TooLarge
from retinue.core.scope import database_now
from retinue.workspace import indexing, search
from retinue.workspace.models import Memory, Passage

MAX_CHARACTERS = 4000
MAX_SUBJECT_CHARACTERS = 200
MAX_IN_A_SCOPE = 5000


def known_to(agent_id: str, subject: str | None) -> QuerySet[Memory]:
    """What a run about `subject` may recall."""
    return Memory.objects.filter(Q(subject=None) | Q(subject=subject), agent_id=agent_id)


def best(memories: QuerySet[Memory], query: str, limit: int) -> list[Memory]:
    passages = search.best(Passage.objects.filter(memory__in=memories), query, 4 * limit)
    ids = list(dict.fromkeys(passage.memory_id for passage in passages))[:limit]
    found = memories.in_bulk(ids)
    return [found[memory_id] for memory_id in ids if memory_id in found]


def create_memory(*, actor: Actor, agent_id: str, text: str, subject: str | None = None) -> Memory:
    if Memory.objects.filter(agent_id=agent_id, subject=subject).count() >= MAX_IN_A_SCOPE:
        raise TooLarge("too_many", f"There are {MAX_IN_A_SCOPE:,} memories here already. Merge or delete some.")
    memory = Memory(agent_id=agent_id, subject=subject, created_by=actor.id, created_at=database_now())
    _save(memory, text, actor)
    _record("created", memory, actor)
    return memory


def update_memory(memory: Memory, *, actor: Actor, text: str | None = None, if_version: int | None = None) -> None:
    _lock(memory)
    if if_version not in (None, memory.version):
        raise Conflict("changed_since", f"This memory has changed since, and is at version {memory.version}.")
    if text not in (None, memory.text):
        memory.version += 1
        Passage.objects.filter(memory=memory).delete()
        _save(memory, text or "", actor)
        _record("updated", memory, actor)


def delete_memory(memory: Memory, *, actor: Actor) -> None:
    _lock(memory)
    _record("deleted", memory, actor)
    Passage.objects.filter(memory=memory).delete()
    Memory.objects.filter(pk=memory.pk).delete()


def _lock(memory: Memory) -> None:
    try:
        memory.refresh_from_db(from_queryset=Memory.objects.select_for_update())
    except Memory.DoesNotExist:
        raise NotFound("memory") from None


def _save(memory: Memory, text: str, actor: Actor) -> None:
    memory.text, memory.updated_by, memory.updated_at = jsontext.clean_text(text), actor.id, database_now()
    if memory.run_id and actor.run_id not in (None, memory.run_id):
        memory.earlier_run_ids = sorted({*memory.earlier_run_ids, memory.run_id})
    memory.run_id = actor.run_id or memory.run_id
    memory.save()
    Passage.objects.bulk_create(indexing.passages_in(memory.text, memory=memory))


def _record(verb: str, memory: Memory, actor: Actor) -> None:
    about = {"memory": memory.id, "agent": memory.agent_id, "version": memory.version, "by_run": actor.run_id}
    audit.record(f"memory.{verb}", about, actor=actor)
