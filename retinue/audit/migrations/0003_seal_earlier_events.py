from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("audit", "0002_governance")]

    operations = [
        migrations.RunSQL(
            "INSERT INTO audit_unsealed (event_id, tenant_id, created_at) SELECT id, tenant_id, created_at FROM audit_event"
        )
    ]
