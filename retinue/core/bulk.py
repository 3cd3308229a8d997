"""Bulk work, such as an import, gives way to the requests that share its process's interpreter and connections."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from django.db import connection

from retinue.core.errors import Throttled

MAX_WAIT_SECONDS = 30
RETRY_SECONDS = 5
REST_PER_SECOND_WORKED = 3
MAX_REST_SECONDS = 0.25  # It may hold a lock that the other request is waiting for.


@dataclass
class _Turn:
    working_since: float
    rest_earned: float = 0.0


_turn: ContextVar[_Turn | None] = ContextVar("bulk turn", default=None)
_line: list[str] = []  # Tenants, each at most once. The first has the turn.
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
        if not _line_moved.wait_for(is_so, gives_up_at - time.monotonic()):
            raise Throttled(RETRY_SECONDS, "Other imports or bulk changes are still running. Try again.")

    with ExitStack() as held:
        with _line_moved:
            wait_until(lambda: tenant_id not in _line)
            _line.append(tenant_id)
            held.callback(_leave_line, tenant_id)
            wait_until(lambda: _line[0] == tenant_id)
        held.callback(_turn.reset, _turn.set(_Turn(time.monotonic())))
        with connection.execute_wrapper(_give_way_first):
            yield


def give_way() -> None:
    """For long loops that make no statement. Outside a turn, it does nothing."""
    if not (_others and (own := _turn.get())):
        return
    began = time.monotonic()
    may_rest = min(own.rest_earned + (began - own.working_since) * REST_PER_SECOND_WORKED, MAX_REST_SECONDS)
    with _other_ended:
        _other_ended.wait_for(lambda: not _others, may_rest)
    own.working_since = time.monotonic()
    own.rest_earned = may_rest - (own.working_since - began)


def _give_way_first(execute: Callable[..., Any], *statement: Any) -> Any:
    give_way()
    return execute(*statement)


def _leave_line(tenant_id: str) -> None:
    with _line_moved:
        _line.remove(tenant_id)
        _line_moved.notify_all()
