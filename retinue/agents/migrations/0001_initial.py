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
        ("auth", "0012_alter_user_first_name_max_length"),
        ("platform", "0001_initial"),
        ("tools", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Agent",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("archived_at", models.DateTimeField(null=True)),
                ("paused_at", models.DateTimeField(null=True)),
                ("pause_reason", models.TextField(null=True)),
                ("resumed_at", models.DateTimeField(null=True)),
                ("instructions", models.TextField()),
                ("model", models.TextField(default="balanced")),
                (
                    "completion",
                    models.TextField(choices=[("explicit", "Explicit"), ("end_turn", "End Turn")], default="explicit"),
                ),
                (
                    "on_failure",
                    models.TextField(choices=[("escalate", "Escalate"), ("end", "End")], default="escalate"),
                ),
                ("output_schema", retinue.core.fields.JSONTextField(null=True)),
                ("context_schema", retinue.core.fields.JSONTextField(null=True)),
                ("id", retinue.core.fields.IdField(prefix="agt", primary_key=True, serialize=False)),
                ("name", models.TextField()),
                ("version", models.PositiveIntegerField(default=1)),
                ("limits", models.JSONField(default=dict)),
                ("budgets", models.JSONField(default=dict)),
                ("auto_pause", models.JSONField(null=True)),
                ("metadata", models.JSONField(default=dict)),
                (
                    "identity",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="agents",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "provider",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="platform.modelprovider",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AgentVersion",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("instructions", models.TextField()),
                ("model", models.TextField(default="balanced")),
                (
                    "completion",
                    models.TextField(choices=[("explicit", "Explicit"), ("end_turn", "End Turn")], default="explicit"),
                ),
                (
                    "on_failure",
                    models.TextField(choices=[("escalate", "Escalate"), ("end", "End")], default="escalate"),
                ),
                ("output_schema", retinue.core.fields.JSONTextField(null=True)),
                ("context_schema", retinue.core.fields.JSONTextField(null=True)),
                ("id", retinue.core.fields.IdField(prefix="agtv", primary_key=True, serialize=False)),
                ("version", models.PositiveIntegerField()),
                ("model_output_schema", retinue.core.fields.JSONTextField(null=True)),
                ("output_aliases", retinue.core.fields.JSONTextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "agent",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="versions",
                        to="agents.agent",
                    ),
                ),
                (
                    "provider",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="platform.modelprovider",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Cap",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("archived_at", models.DateTimeField(null=True)),
                ("id", retinue.core.fields.IdField(prefix="cap", primary_key=True, serialize=False)),
                ("name", models.TextField()),
                ("tools", django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
                ("per", models.TextField()),
                ("amount", models.TextField()),
                ("max", models.DecimalField(decimal_places=9, max_digits=30)),
                ("window_seconds", models.PositiveIntegerField()),
                ("gate", models.TextField()),
            ],
            options={
                "abstract": False,
                "constraints": [
                    retinue.core.constraints.TenantIsolation(name="agents_cap_isolated"),
                    models.UniqueConstraint(fields=("tenant_id", "id"), name="agents_cap_tenant_key"),
                ],
            },
        ),
        migrations.CreateModel(
            name="CapShare",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("id", retinue.core.fields.IdField(prefix="share", primary_key=True, serialize=False)),
                ("key", models.TextField()),
                ("tool_call_id", retinue.core.fields.IdField(prefix="call")),
                ("amount", models.DecimalField(decimal_places=9, max_digits=30)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("released_at", models.DateTimeField(null=True)),
                (
                    "cap",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="agents.cap",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Grant",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("id", retinue.core.fields.IdField(prefix="grant", primary_key=True, serialize=False)),
                ("result_when", models.TextField(null=True)),
                (
                    "hide",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "content_object",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="grants",
                        to="tools.tool",
                    ),
                ),
                ("permission", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="auth.permission")),
                (
                    "user",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="grants",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="agent",
            constraint=models.UniqueConstraint(
                condition=models.Q(("archived_at", None)),
                fields=("tenant_id", "name"),
                name="one_agent_a_name",
                violation_error_message="An agent has this name already.",
            ),
        ),
        migrations.AddConstraint(
            model_name="agent", constraint=retinue.core.constraints.TenantIsolation(name="agents_agent_isolated")
        ),
        migrations.AddConstraint(
            model_name="agent",
            constraint=models.UniqueConstraint(fields=("tenant_id", "id"), name="agents_agent_tenant_key"),
        ),
        migrations.AddConstraint(
            model_name="agent",
            constraint=retinue.core.constraints.SameTenant(field="provider", name="agents_agent_provider_same_tenant"),
        ),
        migrations.AddConstraint(
            model_name="agent",
            constraint=retinue.core.constraints.SameTenant(field="identity", name="agents_agent_identity_same_tenant"),
        ),
        migrations.AddConstraint(
            model_name="agentversion", constraint=retinue.core.constraints.Immutable(name="agent_versions_never_change")
        ),
        migrations.AddConstraint(
            model_name="agentversion",
            constraint=models.UniqueConstraint(fields=("agent", "version"), name="one_agent_version_a_number"),
        ),
        migrations.AddConstraint(
            model_name="agentversion",
            constraint=retinue.core.constraints.TenantIsolation(name="agents_agentversion_isolated"),
        ),
        migrations.AddConstraint(
            model_name="agentversion",
            constraint=models.UniqueConstraint(fields=("tenant_id", "id"), name="agents_agentversion_tenant_key"),
        ),
        migrations.AddConstraint(
            model_name="agentversion",
            constraint=retinue.core.constraints.SameTenant(
                field="provider", name="agents_agentversion_provider_same_tenant"
            ),
        ),
        migrations.AddConstraint(
            model_name="agentversion",
            constraint=retinue.core.constraints.SameTenant(field="agent", name="agents_agentversion_agent_same_tenant"),
        ),
        migrations.AddIndex(
            model_name="capshare", index=models.Index(fields=["cap", "key", "created_at"], name="cap_running_total")
        ),
        migrations.AddConstraint(
            model_name="capshare",
            constraint=models.UniqueConstraint(fields=("tool_call_id", "cap"), name="one_share_a_call"),
        ),
        migrations.AddConstraint(
            model_name="capshare", constraint=retinue.core.constraints.TenantIsolation(name="agents_capshare_isolated")
        ),
        migrations.AddConstraint(
            model_name="capshare",
            constraint=retinue.core.constraints.SameTenant(field="cap", name="agents_capshare_cap_same_tenant"),
        ),
        migrations.AddConstraint(
            model_name="grant",
            constraint=models.UniqueConstraint(fields=("user", "content_object"), name="one_grant_a_tool"),
        ),
        migrations.AddConstraint(
            model_name="grant", constraint=retinue.core.constraints.TenantIsolation(name="agents_grant_isolated")
        ),
        migrations.AddConstraint(
            model_name="grant",
            constraint=models.UniqueConstraint(fields=("tenant_id", "id"), name="agents_grant_tenant_key"),
        ),
        migrations.AddConstraint(
            model_name="grant",
            constraint=retinue.core.constraints.SameTenant(field="user", name="agents_grant_user_same_tenant"),
        ),
        migrations.AddConstraint(
            model_name="grant",
            constraint=retinue.core.constraints.SameTenant(
                field="content_object", name="agents_grant_content_object_same_tenant"
            ),
        ),
    ]
