import logging
import os
import socket
import warnings
from typing import Any

from celery import signals
from celery.exceptions import CPendingDeprecationWarning, SecurityWarning
from django.conf import settings

from retinue.core.outages import is_outage
from retinue.runs import loop
from retinue.runs.models import Run
from retinue.runs.waking import DRIVE_TASK
from retinue.server import health
from retinue.server.celery import CANARY_TASK, app

logger = logging.getLogger(__name__)


@app.task(name=DRIVE_TASK)
def drive_run(tenant_id: str, run_id: str, lost_lease: int | None = None) -> None:
    health.note_worker_seen()
    try:
        loop.drive(tenant_id, run_id, lost_lease)
    except Run.DoesNotExist:
        pass  # Its tenant has been removed.
    except Exception as error:
        if not is_outage(error):
            raise
        logger.warning("Could not take %s, which the sweeper will announce again: %s", run_id, error)


@app.task(name=CANARY_TASK)
def canary() -> None:
    health.note_worker_seen()


def _drain(**_: Any) -> None:
    loop.draining.set()


def _keep_our_logging(**_: Any) -> None:
    """Celery leaves logging alone when anything listens for this."""


def work() -> None:
    signals.worker_shutting_down.connect(_drain)
    signals.setup_logging.connect(_keep_our_logging)
    warnings.filterwarnings("ignore", category=SecurityWarning)  # About root and pickle; messages are JSON.
    warnings.filterwarnings("ignore", category=CPendingDeprecationWarning)  # About late acknowledgement, unused here.
    app.worker_main(
        [
            *("--quiet", "worker", "--pool=threads", f"--concurrency={settings.RETINUE_WORKER_THREADS}"),
            *("--without-gossip", "--without-mingle", "--without-heartbeat"),
            f"--hostname={os.getpid()}@{socket.gethostname()}",
        ]
    )
