"""Chooses what a run does next, and commits to it. Hold the run's lock and its lease."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from django.conf import settings
from django.utils.timesince import timesince

from retinue.core.locks import Busy
from retinue.core.scope import database_now
from retinue.platform import providers
from retinue.platform.llm.exchange import ModelError
from retinue.runs import (
    budgets,
    control,
    lifecycle,
    messages,
    model_failures,
    pausing,
    plans,
    reading_back,
    transcript,
    undoing,
    waking,
    window,
)
from retinue.runs.actions import AskModel, SendCalls
from retinue.runs.calls import clearance, companions, ledger
from retinue.runs.filing import FileTexts
from retinue.runs.models import CallStatus, Run, RunStatus, ToolCall
from retinue.runs.roles import flow

Action = AskModel | SendCalls | reading_back.ReadBack | FileTexts

LONG_WAIT = timedelta(minutes=5)


def choose(run: Run, conversation: transcript.Conversation, just_answered: Collection[str]) -> Action | None:
    """With None, the run has ended or waits."""
    # A cancelled run still finds out what became of the calls that it had sent.
    if run.status == RunStatus.CANCELLED or (run.status == RunStatus.RUNNING and run.has_open_calls):
        if run.is_interrupted:
            messages.drop_unsent_calls(run)
        calls = ledger.calls_of_last_step(run)
        calls = undoing.calls_in_turn(calls) if run.undoes_id else calls
        if read := reading_back.next_read(run, calls):
            return read
        try:
            if attempts := clearance.next_attempts(run, calls, just_answered):
                return SendCalls(attempts)
        except Busy:
            budgets.wait_for_other_runs(run, "cap")
        if run.status == RunStatus.RUNNING:
            _wait_or_close(run, calls)
    while run.status == RunStatus.RUNNING and (run.unfiled or flow.is_anothers_turn(run)):
        if run.unfiled:
            return FileTexts(run.tenant_id, run.unfiled)
        flow.advance(run)
    return _ask(run, conversation) if run.status == RunStatus.RUNNING else None


def _wait_or_close(run: Run, calls: list[ToolCall]) -> None:
    """Nothing can be sent now."""
    if retries := _retry_times(companions.unsent(calls)):
        waking.queue(run, not_before=min(retries))
    elif unknown := [call for call in calls if call.status == CallStatus.OUTCOME_UNKNOWN]:
        lifecycle.wait_for_resolution(run, unknown)
    elif awaiting := [call for call in calls if call.status == CallStatus.PENDING and call.awaits_run_id]:
        waking.wait_for_run(run, str(awaiting[0].awaits_run_id), min(_retry_times(calls), default=None))
    elif retries := _retry_times(calls):
        waking.queue(run, not_before=retries[0])
    elif held := [call for call in calls if call.status == CallStatus.WAITING_FOR_APPROVAL]:
        lifecycle.wait_for_approvals(run, held)
    elif not run.undoes_id:
        control.close_step(run, calls)
    elif calls[-1].status == CallStatus.SUCCEEDED and len(calls) < len(ledger.calls_of_last_step(run)):
        waking.queue(run)  # That one came from the cache, and it is the next one's turn.
    else:
        undoing.conclude(run, calls)


def _retry_times(calls: Sequence[ToolCall]) -> list[datetime]:
    return [call.retry_at for call in calls if call.status == CallStatus.PENDING and call.retry_at]


def _ask(run: Run, conversation: transcript.Conversation) -> AskModel | None:
    if run.agent.archived_at:
        lifecycle.stop(run, RunStatus.FAILED, "agent_deleted", "The agent was deleted.")
        return None
    if holder := pausing.holder_of(run):
        pausing.hold(run, holder)
        return None
    if run.steps >= run.limits["max_steps"]:
        lifecycle.fail(run, "max_steps", f"The run took all {run.steps} steps that `limits.max_steps` allows.")
        return None
    if detail := plans.exhausted_limit(run):
        lifecycle.stop(run, RunStatus.NEEDS_HUMAN, plans.STAGE_LIMIT, detail)
        return None
    if budgets.stop_if_out_of_time(run):
        return None
    assert run.provider_id
    try:
        endpoint = providers.endpoint_of(run.provider_id, run.tenant)
    except ModelError as error:
        lifecycle.fail(run, "provider_error", error.message)
        return None
    if model_failures.wait_if_rate_limited(run, endpoint):
        return None
    _prepare(run, conversation)
    if (spend := budgets.reserve(run, conversation.size, endpoint.prices)) is None:
        return None
    timeout = settings.RETINUE_MODEL_TIMEOUT_SECONDS
    return AskModel(
        conversation=conversation,
        step=run.steps + 1,
        spend=spend,
        endpoint=endpoint,
        is_for_hand_off=run.owes_hand_off,
        prompt_bytes=conversation.size,
        seconds=min(budgets.seconds_left(run) or timeout, timeout),
    )


def _prepare(run: Run, conversation: transcript.Conversation) -> None:
    _tell_the_time(run)
    if run.is_interrupted:
        flow.reopen_contract(run)
    conversation.catch_up(run)
    window.cut_if_full(run, conversation)  # First, or the news could be cut before it is heard.
    if run.news or run.has_messages:
        transcript.deliver_news(run)
        messages.deliver(run)
        conversation.catch_up(run)
        window.cut_if_full(run, conversation)
    window.ask_if_nearly_full(run, conversation)


def _tell_the_time(run: Run) -> None:
    now = database_now()
    if run.last_turn_at and now - run.last_turn_at > LONG_WAIT:
        passed = timesince(run.last_turn_at, now).replace("\N{NO-BREAK SPACE}", " ")
        run.tell(
            f"Time has passed since your last turn: {passed}. It is now {now:%Y-%m-%d %H:%M} UTC. "
            "What you read before then may have changed."
        )
        run.last_turn_at = now
