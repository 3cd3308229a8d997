import logging
import threading

from retinue.core.outages import is_outage
from retinue.core.telemetry import logs
from retinue.notices import outbox

logger = logging.getLogger(__name__)


class DeliveryDispatcher:
    """Each lane that has work gets a thread, so a slow receiver delays only itself. No worker is involved."""

    def __init__(self, stop: threading.Event) -> None:
        self._stop = stop
        self._busy: set[outbox.Lane] = set()

    def start_due_lanes(self) -> None:
        for lane in set(outbox.due_lanes()) - self._busy:
            # An attempt that is cut short by the process's end is made again.
            thread = threading.Thread(target=self._work, args=[lane], name="courier", daemon=True)
            self._busy.add(lane)
            thread.start()

    def _work(self, lane: outbox.Lane) -> None:
        try:
            while not self._stop.is_set() and outbox.send_next(*lane):
                pass
        except Exception as error:
            with logs.about(tenant_id=lane[0]):
                logger.warning("A delivery broke off: %s", logs.describe(error), exc_info=not is_outage(error))
        finally:
            self._busy.discard(lane)
