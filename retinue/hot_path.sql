-- The SQL that every run and every step needs. `retinue migrate` installs these functions, and `core/hot_path.py`
-- calls them. They run as their caller, so row-level security applies.
--
-- Each statement in a function sees what was committed before that statement began. So a lock and the reads that depend
-- on it must be separate statements: one query that waited for the lock would miss a pause committed meanwhile.
--
-- `core/row_formats.py` adds hot_json(row), which encodes a row, and the functions that read, insert and update a row.
-- `core/sql_functions.py` fills in the words that begin with a colon.


---- Requests to start a run, to read it, and to decide on its calls

-- A live key, by its id or by its token's digest, with its member and its tenant.
CREATE FUNCTION hot_read_key(the_tenant uuid, the_key uuid, the_digest text) RETURNS json AS $$
BEGIN
    IF the_key IS NULL THEN
        SELECT id INTO the_key FROM platform_apikey WHERE token_digest = the_digest;
    END IF;
    RETURN (
        SELECT json_build_array(hot_json(key), hot_json(member), hot_json(tenant))
        FROM platform_apikey key
        JOIN platform_member member ON member.id = key.member_id AND member.archived_at IS NULL
        JOIN platform_tenant tenant ON tenant.id = the_tenant
        WHERE key.id = the_key AND (key.tenant_id = the_tenant) IS TRUE AND key.archived_at IS NULL
            AND (key.expires_at IS NULL OR key.expires_at > clock_timestamp())
            AND (key.agent_id IS NULL OR (SELECT archived_at IS NULL FROM agents_agent WHERE id = key.agent_id)));
END $$ :hot;

-- A live agent, by its id or by its name, with its live version.
CREATE FUNCTION hot_find_agent(the_tenant uuid, the_agent uuid, the_name text) RETURNS json AS $$
BEGIN
    IF the_agent IS NULL THEN
        SELECT id INTO the_agent FROM agents_agent WHERE tenant_id = the_tenant AND name = the_name AND archived_at IS NULL;
    END IF;
    RETURN (
        SELECT json_build_array(hot_json(agent), (
            SELECT hot_json(live) FROM agents_agentversion live WHERE agent_id = agent.id AND version = agent.version))
        FROM agents_agent agent WHERE id = the_agent AND :in_tenant AND archived_at IS NULL);
END $$ :hot;

-- A live model provider, or with no id the tenant's first.
CREATE FUNCTION hot_find_provider(the_tenant uuid, the_provider uuid) RETURNS json AS $$
BEGIN
    RETURN (
        SELECT hot_json(provider) FROM platform_modelprovider provider
        WHERE tenant_id = the_tenant AND archived_at IS NULL AND id = coalesce(the_provider, id)
        ORDER BY created_at, id LIMIT 1);
END $$ :hot;

-- The operator's provider of which the tenant has this live copy. This is the only way from a tenant's scope to a row
-- of the operator's. An error ends the transaction, so the changed scope cannot outlast the function.
CREATE FUNCTION hot_read_operator_provider(the_tenant uuid, the_copy uuid) RETURNS json AS $$
DECLARE
    own_scope text := current_setting('retinue.scope');
    wanted uuid := (
        SELECT operator_provider_id FROM platform_modelprovider WHERE id = the_copy AND :in_tenant AND archived_at IS NULL);
    original json;
BEGIN
    PERFORM set_config('retinue.scope', '00000000-0000-0000-0000-000000000000', true);
    original := (SELECT hot_json(item) FROM platform_operatorprovider item WHERE id = wanted AND archived_at IS NULL);
    PERFORM set_config('retinue.scope', own_scope, true);
    RETURN original;
END $$ :hot;

-- Each live tool that all of these identities are granted, at its current version or at the one that `pinned` names.
CREATE FUNCTION hot_read_granted_tools(the_tenant uuid, identities uuid[], pinned jsonb, with_definitions boolean)
RETURNS json AS $$
BEGIN
    RETURN to_json(ARRAY(
        SELECT json_build_object(
            'version_id', 'toolv_' || replace(offered.id::text, '-', ''), 'name', offered.model_name,
            'risk', tool.risk, 'side_effects', tool.side_effects, 'binds', granted.binds,
            'version', CASE WHEN with_definitions THEN hot_json(offered) END)
        FROM (
            SELECT content_object_id AS tool_id, json_agg(bind) AS binds FROM agents_grant WHERE user_id = ANY(identities)
            GROUP BY 1 HAVING count(*) = cardinality(identities)) AS granted
        JOIN LATERAL (
            SELECT id, version, risk, side_effects FROM tools_tool
            WHERE id = granted.tool_id AND :in_tenant AND archived_at IS NULL LIMIT 1) AS tool ON true
        JOIN tools_toolversion offered ON offered.tool_id = tool.id
            AND offered.version = coalesce((pinned ->> ('tool_' || replace(tool.id::text, '-', '')))::integer, tool.version)));
END $$ :hot;

-- For a briefing: a member's standing instructions, and the statuses of an agent's latest real runs that have stopped.
CREATE FUNCTION hot_read_for_briefing(the_tenant uuid, the_member uuid, the_agent uuid, the_run uuid, max_runs integer)
RETURNS json AS $$
BEGIN
    RETURN json_build_array(
        (SELECT instructions FROM platform_member WHERE id = the_member AND :in_tenant),
        ARRAY(
            SELECT status FROM runs_run WHERE agent_id = the_agent AND :in_tenant AND stopped_at IS NOT NULL
                AND eval_run_id IS NULL AND id <> the_run ORDER BY stopped_at DESC LIMIT max_runs));
END $$ :hot;

-- A run as the API shows it. With `unless_active`, a run that is queued or running gives only its status.
CREATE FUNCTION hot_read_run(the_tenant uuid, the_run uuid, unless_active boolean) RETURNS json AS $$
DECLARE
    the_status text := (SELECT status FROM runs_run WHERE id = the_run AND :in_tenant);
BEGIN
    IF the_status IS NULL OR (unless_active AND the_status IN ('queued', 'running')) THEN
        RETURN to_json(the_status);
    END IF;
    RETURN (
        SELECT json_build_object(
            'run', hot_json(run), 'input', run.input, 'metadata', run.metadata,
            'agent', (SELECT hot_json(agent) FROM agents_agent agent WHERE id = run.agent_id),
            'version', (SELECT version FROM agents_agentversion WHERE id = run.agent_version_id),
            'loop', (SELECT hot_json(loop_state) FROM runs_loopstate loop_state WHERE run_id = run.id),
            'cannot_undo', (SELECT cannot_undo FROM runs_undostate WHERE run_id = run.id))
        FROM runs_run run WHERE id = the_run);
END $$ :hot;

-- What a request that waits for a run needs each time that it looks: its key, which may be revoked, and the run.
CREATE FUNCTION hot_read_awaited_run(the_tenant uuid, the_key uuid, the_run uuid, unless_active boolean) RETURNS json AS $$
BEGIN
    RETURN json_build_array(hot_read_key(the_tenant, the_key, NULL), hot_read_run(the_tenant, the_run, unless_active));
END $$ :hot;

-- An approval with its call, its tenant, and each vote with its member.
CREATE FUNCTION hot_read_approval(the_tenant uuid, the_approval uuid) RETURNS json AS $$
BEGIN
    RETURN (
        SELECT json_build_array(
            hot_json(approval),
            (SELECT hot_json(call) FROM runs_toolcall call WHERE id = approval.tool_call_id),
            (SELECT hot_json(tenant) FROM platform_tenant tenant WHERE id = the_tenant),
            ARRAY(
                SELECT json_build_array(
                    hot_json(vote), (SELECT hot_json(member) FROM platform_member member WHERE id = vote.member_id))
                FROM approvals_decision vote WHERE approval_id = approval.id ORDER BY id))
        FROM approvals_approval approval WHERE id = the_approval AND :in_tenant);
END $$ :hot;


---- The queues

-- A tenant's leased runs. Background runs, from priority 2, are counted apart from its limit on live runs.
CREATE FUNCTION hot_count_leased(the_tenant uuid, the_priority integer) RETURNS bigint AS $$
BEGIN
    RETURN (
        SELECT count(*) FROM runs_run
        WHERE tenant_id = the_tenant AND is_leased AND NOT is_lease_lost AND (priority >= 2) = (the_priority >= 2));
END $$ :hot;

-- Each queue that has a due run and room under its tenant's limit. The query skips from the head of one queue to the
-- next, so its cost does not grow with their lengths.
CREATE FUNCTION hot_list_ready_queues(max_counted integer) RETURNS json AS $$
DECLARE
    the_time timestamptz := clock_timestamp();
BEGIN
    RETURN to_json(ARRAY(
        WITH RECURSIVE head AS (
            (SELECT tenant_id, priority, due_at FROM runs_run WHERE :in_queue ORDER BY 1, 2, 3 LIMIT 1)
            UNION ALL
            SELECT next.* FROM head, LATERAL (
                SELECT tenant_id, priority, due_at FROM runs_run
                WHERE :in_queue AND (tenant_id, priority) > (head.tenant_id, head.priority)
                ORDER BY 1, 2, 3 LIMIT 1) next
        )
        SELECT json_build_array(head.tenant_id, priority, leased, max_concurrent_runs, (
            SELECT count(*) FROM (
                SELECT FROM runs_run WHERE :in_queue AND tenant_id = head.tenant_id AND priority = head.priority
                    AND due_at <= the_time ORDER BY due_at LIMIT max_counted) AS first))
        FROM (SELECT * FROM head WHERE due_at <= the_time) AS head,
            LATERAL (SELECT max_concurrent_runs FROM platform_tenant WHERE id = head.tenant_id LIMIT 1) AS tenant,
            hot_count_leased(head.tenant_id, head.priority) AS leased
        WHERE leased < max_concurrent_runs));
END $$ :hot;

-- Locks a queue's first due run that is not locked, and returns it if the tenant has room for another lease.
CREATE FUNCTION hot_lock_first_in_queue(the_tenant uuid, the_priority integer, max_leased integer) RETURNS json AS $$
DECLARE
    the_time timestamptz := clock_timestamp();
    locked_run json := (
        SELECT hot_json(run) FROM runs_run run
        WHERE tenant_id = the_tenant AND :in_queue AND priority = the_priority AND due_at <= the_time
        ORDER BY due_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED);
BEGIN
    IF locked_run IS NULL THEN
        RETURN NULL;
    END IF;
    PERFORM pg_advisory_xact_lock(hashtextextended('queues of ' || the_tenant, 0));  -- Workers count in turn.
    RETURN CASE WHEN hot_count_leased(the_tenant, the_priority) < max_leased THEN locked_run END;
EXCEPTION WHEN lock_not_available THEN
    RETURN NULL;
END $$ :hot SET lock_timeout = :max_wait;


---- A step

-- Locks a run and returns it. Returns null if there is no such run, or if it is locked and `may_wait` is false.
CREATE FUNCTION hot_lock_run(the_tenant uuid, the_run uuid, may_wait boolean) RETURNS json AS $$
BEGIN
    -- A statement that waits for a row's lock does get the latest version of that one row.
    IF may_wait THEN
        RETURN (SELECT hot_json(run) FROM runs_run run WHERE id = the_run AND :in_tenant FOR NO KEY UPDATE);
    END IF;
    RETURN (
        SELECT hot_json(run) FROM runs_run run WHERE id = the_run AND :in_tenant
        FOR NO KEY UPDATE SKIP LOCKED);
END $$ :hot;

-- Locks a run, and then reads what a worker's transaction is likely to need. `store._load_snapshot` takes the result.
CREATE FUNCTION hot_begin_step(
    the_tenant uuid,
    the_run uuid,
    may_wait boolean,
    called_versions uuid[],  -- The tool versions that the transaction is about to call.
    cached_versions uuid[],  -- The versions of tools and of the agent that the worker has already.
    from_step integer,  -- The worker has the fingerprints of the calls before this step. With null, it wants none.
    the_step integer  -- The step whose calls to read. With null, the latest step if it is open.
) RETURNS json AS $$
DECLARE
    locked_run json := hot_lock_run(the_tenant, the_run, may_wait);
    state record;
    calls json;
    open_versions uuid[];
    gated_versions uuid[];
    versions json;
    for_the_gate json;
    the_provider json;
    the_key json;  -- The provider's credential, or else the operator's provider.
    for_the_model json;
BEGIN
    IF locked_run IS NULL THEN
        RETURN NULL;
    END IF;
    SELECT run.steps, run.has_open_calls, run.agent_id, run.agent_version_id, agent.identity_id, loop_state.provider_id,
        hot_json(tenant) AS tenant, hot_json(agent) AS agent,
        CASE WHEN loop_state.run_id IS NOT NULL THEN hot_json(loop_state) END AS loop_state
    INTO state FROM runs_run run
    JOIN platform_tenant tenant ON tenant.id = run.tenant_id
    JOIN agents_agent agent ON agent.id = run.agent_id
    LEFT JOIN runs_loopstate loop_state ON loop_state.run_id = run.id
    WHERE run.id = the_run;

    IF state.has_open_calls OR the_step IS NOT NULL THEN
        SELECT json_agg(hot_json(call) ORDER BY position), array_agg(tool_version_id),
            array_agg(tool_version_id) FILTER (WHERE status = 'pending' AND tool_version_id IS NOT NULL)
        INTO calls, open_versions, gated_versions FROM runs_toolcall call
        WHERE run_id = the_run AND step = coalesce(the_step, state.steps);
    END IF;
    gated_versions := gated_versions || called_versions;
    IF NOT array_remove(open_versions || called_versions, NULL) <@ cached_versions THEN
        versions := hot_read_tools_toolversion(
            the_tenant, ARRAY(SELECT unnest(open_versions || called_versions) EXCEPT SELECT unnest(cached_versions)));
    END IF;

    IF cardinality(gated_versions) > 0 THEN
        for_the_gate := hot_read_for_the_gate(
            the_tenant, the_run, state.agent_id, state.identity_id, gated_versions, from_step);
    ELSIF state.provider_id IS NOT NULL THEN
        SELECT hot_json(provider), (
            SELECT hot_json(credential) FROM platform_credential credential WHERE id = provider.credential_id)
        INTO the_provider, the_key FROM platform_modelprovider provider WHERE provider.id = state.provider_id;
        for_the_model := json_build_array(
            the_provider, coalesce(the_key, hot_read_operator_provider(the_tenant, state.provider_id)));
    END IF;

    RETURN json_build_object(
        'run', locked_run, 'loop', state.loop_state, 'tenant', state.tenant, 'agent', state.agent, 'calls', calls,
        'versions', versions, 'for_the_gate', for_the_gate, 'for_the_model', for_the_model,
        'agent_version', CASE WHEN state.agent_version_id <> ALL(cached_versions)
            THEN hot_read_agents_agentversion(the_tenant, ARRAY[state.agent_version_id]) END);
END $$ :hot;

-- The rules, caps and credential of each of these tools, and the fingerprints that could make a call a repeat.
CREATE FUNCTION hot_read_for_the_gate(
    the_tenant uuid, the_run uuid, the_agent uuid, the_identity uuid, the_versions uuid[], from_step integer
) RETURNS json AS $$
DECLARE
    version record;
    tools json[];
BEGIN
    FOR version IN
        SELECT tool_id, substring(coalesce(http, mcp) FROM '"credential":"cred_([0-9a-f]{32})"')::uuid AS credential_id
        FROM tools_toolversion WHERE id = ANY(the_versions)
    LOOP
        tools := tools || json_build_object(
            'rules', hot_read_rules(the_tenant, the_agent, the_identity, version.tool_id),
            'caps', hot_read_caps(the_tenant, version.tool_id, true),
            'credentials', CASE WHEN version.credential_id IS NOT NULL
                THEN hot_read_platform_credential(the_tenant, ARRAY[version.credential_id]) END);
    END LOOP;
    RETURN json_build_object(
        'tools', tools,
        'fingerprints', ARRAY(
            SELECT json_build_array(position, fingerprint) FROM runs_toolcall WHERE run_id = the_run AND step >= from_step),
        'unknown_outcomes', ARRAY(
            SELECT fingerprint FROM runs_toolcall WHERE tenant_id = the_tenant AND status = 'outcome_unknown' LIMIT 100));
END $$ :hot;

-- A tool as it is now, an agent's grant for it, and the policies that apply.
CREATE FUNCTION hot_read_rules(the_tenant uuid, the_agent uuid, the_identity uuid, the_tool uuid) RETURNS json AS $$
BEGIN
    -- The grant is read straight from guardian's table, because guardian's checker has a cache that outlives a revocation.
    RETURN (
        SELECT json_build_array(hot_json(tool), (
            SELECT json_build_object('id', 'grant_' || replace(g.id::text, '-', ''), 'version', g.version,
                'when', g.when, 'bind', g.bind, 'result_when', g.result_when, 'hide', g.hide,
                'any_destination', g.any_destination)
            FROM agents_grant g JOIN platform_member identity ON identity.id = g.user_id AND identity.archived_at IS NULL
            WHERE g.user_id = the_identity AND g.content_object_id = the_tool AND tool.archived_at IS NULL
        ), ARRAY(
            SELECT json_build_object('id', 'pol_' || replace(p.id::text, '-', ''), 'version', p.version,
                'name', p.name, 'gate', p.gate, 'when', p.when, 'loosens', p.loosens, 'reviewers', p.reviewers,
                'expires_in_seconds', p.expires_in_seconds)
            FROM agents_policy p WHERE p.tenant_id = the_tenant AND p.archived_at IS NULL
                AND (p.tool_id IS NULL OR p.tool_id = the_tool) AND (p.agent_id IS NULL OR p.agent_id = the_agent)
            ORDER BY p.id))
        FROM tools_tool tool WHERE id = the_tool AND :in_tenant);
END $$ :hot;

-- A segment and its own turns.
CREATE FUNCTION hot_read_segment(the_tenant uuid, the_run uuid, the_number integer) RETURNS json AS $$
BEGIN
    RETURN json_build_array(
        (SELECT hot_json(segment) FROM runs_segment segment WHERE run_id = the_run AND number = the_number AND :in_tenant),
        ARRAY(
            SELECT hot_json(turn) FROM runs_turn turn WHERE run_id = the_run AND segment = the_number AND :in_tenant
            ORDER BY position));
END $$ :hot;

CREATE FUNCTION hot_read_calls_of_step(the_tenant uuid, the_run uuid, the_step integer) RETURNS json AS $$
BEGIN
    RETURN to_json(ARRAY(
        SELECT hot_json(call) FROM runs_toolcall call
        WHERE run_id = the_run AND step = the_step AND :in_tenant ORDER BY position));
END $$ :hot;


---- Caps

-- A tool's caps, by id, which is the order in which their totals are locked. With `to_reserve`, this keeps a recount
-- out until the transaction ends, and returns null if a recount is under way.
CREATE FUNCTION hot_read_caps(the_tenant uuid, the_tool uuid, to_reserve boolean) RETURNS json AS $$
DECLARE
    tool_id text := 'tool_' || replace(the_tool::text, '-', '');
BEGIN
    IF to_reserve THEN
        IF NOT pg_try_advisory_xact_lock_shared(hashtextextended('caps on ' || tool_id, 0)) THEN
            RETURN NULL;
        END IF;
    END IF;
    RETURN to_json(ARRAY(
        SELECT hot_json(cap) FROM agents_cap cap
        WHERE tenant_id = the_tenant AND archived_at IS NULL AND tool_id = ANY(tools) ORDER BY id));
END $$ :hot;

-- Reserves a call's amount against each cap, and returns each total with that amount. Returns null, and reserves
-- nothing, if another transaction holds a total for too long. `cap_reservations._make_claim` builds the claims.
CREATE FUNCTION hot_reserve_caps(the_tenant uuid, the_call uuid, claims json) RETURNS json AS $$
DECLARE
    claim json;
    wanted agents_capshare;
    reserved numeric;
    totals text[];
BEGIN
    FOR claim IN SELECT json_array_elements(claims) LOOP
        wanted := json_populate_record(NULL::agents_capshare, claim -> 'reservation');
        -- A call keeps its first total, so that later reservations do not count against it.
        SELECT total INTO reserved FROM agents_capshare
        WHERE tool_call_id = the_call AND cap_id = wanted.cap_id
            AND (key, amount, released_at) IS NOT DISTINCT FROM (wanted.key, wanted.amount, NULL::timestamptz);
        IF reserved IS NULL THEN
            PERFORM pg_advisory_xact_lock(hashtextextended(wanted.key, 0));
            DELETE FROM agents_capshare WHERE tool_call_id = the_call AND cap_id = wanted.cap_id;  -- From before an edit.
            reserved := (hot_add_up_cap(the_tenant, claim -> 'total', true) #>> '{}')::numeric + wanted.amount;
            wanted.total := reserved;
            INSERT INTO agents_capshare SELECT wanted.*;
        END IF;
        totals := totals || reserved::text;
    END LOOP;
    RETURN to_json(totals);
EXCEPTION WHEN lock_not_available THEN
    RETURN NULL;
END $$ :hot SET lock_timeout = :max_wait;

-- A cap's total for some keys, which `cap_reservations._describe_total` names. Spent reservations move into a subtotal
-- fifty at a time, so the cost does not grow with the number of calls. That needs `may_write`, and the key's lock.
CREATE FUNCTION hot_add_up_cap(the_tenant uuid, asked json, may_write boolean) RETURNS json AS $$
DECLARE
    the_cap uuid := asked ->> 'cap';
    window_start timestamptz := asked ->> 'window_start';
    the_key text;
    sums record;
    total numeric := 0;
BEGIN
    FOR the_key IN SELECT json_array_elements_text(asked -> 'keys') LOOP
        IF (asked ->> 'is_recounting')::boolean THEN  -- A recount may still rewrite reservations, and so the subtotal.
            total := total + (
                SELECT coalesce(sum(amount), 0) FROM agents_capshare WHERE cap_id = the_cap AND key = the_key
                    AND released_at IS NULL AND (spent_at IS NULL OR spent_at > window_start));
            CONTINUE;
        END IF;
        SELECT coalesce(subtotal.amount, 0) - expired.amount + recent.in_window AS subtotal, since.moment AS since,
            expired.amount AS expired, recent.open, recent.spent_ids
        INTO sums FROM (SELECT) AS one_row
        LEFT JOIN agents_capsubtotal subtotal ON subtotal.cap_id = the_cap AND subtotal.key = the_key,
        LATERAL (SELECT greatest(subtotal.since, window_start) AS moment) AS since,
        LATERAL (
            SELECT coalesce(sum(amount), 0) AS amount FROM agents_capshare
            WHERE cap_id = the_cap AND key = the_key AND released_at IS NULL
                AND is_in_subtotal AND spent_at > subtotal.since AND spent_at <= window_start) AS expired,
        LATERAL (
            SELECT coalesce(sum(amount) FILTER (WHERE spent_at > since.moment), 0) AS in_window,
                coalesce(sum(amount) FILTER (WHERE spent_at IS NULL), 0) AS open,
                array_agg(id) FILTER (WHERE spent_at IS NOT NULL) AS spent_ids
            FROM agents_capshare
            WHERE cap_id = the_cap AND key = the_key AND released_at IS NULL AND NOT is_in_subtotal) AS recent;
        IF may_write AND (sums.expired > 0 OR cardinality(sums.spent_ids) >= 50) THEN
            UPDATE agents_capshare SET is_in_subtotal = true WHERE id = ANY(sums.spent_ids);
            INSERT INTO agents_capsubtotal (id, tenant_id, cap_id, key, amount, since)
            VALUES (gen_random_uuid(), the_tenant, the_cap, the_key, sums.subtotal, sums.since)
            ON CONFLICT (cap_id, key) DO UPDATE SET amount = excluded.amount, since = excluded.since;
        END IF;
        total := total + sums.subtotal + sums.open;
    END LOOP;
    RETURN to_json(total::text);
END $$ :hot;

-- Marks a call's reservations as spent, which also undoes a release, or as released.
CREATE FUNCTION hot_settle_caps(the_tenant uuid, the_call uuid, spent timestamptz, released timestamptz) RETURNS void AS $$
BEGIN
    UPDATE agents_capshare SET spent_at = spent, released_at = released
    WHERE tool_call_id = the_call AND spent_at IS NULL AND :in_tenant;
END $$ :hot;


---- Budgets

-- Locks each budget, and returns the dollars that it has spent and reserved. Returns null if another transaction holds
-- a budget for too long. Spending before `committed_until` moves into the budget's subtotal.
CREATE FUNCTION hot_lock_budgets(the_tenant uuid, budgets json, committed_until timestamptz) RETURNS json AS $$
DECLARE
    wanted runs_budget;
    budget runs_budget;
    sums record;
    balances json[];
BEGIN
    FOR wanted IN SELECT * FROM json_populate_recordset(NULL::runs_budget, budgets) LOOP
        LOOP
            IF wanted.agent_id IS NULL THEN
                SELECT * INTO budget FROM runs_budget
                WHERE tenant_id = the_tenant AND agent_id IS NULL AND period = wanted.period FOR UPDATE;
            ELSE
                SELECT * INTO budget FROM runs_budget
                WHERE tenant_id = the_tenant AND agent_id = wanted.agent_id AND period = wanted.period FOR UPDATE;
            END IF;
            EXIT WHEN FOUND;
            INSERT INTO runs_budget SELECT wanted.* ON CONFLICT DO NOTHING;
        END LOOP;
        WITH recent AS (
            SELECT cost_usd, is_reserved, created_at FROM runs_spend
            WHERE tenant_id = the_tenant AND created_at >= budget.counted_until AND (
                budget.agent_id IS NULL OR agent_id = budget.agent_id
                OR 'agt_' || replace(budget.agent_id::text, '-', '') = ANY(delegator_ids))
                AND (budget.batch_id IS NULL OR batch_id = budget.batch_id)
                AND (NOT budget.is_ceiling OR operator_provider_id IS NOT NULL)
        ), settled AS (
            SELECT least(min(created_at), committed_until) AS until FROM recent WHERE is_reserved
        )
        SELECT coalesce(sum(cost_usd) FILTER (WHERE NOT is_reserved), 0) AS spent,
            coalesce(sum(cost_usd) FILTER (WHERE is_reserved), 0) AS reserved,
            coalesce(sum(cost_usd) FILTER (WHERE created_at < settled.until), 0) AS settled, settled.until
        INTO sums FROM settled LEFT JOIN recent ON true GROUP BY settled.until;
        IF sums.until - budget.counted_until > interval '1 minute' THEN
            UPDATE runs_budget SET counted_usd = counted_usd + sums.settled, counted_until = sums.until
            WHERE id = budget.id;
        END IF;
        balances := balances || json_build_array((budget.counted_usd + sums.spent)::text, sums.reserved::text);
    END LOOP;
    RETURN to_json(balances);
EXCEPTION WHEN lock_not_available THEN
    RETURN NULL;
END $$ :hot SET lock_timeout = :max_wait;


---- The audit log

-- Appends events in order. For a run's event, the caller holds the run's lock, so no other can take its sequence number.
CREATE FUNCTION hot_append_events(the_tenant uuid, events json) RETURNS void AS $$
BEGIN
    WITH given AS (
        SELECT *, clock_timestamp() AS created_at FROM ROWS FROM (json_to_recordset(events) AS (
            id uuid, type text, actor text, api_key_id uuid, run_id uuid, digest bytea, salt bytea, data text
        )) WITH ORDINALITY
    ), event AS (
        INSERT INTO audit_event (id, tenant_id, type, actor, api_key_id, run_id, sequence, digest, created_at)
        SELECT id, the_tenant, type, actor, api_key_id, run_id,
            CASE WHEN run_id IS NOT NULL THEN row_number() OVER (PARTITION BY run_id ORDER BY ordinality) + coalesce(
                (SELECT sequence FROM audit_event WHERE run_id = given.run_id ORDER BY sequence DESC LIMIT 1), 0)
            END,
            digest, created_at
        FROM given
    ), unsealed AS (
        INSERT INTO audit_unsealed (event_id, tenant_id, created_at) SELECT id, the_tenant, created_at FROM given
    ), unindexed AS (
        INSERT INTO audit_unindexed (event_id, tenant_id) SELECT id, the_tenant FROM given
    )
    INSERT INTO audit_eventcontent (event_id, tenant_id, salt, data) SELECT id, the_tenant, salt, data FROM given;
END $$ :hot;

-- Takes the lock of a tenant's chain, and returns the chain's end, the newest signing key and the oldest unsealed events.
-- Returns null if another transaction has the lock.
CREATE FUNCTION hot_read_unsealed(the_tenant uuid, max_events integer) RETURNS json AS $$
BEGIN
    IF NOT pg_try_advisory_xact_lock(hashtextextended('chain of ten_' || replace(the_tenant::text, '-', ''), 0)) THEN
        RETURN NULL;
    END IF;
    RETURN json_build_object(
        'end', (
            SELECT json_build_array(position, encode(digest, 'hex')) FROM audit_checkpoint
            WHERE tenant_id = the_tenant ORDER BY position DESC LIMIT 1),
        'key', (SELECT hot_json(key) FROM audit_signingkey key WHERE tenant_id = the_tenant ORDER BY id DESC LIMIT 1),
        -- Sealing the oldest first keeps each run's events in sequence.
        'events', ARRAY(
            SELECT (SELECT hot_json(event) FROM audit_event event WHERE id = event_id) FROM audit_unsealed
            WHERE tenant_id = the_tenant ORDER BY created_at, event_id LIMIT max_events));
END $$ :hot;

-- Adds links to the chain, which end at the checkpoint, and takes their events off the queue.
CREATE FUNCTION hot_seal(the_tenant uuid, event_ids uuid[], digests text[], checkpoint json) RETURNS void AS $$
BEGIN
    INSERT INTO audit_checkpoint SELECT * FROM json_populate_record(NULL::audit_checkpoint, checkpoint);
    INSERT INTO audit_chainlink (tenant_id, event_id, position, digest)
    SELECT the_tenant, event_id, (checkpoint ->> 'position')::bigint - cardinality(event_ids) + number, decode(digest, 'hex')
    FROM unnest(event_ids, digests) WITH ORDINALITY AS link (event_id, digest, number);
    DELETE FROM audit_unsealed WHERE event_id = ANY(event_ids);
END $$ :hot;

CREATE FUNCTION hot_list_unsealed_tenants() RETURNS json AS $$
BEGIN
    RETURN to_json(ARRAY(SELECT DISTINCT 'ten_' || replace(tenant_id::text, '-', '') FROM audit_unsealed));
END $$ :hot;
