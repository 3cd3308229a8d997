"""Defers checks that span several resources, such as "no policy names this deleted tool".

A request that changes many resources runs these checks at its end, so that the order of its changes does not matter. A
check raises a DomainError, which rolls the request back.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from retinue.core.context_vars import override

Check = Callable[[], None]

_waiting: ContextVar[list[Check] | None] = ContextVar("deferred checks", default=None)


def check(run: Check) -> None:
    """Run a check now, or at the end of the enclosing `checks_at_end` block."""
    if (waiting := _waiting.get()) is None:
        run()
    else:
        waiting.append(run)


@contextmanager
def collecting() -> Iterator[list[Check]]:
    """Collect the block's checks, which the caller has to run or pass on."""
    waiting: list[Check] = []
    with override(_waiting, waiting):
        yield waiting


@contextmanager
def checks_at_end() -> Iterator[None]:
    with collecting() as waiting:
        yield
    for run in waiting:
        check(run)
