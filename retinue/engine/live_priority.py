"""Puts live runs' transactions before those of trials and batches, since a worker's threads share one interpreter."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

# A transaction can be stuck on a lock, and a busy worker always has a live one, so the wait has this limit.
MAX_WAIT_SECONDS = 1.0
MAX_OPEN_IN_BACKGROUND = 2  # Each uses one of the connections that live runs need.


class LivePriority:
    """A background run's transaction begins when no other transaction is open. A live run's never waits."""

    def __init__(self) -> None:
        self._open = 0
        self._closed = threading.Condition()
        self._background_slots = threading.Semaphore(MAX_OPEN_IN_BACKGROUND)

    @contextmanager
    def around_transaction(self, *, is_background: bool) -> Iterator[None]:
        with self._background_slots if is_background else nullcontext():
            with self._closed:
                self._closed.wait_for(lambda: not (is_background and self._open), MAX_WAIT_SECONDS)
                self._open += 1
            try:
                yield
            finally:
                with self._closed:
                    self._open -= 1
                    self._closed.notify()
