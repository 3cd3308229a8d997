import django.db.models.deletion
from django.db import migrations, models

import retinue.core.constraints
import retinue.core.fields
import retinue.core.models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Event",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                ("id", retinue.core.fields.IdField(prefix="evt", primary_key=True, serialize=False)),
                ("type", models.TextField()),
                ("actor", models.TextField()),
                ("api_key_id", retinue.core.fields.IdField(null=True, prefix="key")),
                ("run_id", retinue.core.fields.IdField(null=True, prefix="run")),
                ("sequence", models.PositiveIntegerField(null=True)),
                ("digest", models.BinaryField()),
                ("created_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="ChainLink",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                (
                    "event",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="audit.event",
                    ),
                ),
                ("position", models.PositiveBigIntegerField()),
                ("digest", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="EventContent",
            fields=[
                ("tenant_id", retinue.core.models.TenantIdField(prefix="ten")),
                (
                    "event",
                    retinue.core.fields.TenantKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="audit.event",
                    ),
                ),
                ("salt", models.BinaryField()),
                ("data", retinue.core.fields.JSONTextField()),
            ],
        ),
        migrations.AddConstraint(
            model_name="event", constraint=retinue.core.constraints.Immutable(name="events_are_append_only")
        ),
        migrations.AddConstraint(
            model_name="event",
            constraint=models.UniqueConstraint(fields=("run_id", "sequence"), name="one_event_a_sequence"),
        ),
        migrations.AddConstraint(
            model_name="event", constraint=retinue.core.constraints.TenantIsolation(name="audit_event_isolated")
        ),
        migrations.AddConstraint(
            model_name="event",
            constraint=models.UniqueConstraint(fields=("tenant_id", "id"), name="audit_event_tenant_key"),
        ),
        migrations.AddConstraint(
            model_name="chainlink", constraint=retinue.core.constraints.Immutable(name="chain_links_are_append_only")
        ),
        migrations.AddConstraint(
            model_name="chainlink",
            constraint=models.UniqueConstraint(fields=("tenant_id", "position"), name="one_link_a_position"),
        ),
        migrations.AddConstraint(
            model_name="chainlink", constraint=retinue.core.constraints.TenantIsolation(name="audit_chainlink_isolated")
        ),
        migrations.AddConstraint(
            model_name="chainlink",
            constraint=retinue.core.constraints.SameTenant(field="event", name="audit_chainlink_event_same_tenant"),
        ),
        migrations.AddConstraint(
            model_name="eventcontent",
            constraint=retinue.core.constraints.Immutable(name="event_contents_are_append_only"),
        ),
        migrations.AddConstraint(
            model_name="eventcontent",
            constraint=retinue.core.constraints.TenantIsolation(name="audit_eventcontent_isolated"),
        ),
        migrations.AddConstraint(
            model_name="eventcontent",
            constraint=retinue.core.constraints.SameTenant(field="event", name="audit_eventcontent_event_same_tenant"),
        ),
    ]
