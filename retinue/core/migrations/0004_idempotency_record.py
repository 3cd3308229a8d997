"""Renames a model. Its table keeps its name."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("core", "0003_idempotency_holder")]

    operations = [
        migrations.AlterModelTable("StoredAnswer", "core_storedanswer"),
        migrations.RenameModel("StoredAnswer", "IdempotencyRecord"),
    ]
