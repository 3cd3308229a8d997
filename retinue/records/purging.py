"""Installs and calls the SQL functions in `purge.sql`, which are the only way to remove append-only records."""

from pathlib import Path
from typing import Any

from django.db import connection, connections

from retinue.core.ids import strip_prefix
from retinue.core.scope import current_tenant_id


def install(using: str, **_: Any) -> None:
    """Create the purge functions. This runs after every `migrate`, so that the functions always match the tables."""
    with connections[using].cursor() as cursor:
        cursor.execute("SELECT quote_ident(current_schema())")
        cursor.execute(Path(__file__).with_name("purge.sql").read_text().replace(":schema", cursor.fetchone()[0]))


def purge(*, run_id: str | None = None, table: str | None = None) -> None:
    with connection.cursor() as cursor:
        arguments = [strip_prefix(current_tenant_id()), run_id and strip_prefix(run_id), table]
        cursor.execute("SELECT retinue_purge(%s::uuid, %s::uuid, %s::name)", arguments)


def purge_from_briefings(memory_id: str, run_ids: list[str]) -> None:
    with connection.cursor() as cursor:
        arguments: list[Any] = [
            strip_prefix(current_tenant_id()),
            strip_prefix(memory_id),
            [strip_prefix(run_id) for run_id in run_ids],
        ]
        cursor.execute("SELECT retinue_purge_memory(%s::uuid, %s::uuid, %s::uuid[])", arguments)
