"""The state of the whole installation, for `/metrics` and for the operator's health route."""

from datetime import datetime
from typing import Any

from django.db.models import Count, Min
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.approvals.models import Approval
from retinue.audit.models import Unsealed
from retinue.core.actors import OPERATOR
from retinue.core.api.serializers import StrictSerializer
from retinue.core.api.views import ApiView
from retinue.core.scope import database_now
from retinue.notices import outbox
from retinue.platform.models import Tenant
from retinue.platform.tenants import find_held_tenants
from retinue.runs.models import IN_QUEUE, CallStatus, Run, ToolCall
from retinue.server import health


class TenantLoadSerializer(StrictSerializer):
    tenant = serializers.CharField(help_text="The tenant's id.")
    slug = serializers.CharField()
    runs_running = serializers.IntegerField(help_text="Runs that have a worker.")
    runs_due = serializers.IntegerField(help_text="Runs that wait for a worker.")
    runs_due_seconds = serializers.FloatField(help_text="The longest current wait for a worker.")


class BacklogSerializer(StrictSerializer):
    unsealed_seconds = serializers.FloatField(help_text="The age of the oldest unsealed event.")
    approvals_pending = serializers.IntegerField(help_text="Calls that wait for a reviewer.")
    outcomes_unknown = serializers.IntegerField(help_text="Writes with no clear response.")
    deliveries_due = serializers.IntegerField(help_text="Webhooks and notices that are due.")
    tenants_held = serializers.IntegerField(help_text="Tenants that are held after a restore.")


class HealthSerializer(BacklogSerializer):
    broker = serializers.BooleanField(help_text="True if Redis answers.")
    worker = serializers.BooleanField(help_text="True if a worker has looked for runs in the last 15 seconds.")
    busy_tenants = TenantLoadSerializer(many=True, help_text="The tenants with runs under way, longest wait first.")


class HealthView(ApiView[Tenant]):
    roles = {"retrieve": OPERATOR.roles}
    serializer_class = HealthSerializer

    def retrieve(self, request: Request) -> Response:
        """Get the installation's health: whether workers are up, what is waiting, and which tenants are busy."""
        self.query(StrictSerializer)
        with self.outside_scope(only_reply_follows=True):
            parts = health.check_parts()
        return self.reply({**parts, **read_backlog(), "busy_tenants": list_busy_tenants()})


def list_busy_tenants() -> list[dict[str, Any]]:
    """Like `read_backlog`, this reads only partial indexes, so finished work costs nothing."""
    queued = Run.objects.filter(IN_QUEUE, due_at__lte=database_now()).values_list("tenant_id")
    due = {tenant: (count, oldest) for tenant, count, oldest in queued.annotate(Count("due_at"), Min("due_at"))}
    leased = Run.objects.filter(is_leased=True, is_lease_lost=False).values_list("tenant_id")
    running = dict(leased.annotate(Count("tenant_id")))
    loads = []
    for tenant, slug in Tenant.objects.filter(pk__in={*due, *running}).values_list("id", "slug"):
        count, oldest = due.get(tenant, (0, None))
        waits = {"runs_due": count, "runs_due_seconds": _get_age(oldest)}
        loads.append({"tenant": tenant, "slug": slug, "runs_running": running.get(tenant, 0), **waits})
    return sorted(loads, key=lambda load: (-load["runs_due_seconds"], -load["runs_running"]))


def read_backlog() -> dict[str, float]:
    return {
        "unsealed_seconds": _get_age(Unsealed.objects.aggregate(oldest=Min("created_at"))["oldest"]),
        "approvals_pending": Approval.objects.filter(status="pending").count(),
        "outcomes_unknown": ToolCall.objects.filter(status=CallStatus.OUTCOME_UNKNOWN).count(),
        "deliveries_due": outbox.find_due_deliveries().count(),
        "tenants_held": find_held_tenants().filter(deleted_at=None).count(),
    }


def _get_age(oldest: datetime | None) -> float:
    return max(0, (database_now() - oldest).total_seconds()) if oldest else 0
