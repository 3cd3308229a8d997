"""OpenTelemetry spans. The provider is not the global one, so no library adds spans that hold content."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from opentelemetry import trace
from opentelemetry.trace import Span, SpanKind, StatusCode
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from retinue.core import jsontext
from retinue.core.telemetry import logs

MAX_CONTENT_CHARACTERS = 20_000

_w3c = TraceContextTextMapPropagator()
_tracer: trace.Tracer | None = None


def start(role: str) -> None:
    """Start exporting over OTLP, if the standard environment variables name an endpoint."""
    global _tracer
    if not any(os.environ.get(f"OTEL_EXPORTER_OTLP_{name}") for name in ("ENDPOINT", "TRACES_ENDPOINT")):
        return
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    name = os.environ.get("OTEL_SERVICE_NAME") or f"retinue-{role}"
    provider = TracerProvider(resource=Resource.create({"service.name": name}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    _tracer = provider.get_tracer("retinue")


@contextmanager
def span(
    name: str, attributes: Mapping[str, Any], kind: SpanKind = SpanKind.INTERNAL, *, parent: str | None = None
) -> Iterator[Span]:
    """Trace the block as a span. `parent` is a W3C traceparent from another process."""
    if _tracer is None:
        yield trace.INVALID_SPAN
        return
    context = _w3c.extract({"traceparent": parent}) if parent else None
    # Exceptions are not recorded, because their messages may quote a tenant's data.
    with _tracer.start_as_current_span(
        name, context, kind, attributes, record_exception=False, set_status_on_exception=False
    ) as current:
        logs.add_context(trace_id=f"{current.get_span_context().trace_id:032x}")
        try:
            yield current
        except Exception as error:
            fail(current, type(error).__name__)
            raise


def fail(span: Span, kind: str) -> None:
    span.set_attribute("error.type", kind)
    span.set_status(StatusCode.ERROR)


def add_content(span: Span, name: str, value: Any) -> None:
    if settings.RETINUE_TRACE_CONTENT and span.is_recording():
        span.set_attribute(name, jsontext.dumps(jsontext.clean(value))[:MAX_CONTENT_CHARACTERS])


def get_traceparent() -> str | None:
    carrier: dict[str, str] = {}
    _w3c.inject(carrier)
    return carrier.get("traceparent")
