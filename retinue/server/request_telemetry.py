"""Gives each HTTP request an id, a trace span, a latency metric and a log line."""

import logging
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from http import HTTPMethod
from typing import Any

from django.urls import ResolverMatch
from opentelemetry.trace import SpanKind

from retinue.core.ids import new_id
from retinue.core.telemetry import logs, metrics, traces

logger = logging.getLogger("retinue.requests")

_ID_HEADER = b"x-request-id"
_CLIENT_CLOSED = 499  # The client left before the response.


@contextmanager
def observed(scope: Any, send: Any) -> Iterator[Any]:
    """Observe a request, and yield the `send` to use. Only the route is recorded: a path or query may hold a secret."""
    headers, began = dict(scope["headers"]), time.monotonic()
    method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "_OTHER"
    given = headers.get(_ID_HEADER, b"")
    request_id = given.decode() if re.fullmatch(rb"[\w.-]{1,64}", given) else new_id("req")
    status, seconds = _CLIENT_CLOSED, 0.0

    async def send_with_id(message: Any) -> None:
        nonlocal status, seconds
        if message["type"] == "http.response.start":
            status, seconds = message["status"], time.monotonic() - began
            message = {**message, "headers": [*message["headers"], (_ID_HEADER, request_id.encode())]}
        await send(message)

    with (
        logs.context(request_id=request_id) as facts,
        traces.span(method, {}, SpanKind.SERVER, parent=headers.get(b"traceparent", b"").decode("latin-1")) as span,
    ):
        if run := re.match("/(?:v1|console)/runs/(run_[0-9a-f]{32})", scope["path"]):
            logs.add_context(run_id=run[1])
        try:
            yield send_with_id
        finally:
            route, seconds = str(facts.get("route", "other")), seconds or time.monotonic() - began
            span.update_name(f"{method} {route}")
            span.set_attributes({f"retinue.{name}": str(facts[name]) for name in facts if name.endswith("_id")})
            span.set_attributes(
                {"http.request.method": method, "http.route": route, "http.response.status_code": status}
            )
            if status >= 500:
                traces.fail(span, str(status))
            metrics.REQUESTS.observe(seconds, method, route, str(status))
            logs.add_context(method=method, status=status, milliseconds=round(seconds * 1000, 1))
            logger.info("%s %s %s", method, route, status)


def record_route(match: ResolverMatch | None) -> None:
    if match:
        logs.add_context(route=_format_route(match.route))


@cache
def _format_route(pattern: str) -> str:
    return "/" + re.sub(r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>", r"{\1\2}", pattern).strip("^$")
