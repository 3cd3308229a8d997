"""The agent loop. Starting, resuming and recovering a run are all `drive`.

Each pass is one transaction that records the last action and commits to the next, so a crash at any
point leaves a state that another worker can go on from.
"""

import logging
import threading
import time
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, nullcontext

from retinue.core.outages import is_outage
from retinue.core.scope import tenant_scope
from retinue.runs import leases, phases, steps, transcript, waking
from retinue.runs.actions import AskModel, SendCalls
from retinue.runs.locking import locked_run
from retinue.runs.models import Run, RunStatus
from retinue.runs.steps import Action

logger = logging.getLogger(__name__)

OUTAGE_PAUSE_SECONDS = 0.5

_Around = Callable[[], AbstractContextManager[None]]

# Set when the worker is asked to stop: each run is handed back at its next commit.
draining = threading.Event()


def drive(
    lease: leases.Lease,
    should_give_way: Callable[[], bool] = lambda: False,
    around_passes: _Around = nullcontext,
) -> None:
    """Take steps until the run ends, waits or has had its turn."""
    driver = _Driver(lease, around_passes)
    with leases.heartbeat.renewing(lease):
        action = driver.advance(None, 0)
        while action:
            began = time.monotonic()
            action.perform(lease)
            seconds = time.monotonic() - began
            # Only after a reply, so that every turn gets a step further.
            driver.gives_way = isinstance(action, AskModel) and should_give_way()
            action = driver.advance(action, seconds)


class _Driver:
    def __init__(self, lease: leases.Lease, around_passes: _Around) -> None:
        self.lease = lease
        self.around_passes = around_passes
        self.conversation = transcript.Conversation()
        self.passes: int | None = None
        self.gives_way = False

    def advance(self, done: Action | None, seconds: float) -> Action | None:
        """Holds on to the result for as long as the database is away."""
        just_answered = [attempt.call_id for attempt in done.attempts] if isinstance(done, SendCalls) else []
        action = None
        while True:
            try:
                with self.around_passes(), tenant_scope(self.lease.tenant_id), locked_run(self.lease.run_id) as run:
                    self.passes = run.passes if self.passes is None else self.passes
                    # Unless the last try was committed after all, and only the word of that was lost.
                    if run.passes == self.passes or run.lease_number != self.lease.number:
                        action = self._record_and_choose(run, done, seconds, just_answered)
            except Exception as error:
                if not is_outage(error):
                    raise
                logger.warning("Could not save a step of %s, and will try again: %s", self.lease.run_id, error)
                self.conversation = transcript.Conversation()  # It may have read turns that were rolled back.
                just_answered = []  # A preview grows stale meanwhile.
                time.sleep(OUTAGE_PAUSE_SECONDS)
            else:
                self.passes = run.passes
                return action

    def _record_and_choose(
        self, run: Run, done: Action | None, seconds: float, just_answered: Collection[str]
    ) -> Action | None:
        if self.lease.holds(run):
            phases.count_seconds(run, seconds)
        if done:
            done.record(run, self.lease)
        if not self.lease.holds(run):
            return None
        run.passes += 1
        if done:
            run.takeovers = 0
        if run.status == RunStatus.RUNNING and (self.gives_way or draining.is_set()):
            waking.queue(run)
        if action := steps.choose(run, self.conversation, just_answered):
            leases.extend(run)
        else:
            leases.release(run)
        return action
