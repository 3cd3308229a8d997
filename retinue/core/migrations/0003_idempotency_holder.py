from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("core", "0002_plannable_isolation")]

    operations = [migrations.AddField(model_name="storedanswer", name="holder", field=models.TextField(default=""))]
