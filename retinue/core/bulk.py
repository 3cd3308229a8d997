"""Bulk work, such as an import, gives way to the requests that share its process's interpreter and connections.

It also gives up its locks, and starts again, when an urgent request such as a pause needs one of them.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum
from typing import Any, TypeVar

from django.db import connection, transaction
from psycopg.pq import TransactionStatus

from retinue.core.errors import Throttled
from retinue.core.scope import current_tenant_id, database_now

MAX_WAIT_SECONDS = 30
RETRY_SECONDS = 5
PASSED_AFTER_SECONDS = 15  # So that one tenant's largest import shuts nobody out.
MAX_OPEN_TURNS = 3  # One that is passed keeps its connection.
REST_PER_SECOND_WORKED = 3
MAX_REST_SECONDS = 0.25
MAX_REST_SECONDS_IN_ALL = 10
LOOKS_AT_LOCKS_EVERY_SECONDS = 0.05
MAX_STARTS = 20

_Result = TypeVar("_Result")

_IS_WAITED_FOR = """
    SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid)))
"""
# The urgent request may be waiting behind another that waits for this one, so the two are not matched up.
_URGENT_REQUEST_WAITS = """
    SELECT EXISTS (
        SELECT FROM pg_locks mark JOIN pg_locks waiting USING (pid)
        WHERE mark.locktype = 'advisory' AND mark.objsubid = 2 AND mark.classid::int >= %s
            AND mark.objid = hashtext(%s)::oid AND NOT waiting.granted)
"""


class Urgency(IntEnum):
    """A request interrupts restartable work that is less urgent. An advisory lock holds this number and its tenant."""

    BULK = 0
    CHANGE = 1
    STOP = 2  # A pause or a delete.


class _Interrupted(BaseException):
    """Not an Exception, so that no handler of ordinary errors can take it for one."""


@dataclass
class _Turn:
    tenant_id: str
    requested_at: datetime | None
    working_since: float
    rest_left: float
    rest_earned: float = 0.0
    looks_at_locks_at: float = -math.inf
    can_start_again: bool = False
    urgency: Urgency = Urgency.BULK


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
def turn(tenant_id: str, requested_at: datetime | None = None) -> Iterator[None]:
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
        held.callback(_turn.reset, _turn.set(_Turn(tenant_id, requested_at, time.monotonic(), MAX_REST_SECONDS_IN_ALL)))
        with connection.execute_wrapper(_give_way_first):
            yield


def requested_at() -> datetime | None:
    """When the bulk request that is being served arrived, by the database's clock. None in any other request."""
    return own.requested_at if (own := _turn.get()) else None


def mark_urgent(urgency: Urgency) -> None:
    """Have the tenant's bulk work give up its locks whenever this transaction waits for one."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock_shared(%s, hashtext(%s))", [int(urgency), current_tenant_id()])


@contextmanager
def large_change() -> Iterator[None]:
    """Let a large change use `restartable`. It takes no turn and never rests, since it may be a revocation."""
    token = _turn.set(_Turn(current_tenant_id(), database_now(), time.monotonic(), 0, urgency=Urgency.CHANGE))
    try:
        with connection.execute_wrapper(_give_way_first):
            yield
    finally:
        _turn.reset(token)


def restartable(work: Callable[[], _Result]) -> _Result:
    """Do a turn's `work`. If an urgent request needs a row that it has locked, undo the work and start it again.

    So `work` has to read afresh whatever it changes. Raises Throttled if it is interrupted too often.
    """
    own = _turn.get()
    assert own
    for _ in range(MAX_STARTS):
        with suppress(_Interrupted), transaction.atomic():
            own.can_start_again = True
            try:
                return work()
            finally:
                own.can_start_again = False
        time.sleep(LOOKS_AT_LOCKS_EVERY_SECONDS)  # For the urgent request to take the lock.
    raise Throttled(RETRY_SECONDS, "Other changes to the same things kept interrupting this. Try again.")


def give_way() -> None:
    """For long loops that make no statement. Outside a turn, it does nothing."""
    if not (own := _turn.get()):
        return
    if (own.can_start_again or (_others and own.rest_left > 0)) and time.monotonic() >= own.looks_at_locks_at:
        own.looks_at_locks_at = time.monotonic() + LOOKS_AT_LOCKS_EVERY_SECONDS
        if _is_waited_for():
            if own.can_start_again and _ask(_URGENT_REQUEST_WAITS, own.urgency + 1, own.tenant_id):
                own.can_start_again = False
                raise _Interrupted
            own.rest_left = 0  # Resting would only hold up whoever waits.
    if not (_others and own.rest_left > 0):
        return
    began = time.monotonic()
    may_rest = min(own.rest_earned + (began - own.working_since) * REST_PER_SECOND_WORKED, MAX_REST_SECONDS)
    with _other_ended:
        _other_ended.wait_for(lambda: not _others, min(may_rest, own.rest_left))
    own.working_since = time.monotonic()
    own.rest_earned = may_rest - (own.working_since - began)
    own.rest_left -= own.working_since - began


def _give_way_first(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
    if "SAVEPOINT" not in sql[:25]:  # Django could not keep track of one that was interrupted.
        give_way()
    return execute(sql, *rest)


def _is_waited_for() -> bool:
    return _ask(_IS_WAITED_FOR)


def _ask(sql: str, *parameters: Any) -> bool:
    held = connection.connection  # Django's own cursor would give way again.
    is_in_transaction = held is not None and held.info.transaction_status == TransactionStatus.INTRANS
    with connection.wrap_database_errors:
        return is_in_transaction and bool(held.execute(sql, parameters).fetchone()[0])


def _may_begin(tenant_id: str) -> bool:
    ahead = list(_line.values())[: list(_line).index(tenant_id)]
    return len(ahead) < MAX_OPEN_TURNS and all(passed_from <= time.monotonic() for passed_from in ahead)


def _leave_line(tenant_id: str) -> None:
    with _line_moved:
        del _line[tenant_id]
        _line_moved.notify_all()
