"""Decides whether a call is tried again, and when. A call that waits for its next attempt occupies no worker."""

from datetime import timedelta

from retinue.calls import ledger
from retinue.calls.context import CallContext
from retinue.core.scope import database_now
from retinue.runs.models import ENDED, CallStatus, Purpose, ToolCall
from retinue.tools.dispatch import Delivery, Result

OUTAGE, UNCLEAR = "outage", "unclear"
# Each cause has its own count. Fourteen waits for an outage come to about five minutes.
MAX_RETRIES = {OUTAGE: 14, UNCLEAR: 2}
MAX_BACKOFF_SECONDS = 30
MAX_RETRY_AFTER_SECONDS = 300


def postpone(context: CallContext, call: ToolCall, result: Result) -> bool:
    """Schedule another attempt. Returns False if a retry would be unsafe or useless, or if the call has none left."""
    if context.run.status in ENDED or result.forbids_retry or not (cause := _find_cause(call, result)):
        return False
    retries = call.retries.get(cause, 0)
    # The preview after a write is only for the record, so the run does not wait minutes for it.
    if retries >= MAX_RETRIES[UNCLEAR if call.purpose == Purpose.AFTER else cause]:
        return False
    seconds = max(min(2**retries, MAX_BACKOFF_SECONDS), min(result.retry_after, MAX_RETRY_AFTER_SECONDS))
    retry_at = database_now() + timedelta(seconds=seconds if context.backend.waits_between_retries else 0)
    ledger.save(call, status=CallStatus.PENDING, retry_at=retry_at, retries={**call.retries, cause: retries + 1})
    ledger.record_event(call, "postponed", {"note": result.note, "attempt": call.attempts, "retry_at": retry_at})
    return True


def has_met_outage(call: ToolCall) -> bool:
    return OUTAGE in call.retries


def _find_cause(call: ToolCall, result: Result) -> str | None:
    was_not_applied = result.delivery == Delivery.NOT_SENT or (result.delivery == Delivery.REFUSED and result.is_busy)
    if not (was_not_applied or call.safe_to_retry):
        return None
    # After an attempt with no answer, a 409 most likely means that the other system is still working on that attempt.
    if result.is_outage or (result.http_status == 409 and call.has_uncertain_attempt):
        return OUTAGE
    return UNCLEAR if result.delivery == Delivery.UNCERTAIN else None
