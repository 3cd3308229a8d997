from django.db import migrations

# A deleted case can still be traced by its default name, which ends as the run's id does.
TRACE = """
    SELECT set_config('retinue.scope', 'system', true);
    UPDATE evals_trial trial SET from_run_id = saved.from_run_id
    FROM evals_evalcase saved
    WHERE saved.id = trial.case_id AND saved.from_run_id IS NOT NULL;
    UPDATE evals_trial trial SET from_run_id = run.id
    FROM runs_run run
    WHERE trial.from_run_id IS NULL AND run.tenant_id = trial.tenant_id
      AND trial.case_name = 'run-' || right(run.id::text, 12);
    SELECT set_config('retinue.scope', '', true);
"""


class Migration(migrations.Migration):
    dependencies = [("evals", "0002_trial_source")]

    operations = [migrations.RunSQL(TRACE)]
