"""An attempt has two halves: `begin_attempt` marks the call as `executing`, and `send` follows the commit."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from retinue.calls import callbacks, ledger
from retinue.calls.attempt_results import AttemptResult, store_files
from retinue.calls.call_facts import build_call_facts, list_recorded_hidden, list_recorded_terms
from retinue.calls.context import CallContext
from retinue.calls.mcp_sessions import RunSessions
from retinue.calls.transports import Attempt, Outcome, Transport
from retinue.core import hot_path
from retinue.core.actors import SYSTEM, Actor
from retinue.core.errors import DomainError
from retinue.core.redaction import MARK
from retinue.core.scope import database_now
from retinue.gate.rules import Verdict
from retinue.gate.terms import GrantTerms
from retinue.platform.credentials import CredentialUnusable
from retinue.runs import live_rules
from retinue.runs.models import CallStatus, Run, ToolCall
from retinue.runs.run_files import RunFiles
from retinue.tools import executor
from retinue.tools.auth import Login
from retinue.tools.dispatch import CALLBACK_HEADER, MAX_RESULT_CHARACTERS, Delivery, Dispatch, Result
from retinue.tools.models import Tool
from retinue.tools.response_filters import ResponseFilter
from retinue.workspace.models import Content

logger = logging.getLogger(__name__)


def begin_attempt(context: CallContext, call: ToolCall, tool: Tool, verdict: Verdict | None = None) -> Attempt | None:
    """Return the attempt to send. If the call cannot be sent now, settle or postpone it and return None.

    A companion has no `verdict`, because it does not pass the gate.
    """
    run, version = context.run, call.version
    if (prepared := context.backend.prepare_send(context, call, tool)) is None:
        return None
    (transport, login), effects = prepared, tool.effects_of(version)
    time_limit = timedelta(seconds=transport.get_time_limit(version))
    ledger.save(
        call,
        status=CallStatus.EXECUTING,
        attempts=call.attempts + 1,
        grant_id=verdict.grants[0].id if verdict else None,
        grant_version=verdict.grants[0].version if verdict else 1,
        writes=effects.writes,
        safe_to_retry=effects.safe_to_retry,
        started_at=database_now(),
        retry_at=None,
        awaits_run_id=None,
        deadline_at=None if context.is_leased else database_now() + time_limit,
    )
    if callbacks.has_callback(call):
        callbacks.accept_token(call)
    why = {"gate": verdict.gate, "rule": verdict.rule_as_json(), "approval": call.approval_id} if verdict else {}
    why |= {"origins": call.origins} if call.origins else {}
    ledger.record_event(
        call, "started", {"attempt": call.attempts, **why}, actor=run.agent_actor if verdict else SYSTEM
    )
    response_filter = _make_filter(verdict.grants) if verdict else _make_companion_filter(context, call, tool)
    return _build_attempt(context, call, tool, transport, login, response_filter)


def rebuild_attempt(context: CallContext, call: ToolCall) -> Attempt:
    """Return a call's latest attempt, for a result that is posted later. The grants of then and now both filter it."""
    tool, login = hot_path.read(Tool, call.version.tool_id), Login()
    with suppress(CredentialUnusable):  # The login is needed only to redact its secret.
        login = executor.load_login(call.version, context.run.tenant.networks, context.run.user)
    if call.companion_of_id:
        response_filter = _make_companion_filter(context, call, tool)
    else:
        now = _make_filter(live_rules.read_grants(context.agents, tool.id))
        then = [terms["result_when"] for terms in list_recorded_terms(call) if terms.get("result_when")]
        response_filter = ResponseFilter([*now.result_when, *then], [*now.hide, *list_recorded_hidden(call)])
    return _build_attempt(context, call, tool, context.backend.find_transport(call.version), login, response_filter)


def _build_attempt(
    context: CallContext, call: ToolCall, tool: Tool, transport: Transport, login: Login, result_filter: ResponseFilter
) -> Attempt:
    run, version, is_companion = context.run, call.version, bool(call.companion_of_id)
    effects, token = tool.effects_of(version), callbacks.make_token(call) if callbacks.has_callback(call) else ""
    login.add_secret(token)
    login.note_call_time(call.created_at)
    overseen_ids = frozenset.intersection(*(frozenset(agent.oversees) for agent in context.agents))
    dispatch = Dispatch(
        version=version,
        effects=effects,
        arguments=call.arguments,
        headers=make_headers(run, call, token),
        facts=build_call_facts(run, call, effects),
        networks=run.tenant.networks,
        max_characters=MAX_RESULT_CHARACTERS if is_companion else context.max_result_characters,
        response_filter=result_filter,
        login=login,
        actor=Actor(run.agent_id, call_id=call.id, lineage=(*run.ancestors, run.id), oversees=overseen_ids),
        signer=run.tenant.request_signer,
        is_companion=is_companion,
        sessions=RunSessions(run, call) if version.mcp else None,
    )
    found = Content.objects.in_bulk([one["content_id"] for one in call.sent_files]) if call.sent_files else {}
    attached = {one["source"]: found[one["content_id"]] for one in call.sent_files}
    run_files = RunFiles(run) if version.commits_with_result else None
    max_tokens = 0 if is_companion else context.max_result_tokens
    return Attempt(call.id, call.attempts, run, tool, transport, dispatch, max_tokens, attached, run_files)


def send(attempt: Attempt) -> AttemptResult:
    """Make the attempt through its transport. This never raises, because the call may have had its effect."""
    try:
        outcome = attempt.transport.send(attempt)
    except Exception as error:
        # Only the type is logged, since the message may quote the request and its credential.
        logger.error("Sending %s raised %s", attempt.call_id, type(error).__name__)
        return AttemptResult(attempt, Outcome(Result(Delivery.UNCERTAIN, "The tool request failed unexpectedly.")))
    return keep_outcome(attempt, outcome)


def keep_outcome(attempt: Attempt, outcome: Outcome) -> AttemptResult:
    """Store whatever the outcome has that is too long or is not text. This never raises either."""
    try:
        return AttemptResult(attempt, outcome) if attempt.dispatch.is_companion else store_files(attempt, outcome)
    except Exception as error:
        logger.warning("Could not keep the result of %s as a file: %s", attempt.call_id, type(error).__name__)
        note = f"The result could not be kept as a file. {error.detail if isinstance(error, DomainError) else ''}"
        return AttemptResult(attempt, replace(outcome, result=outcome.result.noting(note)))


def make_headers(run: Run, call: ToolCall, callback_token: str = MARK) -> dict[str, str]:
    headers = {"Idempotency-Key": call.id, "Retinue-Run": run.id, "Retinue-Agent": run.agent_id}
    return headers | {CALLBACK_HEADER: callbacks.make_url(callback_token)} if callbacks.has_callback(call) else headers


def _make_companion_filter(context: CallContext, companion: ToolCall, tool: Tool) -> ResponseFilter:
    """Combine the filters of the grants on the companion's own tool and on the tool of its call."""
    call = companion.companion_of
    assert call
    own, of_call = (_make_filter(live_rules.read_grants(context.agents, str(one))) for one in (tool.id, call.tool_id))
    conditions = [(condition, build_call_facts(context.run, call)) for condition in of_call.result_when]
    return ResponseFilter(own.result_when, [*own.hide, *of_call.hide, *list_recorded_hidden(call)], conditions)


def _make_filter(grants: Sequence[GrantTerms]) -> ResponseFilter:
    conditions = [grant.result_when for grant in grants if grant.result_when]
    return ResponseFilter(conditions, [path for grant in grants for path in grant.hide])
