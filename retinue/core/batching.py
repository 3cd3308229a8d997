"""A connection that saves round trips, by sending `BEGIN` and deferred writes together with the next statement.

A deferred write goes out ahead of any later statement, and at the latest with `COMMIT`. So every query still sees
every earlier write, and code that uses the ORM needs to know nothing of this.
"""

import json
from collections.abc import Hashable, Sequence
from typing import Any, Self

import psycopg
from psycopg.pq import TransactionStatus

from retinue.core import postgres

# How a statement begins if it calls a function of `hot_path.sql`.
HOT_PATH_CALL = "SELECT hot_"

# `str` gives a time, a decimal or a UUID in a form that PostgreSQL reads exactly.
_to_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=str).encode


def encode_arguments(arguments: Sequence[Any]) -> list[Any]:
    """Return a function's arguments with each list and dict as JSON."""
    return [_to_json(one) if isinstance(one, list | dict) else one for one in arguments]


class BatchingConnection(postgres.Connection):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # Each statement with its arguments. The key lets a later change join a write that is not sent yet.
        self.deferred: dict[Hashable, tuple[str, Sequence[Any]]] = {}
        # What this transaction has read ahead. Any other statement could outdate that, and so empties it.
        self.snapshot: dict[Hashable, Any] = {}
        self._wants_transaction = False

    def set_autocommit(self, value: bool) -> None:
        # psycopg itself stays in autocommit mode, because it would spend a round trip on `BEGIN`.
        self._wants_transaction = not value

    def cursor(self, *args: Any, **kwargs: Any) -> Any:
        return _Cursor(self, *args, **kwargs)

    def commit(self) -> None:
        if self.deferred or self.pgconn.transaction_status != TransactionStatus.IDLE:
            self.cursor().execute("COMMIT")

    def rollback(self) -> None:
        self.deferred.clear()
        self.snapshot.clear()
        super().rollback()

    def take_unsent(self, before: str) -> list[tuple[str, Sequence[Any]]]:
        """Return the statements that have to go ahead of the statement `before`."""
        if not before.startswith(HOT_PATH_CALL):
            self.snapshot.clear()
        # `SAVEPOINT` took the earlier writes with it, so those that are left belong to the savepoint.
        unsent = [] if before.startswith("ROLLBACK") else list(self.deferred.values())
        self.deferred.clear()
        must_begin = self._wants_transaction and self.pgconn.transaction_status == TransactionStatus.IDLE
        return [("BEGIN", ()), *unsent] if must_begin else unsent


class _Cursor(psycopg.ClientCursor[Any]):
    connection: BatchingConnection

    def execute(self, query: Any, params: Any = None, **options: Any) -> Self:
        if not (unsent := self.connection.take_unsent(before=str(query))):
            return super().execute(query, params, **options)
        first = "; ".join(sql for sql, _ in unsent)
        if arguments := encode_arguments([one for _, arguments in unsent for one in arguments]):
            first = self.mogrify(first, arguments)
        super().execute(f"{first}; {query if params is None else self.mogrify(query, params)}".encode(), **options)
        return self.set_result(len(unsent))

    def executemany(self, query: Any, params_seq: Any, **options: Any) -> None:
        self.execute("SELECT")  # This sends what has to go first.
        super().executemany(query, params_seq, **options)
