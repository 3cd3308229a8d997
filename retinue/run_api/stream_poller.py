"""Wakes the event streams whose Redis signal was lost, with one query for each tenant rather than for each stream."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from asgiref.sync import sync_to_async
from django.db import DatabaseError, InterfaceError
from django.db.models import OuterRef, Subquery
from django.db.models.functions import Coalesce

from retinue.audit.models import Event
from retinue.core import pubsub
from retinue.core.actors import READING_ROLES, Actor
from retinue.core.scope import tenant_scope
from retinue.platform.authentication import find_actor_by_key
from retinue.runs.models import ENDED, Run

POLL_SECONDS = 10


@dataclass(eq=False)
class StreamCursor:
    run_id: str
    key_id: str | None
    signals: asyncio.Queue[pubsub.Signal]
    sequence: int  # The number of the last event that the stream has read.


class StreamPoller:
    """Runs one polling task for each tenant that has an open stream in this process."""

    def __init__(self) -> None:
        self._cursors: defaultdict[str, set[StreamCursor]] = defaultdict(set)
        self._tasks: dict[str, asyncio.Task[None]] = {}

    @contextmanager
    def watching(self, tenant_id: str, cursor: StreamCursor) -> Iterator[None]:
        if not (cursors := self._cursors[tenant_id]):
            self._tasks[tenant_id] = asyncio.create_task(_poll(tenant_id, cursors))
        cursors.add(cursor)
        try:
            yield
        finally:
            cursors.remove(cursor)
            if not cursors:
                del self._cursors[tenant_id]
                self._tasks.pop(tenant_id).cancel()


poller = StreamPoller()


def is_key_valid(key_id: str | None) -> bool:
    return may_read_runs(find_actor_by_key(key_id))


def may_read_runs(actor: Actor | None) -> bool:
    return bool(actor and actor.roles & READING_ROLES)


async def _poll(tenant_id: str, cursors: set[StreamCursor]) -> None:
    while True:
        await asyncio.sleep(POLL_SECONDS)
        for cursor in await sync_to_async(_find_stale, thread_sensitive=False)(tenant_id, list(cursors)):
            with suppress(asyncio.QueueFull):
                cursor.signals.put_nowait(None)


def _find_stale(tenant_id: str, cursors: list[StreamCursor]) -> list[StreamCursor]:
    """Return the streams that have unread events or a revoked key, or all of them if the database is unavailable."""
    with suppress(DatabaseError, InterfaceError), tenant_scope(tenant_id):
        last = Event.objects.filter(run_id=OuterRef("pk")).order_by("-sequence").values("sequence")[:1]
        # Always wake the stream of an ended run. The stream may have read the last event with an older status.
        runs = Run.objects.filter(pk__in={cursor.run_id for cursor in cursors}).exclude(status__in=ENDED)
        latest = dict(runs.values_list("id", Coalesce(Subquery(last), 0)))
        valid_keys = set(filter(is_key_valid, {cursor.key_id for cursor in cursors}))
        return [one for one in cursors if one.key_id not in valid_keys or latest.get(one.run_id) != one.sequence]
    return cursors
