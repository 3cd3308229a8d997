"""A connection that saves round trips, by sending `BEGIN` and deferred writes together with the next statement.

A deferred write goes out ahead of any later statement, and at the latest with `COMMIT`. So every query still sees
every earlier write, and code that uses the ORM needs to know nothing of this.
"""

import time
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, Self

import psycopg
from psycopg.pq import Escaping, TransactionStatus
from pydantic_core import from_json, to_json

from retinue.core import postgres


class Statement(NamedTuple):
    sql: bytes  # With %s for each argument.
    arguments: Sequence[Any] = ()  # A list or a dict is passed as JSON.


COMMIT = Statement(b"COMMIT")


class BatchingConnection(postgres.Connection):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # The key lets a later change join a write that has not been sent yet.
        self.deferred: dict[Hashable, Statement] = {}
        # What this transaction has read ahead. A statement from a cursor could outdate that, and so empties it.
        self.snapshot: dict[Hashable, Any] = {}
        self.sent_at = time.monotonic()
        self._wants_transaction = False
        self._quote = Escaping(self.pgconn).escape_literal

    def send(self, *statements: Statement) -> list[Any]:
        """Send the statements in one round trip. Each that is a query must give one JSON value, which is returned."""
        own = list(map(self._bind, statements))
        results = self.exchange(b"; ".join(self.take_unsent() + own))[-len(own) :]
        return [from_json(result.get_value(0, 0) or b"null") for result in results if result.ntuples]

    def take_unsent(self) -> list[bytes]:
        """Return the SQL that has to go ahead of the next statement. Bind that statement first, as binding can fail."""
        must_begin = self._wants_transaction and self.pgconn.transaction_status == TransactionStatus.IDLE
        unsent = [b"BEGIN"] * must_begin + list(map(self._bind, self.deferred.values()))
        self.deferred.clear()
        self.sent_at = time.monotonic()
        return unsent

    def set_autocommit(self, value: bool) -> None:
        # psycopg itself stays in autocommit mode, because it would spend a round trip on `BEGIN`.
        self._wants_transaction = not value

    def cursor(self, *args: Any, **kwargs: Any) -> Any:
        return _Cursor(self, *args, **kwargs)

    def commit(self) -> None:
        self.snapshot.clear()
        if self.pgconn.transaction_status == TransactionStatus.INERROR:  # PostgreSQL would roll back without an error.
            raise psycopg.errors.InFailedSqlTransaction("cannot commit, because an earlier statement failed")
        if self.deferred or self.pgconn.transaction_status != TransactionStatus.IDLE:
            self.send(COMMIT)

    def rollback(self) -> None:
        self.deferred.clear()
        self.snapshot.clear()
        super().rollback()

    def _bind(self, statement: Statement) -> bytes:
        return statement.sql % tuple(map(self._as_literal, statement.arguments))

    def _as_literal(self, value: Any) -> Any:
        if value is None:
            return b"NULL"
        if isinstance(value, (list, dict)):
            return self._quote(to_json(value))  # This writes times, decimals and UUIDs exactly.
        if "\0" in (text := str(value)):
            raise psycopg.DataError("PostgreSQL text cannot hold a NUL character")
        return self._quote(text.encode())


class _Cursor(psycopg.ClientCursor[Any]):
    connection: BatchingConnection

    def execute(self, query: Any, params: Any = None, **options: Any) -> Self:
        self.connection.snapshot.clear()
        if isinstance(query, str) and query.startswith("ROLLBACK TO"):
            self.connection.deferred.clear()  # `SAVEPOINT` took the earlier writes with it, so these came after it.
        own = self.mogrify(query, params).encode()
        unsent = self.connection.take_unsent()
        super().execute(b"; ".join([*unsent, own]), **options)
        return self.set_result(len(unsent))

    def executemany(self, query: Any, params_seq: Any, **options: Any) -> None:
        self.execute("SELECT")  # This sends what has to go first.
        super().executemany(query, params_seq, **options)
