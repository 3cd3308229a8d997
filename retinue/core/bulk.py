"""Limits how many bulk requests, such as imports, a process serves at once, and lets urgent requests interrupt them.

When an urgent request, such as a pause, needs a row that bulk work has locked, the work rolls back and starts again.
"""

import math
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum
from typing import Any, TypeVar

from django.db import connection, transaction
from psycopg.pq import TransactionStatus

from retinue.core import postgres
from retinue.core.context_vars import override
from retinue.core.errors import Throttled
from retinue.core.scope import current_tenant_id, database_now

SLOTS = 2  # Each slot uses one of the pool's connections, and a tenant holds at most one slot.
MAX_WAIT_SECONDS = 30
RETRY_SECONDS = 5
LOCK_CHECK_SECONDS = 0.05
MAX_STARTS = 20

_Result = TypeVar("_Result")

# The urgent request may wait behind a third request that waits for this one, so the two waits are not matched up.
_BLOCKS_URGENT_REQUEST = """
    SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid)))
        AND EXISTS (
            SELECT FROM pg_locks mark JOIN pg_locks waiting USING (pid)
            WHERE mark.locktype = 'advisory' AND mark.objsubid = 2 AND mark.classid::int >= %s
                AND mark.objid = hashtext(%s)::oid AND NOT waiting.granted)
"""


class Urgency(IntEnum):
    """A request's rank, stored with its tenant in an advisory lock. It interrupts restartable work of a lower rank."""

    BULK = 0
    CHANGE = 1
    STOP = 2  # A pause or a delete.


class _Interrupted(BaseException):
    """Unwinds interrupted work. It is not an Exception, so that handlers of ordinary errors let it through."""


@dataclass
class _BulkRequest:
    tenant_id: str
    arrived_at: datetime | None
    urgency: Urgency
    next_check_at: float = math.inf  # Infinite while the work cannot be interrupted.


_current: ContextVar[_BulkRequest | None] = ContextVar("bulk request", default=None)
_slots = threading.Semaphore(SLOTS)
_tenant_slots: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


@contextmanager
def slot(tenant_id: str, requested_at: datetime | None = None) -> Iterator[None]:
    """Wait for a free slot and hold it for the block, or raise Throttled. The caller must hold no connection."""
    deadline = time.monotonic() + MAX_WAIT_SECONDS
    with ExitStack() as held:
        for lock in (_tenant_slots[tenant_id], _slots):
            if not lock.acquire(timeout=max(deadline - time.monotonic(), 0)):
                raise Throttled(RETRY_SECONDS, "Other imports or bulk changes are still running. Try again.")
            held.callback(lock.release)
        with override(_current, _BulkRequest(tenant_id, requested_at, Urgency.BULK)):
            yield


def large_change(urgency: Urgency = Urgency.CHANGE) -> AbstractContextManager[None]:
    """Let the block run restartable work without waiting for a slot, as a change that may be a revocation must."""
    return override(_current, _BulkRequest(current_tenant_id(), database_now(), urgency))


def get_request_time() -> datetime | None:
    """Return when the current bulk request arrived, by the database's clock, or None in any other request."""
    return request.arrived_at if (request := _current.get()) else None


def mark_urgent(urgency: Urgency) -> None:
    """Make the tenant's bulk work release its locks whenever this transaction waits for a lock."""
    postgres.execute("SELECT pg_advisory_xact_lock_shared(%s, hashtext(%s))", [int(urgency), current_tenant_id()])


def run_restartable(work: Callable[[], _Result]) -> _Result:
    """Run `work`. If an urgent request needs a row that `work` has locked, roll `work` back and run it again.

    Call this inside `slot` or `large_change`. `work` must read afresh whatever it changes. Raises Throttled if `work`
    is interrupted too often.
    """
    request = _current.get()
    assert request
    for _ in range(MAX_STARTS):
        with suppress(_Interrupted), transaction.atomic(), connection.execute_wrapper(_check_then_execute):
            request.next_check_at = -math.inf
            try:
                return work()
            finally:
                request.next_check_at = math.inf
        time.sleep(LOCK_CHECK_SECONDS)  # This lets the urgent request take the lock.
    raise Throttled(RETRY_SECONDS, "Changes to the same resources kept interrupting this request. Try again.")


def check_interrupt() -> None:
    """Interrupt the current restartable work, if there is any and it blocks an urgent request.

    Every statement checks this first, so only a long loop that runs no statement needs to call it.
    """
    if (request := _current.get()) and time.monotonic() >= request.next_check_at:
        request.next_check_at = time.monotonic() + LOCK_CHECK_SECONDS
        if _is_blocking_urgent_request(request):
            request.next_check_at = math.inf
            raise _Interrupted


def _check_then_execute(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
    if "SAVEPOINT" not in sql[:25]:  # Django would lose track of a savepoint whose statement was interrupted.
        check_interrupt()
    return execute(sql, *rest)


def _is_blocking_urgent_request(request: _BulkRequest) -> bool:
    driver = connection.connection  # Django's own cursor would run this check again.
    if driver is None or driver.info.transaction_status != TransactionStatus.INTRANS:
        return False
    with connection.wrap_database_errors:
        return bool(driver.execute(_BLOCKS_URGENT_REQUEST, [request.urgency + 1, request.tenant_id]).fetchone()[0])
