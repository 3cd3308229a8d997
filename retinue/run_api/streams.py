"""Streams a run's events to a client. A waiting stream uses no thread and no database connection.

Events are read from PostgreSQL by sequence number, and Redis only says when to read, so none is missed or repeated.
"""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from asgiref.sync import sync_to_async
from django.db import DatabaseError, InterfaceError
from django.http import StreamingHttpResponse
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request

from retinue.audit import services as audit
from retinue.audit.api import EventSerializer
from retinue.core import hot_path, jsontext, pubsub
from retinue.core.actors import Actor
from retinue.core.api.pagination import is_position
from retinue.core.errors import Invalid
from retinue.core.ids import strip_prefix
from retinue.core.scope import tenant_scope
from retinue.platform.authentication import make_actor
from retinue.run_api import reading, stream_poller
from retinue.runs.models import ACTIVE, ENDED, Run
from retinue.runs.store import get_stop_topic

EVENT_STREAM = "text/event-stream"
PAGE_SIZE = 200
HEARTBEAT_SECONDS = 10
LAST_EVENT_ID = OpenApiParameter(
    "Last-Event-ID",
    int,
    OpenApiParameter.HEADER,
    description="To resume a stream, the `id` of the last event that you received.",
)

_Read = TypeVar("_Read")
_Signals = asyncio.Queue[pubsub.Signal]


class _HeartbeatTimer:
    """Times a stream's heartbeats across waits, since a stream may be woken often with nothing to send."""

    def __init__(self) -> None:
        self._last = time.monotonic()

    def seconds_left(self) -> float:
        return self._last + HEARTBEAT_SECONDS - time.monotonic()

    def beat(self) -> bytes:
        self._last = time.monotonic()
        return b": heartbeat\n\n"


@dataclass(frozen=True)
class RunStream:
    """One client's view of a run as it progresses."""

    tenant_id: str
    run_id: str
    actor: Actor

    async def events(self, after: int) -> AsyncGenerator[bytes]:
        """Yield server-sent events after the sequence number `after`, until the run ends or the API key is revoked."""
        async with self._listen(self.run_id) as signals, AsyncExitStack() as stack:
            cursor = stream_poller.StreamCursor(self.run_id, self.actor.api_key_id, signals, after)
            stack.enter_context(stream_poller.poller.watching(self.tenant_id, cursor))
            yield b": open\n\n"
            replied_step, timer = 0, _HeartbeatTimer()
            texts: list[dict[str, Any]] = []
            while found := await self._read(self._read_events, cursor.sequence):
                status, events = found
                new_texts, has_new_events = _drain_signals(signals)
                texts += new_texts
                for event in events:
                    if event["type"].startswith("model.") and event["data"]:
                        # Live text that is still waiting goes before the reply that it belongs to.
                        step = event["data"]["step"]
                        for text in (text for text in texts if replied_step < text["step"] <= step):
                            yield self.format_live_text(text)
                        texts = [text for text in texts if text["step"] > step]
                        replied_step = step if event["type"] == "model.replied" else replied_step
                    cursor.sequence = event["sequence"]
                    yield self.format_event(event)
                if status in ENDED and len(events) < PAGE_SIZE:
                    return
                if has_new_events or len(events) == PAGE_SIZE:
                    continue  # The unread events may be older than the live text, so the text waits for them.
                for text in (text for text in texts if text["step"] > replied_step):
                    yield self.format_live_text(text)
                texts = []
                async for frame in self._relay_text(signals, replied_step, timer):
                    yield frame

    def format_event(self, event: dict[str, Any]) -> bytes:
        return format_frame(event, event["sequence"])

    def format_live_text(self, text: dict[str, Any]) -> bytes:
        return format_frame({"type": "model.delta", "run": self.run_id, "data": text})

    async def wait_until_stopped(self, seconds: float, fallback: Run) -> AsyncIterator[bytes]:
        """Yield the run as soon as it is neither queued nor running, or when the time is up."""
        give_up_at, reply = time.monotonic() + seconds, None
        async with self._listen(get_stop_topic(self.run_id)) as signals:
            while not reply:
                with suppress(TimeoutError):  # The first signal comes as soon as no later one can be missed.
                    await _wait_for_signal(signals, min(give_up_at - time.monotonic(), stream_poller.POLL_SECONDS))
                look = partial(self._encode_run, fallback, unless_active=time.monotonic() < give_up_at)
                reply = await asyncio.to_thread(look)
        yield reply

    async def _relay_text(self, signals: _Signals, replied_step: int, timer: _HeartbeatTimer) -> AsyncIterator[bytes]:
        """Yield live text and heartbeats until a signal says to read the database again."""
        while True:
            try:
                if not (text := await _wait_for_signal(signals, timer.seconds_left())):
                    return
            except TimeoutError:
                yield timer.beat()
            else:
                if text["step"] > replied_step:
                    yield self.format_live_text(text)

    def _listen(self, topic: str) -> AbstractAsyncContextManager[_Signals]:
        return pubsub.get_listeners(asyncio.get_running_loop()).listen(topic, self.actor.id)

    async def _read(self, read: Callable[..., _Read], *arguments: Any) -> _Read | None:
        """Call `read` in the tenant's scope. Returns None if the key is revoked or the database is unavailable."""

        def in_scope() -> _Read | None:
            with suppress(DatabaseError, InterfaceError), tenant_scope(self.tenant_id):
                return read(*arguments) if stream_poller.is_key_valid(self.actor.api_key_id) else None
            return None

        return await sync_to_async(in_scope, thread_sensitive=False)()

    def _encode_run(self, fallback: Run, *, unless_active: bool) -> bytes | None:
        """Return the run as JSON, or `fallback` if the key is revoked or the database is unavailable."""
        key = found = None
        ids = self.actor.api_key_id and strip_prefix(self.actor.api_key_id), strip_prefix(self.run_id)
        with suppress(DatabaseError, InterfaceError):
            key, found = hot_path.call_alone(self.tenant_id, "read_awaited_run", *ids, unless_active)
        if not (found and stream_poller.may_read_runs(make_actor(key))):
            run = fallback
        elif found in ACTIVE:
            return None
        else:
            run = reading.make_run(found)
        return jsontext.encode(reading.represent(run, make_actor(key) if key else None)) + b"\n"

    def _read_events(self, after: int) -> tuple[str, list[Any]]:
        # The status is read first, so that an ended run's last event is among the events.
        status = Run.objects.values_list("status", flat=True).get(pk=self.run_id)
        events = audit.query_events().filter(run_id=self.run_id, sequence__gt=after).order_by("sequence")[:PAGE_SIZE]
        return status, list(EventSerializer(events, many=True).data)


def read_last_event_id(request: Request) -> int:
    if not is_position(after := request.headers.get("Last-Event-ID") or "0"):
        raise Invalid("Last-Event-ID", "Give the `id` of the last event that you received.")
    return int(after)


def make_stream_response(frames: AsyncIterator[bytes]) -> StreamingHttpResponse:
    """Wrap server-sent events in a response that proxies do not buffer."""
    return StreamingHttpResponse(frames, content_type=EVENT_STREAM, headers={"X-Accel-Buffering": "no"})


def format_frame(event: dict[str, Any], position: int | str | None = None) -> bytes:
    """Return one server-sent event. A client that reconnects resumes after the last `position` that it received."""
    id_line = f"id: {position}\n" if position else ""
    return f"{id_line}event: {event['type']}\ndata: {jsontext.dumps_as_line(event)}\n\n".encode()


async def _wait_for_signal(signals: _Signals, seconds: float) -> pubsub.Signal:
    async with asyncio.timeout(seconds):  # Python 3.11's wait_for can swallow a closed stream's cancellation.
        return await signals.get()


def _drain_signals(signals: _Signals) -> tuple[list[dict[str, Any]], bool]:
    """Return the queued live texts, and whether any signal says that there are new events."""
    waiting = [signals.get_nowait() for _ in range(signals.qsize())]
    return [text for text in waiting if text], None in waiting
