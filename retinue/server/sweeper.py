"""Watches the timers in PostgreSQL. Any number of sweepers may run, and none depends on a worker."""

import logging
import math
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psycopg

from retinue.core.outages import is_outage
from retinue.core.scope import DedicatedConnection, system_scope
from retinue.engine.sweeping import LeaseGrace
from retinue.server import restoring
from retinue.server.jobs import Job, all_jobs

logger = logging.getLogger(__name__)

LOOK_EVERY_SECONDS = 0.25


class Sweeper:
    """One statement says which jobs have work. Each then gets a thread, so that a long one delays no takeover."""

    def __init__(self) -> None:
        self.stop = threading.Event()
        self._grace, self._line = LeaseGrace(), DedicatedConnection(seconds=10)
        self._rests_until = dict.fromkeys(all_jobs(self._grace, self.stop), 0.0)
        with system_scope():
            self._counts = {
                job: job.rows.values("pk").query.sql_with_params() for job in self._rests_until if job.rows is not None
            }

    def run(self) -> None:
        with ThreadPoolExecutor(len(self._rests_until)) as threads:
            while not self.stop.is_set():
                try:
                    for job in self.jobs_with_work():
                        self._rests_until[job] = math.inf
                        threads.submit(self._do, job)
                except psycopg.Error as error:
                    self._note_outage(error)
                    self.stop.wait(1)
                self.stop.wait(LOOK_EVERY_SECONDS)

    def jobs_with_work(self) -> list[Job]:
        rested = [job for job, until in self._rests_until.items() if until <= time.monotonic()]
        asked = [job for job in rested if job in self._counts]
        # Counted, since for EXISTS the planner may prefer the whole table to a partial index.
        columns = ["clock_timestamp()", *(f"(SELECT count(*) FROM ({self._counts[job][0]}) rows)" for job in asked)]
        parameters = [parameter for job in asked for parameter in self._counts[job][1]]
        [(now, *counts)] = self._line.fetch(f"SELECT {', '.join(columns)}", parameters)
        self._grace.is_over(now)  # It has to see that the database has stayed up.
        for job in (job for job, count in zip(asked, counts, strict=True) if not count):
            rested.remove(job)
            self._rests_until[job] = time.monotonic() + job.rest_seconds - LOOK_EVERY_SECONDS
        return rested

    def _do(self, job: Job) -> None:
        try:
            job.do()
        except Exception as error:
            if is_outage(error):
                self._note_outage(error)
            else:
                logger.exception("A sweep failed")
        self._rests_until[job] = time.monotonic() + job.rest_seconds

    def _note_outage(self, error: Exception) -> None:
        self._grace.note_outage()
        logger.warning("The database is away: %s", error)


def sweep_until_stopped() -> None:
    if warning := restoring.warning():
        logger.warning(warning)
    sweeper = Sweeper()
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: sweeper.stop.set())
    sweeper.run()
