import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import retinue.core.constraints
import retinue.core.fields
import retinue.core.models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Tool",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("archived_at", models.DateTimeField(null=True)),
                ("paused_at", models.DateTimeField(null=True)),
                ("pause_reason", models.TextField(null=True)),
                ("resumed_at", models.DateTimeField(null=True)),
                ("name", models.TextField()),
                ("description", models.TextField()),
                ("input_schema", retinue.core.fields.JSONTextField()),
                ("http", retinue.core.fields.JSONTextField(null=True)),
                ("timeout_seconds", models.FloatField(default=30)),
                ("describe", models.TextField(null=True)),
                ("ephemeral", models.BooleanField(default=False)),
                ("cost_hint", models.TextField(null=True)),
                ("fallback", models.TextField(null=True)),
                ("cache_seconds", models.PositiveIntegerField(null=True)),
                ("preview", retinue.core.fields.JSONTextField(null=True)),
                ("reconcile", retinue.core.fields.JSONTextField(null=True)),
                ("undo", retinue.core.fields.JSONTextField(null=True)),
                ("risk", models.TextField(choices=[("low", "Low"), ("medium", "Medium"), ("high", "High")])),
                ("side_effects", models.JSONField()),
                ("version", models.PositiveIntegerField(default=1)),
                ("id", retinue.core.fields.IdField(prefix="tool", primary_key=True, serialize=False)),
                ("declares_effects", models.BooleanField(default=True)),
                ("metadata", models.JSONField(default=dict)),
                ("outages", models.PositiveIntegerField(default=0)),
                ("first_outage_run_id", retinue.core.fields.IdField(null=True, prefix="run")),
                ("rested_until", models.DateTimeField(null=True)),
            ],
            options={
                "permissions": [("call_tool", "Can call the tool")],
                "default_permissions": (),
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("archived_at", None)),
                        fields=("tenant_id", "name"),
                        name="one_tool_a_name",
                        violation_error_message="A tool has this name already.",
                    ),
                    retinue.core.constraints.TenantIsolation(name="tools_tool_isolated"),
                    models.UniqueConstraint(fields=("tenant_id", "id"), name="tools_tool_tenant_key"),
                ],
            },
        ),
        migrations.CreateModel(
            name="ToolVersion",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("name", models.TextField()),
                ("description", models.TextField()),
                ("input_schema", retinue.core.fields.JSONTextField()),
                ("http", retinue.core.fields.JSONTextField(null=True)),
                ("timeout_seconds", models.FloatField(default=30)),
                ("describe", models.TextField(null=True)),
                ("ephemeral", models.BooleanField(default=False)),
                ("cost_hint", models.TextField(null=True)),
                ("fallback", models.TextField(null=True)),
                ("cache_seconds", models.PositiveIntegerField(null=True)),
                ("preview", retinue.core.fields.JSONTextField(null=True)),
                ("reconcile", retinue.core.fields.JSONTextField(null=True)),
                ("undo", retinue.core.fields.JSONTextField(null=True)),
                ("risk", models.TextField(choices=[("low", "Low"), ("medium", "Medium"), ("high", "High")])),
                ("side_effects", models.JSONField()),
                ("version", models.PositiveIntegerField(default=1)),
                ("id", retinue.core.fields.IdField(prefix="toolv", primary_key=True, serialize=False)),
                ("model_name", models.TextField()),
                ("model_schema", retinue.core.fields.JSONTextField()),
                ("aliases", retinue.core.fields.JSONTextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "tool",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="versions",
                        to="tools.tool",
                    ),
                ),
            ],
            options={
                "constraints": [
                    retinue.core.constraints.Immutable(name="tool_versions_never_change"),
                    models.UniqueConstraint(fields=("tool", "version"), name="one_tool_version_a_number"),
                    retinue.core.constraints.TenantIsolation(name="tools_toolversion_isolated"),
                    models.UniqueConstraint(fields=("tenant_id", "id"), name="tools_toolversion_tenant_key"),
                    retinue.core.constraints.SameTenant(field="tool", name="tools_toolversion_tool_same_tenant"),
                ]
            },
        ),
    ]
