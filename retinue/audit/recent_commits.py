"""Remembers the latest commits outside the database, to tell whether a failover or a restore has lost any.

Each transaction that records events adds one event's id to a sorted set in Redis, right after its commit and so
before any call that it allows is sent.
"""

import enum
from collections import deque
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db import transaction

from retinue.audit.models import Event
from retinue.core.broker import Message, send_together, try_redis
from retinue.core.scope import send_after_commit, system_scope

MAX_REMEMBERED = 1000

_KEY = "retinue:recent-commits"
# A commit whose acknowledgement was cut off by a shutdown is in the database and not in Redis.
_MAY_LAG_BY = timedelta(seconds=1)

_unsent: deque[str] = deque(maxlen=MAX_REMEMBERED)


class Comparison(enum.Enum):
    NOTHING_LOST = enum.auto()
    COMMITS_LOST = enum.auto()
    UNKNOWN = enum.auto()  # Redis is unavailable, was emptied, or is itself behind.


def remember_after_commit(event_id: str, tenant_id: str) -> None:
    if _unsent:
        transaction.on_commit(_send_unsent)
    send_after_commit(_KEY, _make_message(event_id, tenant_id))


def remember_newest() -> None:
    """Bring a Redis that was emptied up to date, even if nothing is being committed."""
    with system_scope():
        newest = Event.objects.order_by("-id").values_list("id", "tenant_id").first()
    if newest:
        _send_unsent()
        send_together([_make_message(*newest)])


def compare(*, after_event: str, live_tenants: set[str]) -> Comparison:
    """Look for the remembered commits in the database. Call this in the system scope.

    Commits before `after_event`, and commits of tenants that are not in `live_tenants`, are ignored.
    """
    stored: Any = try_redis(lambda client: client.zrange(_KEY, 0, -1))
    in_redis = dict(entry.decode().split() for entry in stored or ())
    tenant_of = in_redis | dict(entry.split() for entry in _unsent.copy())
    found = dict(Event.objects.filter(pk__in=tenant_of).values_list("id", "created_at"))
    if any(event > after_event and tenant_of[event] in live_tenants for event in tenant_of.keys() - found.keys()):
        return Comparison.COMMITS_LOST
    noted = [found[event] for event in in_redis if event in found]
    newest = Event.objects.order_by("-id").values_list("created_at", flat=True).first()
    is_current = noted and newest and newest - max(noted) <= _MAY_LAG_BY
    return Comparison.NOTHING_LOST if is_current else Comparison.UNKNOWN


def _make_message(event_id: str, tenant_id: str) -> Message:
    entry = f"{event_id} {tenant_id}"
    # With equal scores, Redis sorts by the id, which sorts by time.
    commands = [("ZADD", _KEY, 0, entry), ("ZREMRANGEBYRANK", _KEY, 0, -MAX_REMEMBERED - 1)]
    return Message(commands, on_failure=lambda: _unsent.append(entry))


def _send_unsent() -> None:
    """Send the entries that Redis missed while it was unavailable."""
    entries = []
    with suppress(IndexError):
        while True:
            entries.append(_unsent.popleft())
    send_together([_make_message(*entry.split()) for entry in entries])
