"""A grant ended with its tool. Keep its terms, so that they come back if a tool of that name is granted."""

from django.db import migrations

KEEP_TERMS = """
    SELECT set_config('retinue.scope', 'system', true);
    INSERT INTO agents_revokedgrant (id, tenant_id, user_id, tool_id, terms, ended_with_builtin, revoked_at)
    SELECT held.id, held.tenant_id, user_id, tool.id,
        jsonb_build_object('when', "when", 'bind', bind, 'result_when', result_when, 'hide', hide), false, archived_at
    FROM agents_grant held JOIN tools_tool tool ON tool.id = content_object_id
    WHERE archived_at IS NOT NULL
    ON CONFLICT DO NOTHING;
    SELECT set_config('retinue.scope', '', true);
"""


class Migration(migrations.Migration):
    dependencies = [("agents", "0009_revoked_grants")]

    operations = [migrations.RunSQL([KEEP_TERMS])]
