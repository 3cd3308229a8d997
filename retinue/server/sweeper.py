"""The sweeper process, which runs the periodic jobs. Any number of sweepers may run, and none depends on a worker."""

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
from retinue.server.jobs import Job, list_jobs

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.25


class Sweeper:
    """Finds the jobs that have work with one statement, and runs each in its own thread so that none delays another."""

    def __init__(self) -> None:
        self.stop = threading.Event()
        self._grace, self._connection = LeaseGrace(), DedicatedConnection(seconds=10)
        self._due_at = dict.fromkeys(list_jobs(self._grace, self.stop), 0.0)
        with system_scope():
            self._counts = {
                job: job.rows.values("pk").query.sql_with_params() for job in self._due_at if job.rows is not None
            }

    def run(self) -> None:
        with ThreadPoolExecutor(len(self._due_at)) as threads:
            while not self.stop.is_set():
                try:
                    for job in self.find_jobs_with_work():
                        self._due_at[job] = math.inf
                        threads.submit(self._run_job, job)
                except psycopg.Error as error:
                    self._handle_outage(error)
                    self.stop.wait(1)
                self.stop.wait(POLL_SECONDS)

    def find_jobs_with_work(self) -> list[Job]:
        due = [job for job, until in self._due_at.items() if until <= time.monotonic()]
        asked = [job for job in due if job in self._counts]
        # The rows are counted, because for EXISTS the planner may prefer the whole table to a partial index.
        columns = ["clock_timestamp()", *(f"(SELECT count(*) FROM ({self._counts[job][0]}) rows)" for job in asked)]
        parameters = [parameter for job in asked for parameter in self._counts[job][1]]
        [(now, *counts)] = self._connection.fetch(f"SELECT {', '.join(columns)}", parameters)
        self._grace.is_over(now)  # This tells the grace period that the database is still up.
        for job in (job for job, count in zip(asked, counts, strict=True) if not count):
            due.remove(job)
            self._due_at[job] = time.monotonic() + job.interval_seconds - POLL_SECONDS
        return due

    def _run_job(self, job: Job) -> None:
        try:
            job.run()
        except Exception as error:
            if is_outage(error):
                self._handle_outage(error)
            else:
                logger.exception("A sweep failed")
        self._due_at[job] = time.monotonic() + job.interval_seconds

    def _handle_outage(self, error: Exception) -> None:
        self._grace.note_outage()
        logger.warning("The database is unavailable: %s", error)


def sweep_until_stopped() -> None:
    if warning := restoring.get_warning():
        logger.warning(warning)
    sweeper = Sweeper()
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: sweeper.stop.set())
    sweeper.run()
