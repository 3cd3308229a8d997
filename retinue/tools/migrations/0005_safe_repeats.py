from django.db import migrations

# Without the new keys, saving a tool unchanged would count as a change and make a new version.
FILL_IN = """
    SELECT set_config('retinue.scope', 'system', true);
    UPDATE tools_tool SET side_effects = '{"repeatable": false, "fails_cleanly": false}' || side_effects;
    SELECT set_config('retinue.scope', '', true);
"""


class Migration(migrations.Migration):
    dependencies = [("tools", "0004_checks")]

    operations = [migrations.RunSQL(FILL_IN)]
