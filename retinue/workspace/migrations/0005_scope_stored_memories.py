"""Memories with no subject used to reach every run. Keep each one that a run wrote to that run's customer."""

import hashlib
import json
from typing import Any

from django.db import migrations

# A reviewer approved the text of a `retinue_memory_share` for all runs, so it stays shared unless a run changed it.
WRITERS = """
    SELECT memory.id, run.context, first.schedule_id, first.id
    FROM workspace_memory memory
    CROSS JOIN unnest(memory.run_id || ARRAY(SELECT substr(id, 5)::uuid FROM unnest(memory.earlier_run_ids) id)) writer
    JOIN runs_run run ON run.id = writer
    JOIN runs_run root ON root.id = coalesce(run.root_id, run.id)
    JOIN runs_run first ON first.id = coalesce(root.origin_id, root.id)
    WHERE memory.subject IS NULL AND (memory.earlier_run_ids <> '{}' OR ARRAY(
        SELECT tool_name FROM runs_toolcall
        WHERE run_id = memory.run_id AND status = 'succeeded'
          AND tool_name IN ('retinue_memory_share', 'retinue_memory_update')
          AND strpos(result, replace(memory.id::text, '-', '')) > 0
    ) <> ARRAY['retinue_memory_share'])
"""

# Which runs were told which memories, from their briefings and their searches.
RECALLS = r"""
    INSERT INTO workspace_recall (id, tenant_id, run_id, memory_id, version)
    SELECT gen_random_uuid(), told.tenant_id, told.run_id, found[1]::uuid, found[2]::integer
    FROM (
        SELECT tenant_id, run_id, content AS text FROM runs_turn WHERE role = 'user'
        UNION ALL
        SELECT tenant_id, run_id, result FROM runs_toolcall WHERE tool_name IN ('retinue_memory_search', 'retinue_briefing')
    ) told, regexp_matches(told.text, 'memo_([0-9a-f]{32})(?: \(version |","version":)(\d{1,9}),', 'g') found
    WHERE strpos(told.text, 'memo_') > 0
      AND NOT EXISTS (SELECT FROM workspace_memory WHERE id = found[1]::uuid AND run_id IS NULL)
    ON CONFLICT DO NOTHING
"""


def is_filled_in(value: Any) -> bool:
    if isinstance(value, dict | list):
        return bool(value) and all(map(is_filled_in, value.values() if isinstance(value, dict) else value))
    return bool(value.strip()) if isinstance(value, str) else value is not None


def scope_of(context: Any, schedule_id: Any, first_run_id: Any) -> str:
    if is_filled_in(context):
        text = json.dumps(context, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
        return f"context:{hashlib.sha256(text.encode('utf-8', 'backslashreplace')).hexdigest()}"
    return f"schedule:sched_{schedule_id.hex}" if schedule_id else f"conversation:run_{first_run_id.hex}"


def scope_memories(apps: Any, schema_editor: Any) -> None:
    with schema_editor.connection.cursor() as cursor:
        cursor.execute("SELECT set_config('retinue.scope', 'system', true)")
        cursor.execute(WRITERS)
        scopes: dict[Any, str] = {}
        for memory_id, context, *start in cursor.fetchall():
            scope = scope_of(json.loads(context), *start)
            # One that holds several customers' words is right for none of them.
            scopes[memory_id] = scope if scopes.get(memory_id, scope) == scope else "no_run"
        cursor.executemany(
            "UPDATE workspace_memory SET scope = %s WHERE id = %s", [row[::-1] for row in scopes.items()]
        )
        cursor.execute(RECALLS)
        cursor.execute("SELECT set_config('retinue.scope', '', true)")


class Migration(migrations.Migration):
    dependencies = [("workspace", "0004_memory_scopes"), ("runs", "0009_lanes")]

    operations = [migrations.RunPython(scope_memories)]
