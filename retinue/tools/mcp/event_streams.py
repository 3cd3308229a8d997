"""Holds the streams of MCP's older SSE transport, on which a server sends all of its responses.

Such a session lasts as long as its stream, so a thread of the process that opened the stream keeps reading it. When
another process makes a request in the session, the response reaches that process through Redis, encrypted.
"""

import queue
import secrets
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

import httpx2

from retinue.core import broker, encryption
from retinue.tools.mcp import protocol
from retinue.tools.mcp.protocol import Message

MAX_STREAMS = 200  # For each tenant in each process. The stream that has been idle longest makes room.
MAX_SILENCE_SECONDS = 900  # The sweeper pings a session more often than this, for as long as its run needs it.
MAX_LIFE_SECONDS = 30 * 86_400
CLOSING_ID = protocol.MAX_REQUEST_ID + 1  # The response to a request with this id ends a stream, in any process.

Opener = Callable[[], AbstractContextManager[tuple[httpx2.Response, Iterator[bytes]]]]
Waiter = Callable[[float], Message | None]

_ENDPOINT = "endpoint"
_streams: dict[str, "Stream"] = {}


def read_events(chunks: Iterator[bytes], max_bytes: int | None = None) -> Iterator[httpx2.ServerSentEvent]:
    headers, request = {"content-type": "text/event-stream"}, httpx2.Request("GET", "/")
    return iter(httpx2.EventSource(httpx2.Response(200, headers=headers, content=chunks, request=request), max_bytes))


def is_event_stream(response: httpx2.Response) -> bool:
    return bool(response.headers.get("content-type", "").lower().startswith("text/event-stream"))


class Stream:
    def __init__(self, tenant_id: str, opener: Opener, max_event_bytes: int) -> None:
        self.name, self.tenant_id, self.used_at = secrets.token_hex(16), tenant_id, time.monotonic()
        self.answer_server: Callable[[Message], None] = lambda request: None
        self.waiting: dict[str, queue.SimpleQueue[Any]] = {_ENDPOINT: queue.SimpleQueue()}
        self._opener, self._max_event_bytes = opener, max_event_bytes
        self._socket: socket.socket | None = None
        self._heard_at = time.monotonic()

    def open(self, seconds: float) -> str | None:
        """Return the URL for requests, or None if the server does not use this transport. Raises httpx2.HTTPError."""
        own = [one for one in list(_streams.values()) if one.tenant_id == self.tenant_id]
        if len(own) >= MAX_STREAMS:
            min(own, key=lambda one: (bool(one.waiting), one.used_at)).close()
        _streams[self.name] = self
        threading.Thread(target=self._read, name="mcp stream", daemon=True).start()
        try:
            endpoint = self.waiting[_ENDPOINT].get(timeout=max(seconds, 0))
        except queue.Empty:
            endpoint = None
        del self.waiting[_ENDPOINT]
        if not isinstance(endpoint, str):
            self.close()
        if isinstance(endpoint, httpx2.HTTPError):
            raise endpoint
        return endpoint if isinstance(endpoint, str) else None

    def close(self) -> None:
        _streams.pop(self.name, None)
        if self._socket:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)  # This ends the thread's read.

    def _read(self) -> None:
        ending: Exception | None = None
        try:
            with self._opener() as (response, chunks):
                if response.is_success and is_event_stream(response):
                    self._socket = response.extensions["network_stream"].get_extra_info("socket")
                    for event in read_events(self._while_needed(chunks), self._max_event_bytes):
                        self._take(event)
        except Exception as error:  # Those who wait are told, and nothing else would see this thread's error.
            ending = error
        _streams.pop(self.name, None)
        for waiter in list(self.waiting.values()):
            waiter.put(ending)

    def _while_needed(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            if self.name not in _streams or time.monotonic() - self._heard_at > MAX_SILENCE_SECONDS:
                return
            yield chunk

    def _take(self, event: httpx2.ServerSentEvent) -> None:
        if event.event == _ENDPOINT and (waiter := self.waiting.get(_ENDPOINT)):
            waiter.put(event.data.strip())
        for message in protocol.parse_messages(event.data):
            if protocol.is_server_request(message):
                self.answer_server(message)
            elif protocol.is_response(message):
                self._heard_at, request_id = time.monotonic(), str(message.get("id"))
                if request_id == str(CLOSING_ID):
                    self.close()
                elif waiter := self.waiting.get(request_id):
                    waiter.put(message)
                else:
                    _relay(_make_key(self.name, request_id), event.data)


def find_local(name: str | None) -> Stream | None:
    return _streams.get(name or "")


@contextmanager
def expecting(name: str, request_id: int, seconds: float) -> Iterator[Waiter]:
    """Yield a function that waits some seconds for a request's response. Send the request inside this block."""
    if not (stream := find_local(name)):
        key = _make_key(name, str(request_id))
        broker.try_redis(lambda redis: redis.set(f"{key}/wanted", "", ex=int(seconds) + 5))
        yield lambda left: _collect(key, left)
        return
    stream.used_at, stream.waiting[str(request_id)] = time.monotonic(), (waiter := queue.SimpleQueue[Any]())

    def wait(left: float) -> Message | None:
        with suppress(queue.Empty):
            message = waiter.get(timeout=max(left, 0) if name in _streams else 0)
            return message if isinstance(message, dict) else None
        return None

    try:
        yield wait
    finally:
        del stream.waiting[str(request_id)]


def _make_key(name: str, request_id: str) -> str:
    return f"retinue-mcp/{name}/{request_id[:20]}"


def _relay(key: str, text: str) -> None:
    if broker.try_redis(lambda redis: redis.delete(f"{key}/wanted")):  # A server cannot fill Redis unasked.
        sealed = encryption.encrypt(text, owner_id=key)
        broker.execute([("RPUSH", key, sealed), ("EXPIRE", key, 60)])


def _collect(key: str, seconds: float) -> Message | None:
    give_up_at = time.monotonic() + seconds
    while time.monotonic() < give_up_at:
        popped: Any = broker.try_redis(lambda redis: redis.blpop([key], timeout=0.5) or ())
        if popped is None:
            time.sleep(0.1)
        elif popped:
            return next(iter(protocol.parse_messages(encryption.decrypt(popped[1].decode(), owner_id=key) or "")), None)
    return None
