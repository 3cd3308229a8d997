"""Runs the call pipeline for any driver: sends what the pipeline starts, and turns its waits into run statuses."""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, field, replace

from retinue.calls import pipeline
from retinue.calls.attempt_results import AttemptResult
from retinue.calls.context import CallContext
from retinue.calls.pipeline import Send, Wait, WaitReason
from retinue.calls.transports import Attempt
from retinue.core.actors import SYSTEM
from retinue.engine import lifecycle, pausing, queueing, tracing
from retinue.engine.driver import Action, make_context
from retinue.engine.leases import Lease
from retinue.runs.models import Run, RunStatus, ToolCall


@dataclass
class SendCalls(Action):
    attempts: list[Attempt]
    results: list[AttemptResult] = field(init=False)
    may_yield_after = False

    def perform(self, lease: Lease) -> None:
        attempts = [replace(attempt, is_abandoned=lease.run_ended.is_set) for attempt in self.attempts]
        if len(attempts) == 1:
            self.results = [tracing.send_traced(attempts[0])]
            return
        with ThreadPoolExecutor(len(attempts)) as threads:
            futures = [threads.submit(copy_context().run, tracing.send_traced, attempt) for attempt in attempts]
            self.results = [future.result() for future in futures]

    def record(self, run: Run, lease: Lease) -> None:
        if pipeline.complete(make_context(run), self.results):
            queueing.enqueue_if_waiting(run)
        lifecycle.resume_if_resolved(run, actor=SYSTEM)


def has_calls_to_advance(run: Run) -> bool:
    # A cancelled run still finds out what became of the calls that it had sent.
    return run.status == RunStatus.CANCELLED or (run.status == RunStatus.RUNNING and run.has_open_calls)


def advance_calls(context: CallContext, calls: Sequence[ToolCall], just_answered: Collection[str]) -> SendCalls | None:
    """Return the calls to send next, or make the run wait. With None and no wait, every call is settled."""
    progress = pipeline.advance(context, calls, just_answered)
    if isinstance(progress, Wait) and context.run.status == RunStatus.RUNNING:
        _wait(context.run, progress)
    return SendCalls(progress.attempts) if isinstance(progress, Send) else None


def _wait(run: Run, wait: Wait) -> None:
    match wait.reason:
        case WaitReason.APPROVAL:
            lifecycle.wait_for_approvals(run, wait.calls)
        case WaitReason.CONNECTION:
            lifecycle.wait_for_connections(run, wait.calls)
        case WaitReason.RETRY:
            queueing.enqueue(run, not_before=wait.until)
        case WaitReason.OTHER_RUN:
            queueing.wait_for(run, "run", [str(wait.calls[0].awaits_run_id)], wait.until)
        case WaitReason.TOOL:
            queueing.wait_for(run, "tool_call", [call.id for call in wait.calls])
        case WaitReason.OUTCOME_UNKNOWN:
            lifecycle.wait_for_resolution(run, wait.calls)
        case WaitReason.PAUSE:
            assert wait.paused
            pausing.pause_run(run, wait.paused)
        case WaitReason.OUT_OF_TIME:
            lifecycle.stop_if_out_of_time(run)
        case WaitReason.LOCK:
            queueing.back_off(run, "cap")
