"""The one HTTP client for addresses that tenants choose.

It connects only to an address that it has checked, follows no redirect, keeps no cookie, uses no proxy but
RETINUE_OUTBOUND_PROXY, and bounds the time and size of a whole exchange.
"""

import socket
import ssl
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import cache
from ipaddress import ip_address
from typing import Any

import httpcore2
import httpx2
from django.conf import settings

from retinue.core import json_size, outbound_proxy
from retinue.core.addresses import Networks, explain_refused_address, is_permitted
from retinue.core.context_vars import override
from retinue.core.retry_after import parse_retry_after

CONNECT_SECONDS = 10
USER_AGENT = "Retinue"

# These errors prove that the request was not sent.
NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)

_deadline: ContextVar[float] = ContextVar("outbound_deadline")
_uses_tls: ContextVar[bool] = ContextVar("outbound_uses_tls")


class AddressRefused(httpx2.ConnectError):
    pass


class ReplyTooLarge(httpx2.ReadError):
    pass


@contextmanager
def client(
    allowed: Networks, *, seconds: float, max_bytes: int, reuse: bool = True, is_json: bool = False
) -> Iterator[httpx2.Client]:
    """Yield a client for one exchange, which must finish within `seconds`.

    Pass `reuse=False` for a request that cannot be repeated: the server may close a kept-alive connection, and then
    nobody knows whether the request arrived. Pass `is_json` if a library will parse the reply, to limit its values.
    """
    with guarded_transport(allowed, seconds, max_bytes, reuse, is_json) as transport:
        yield httpx2.Client(
            transport=transport,
            timeout=httpx2.Timeout(seconds, connect=CONNECT_SECONDS),
            follow_redirects=False,
            trust_env=False,
        )


@contextmanager
def stream(
    request: httpx2.Request,
    allowed: Networks,
    *,
    seconds: float,
    max_bytes: int,
    reuse: bool = True,
    is_json: bool = False,
    silence_seconds: float | None = None,
    header_seconds: float | None = None,
) -> Iterator[tuple[httpx2.Response, Iterator[bytes]]]:
    """Send one request under the guards of `client`, without the cost of a client. Yields the reply and its body."""
    request.extensions["timeout"] = {"connect": CONNECT_SECONDS, "read": silence_seconds, "write": silence_seconds}
    began = time.monotonic()
    # Trying each of a name's addresses counts as silence too.
    with override(_deadline, began + min(seconds, header_seconds or silence_seconds or seconds)):
        response = _send(_get_pool(allowed, reuse), request)
    with override(_deadline, began + seconds), closing(response):
        yield response, iter(_BoundedBody(response, max_bytes, is_json))


def get_retry_after(response: httpx2.Response) -> float:
    """Return the seconds that a reply's `Retry-After` asks us to wait, or 0."""
    return parse_retry_after(response.headers.get("retry-after")) or 0


def resolve(host: str, port: int) -> list[str]:
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in found]


def connect(address: str, port: int, timeout: float) -> httpcore2.NetworkStream:
    return httpcore2.SyncBackend().connect_tcp(address, port, timeout)


@contextmanager
def guarded_transport(
    allowed: Networks, seconds: float, max_bytes: int, reuse: bool, is_json: bool = False
) -> Iterator[httpx2.BaseTransport]:
    with override(_deadline, time.monotonic() + seconds):
        yield _BoundedTransport(_get_pool(allowed, reuse), max_bytes, is_json)


def _send(pool: httpx2.HTTPTransport, request: httpx2.Request) -> httpx2.Response:
    with override(_uses_tls, request.url.scheme == "https"):
        return pool.handle_request(request)


@cache
def _get_pool(allowed: Networks, reuse: bool) -> httpx2.HTTPTransport:
    # Each set of networks has its own pool, so no tenant inherits a connection that it may not open.
    transport = httpx2.HTTPTransport(verify=_get_tls_context(), trust_env=False)
    # httpx2 has no argument for the network backend, so this sets its private `_pool`. If that stops working,
    # `test_a_kept_connection_is_not_lent_to_a_tenant_that_may_not_open_it` fails.
    transport._pool = httpcore2.ConnectionPool(
        ssl_context=_get_tls_context(),
        max_connections=None,
        max_keepalive_connections=100 if reuse else 0,
        keepalive_expiry=4,
        network_backend=_GuardedNetwork(allowed),
    )
    return transport


@cache
def _get_tls_context() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


def _get_time_left(at_most: float | None, timeout_error: type[Exception]) -> float:
    left = _deadline.get() - time.monotonic()
    if left <= 0:
        raise timeout_error("timed out")
    return min(left, at_most or left)


class _GuardedNetwork(httpcore2.NetworkBackend):
    def __init__(self, allowed: Networks) -> None:
        self.allowed = allowed

    def connect_tcp(
        self, host: str, port: int, timeout: float | None = None, *_: Any, **__: Any
    ) -> httpcore2.NetworkStream:
        proxy = outbound_proxy.get_proxy(host)
        # Most proxies allow hosts by name. If the proxy then finds another address than we did, only the certificate
        # check stops the request. So without TLS, the proxy gets our address.
        is_by_name = proxy and _uses_tls.get()
        try:
            addresses = resolve(host, port)
        except (OSError, UnicodeError) as error:
            if not (is_by_name and settings.RETINUE_PROXY_RESOLVES_NAMES):
                hint = ". If only the proxy knows it, the operator can set RETINUE_PROXY_RESOLVES_NAMES"
                raise httpcore2.ConnectError(f"the name {host} does not resolve{hint if is_by_name else ''}") from error
            addresses = []
        permitted = [address for address in addresses if is_permitted(ip_address(address), self.allowed)]
        if addresses and (not permitted or (is_by_name and permitted != addresses)):
            raise AddressRefused(explain_refused_address(host))
        if not proxy:
            return _connect_to_first(permitted, port, timeout)
        try:
            to_proxy = _connect_to_first(resolve(*proxy.address), proxy.address[1], timeout)
        except (OSError, httpcore2.ConnectError, httpcore2.ConnectTimeout) as error:
            raise httpcore2.ConnectError(f"the operator's outbound proxy cannot be reached: {error}") from error
        return proxy.open_tunnel(to_proxy, host if is_by_name else permitted[0], port, timeout)


def _connect_to_first(addresses: list[str], port: int, timeout: float | None) -> httpcore2.NetworkStream:
    failure: Exception = httpcore2.ConnectError("the name has no address")
    for address in addresses:
        try:
            return _TimedStream(connect(address, port, _get_time_left(timeout, httpcore2.ConnectTimeout)))
        except (httpcore2.ConnectError, httpcore2.ConnectTimeout) as error:
            failure = error
    raise failure


class _TimedStream(httpcore2.NetworkStream):
    """A stream that holds each read and write to the exchange's deadline, so that a slow reply cannot outlast it."""

    def __init__(self, stream: httpcore2.NetworkStream) -> None:
        self.stream = stream

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self.stream.read(max_bytes, _get_time_left(timeout, httpcore2.ReadTimeout))

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        for start in range(0, len(buffer), 16384):
            self.stream.write(buffer[start : start + 16384], _get_time_left(timeout, httpcore2.WriteTimeout))

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore2.NetworkStream:
        left = _get_time_left(timeout, httpcore2.ConnectTimeout)
        return _TimedStream(self.stream.start_tls(ssl_context, server_hostname, left))

    def close(self) -> None:
        self.stream.close()

    def get_extra_info(self, info: str) -> Any:
        return self.stream.get_extra_info(info)


class _BoundedTransport(httpx2.BaseTransport):
    def __init__(self, pool: httpx2.HTTPTransport, max_bytes: int, is_json: bool) -> None:
        self.pool = pool
        self.is_json = is_json
        self.max_bytes = max_bytes

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        response = _send(self.pool, request)
        # The body is passed on decompressed. Dropping `location` keeps libraries from parsing or following it.
        dropped = (b"content-encoding", b"content-length", b"location")
        headers = [(name, value) for name, value in response.headers.raw if name.lower() not in dropped]
        body = _BoundedBody(response, self.max_bytes, self.is_json)
        return httpx2.Response(response.status_code, headers=headers, stream=body)


class _BoundedBody(httpx2.SyncByteStream):
    def __init__(self, response: httpx2.Response, max_bytes: int, is_json: bool) -> None:
        self.response = response
        self.is_json = is_json
        self.max_bytes = max_bytes

    def __iter__(self) -> Iterator[bytes]:
        bytes_left = self.max_bytes
        chunks = self.response.iter_bytes()
        for chunk in self._count_values(chunks) if self.is_json else chunks:
            yield chunk[:bytes_left]
            bytes_left -= len(chunk)
            if bytes_left < 0:
                raise ReplyTooLarge(f"the reply is larger than {self.max_bytes:,} bytes")

    def _count_values(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        counter = json_size.ValueCounter()
        content_type = self.response.headers.get("content-type", "")
        is_stream = self.response.is_success and content_type.startswith("text/event-stream")
        for chunk in chunks:
            counter.feed(chunk)
            if counter.values > json_size.MAX_VALUES:
                raise ReplyTooLarge(f"the reply holds more than {json_size.MAX_VALUES:,} keys and values")
            if is_stream and (b"\n\n" in chunk or b"\n\r\n" in chunk):
                counter.values = 0  # Each event is parsed separately, and a long answer has very many events.
            yield chunk

    def close(self) -> None:
        self.response.close()
