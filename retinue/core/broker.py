"""This process's Redis client. Redis may be unavailable, so correctness must never depend on it."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

import hiredis
import redis
import redis.asyncio
from django.conf import settings
from redis.backoff import NoBackoff
from redis.retry import Retry

logger = logging.getLogger(__name__)

_Result = TypeVar("_Result")

WORK_QUEUE = "retinue"

_BACKOFF_SECONDS = 1.0
_retry_at = 0.0
_idle_connections: defaultdict[redis.Redis, list[Any]] = defaultdict(list)


@cache
def get_redis() -> redis.Redis:
    return redis.Redis.from_url(
        settings.REDIS_URL, socket_timeout=1, socket_connect_timeout=1, retry=Retry(NoBackoff(), 1)
    )


class Message(NamedTuple):
    commands: list[tuple[Any, ...]]
    on_failure: Callable[[], None] = lambda: None


def send_together(messages: Collection[Message]) -> None:
    if messages and execute([command for message in messages for command in message.commands]) is None:
        for message in messages:
            message.on_failure()


def execute(commands: list[tuple[Any, ...]]) -> list[Any] | None:
    """Return the commands' replies, or None if Redis is unavailable.

    Every commit and every model call comes here, and the client's pipeline and pool would take three times as long.
    """

    def exchange(connection: Any) -> list[Any]:
        connection.send_packed_command([b"".join(map(hiredis.pack_command, commands))])
        return [connection.read_response() for _ in commands]

    def use(client: redis.Redis) -> list[Any]:
        try:
            connection = _idle_connections[client].pop()
        except IndexError:
            connection = client.connection_pool.connection_class(**client.connection_pool.connection_kwargs)
        try:
            return list(
                connection.retry.call_with_retry(partial(exchange, connection), lambda _: connection.disconnect())
            )
        except BaseException:
            connection.disconnect()  # Some replies may be unread.
            raise
        finally:
            _idle_connections[client].append(connection)

    return try_redis(use)


def try_redis(use: Callable[[redis.Redis], _Result]) -> _Result | None:
    """Return `use(client)`, or None if Redis is unavailable."""
    global _retry_at
    if time.monotonic() < _retry_at:
        return None
    try:
        return use(get_redis())
    except redis.RedisError as error:
        # Without a backoff, a dead Redis would cost a timeout for every request and every word of live text.
        _retry_at = time.monotonic() + _BACKOFF_SECONDS
        logger.debug("Redis did not answer: %s", error)
        return None
