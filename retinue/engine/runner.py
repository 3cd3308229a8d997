"""Drives a leased run. Starting, resuming and recovering a run all use `drive`.

Each transaction records the last action's result and commits to the next action. The action itself runs with no
transaction open. So after a crash at any point, another worker can go on from the last commit.
"""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field

from retinue.core.outages import OUTAGE_PAUSE_SECONDS, is_outage
from retinue.engine import leases, queueing
from retinue.engine.call_steps import SendCalls
from retinue.engine.driver import Action, Driver, make_driver
from retinue.engine.leases import Lease
from retinue.runs import store
from retinue.runs.models import Run, RunStatus
from retinue.runs.store import RunCache

logger = logging.getLogger(__name__)


# Set when the worker is asked to stop. Each run then goes back to the queue at its next commit.
draining = threading.Event()


_Around = Callable[[], AbstractContextManager[None]]


def drive(lease: Lease, should_yield: Callable[[], bool] = lambda: False, around: _Around = nullcontext) -> None:
    """Take actions until the run ends, waits, or yields its thread to another tenant's run."""
    runner = _Runner(lease, around)
    with leases.heartbeat.renewing(lease):
        action = runner.record_and_choose(None, 0)
        while action:
            began = time.monotonic()
            action.perform(lease)
            seconds = time.monotonic() - began
            runner.should_yield = action.may_yield_after and should_yield()
            action = runner.record_and_choose(action, seconds)


@dataclass
class _Runner:
    lease: Lease
    around_transaction: _Around
    driver: Driver | None = None
    cache: RunCache = field(default_factory=RunCache)
    commits: int | None = None
    should_yield: bool = False

    def record_and_choose(self, last: Action | None, seconds: float) -> Action | None:
        """Record the last action and choose the next. While the database is unavailable, keep trying."""
        just_answered = [attempt.call_id for attempt in last.attempts] if isinstance(last, SendCalls) else []
        action, lease, called = None, self.lease, last.list_called_versions() if last else ()
        while True:
            try:
                with (
                    self.around_transaction(),
                    store.begin_step(lease.tenant_id, lease.run_id, self.cache, called) as run,
                ):
                    self.commits = run.commits if self.commits is None else self.commits
                    # If the count has moved on, the last try was committed and only its confirmation was lost.
                    if run.commits == self.commits or run.lease_number != self.lease.number:
                        action = self._record_and_choose_locked(run, last, seconds, just_answered)
            except Exception as error:
                if not is_outage(error):
                    raise
                logger.warning("Could not save a step of %s, and will try again: %s", self.lease.run_id, error)
                self.driver, self.cache = None, RunCache()  # Both may hold rows that were rolled back.
                just_answered = []  # A preview grows stale meanwhile.
                time.sleep(OUTAGE_PAUSE_SECONDS)
            else:
                self.commits = run.commits
                return action

    def _record_and_choose_locked(
        self, run: Run, last: Action | None, seconds: float, just_answered: list[str]
    ) -> Action | None:
        driver = self.driver = self.driver or make_driver(run)
        if self.lease.holds(run):
            run.working_seconds += seconds
            driver.on_work(run, seconds)
        # A run that was stopped and resumed during its action is queued, but its timer still belongs to this lease.
        is_resumed = run.status == RunStatus.QUEUED and not run.waiting_on
        if last:
            last.record(run, self.lease)
        if not self.lease.holds(run):
            return None
        run.commits += 1
        if last:
            run.takeovers = 0
        must_yield = run.status == RunStatus.RUNNING and (self.should_yield or draining.is_set())
        if must_yield or (is_resumed and run.status == RunStatus.QUEUED):
            queueing.enqueue(run)
        action = driver.choose_action(run, just_answered)
        if not self.lease.holds(run):
            return action
        if action:
            leases.extend_lease(run)
        else:
            leases.release_lease(run)
        return action
