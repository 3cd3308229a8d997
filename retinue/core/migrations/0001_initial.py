from django.db import migrations, models

import retinue.core.constraints
import retinue.core.fields
import retinue.core.models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="StoredAnswer",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("id", retinue.core.fields.IdField(prefix="idem", primary_key=True, serialize=False)),
                ("slot", models.TextField()),
                ("request_digest", models.TextField()),
                ("status", models.PositiveSmallIntegerField()),
                ("body", retinue.core.fields.JSONTextField(null=True)),
                ("expires_at", models.DateTimeField(db_index=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("tenant_id", "slot"), name="one_answer_a_slot"),
                    retinue.core.constraints.TenantIsolation(name="core_storedanswer_isolated"),
                ]
            },
        )
    ]
