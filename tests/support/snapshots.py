"""Puts a tenant's rows back as they were, which is much quicker than making them again through the API."""

import psycopg

from retinue.audit import recent_commits
from retinue.core.broker import get_redis

TABLES = """
    SELECT tablename FROM pg_tables JOIN pg_attribute ON attrelid = to_regclass(tablename)
    WHERE schemaname = 'public' AND attname = 'tenant_id'
"""
STORED_COLUMNS = """
    SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute
    WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
"""


class TenantSnapshot:
    def __init__(self, superuser_url, tenant_id):
        self.database = psycopg.connect(superuser_url, autocommit=True)
        self.database.execute("SET session_replication_role = replica")  # No triggers, and no foreign keys.
        self.statements = []
        for (table,) in self.database.execute(TABLES).fetchall():
            [columns] = self.database.execute(STORED_COLUMNS, [table]).fetchone()
            rows = f"FROM {table} WHERE tenant_id = '{tenant_id.partition('_')[2]}'"
            self.database.execute(f"CREATE TEMPORARY TABLE saved_{table} AS SELECT {columns} {rows}")
            self.statements += [
                f"DELETE {rows}",
                f"INSERT INTO {table} ({columns}) OVERRIDING SYSTEM VALUE SELECT * FROM saved_{table}",
            ]

    def restore(self):
        self.database.execute("; ".join(self.statements))
        # Redis remembers the deleted events. The next process to start would take them for lost, and hold every tenant.
        get_redis().delete(recent_commits._KEY)

    def close(self):
        self.database.close()
