from decimal import Decimal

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
        ("agents", "0001_initial"),
        ("platform", "0001_initial"),
        ("tools", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Run",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("input_tokens", models.PositiveBigIntegerField(default=0)),
                ("output_tokens", models.PositiveBigIntegerField(default=0)),
                ("cache_read_tokens", models.PositiveBigIntegerField(default=0)),
                ("cache_write_tokens", models.PositiveBigIntegerField(default=0)),
                ("id", retinue.core.fields.IdField(prefix="run", primary_key=True, serialize=False)),
                ("model", models.TextField(null=True)),
                ("cannot_undo", models.JSONField(default=list)),
                ("input", models.TextField()),
                ("context", retinue.core.fields.JSONTextField()),
                ("metadata", models.JSONField(default=dict)),
                ("involved", django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
                ("lowered_limits", models.JSONField(default=dict)),
                ("resumed_limits", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("waiting_for_approval", "Waiting For Approval"),
                            ("waiting_for_input", "Waiting For Input"),
                            ("paused", "Paused"),
                            ("needs_human", "Needs Human"),
                            ("completed", "Completed"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                    ),
                ),
                ("waiting_on", models.JSONField(default=list)),
                ("stop_reason", models.TextField(null=True)),
                ("stop_detail", models.TextField(null=True)),
                ("outcome", models.TextField(null=True)),
                ("output", retinue.core.fields.JSONTextField(null=True)),
                ("held_by", models.UUIDField(null=True)),
                ("stopped_at", models.DateTimeField(null=True)),
                ("ended_at", models.DateTimeField(null=True)),
                ("segment", models.PositiveIntegerField(default=1)),
                ("turns", models.PositiveIntegerField(default=1)),
                ("steps", models.PositiveIntegerField(default=0)),
                ("calls", models.PositiveIntegerField(default=0)),
                ("has_open_calls", models.BooleanField(default=False)),
                (
                    "news",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
                ("was_reminded", models.BooleanField(default=False)),
                ("unusable_replies", models.PositiveIntegerField(default=0)),
                ("provider_failures", models.PositiveIntegerField(default=0)),
                ("tool_failures", models.JSONField(default=dict)),
                ("last_turn_at", models.DateTimeField(null=True)),
                ("cost_usd", models.DecimalField(decimal_places=9, default=Decimal("0"), max_digits=24)),
                ("unpriced_steps", models.PositiveIntegerField(default=0)),
                ("estimated_steps", models.PositiveIntegerField(default=0)),
                ("working_seconds", models.FloatField(default=0)),
                ("budget_waits", models.PositiveIntegerField(default=0)),
                ("counted_bytes", models.PositiveBigIntegerField(default=0)),
                ("counted_tokens", models.PositiveBigIntegerField(default=0)),
                ("due_at", models.DateTimeField(null=True)),
                ("announced_at", models.DateTimeField(null=True)),
                ("is_leased", models.BooleanField(default=False)),
                ("lease_number", models.PositiveIntegerField(default=0)),
                ("passes", models.PositiveIntegerField(default=0)),
                ("takeovers", models.PositiveIntegerField(default=0)),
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
                    "agent_version",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="agents.agentversion",
                    ),
                ),
                (
                    "on_behalf_of",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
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
                (
                    "started_by",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "undoes",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="runs.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Segment",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("id", retinue.core.fields.IdField(prefix="seg", primary_key=True, serialize=False)),
                ("number", models.PositiveIntegerField()),
                ("system", retinue.core.fields.JSONTextField()),
                ("tools", retinue.core.fields.JSONTextField()),
                ("tool_versions", retinue.core.fields.JSONTextField()),
                (
                    "run",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="runs.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Spend",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("input_tokens", models.PositiveBigIntegerField(default=0)),
                ("output_tokens", models.PositiveBigIntegerField(default=0)),
                ("cache_read_tokens", models.PositiveBigIntegerField(default=0)),
                ("cache_write_tokens", models.PositiveBigIntegerField(default=0)),
                ("id", retinue.core.fields.IdField(prefix="spend", primary_key=True, serialize=False)),
                ("model", models.TextField()),
                ("phase", models.TextField(default="work")),
                ("cost_usd", models.DecimalField(decimal_places=9, max_digits=24, null=True)),
                ("is_held", models.BooleanField(default=True)),
                ("is_estimate", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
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
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="runs.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ToolCall",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("id", retinue.core.fields.IdField(prefix="call", primary_key=True, serialize=False)),
                ("step", models.PositiveIntegerField()),
                ("position", models.PositiveIntegerField()),
                ("tool_use_id", models.TextField()),
                ("tool_name", models.TextField()),
                ("is_control", models.BooleanField(default=False)),
                (
                    "purpose",
                    models.TextField(
                        choices=[("before", "Before"), ("after", "After"), ("reconcile", "Reconcile")], null=True
                    ),
                ),
                ("arguments", retinue.core.fields.JSONTextField()),
                ("original_arguments", retinue.core.fields.JSONTextField(null=True)),
                ("fingerprint", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("pending", "Pending"),
                            ("waiting_for_approval", "Waiting For Approval"),
                            ("executing", "Executing"),
                            ("succeeded", "Succeeded"),
                            ("failed", "Failed"),
                            ("denied", "Denied"),
                            ("rejected", "Rejected"),
                            ("expired", "Expired"),
                            ("superseded", "Superseded"),
                            ("proposed", "Proposed"),
                            ("cancelled", "Cancelled"),
                            ("outcome_unknown", "Outcome Unknown"),
                        ],
                        default="pending",
                    ),
                ),
                ("gate", models.TextField(null=True)),
                ("approval_id", retinue.core.fields.IdField(null=True, prefix="apr")),
                ("approved_gate", models.TextField(default="allow")),
                ("shown_preview_id", retinue.core.fields.IdField(null=True, prefix="call")),
                ("grant_id", retinue.core.fields.IdField(null=True, prefix="grant")),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("writes", models.BooleanField(default=True)),
                ("safe_to_repeat", models.BooleanField(default=False)),
                ("in_doubt", models.BooleanField(default=False)),
                ("started_at", models.DateTimeField(null=True)),
                ("retry_at", models.DateTimeField(null=True)),
                ("note", models.TextField(default="")),
                ("result", models.TextField(null=True)),
                ("http_status", models.PositiveSmallIntegerField(null=True)),
                ("conflict", retinue.core.fields.JSONTextField(null=True)),
                ("is_reusable", models.BooleanField(default=False)),
                ("cached_from_id", retinue.core.fields.IdField(null=True, prefix="call")),
                ("settled_at", models.DateTimeField(null=True)),
                (
                    "companion_of",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="companion_rows",
                        to="runs.toolcall",
                    ),
                ),
                (
                    "resolved_by",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "run",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="runs.run",
                    ),
                ),
                (
                    "tool",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="tools.tool",
                    ),
                ),
                (
                    "tool_version",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="tools.toolversion",
                    ),
                ),
                (
                    "undoes",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="runs.toolcall",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Turn",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("id", retinue.core.fields.IdField(prefix="turn", primary_key=True, serialize=False)),
                ("segment", models.PositiveIntegerField()),
                ("position", models.PositiveIntegerField()),
                ("step", models.PositiveIntegerField()),
                ("role", models.TextField()),
                ("content", retinue.core.fields.JSONTextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "run",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="runs.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Budget",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("id", retinue.core.fields.IdField(prefix="bud", primary_key=True, serialize=False)),
                ("period", models.TextField()),
                ("counted_until", models.DateTimeField()),
                ("counted_usd", models.DecimalField(decimal_places=9, default=Decimal("0"), max_digits=24)),
                (
                    "agent",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="agents.agent",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("tenant_id", "agent", "period"), name="one_budget_a_period", nulls_distinct=False
                    ),
                    retinue.core.constraints.TenantIsolation(name="runs_budget_isolated"),
                    retinue.core.constraints.SameTenant(field="agent", name="runs_budget_agent_same_tenant"),
                ]
            },
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(condition=models.Q(("due_at__isnull", False)), fields=["due_at"], name="runs_due"),
        ),
        migrations.AddIndex(
            model_name="run", index=models.Index(fields=["tenant_id", "status", "id"], name="runs_by_status")
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                condition=models.Q(("status", "paused")), fields=["tenant_id", "held_by"], name="runs_paused"
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                condition=models.Q(("stopped_at__isnull", False)), fields=["agent", "stopped_at"], name="runs_stopped"
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=retinue.core.constraints.Immutable(
                fields=["agent", "input", "context", "started_by"], name="runs_keep_their_terms"
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(("due_at", None), ("status__in", ["queued", "running"]), _negated=True),
                name="no_active_run_is_lost",
            ),
        ),
        migrations.AddConstraint(
            model_name="run", constraint=retinue.core.constraints.TenantIsolation(name="runs_run_isolated")
        ),
        migrations.AddConstraint(
            model_name="run", constraint=models.UniqueConstraint(fields=("tenant_id", "id"), name="runs_run_tenant_key")
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=retinue.core.constraints.SameTenant(field="agent", name="runs_run_agent_same_tenant"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=retinue.core.constraints.SameTenant(
                field="agent_version", name="runs_run_agent_version_same_tenant"
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=retinue.core.constraints.SameTenant(field="provider", name="runs_run_provider_same_tenant"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=retinue.core.constraints.SameTenant(field="undoes", name="runs_run_undoes_same_tenant"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=retinue.core.constraints.SameTenant(field="started_by", name="runs_run_started_by_same_tenant"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=retinue.core.constraints.SameTenant(
                field="on_behalf_of", name="runs_run_on_behalf_of_same_tenant"
            ),
        ),
        migrations.AddConstraint(
            model_name="segment", constraint=retinue.core.constraints.Immutable(name="segments_are_frozen")
        ),
        migrations.AddConstraint(
            model_name="segment",
            constraint=models.UniqueConstraint(fields=("run", "number"), name="one_segment_a_number"),
        ),
        migrations.AddConstraint(
            model_name="segment", constraint=retinue.core.constraints.TenantIsolation(name="runs_segment_isolated")
        ),
        migrations.AddConstraint(
            model_name="segment",
            constraint=retinue.core.constraints.SameTenant(field="run", name="runs_segment_run_same_tenant"),
        ),
        migrations.AddIndex(
            model_name="spend", index=models.Index(fields=["tenant_id", "created_at"], name="spend_by_time")
        ),
        migrations.AddIndex(
            model_name="spend",
            index=models.Index(condition=models.Q(("is_held", True)), fields=["run"], name="spend_held"),
        ),
        migrations.AddConstraint(
            model_name="spend", constraint=retinue.core.constraints.TenantIsolation(name="runs_spend_isolated")
        ),
        migrations.AddConstraint(
            model_name="spend",
            constraint=retinue.core.constraints.SameTenant(field="run", name="runs_spend_run_same_tenant"),
        ),
        migrations.AddConstraint(
            model_name="spend",
            constraint=retinue.core.constraints.SameTenant(field="agent", name="runs_spend_agent_same_tenant"),
        ),
        migrations.AddIndex(
            model_name="toolcall",
            index=models.Index(
                condition=models.Q(("is_reusable", True)), fields=["fingerprint", "started_at"], name="calls_cached"
            ),
        ),
        migrations.AddIndex(
            model_name="toolcall",
            index=models.Index(
                condition=models.Q(("companion_of__isnull", False)), fields=["companion_of"], name="companions"
            ),
        ),
        migrations.AddIndex(
            model_name="toolcall",
            index=models.Index(condition=models.Q(("undoes__isnull", False)), fields=["undoes"], name="calls_undoing"),
        ),
        migrations.AddConstraint(
            model_name="toolcall",
            constraint=models.UniqueConstraint(fields=("run", "step", "position"), name="one_call_a_position"),
        ),
        migrations.AddConstraint(
            model_name="toolcall",
            constraint=retinue.core.constraints.Immutable(
                fields=["run", "tool", "tool_version", "tool_use_id"], name="calls_keep_their_tool"
            ),
        ),
        migrations.AddConstraint(
            model_name="toolcall", constraint=retinue.core.constraints.TenantIsolation(name="runs_toolcall_isolated")
        ),
        migrations.AddConstraint(
            model_name="toolcall",
            constraint=models.UniqueConstraint(fields=("tenant_id", "id"), name="runs_toolcall_tenant_key"),
        ),
        migrations.AddConstraint(
            model_name="toolcall",
            constraint=retinue.core.constraints.SameTenant(field="run", name="runs_toolcall_run_same_tenant"),
        ),
        migrations.AddConstraint(
            model_name="toolcall",
            constraint=retinue.core.constraints.SameTenant(field="tool", name="runs_toolcall_tool_same_tenant"),
        ),
        migrations.AddConstraint(
            model_name="toolcall",
            constraint=retinue.core.constraints.SameTenant(
                field="tool_version", name="runs_toolcall_tool_version_same_tenant"
            ),
        ),
        migrations.AddConstraint(
            model_name="toolcall",
            constraint=retinue.core.constraints.SameTenant(
                field="companion_of", name="runs_toolcall_companion_of_same_tenant"
            ),
        ),
        migrations.AddConstraint(
            model_name="toolcall",
            constraint=retinue.core.constraints.SameTenant(field="undoes", name="runs_toolcall_undoes_same_tenant"),
        ),
        migrations.AddConstraint(
            model_name="toolcall",
            constraint=retinue.core.constraints.SameTenant(
                field="resolved_by", name="runs_toolcall_resolved_by_same_tenant"
            ),
        ),
        migrations.AddConstraint(
            model_name="turn", constraint=retinue.core.constraints.Immutable(name="transcripts_are_append_only")
        ),
        migrations.AddConstraint(
            model_name="turn",
            constraint=models.UniqueConstraint(fields=("run", "position"), name="one_turn_a_position"),
        ),
        migrations.AddConstraint(
            model_name="turn", constraint=retinue.core.constraints.TenantIsolation(name="runs_turn_isolated")
        ),
        migrations.AddConstraint(
            model_name="turn",
            constraint=retinue.core.constraints.SameTenant(field="run", name="runs_turn_run_same_tenant"),
        ),
    ]
