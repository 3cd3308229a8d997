from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

_LOCK = "hashtext('retinue migrate')"


@contextmanager
def one_migrator_at_a_time() -> Iterator[None]:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT pg_advisory_lock({_LOCK})")
        yield  # On a failure the process ends, which releases the lock too.
        cursor.execute(f"SELECT pg_advisory_unlock({_LOCK})")
