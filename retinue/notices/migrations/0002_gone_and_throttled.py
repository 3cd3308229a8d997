from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("notices", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="webhook",
            name="disabled_reason",
            field=models.TextField(help_text="Set when Retinue, and not an admin, disabled it.", null=True),
        ),
        migrations.AddField(
            model_name="webhook",
            name="throttled_until",
            field=models.DateTimeField(help_text="Its receiver asked for no requests until then.", null=True),
        ),
    ]
