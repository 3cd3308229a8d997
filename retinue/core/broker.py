"""This process's Redis client. Redis may be unavailable, so correctness must never depend on it."""

import logging
import time
from collections.abc import Callable
from functools import cache
from typing import TypeVar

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


@cache
def get_redis() -> redis.Redis:
    return redis.Redis.from_url(
        settings.REDIS_URL, socket_timeout=1, socket_connect_timeout=1, retry=Retry(NoBackoff(), 1)
    )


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
