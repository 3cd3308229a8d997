from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("audit", "0005_erased_events"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="event",
            name="events_by_type",
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                condition=models.Q(
                    ("type__in", ["model.replied", "tool_call.requested", "tool_call.started", "tool_call.succeeded"]),
                    _negated=True,
                ),
                fields=["tenant_id", "type", "id"],
                name="events_by_type",
            ),
        ),
    ]
