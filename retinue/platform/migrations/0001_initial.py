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

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Member",
            fields=[
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("archived_at", models.DateTimeField(null=True)),
                ("id", retinue.core.fields.IdField(prefix="mem", primary_key=True, serialize=False)),
                ("kind", models.TextField(choices=[("person", "Person"), ("service", "Service"), ("agent", "Agent")])),
                ("name", models.TextField(default="")),
                ("email", models.TextField(null=True)),
                ("external_id", models.TextField(null=True)),
                (
                    "roles",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
                (
                    "groups",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
                ("joined_at", models.DateTimeField(null=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("archived_at", None)),
                        fields=("tenant_id", "email"),
                        name="one_member_an_email",
                        violation_error_message="A member has this email already.",
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("archived_at", None)),
                        fields=("tenant_id", "external_id"),
                        name="one_member_an_external_id",
                        violation_error_message="A member has this id already.",
                    ),
                    retinue.core.constraints.TenantIsolation(name="platform_member_isolated"),
                    models.UniqueConstraint(fields=("tenant_id", "id"), name="platform_member_tenant_key"),
                ]
            },
        ),
        migrations.CreateModel(
            name="Credential",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("archived_at", models.DateTimeField(null=True)),
                ("id", retinue.core.fields.IdField(prefix="cred", primary_key=True, serialize=False)),
                ("name", models.TextField()),
                ("ciphertext", models.TextField()),
                (
                    "origins",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("archived_at", None)),
                        fields=("tenant_id", "name"),
                        name="one_credential_a_name",
                        violation_error_message="A credential has this name already.",
                    ),
                    retinue.core.constraints.TenantIsolation(name="platform_credential_isolated"),
                    models.UniqueConstraint(fields=("tenant_id", "id"), name="platform_credential_tenant_key"),
                ]
            },
        ),
        migrations.CreateModel(
            name="Tenant",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("paused_at", models.DateTimeField(null=True)),
                ("pause_reason", models.TextField(null=True)),
                ("resumed_at", models.DateTimeField(null=True)),
                ("id", retinue.core.fields.IdField(prefix="ten", primary_key=True, serialize=False)),
                ("name", models.TextField()),
                ("slug", models.TextField()),
                ("allow_self_review", models.BooleanField(default=False)),
                (
                    "allowed_networks",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
                ("budgets", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("id", models.F("tenant_id"))), name="a_tenant_owns_itself"
                    ),
                    models.UniqueConstraint(
                        fields=("slug",), name="one_tenant_a_slug", violation_error_message="This slug is taken."
                    ),
                    retinue.core.constraints.TenantIsolation(name="platform_tenant_isolated"),
                ]
            },
        ),
        migrations.CreateModel(
            name="ApiKey",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("archived_at", models.DateTimeField(null=True)),
                ("id", retinue.core.fields.IdField(prefix="key", primary_key=True, serialize=False)),
                ("name", models.TextField()),
                ("token_digest", models.TextField(unique=True)),
                ("last_four", models.TextField()),
                (
                    "roles",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), null=True, size=None),
                ),
                (
                    "agents",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), null=True, size=None),
                ),
                ("expires_at", models.DateTimeField(null=True)),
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
            options={
                "verbose_name": "API key",
                "constraints": [
                    retinue.core.constraints.TenantIsolation(name="platform_apikey_isolated"),
                    models.UniqueConstraint(fields=("tenant_id", "id"), name="platform_apikey_tenant_key"),
                    retinue.core.constraints.SameTenant(field="member", name="platform_apikey_member_same_tenant"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Invite",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("id", retinue.core.fields.IdField(prefix="inv", primary_key=True, serialize=False)),
                ("token_digest", models.TextField(unique=True)),
                ("expires_at", models.DateTimeField()),
                ("accepted_at", models.DateTimeField(null=True)),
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
            options={
                "abstract": False,
                "base_manager_name": "objects",
                "constraints": [
                    retinue.core.constraints.TenantIsolation(name="platform_invite_isolated"),
                    retinue.core.constraints.SameTenant(field="member", name="platform_invite_member_same_tenant"),
                ],
            },
        ),
        migrations.CreateModel(
            name="ModelProvider",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("archived_at", models.DateTimeField(null=True)),
                ("id", retinue.core.fields.IdField(prefix="prov", primary_key=True, serialize=False)),
                ("name", models.TextField()),
                ("base_url", models.TextField()),
                ("tiers", models.JSONField(default=dict)),
                ("prices", models.JSONField(default=dict)),
                (
                    "credential",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="platform.credential",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("archived_at", None)),
                        fields=("tenant_id", "name"),
                        name="one_provider_a_name",
                        violation_error_message="A provider has this name already.",
                    ),
                    retinue.core.constraints.TenantIsolation(name="platform_modelprovider_isolated"),
                    models.UniqueConstraint(fields=("tenant_id", "id"), name="platform_modelprovider_tenant_key"),
                    retinue.core.constraints.SameTenant(
                        field="credential", name="platform_modelprovider_credential_same_tenant"
                    ),
                ]
            },
        ),
    ]
