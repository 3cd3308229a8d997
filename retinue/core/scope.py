"""A scope is one transaction that sees one tenant's rows. Tenant data is out of reach outside of one."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

import psycopg
from django.conf import settings
from django.db import connection, transaction

from retinue.core.ids import hex_of
from retinue.core.telemetry import logs

SETTING = "retinue.scope"
SYSTEM = "system"

# Changes when the data may have gone back in time: in another cluster, after a recovery or a failover, which begin a
# timeline, and when a dump is loaded, which makes the tables anew.
DATABASE_IDENTITY = """concat_ws('-',
    (pg_control_system()).system_identifier, left(pg_walfile_name(pg_current_wal_lsn()), 8),
    to_regclass('platform_tenant')::oid)"""

# The time limit frees the locks of a process that freezes, or loses its network, inside a scope.
_BEGIN = f"""
    SELECT clock_timestamp(), {DATABASE_IDENTITY},
        set_config(%s, %s, true), set_config('idle_in_transaction_session_timeout', %s, true)
"""


class NoScopeError(RuntimeError):
    def __init__(self) -> None:
        super().__init__("Tenant data was touched outside `with tenant_scope(tenant_id):`.")


@dataclass(frozen=True)
class Scope:
    tenant_id: str | None  # None sees every tenant.
    now: datetime
    database: str


_current: ContextVar[Scope | None] = ContextVar("scope", default=None)


def tenant_scope(tenant_id: str) -> AbstractContextManager[None]:
    return _enter(tenant_id)


def system_scope() -> AbstractContextManager[None]:
    """Every tenant's rows: for the sweeper, lanes and leases, the operator, and finding a tenant by its slug."""
    return _enter(None)


class SystemLine:
    """One connection apart from the pool, for statements that must not queue behind a busy process's others."""

    def __init__(self) -> None:
        self._connection: psycopg.Connection[Any] | None = None

    def fetch(self, sql: str, parameters: list[Any]) -> list[Any]:
        """Runs as a system scope would. Raises psycopg.Error."""
        if self._connection is None or self._connection.closed:
            self._connection = psycopg.connect(**connection.get_connection_params(), autocommit=True)
        # One message is one transaction, so a process cannot freeze in the middle of it and keep its locks.
        with psycopg.ClientCursor(self._connection) as cursor:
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
    """When this scope began, by the one clock that all processes share."""
    return current_scope().now


@contextmanager
def _enter(tenant_id: str | None) -> Iterator[None]:
    outer = _current.get()
    owns_connection = not connection.in_atomic_block
    try:
        with transaction.atomic():
            if owns_connection:
                # First of the hooks, so that those which talk to Redis hold no connection.
                transaction.on_commit(connection.close)
            token = _current.set(_tell_database(tenant_id))
            try:
                yield
            finally:
                _current.reset(token)
            if outer and not transaction.get_rollback():
                # A local setting outlives the savepoint that made it.
                _tell_database(outer.tenant_id)
    except Exception as error:
        if tenant_id:
            logs.attach(error, tenant_id=tenant_id)
        raise
    finally:
        if owns_connection:
            connection.close()  # Back to the pool: nothing is held between scopes.


def _tell_database(tenant_id: str | None) -> Scope:
    value = str(UUID(hex_of(tenant_id))) if tenant_id else SYSTEM
    with connection.cursor() as cursor:
        cursor.execute(_BEGIN, [SETTING, value, f"{settings.RETINUE_LEASE_SECONDS:f}s"])
        return Scope(tenant_id, *cursor.fetchone()[:2])
