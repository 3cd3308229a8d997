from django.db import migrations

# A later segment used to open with every turn before it, without naming them.
SEED = """
    SELECT set_config('retinue.scope', 'system', true), set_config('retinue.purging', 'on', true);
    UPDATE runs_segment later
    SET seed = ARRAY(
        SELECT 'turn_' || replace(id::text, '-', '') FROM runs_turn
        WHERE run_id = later.run_id AND segment < later.number ORDER BY position)
    WHERE number > 1;
    SELECT set_config('retinue.scope', '', true), set_config('retinue.purging', '', true);
"""


class Migration(migrations.Migration):
    dependencies = [("runs", "0004_long_work")]

    operations = [migrations.RunSQL(SEED)]
