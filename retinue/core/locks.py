"""PostgreSQL lock helpers: a short timeout for rows that many runs share, and advisory locks on names.

A frozen process keeps its places in a lock's queue. Each of its transactions would get the lock in turn and hold it for
a whole lease, while other connections pile up behind. The timeout keeps that queue short.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import OperationalError, connection, transaction
from psycopg.errors import LockNotAvailable

from retinue.core import postgres

MAX_WAIT = "250ms"


class LockTimeout(Exception):
    pass


@contextmanager
def lock_timeout() -> Iterator[None]:
    """Roll the block back and raise LockTimeout if the block waits longer than `MAX_WAIT` for a lock."""
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET LOCAL lock_timeout = %s", [MAX_WAIT])
            yield
            cursor.execute("SET LOCAL lock_timeout TO DEFAULT")
    except OperationalError as error:
        if isinstance(error.__cause__, LockNotAvailable):
            raise LockTimeout from error
        raise


def lock_name(name: str, *, shared: bool = False) -> None:
    """Lock a name until the transaction ends. Use this for something that has no row."""
    postgres.execute(f"SELECT pg_advisory_xact_lock{'_shared' if shared else ''}(hashtextextended(%s, 0))", [name])


def try_lock_name(name: str) -> bool:
    return bool(postgres.execute("SELECT pg_try_advisory_xact_lock(hashtextextended(%s, 0))", [name])[0][0])
