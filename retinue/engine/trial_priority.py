"""Gives live runs' transactions priority over trials' in one worker, since all threads share one interpreter."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

# A transaction can be stuck on a lock, and a busy worker always has a live one, so a trial waits only this long.
MAX_WAIT_SECONDS = 1.0
MAX_OPEN_FOR_TRIALS = 2  # Each uses one of the connections that live runs need.


class TrialPriority:
    """A trial's transaction begins when no other transaction is open. A live run's transaction never waits."""

    def __init__(self) -> None:
        self._open = 0
        self._closed = threading.Condition()
        self._trial_slots = threading.Semaphore(MAX_OPEN_FOR_TRIALS)

    @contextmanager
    def around_transaction(self, *, is_trial: bool) -> Iterator[None]:
        with self._trial_slots if is_trial else nullcontext():
            with self._closed:
                self._closed.wait_for(lambda: not (is_trial and self._open), MAX_WAIT_SECONDS)
                self._open += 1
            try:
                yield
            finally:
                with self._closed:
                    self._open -= 1
                    self._closed.notify()
