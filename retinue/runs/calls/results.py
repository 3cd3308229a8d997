"""What an attempt's result means for its call: done, try again, or nobody knows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from retinue.agents import cap_totals
from retinue.core.compiled import by_id
from retinue.core.jsontext import as_value
from retinue.core.locks import Busy, briefly
from retinue.core.scope import database_now
from retinue.runs import hooks, waking
from retinue.runs.builtins import catalog
from retinue.runs.calls import breakers, companions, ledger, retries
from retinue.runs.calls.repeats import ALREADY_HAPPENED
from retinue.runs.calls.returns import Return
from retinue.runs.models import ENDED, UNSETTLED, CallStatus, Purpose, Run, ToolCall
from retinue.tools import health
from retinue.tools.dispatch import Delivery, Result
from retinue.tools.models import Effects

LOOK_AT_OTHERS_EVERY = timedelta(seconds=3)


def add(run: Run, returns: Sequence[Return]) -> None:
    """A sender may always add the results of its own attempts, even once it has lost the run."""
    calls = {one.attempt.call_id: by_id(ToolCall).get(one.attempt.call_id) for one in returns}
    for one in returns:
        call, number = calls[one.attempt.call_id], one.attempt.number
        call.tool_version = one.attempt.dispatch.version
        if call.status == CallStatus.EXECUTING and call.attempts == number:
            _conclude(run, call, one.commit(run, call), one.attempt.dispatch.effects)
        else:
            _add_late(run, call, number, replace(one.unfiled, body=None) if run.erased_at else one.unfiled)
    outcomes = [(one.attempt, one.work.result) for one in returns if not run.eval_run_id]
    for attempt, result in sorted(outcomes, key=lambda outcome: outcome[0].tool.id):  # The order of their locks.
        if result.found_it_down and attempt.number == 1:  # A call counts once, however often it is tried.
            with suppress(Busy), briefly():
                health.note_outage(attempt.tool.id, run.id)
        elif attempt.tool.outages and result.http_status and not result.found_it_down:
            with suppress(Busy), briefly():
                health.note_answer(attempt.tool.id)


def give_up_on_senders(run: Run) -> None:
    """The worker that committed these as `executing` is gone, and may or may not have sent them."""
    for call in ToolCall.objects.filter(run=run, step=run.steps, status=CallStatus.EXECUTING):
        _conclude(run, call, Result(Delivery.UNCERTAIN, "The worker that was sending it was lost."))


def _waits_on(run: Run, call: ToolCall, other_id: str, seconds: float) -> bool:
    """A run that it has led to wakes it. Any other is looked at now and then."""
    if (until := call.created_at + timedelta(seconds=seconds)) <= database_now() or run.status in ENDED:
        return False
    if not Run.objects.filter(pk=other_id, ancestors__contains=[run.id]).exists():
        until = min(until, database_now() + LOOK_AT_OTHERS_EVERY)
    ledger.save(call, status=CallStatus.PENDING, retry_at=until, awaits_run_id=other_id)
    return True


def _conclude(run: Run, call: ToolCall, result: Result, effects: Effects | None = None) -> None:
    if result.awaits and _waits_on(run, call, *result.awaits):
        return
    if result.delivery == Delivery.SUCCEEDED and call.companion_of_id and not result.is_whole:
        result = replace(result, delivery=Delivery.REFUSED)  # Part of the facts can mislead.
    if result.delivery == Delivery.SUCCEEDED:
        _succeed(run, call, result)
        return
    # What a built-in changes of Retinue's own data, it changes in the commit of its result.
    is_ours = catalog.operation_of(call.tool_version) is not None
    if call.writes and not (is_ours or result.proves_no_effect):
        # After an error from a reversible write, the agent can look and put things right, so no person is needed.
        goes_on = result.delivery == Delivery.ERRORED and effects and effects.reversible
        ledger.save(call, **{"may_have_executed" if goes_on else "in_doubt": True})
    if retries.postpone(run, call, result):
        return
    if is_ours and result.delivery == Delivery.REFUSED:  # A missing file says nothing against the tool.
        ledger.settle(call, CallStatus.FAILED, result.note)
    else:
        is_outage = result.is_outage or result.delivery == Delivery.UNCERTAIN
        breakers.fail(run, call, result.note, is_outage=is_outage, result=result)


def _succeed(run: Run, call: ToolCall, result: Result) -> None:
    assert call.tool_version
    if call.may_have_executed:
        ledger.save(call, may_have_executed=False)
    ledger.settle(call, CallStatus.SUCCEEDED, result.note, result=result)
    if call.purpose == Purpose.RECONCILE:
        companions.take_reconciliation(run, call)
    elif not call.companion_of_id:
        breakers.count_success(run, call)
        if (
            call.tool_version.cache_seconds
            and result.is_whole
            and not (call.writes or run.lender_ids or run.eval_run_id)
        ):
            ledger.save(call, is_reusable=True)


def _add_late(run: Run, call: ToolCall, attempt: int, result: Result) -> None:
    happened = result.delivery == Delivery.SUCCEEDED
    # A no speaks for its own attempt alone, and another may have gone through.
    is_conclusive = call.writes and (happened or (result.proves_no_effect and call.attempts == 1))
    details = {"attempt": attempt, "delivery": result.delivery.name.lower(), "http_status": result.http_status}
    if is_conclusive and (call.status == CallStatus.OUTCOME_UNKNOWN or (happened and call.status in UNSETTLED)):
        if call.status == CallStatus.WAITING_FOR_APPROVAL:
            hooks.supersede_approval(call, ALREADY_HAPPENED.as_json())
        ledger.save(call, in_doubt=False, may_have_executed=False, retry_at=None)
        ledger.settle(
            call, CallStatus.SUCCEEDED if happened else CallStatus.FAILED, result.note, result=result, late=True
        )
        waking.wake_if_waiting(run)
    elif is_conclusive and happened != (call.status == CallStatus.SUCCEEDED):
        conflict = {"happened": happened, "http_status": result.http_status, "result": as_value(result.body)}
        ledger.save(call, conflict=conflict)
        if happened:
            cap_totals.spend_shares(call.id)
        ledger.record(call, "conflicted", details | {"resolved_by": call.resolved_by_id})
        run.tell(
            f"A correction: a late answer shows that your call {call.tool_use_id} to {call.tool_name} "
            f"{'did' if happened else 'did not'} take effect."
        )
    else:
        ledger.record(call, "answered_late", details)
