"""Calls the SQL functions in `retinue/hot_path.sql`, and reads and writes rows through them.

Django takes longer to compile a query than PostgreSQL takes to run it, and PostgreSQL takes longer to plan it. A
function is planned once for each connection. Unlike a prepared statement, it also works through any PgBouncer.
"""

import time
from collections.abc import Collection, Hashable, Iterable
from functools import cache
from typing import Any, TypeVar

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS

from retinue.core.batching import COMMIT, Statement
from retinue.core.ids import strip_prefix
from retinue.core.models import TenantModel
from retinue.core.row_formats import encode_row, get_format
from retinue.core.scope import current_scope, current_tenant_id, in_scope, scope_with_result

_Row = TypeVar("_Row", bound=TenantModel)


def make_call(function: str, *arguments: Any) -> Statement:
    """Return the statement that calls `hot_<function>`."""
    return Statement(_format_call(function, len(arguments)), arguments)


def call(function: str, *arguments: Any) -> Any:
    """Call a function with the scope's tenant and these arguments, and return its result."""
    return _send(make_call(function, _get_tenant(), *arguments))[0]


def call_once(function: str, *arguments: Hashable) -> Any:
    """Call a function that only reads, unless the snapshot has its result."""
    if (key := (function, arguments)) not in get_snapshot():
        result = call(function, *arguments)
        get_snapshot()[key] = result
    return get_snapshot()[key]


def call_alone(tenant_id: str | None, function: str, *arguments: Any) -> Any:
    """Call a function that only reads, in a scope of its own and in one round trip. None means the system scope."""
    statement = make_call(function, *([strip_prefix(tenant_id)] if tenant_id else []), *arguments)
    with scope_with_result(tenant_id, statement, *([] if in_scope() else [COMMIT])) as result:
        return result


def defer(function: str, *arguments: Any) -> None:
    """Call a function as `call` does, but only with the transaction's next statement, or with its commit."""
    _defer(object(), function, *arguments)


def defer_item(function: str, item: Any) -> None:
    """Add an item to the list that one deferred call of this function will get."""
    _defer(function, function, []).append(item)


def keep_alive() -> None:
    """Call this during long work, because PostgreSQL ends a transaction that has been silent for a lease."""
    if time.monotonic() - current_scope().connection.sent_at > settings.RETINUE_LEASE_SECONDS / 8:
        _send_deferred()


def get_snapshot() -> dict[Hashable, Any]:
    """Return what this transaction has read ahead. Any query from outside this module empties it."""
    return current_scope().connection.snapshot


def make_row(model: type[_Row], values: list[Any]) -> _Row:
    """Return the instance for a row that `hot_json` has encoded."""
    row: _Row = get_format(model).decode(values)
    return row


def make_new(model: type[_Row], /, **fields: Any) -> _Row:
    """Return an unsaved instance, as calling the model does, but faster."""
    row: _Row = get_format(model).make_new(fields)
    return row


def remember(row: _Row) -> _Row:
    """Put a row in the snapshot, where `read` finds it."""
    get_snapshot()[type(row), row.pk] = row
    return row


def read(model: type[_Row], row_id: str) -> _Row:
    return read_many(model, [row_id])[row_id]


def read_many(model: type[_Row], ids: Iterable[str | None]) -> dict[str, _Row]:
    """Return the rows that exist, by id: from the snapshot, or else with one query."""
    snapshot, wanted = get_snapshot(), set(filter(None, ids))
    found = {row_id: snapshot[model, row_id] for row_id in wanted if (model, row_id) in snapshot}
    if missing := wanted - found.keys():
        rows = call(f"read_{model._meta.db_table}", format_ids(missing))
        found |= {row.pk: row for row in (make_row(model, values) for values in rows)}
    return found


def insert(row: _Row) -> _Row:
    """Save a new row, with the transaction's next statement."""
    _defer((type(row), row.pk), f"insert_{row._meta.db_table}", encode_row(row))
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def update(row: TenantModel, names: Collection[str]) -> None:
    """Save these fields, with the transaction's next statement. They join an unsent insert or update of the row."""
    if names:
        key, snapshot, row_format = (type(row), row.pk), get_snapshot(), get_format(type(row))
        changes = row_format.encode_changes(row, names)
        if key in current_scope().connection.deferred and not row_format.foreign_keys.isdisjoint(changes):
            _send_deferred()  # Joining the earlier write could put this ahead of the insert of the row that it names.
        _defer(key, f"update_{row._meta.db_table}", {}).update(changes)
        if snapshot.get(key, row) is not row:  # The snapshot's copy of the row is now out of date.
            snapshot.clear()


def format_ids(ids: Iterable[str]) -> str:
    """Return the ids as an argument of the type `uuid[]`."""
    return "{" + ",".join(map(strip_prefix, ids)) + "}"


def _defer(key: Hashable, function: str, *arguments: Any) -> Any:
    """Defer a call unless one with this key is waiting. Returns the last argument of the call that will be made."""
    keep_alive()
    deferred = current_scope().connection.deferred
    if key not in deferred:
        deferred[key] = make_call(function, _get_tenant(), *arguments)
    return deferred[key].arguments[-1]


def _send_deferred() -> None:
    _send(Statement(b"SELECT NULL"))


def _send(statement: Statement) -> list[Any]:
    scope = current_scope()
    scope.django_connection.validate_thread_sharing()
    with scope.django_connection.wrap_database_errors:
        return scope.connection.send(statement)


def _get_tenant() -> str:
    return strip_prefix(current_tenant_id())


@cache
def _format_call(function: str, argument_count: int) -> bytes:
    return f"SELECT hot_{function}({', '.join(['%s'] * argument_count)})".encode()
