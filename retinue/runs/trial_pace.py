"""Trials commit one at a time and rest in between, which leaves a worker's connections and cores to its live runs."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

STUCK_AFTER_SECONDS = 1.0
REST_PER_SECOND_WORKED = 9


@dataclass
class _Turn:
    began: float
    seconds: float = 0.0
    is_over: threading.Event = field(default_factory=threading.Event)


class TrialPace:
    def __init__(self, should_rest: Callable[[], bool]) -> None:
        self._should_rest = should_rest
        self._next_in_line = threading.Lock()
        self._last: _Turn | None = None

    @contextmanager
    def turn(self) -> Iterator[None]:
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
        while (left := rested_at - time.monotonic()) > 0 and self._should_rest():
            time.sleep(min(left, 0.05))
