"""Trials commit one at a time and rest in between, which leaves a worker's connections and cores to its live runs."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

STUCK_AFTER_SECONDS = 1.0
MAX_OPEN_TURNS = 2  # One that is stuck is passed, but keeps its connection.
REST_PER_SECOND_WORKED = 9
QUIET_AFTER_SECONDS = 2.0  # A live run that only waits needs no cores.


@dataclass
class _Turn:
    began: float
    seconds: float = 0.0
    is_over: threading.Event = field(default_factory=threading.Event)


class TrialPace:
    def __init__(self, may_rest: Callable[[], bool]) -> None:
        self._may_rest = may_rest
        self._open_turns = threading.Semaphore(MAX_OPEN_TURNS)
        self._next_in_line = threading.Lock()
        self._last: _Turn | None = None
        self._live_at = -math.inf

    @contextmanager
    def live_commit(self) -> Iterator[None]:
        self._live_at = time.monotonic()
        yield

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._open_turns:
            with self._next_in_line:
                if self._last:
                    self._wait_behind(self._last)
                turn = self._last = _Turn(time.monotonic())
            try:
                yield
            finally:
                turn.seconds = time.monotonic() - turn.began
                turn.is_over.set()

    def _wait_behind(self, last: _Turn) -> None:
        if not last.is_over.wait(last.began + STUCK_AFTER_SECONDS - time.monotonic()):
            return
        rested_at = last.began + last.seconds + min(last.seconds, STUCK_AFTER_SECONDS) * REST_PER_SECOND_WORKED
        while (left := min(rested_at, self._live_at + QUIET_AFTER_SECONDS) - time.monotonic()) > 0 and self._may_rest():
            time.sleep(min(left, 0.05))
