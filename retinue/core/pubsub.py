"""Best-effort signals between processes. A signal only wakes a reader, or carries text that is never stored."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cache
from typing import Any

import redis
import redis.asyncio
from django.conf import settings

from retinue.core import broker, jsontext
from retinue.core.scope import send_after_commit

logger = logging.getLogger(__name__)

# None only tells the reader to check for changes.
Signal = dict[str, Any] | None

_PREFIX = "retinue:"
_RETRY_SECONDS = 1.0
_PING_SECONDS = 3.0


def publish(topic: str, signal: Signal = None) -> bool:
    """Send a signal, and say whether anyone is listening."""
    return any(broker.execute([("PUBLISH", _PREFIX + topic, jsontext.encode(signal))]) or ())


def wake_after_commit(topic: str) -> None:
    send_after_commit(topic, broker.Message([("PUBLISH", _PREFIX + topic, "null")]))


class Listeners:
    """Shares one Redis connection among all the readers of an event loop."""

    def __init__(self) -> None:
        self._queues: dict[str, set[asyncio.Queue[Signal]]] = {}
        self._subscription: Any = None
        self._lock = asyncio.Lock()
        self._task = asyncio.create_task(self._keep_relaying())

    @asynccontextmanager
    async def listen(self, *topics: str) -> AsyncIterator[asyncio.Queue[Signal]]:
        """Yield a queue of the topics' signals. A first None comes once no later signal can be missed."""
        queue: asyncio.Queue[Signal] = asyncio.Queue(maxsize=4096)
        channels = [_PREFIX + topic for topic in topics]
        try:
            for channel in channels:
                self._queues.setdefault(channel, set()).add(queue)
            if new := [channel for channel in channels if len(self._queues[channel]) == 1]:
                await self._send("subscribe", *new)
            if not (new and self._subscription):
                queue.put_nowait(None)
            yield queue
        finally:
            for channel in channels:
                self._queues.get(channel, set()).discard(queue)
            if unused := [channel for channel in channels if self._queues.get(channel) == set()]:
                for channel in unused:
                    del self._queues[channel]
                await self._send("unsubscribe", *unused)

    async def _send(self, command: str, *channels: str) -> None:
        async def send_locked() -> None:
            async with self._lock:
                if self._subscription:
                    with suppress(redis.RedisError, OSError):  # The relay sees the same error, and reconnects.
                        await getattr(self._subscription, command)(*channels)

        await asyncio.shield(send_locked())  # redis-py could swallow a cancellation, or close the shared connection.

    async def _keep_relaying(self) -> None:
        while True:
            try:
                await self._relay()
            except Exception as error:
                logger.debug("Lost the subscription: %s", error)
            self._subscription = None
            await asyncio.sleep(_RETRY_SECONDS)
            for channel in self._queues:  # While Redis is unavailable, readers poll.
                self._deliver(channel, None)

    async def _relay(self) -> None:
        client = redis.asyncio.Redis.from_url(settings.REDIS_URL, socket_connect_timeout=1, socket_timeout=2)
        async with client, client.pubsub() as subscription:
            async with self._lock:
                await subscription.subscribe(_PREFIX, *self._queues)
                self._subscription = subscription
            while True:
                if not (message := await subscription.get_message(timeout=_PING_SECONDS)):
                    async with self._lock:
                        await subscription.ping()
                    if not (message := await subscription.get_message(timeout=_PING_SECONDS)):
                        raise TimeoutError("Redis did not answer a ping")
                if message["type"] in ("message", "subscribe"):
                    # A confirmed subscription wakes its readers too, because they may have missed a signal.
                    signal = json.loads(message["data"]) if message["type"] == "message" else None
                    self._deliver(message["channel"].decode(), signal)

    def _deliver(self, channel: str, signal: Signal) -> None:
        for queue in self._queues.get(channel, ()):
            with suppress(asyncio.QueueFull):
                queue.put_nowait(signal)


@cache
def get_listeners(loop: asyncio.AbstractEventLoop) -> Listeners:
    return Listeners()
