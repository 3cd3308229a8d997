"""Finds the streams whose signal was lost, with one query for each tenant and not one for each stream."""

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
from retinue.core.actors import ALL_BUT_RELAY
from retinue.core.scope import tenant_scope
from retinue.platform.authentication import actor_of_key
from retinue.runs.models import ENDED, Run

LOOK_EVERY_SECONDS = 10


@dataclass(eq=False)
class Place:
    run_id: str
    key_id: str | None
    signals: asyncio.Queue[pubsub.Signal]
    sequence: int  # Of the last event that the stream has read.


_places: defaultdict[str, set[Place]] = defaultdict(set)
_rounds: dict[str, asyncio.Task[None]] = {}


@contextmanager
def watching(tenant_id: str, place: Place) -> Iterator[Place]:
    if not _places[tenant_id]:
        _rounds[tenant_id] = asyncio.create_task(_keep_looking(tenant_id))
    _places[tenant_id].add(place)
    try:
        yield place
    finally:
        _places[tenant_id].remove(place)
        if not _places[tenant_id]:
            del _places[tenant_id]
            _rounds.pop(tenant_id).cancel()


def key_works(key_id: str | None) -> bool:
    actor = actor_of_key(key_id)
    return bool(actor and actor.roles & ALL_BUT_RELAY)


async def _keep_looking(tenant_id: str) -> None:
    while True:
        await asyncio.sleep(LOOK_EVERY_SECONDS)
        for place in await sync_to_async(_behind, thread_sensitive=False)(tenant_id, list(_places[tenant_id])):
            with suppress(asyncio.QueueFull):
                place.signals.put_nowait(None)


def _behind(tenant_id: str, places: list[Place]) -> list[Place]:
    with suppress(DatabaseError, InterfaceError), tenant_scope(tenant_id):
        last = Event.objects.filter(run_id=OuterRef("pk")).order_by("-sequence").values("sequence")[:1]
        # Always wake the stream of an ended run. The stream may have read the last event with an older status.
        runs = Run.objects.filter(pk__in={place.run_id for place in places}).exclude(status__in=ENDED)
        reached = dict(runs.values_list("id", Coalesce(Subquery(last), 0)))
        working = set(filter(key_works, {place.key_id for place in places}))
        return [place for place in places if place.key_id not in working or reached.get(place.run_id) != place.sequence]
    return places
