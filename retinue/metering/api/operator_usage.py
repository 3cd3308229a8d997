"""The route that reports every tenant's usage to the operator. It shows no agent's name and no end user's id."""

from collections.abc import Iterable
from typing import Any

import django_filters
from django.db.models import F, QuerySet
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from retinue.core.actors import OPERATOR
from retinue.core.api.filters import ReferenceFilter
from retinue.core.errors import Invalid
from retinue.core.ids import looks_like_id
from retinue.metering.api.reports import (
    FiguresSerializer,
    ReportFilters,
    ReportView,
    make_group_field,
    make_group_filter,
)
from retinue.metering.models import KeptSpend
from retinue.metering.totals import COMMON_GROUPS, Report, add_up
from retinue.platform.models import OperatorProvider, Tenant

_GROUPS = {"tenant": ("tenant", F("owner")), **COMMON_GROUPS, "provider": ("provider", F("operator_provider_id"))}


class OperatorUsageRowSerializer(FiguresSerializer):
    tenant = make_group_field("tenant", "The tenant's id. A deleted tenant keeps its rows.")
    tenant_slug = make_group_field("tenant", "The tenant's slug.")
    provider = make_group_field(
        "provider", "The id of the operator's provider. Null for tenants' own providers.", allow_null=True
    )
    provider_name = make_group_field("provider", "The name of the operator's provider.", allow_null=True)


class OperatorUsageFilters(ReportFilters):
    tenant = django_filters.CharFilter(
        method="filter_by_tenant", max_length=10_000, help_text="Only these tenants: ids or slugs, separated by commas."
    )
    provider = ReferenceFilter(OperatorProvider, "operator_provider_id")
    group_by = make_group_filter(_GROUPS, default="tenant")

    def filter_by_tenant(self, calls: QuerySet[Any], _: str, references: str) -> QuerySet[Any]:
        return calls.filter(owner__in=[_find_tenant_id(reference.strip()) for reference in references.split(",")])


class OperatorUsageView(ReportView):
    """Every tenant's runs, tokens and dollars, in groups. The report holds no content."""

    roles = {"list": OPERATOR.roles}
    serializer_class = OperatorUsageRowSerializer
    filterset_class = OperatorUsageFilters
    groups, default_group = _GROUPS, "tenant"
    labels = {"tenant": "tenant_slug", "provider": "provider_name"}

    @extend_schema(responses={(200, "application/json"): OperatorUsageRowSerializer(many=True), (200, "text/csv"): str})
    def list(self, request: Request) -> HttpResponseBase:
        """Get every tenant's runs, tokens and cost, by tenant, day, month, agent, model, phase, end user or provider.

        Bill from `operator_cost_usd`, because `cost_usd` includes what tenants spent with their own keys. A model call
        counts on the day, in UTC, on which it began. It appears once it has ended. Erasing a run or deleting a tenant
        changes no figure.
        """
        return self.reply_with_report()

    def get_queryset(self) -> QuerySet[Any]:
        return super().get_queryset().alias(owner=F("tenant_id"))

    def build_report(self, keys: dict[str, Any]) -> Report:
        kept = OperatorUsageFilters(self.request.query_params, KeptSpend.objects.alias(owner=F("former_tenant_id")))
        tables = [self.filter_queryset(self.get_queryset()), kept.qs]
        return Report(list(keys), [add_up(calls, keys) for calls in tables])

    def find_names(self, key: str, ids: set[str]) -> Iterable[tuple[str, str]]:
        if key == "provider":
            return OperatorProvider.objects.filter(pk__in=ids).values_list("id", "name")
        slugs = dict(Tenant.objects.filter(pk__in=ids).values_list("id", "slug"))
        deleted = KeptSpend.objects.filter(former_tenant_id__in=ids - slugs.keys())
        return [*slugs.items(), *deleted.values_list("former_tenant_id", "tenant_slug").distinct()]


def _find_tenant_id(reference: str) -> str:
    """A slug names the tenant that has it now, or else the deleted tenant that had it last."""
    if looks_like_id(reference):
        return reference
    deleted = KeptSpend.objects.filter(tenant_slug=reference).order_by("-former_tenant_id")
    live = Tenant.objects.filter(slug=reference).values_list("id", flat=True)
    if found := live.first() or deleted.values_list("former_tenant_id", flat=True).first():
        return found
    raise Invalid("tenant", f"There is no tenant {reference[:130]!r}.", code="does_not_exist")
