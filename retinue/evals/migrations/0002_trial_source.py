from django.db import migrations

import retinue.core.fields


class Migration(migrations.Migration):
    dependencies = [("evals", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="trial",
            name="from_run_id",
            field=retinue.core.fields.IdField(db_index=True, null=True, prefix="run"),
        ),
        migrations.AlterField(
            model_name="evalcase",
            name="from_run_id",
            field=retinue.core.fields.IdField(db_index=True, null=True, prefix="run"),
        ),
    ]
