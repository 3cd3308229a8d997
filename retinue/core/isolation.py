"""Checks that tenant isolation is in force. It can be switched off silently, so every process checks at start-up."""

from typing import Any

from django.apps import apps
from django.db import connections

from retinue.core import postgres
from retinue.core.models import TenantModel
from retinue.core.scope import SETTING, SYSTEM

_ROLE = "SELECT rolname, rolsuper OR rolbypassrls, current_setting(%s, true) FROM pg_roles WHERE rolname = current_user"
# Permissive policies add up, so any policy besides ours would bypass the isolation.
_ISOLATED_TABLES = """
    SELECT relname FROM pg_class
    WHERE relname = ANY(%s) AND pg_table_is_visible(oid) AND relrowsecurity AND relforcerowsecurity
      AND ARRAY[relname || '_isolated'] = ARRAY(
          SELECT polname::text FROM pg_policy WHERE polrelid = pg_class.oid AND polpermissive)
"""


def find_isolation_problem() -> str | None:
    tables = [model._meta.db_table for model in apps.get_models() if issubclass(model, TenantModel)]
    [(role, bypasses, preset_scope)] = postgres.execute(_ROLE, [SETTING])
    exposed = sorted(set(tables) - {name for (name,) in postgres.execute(_ISOLATED_TABLES, [tables])})
    if bypasses:
        return (
            f"The database role {role} is a superuser or has BYPASSRLS, which switches tenant isolation "
            "off. Put an ordinary role in DATABASE_URL."
        )
    if preset_scope:
        return f"{SETTING} has a default for the role {role}, which weakens tenant isolation. Reset it."
    if exposed:
        return f"Forced row-level security is missing or has been altered on: {', '.join(exposed)}."
    return None


def open_to_migrations(using: str, **_: Any) -> None:
    """Let migrations see every row. Otherwise a data migration would change no row, and a new constraint check none."""
    _set_session_scope(using, SYSTEM)


def close_after_migrations(using: str, **_: Any) -> None:
    _set_session_scope(using, "")


def _set_session_scope(alias: str, value: str) -> None:
    with connections[alias].cursor() as cursor:
        cursor.execute("SELECT set_config(%s, %s, false)", [SETTING, value])
