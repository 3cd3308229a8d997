"""The `/metrics` endpoint, for the operator's Prometheus."""

from collections.abc import Iterator
from contextlib import suppress

from django.db import DatabaseError, InterfaceError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_GET
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.registry import Collector

from retinue.core.api.errors import make_error_body
from retinue.core.scope import system_scope
from retinue.core.telemetry import metrics
from retinue.platform.authentication import get_bearer_token, is_operator_key
from retinue.server import health, installation


@require_GET
def serve(request: HttpRequest) -> HttpResponse:
    if not is_operator_key(get_bearer_token(request)):
        error = make_error_body("not_authenticated", "Send the operator's key, as `Authorization: Bearer KEY`.")
        return JsonResponse(error, status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(_Installation()), CONTENT_TYPE_PLAIN_0_0_4)


class _Installation(Collector):
    def collect(self) -> Iterator[Metric]:
        parts = health.check_parts()
        yield _as_gauge(
            "part", "retinue_up", "1 if the part is up, or else 0.", {name: int(is_up) for name, is_up in parts.items()}
        )
        state = []
        if parts["database"]:
            with suppress(DatabaseError, InterfaceError), system_scope():
                state = list(_read_gauges())
        yield from state
        yield from metrics.collect_all()


def _read_gauges() -> Iterator[Metric]:
    busy = installation.list_busy_tenants()
    for name in ("runs_running", "runs_due", "runs_due_seconds"):
        help = str(installation.TenantLoadSerializer().fields[name].help_text)
        yield _as_gauge("tenant", f"retinue_{name}", help, {load["tenant"]: load[name] for load in busy})
    for name, value in installation.read_backlog().items():
        yield GaugeMetricFamily(f"retinue_{name}", str(installation.BacklogSerializer().fields[name].help_text), value)


def _as_gauge(label: str, name: str, help: str, values: dict[str, float]) -> Metric:
    family = GaugeMetricFamily(name, help, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
