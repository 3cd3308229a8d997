from django.db import migrations

RESTATE = """
DO $$
DECLARE policy record;
BEGIN
    FOR policy IN
        SELECT polname, relname FROM pg_policy JOIN pg_class ON pg_class.oid = polrelid
        WHERE polname = relname || '_isolated' AND pg_table_is_visible(pg_class.oid)
    LOOP
        EXECUTE format(
            'ALTER POLICY %I ON %I USING (CASE WHEN current_setting(%L, true) IN (%L, tenant_id::text) THEN 1 END IS NOT NULL)',
            policy.polname, policy.relname, 'retinue.scope', 'system'
        );
    END LOOP;
END $$
"""


class Migration(migrations.Migration):
    dependencies = [("core", "0001_initial")]

    operations = [migrations.RunSQL([RESTATE], migrations.RunSQL.noop)]
