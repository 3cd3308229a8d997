"""The route that reports runs, tokens and dollars by day, agent, model or phase."""

import django_filters
from django.db.models import Count, F, QuerySet
from django.db.models.functions import TruncDate
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents.models import Agent
from retinue.core.actors import Role
from retinue.core.api.filters import PeriodFilters, ReferenceFilter
from retinue.core.api.pagination import OffsetPagination
from retinue.core.api.serializers import Dollars
from retinue.core.api.views import ApiView
from retinue.core.errors import Invalid
from retinue.loop.phases import TOTALS
from retinue.run_api.serializers import TokensSerializer
from retinue.runs.models import Spend

_GROUPS = {"day": TruncDate("created_at"), "agent": F("agent_id"), "model": F("model"), "phase": F("phase")}
_TOTALS = {"runs": Count("run_id", distinct=True), **TOTALS}


class UsageRowSerializer(TokensSerializer):
    day = serializers.DateField(required=False, help_text="The day in UTC. Present when grouping by `day`.")
    agent = serializers.CharField(required=False, help_text="The agent's id. Present when grouping by `agent`.")
    model = serializers.CharField(required=False, help_text="The model's name. Present when grouping by `model`.")
    phase = serializers.CharField(
        required=False, help_text="The phase, such as `work`, `hand_off` or `eval`. Present when grouping by `phase`."
    )
    runs = serializers.IntegerField(help_text="The number of runs that used tokens in this group.")
    cost_usd = Dollars(
        help_text="The cost in US dollars, excluding steps on a model with no known price. Eval trials are "
        "included: group by `phase` to see them apart, as `eval`."
    )


class UsageFilters(PeriodFilters):
    agent = ReferenceFilter(Agent)
    group_by = django_filters.CharFilter(
        method=lambda spends, *_: spends,
        help_text="How to group the totals: `day` (the default), `agent`, `model`, `phase`, or several, such as "
        "`day,agent`.",
    )


class UsageView(ApiView[Spend]):
    """Runs, tokens and dollars, in groups. Days are in UTC, newest first."""

    roles = {"list": {Role.ADMIN, Role.AUDITOR}}
    queryset = Spend.objects.filter(is_reserved=False)
    serializer_class = UsageRowSerializer
    filterset_class = UsageFilters
    pagination_class = OffsetPagination

    def list(self, request: Request) -> Response:
        """Get total runs, tokens and cost, grouped by day, agent, model or phase. Days are in UTC, newest first."""
        groups = (request.query_params.get("group_by") or "day").split(",")
        if not set(groups) <= _GROUPS.keys():
            raise Invalid("group_by", f"Give one or more of {', '.join(_GROUPS)}, separated by commas.")
        spends: QuerySet[Spend] = self.filter_queryset(self.get_queryset())
        # The names are prefixed, since an annotation cannot take the name of a field.
        keys = {f"the_{name}": _GROUPS[name] for name in groups}
        rows = spends.values(**keys).annotate(**{f"the_{name}": total for name, total in _TOTALS.items()})
        page = self.paginate_queryset(rows.order_by(*(f"-{key}" for key in keys))) or []
        plain = [{name.removeprefix("the_"): value for name, value in row.items()} for row in page]
        return self.get_paginated_response(UsageRowSerializer(plain, many=True).data)
