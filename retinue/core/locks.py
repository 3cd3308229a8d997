"""Waiting for a row that many runs share.

A frozen process keeps its places in a lock's queue. Each of its transactions would get the lock in turn and sit on
it for a lease, while everyone else's connections pile up behind. So nobody stays in such a queue for long.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import OperationalError, connection, transaction
from psycopg.errors import LockNotAvailable

PATIENCE = "250ms"


class LockTimeout(Exception):
    pass


@contextmanager
def lock_timeout() -> Iterator[None]:
    """Raises Busy, with the block's changes undone, if a lock in it cannot be had soon."""
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET LOCAL lock_timeout = %s", [PATIENCE])
            yield
            cursor.execute("SET LOCAL lock_timeout TO DEFAULT")
    except OperationalError as error:
        if isinstance(error.__cause__, LockNotAvailable):
            raise LockTimeout from error
        raise


def lock_name(name: str) -> None:
    """A lock on something that has no row, until the transaction ends."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [name])


def share_name(name: str) -> None:
    """A lock that many can hold, and that keeps `lock_name` waiting. Raises Busy in place of waiting itself."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_xact_lock_shared(hashtextextended(%s, 0))", [name])
        if not cursor.fetchone()[0]:
            raise LockTimeout


def try_lock_name(name: str) -> bool:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_xact_lock(hashtextextended(%s, 0))", [name])
        return bool(cursor.fetchone()[0])
