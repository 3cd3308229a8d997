import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import retinue.core.constraints
import retinue.core.fields
import retinue.core.models


class Migration(migrations.Migration):
    dependencies = [
        ("agents", "0008_safe_repeats"),
        ("tools", "0004_checks"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="RevokedGrant",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("id", retinue.core.fields.IdField(prefix="revoked", primary_key=True, serialize=False)),
                ("terms", models.JSONField()),
                ("ended_with_builtin", models.BooleanField(default=False)),
                ("revoked_at", models.DateTimeField()),
                (
                    "tool",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="tools.tool",
                    ),
                ),
                (
                    "user",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("user", "tool"), name="one_revoked_grant_a_tool"),
                    retinue.core.constraints.TenantIsolation(name="agents_revokedgrant_isolated"),
                    retinue.core.constraints.SameTenant(field="user", name="agents_revokedgrant_user_same_tenant"),
                    retinue.core.constraints.SameTenant(field="tool", name="agents_revokedgrant_tool_same_tenant"),
                ]
            },
        )
    ]
