"""Shares one worker's threads among tenants. A message only says to look: the worker chooses whose run is next."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable
from functools import partial

from retinue.core.outages import is_outage
from retinue.runs import lanes, loop, observing, waking
from retinue.runs.fair_share import share_of
from retinue.runs.lanes import Lane
from retinue.runs.leases import Lease
from retinue.runs.models import Run
from retinue.runs.trial_pace import TrialPace

logger = logging.getLogger(__name__)

# On a full worker, a run that has had this long gives way to a tenant that has less.
TURN_SECONDS = 2.0
LOOK_FOR_OTHERS_EVERY = 0.2


class Slots:
    def __init__(self, count: int) -> None:
        self._count = count
        self._held: Counter[str] = Counter()  # By tenant, trials included.
        self._trials: Counter[str] = Counter()
        self._counting = threading.Lock()
        self._choosing = threading.Lock()
        self._trial_pace = TrialPace(self._may_trials_rest)
        self._served_at: dict[str, float] = {}
        self._looked_at = 0.0

    def work(self, on_looked: Callable[[], None] = lambda: None) -> None:
        """Drive runs in this thread until none may be taken."""
        while True:
            taken = self._take_next()
            on_looked()
            if not taken:
                return
            lane, lease = taken
            around_passes = self._trial_pace.turn if lane.is_for_trials else self._trial_pace.live_commit
            with observing.driving(lease):
                try:
                    should_give_way = partial(self._should_give_way, lane, time.monotonic())
                    loop.drive(lease, should_give_way, around_passes)
                except Run.DoesNotExist:
                    pass  # Its tenant has been removed.
                except Exception:  # Its lease runs out, and a worker tries again.
                    logger.exception("A step of %s failed", lease.run_id)
                finally:
                    self._count_in(lane, -1)

    @property
    def is_full(self) -> bool:
        with self._counting:
            return self._held.total() >= self._count

    def _may_trials_rest(self) -> bool:
        """Not if they have to be handed back, or hold a thread that a live run may need."""
        with self._counting:
            has_room = self._held.total() < self._count and not any(map(self._has_its_share, +self._trials))
        return has_room and not loop.draining.is_set()

    def _take_next(self) -> tuple[Lane, Lease] | None:
        # One at a time, so that each choice knows of the last, and a worker that is short of CPU takes on less.
        with self._choosing:
            waiting = [] if loop.draining.is_set() else self._lanes_in_order()
            for lane in waiting:
                if lease := lanes.take_first(lane):
                    self._served_at[lane.tenant_id] = time.monotonic()
                    self._count_in(lane, 1)
                    break
            else:
                return None
        if sum(one.waiting for one in waiting) > 1:
            waking.ring()
        return lane, lease

    def _lanes_in_order(self) -> list[Lane]:
        def place(lane: Lane) -> tuple[float, ...]:
            return lane.is_for_trials, lane.running, self._served_at.get(lane.tenant_id, 0), lane.precedence

        return sorted(filter(self._has_room_for, lanes.open_lanes()), key=place)

    def _has_room_for(self, lane: Lane) -> bool:
        with self._counting:
            has_room_for_trials = self._trials.total() < max(1, self._count // 5)
            return not self._has_its_share(lane.tenant_id) and (not lane.is_for_trials or has_room_for_trials)

    def _has_its_share(self, tenant_id: str) -> bool:
        return self._held[tenant_id] >= share_of(self._count)

    def _count_in(self, lane: Lane, change: int) -> None:
        with self._counting:
            self._held[lane.tenant_id] += change
            self._trials[lane.tenant_id] += change * lane.is_for_trials

    def _should_give_way(self, own: Lane, since: float) -> bool:
        with self._counting:
            now, is_full = time.monotonic(), self._held.total() >= self._count
            may_be_in_the_way = is_full or (own.is_for_trials and self._has_its_share(own.tenant_id))
            if not may_be_in_the_way or now < max(since + TURN_SECONDS, self._looked_at):
                return False
            self._looked_at, held = now + LOOK_FOR_OTHERS_EVERY, self._held[own.tenant_id]
        try:
            live = [lane for lane in lanes.open_lanes() if not lane.is_for_trials]
        except Exception as error:
            if not is_outage(error):
                raise
            return False
        if own.is_for_trials:
            return any(lane.tenant_id == own.tenant_id or self._has_room_for(lane) for lane in live)
        return any(self._held[lane.tenant_id] < held for lane in live)
