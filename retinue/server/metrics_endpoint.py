"""The `/metrics` endpoint, for the operator's Prometheus."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from django.db import DatabaseError, InterfaceError
from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_GET
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.registry import Collector

from retinue.approvals.models import Approval
from retinue.audit.models import Unsealed
from retinue.core.api.errors import make_error_body
from retinue.core.scope import database_now, system_scope
from retinue.core.telemetry import metrics
from retinue.notices import outbox
from retinue.platform.authentication import get_bearer_token, is_operator_key
from retinue.platform.tenants import find_held_tenants
from retinue.runs.models import IN_QUEUE, CallStatus, Run, ToolCall
from retinue.server import health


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
    """Yield the gauges that come from the database. Each reads a partial index, so finished work costs nothing."""
    now = database_now()

    def get_age(oldest: datetime | None) -> float:
        return max(0, (now - (oldest or now)).total_seconds())

    due = (
        Run.objects.filter(IN_QUEUE, due_at__lte=now).values_list("tenant_id").annotate(Count("due_at"), Min("due_at"))
    )
    leased = Run.objects.filter(is_leased=True, is_lease_lost=False)
    running = leased.values_list("tenant_id").annotate(Count("tenant_id"))
    yield _as_gauge("tenant", "retinue_runs_running", "Runs that have a worker.", dict(running))
    yield _as_gauge(
        "tenant", "retinue_runs_due", "Runs that wait for a worker.", {tenant: count for tenant, count, _ in due}
    )
    waits = {tenant: get_age(oldest) for tenant, _, oldest in due}
    yield _as_gauge("tenant", "retinue_runs_due_seconds", "The longest current wait for a worker.", waits)
    unsealed = Unsealed.objects.aggregate(oldest=Min("created_at"))["oldest"]
    yield GaugeMetricFamily("retinue_unsealed_seconds", "The age of the oldest unsealed event.", get_age(unsealed))
    for name, help, rows in (
        ("approvals_pending", "Calls that wait for a reviewer.", Approval.objects.filter(status="pending")),
        (
            "outcomes_unknown",
            "Writes with no clear response.",
            ToolCall.objects.filter(status=CallStatus.OUTCOME_UNKNOWN),
        ),
        ("deliveries_due", "Webhooks and notices that are due.", outbox.find_due_deliveries()),
        ("tenants_held", "Tenants that are held after a restore.", find_held_tenants().filter(deleted_at=None)),
    ):
        yield GaugeMetricFamily(f"retinue_{name}", help, rows.count())


def _as_gauge(label: str, name: str, help: str, values: dict[str, float]) -> Metric:
    family = GaugeMetricFamily(name, help, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
