"""The route that reports insights for each agent."""

from datetime import timedelta
from typing import Any

import django_filters
from django.db.models import QuerySet
from django_filters.rest_framework import FilterSet
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents.models import Agent
from retinue.core.actors import Role
from retinue.core.api.filters import TimeFilter
from retinue.core.api.serializers import StrictSerializer
from retinue.core.api.views import ApiView
from retinue.core.models import LIVE, by_id_or_name
from retinue.core.scope import database_now
from retinue.evals import insights


class TopicSerializer(StrictSerializer):
    topic = serializers.CharField(help_text="A saved prompt, or the words that its requests share.")
    runs = serializers.IntegerField()
    failed = serializers.IntegerField()
    example_run = serializers.CharField(help_text="One that failed, if any did.")


class FailureCountSerializer(StrictSerializer):
    reason = serializers.CharField()
    runs = serializers.IntegerField()


class LackSerializer(StrictSerializer):
    wanted = serializers.CharField(help_text="A tool that it called with no grant, or what it escalated for.")
    runs = serializers.IntegerField()
    example_run = serializers.CharField()


class UnusedGrantSerializer(StrictSerializer):
    grant = serializers.CharField()
    tool_name = serializers.CharField()


class TroubledToolSerializer(StrictSerializer):
    tool_name = serializers.CharField()
    calls = serializers.IntegerField()
    invalid = serializers.IntegerField(help_text="Its arguments did not fit.")
    refused = serializers.IntegerField(help_text="The tool answered 4xx.")
    denied = serializers.IntegerField()
    rejected = serializers.IntegerField()
    edited = serializers.IntegerField()


class SequenceSerializer(StrictSerializer):
    tool_names = serializers.ListField(child=serializers.CharField())
    runs = serializers.IntegerField()


class AlwaysApprovedSerializer(StrictSerializer):
    tool_name = serializers.CharField()
    approvals = serializers.IntegerField()


class InsightsSerializer(StrictSerializer):
    agent = serializers.CharField()
    agent_name = serializers.CharField()
    runs = serializers.IntegerField(help_text="That were looked at: the period's latest 2,000.")
    requests = TopicSerializer(many=True)
    failures = FailureCountSerializer(many=True)
    lacked = LackSerializer(many=True)
    unused_grants = UnusedGrantSerializer(many=True)
    troubled_tools = TroubledToolSerializer(many=True)
    sequences = SequenceSerializer(many=True, help_text="Calls that follow each other often enough to be one tool.")
    always_approved = AlwaysApprovedSerializer(many=True, help_text="Never rejected and never edited.")


class SinceFilter(TimeFilter):
    def narrow(self, agents: QuerySet[Any], since: Any) -> QuerySet[Any]:
        return agents


class InsightFilters(FilterSet):
    agent = django_filters.CharFilter(method=lambda agents, _, name: agents.filter(by_id_or_name(name)))
    since = SinceFilter(help_text="RFC 3339; by default 30 days ago.")


class InsightView(ApiView[Agent]):
    """For each agent, what its real runs say about what to build, take away or loosen."""

    roles = {"list": {Role.ADMIN, Role.AUDITOR}}
    queryset = Agent.objects.none()
    serializer_class = InsightsSerializer
    filterset_class = InsightFilters

    def list(self, request: Request) -> Response:
        visible = Agent.objects.filter(LIVE, self.actor.match_allowed_agents())
        agents = self.paginate_queryset(self.filter_queryset(visible))
        given = request.query_params.get("since")
        since = SinceFilter.parser.run_validation(given) if given else database_now() - timedelta(days=30)
        found = [insights.compute_insights(agent, since) for agent in agents or ()]
        return self.get_paginated_response(InsightsSerializer(found, many=True).data)
