"""PostgreSQL connections that notice when the server has stopped answering.

TCP keepalives find a peer that is gone. They do not find a proxy that still acknowledges packets but forwards
nothing, so every statement also has a time limit on our side.
"""

import select
import time
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Any

import psycopg
from django import db
from psycopg.pq import DiagnosticField, ExecStatus, TransactionStatus

from retinue.core.context_vars import override

STATEMENT_SECONDS = 60.0

# Defaults for libpq's parameters. DATABASE_URL can override each.
PARAMETERS = {
    "connect_timeout": 5,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 5,
    "tcp_user_timeout": 15_000,
    "target_session_attrs": "read-write",  # Just after a switchover, the name may still lead to the old primary.
}

_time_limit: ContextVar[float | None] = ContextVar("statement_time_limit", default=STATEMENT_SECONDS)


def time_limit(seconds: float | None) -> AbstractContextManager[None]:
    """Change how long each statement in the block may take. None means no limit."""
    return override(_time_limit, seconds)


def execute(sql: str, parameters: Any = None) -> list[Any]:
    """Run one hand-written statement on Django's connection, and return its rows, if it has any."""
    with db.connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return list(cursor.fetchall()) if cursor.description else []


class Connection(psycopg.Connection[Any]):
    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        seconds = _time_limit.get() if timeout is None else timeout
        try:
            return super().wait(gen, interval, seconds)
        except psycopg.OperationalError as error:
            if error.sqlstate or self.pgconn.transaction_status != TransactionStatus.ACTIVE:
                raise
            self.pgconn.finish()
            raise _make_timeout_error(seconds) from error

    def exchange(self, sql: bytes) -> list[Any]:
        """Send statements in one message, and return libpq's results. This takes less CPU than a cursor does."""
        pgconn, began, results = self.pgconn, time.monotonic(), []
        try:
            pgconn.send_query(sql)
            while pgconn.flush():
                self._poll(select.POLLIN | select.POLLOUT, began)
            while True:
                while pgconn.is_busy():
                    self._poll(select.POLLIN, began)
                if (result := pgconn.get_result()) is None:
                    break
                results.append(result)
        except BaseException:
            pgconn.finish()  # The rest of the answer would be taken for the next one's.
            raise
        for result in results:
            if result.status == ExecStatus.FATAL_ERROR:
                raise _make_error(result)
        return results

    def _poll(self, events: int, began: float) -> None:
        poll, seconds = select.poll(), _time_limit.get()
        poll.register(self.pgconn.socket, events)
        if not poll.poll(None if seconds is None else max(0, began + seconds - time.monotonic()) * 1000):
            raise _make_timeout_error(seconds)
        self.pgconn.consume_input()


def _make_timeout_error(seconds: float | None) -> psycopg.Error:
    return psycopg.OperationalError(f"the database gave no answer within {seconds} seconds")


def _make_error(result: Any) -> psycopg.Error:
    state = result.error_field(DiagnosticField.SQLSTATE)
    try:
        kind = psycopg.errors.lookup(state.decode()) if state else psycopg.OperationalError
    except KeyError:
        kind = psycopg.DatabaseError
    return kind(result.get_error_message(), info=result)
