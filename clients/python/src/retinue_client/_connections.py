"""Keeps the HTTP clients that hold a Retinue client's connections."""

import asyncio
from collections.abc import Mapping
from typing import Any

import httpx2

# Each wait holds a connection, so a limit on connections would make other requests wait too.
_DEFAULTS: dict[str, Any] = {"limits": httpx2.Limits(max_connections=None, max_keepalive_connections=20)}


class Connections:
    def __init__(self, options: Mapping[str, Any]) -> None:
        self.client = httpx2.Client(**_DEFAULTS | dict(options))


class AsyncConnections:
    """A connection works only on the event loop that opened it, and a client made on import can meet several loops."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self._options = _DEFAULTS | dict(options)
        self._by_loop: dict[asyncio.AbstractEventLoop, httpx2.AsyncClient] = {}

    @property
    def client(self) -> httpx2.AsyncClient:
        if (client := self._by_loop.get(loop := asyncio.get_running_loop())) is None:
            client = httpx2.AsyncClient(**self._options)
            self._by_loop = {one: kept for one, kept in self._by_loop.items() if not one.is_closed()} | {loop: client}
        return client
