"""Memories are notes that outlast a run. Their audit events say who changed a memory, but never what it says."""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass

from django.apps import apps
from django.db.models import Case, Exists, OuterRef, Q, QuerySet, When

from retinue.audit import services as audit
from retinue.core import idempotency_records, jsontext
from retinue.core.actors import Actor
from retinue.core.errors import Conflict, Invalid, NotFound, TooLarge
from retinue.core.scope import database_now
from retinue.workspace import indexing, search
from retinue.workspace.models import Memory, Passage, Recall

MAX_CHARACTERS = 4000
MAX_SUBJECT_CHARACTERS = 200
MAX_PER_SCOPE = 5000


@dataclass(frozen=True)
class Audience:
    """The runs that a run's memories are for. With the defaults, the run recalls only the shared memories."""

    subject: str | None = None
    scope: str | None = None

    @property
    def own(self) -> Q:
        """Match the memories that are for this audience alone."""
        named = {name: value for name, value in asdict(self).items() if value}
        return Q(**named, _connector=Q.OR) if named else Q(pk__in=[])


def find_recallable(agent_id: str, audience: Audience) -> QuerySet[Memory]:
    """Return the memories that a run may recall: the shared ones, and its audience's own."""
    return Memory.objects.filter(Q(subject=None, scope=None) | audience.own, agent_id=agent_id)


def record_recalls(run_id: str, recalled: Iterable[Memory]) -> None:
    recalls = [Recall(memory_id=one.id, version=one.version, run_id=run_id) for one in recalled if one.run_id]
    Recall.objects.bulk_create(recalls, ignore_conflicts=True)


def find_best(memories: QuerySet[Memory], query: str, limit: int) -> list[Memory]:
    passages = search.find_best(Passage.objects.filter(memory__in=memories), query, 4 * limit)
    ids = list(dict.fromkeys(passage.memory_id for passage in passages))[:limit]
    found = memories.in_bulk(ids)
    return [found[memory_id] for memory_id in ids if memory_id in found]


def find_about(memories: QuerySet[Memory], name: str, limit: int) -> list[Memory]:
    """Return the memories about a customer, who is named by the subject or else in the context of the memory's run."""
    as_value = Q(context__icontains=f":{jsontext.dumps(name)}")
    if name.isdecimal():
        as_value |= Q(context__contains=f":{name},") | Q(context__contains=f":{name}}}")
    writer = apps.get_model("runs.Run").objects.filter(as_value, pk=OuterRef("run_id"))  # From a higher package.
    is_theirs = Q(subject__iexact=name) | Q(Exists(writer), scope__isnull=False)
    as_words = Q(subject__iregex=rf"(^|\W){re.escape(name)}($|\W)")
    ranked = memories.filter(is_theirs | as_words).order_by(Case(When(is_theirs, then=0), default=1), "-id")
    return list(ranked[:limit]) if name else []


def create_memory(
    *, actor: Actor, agent_id: str, text: str, subject: str | None = None, scope: str | None = None
) -> Memory:
    if Memory.objects.filter(agent_id=agent_id, subject=subject, scope=scope).count() >= MAX_PER_SCOPE:
        raise TooLarge("too_many", f"There are {MAX_PER_SCOPE:,} memories here already. Merge or delete some.")
    memory = Memory(agent_id=agent_id, subject=subject, scope=scope, created_by=actor.id, created_at=database_now())
    _save(memory, text, actor)
    _record("created", memory, actor)
    return memory


def update_memory(
    memory: Memory,
    *,
    actor: Actor,
    text: str | None = None,
    if_version: int | None = None,
    subject: str | None = None,
    is_shared: bool | None = None,
) -> None:
    """Change the text, or who recalls the memory: the runs about `subject`, or with `is_shared` all runs."""
    _lock(memory)
    if if_version not in (None, memory.version):
        raise Conflict(
            "changed_since", f"This memory has changed since you read it, and is at version {memory.version}."
        )
    before = (memory.text, memory.subject, memory.scope)
    if subject not in (None, memory.subject):
        memory.subject, memory.scope = subject, None
    elif is_shared:
        memory.subject = memory.scope = None
    elif is_shared is False and memory.is_shared:
        raise Invalid("subject", "To stop sharing this memory, give the subject whose runs should recall it.")
    if (text or memory.text, memory.subject, memory.scope) != before:
        memory.version += 1
        Passage.objects.filter(memory=memory).delete()
        _save(memory, text or memory.text, actor)
        _record("updated", memory, actor)


def delete_memory(memory: Memory, *, actor: Actor) -> None:
    _lock(memory)
    _record("deleted", memory, actor)
    Passage.objects.filter(memory=memory).delete()
    Memory.objects.filter(pk=memory.pk).delete()
    if memory.created_by != memory.agent_id:  # It came by POST, so an idempotency record quotes it.
        idempotency_records.erase_responses(memory.id)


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
    Passage.objects.bulk_create(indexing.split_passages(memory.text, memory=memory))


def _record(verb: str, memory: Memory, actor: Actor) -> None:
    about = {"memory": memory.id, "agent": memory.agent_id, "version": memory.version, "by_run": actor.run_id}
    audit.record(f"memory.{verb}", about | {"recalled_for": memory.recalled_for}, actor=actor)
