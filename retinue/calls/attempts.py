"""An attempt has two halves: `begin_attempt` marks the call as `executing`, and `send` follows the commit."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from retinue.calls import ledger
from retinue.calls.attempt_results import AttemptResult, store_files
from retinue.calls.call_facts import build_call_facts, list_recorded_hidden
from retinue.calls.context import CallContext
from retinue.calls.transports import Attempt, Outcome
from retinue.core.actors import SYSTEM, Actor
from retinue.core.errors import DomainError
from retinue.core.scope import database_now
from retinue.gate.rules import Verdict
from retinue.gate.terms import GrantTerms
from retinue.runs import live_rules
from retinue.runs.models import CallStatus, Run, ToolCall
from retinue.runs.run_files import RunFiles
from retinue.tools.dispatch import MAX_RESULT_CHARACTERS, Delivery, Dispatch, Result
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
    )
    why = {"gate": verdict.gate, "rule": verdict.rule_as_json(), "approval": call.approval_id} if verdict else {}
    ledger.record_event(
        call, "started", {"attempt": call.attempts, **why}, actor=run.agent_actor if verdict else SYSTEM
    )
    overseen_ids = frozenset.intersection(*(frozenset(agent.oversees) for agent in context.agents))
    dispatch = Dispatch(
        version=version,
        effects=effects,
        arguments=call.arguments,
        headers=make_headers(run, call),
        facts=build_call_facts(run, call, effects),
        networks=run.tenant.networks,
        max_characters=context.max_result_characters if verdict else MAX_RESULT_CHARACTERS,
        response_filter=_make_filter(verdict.grants) if verdict else _make_companion_filter(context, call, tool),
        login=login,
        actor=Actor(run.agent_id, call_id=call.id, lineage=(*run.ancestors, run.id), oversees=overseen_ids),
        is_companion=verdict is None,
    )
    found = Content.objects.in_bulk([one["content_id"] for one in call.sent_files]) if call.sent_files else {}
    attached = {one["source"]: found[one["content_id"]] for one in call.sent_files}
    run_files = RunFiles(run) if version.commits_with_result else None
    max_tokens = context.max_result_tokens if verdict else 0
    return Attempt(call.id, call.attempts, run, tool, transport, dispatch, max_tokens, attached, run_files)


def send(attempt: Attempt) -> AttemptResult:
    """Make the attempt through its transport. This never raises, because the call may have had its effect."""
    try:
        outcome = attempt.transport.send(attempt)
    except Exception as error:
        # Only the type is logged, since the message may quote the request and its credential.
        logger.error("Sending %s raised %s", attempt.call_id, type(error).__name__)
        return AttemptResult(attempt, Outcome(Result(Delivery.UNCERTAIN, "The tool request failed unexpectedly.")))
    try:
        return AttemptResult(attempt, outcome) if attempt.dispatch.is_companion else store_files(attempt, outcome)
    except Exception as error:
        logger.warning("Could not keep the result of %s as a file: %s", attempt.call_id, type(error).__name__)
        note = f"The result could not be kept as a file. {error.detail if isinstance(error, DomainError) else ''}"
        return AttemptResult(attempt, replace(outcome, result=outcome.result.noting(note)))


def make_headers(run: Run, call: ToolCall) -> dict[str, str]:
    return {"Idempotency-Key": call.id, "Retinue-Run": run.id, "Retinue-Agent": run.agent_id}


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
