-- The SQL that every call of an outside agent needs. These functions are installed with those in `retinue/hot_path.sql`,
-- and follow the same rules.


-- Finds a key's open session that has this name and room for a call, and the version of the granted tool with that name.
-- Returns whether there is such a session, the version's id, and what `hot_begin_step` returns for the session.
CREATE FUNCTION hot_begin_session_call(
    the_tenant uuid, may_wait boolean, the_key uuid, the_agent uuid, the_session text, max_calls integer, the_name text
) RETURNS json AS $$
DECLARE
    the_run uuid;
    the_version uuid;
BEGIN
    SELECT id INTO the_run FROM runs_run
    WHERE agent_key_id = the_key AND session = the_session AND ended_at IS NULL AND steps < max_calls AND :in_tenant
    ORDER BY agent_key_id, session, id DESC LIMIT 1;
    SELECT offered.id INTO the_version FROM agents_agent agent
    JOIN agents_agentversion live ON live.agent_id = agent.id AND live.version = agent.version
    JOIN agents_grant granted ON granted.user_id = agent.identity_id,
    LATERAL (SELECT id, version FROM tools_tool WHERE id = granted.content_object_id AND archived_at IS NULL LIMIT 1) tool,
    LATERAL (
        SELECT id, name, model_name FROM tools_toolversion WHERE tool_id = tool.id AND version = coalesce(
            (live.pinned_tools ->> ('tool_' || replace(tool.id::text, '-', '')))::integer, tool.version) LIMIT 1) offered
    WHERE agent.id = the_agent AND the_name IN (offered.name, offered.model_name) LIMIT 1;
    RETURN json_build_array(
        the_run IS NOT NULL, 'toolv_' || replace(the_version::text, '-', ''),
        hot_begin_step(the_tenant, the_run, may_wait, array_remove(ARRAY[the_version], NULL), '{}', NULL, NULL));
END $$ :hot;

CREATE FUNCTION hot_lock_name(the_tenant uuid, the_name text) RETURNS void AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtextextended(the_name, 0));
END $$ :hot;

-- The roles of a key's creator, or null if the key is revoked. Then the remembered calls of the key's agent that have
-- this fingerprint, and are open or have been settled since then.
CREATE FUNCTION hot_read_remembered(the_tenant uuid, the_key uuid, the_fingerprint text, since timestamptz)
RETURNS json AS $$
DECLARE
    key record;
BEGIN
    SELECT agent_id, member_id, archived_at INTO key FROM platform_apikey WHERE id = the_key AND :in_tenant;
    RETURN json_build_array((SELECT roles FROM platform_member WHERE id = key.member_id AND key.archived_at IS NULL), ARRAY(
        SELECT json_build_array(
            hot_json(call), 'key_' || replace(run.agent_key_id::text, '-', ''), run.session,
            EXISTS (SELECT FROM runs_toolcall WHERE undoes_id = call.id AND (status = 'succeeded') IS TRUE))
        FROM runs_toolcall call,
            LATERAL (SELECT agent_id, agent_key_id, session FROM runs_run WHERE id = call.run_id LIMIT 1) run
        WHERE call.id = ANY(ARRAY(
                SELECT id FROM runs_toolcall WHERE fingerprint = the_fingerprint AND is_remembered
                UNION SELECT id FROM runs_toolcall WHERE original_fingerprint = the_fingerprint))
            AND (call.is_remembered AND run.agent_id = key.agent_id
                AND (call.settled_at IS NULL OR call.settled_at > since OR call.status = 'outcome_unknown')) IS TRUE
        ORDER BY call.id));
END $$ :hot;

-- What a request that waits for a call needs each time that it looks: its key, and the rows of the call's step.
CREATE FUNCTION hot_read_awaited_call(the_tenant uuid, the_key uuid, the_call uuid) RETURNS json AS $$
BEGIN
    RETURN json_build_array(hot_read_key(the_tenant, the_key, NULL), (
        SELECT hot_read_calls_of_step(the_tenant, call.run_id, call.step) FROM runs_toolcall call
        WHERE id = the_call AND :in_tenant AND (companion_of_id IS NULL) IS TRUE
            AND (SELECT agent_key_id FROM runs_run WHERE id = call.run_id) = the_key));
END $$ :hot;
