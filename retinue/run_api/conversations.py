"""Reads a conversation as people know it: what was said over all the runs of a thread, or in one run with no thread."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from retinue.audit import services as audit
from retinue.core.api.pagination import is_position
from retinue.core.errors import Invalid
from retinue.core.ids import parse_id
from retinue.platform.models import Member
from retinue.run_api import answers, claims
from retinue.runs.models import TAKEN_OVER, Run

RUNS_ON_A_PAGE = 50

# For each type of event, the kind of entry that it makes and the field that holds its text.
_ENTRIES = {
    "run.created": ("message", "input"),
    "message.received": ("message", "input"),
    "run.waiting_for_input": ("question", "question"),
    "conversation.replied": ("reply", "text"),
    "conversation.noted": ("note", "text"),
    "run.needs_human": ("stopped", "stop_detail"),
    "conversation.taken_over": ("taken_over", ""),
    "conversation.handed_back": ("handed_back", ""),
    "run.resumed": ("note", "note"),
    "conversation.closed": ("closed", ""),
}
KINDS = ["answer", *dict.fromkeys(kind for kind, _ in _ENTRIES.values())]


@dataclass(frozen=True)
class Entry:
    id: str
    run_id: str
    kind: str
    text: str | None
    author: Member | None
    created_at: datetime


@dataclass(frozen=True)
class Conversation:
    run: Run  # The latest.
    entries: list[Entry]
    earlier: str | None

    @property
    def claimant(self) -> Member | None:
        return claims.find_claimant(self.run)


def format_position(run_id: str, sequence: int) -> str:
    """Return an event's place in its thread, which is also its id in the thread's stream."""
    return f"{run_id}-{sequence}"


def parse_position(position: str) -> tuple[str, int] | None:
    run_id, _, sequence = position.partition("-")
    return (run_id, int(sequence)) if parse_id(run_id, "run") and is_position(sequence) else None


def list_run_ids(thread: str) -> list[str]:
    """Return the thread's runs in order. Ids come from different clocks, so this goes by `follows`."""
    follows = dict(Run.objects.filter(thread=thread).order_by("id").values_list("id", "follows_id"))
    following = {earlier: run_id for run_id, earlier in follows.items()}
    ordered = []
    for first in (run_id for run_id, earlier in follows.items() if earlier not in follows):
        ordered.append(first)
        while ordered[-1] in following:
            ordered.append(following[ordered[-1]])
    return ordered


def read(of: Run, before: str | None = None) -> Conversation:
    """Return the conversation that the run belongs to, with the entries of the latest runs or of those `before` one."""
    run_ids = (list_run_ids(of.thread) if of.thread else []) or [of.id]
    if before and before not in run_ids:
        raise Invalid("before", "Give the `earlier` of the page that you have read, unchanged.")
    page = run_ids[: run_ids.index(before) if before else None][-RUNS_ON_A_PAGE:]
    last = Run.objects.select_related("agent", "assignee").get(pk=run_ids[-1])
    return Conversation(last, list(_list_entries(page)), page[0] if page and page[0] != run_ids[0] else None)


def _list_entries(run_ids: Sequence[str]) -> Iterator[Entry]:
    types = [*_ENTRIES, "conversation.answered", "model.replied", "run.completed", "run.failed"]
    found: Any = audit.query_events().filter(run_id__in=run_ids, type__in=types)
    events = sorted(found, key=lambda event: (run_ids.index(event.run_id), event.sequence))
    members = Member.objects.in_bulk({event.actor for event in events if event.actor.startswith("mem_")})
    for event in (event for event in events if event.data is not None):
        place, author = format_position(event.run_id, event.sequence), members.get(event.actor)
        if answer := answers.find_answer(event.run_id, vars(event)):
            yield Entry(place, event.run_id, "answer", answer.text, None, event.created_at)
        elif event.type in _ENTRIES and event.data.get("stop_reason") != TAKEN_OVER:
            kind, field = _ENTRIES[event.type]
            if (text := event.data.get(field)) or kind != "note":
                yield Entry(place, event.run_id, kind, text, author, event.created_at)
