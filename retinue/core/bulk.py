"""Bulk work, such as an import, gives way to the requests that share its process's interpreter and connections."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from django.db import connection
from psycopg.pq import TransactionStatus

from retinue.core.errors import Throttled

MAX_WAIT_SECONDS = 30
RETRY_SECONDS = 5
PASSED_AFTER_SECONDS = 15  # So that one tenant's largest import shuts nobody out.
MAX_OPEN_TURNS = 3  # One that is passed keeps its connection.
REST_PER_SECOND_WORKED = 3
MAX_REST_SECONDS = 0.25
MAX_REST_SECONDS_IN_ALL = 10

_IS_WAITED_FOR = """
    SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid)))
"""


@dataclass
class _Turn:
    working_since: float
    rest_left: float
    rest_earned: float = 0.0
    looks_at_locks_at: float = -math.inf


_turn: ContextVar[_Turn | None] = ContextVar("bulk turn", default=None)
_line: dict[str, float] = {}  # Tenants in order, each with the time from which it may be passed.
_line_moved = threading.Condition()
_others: set[object] = set()
_other_ended = threading.Condition()


@contextmanager
def right_of_way() -> Iterator[None]:
    """Bulk work rests meanwhile, unless this is part of it."""
    this = object()
    if not _turn.get():
        _others.add(this)
    try:
        yield
    finally:
        with _other_ended:
            _others.discard(this)
            _other_ended.notify_all()


@contextmanager
def turn(tenant_id: str) -> Iterator[None]:
    """One at a time, and tenant by tenant. It waits, so hold no connection. Raises Throttled."""
    gives_up_at = time.monotonic() + MAX_WAIT_SECONDS

    def wait_until(is_so: Callable[[], bool]) -> None:
        while not is_so():
            if (left := gives_up_at - time.monotonic()) <= 0:
                raise Throttled(RETRY_SECONDS, "Other imports or bulk changes are still running. Try again.")
            _line_moved.wait(min(left, 1))

    with ExitStack() as held:
        with _line_moved:
            wait_until(lambda: tenant_id not in _line)
            _line[tenant_id] = math.inf
            held.callback(_leave_line, tenant_id)
            wait_until(lambda: _may_begin(tenant_id))
            _line[tenant_id] = time.monotonic() + PASSED_AFTER_SECONDS
        held.callback(_turn.reset, _turn.set(_Turn(time.monotonic(), MAX_REST_SECONDS_IN_ALL)))
        with connection.execute_wrapper(_give_way_first):
            yield


def give_way() -> None:
    """For long loops that make no statement. Outside a turn, it does nothing."""
    if not (_others and (own := _turn.get()) and own.rest_left > 0):
        return
    if time.monotonic() >= own.looks_at_locks_at:
        if _is_waited_for():  # Perhaps by a pause, which resting would only hold up.
            own.rest_left = 0
            return
        own.looks_at_locks_at = time.monotonic() + MAX_REST_SECONDS
    began = time.monotonic()
    may_rest = min(own.rest_earned + (began - own.working_since) * REST_PER_SECOND_WORKED, MAX_REST_SECONDS)
    with _other_ended:
        _other_ended.wait_for(lambda: not _others, min(may_rest, own.rest_left))
    own.working_since = time.monotonic()
    own.rest_earned = may_rest - (own.working_since - began)
    own.rest_left -= own.working_since - began


def _give_way_first(execute: Callable[..., Any], *statement: Any) -> Any:
    give_way()
    return execute(*statement)


def _is_waited_for() -> bool:
    held = connection.connection  # Django's own cursor would give way again.
    is_in_transaction = held is not None and held.info.transaction_status == TransactionStatus.INTRANS
    with connection.wrap_database_errors:
        return is_in_transaction and bool(held.execute(_IS_WAITED_FOR).fetchone()[0])


def _may_begin(tenant_id: str) -> bool:
    ahead = list(_line.values())[: list(_line).index(tenant_id)]
    return len(ahead) < MAX_OPEN_TURNS and all(passed_from <= time.monotonic() for passed_from in ahead)


def _leave_line(tenant_id: str) -> None:
    with _line_moved:
        del _line[tenant_id]
        _line_moved.notify_all()
