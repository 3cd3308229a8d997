"""Installs and calls the SQL functions in `purge.sql`, which are the only way to remove append-only records."""

from pathlib import Path
from typing import Any

from django.db import connections

from retinue.core import postgres
from retinue.core.ids import strip_prefix
from retinue.core.scope import current_tenant_id


def install(using: str, **_: Any) -> None:
    """Create the purge functions. This runs after every `migrate`, so that the functions always match the tables."""
    with connections[using].cursor() as cursor:
        cursor.execute("SELECT quote_ident(current_schema())")
        cursor.execute(Path(__file__).with_name("purge.sql").read_text().replace(":schema", cursor.fetchone()[0]))


def purge(*, run_id: str | None = None, table: str | None = None) -> None:
    arguments = [strip_prefix(current_tenant_id()), run_id and strip_prefix(run_id), table]
    postgres.execute("SELECT retinue_purge(%s::uuid, %s::uuid, %s::name)", arguments)


def purge_from_briefings(memory_id: str, run_ids: list[str]) -> None:
    arguments = [strip_prefix(current_tenant_id()), strip_prefix(memory_id), list(map(strip_prefix, run_ids))]
    postgres.execute("SELECT retinue_purge_memory(%s::uuid, %s::uuid, %s::uuid[])", arguments)
