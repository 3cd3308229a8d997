"""Copies of real rows, made in SQL, which is far quicker than running what would write them."""

from collections.abc import Collection, Sequence

from psycopg import sql

from benchmarks.cluster import Cluster
from retinue.core.ids import strip_prefix

_OF_A_RUN = ("runs_run", "runs_loopstate", "runs_toolcall", "approvals_approval", "runs_spend")
_OF_EVENTS = ("audit_eventcontent", "audit_event")
ITEMS_OF_A_RUN = """ARRAY(
    WITH run AS (SELECT %s::uuid AS run_id) SELECT run_id FROM run
    UNION ALL SELECT id FROM runs_toolcall JOIN run USING (run_id)
    UNION ALL SELECT id FROM approvals_approval JOIN run USING (run_id)
    UNION ALL SELECT id FROM audit_event JOIN run USING (run_id))"""

_OWN_IDS = ("id", "run_id", "tool_call_id", "approval_id", "companion_of_id", "shown_preview_id", "event_id")
_SPREAD_OVER_A_MONTH = "{0} - mod(n, 30) * interval '1 day'"
_IN_A_RUNS_COPY = {
    **dict.fromkeys(_OWN_IDS, "('01' || lpad(to_hex(n), 10, '0') || right(md5({0}::text), 20))::uuid"),
    **dict.fromkeys(("created_at", "stopped_at", "ended_at", "settled_at", "closed_at"), _SPREAD_OVER_A_MONTH),
    "expires_at": "{0} + n * interval '1 second'",
    "fingerprint": "md5({0} || n)",  # Or each call would be listed as a repeat of all the others.
}
# An id keeps the time in its first digits, so that tenants' rows lie mixed, as they would.
_IN_A_TENANTS_COPY = {
    **dict.fromkeys((*_OWN_IDS, "tenant_id"), "(left({0}::text, 13) || right(md5({0}::text || n), 20))::uuid"),
    "slug": "{0} || n",
}


def copy_run(cluster: Cluster, run_id: str, count: int, *, with_events: bool = False) -> None:
    with cluster.database() as database:
        first = database.execute("SELECT count(*) FROM runs_run").fetchall()[0][0] + 1
    which = {"runs_run": "id = %s", "audit_eventcontent": "event_id IN (SELECT id FROM audit_event WHERE run_id = %s)"}
    tables = (*_OF_A_RUN, *(_OF_EVENTS if with_events else ()))
    _copy(cluster, [(name, which.get(name, "run_id = %s")) for name in tables], run_id, first, count, _IN_A_RUNS_COPY)


def copy_indexed_run(cluster: Cluster, run_id: str, count: int, *, own_digests: Collection[int]) -> None:
    """Copy a run with its events and its terms in the search index. Each copy gets new terms for `own_digests`."""
    with cluster.database() as database:
        first = database.execute("SELECT count(*) FROM runs_run").fetchall()[0][0] + 1
    copy_run(cluster, run_id, count, with_events=True)
    own = ", ".join(map(str, own_digests))
    digest = f"CASE WHEN {{0}} IN ({own}) THEN hashint8extended({{0}}, n) ELSE {{0}} END"
    changes = {"item": _IN_A_RUNS_COPY["id"], "digest": digest}
    _copy(cluster, [("search_term", f"item = ANY({ITEMS_OF_A_RUN})")], run_id, first, count, changes)


def copy_tenant(cluster: Cluster, tenant_id: str, count: int) -> None:
    """With its runs and events. The copies have no agents or members, and only take up room."""
    tables = [("platform_tenant", "id = %s"), *((name, "tenant_id = %s") for name in (*_OF_A_RUN, *_OF_EVENTS))]
    _copy(cluster, tables, tenant_id, 1, count, _IN_A_TENANTS_COPY)


def _copy(
    cluster: Cluster, tables: Sequence[tuple[str, str]], original: str, first: int, count: int, changes: dict[str, str]
) -> None:
    with cluster.database() as database:
        database.execute("SET session_replication_role = replica")  # No foreign key is checked.
        for table, which in tables:
            names = [column.name for column in database.execute(f"SELECT * FROM {table} LIMIT 0").description or ()]
            query = sql.SQL("INSERT INTO {0} SELECT {1} FROM {0}, generate_series(%s::int, %s::int) n WHERE {2}")
            values = (sql.SQL(changes.get(name, "{0}")).format(sql.Identifier(name)) for name in names)
            statement = query.format(sql.Identifier(table), sql.SQL(", ").join(values), sql.SQL(which))
            database.execute(statement, [first, first + count - 1, strip_prefix(original)])
            database.execute(f"VACUUM ANALYZE {table}")  # As autovacuum soon would.
