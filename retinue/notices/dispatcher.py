"""Runs the threads that send due deliveries."""

import logging
import threading

from retinue.core.outages import is_outage
from retinue.core.telemetry import logs
from retinue.notices import outbox

logger = logging.getLogger(__name__)


class DeliveryDispatcher:
    """Gives each busy destination its own thread, so that a slow receiver delays no other, and no worker."""

    def __init__(self, stop: threading.Event) -> None:
        self._stop = stop
        self._busy: set[outbox.Destination] = set()

    def start_due_threads(self) -> None:
        for destination in set(outbox.list_due_destinations()) - self._busy:
            # If the process exits during an attempt, the attempt is made again.
            thread = threading.Thread(target=self._work, args=[destination], name="delivery", daemon=True)
            self._busy.add(destination)
            thread.start()

    def _work(self, destination: outbox.Destination) -> None:
        try:
            while not self._stop.is_set() and outbox.send_next(*destination):
                pass
        except Exception as error:
            with logs.context(tenant_id=destination[0]):
                logger.warning("A delivery was interrupted: %s", logs.describe(error), exc_info=not is_outage(error))
        finally:
            self._busy.discard(destination)
