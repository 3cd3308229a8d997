"""Following a run as it goes. A reader holds no thread and no connection while it waits.

PostgreSQL is read by cursor, and Redis only says when to look, so nothing is missed or repeated.
"""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from asgiref.sync import sync_to_async
from django.db import DatabaseError, InterfaceError
from django.http import StreamingHttpResponse
from rest_framework.request import Request

from retinue.audit import services as audit
from retinue.audit.api import EventSerializer
from retinue.core import jsontext, pubsub
from retinue.core.actors import Actor
from retinue.core.api.pagination import is_position
from retinue.core.errors import Invalid
from retinue.core.scope import tenant_scope
from retinue.run_api import stream_poller
from retinue.run_api.serializers import RunSerializer
from retinue.runs.models import ACTIVE, ENDED, Run
from retinue.runs.store import get_stop_topic

EVENT_STREAM = "text/event-stream"
PAGE = 200
HEARTBEAT_SECONDS = 10

_Read = TypeVar("_Read")
_Signals = asyncio.Queue[pubsub.Signal]


class _Pulse:
    """Keeps its own time, since a stream may be woken again and again with nothing to show."""

    def __init__(self) -> None:
        self._last = time.monotonic()

    def seconds_left(self) -> float:
        return self._last + HEARTBEAT_SECONDS - time.monotonic()

    def beat(self) -> bytes:
        self._last = time.monotonic()
        return b": heartbeat\n\n"


@dataclass(frozen=True)
class Follower:
    tenant_id: str
    run_id: str
    actor: Actor

    async def events(self, after: int) -> AsyncGenerator[bytes]:
        """Server-sent events from `after` on, until the run has ended or the key stops working."""
        async with self._listen(self.run_id) as signals, AsyncExitStack() as stack:
            place = stream_poller.Place(self.run_id, self.actor.api_key_id, signals, after)
            stack.enter_context(stream_poller.watching(self.tenant_id, place))
            yield b": open\n\n"
            replied_step, pulse = 0, _Pulse()
            while found := await self._read(self._events_after, place.sequence):
                status, events = found
                texts, look_again = _take_waiting(signals)
                for event in events:
                    if event["type"].startswith("model.") and event["data"]:
                        # Live text that is still waiting goes before the reply that it belongs to.
                        step = event["data"]["step"]
                        for text in (text for text in texts if replied_step < text["step"] <= step):
                            yield self.frames_for_live_text(text)
                        texts = [text for text in texts if text["step"] > step]
                        replied_step = step if event["type"] == "model.replied" else replied_step
                    place.sequence = event["sequence"]
                    yield self.frames_for(event)
                if status in ENDED and len(events) < PAGE:
                    return
                for text in (text for text in texts if text["step"] > replied_step):
                    yield self.frames_for_live_text(text)
                if not (look_again or len(events) == PAGE):
                    async for frame in self._live_text(signals, replied_step, pulse):
                        yield frame

    def frames_for(self, event: dict[str, Any]) -> bytes:
        return frame_of(event, event["sequence"])

    def frames_for_live_text(self, text: dict[str, Any]) -> bytes:
        return frame_of({"type": "model.delta", "run": self.run_id, "data": text})

    async def once_settled(self, seconds: float, as_it_was: Any) -> AsyncIterator[bytes]:
        """The run, as soon as it is neither queued nor running, or when the time is up."""
        give_up_at = time.monotonic() + seconds
        async with self._listen(get_stop_topic(self.run_id)) as signals:
            while await self._read(self._status) in ACTIVE and (left := give_up_at - time.monotonic()) > 0:
                with suppress(TimeoutError):
                    await _next_of(signals, min(left, stream_poller.LOOK_EVERY_SECONDS))
        yield jsontext.encode(await self._read(self._run) or as_it_was) + b"\n"

    async def _live_text(self, signals: _Signals, replied_step: int, pulse: _Pulse) -> AsyncIterator[bytes]:
        """Until it is time to look at the database again."""
        while True:
            try:
                if not (text := await _next_of(signals, pulse.seconds_left())):
                    return
            except TimeoutError:
                yield pulse.beat()
            else:
                if text["step"] > replied_step:
                    yield self.frames_for_live_text(text)

    def _listen(self, topic: str) -> AbstractAsyncContextManager[_Signals]:
        return pubsub.listeners_of(asyncio.get_running_loop()).listen(topic, self.actor.id)

    async def _read(self, read: Callable[..., _Read], *arguments: Any) -> _Read | None:
        """None once the key no longer works or the database is away. The client can then reconnect."""

        def in_scope() -> _Read | None:
            with suppress(DatabaseError, InterfaceError), tenant_scope(self.tenant_id):
                return read(*arguments) if stream_poller.key_works(self.actor.api_key_id) else None
            return None

        return await sync_to_async(in_scope, thread_sensitive=False)()

    def _status(self) -> str:
        return Run.objects.values_list("status", flat=True).get(pk=self.run_id)

    def _run(self) -> Any:
        return RunSerializer(Run.objects.select_related(*RunSerializer.related).get(pk=self.run_id)).data

    def _events_after(self, after: int) -> tuple[str, list[Any]]:
        status = self._status()  # First, so that an ended run's last event is among those read next.
        events = audit.events().filter(run_id=self.run_id, sequence__gt=after).order_by("sequence")[:PAGE]
        return status, list(EventSerializer(events, many=True).data)


def last_event_id(request: Request) -> int:
    if not is_position(after := request.headers.get("Last-Event-ID") or "0"):
        raise Invalid("Last-Event-ID", "Give the `id` of the last event that you received.")
    return int(after)


def stream_of(frames: AsyncIterator[bytes]) -> StreamingHttpResponse:
    return StreamingHttpResponse(frames, content_type=EVENT_STREAM, headers={"X-Accel-Buffering": "no"})


def frame_of(event: dict[str, Any], sequence: int | None = None) -> bytes:
    """One server-sent event. A client that reconnects goes on after the last `sequence` that it received."""
    position = f"id: {sequence}\n" if sequence else ""
    return f"{position}event: {event['type']}\ndata: {jsontext.dumps_as_line(event)}\n\n".encode()


async def _next_of(signals: _Signals, seconds: float) -> pubsub.Signal:
    async with asyncio.timeout(seconds):  # Python 3.11's wait_for can swallow the cancellation of a reader who left.
        return await signals.get()


def _take_waiting(signals: _Signals) -> tuple[list[dict[str, Any]], bool]:
    waiting = [signals.get_nowait() for _ in range(signals.qsize())]
    return [text for text in waiting if text], None in waiting
