from django.db import migrations, models

import retinue.core.constraints
import retinue.core.fields
import retinue.core.models

# `released_in` was the cluster, the timeline and a table's object id. It is now the object id alone.
# A tenant that is held stays held.
SHORTEN_RELEASES = """
    DO $$
    DECLARE
        table_id text := 'platform_tenant'::regclass::oid;
        timeline text := '%';
    BEGIN
        BEGIN
            timeline := (pg_control_system()).system_identifier || '-' || left(pg_walfile_name(pg_current_wal_lsn()), 8);
        EXCEPTION WHEN OTHERS THEN
            NULL;  -- The server withholds these functions.
        END;
        UPDATE platform_tenant SET released_in = table_id WHERE released_in LIKE timeline || '-' || table_id;
    END $$
"""


class Migration(migrations.Migration):
    dependencies = [("platform", "0008_rate_limited_until")]

    operations = [
        migrations.CreateModel(
            name="CheckedServer",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("id", retinue.core.fields.IdField(prefix="srv", primary_key=True, serialize=False)),
                ("started_at", models.DateTimeField()),
                ("timeline", models.TextField()),
                ("marker", models.TextField()),
                ("known_loss_until", models.TextField(default="")),
            ],
            options={
                "abstract": False,
                "base_manager_name": "objects",
                "constraints": [retinue.core.constraints.TenantIsolation(name="platform_checkedserver_isolated")],
            },
        ),
        migrations.CreateModel(
            name="RecoveryMarker",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("id", retinue.core.fields.IdField(prefix="mark", primary_key=True, serialize=False)),
            ],
            options={
                "abstract": False,
                "base_manager_name": "objects",
                "constraints": [retinue.core.constraints.TenantIsolation(name="platform_recoverymarker_isolated")],
            },
        ),
        migrations.CreateModel(
            name="SignInCount",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("key", models.TextField(primary_key=True, serialize=False)),
                ("tries", models.PositiveIntegerField()),
                ("expires_at", models.DateTimeField(db_index=True)),
            ],
            options={
                "abstract": False,
                "base_manager_name": "objects",
                "constraints": [retinue.core.constraints.TenantIsolation(name="platform_signincount_isolated")],
            },
        ),
        migrations.RunSQL("ALTER TABLE platform_recoverymarker SET UNLOGGED"),
        migrations.RunSQL([SHORTEN_RELEASES]),
    ]
