"""Every timer lives in PostgreSQL, and this process watches them. It needs no worker, and many may run."""

import logging
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from retinue.approvals.escalation import escalate_overdue
from retinue.approvals.queue import expire_overdue
from retinue.audit.sealer import seal_everything
from retinue.core.api.idempotency import forget_expired_answers
from retinue.core.outages import is_outage
from retinue.evals.rollouts import roll_back_the_worse
from retinue.evals.running import advance_eval_runs
from retinue.notices.courier import Courier
from retinue.notices.outbox import forget_old_deliveries
from retinue.records.erasure import erase_past_retention
from retinue.records.tenant_deletion import remove_deleted_tenants
from retinue.runs import missing_access, pausing
from retinue.runs.messages import expire_questions
from retinue.runs.schedules import fire_due_schedules
from retinue.runs.sweeping import LeaseGrace, declare_leases_lost, ring_for_due_runs
from retinue.runs.waking import ring, wake_waiting_ancestors
from retinue.server import restoring
from retinue.workspace import indexing

logger = logging.getLogger(__name__)


class Sweeper:
    """Each job has a thread, so that a long one delays no takeover."""

    def __init__(self) -> None:
        self.stop = threading.Event()
        self._grace = LeaseGrace()

    def run(self) -> None:
        seconds_between: dict[Callable[[], None], float] = {
            self._wake_workers: 0.5,
            pausing.release: 1,
            missing_access.resume_granted: 1,
            expire_overdue: 1,
            escalate_overdue: 1,
            seal_everything: 0.5,
            Courier(self.stop).start_due_lanes: 0.5,
            ring: 3,  # So that readiness can tell whether workers listen.
            remove_deleted_tenants: 3,
            expire_questions: 1,
            wake_waiting_ancestors: 1,
            advance_eval_runs: 0.25,
            roll_back_the_worse: 2,
            fire_due_schedules: 1,
            indexing.check_contents: 1,
            indexing.embed_passages: 1,
            indexing.forget_other_embeddings: 600,
            erase_past_retention: 60,
            forget_old_deliveries: 600,
            forget_expired_answers: 600,
        }
        with ThreadPoolExecutor(len(seconds_between)) as threads:
            list(threads.map(self._repeat, seconds_between, seconds_between.values()))

    def _repeat(self, job: Callable[[], None], seconds: float) -> None:
        while not self.stop.is_set():
            try:
                job()
            except Exception as error:
                if is_outage(error):
                    self._grace.note_outage()
                    logger.warning("The database is away: %s", error)
                else:
                    logger.exception("A sweep failed")
            self.stop.wait(seconds)

    def _wake_workers(self) -> None:
        declare_leases_lost(self._grace)
        ring_for_due_runs()


def sweep_until_stopped() -> None:
    if warning := restoring.warning():
        logger.warning(warning)
    sweeper = Sweeper()
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: sweeper.stop.set())
    sweeper.run()
