from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("notices", "0001_initial")]

    operations = [
        migrations.AddField(model_name="webhook", name="disabled_reason", field=models.TextField(null=True)),
        migrations.AddField(model_name="webhook", name="throttled_until", field=models.DateTimeField(null=True)),
    ]
