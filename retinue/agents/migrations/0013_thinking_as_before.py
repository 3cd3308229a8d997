from django.db import migrations

# Adaptive thinking used to be sent for these models alone. Every other stored version goes on with no setting.
KEEP_THINKING = r"""
    SELECT set_config('retinue.scope', 'system', true), set_config('retinue.purging', 'on', true);
    UPDATE agents_agentversion version SET thinking = NULL
    WHERE coalesce(
        (SELECT tiers ->> version.model FROM platform_modelprovider
         WHERE tenant_id = version.tenant_id AND id = coalesce(version.provider_id, id)
            AND (archived_at IS NULL OR id = version.provider_id)
         ORDER BY id LIMIT 1),
        version.model
    ) !~ '^(balanced|strong|claude-(opus-5-[56]|sonnet-5-[56]|fable-5-[12])(-\d{8})?)$';
    UPDATE agents_agent agent SET thinking = NULL FROM agents_agentversion live
    WHERE live.agent_id = agent.id AND live.version = agent.version AND live.thinking IS NULL;
    SELECT set_config('retinue.scope', '', true), set_config('retinue.purging', '', true);
"""


class Migration(migrations.Migration):
    dependencies = [("agents", "0012_providers")]

    operations = [migrations.RunSQL(KEEP_THINKING)]
