"""This process's Redis client. Nothing may depend on its answer."""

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

_Answer = TypeVar("_Answer")

WORK_QUEUE = "retinue"

_REST_SECONDS = 1.0
_resting_until = 0.0


@cache
def redis_client() -> redis.Redis:
    return redis.Redis.from_url(
        settings.REDIS_URL, socket_timeout=1, socket_connect_timeout=1, retry=Retry(NoBackoff(), 1)
    )


def if_redis_answers(use: Callable[[redis.Redis], _Answer]) -> _Answer | None:
    global _resting_until
    if time.monotonic() < _resting_until:
        return None
    try:
        return use(redis_client())
    except redis.RedisError as error:
        # Or a dead Redis would cost every request, and every word of live text, a timeout.
        _resting_until = time.monotonic() + _REST_SECONDS
        logger.debug("Redis did not answer: %s", error)
        return None
