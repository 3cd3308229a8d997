"""An empty `calls` now means that no tool is called. In a captured case it meant only that the run wrote nothing."""

import json
from typing import Any

from django.db import migrations


def drop_empty_calls(apps: Any, editor: Any) -> None:
    with editor.connection.cursor() as cursor:
        cursor.execute("SELECT set_config('retinue.scope', 'system', true)")
        cursor.execute("SELECT id, expect FROM evals_evalcase WHERE from_run_id IS NOT NULL")
        for case_id, text in cursor.fetchall():
            if (expect := json.loads(text)).pop("calls", None) == []:
                cursor.execute("UPDATE evals_evalcase SET expect = %s WHERE id = %s", [json.dumps(expect), case_id])
        cursor.execute("SELECT set_config('retinue.scope', '', true)")


class Migration(migrations.Migration):
    dependencies = [("evals", "0003_trace_stored_trials")]

    operations = [migrations.RunPython(drop_empty_calls)]
