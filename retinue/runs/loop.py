"""The agent loop. Starting, resuming and recovering a run are all `drive`.

Each pass is one transaction that records the last action and commits to the next, so a crash at any
point leaves a state that another worker can go on from.
"""

import logging
import threading
import time

from django.db import InterfaceError, OperationalError

from retinue.core.scope import tenant_scope
from retinue.platform import providers
from retinue.platform.llm.exchange import ModelError
from retinue.runs import clearance, control, leases, ledger, lifecycle, transcript, waking
from retinue.runs.access import locked_run
from retinue.runs.actions import AskModel, SendCalls
from retinue.runs.models import CallStatus, Run, RunStatus, ToolCall

logger = logging.getLogger(__name__)

Action = AskModel | SendCalls

# How long a worker keeps a result in hand while the database is away.
OUTAGE_PATIENCE_SECONDS = 120

# Set when the worker is asked to stop: each run is handed back at its next commit.
draining = threading.Event()


def drive(tenant_id: str, run_id: str) -> None:
    """Take steps until the run ends or waits."""
    with tenant_scope(tenant_id), locked_run(run_id) as run:
        if (lease := leases.take(run)) is None:
            return
        driver = _Driver(run, lease)
    with leases.heartbeat.renewing(lease):
        action = driver.advance(None)
        while action:
            action.perform(lease)
            action = driver.advance(action)


class _Driver:
    def __init__(self, run: Run, lease: leases.Lease) -> None:
        self.tenant_id = run.tenant_id
        self.lease = lease
        self.conversation: transcript.Conversation | None = None
        self.passes = run.passes

    def advance(self, done: Action | None) -> Action | None:
        give_up_at = time.monotonic() + OUTAGE_PATIENCE_SECONDS
        while True:
            try:
                with tenant_scope(self.tenant_id), locked_run(self.lease.run_id) as run:
                    action = self._record_and_choose(run, done)
            except (OperationalError, InterfaceError) as error:
                if time.monotonic() > give_up_at:
                    raise
                logger.warning("Could not save a step of %s, and will try again: %s", self.lease.run_id, error)
                self.conversation = None  # It may have read turns that were rolled back.
                time.sleep(0.5)
            else:
                self.passes = run.passes
                return action

    def _record_and_choose(self, run: Run, done: Action | None) -> Action | None:
        if self.lease.holds(run) and run.passes != self.passes:
            return None  # A commit went through whose answer was lost. The lease runs out, as after a crash.
        if done:
            done.record(run, self.lease)
        if not self.lease.holds(run):
            return None
        run.passes += 1
        if done:
            run.takeovers = 0
        if run.status == RunStatus.RUNNING and draining.is_set():
            waking.queue(run)
        action = self._choose(run) if run.status == RunStatus.RUNNING else None
        if action:
            leases.extend(run)
        else:
            leases.release(run)
        return action

    def _choose(self, run: Run) -> Action | None:
        if run.has_open_calls:
            calls = ledger.calls_of_last_step(run)
            if attempts := clearance.next_attempts(run, calls):
                return SendCalls(attempts)
            _wait_or_close(run, calls)
        return self._ask(run) if run.status == RunStatus.RUNNING else None

    def _ask(self, run: Run) -> AskModel | None:
        if run.agent.archived_at:
            lifecycle.stop(run, RunStatus.FAILED, "agent_deleted", "The agent was deleted.")
            return None
        if run.steps >= run.limits["max_steps"]:
            lifecycle.fail(run, "max_steps", f"The run took all {run.steps} steps that `limits.max_steps` allows.")
            return None
        try:
            endpoint = providers.endpoint_of(run.provider_id)
        except ModelError as error:
            lifecycle.fail(run, "provider_error", error.message)
            return None
        transcript.deliver_news(run)
        self.conversation = self.conversation or transcript.Conversation(run)
        return AskModel(self.conversation.segment, run.steps + 1, run.model, endpoint, self.conversation.request(run))


def _wait_or_close(run: Run, calls: list[ToolCall]) -> None:
    """Nothing can be sent now."""
    if unknown := [call for call in calls if call.status == CallStatus.OUTCOME_UNKNOWN]:
        lifecycle.wait_for_resolution(run, unknown)
    elif retries := [call.retry_at for call in calls if call.status == CallStatus.PENDING and call.retry_at]:
        waking.queue(run, not_before=retries[0])
    elif held := [call for call in calls if call.status == CallStatus.WAITING_FOR_APPROVAL]:
        lifecycle.wait_for_approvals(run, held)
    else:
        control.close_step(run, calls)
