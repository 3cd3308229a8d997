"""Takes one call through the pipeline with no lease on its run, for an outside agent or for a claimant.

Each attempt has a deadline in place of the lease. So several calls of one run can be under way at once, in any process.
If that process is lost, `deadlines.py` deals with its attempt.
"""

import logging
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

from retinue.calls import pipeline
from retinue.calls.attempt_results import AttemptResult
from retinue.calls.context import CallContext, ClaimRequest
from retinue.calls.pipeline import Done, Send, Wait
from retinue.calls.transports import Attempt
from retinue.core import hot_path
from retinue.core.outages import OUTAGE_PAUSE_SECONDS, is_outage
from retinue.engine import queueing, tracing
from retinue.engine.driver import make_context
from retinue.runs import store
from retinue.runs.models import Run, RunKind, ToolCall
from retinue.runs.store import RunCache

logger = logging.getLogger(__name__)

GIVE_UP_AFTER_SECONDS = 600


@dataclass
class UnleasedCall:
    call: ToolCall  # As of the latest transaction. This is never a companion.
    claim: ClaimRequest | None = None
    cache: RunCache = field(default_factory=lambda: RunCache(has_fingerprints=False))
    turn: AbstractContextManager[Any] = field(default_factory=nullcontext)  # Held around each transaction of `send`.
    attempts: list[Attempt] = field(default_factory=list)  # Committed as `executing`, and still to be sent.
    claimed: ToolCall | None = None  # The call or the companion, once the `claim` has got it.

    def make_context(self, run: Run) -> CallContext:
        return replace(make_context(run), is_leased=False, claim=self.claim)

    def advance(self, run: Run, just_answered: Collection[str] = ()) -> Send | Wait | Done:
        """Take the call as far as it can go now. The caller must hold the run's lock, and then call `send`."""
        progress = pipeline.advance(self.make_context(run), [self.call], just_answered)
        begun = progress.attempts if isinstance(progress, Send) else []
        self.attempts = [attempt for attempt in begun if not attempt.dispatch.version.is_client]
        claimed_ids = {attempt.call_id for attempt in begun if attempt.dispatch.version.is_client}
        self.claimed = next((one for one in (self.call, *self.call.companions) if one.id in claimed_ids), None)
        return progress

    def advance_or_hand_over(self, run: Run, just_answered: Collection[str] = ()) -> None:
        """Advance the call, and tell the run's driver if that leaves something to wait for or to do."""
        progress = self.advance(run, just_answered)
        if isinstance(progress, Wait) or (isinstance(progress, Done) and run.kind != RunKind.EXTERNAL):
            queueing.enqueue_if_waiting(run)

    def send(self, before_commit: Callable[[ToolCall], None] = lambda _: None) -> None:
        """Send the attempts and record their results, until the call is settled or waits. Open no transaction.

        `before_commit` is called in the last transaction.
        """
        while self.attempts:
            sent = [tracing.send_traced(attempt) for attempt in self.attempts]
            give_up_at = time.monotonic() + GIVE_UP_AFTER_SECONDS
            while not self._try_to_record(sent, before_commit, give_up_at):
                time.sleep(OUTAGE_PAUSE_SECONDS)

    def _try_to_record(
        self, sent: Sequence[AttemptResult], before_commit: Callable[[ToolCall], None], give_up_at: float
    ) -> bool:
        try:
            with (
                self.turn,
                store.begin_step(self.call.tenant_id, self.call.run_id, self.cache, step=self.call.step) as run,
            ):
                self.call = hot_path.read(ToolCall, self.call.id)
                pipeline.complete(self.make_context(run), sent)
                self.advance_or_hand_over(run, [one.attempt.call_id for one in sent])
                if not self.attempts:
                    before_commit(self.call)
        except Exception as error:
            if not is_outage(error) or time.monotonic() > give_up_at:
                raise
            logger.warning("Could not save the result of %s, and will try again: %s", self.call.id, error)
            return False
        return True
