"""Bounds guesses at passwords and codes. The counts are in Redis, and while it is away nobody can guess."""

import time
from contextlib import suppress
from functools import cache

from django.conf import settings
from django.utils.crypto import salted_hmac
from limits import RateLimitItem, parse
from limits.storage import RedisStorage
from limits.strategies import FixedWindowRateLimiter
from redis import RedisError

from retinue.core.errors import Refusal, Throttled

# The tightest is for one account from one address, so that a stranger cannot cheaply lock its owner out.
ACCOUNT_FROM_ADDRESS = parse("5 per 15 minutes")
ACCOUNT = parse("50 per hour")
ADDRESS = parse("300 per 15 minutes")
MAIL = parse("3 per hour")


class Unavailable(Refusal):
    status = 503


def count(limit: RateLimitItem, *whose: str) -> None:
    """Before the try is judged, so that tries made together count too. Raises Throttled."""
    try:
        if not _limiter().hit(limit, _key(whose)):
            raise Throttled(max(int(_limiter().get_window_stats(limit, _key(whose)).reset_time - time.time()), 1))
    except RedisError:
        raise Unavailable("unavailable", "Signing in is not possible just now. Try again in a minute.") from None


def forget(limit: RateLimitItem, *whose: str) -> None:
    with suppress(RedisError):  # The count runs out by itself.
        _limiter().clear(limit, _key(whose))


def _key(whose: tuple[str, ...]) -> str:
    return salted_hmac("throttle", repr(whose), algorithm="sha256").hexdigest()


@cache
def _limiter() -> FixedWindowRateLimiter:
    storage = RedisStorage(
        settings.REDIS_URL, key_prefix="retinue-throttle", socket_timeout=1, socket_connect_timeout=1
    )
    return FixedWindowRateLimiter(storage)
