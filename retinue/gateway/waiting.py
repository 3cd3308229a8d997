"""Runs the gateway's transactions from the event loop, and waits between them with no thread and no connection."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from django.utils import timezone

from retinue.core import pubsub
from retinue.platform.models import ApiKey

POLL_SECONDS = 10  # In case a signal is lost.
TRANSACTIONS_AT_ONCE = 4  # For each tenant in each process, so that a crowd of requests needs no crowd of threads.

_Value = TypeVar("_Value")

_threads = ThreadPoolExecutor(1000, "gateway")  # A thread is started only when none is idle.
_slots: WeakValueDictionary[tuple[Any, str], asyncio.Semaphore] = WeakValueDictionary()


def in_thread(function: Callable[..., _Value], *arguments: Any) -> "asyncio.Future[_Value]":
    return asyncio.get_running_loop().run_in_executor(_threads, copy_context().run, function, *arguments)


async def in_turn(tenant_id: str, function: Callable[..., _Value], *arguments: Any) -> _Value:
    """Call a function that opens short transactions, once the tenant has room for it."""
    slots = _slots.setdefault((asyncio.get_running_loop(), tenant_id), asyncio.Semaphore(TRANSACTIONS_AT_ONCE))
    async with slots:
        return await in_thread(function, *arguments)


async def wait_for(
    look: Callable[[bool], Awaitable[_Value | None]], key: ApiKey, topics: Collection[str], seconds: float
) -> _Value:
    """Return the first value that `look` gives, asking it after each signal. `look(True)` must give a value.

    `look` must also check the key, since it is asked when the key is revoked and when the key expires.
    """
    give_up_at = time.monotonic() + seconds
    if (found := await look(seconds <= 0)) is not None:
        return found
    async with pubsub.get_listeners(asyncio.get_running_loop()).listen(*topics, key.member_id) as signals:
        while True:
            expires_in = (key.expires_at - timezone.now()).total_seconds() if key.expires_at else POLL_SECONDS
            with suppress(TimeoutError):  # The first signal comes as soon as no later one can be missed.
                async with asyncio.timeout(min(give_up_at - time.monotonic(), POLL_SECONDS, max(expires_in, 0.1))):
                    await signals.get()
            while not signals.empty():
                signals.get_nowait()
            if (found := await look(time.monotonic() >= give_up_at)) is not None:
                return found
