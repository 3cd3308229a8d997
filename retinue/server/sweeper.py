"""Every timer lives in PostgreSQL, and this process watches them. It needs no worker, and many may run."""

import logging
import signal
import threading
import time
from collections.abc import Callable

from kombu.exceptions import OperationalError as BrokerError
from redis import RedisError

from retinue.approvals.queue import expire_overdue
from retinue.core.api.idempotency import forget_expired_answers
from retinue.core.outages import is_outage
from retinue.core.pubsub import redis_client
from retinue.runs import pausing
from retinue.runs.sweeping import LeaseGrace, announce_due_runs
from retinue.server.celery import CANARY_TASK, QUEUE, app

logger = logging.getLogger(__name__)

TICK_SECONDS = 0.5


class Sweeper:
    def __init__(self) -> None:
        self._grace = LeaseGrace()
        self._next_turn: dict[Callable[[], None], float] = {}
        self._seconds_between = {
            self._announce: 0,
            pausing.release_all: 1,
            expire_overdue: 2,
            self._send_canary: 3,
            forget_expired_answers: 600,
        }

    def sweep(self) -> None:
        for job, seconds in self._seconds_between.items():
            if time.monotonic() >= self._next_turn.get(job, 0):
                self._next_turn[job] = time.monotonic() + seconds
                self._try(job)

    def _try(self, job: Callable[[], None]) -> None:
        try:
            job()
        except (RedisError, BrokerError) as error:
            logger.warning("The broker is away: %s", error)
        except Exception as error:  # The other timers must still be served.
            if is_outage(error):
                self._grace.note_outage()
                logger.warning("The database is away: %s", error)
            else:
                logger.exception("A sweep failed")

    def _announce(self) -> None:
        announce_due_runs(queue_is_empty=not redis_client().llen(QUEUE), may_take_over=self._grace.is_over)

    def _send_canary(self) -> None:
        if not redis_client().llen(QUEUE):
            app.send_task(CANARY_TASK, retry=False)


def sweep_until_stopped() -> None:
    stop = threading.Event()
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: stop.set())
    sweeper = Sweeper()
    while not stop.is_set():
        sweeper.sweep()
        stop.wait(TICK_SECONDS)
