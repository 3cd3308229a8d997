"""Limits guesses at passwords and codes. The counts are in PostgreSQL, so every API process shares them."""

import math
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import connection
from django.utils.crypto import salted_hmac

from retinue.core.errors import Throttled
from retinue.core.ids import strip_prefix
from retinue.core.models import NO_TENANT
from retinue.core.scope import DedicatedConnection, database_now, system_scope
from retinue.platform.models import SignInCount


@dataclass(frozen=True)
class Limit:
    tries: int
    window: timedelta


# The tightest limit is for one account from one address, so that a stranger cannot cheaply lock its owner out.
ACCOUNT_FROM_ADDRESS = Limit(5, timedelta(minutes=15))
ACCOUNT = Limit(50, timedelta(hours=1))
ADDRESS = Limit(300, timedelta(minutes=15))
MAIL = Limit(3, timedelta(hours=1))

_COUNT = """
    INSERT INTO platform_signincount AS stored (tenant_id, key, tries, expires_at) VALUES (%s, %s, 1, now() + %s)
    ON CONFLICT (key) DO UPDATE SET
        tries = CASE WHEN stored.expires_at > now() THEN stored.tries + 1 ELSE 1 END,
        expires_at = CASE WHEN stored.expires_at > now() THEN stored.expires_at ELSE excluded.expires_at END
    RETURNING tries, expires_at - now()
"""

# The counts use their own connection, because a wrong guess rolls the request back and must still count.
_connection = DedicatedConnection(seconds=5)


def count(limit: Limit, *subject: str) -> None:
    """Count an attempt, or raise Throttled. Call this before checking the guess, so that parallel attempts count."""
    [(tries, time_left)] = _fetch(_COUNT, strip_prefix(NO_TENANT), _make_key(limit, subject), limit.window)
    if tries > limit.tries:
        raise Throttled(math.floor(time_left.total_seconds()) or 1)


def forget(limit: Limit, *subject: str) -> None:
    _fetch("DELETE FROM platform_signincount WHERE key = %s RETURNING key", _make_key(limit, subject))


def delete_expired_counts() -> None:
    with system_scope():
        SignInCount.objects.filter(expires_at__lte=database_now()).delete()


def _fetch(sql: str, *parameters: Any) -> list[Any]:
    with connection.wrap_database_errors:
        return _connection.fetch(sql, list(parameters))


def _make_key(limit: Limit, subject: tuple[str, ...]) -> str:
    return salted_hmac("throttle", repr((limit, subject)), algorithm="sha256").hexdigest()
