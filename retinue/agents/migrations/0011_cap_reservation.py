"""Renames a model. Its table keeps its name."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("agents", "0010_terms_of_deleted_tools")]

    operations = [
        migrations.AlterModelTable("CapShare", "agents_capshare"),
        migrations.RenameModel("CapShare", "CapReservation"),
    ]
