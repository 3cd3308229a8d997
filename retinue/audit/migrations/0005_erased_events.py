from django.db import migrations

import retinue.core.fields


class Migration(migrations.Migration):
    dependencies = [("audit", "0004_events_by_type")]

    operations = [
        migrations.AddField(
            model_name="erasure",
            name="event_id",
            field=retinue.core.fields.IdField(db_index=True, null=True, prefix="evt"),
        )
    ]
