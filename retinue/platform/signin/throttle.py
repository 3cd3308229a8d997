"""Bounds guesses at passwords and codes. The counts are in PostgreSQL, so every API process shares them."""

import math
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import connection
from django.utils.crypto import salted_hmac

from retinue.core.errors import Throttled
from retinue.core.ids import hex_of
from retinue.core.models import NO_TENANT
from retinue.core.scope import DedicatedConnection, database_now, system_scope
from retinue.platform.models import SignInCount


@dataclass(frozen=True)
class Limit:
    tries: int
    window: timedelta


# The tightest is for one account from one address, so that a stranger cannot cheaply lock its owner out.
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

# A connection of its own, since a wrong guess rolls the request's transaction back and must still count.
_line = DedicatedConnection(seconds=5)


def count(limit: Limit, *whose: str) -> None:
    """Count a try before it is judged, so that tries made together count too. Raises Throttled."""
    [(tries, time_left)] = _fetch(_COUNT, hex_of(NO_TENANT), _key(limit, whose), limit.window)
    if tries > limit.tries:
        raise Throttled(math.floor(time_left.total_seconds()) or 1)


def forget(limit: Limit, *whose: str) -> None:
    _fetch("DELETE FROM platform_signincount WHERE key = %s RETURNING key", _key(limit, whose))


def forget_expired_counts() -> None:
    with system_scope():
        SignInCount.objects.filter(expires_at__lte=database_now()).delete()


def _fetch(sql: str, *parameters: Any) -> list[Any]:
    with connection.wrap_database_errors:
        return _line.fetch(sql, list(parameters))


def _key(limit: Limit, whose: tuple[str, ...]) -> str:
    return salted_hmac("throttle", repr((limit, whose)), algorithm="sha256").hexdigest()
