"""The worker process, which drives due runs in Celery's threads."""

import gc
import logging
import os
import socket
import threading
import warnings
from typing import Any

from celery import signals
from celery.exceptions import CPendingDeprecationWarning, SecurityWarning
from click import ClickException
from django.conf import settings
from django.db import connection

from retinue.core.outages import is_outage
from retinue.core.telemetry import logs
from retinue.engine import runner
from retinue.engine.queueing import WORK_TASK
from retinue.engine.scheduler import Scheduler
from retinue.server import health, startup
from retinue.server.celery import app

logger = logging.getLogger(__name__)

_scheduler = Scheduler(settings.RETINUE_WORKER_THREADS)


@app.task(name=WORK_TASK)
def drive_due_runs() -> None:
    try:
        _scheduler.work(on_queues_checked=health.record_worker_seen)
    except Exception as error:
        logger.warning(
            "Could not look for runs, and will try again: %s", logs.describe(error), exc_info=not is_outage(error)
        )


def _report_while_full() -> None:
    """Report the worker as present while all of its threads are busy, because it then looks for no runs."""
    while not runner.draining.wait(health.REPORT_EVERY_SECONDS):
        if _scheduler.is_full:
            health.record_worker_seen()


def _keep_our_logging(**_: Any) -> None:
    """Do nothing. Celery leaves logging alone if anything listens for its `setup_logging` signal."""


def work() -> None:
    pool: Any = connection.pool  # type: ignore[attr-defined]
    pool.resize(pool.min_size, max(1, pool.max_size - 1))  # The heartbeat has the other connection.
    signals.worker_shutting_down.connect(lambda **_: runner.draining.set(), weak=False)
    signals.setup_logging.connect(_keep_our_logging)
    warnings.filterwarnings("ignore", category=SecurityWarning)  # This warns of root and pickle, but messages are JSON.
    warnings.filterwarnings("ignore", category=CPendingDeprecationWarning)  # This concerns late acks, which are off.
    threading.Thread(target=_report_while_full, name="readiness", daemon=True).start()
    gc.freeze()  # Imported objects stay for good, so the garbage collector can skip them.
    app.worker_main(
        [
            *("--quiet", "worker", "--pool=threads", f"--concurrency={settings.RETINUE_WORKER_THREADS}"),
            *("--without-gossip", "--without-mingle", "--without-heartbeat"),
            f"--hostname={os.getpid()}@{socket.gethostname()}",
        ]
    )
    if not runner.draining.is_set():  # Celery ends with status 0 after an error that it cannot recover from.
        startup.check_redis()
        raise ClickException("The worker stopped without being asked to. The log above says why.")
