from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("agents", "0007_wanted_draft"),
        ("platform", "0005_lanes"),
        ("runs", "0008_calls_denied"),
        ("workspace", "0003_recall"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveIndex(model_name="run", name="runs_due"),
        migrations.RemoveField(model_name="run", name="announced_at"),
        migrations.AddField(model_name="run", name="is_lease_lost", field=models.BooleanField(default=False)),
        migrations.AddField(
            model_name="run",
            name="precedence",
            field=models.SmallIntegerField(choices=[(0, "Begun"), (1, "New"), (2, "Trial")], default=1),
        ),
        migrations.AddField(model_name="run", name="traceparent", field=models.TextField(null=True)),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                condition=models.Q(
                    ("due_at__isnull", False), models.Q(("is_leased", False), ("is_lease_lost", True), _connector="OR")
                ),
                fields=["tenant_id", "precedence", "due_at"],
                name="runs_in_line",
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(condition=models.Q(("is_leased", True)), fields=["tenant_id"], name="runs_leased"),
        ),
    ]
