import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import retinue.core.constraints
import retinue.core.fields
import retinue.core.models


class Migration(migrations.Migration):
    dependencies = [
        ("agents", "0013_thinking_as_before"),
        ("runs", "0015_real_apis"),
        ("workspace", "0006_office_files"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Batch",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("archived_at", models.DateTimeField(null=True)),
                ("id", retinue.core.fields.IdField(prefix="batch", primary_key=True, serialize=False)),
                ("name", models.TextField()),
                ("total", models.PositiveIntegerField()),
                ("max_cost_usd", models.DecimalField(decimal_places=9, max_digits=24, null=True)),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("running", "Running"),
                            ("paused", "Paused"),
                            ("completed", "Completed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="running",
                    ),
                ),
                ("pause_reason", models.TextField(null=True)),
                ("check_at", models.DateTimeField(null=True)),
                ("ended_at", models.DateTimeField(null=True)),
            ],
            options={
                "verbose_name_plural": "batches",
            },
        ),
        migrations.CreateModel(
            name="BatchItem",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("id", retinue.core.fields.IdField(prefix="item", primary_key=True, serialize=False)),
                ("number", models.PositiveIntegerField()),
                ("request", retinue.core.fields.JSONTextField(null=True)),
                ("is_due", models.BooleanField(default=True)),
                ("error", models.TextField(null=True)),
            ],
        ),
        migrations.AddField(
            model_name="budget",
            name="batch_id",
            field=retinue.core.fields.IdField(null=True, prefix="batch"),
        ),
        migrations.AddField(
            model_name="message",
            name="trigger_id",
            field=retinue.core.fields.IdField(null=True, prefix="trig"),
        ),
        migrations.AddField(
            model_name="run",
            name="batch_id",
            field=retinue.core.fields.IdField(null=True, prefix="batch"),
        ),
        migrations.AddField(
            model_name="run",
            name="trigger_id",
            field=retinue.core.fields.IdField(null=True, prefix="trig"),
        ),
        migrations.AddField(
            model_name="spend",
            name="batch_id",
            field=retinue.core.fields.IdField(null=True, prefix="batch"),
        ),
        migrations.AlterField(
            model_name="run",
            name="priority",
            field=models.SmallIntegerField(choices=[(0, "Begun"), (1, "New"), (2, "Trial"), (3, "Batch")], default=1),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                condition=models.Q(("trigger_id__isnull", False)),
                fields=["trigger_id", "id"],
                name="runs_by_trigger_id",
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                condition=models.Q(("batch_id__isnull", False)), fields=["batch_id", "status"], name="runs_by_batch_id"
            ),
        ),
        migrations.AddField(
            model_name="batch",
            name="agent",
            field=retinue.core.fields.TenantKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="agents.agent",
            ),
        ),
        migrations.AddField(
            model_name="batch",
            name="started_by",
            field=retinue.core.fields.TenantKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="batchitem",
            name="batch",
            field=retinue.core.fields.TenantKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="items",
                to="runs.batch",
            ),
        ),
        migrations.AddField(
            model_name="batchitem",
            name="started_by",
            field=retinue.core.fields.TenantKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="batchitem",
            name="run",
            field=retinue.core.fields.TenantKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="runs.run",
            ),
        ),
        migrations.AddIndex(
            model_name="batch",
            index=models.Index(
                condition=models.Q(("check_at__isnull", False)), fields=["check_at"], name="batches_to_check"
            ),
        ),
        migrations.AddConstraint(
            model_name="batch",
            constraint=retinue.core.constraints.TenantIsolation(name="runs_batch_isolated"),
        ),
        migrations.AddConstraint(
            model_name="batch",
            constraint=models.UniqueConstraint(fields=("tenant_id", "id"), name="runs_batch_tenant_key"),
        ),
        migrations.AddConstraint(
            model_name="batch",
            constraint=retinue.core.constraints.SameTenant(field="agent", name="runs_batch_agent_same_tenant"),
        ),
        migrations.AddConstraint(
            model_name="batch",
            constraint=retinue.core.constraints.SameTenant(
                field="started_by", name="runs_batch_started_by_same_tenant"
            ),
        ),
        migrations.AddIndex(
            model_name="batchitem",
            index=models.Index(
                condition=models.Q(("is_due", True)), fields=["batch", "number"], name="batch_items_due"
            ),
        ),
        migrations.AddIndex(
            model_name="batchitem",
            index=models.Index(
                condition=models.Q(("request__isnull", False)), fields=["batch"], name="batch_items_unstarted"
            ),
        ),
        migrations.AddIndex(
            model_name="batchitem",
            index=models.Index(condition=models.Q(("run__isnull", False)), fields=["run"], name="batch_items_by_run"),
        ),
        migrations.AddConstraint(
            model_name="batchitem",
            constraint=models.UniqueConstraint(fields=("batch", "number"), name="one_item_a_number"),
        ),
        migrations.AddConstraint(
            model_name="batchitem",
            constraint=retinue.core.constraints.TenantIsolation(name="runs_batchitem_isolated"),
        ),
        migrations.AddConstraint(
            model_name="batchitem",
            constraint=retinue.core.constraints.SameTenant(field="batch", name="runs_batchitem_batch_same_tenant"),
        ),
        migrations.AddConstraint(
            model_name="batchitem",
            constraint=retinue.core.constraints.SameTenant(
                field="started_by", name="runs_batchitem_started_by_same_tenant"
            ),
        ),
        migrations.AddConstraint(
            model_name="batchitem",
            constraint=retinue.core.constraints.SameTenant(field="run", name="runs_batchitem_run_same_tenant"),
        ),
    ]
