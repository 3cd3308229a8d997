from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("search", "0001_initial"), ("audit", "0007_search_index")]

    operations = [
        migrations.RunSQL(
            "INSERT INTO audit_unindexed (tenant_id, event_id) SELECT tenant_id, id FROM audit_event "
            "ON CONFLICT DO NOTHING"
        )
    ]
