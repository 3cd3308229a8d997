"""Decides what an attempt's result means for its call: succeeded, failed, to be tried again, or outcome unknown."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from retinue.agents import cap_reservations
from retinue.calls import breakers, companions, hooks, ledger, repeats, retries
from retinue.calls.call_facts import list_recorded_hidden
from retinue.calls.context import CallContext
from retinue.core.actors import SYSTEM, Actor
from retinue.core.jsontext import as_value
from retinue.core.scope import database_now
from retinue.gate.effects import Effects
from retinue.runs.models import ENDED, UNSETTLED, CallStatus, Purpose, Run, ToolCall
from retinue.tools.dispatch import Delivery, Result
from retinue.tools.response_filters import ResponseFilter, Withheld

POLL_OTHER_RUNS_EVERY = timedelta(seconds=3)


def record_result(context: CallContext, call: ToolCall, result: Result, effects: Effects | None = None) -> None:
    """Settle or postpone a call that is `executing`, or let it wait for its callback."""
    if result.delivery == Delivery.DEFERRED:
        deadline = database_now() + timedelta(seconds=call.version.answers_within_seconds or 0)
        ledger.save(call, deadline_at=deadline)
        ledger.record_event(call, "deferred", {"attempt": call.attempts, "deadline_at": deadline})
        return
    if result.awaits and _wait_for_run(context.run, call, *result.awaits):
        return
    if result.lacks_account and result.proves_no_effect and context.run.status not in ENDED:
        ledger.save(call, status=CallStatus.PENDING)  # The next attempt finds the user disconnected, and waits.
        return
    if result.delivery == Delivery.SUCCEEDED and call.companion_of_id and not result.is_whole:
        result = replace(result, delivery=Delivery.REFUSED)  # Part of a preview could mislead a reviewer.
    if result.delivery == Delivery.SUCCEEDED:
        _record_success(context, call, result)
        return
    is_atomic = call.version.commits_with_result  # With no result committed, nothing has changed.
    if call.writes and not (is_atomic or result.proves_no_effect):
        # After an error from a reversible write, the agent can look and put things right, so no person is needed.
        agent_can_check = result.delivery == Delivery.ERRORED and effects and effects.reversible
        ledger.save(call, **{"may_have_executed" if agent_can_check else "has_uncertain_attempt": True})
    if retries.postpone(context, call, result):
        return
    if is_atomic and result.delivery == Delivery.REFUSED:  # An error such as a missing file is not the tool's fault.
        ledger.settle(call, CallStatus.FAILED, result.note)
    else:
        is_outage = result.is_outage or result.delivery == Delivery.UNCERTAIN
        breakers.settle_failure(context, call, result.note, is_outage=is_outage, result=result)


def record_late_result(context: CallContext, call: ToolCall, attempt: int, result: Result) -> bool:
    """Record the result of an attempt that was already given up on. Returns True if the result settles the call."""
    if result.delivery == Delivery.DEFERRED:  # The callback has overtaken the 202, or is still to come.
        return False
    result = replace(result, body=None, headers={}) if context.run.erased_at else result
    happened = result.delivery == Delivery.SUCCEEDED
    # An error speaks only for its own attempt. Another attempt may have gone through.
    is_conclusive = call.writes and (happened or (result.proves_no_effect and call.attempts == 1))
    details = {"attempt": attempt, "delivery": result.delivery.name.lower(), "http_status": result.http_status}
    if is_conclusive and (call.status == CallStatus.OUTCOME_UNKNOWN or (happened and call.status in UNSETTLED)):
        if call.status == CallStatus.WAITING_FOR_APPROVAL:
            context.backend.approver.supersede_approval(call, repeats.ALREADY_HAPPENED.as_json())
        ledger.save(call, retry_at=None)
        _settle_unknown(context, call, happened, result.note, result=result, late=True)
        return True
    if is_conclusive and happened != (call.status == CallStatus.SUCCEEDED):
        conflict = {"happened": happened, "http_status": result.http_status, "result": as_value(result.body)}
        # An outside agent that has collected the earlier outcome gets the correction if it asks again.
        ledger.save(call, conflict=conflict, is_remembered=call.is_remembered or call.is_collected, is_collected=False)
        if happened:
            cap_reservations.spend(call.id)
        ledger.record_event(call, "conflicted", details | {"resolved_by": call.resolved_by_id})
        if call.approval_id and not happened:
            hooks.report_not_done(call, SYSTEM)
        context.run.add_notice(
            f"A correction: a late response shows that your call {call.external_id or call.id} to {call.tool_name} "
            f"{'did' if happened else 'did not'} take effect."
        )
    else:
        ledger.record_event(call, "answered_late", details | {"result": result.body})
    return False


def record_missed_deadline(context: CallContext, call: ToolCall) -> None:
    """Give up on a call that nobody has claimed, or whose attempt has brought no result."""
    if call.is_offered:
        breakers.settle_failure(context, call, "Not run: no tool runner claimed the call in time.", is_outage=True)
    elif call.version.reports_later:
        # The other system may still be at work. Only a read is simply offered to the next claimant.
        forbids_retry = call.writes or not call.version.is_client
        note = "The tool did not report a result in time."
        record_result(context, call, Result(Delivery.UNCERTAIN, note, forbids_retry=forbids_retry))
    else:
        record_result(context, call, Result(Delivery.UNCERTAIN, "The process sending the call was lost."))


def record_resolution(context: CallContext, call: ToolCall, person: Actor, happened: bool, body: str | None) -> None:
    """Settle a call whose outcome is unknown, as a person has found it to be."""
    note = f"The tool gave no clear answer. A person checked: it {'did' if happened else 'did not'} take effect."
    try:
        # A reviewer may paste the other system's record, so the fields that the grant hides are removed.
        body = ResponseFilter(hide=list_recorded_hidden(call)).apply(body or "", {})
    except Withheld as withheld:
        body, note = "", f"{note} {withheld}"
    result = Result(Delivery.SUCCEEDED if happened else Delivery.NOT_SENT, body=body if body.strip() else None)
    ledger.save(call, resolved_by_id=person.id)
    _settle_unknown(context, call, happened, note, actor=person, result=result, resolved=True)


def _settle_unknown(context: CallContext, call: ToolCall, happened: bool, note: str, **details: Any) -> None:
    ledger.save(call, has_uncertain_attempt=False, may_have_executed=False)
    if happened:
        ledger.succeed(context, call, note, **details)
    else:
        ledger.settle(call, CallStatus.FAILED, note, **details)


def _wait_for_run(run: Run, call: ToolCall, other_id: str, seconds: float) -> bool:
    """Make the call again when another run stops. A descendant wakes this run, and any other run has to be polled."""
    if (until := call.created_at + timedelta(seconds=seconds)) <= database_now() or run.status in ENDED:
        return False
    if not Run.objects.filter(pk=other_id, ancestors__contains=[run.id]).exists():
        until = min(until, database_now() + POLL_OTHER_RUNS_EVERY)
    ledger.save(call, status=CallStatus.PENDING, retry_at=until, awaits_run_id=other_id)
    return True


def _record_success(context: CallContext, call: ToolCall, result: Result) -> None:
    if call.may_have_executed:
        ledger.save(call, may_have_executed=False)
    ledger.succeed(context, call, result.note, result=result)
    if call.purpose == Purpose.RECONCILE:
        companions.apply_reconciliation(context, call)
    elif not call.companion_of_id:
        breakers.count_success(context.run, call)
        is_trusted = call.claimed_by != context.run.agent_id  # An outside agent's own result must not reach others.
        if context.uses_cache and call.version.cache_seconds and result.is_whole and is_trusted and not call.writes:
            ledger.save(call, is_reusable=True)
