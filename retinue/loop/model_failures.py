"""Handles a failed model call: waits and retries, repairs the conversation, or stops. Needs the run's lock."""

import random
from datetime import datetime, timedelta

from retinue.core.scope import database_now
from retinue.engine import lifecycle, queueing
from retinue.llm.exchange import Endpoint, Failure, ModelError
from retinue.loop.context import segments, window
from retinue.loop.context.transcript import Conversation
from retinue.platform import providers
from retinue.runs.models import Run

MAX_OUTAGE_SECONDS = 3600
MAX_OVERFLOWS = 4
MAX_FRESH_STARTS = 3

NO_ROOM = "Even a fresh conversation does not fit the context window. Grant fewer tools, or turn on `discovery`."

# Keys of `LoopState.failure_counts`.
_OUTAGE_SECONDS, _TOO_LONG, _FRESH_STARTS = "outage_seconds", "too_long", "fresh_starts"


def handle(run: Run, error: ModelError, conversation: Conversation, *, asked_at: datetime) -> None:
    if error.kind == Failure.TOO_LONG:
        run.loop.has_overflowed = run.loop.count_failure(_TOO_LONG) < MAX_OVERFLOWS
        if not run.loop.has_overflowed:
            lifecycle.fail(run, "context_overflow", NO_ROOM)
    elif error.retryable and run.loop.failure_counts.get(_OUTAGE_SECONDS, 0) < MAX_OUTAGE_SECONDS:
        _back_off(run, error, asked_at)
    elif not (error.kind == Failure.HISTORY_REFUSED and _repair_history(run, error, conversation)):
        lifecycle.fail(run, "provider_error", error.message)


def note_reply(run: Run) -> None:
    """Reset the counts of outages and overflows, since any reply shows that the provider is up and the prompt fits."""
    counts = run.loop.failure_counts.items()
    run.loop.failure_counts = {cause: count for cause, count in counts if cause not in (_OUTAGE_SECONDS, _TOO_LONG)}


def note_usable_reply(run: Run) -> None:
    """Reset every count except that of fresh starts, since the model's next call may bring refused content back."""
    counts = run.loop.failure_counts.items()
    run.loop.failure_counts = {cause: count for cause, count in counts if cause == _FRESH_STARTS}


def wait_if_rate_limited(run: Run, endpoint: Endpoint) -> bool:
    """Queue the run if the provider has told another run to slow down. True if the run now waits."""
    until, now = endpoint.rate_limited_until, database_now()
    if not until or until <= max(now, run.loop.backoff_until or now):
        return False
    _wait(run, until + (until - now) * random.uniform(0, 0.25))  # Jitter keeps the runs from returning at once.
    return True


def _back_off(run: Run, error: ModelError, asked_at: datetime) -> None:
    """Wait before the next try. The waits double up to 30 seconds, and after five minutes are a tenth of the outage."""
    now, outage = database_now(), run.loop.failure_counts.get(_OUTAGE_SECONDS, 0)
    backoff = max(min(outage + 1, 30), outage / 10) * random.uniform(0.75, 1.25)
    until = now + timedelta(seconds=min(max(backoff, error.retry_after), MAX_OUTAGE_SECONDS))
    run.loop.count_failure(_OUTAGE_SECONDS, (until - asked_at).total_seconds())
    if error.kind == Failure.RATE_LIMITED:
        assert run.loop.provider_id
        providers.record_rate_limit(run.loop.provider_id, until)
    _wait(run, until)


def _wait(run: Run, until: datetime) -> None:
    run.loop.backoff_until = until
    queueing.enqueue(run, not_before=until)


def _repair_history(run: Run, error: ModelError, conversation: Conversation) -> bool:
    """Begin a segment without what the provider may have refused. False if nothing is left to remove."""
    has_content = conversation.has_replies or conversation.has_files
    if conversation.has_thinking:
        segments.begin_without_thinking(run)
    elif has_content and run.loop.count_failure(_FRESH_STARTS) <= MAX_FRESH_STARTS:
        window.restart_after_refusal(run, error.message)
    else:
        return False
    return True
