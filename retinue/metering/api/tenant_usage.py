"""The route that reports a tenant's own usage."""

from collections.abc import Iterable
from typing import Any

import django_filters
from django.db.models import F, Max, QuerySet
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from retinue.agents.models import Agent
from retinue.core.actors import Role
from retinue.core.api.filters import ReferenceFilter
from retinue.metering.api.reports import (
    FiguresSerializer,
    ReportFilters,
    ReportView,
    make_group_field,
    make_group_filter,
)
from retinue.metering.totals import COMMON_GROUPS, Report, add_up
from retinue.platform.models import ModelProvider
from retinue.platform.tenants import current_tenant
from retinue.runs.models import Spend

_GROUPS = {**COMMON_GROUPS, "provider": ("provider", F("provider_id"))}


class UsageRowSerializer(FiguresSerializer):
    agent_name = make_group_field("agent", "The agent's name.")
    user = make_group_field(
        "user",
        "The `user` of the group's runs. Null if they have none, or if all of them have been erased.",
        allow_null=True,
    )
    provider = make_group_field("provider", "The model provider's id. Null for the fake model.", allow_null=True)
    provider_name = make_group_field("provider", "The model provider's name.", allow_null=True)


class UsageFilters(ReportFilters):
    agent = ReferenceFilter(Agent)
    provider = ReferenceFilter(ModelProvider, "provider_id")
    user = django_filters.CharFilter(
        method="filter_by_user", help_text="Only the usage of this end user, including that of erased runs."
    )
    group_by = make_group_filter(_GROUPS, default="day")

    def filter_by_user(self, calls: QuerySet[Spend], _: str, user: str) -> QuerySet[Spend]:
        return calls.filter(user_key=current_tenant().make_user_key(user))


class UsageView(ReportView):
    """Runs, tokens and dollars, in groups. Days are in UTC, newest first."""

    roles = {"list": {Role.ADMIN, Role.AUDITOR}}
    serializer_class = UsageRowSerializer
    filterset_class = UsageFilters
    groups, default_group = _GROUPS, "day"
    labels = {"agent": "agent_name", "provider": "provider_name", "user_key": "user"}

    @extend_schema(responses={(200, "application/json"): UsageRowSerializer(many=True), (200, "text/csv"): str})
    def list(self, request: Request) -> HttpResponseBase:
        """Get total runs, tokens and cost, by day, month, agent, model, phase, end user or provider.

        A model call counts on the day, in UTC, on which it began. It appears once it has ended.
        """
        return self.reply_with_report()

    def build_report(self, keys: dict[str, Any]) -> Report:
        # The user's id is read from the runs, so it goes when they are erased.
        user = {"user": Max("run__user")} if "user_key" in keys else {}
        return Report(list(keys), [add_up(self.filter_queryset(self.get_queryset()), keys, **user)])

    def find_names(self, key: str, ids: set[str]) -> Iterable[tuple[str, str]]:
        model: Any = Agent if key == "agent" else ModelProvider
        return list(model.objects.filter(pk__in=ids).values_list("id", "name"))
