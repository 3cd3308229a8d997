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
        ("runs", "0001_initial"),
        ("tools", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Approval",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("id", retinue.core.fields.IdField(prefix="apr", primary_key=True, serialize=False)),
                ("arguments", retinue.core.fields.JSONTextField()),
                ("summary", models.TextField()),
                ("rationale", models.TextField(null=True)),
                ("preview", retinue.core.fields.JSONTextField(null=True)),
                ("gate", models.TextField()),
                ("rule", models.JSONField()),
                ("risk", models.TextField()),
                ("side_effects", models.JSONField()),
                ("votes_needed", models.PositiveSmallIntegerField(default=1)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField()),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("pending", "Pending"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                            ("expired", "Expired"),
                            ("cancelled", "Cancelled"),
                            ("superseded", "Superseded"),
                        ],
                        default="pending",
                    ),
                ),
                ("closed_at", models.DateTimeField(null=True)),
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
                (
                    "superseded_by",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="approvals.approval",
                    ),
                ),
                (
                    "tool_call",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="runs.toolcall",
                    ),
                ),
                (
                    "tool_version",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="tools.toolversion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("id", retinue.core.fields.IdField(prefix="dec", primary_key=True, serialize=False)),
                ("decision", models.TextField()),
                ("arguments", retinue.core.fields.JSONTextField(null=True)),
                ("reason", models.TextField(null=True)),
                ("note", models.TextField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "approval",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="decisions",
                        to="approvals.approval",
                    ),
                ),
                (
                    "member",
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
        migrations.AddIndex(
            model_name="approval", index=models.Index(fields=["tenant_id", "status", "id"], name="approvals_by_status")
        ),
        migrations.AddIndex(
            model_name="approval",
            index=models.Index(
                condition=models.Q(("status", "pending")), fields=["expires_at"], name="approvals_to_expire"
            ),
        ),
        migrations.AddConstraint(
            model_name="approval",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "pending")), fields=("tool_call",), name="one_open_approval_a_call"
            ),
        ),
        migrations.AddConstraint(
            model_name="approval",
            constraint=retinue.core.constraints.Immutable(
                fields=["tool_call", "tool_version", "arguments", "summary", "rationale", "preview", "gate"],
                name="approvals_never_change_under_their_reader",
            ),
        ),
        migrations.AddConstraint(
            model_name="approval",
            constraint=retinue.core.constraints.TenantIsolation(name="approvals_approval_isolated"),
        ),
        migrations.AddConstraint(
            model_name="approval",
            constraint=models.UniqueConstraint(fields=("tenant_id", "id"), name="approvals_approval_tenant_key"),
        ),
        migrations.AddConstraint(
            model_name="approval",
            constraint=retinue.core.constraints.SameTenant(field="run", name="approvals_approval_run_same_tenant"),
        ),
        migrations.AddConstraint(
            model_name="approval",
            constraint=retinue.core.constraints.SameTenant(field="agent", name="approvals_approval_agent_same_tenant"),
        ),
        migrations.AddConstraint(
            model_name="approval",
            constraint=retinue.core.constraints.SameTenant(
                field="tool_call", name="approvals_approval_tool_call_same_tenant"
            ),
        ),
        migrations.AddConstraint(
            model_name="approval",
            constraint=retinue.core.constraints.SameTenant(
                field="tool_version", name="approvals_approval_tool_version_same_tenant"
            ),
        ),
        migrations.AddConstraint(
            model_name="approval",
            constraint=retinue.core.constraints.SameTenant(
                field="superseded_by", name="approvals_approval_superseded_by_same_tenant"
            ),
        ),
        migrations.AddConstraint(
            model_name="decision", constraint=retinue.core.constraints.Immutable(name="decisions_never_change")
        ),
        migrations.AddConstraint(
            model_name="decision",
            constraint=models.UniqueConstraint(fields=("approval", "member"), name="one_vote_a_person"),
        ),
        migrations.AddConstraint(
            model_name="decision",
            constraint=retinue.core.constraints.TenantIsolation(name="approvals_decision_isolated"),
        ),
        migrations.AddConstraint(
            model_name="decision",
            constraint=retinue.core.constraints.SameTenant(
                field="approval", name="approvals_decision_approval_same_tenant"
            ),
        ),
        migrations.AddConstraint(
            model_name="decision",
            constraint=retinue.core.constraints.SameTenant(
                field="member", name="approvals_decision_member_same_tenant"
            ),
        ),
    ]
