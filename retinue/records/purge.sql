-- The only functions that remove records. Each runs as the tables' owner, which is what the append-only triggers ask
-- for, and checks for itself that what it removes may go. `retinue migrate` installs them.
--
-- With a run, it erases that run's content. With a table, it removes a deleted tenant's rows from that table.
CREATE OR REPLACE FUNCTION retinue_purge(the_tenant uuid, the_run uuid, the_table name) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = :schema, pg_temp AS $$
BEGIN
    PERFORM set_config('retinue.purging', 'on', true);
    IF the_run IS NULL THEN
        IF NOT EXISTS (SELECT FROM platform_tenant WHERE id = the_tenant AND deleted_at IS NOT NULL AND NOT legal_hold) THEN
            RAISE integrity_constraint_violation USING MESSAGE = 'Purge refused: the tenant is not deleted';
        END IF;
        EXECUTE format('DELETE FROM :schema.%I WHERE tenant_id = $1', the_table) USING the_tenant;
    ELSE
        IF NOT EXISTS (
            SELECT FROM runs_run run
            JOIN platform_tenant tenant ON tenant.id = run.tenant_id
            JOIN audit_erasure erasure ON erasure.run_id = run.id AND erasure.event_id IS NULL
            WHERE run.id = the_run AND tenant.id = the_tenant
              AND run.ended_at IS NOT NULL AND NOT run.legal_hold AND NOT tenant.legal_hold
        ) THEN
            RAISE integrity_constraint_violation USING MESSAGE = 'Purge refused: the run may not be erased';
        END IF;
        DELETE FROM audit_eventcontent WHERE event_id IN (SELECT id FROM audit_event WHERE run_id = the_run);
        -- The configuration events that quote the run.
        DELETE FROM audit_eventcontent WHERE event_id IN (
            SELECT event.id FROM audit_erasure erasure JOIN audit_event event ON event.id = erasure.event_id
            WHERE erasure.run_id = the_run AND event.tenant_id = the_tenant AND event.type ~ '^(rubric|schedule)\.');
        DELETE FROM runs_turn WHERE run_id = the_run;
        DELETE FROM runs_message WHERE run_id = the_run;
        UPDATE runs_evaluation SET scores = '[]', contract = '[]', findings = '', output = NULL, files = '[]'
        WHERE run_id = the_run OR evaluator_run_id = the_run;
        UPDATE evals_trial SET failures = '[]', expect = '{}' WHERE run_id = the_run;
        DELETE FROM runs_segment WHERE run_id = the_run;
        UPDATE approvals_decision SET arguments = NULL, reason = NULL, note = NULL
        WHERE approval_id IN (SELECT id FROM approvals_approval WHERE run_id = the_run);
        UPDATE approvals_approval
        SET arguments = '{}', origins = NULL, files = '[]', summary = '', rationale = NULL, preview = NULL, rules = '[]',
            rule = rule - 'amount' - 'total'
        WHERE run_id = the_run;
        -- The name of a tool that does not exist is the model's own text.
        UPDATE runs_toolcall
        SET arguments = '{}', original_arguments = NULL, fingerprint = '', external_id = '', note = '', result = NULL,
            original_fingerprint = NULL, origins = NULL, rationale = NULL, is_remembered = false, response_headers = '{}',
            is_reusable = false, rules = '[]', sent_files = '[]', result_files = '[]', verification = NULL,
            tool_name = CASE WHEN tool_id IS NULL THEN '' ELSE tool_name END,
            rule = CASE WHEN tool_id IS NOT NULL THEN rule - 'amount' - 'total' END,
            conflict = (SELECT json_build_object('happened', status <> 'succeeded', 'http_status', NULL, 'result', NULL)
                        WHERE conflict IS NOT NULL)
        WHERE run_id = the_run;
        UPDATE runs_schedule
        SET name = '', input = NULL, metadata = '{}'
        WHERE parent_run_id = the_run;
        UPDATE runs_run
        SET input = '', context = '{}', metadata = '{}', confirmed = '[]', output = NULL, stop_detail = NULL,
            notices = '{}', thread = NULL, subject = NULL, session = NULL, "user" = NULL, tool_failures = '{}',
            taken_over_at = NULL, assignee_id = NULL, erased_at = clock_timestamp()
        WHERE id = the_run;
        UPDATE runs_loopstate SET files = '[]', plan = NULL, role_state = NULL, pending_files = NULL, script = NULL
        WHERE run_id = the_run;
        UPDATE runs_batchitem SET error = NULL WHERE run_id = the_run AND error IS NOT NULL;
        UPDATE runs_undostate SET cannot_undo = '[]' WHERE run_id = the_run;
    END IF;
    PERFORM set_config('retinue.purging', '', true);
END $$;

-- Blanks a deleted memory's text in the briefings of ended runs. In a turn's JSON, a line ends at \n or at a bare quote.
CREATE OR REPLACE FUNCTION retinue_purge_memory(the_tenant uuid, the_memory uuid, the_runs uuid[]) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = :schema, pg_temp AS $$
DECLARE
    line text := '- memo_' || replace(the_memory::text, '-', '') || ' \(version [^)]*\): ';
BEGIN
    IF EXISTS (SELECT FROM workspace_memory WHERE id = the_memory)
        OR NOT EXISTS (SELECT FROM platform_tenant WHERE id = the_tenant AND NOT legal_hold)
    THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'Purge refused: the memory may not be erased';
    END IF;
    PERFORM set_config('retinue.purging', 'on', true);
    UPDATE runs_turn turn
    SET content = regexp_replace(content, '(' || line || ')(?:[^"\\]|\\[^n])*', '\1(erased)', 'g')
    FROM runs_run run
    WHERE run.id = ANY(the_runs) AND run.tenant_id = the_tenant AND run.ended_at IS NOT NULL AND NOT run.legal_hold
      AND turn.run_id = run.id AND turn.role = 'user' AND turn.content ~ line;
    PERFORM set_config('retinue.purging', '', true);
END $$
