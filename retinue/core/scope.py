"""Scopes: transactions that see one tenant's rows, or all tenants' rows. Tenant data cannot be read outside a scope."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any
from uuid import UUID

import psycopg
from django.conf import settings
from django.db import connection, transaction

from retinue.core import postgres
from retinue.core.context_vars import override
from retinue.core.ids import strip_prefix
from retinue.core.telemetry import logs

SETTING = "retinue.scope"
SYSTEM = "system"
SLOW_WORK_SECONDS = 30.0

# This changes when a dump is loaded, which recreates the tables. `platform/restores.py` detects other restores.
DATABASE_IDENTITY = "to_regclass('platform_tenant')::oid::text"

# The time limit frees the locks of a process that freezes, or loses its network, inside a scope.
_BEGIN = f"""
    SELECT clock_timestamp(), {DATABASE_IDENTITY}, pg_postmaster_start_time(),
        set_config(%s, %s, true), set_config('idle_in_transaction_session_timeout', %s, true)
"""


class NoScopeError(RuntimeError):
    def __init__(self) -> None:
        super().__init__("Tenant data was touched outside `with tenant_scope(tenant_id):`.")


@dataclass(frozen=True)
class Scope:
    tenant_id: str | None  # None in the system scope, which sees every tenant.
    now: datetime
    database: str
    server_started_at: datetime
    finished_hooks: set[str] = field(default_factory=set)  # The keys of the `once_after_commit` hooks that have run.


_current: ContextVar[Scope | None] = ContextVar("scope", default=None)
_min_idle_seconds: ContextVar[float] = ContextVar("min_idle_seconds", default=0.0)

_server_check: Callable[[], None] | None = None
_checked_server: datetime | None = None


def tenant_scope(tenant_id: str) -> AbstractContextManager[None]:
    return _enter(tenant_id)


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


def once_after_commit(key: str, hook: Callable[[], object]) -> None:
    """Run `hook` after the transaction commits, unless an earlier hook of the transaction has the same key."""
    finished = current_scope().finished_hooks

    def run() -> None:
        if key not in finished:  # Checked only now, because a rolled-back savepoint discards its hooks.
            finished.add(key)
            hook()

    transaction.on_commit(run)


@contextmanager
def _enter(tenant_id: str | None) -> Iterator[None]:
    outer = _current.get()
    owns_connection = not connection.in_atomic_block
    try:
        with _transaction(tenant_id, is_outermost=owns_connection) as scope:
            if owns_connection:
                # This hook is the first, so that the hooks which talk to Redis hold no connection.
                transaction.on_commit(connection.close)
            with override(_current, replace(scope, finished_hooks=outer.finished_hooks) if outer else scope):
                yield
            if outer and not transaction.get_rollback():
                # A local setting outlives the savepoint that made it.
                _apply_scope(outer.tenant_id)
    except Exception as error:
        if tenant_id:
            logs.attach_context(error, tenant_id=tenant_id)
        raise
    finally:
        if owns_connection:
            connection.close()  # This returns the connection to the pool, so that none is held between scopes.


@contextmanager
def _transaction(tenant_id: str | None, *, is_outermost: bool) -> Iterator[Scope]:
    global _checked_server
    while True:
        with transaction.atomic():
            scope = _apply_scope(tenant_id)
            if not (is_outermost and _server_check and scope.server_started_at != _checked_server):
                yield scope
                return
            with override(_current, _apply_scope(None)):
                _server_check()
        _checked_server = scope.server_started_at


def _apply_scope(tenant_id: str | None) -> Scope:
    value = str(UUID(strip_prefix(tenant_id))) if tenant_id else SYSTEM
    idle_seconds = max(settings.RETINUE_LEASE_SECONDS, _min_idle_seconds.get())
    return Scope(tenant_id, *postgres.execute(_BEGIN, [SETTING, value, f"{idle_seconds:f}s"])[0][:3])
