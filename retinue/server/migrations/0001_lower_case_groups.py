"""Group names ignore case, and are stored in lower case. They stand in the tables of several parts."""

from django.db import migrations

LOWER_CASE = """
    SELECT set_config('retinue.scope', 'system', true);

    UPDATE platform_member SET groups = ARRAY(SELECT DISTINCT lower(name) FROM unnest(groups) name)
    WHERE groups::text <> lower(groups::text);
    UPDATE notices_webhook SET groups = lower(groups::text)::text[] WHERE groups::text <> lower(groups::text);
    UPDATE agents_agent SET inbox_group = lower(inbox_group) WHERE inbox_group <> lower(inbox_group);

    -- The keys of these objects are in lower case already.
    UPDATE agents_policy SET reviewers = lower(reviewers::text)::jsonb WHERE reviewers::text <> lower(reviewers::text);
    UPDATE agents_cap SET reviewers = lower(reviewers::text)::jsonb WHERE reviewers::text <> lower(reviewers::text);
    UPDATE approvals_approval SET reviewers = lower(reviewers::text)::jsonb, groups = lower(groups::text)::text[]
    WHERE reviewers::text <> lower(reviewers::text);
    UPDATE runs_toolcall SET approved_votes = lower(approved_votes::text)::jsonb
    WHERE status = 'pending' AND approved_votes::text <> lower(approved_votes::text);

    -- Of two grants that become one, the one that gives more stays, as it would have decided anyway.
    DELETE FROM workspace_workspacegrant lesser USING workspace_workspacegrant other
    WHERE lesser.holder_kind = 'group' AND other.holder_kind = 'group' AND lesser.workspace_id = other.workspace_id
        AND lesser.prefix = other.prefix AND lower(lesser.holder) = lower(other.holder)
        AND (lesser.access = 'write', lesser.id) < (other.access = 'write', other.id);
    UPDATE workspace_workspacegrant SET holder = lower(holder) WHERE holder_kind = 'group' AND holder <> lower(holder);

    SELECT set_config('retinue.scope', '', true);
"""


class Migration(migrations.Migration):
    dependencies = [
        ("agents", "0007_wanted_draft"),
        ("approvals", "0003_long_work"),
        ("notices", "0001_initial"),
        ("platform", "0007_drop_invite_accepted_at"),
        ("runs", "0009_lanes"),
        ("workspace", "0003_recall"),
    ]

    operations = [migrations.RunSQL([LOWER_CASE])]
