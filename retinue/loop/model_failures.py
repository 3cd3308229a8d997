"""Handles a failed model call: retries, changes provider, repairs the conversation, or stops. Needs the run's lock."""

import random
from datetime import datetime, timedelta

from retinue.core import hot_path
from retinue.core.scope import database_now
from retinue.engine import lifecycle, queueing
from retinue.llm.exchange import Failure, ModelError
from retinue.loop import model_choice
from retinue.loop.context import segments, window
from retinue.loop.context.transcript import Conversation
from retinue.loop.model_choice import PATIENCE, Choice
from retinue.platform import endpoints
from retinue.platform.models import ModelProvider
from retinue.runs.models import Run

MAX_OUTAGE_SECONDS = 3600
MAX_OVERFLOWS = 4
MAX_FRESH_STARTS = 3
TRIES_BEFORE_FALLBACK = 3

NO_ROOM = (
    "Even a fresh conversation does not fit the context window. Grant fewer tools, turn on `discovery`, or lower "
    "`limits.max_output_tokens`."
)

# Keys of `LoopState.failure_counts`. The last three are followed by a provider's id.
_OUTAGE_SECONDS, _TOO_LONG, _FRESH_STARTS = "outage_seconds", "too_long", "fresh_starts"
_TRIES, _SECONDS_LOST, _UNUSABLE = "tries ", "seconds_lost ", "unusable "


def handle(run: Run, error: ModelError, conversation: Conversation, *, asked_at: datetime) -> None:
    if error.kind == Failure.TOO_LONG:
        run.loop.has_overflowed = run.loop.count_failure(_TOO_LONG) < MAX_OVERFLOWS
        if not run.loop.has_overflowed and not (model_choice.is_on_fallback(run) and _leave_provider(run)):
            lifecycle.fail(run, "context_overflow", NO_ROOM)
    elif error.retryable:
        _retry(run, error, asked_at)
    elif not _repair_request(run, error, conversation):
        give_up(run, error)


def give_up(run: Run, error: ModelError) -> None:
    """Leave a provider that waiting cannot mend, as with a bad key. With no other provider to go to, the run stops."""
    provider = hot_path.read(ModelProvider, run.loop.provider_id) if run.loop.provider_id else None
    if provider and provider.operator_provider_id and error.kind == Failure.PERMANENT:
        endpoints.record_failing(provider.id)  # The operator cannot see the run, and must learn of a bad key.
    # If the agent's own provider finds a request invalid, the agent needs mending. A fallback may only lack a feature.
    may_move = error.kind == Failure.PERMANENT or model_choice.is_on_fallback(run)
    if not (may_move and _leave_provider(run)):
        lifecycle.fail(run, "provider_error", error.explanation)


def avoid_trouble(run: Run, provider: ModelProvider) -> ModelProvider | None:
    """Return the provider to ask, given what other runs have met. None means that the run waits for a rate limit."""
    # A run in mid-conversation leaves only after a failure of its own, because it would lose its cached prompt.
    is_skipped = provider.fallback_id and provider.next_try_at and not run.steps and not _has_tried(run, provider.id)
    is_held_back = model_choice.is_held_back(provider)
    if is_held_back or (is_skipped and not endpoints.claim_next_try(provider)):
        choice = _find_ready_alternative(run)
        if choice and (is_held_back or not choice.provider.next_try_at):
            model_choice.switch(run, choice, "rate_limited" if is_held_back else "failing")
            provider = choice.provider
    until, now = provider.rate_limited_until, database_now()
    if not until or until <= max(now, run.loop.backoff_until or now):
        return provider
    _wait(run, until + (until - now) * random.uniform(0, 0.25))  # Jitter keeps the runs from returning at once.
    return None


def note_reply(run: Run) -> None:
    """Reset the counts of outages and overflows, since any reply shows that the provider is up and the prompt fits."""
    ended = (_OUTAGE_SECONDS, _TOO_LONG, _TRIES, _SECONDS_LOST, _UNUSABLE)
    run.loop.failure_counts = {
        key: count for key, count in run.loop.failure_counts.items() if not key.startswith(ended)
    }


def note_usable_reply(run: Run) -> None:
    """Reset every count except that of fresh starts, since the model's next call may bring refused content back."""
    counts = run.loop.failure_counts.items()
    run.loop.failure_counts = {cause: count for cause, count in counts if cause == _FRESH_STARTS}


def _leave_provider(run: Run) -> bool:
    """Move the run to another provider for the rest of this outage. False if there is none."""
    run.loop.count_failure(f"{_UNUSABLE}{run.loop.provider_id}")
    if choice := _find_alternative(run):
        model_choice.switch(run, choice, "unusable")
        _wait(run, database_now())
    return choice is not None


def _retry(run: Run, error: ModelError, asked_at: datetime) -> None:
    """Wait before the next try. The waits double up to 30 seconds, and after five minutes are a tenth of the outage."""
    now, outage = database_now(), run.loop.failure_counts.get(_OUTAGE_SECONDS, 0)
    if outage >= MAX_OUTAGE_SECONDS:
        lifecycle.fail(run, "provider_error", error.explanation)
        return
    backoff = timedelta(seconds=max(min(outage + 1, 30), outage / 10) * random.uniform(0.75, 1.25))
    until = now + max(backoff, timedelta(seconds=min(error.retry_after, MAX_OUTAGE_SECONDS)))
    if error.kind == Failure.RATE_LIMITED:
        endpoints.record_rate_limit(str(run.loop.provider_id), until)
    if error.kind != Failure.NOT_SENT and _count_against_provider(run, until - asked_at):
        endpoints.record_failing(str(run.loop.provider_id))
        if choice := _find_ready_alternative(run):
            until = now + backoff if _has_tried(run, choice.provider.id) else now
            model_choice.switch(run, choice, "rate_limited" if error.kind == Failure.RATE_LIMITED else "failing")
    run.loop.count_failure(_OUTAGE_SECONDS, (until - asked_at).total_seconds())
    _wait(run, until)


def _count_against_provider(run: Run, time_lost: timedelta) -> bool:
    """Count a failed try, and say whether the provider keeps failing."""
    provider = hot_path.read(ModelProvider, str(run.loop.provider_id))
    tries = run.loop.count_failure(_TRIES + provider.id)
    seconds = run.loop.count_failure(_SECONDS_LOST + provider.id, time_lost.total_seconds())
    return bool(provider.next_try_at) or tries >= TRIES_BEFORE_FALLBACK or seconds > PATIENCE.total_seconds()


def _has_tried(run: Run, provider_id: str) -> bool:
    return _TRIES + provider_id in run.loop.failure_counts


def _find_alternative(run: Run) -> Choice | None:
    choices = model_choice.list_alternatives(run)
    return next((one for one in choices if _UNUSABLE + one.provider.id not in run.loop.failure_counts), None)


def _find_ready_alternative(run: Run) -> Choice | None:
    """Return another provider, unless the run would have to wait there for a rate limit."""
    choice = _find_alternative(run)
    return None if choice and model_choice.is_held_back(choice.provider) else choice


def _wait(run: Run, until: datetime) -> None:
    run.loop.backoff_until = until
    queueing.enqueue(run, not_before=until)


def _repair_request(run: Run, error: ModelError, conversation: Conversation) -> bool:
    """Leave out of the next request what the provider may have refused. False if nothing is left to remove."""
    has_content = conversation.has_replies or conversation.has_files
    if error.kind == Failure.ADAPTIVE_REFUSED:
        run.loop.lacks_adaptive_thinking = True
    elif error.kind == Failure.FILES_REFUSED and conversation.has_files:
        run.loop.cannot_see_files = True
    elif error.kind not in (Failure.HISTORY_REFUSED, Failure.FILES_REFUSED):
        return False
    elif conversation.has_thinking:
        segments.begin_without_thinking(run, "thinking_refused")
    elif has_content and run.loop.count_failure(_FRESH_STARTS) <= MAX_FRESH_STARTS:
        window.restart_after_refusal(run, error.message)
    else:
        return False
    return True
