"""The route that summarises the writes that were sent with no approval."""

from datetime import timedelta

from django.db.models import Count, F, Max, Min, Q
from django.db.models.fields.json import KT
from django.db.models.functions import Coalesce
from django_filters.rest_framework import FilterSet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents.models import Agent
from retinue.calls.call_facts import summarise_call
from retinue.core.actors import Role
from retinue.core.api.filters import ReferenceFilter, TimeFilter
from retinue.core.api.serializers import StrictSerializer
from retinue.core.api.views import ApiView
from retinue.core.scope import database_now
from retinue.run_api.access import find_visible_calls
from retinue.runs.models import SENT_UNASKED, CallStatus, ToolCall
from retinue.tools.models import Tool

LATEST = 50


class DigestFilters(FilterSet):
    since = TimeFilter(
        "started_at",
        "gte",
        help_text="Only writes sent at or after this RFC 3339 time. Without `since` or `until`, the period is the "
        "last 24 hours.",
    )
    until = TimeFilter("started_at", "lt", help_text="Only writes sent before this RFC 3339 time.")
    agent = ReferenceFilter(Agent, "run__agent")
    tool = ReferenceFilter(Tool)


class DigestLineSerializer(StrictSerializer):
    agent = serializers.CharField()
    agent_name = serializers.CharField()
    tool_name = serializers.CharField()
    allowed_by = serializers.CharField(
        allow_null=True, help_text="The rule that allowed the writes: a policy's name, `default_gate` or `confirmed`."
    )
    calls = serializers.IntegerField(help_text="The number of writes that were sent.")
    succeeded = serializers.IntegerField(help_text="The number of writes that succeeded.")
    first_at = serializers.DateTimeField(help_text="When the first write was sent.")
    last_at = serializers.DateTimeField(help_text="When the last write was sent.")


class UnaskedWriteSerializer(StrictSerializer):
    tool_call = serializers.CharField()
    run = serializers.CharField()
    summary = serializers.CharField(help_text="A one-line description of the call.")
    status = serializers.ChoiceField(CallStatus.values)
    sent_at = serializers.DateTimeField()


class DigestSerializer(StrictSerializer):
    writes = serializers.IntegerField(
        help_text="The number of writes that were sent without an approval in the period."
    )
    totals = DigestLineSerializer(
        many=True, help_text="The counts for each agent, tool and allowing rule, largest first."
    )
    latest = UnaskedWriteSerializer(
        many=True, help_text="The 50 most recent writes. `GET /v1/tool-calls?unasked=true` lists all of them."
    )


class DigestView(ApiView[ToolCall]):
    """The writes that were sent with no approval, by agent, tool and the rule that allowed them."""

    roles = {"retrieve": {Role.ADMIN, Role.REVIEWER, Role.AUDITOR}}
    queryset = ToolCall.objects.none()
    serializer_class = DigestSerializer
    filterset_class = DigestFilters
    pagination_class = None

    @extend_schema(filters=True)
    def retrieve(self, request: Request) -> Response:
        """Summarise the writes that were sent without an approval, by agent, tool and the rule that allowed them."""
        writes = self.filter_queryset(find_visible_calls(self.actor).filter(SENT_UNASKED, run__eval_run_id=None))
        if not (request.query_params.get("since") or request.query_params.get("until")):
            writes = writes.filter(started_at__gte=database_now() - timedelta(days=1))
        lines = writes.values(
            "tool_name",
            agent=F("run__agent_id"),
            agent_name=F("run__agent__name"),
            allowed_by=Coalesce(KT("rule__name"), KT("rule__kind")),
        ).annotate(
            calls=Count("id"),
            succeeded=Count("id", filter=Q(status=CallStatus.SUCCEEDED)),
            first_at=Min("started_at"),
            last_at=Max("started_at"),
        )
        totals = list(lines.order_by("-calls", "agent_name", "tool_name"))
        newest = writes.select_related("run__agent", "tool_version").prefetch_related("companion_rows")
        latest = [
            {
                "tool_call": call.id,
                "run": call.run_id,
                "summary": summarise_call(call.run, call),
                "status": call.status,
                "sent_at": call.started_at,
            }
            for call in newest.order_by("-started_at")[:LATEST]
        ]
        return self.reply({"writes": sum(line["calls"] for line in totals), "totals": totals, "latest": latest})
