"""Installs the hot path's SQL functions after each `migrate`, and checks that a database has this release's."""

import hashlib
import re
from functools import cache
from importlib.resources import files
from typing import Any

from django.apps import apps
from django.db import connections, transaction

from retinue.core import postgres
from retinue.core.locks import MAX_WAIT
from retinue.core.row_formats import get_format

FILES = ("hot_path.sql", "gateway/hot_path.sql", "origins/hot_path.sql")
MACROS = {
    # A plan is kept for a connection's life, so it must not rely on a table being small.
    ":hot": "LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off",
    # For a look-up by key. `IS TRUE` keeps the planner from going through all of the tenant's rows instead.
    ":in_tenant": "(tenant_id = the_tenant) IS TRUE",
    ":in_queue": "due_at IS NOT NULL AND (NOT is_leased OR is_lease_lost)",
    ":max_wait": f"'{MAX_WAIT}'",
}

# Each body begins with a comment that names its version. That also tells our functions from an operator's own.
_INSTALLED = """
    SELECT oid::regprocedure::text, prosrc FROM pg_proc
    WHERE starts_with(prosrc, '/* Retinue ') AND pg_function_is_visible(oid)
"""


def install(using: str, **_: Any) -> None:
    if are_installed():
        return
    with transaction.atomic(using), connections[using].cursor() as cursor:
        for function, _ in postgres.execute(_INSTALLED):
            cursor.execute(f"DROP FUNCTION {function}")
        cursor.execute(_build_sql().replace("AS $$", f"AS $${_make_comment()}"))


def are_installed() -> bool:
    comment = _make_comment()
    return any(body.startswith(comment) for _, body in postgres.execute(_INSTALLED))


@cache
def _build_sql() -> str:
    tables = [get_format(model) for model in apps.get_models() if hasattr(model, "read_on_demand")]
    written = (files("retinue").joinpath(path).read_text() for path in FILES)
    sql = "".join([*(table.build_functions() for table in tables), *written])
    return re.sub("|".join(MACROS), lambda found: MACROS[found[0]], sql)


def _make_comment() -> str:
    return f"/* Retinue {hashlib.sha256(_build_sql().encode()).hexdigest()} */"
