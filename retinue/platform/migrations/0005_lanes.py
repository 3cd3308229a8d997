from django.db import migrations, models

from retinue.core.scope import DATABASE_IDENTITY

RELEASE = f"""
    SELECT set_config('retinue.scope', 'system', true);
    UPDATE platform_tenant SET released_in = {DATABASE_IDENTITY};
    SELECT set_config('retinue.scope', '', true);
"""


class Migration(migrations.Migration):
    dependencies = [("platform", "0004_sign_in")]

    operations = [
        migrations.AddField(
            model_name="tenant", name="max_concurrent_runs", field=models.PositiveIntegerField(default=200)
        ),
        migrations.AddField(
            model_name="tenant", name="max_requests_per_minute", field=models.PositiveIntegerField(default=6000)
        ),
        migrations.AddField(model_name="tenant", name="released_in", field=models.TextField(default="")),
        migrations.RunSQL(RELEASE),
    ]
