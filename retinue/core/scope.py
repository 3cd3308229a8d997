"""Scopes: transactions that see one tenant's rows, or all tenants' rows. Tenant data cannot be read outside a scope."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import lru_cache, partial
from typing import Any
from uuid import UUID

import psycopg
from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction

from retinue.core import broker, postgres
from retinue.core.batching import COMMIT, BatchingConnection, Statement
from retinue.core.context_vars import override
from retinue.core.ids import strip_prefix
from retinue.core.outages import is_outage
from retinue.core.telemetry import logs

SETTING = "retinue.scope"
SYSTEM = "system"
SLOW_WORK_SECONDS = 30.0
HEALTH_CHECK_SECONDS = 2.0

# This changes when a dump is loaded, which recreates the tables. `platform/restores.py` detects other restores.
DATABASE_IDENTITY = "to_regclass('platform_tenant')::oid::text"

# The time limit frees the locks of a process that freezes, or loses its network, inside a scope.
_BEGIN = f"""
    SELECT json_build_array(clock_timestamp(), {DATABASE_IDENTITY}, pg_postmaster_start_time(),
        set_config('{SETTING}', %s, true), set_config('idle_in_transaction_session_timeout', %s, true))
""".encode()
# A slow server cancels the statement before the health check times out, so its connections are not replaced as dead.
_LIMIT_TIME = Statement(b"SET LOCAL statement_timeout = %d" % (1000 * HEALTH_CHECK_SECONDS / 2))
_RESTORE_TIME = Statement(b"SET LOCAL statement_timeout TO DEFAULT")


class NoScopeError(RuntimeError):
    def __init__(self) -> None:
        super().__init__("Tenant data was touched outside `with tenant_scope(tenant_id):`.")


@dataclass(frozen=True)
class Scope:
    tenant_id: str | None  # None in the system scope, which sees every tenant.
    now: datetime
    database: str
    server_started_at: datetime
    django_connection: Any
    messages: dict[str, broker.Message] = field(default_factory=dict)  # For Redis, once the transaction has committed.

    @property
    def connection(self) -> BatchingConnection:
        return self.django_connection.connection  # type: ignore[no-any-return]


_current: ContextVar[Scope | None] = ContextVar("scope", default=None)
_min_idle_seconds: ContextVar[float] = ContextVar("min_idle_seconds", default=0.0)

_server_check: Callable[[], None] | None = None
_checked_server: datetime | None = None


def tenant_scope(tenant_id: str) -> AbstractContextManager[None]:
    return _enter(tenant_id)


def scope_of(tenant_id: str | None) -> AbstractContextManager[None]:
    """Enter a tenant's scope, or the system scope for None, which is the operator's."""
    return _enter(tenant_id)


def scope_with_result(tenant_id: str | None, *first: Statement) -> AbstractContextManager[Any]:
    """Enter a scope and run a statement in one round trip, and yield the statement's value.

    The statement must change nothing, because it is sent again if it is slow or the connection is lost.
    """
    return _enter(tenant_id, *first)


def system_scope() -> AbstractContextManager[None]:
    """Enter a scope that sees every tenant's rows: for the sweeper, the scheduler, the operator and lookups by slug."""
    return _enter(None)


def allowing_slow_work() -> AbstractContextManager[None]:
    """Raise the time limit on idle transactions in this block from one lease to at least `SLOW_WORK_SECONDS`.

    On a busy machine, hashing a password or building the OpenAPI document can take longer than a lease.
    """
    return override(_min_idle_seconds, SLOW_WORK_SECONDS)


def check_each_new_server(check: Callable[[], None]) -> None:
    """Run `check` in a system scope before this process's first scope, and again after each restart or failover."""
    global _server_check
    _server_check = check


class DedicatedConnection:
    """A connection outside the pool, for statements that must not wait while a busy process has the pool in use."""

    def __init__(self, *, seconds: float) -> None:
        """Count the connection as lost if a statement gets no answer within `seconds`."""
        self._seconds = seconds
        self._connection: postgres.Connection | None = None
        self._lock = threading.Lock()

    def fetch(self, sql: str, parameters: list[Any]) -> list[Any]:
        """Run a statement as a system scope would. Raises psycopg.Error.

        If the connection turns out to be lost, the statement is sent again on a new one, so it may run twice.
        """
        if not self._lock.acquire(timeout=2 * self._seconds):
            raise psycopg.OperationalError("earlier statements are still waiting for the database")
        try:
            if self._connection and not self._connection.closed:
                try:
                    return self._fetch_on(self._connection, sql, parameters)
                except psycopg.Error:
                    if not self._connection.closed:
                        raise
            self._connection = postgres.Connection.connect(**connection.get_connection_params(), autocommit=True)
            return self._fetch_on(self._connection, sql, parameters)
        finally:
            self._lock.release()

    def _fetch_on(self, conn: postgres.Connection, sql: str, parameters: list[Any]) -> list[Any]:
        # One message is one transaction, so a process cannot freeze in the middle of it and keep its locks.
        with postgres.time_limit(self._seconds), psycopg.ClientCursor(conn) as cursor:
            cursor.execute(f"SELECT set_config(%s, %s, true); {sql}", [SETTING, SYSTEM, *parameters])
            cursor.nextset()
            return cursor.fetchall()


def in_scope() -> bool:
    return _current.get() is not None


def current_scope() -> Scope:
    if (scope := _current.get()) is None:
        raise NoScopeError
    return scope


def current_tenant_id() -> str:
    if (tenant_id := current_scope().tenant_id) is None:
        raise NoScopeError
    return tenant_id


def database_now() -> datetime:
    """Return when this scope began, by the database's clock, which all processes share."""
    return current_scope().now


def send_after_commit(key: str, message: broker.Message) -> None:
    """Send a message to Redis after the commit, unless the transaction has an earlier one with the same key.

    A transaction's messages go in one round trip.
    """
    # A hook adds the message, because a rolled-back savepoint discards its hooks.
    transaction.on_commit(partial(current_scope().messages.setdefault, key, message))


@contextmanager
def _enter(tenant_id: str | None, *first: Statement) -> Iterator[Any]:
    database = connections[DEFAULT_DB_ALIAS]
    owns_connection = not database.in_atomic_block
    outer = None if owns_connection else _current.get()
    try:
        with (_begin_transaction if owns_connection else _begin_savepoint)(database, tenant_id, first) as (
            scope,
            result,
        ):
            if owns_connection:
                # This hook is the first, so that the hooks which talk to Redis hold no connection.
                database.on_commit(database.close)
            with override(_current, replace(scope, messages=outer.messages) if outer else scope):
                yield result
            if not outer:
                database.on_commit(partial(broker.send_together, scope.messages.values()))
            elif not database.get_rollback():
                _apply_scope(database, outer.tenant_id)  # A local setting outlives the savepoint that made it.
    except Exception as error:
        if tenant_id:
            logs.attach_context(error, tenant_id=tenant_id)
        raise
    finally:
        if owns_connection and database.connection:
            database.close()  # This returns the connection to the pool, so that none is held between scopes.


@contextmanager
def _begin_savepoint(database: Any, tenant_id: str | None, first: Sequence[Statement]) -> Iterator[tuple[Scope, Any]]:
    with transaction.atomic():
        yield _apply_scope(database, tenant_id, first)


@contextmanager
def _begin_transaction(database: Any, tenant_id: str | None, first: Sequence[Statement]) -> Iterator[tuple[Scope, Any]]:
    global _checked_server
    is_retry = False
    while True:
        with transaction.atomic():
            try:
                scope, result = (_apply_scope if is_retry else _apply_as_health_check)(database, tenant_id, first)
            except Exception as error:
                if is_retry or not is_outage(error):
                    raise
                is_lost = database.connection.closed
                scope = None
                transaction.set_rollback(True)
            if scope and not (_server_check and scope.server_started_at != _checked_server):
                yield scope, result
                return
        if not scope:
            if is_lost:
                database.close()
                database.pool.drain()  # The other idle connections are probably dead too, and each would cost a wait.
            is_retry = True
        elif _server_check:
            with transaction.atomic(), override(_current, checking := _apply_scope(database, None)[0]):
                _server_check()
            broker.send_together(checking.messages.values())
            _checked_server = checking.server_started_at


def _apply_as_health_check(database: Any, tenant_id: str | None, first: Sequence[Statement]) -> tuple[Scope, Any]:
    """Apply the scope under a short time limit, because a connection may have died while it was idle in the pool."""
    if first:
        first = [_LIMIT_TIME, *first] if first[-1] is COMMIT else [_LIMIT_TIME, *first, _RESTORE_TIME]
    with postgres.time_limit(HEALTH_CHECK_SECONDS):
        return _apply_scope(database, tenant_id, first)


def _apply_scope(database: Any, tenant_id: str | None, first: Sequence[Statement] = ()) -> tuple[Scope, Any]:
    idle_seconds = max(settings.RETINUE_LEASE_SECONDS, _min_idle_seconds.get())
    begin = Statement(_BEGIN, (_format_uuid(tenant_id) if tenant_id else SYSTEM, f"{idle_seconds:f}s"))
    with database.wrap_database_errors:
        (now, identity, started_at, *_), *results = database.connection.send(begin, *first)
    scope = Scope(tenant_id, datetime.fromisoformat(now), identity, datetime.fromisoformat(started_at), database)
    return scope, results[0] if results else None


@lru_cache(maxsize=1024)
def _format_uuid(tenant_id: str) -> str:
    return str(UUID(strip_prefix(tenant_id)))
