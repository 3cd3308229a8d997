from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("platform", "0011_providers"),
    ]

    operations = [
        migrations.AddField(
            model_name="tenant",
            name="ciphertext",
            field=models.TextField(default=""),
        ),
    ]
