import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import retinue.core.constraints
import retinue.core.fields
import retinue.core.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("agents", "0013_thinking_as_before"),
        ("runs", "0016_triggers_and_batches"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Trigger",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("archived_at", models.DateTimeField(null=True)),
                ("id", retinue.core.fields.IdField(prefix="trig", primary_key=True, serialize=False)),
                ("name", models.TextField()),
                ("verify", models.JSONField()),
                ("when", models.TextField(null=True)),
                ("input", models.TextField()),
                ("thread", models.TextField(null=True)),
                ("context", models.TextField(null=True)),
                ("metadata", models.TextField(null=True)),
                ("event_id_from", models.TextField(null=True)),
                ("enabled", models.BooleanField(default=True)),
                ("involved", django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
                (
                    "agent",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="agents.agent",
                    ),
                ),
                (
                    "owner",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TriggerEvent",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("id", retinue.core.fields.IdField(prefix="tevt", primary_key=True, serialize=False)),
                ("key", models.TextField()),
                ("digest", models.TextField()),
                ("event_type", models.TextField(null=True)),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("started", "Started"),
                            ("joined", "Joined"),
                            ("ignored", "Ignored"),
                            ("failed", "Failed"),
                        ]
                    ),
                ),
                ("reason", models.TextField(null=True)),
                ("body", retinue.core.fields.JSONTextField(null=True)),
                ("deliveries", models.PositiveIntegerField(default=0)),
                (
                    "agent",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="agents.agent",
                    ),
                ),
                (
                    "run",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="runs.run",
                    ),
                ),
                (
                    "trigger",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="triggers.trigger",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="trigger",
            constraint=models.UniqueConstraint(
                condition=models.Q(("archived_at", None)),
                fields=("tenant_id", "name"),
                name="one_trigger_a_name",
                violation_error_message="A trigger has this name already.",
            ),
        ),
        migrations.AddConstraint(
            model_name="trigger",
            constraint=retinue.core.constraints.TenantIsolation(name="triggers_trigger_isolated"),
        ),
        migrations.AddConstraint(
            model_name="trigger",
            constraint=models.UniqueConstraint(fields=("tenant_id", "id"), name="triggers_trigger_tenant_key"),
        ),
        migrations.AddConstraint(
            model_name="trigger",
            constraint=retinue.core.constraints.SameTenant(field="agent", name="triggers_trigger_agent_same_tenant"),
        ),
        migrations.AddConstraint(
            model_name="trigger",
            constraint=retinue.core.constraints.SameTenant(field="owner", name="triggers_trigger_owner_same_tenant"),
        ),
        migrations.AddIndex(
            model_name="triggerevent",
            index=models.Index(fields=["trigger", "id"], name="events_of_a_trigger"),
        ),
        migrations.AddIndex(
            model_name="triggerevent",
            index=models.Index(
                condition=models.Q(("run__isnull", False)), fields=["run"], name="trigger_events_by_run"
            ),
        ),
        migrations.AddIndex(
            model_name="triggerevent",
            index=models.Index(
                condition=models.Q(("run", None)), fields=["created_at"], name="trigger_events_to_delete"
            ),
        ),
        migrations.AddConstraint(
            model_name="triggerevent",
            constraint=models.UniqueConstraint(fields=("trigger", "key"), name="one_event_a_key"),
        ),
        migrations.AddConstraint(
            model_name="triggerevent",
            constraint=models.UniqueConstraint(fields=("trigger", "digest"), name="one_event_a_digest"),
        ),
        migrations.AddConstraint(
            model_name="triggerevent",
            constraint=retinue.core.constraints.TenantIsolation(name="triggers_triggerevent_isolated"),
        ),
        migrations.AddConstraint(
            model_name="triggerevent",
            constraint=models.UniqueConstraint(fields=("tenant_id", "id"), name="triggers_triggerevent_tenant_key"),
        ),
        migrations.AddConstraint(
            model_name="triggerevent",
            constraint=retinue.core.constraints.SameTenant(
                field="trigger", name="triggers_triggerevent_trigger_same_tenant"
            ),
        ),
        migrations.AddConstraint(
            model_name="triggerevent",
            constraint=retinue.core.constraints.SameTenant(field="run", name="triggers_triggerevent_run_same_tenant"),
        ),
        migrations.AddConstraint(
            model_name="triggerevent",
            constraint=retinue.core.constraints.SameTenant(
                field="agent", name="triggers_triggerevent_agent_same_tenant"
            ),
        ),
    ]
