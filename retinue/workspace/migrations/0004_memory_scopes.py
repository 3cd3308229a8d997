from django.db import migrations, models

import retinue.core.constraints
import retinue.core.fields
import retinue.core.models


class Migration(migrations.Migration):
    dependencies = [("workspace", "0003_recall")]

    operations = [
        migrations.CreateModel(
            name="Recall",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("id", retinue.core.fields.IdField(prefix="rcl", primary_key=True, serialize=False)),
                ("memory_id", retinue.core.fields.IdField(prefix="memo")),
                ("version", models.PositiveIntegerField()),
                ("run_id", retinue.core.fields.IdField(prefix="run")),
            ],
        ),
        migrations.AddField(model_name="memory", name="scope", field=models.TextField(null=True)),
        migrations.AlterField(model_name="memory", name="subject", field=models.TextField(null=True)),
        migrations.AddIndex(
            model_name="memory", index=models.Index(fields=["agent_id", "scope"], name="memories_of_a_scope")
        ),
        migrations.AddConstraint(
            model_name="recall",
            constraint=models.UniqueConstraint(fields=("memory_id", "version", "run_id"), name="one_recall_a_version"),
        ),
        migrations.AddConstraint(
            model_name="recall", constraint=retinue.core.constraints.TenantIsolation(name="workspace_recall_isolated")
        ),
    ]
