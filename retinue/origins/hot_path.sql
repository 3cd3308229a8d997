-- The SQL that finds origins. This function is installed with those in `retinue/hot_path.sql`, and follows the same rules.


-- The events that gave a conversation's agents something to read, or in which those agents sent something.
--
-- A conversation is its first run, the runs that continue or fork that run, and all of their descendants. A session also
-- has the run before it. `cursors` has the last sequence number that the caller has of each run. This transaction's own
-- events are left out, since it may yet roll back and the caller keeps what it reads.
CREATE FUNCTION hot_read_sources(the_tenant uuid, first_run uuid, cursors jsonb, known_tools uuid[], max_events integer)
RETURNS json AS $$
DECLARE
    first record;
    previous uuid;
    runs uuid[];
    sequences integer[];
BEGIN
    SELECT agent_key_id, session, trigger_id INTO first FROM runs_run WHERE id = first_run AND :in_tenant;
    IF first.session IS NOT NULL THEN
        SELECT id INTO previous FROM runs_run
        WHERE agent_key_id = first.agent_key_id AND session = first.session AND id < first_run
        ORDER BY agent_key_id, session, id DESC LIMIT 1;
    END IF;
    runs := array_remove(ARRAY(
        SELECT id FROM runs_run WHERE origin_id = first_run UNION SELECT first_run UNION SELECT previous), NULL);
    runs := runs || ARRAY(SELECT id FROM runs_run WHERE root_id = ANY(runs));
    -- Under row-level security, the index can skip to a plain value, but not to an expression like this one.
    sequences := ARRAY(
        SELECT coalesce((cursors ->> ('run_' || replace(id::text, '-', '')))::integer, 0) FROM unnest(runs) AS id);
    RETURN json_build_object(
        'is_triggered', first.trigger_id IS NOT NULL,
        'continues_session', previous IS NOT NULL,
        'erased', (SELECT count(erased_at) FROM runs_run WHERE id = ANY(runs)),
        'quoted', ARRAY(SELECT DISTINCT unnest(quoted) FROM runs_loopstate WHERE run_id = ANY(runs)),
        'untrusted_tools', ARRAY(
            SELECT 'tool_' || replace(id::text, '-', '') FROM tools_tool WHERE id = ANY(known_tools) AND untrusted_output),
        'events', ARRAY(
            SELECT json_build_object(
                'run', 'run_' || replace(run.id::text, '-', ''), 'sequence', event.sequence, 'type', event.type,
                'at', date_part('epoch', event.created_at), 'call_id', 'call_' || about.call_id,
                'data', CASE WHEN about.call_id IS NULL THEN about.data END,
                'call', CASE WHEN event.type <> 'tool_call.requested' THEN (
                    SELECT json_build_array(
                        hot_json(call), (SELECT untrusted_output FROM tools_tool WHERE id = call.tool_id))
                    FROM runs_toolcall call WHERE id = about.call_id::uuid AND (
                        event.type <> 'tool_call.started' OR writes OR original_arguments IS NOT NULL)) END,
                'trigger', CASE WHEN about.call_id IS NULL THEN (
                    SELECT concat_ws(' ', input, context) FROM triggers_trigger
                    WHERE id = substring(about.data FROM '"by_trigger":"trig_([0-9a-f]{32})"}$')::uuid) END,
                'standing_instructions', CASE WHEN event.type = 'run.created' THEN (
                    SELECT instructions FROM platform_member WHERE id = (
                        SELECT coalesce(on_behalf_of_id, started_by_id) FROM runs_run WHERE id = run.id)) END)
            FROM unnest(runs, sequences) AS run (id, last_read),
            LATERAL (
                SELECT id, sequence, type, created_at FROM audit_event
                WHERE run_id = run.id AND sequence > run.last_read
                    AND (created_at < transaction_timestamp() AND type IN (
                        'run.created', 'run.resumed', 'message.received', 'conversation.replied', 'conversation.noted',
                        'tool_call.requested', 'tool_call.started', 'tool_call.succeeded', 'tool_call.failed',
                        'tool_call.outcome_unknown')) IS TRUE
                ORDER BY run_id, sequence LIMIT max_events) AS event
            LEFT JOIN LATERAL (
                SELECT data, CASE WHEN starts_with(event.type, 'tool_call.')
                    THEN substring(left(data, 60) FROM '^{"tool_call": ?"call_([0-9a-f]{32})"') END AS call_id
                FROM audit_eventcontent WHERE event_id = event.id LIMIT 1) AS about ON true
            ORDER BY event.created_at, event.sequence));
END $$ :hot;
