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
    topic = serializers.CharField(
        help_text="The name of a saved prompt, or the words that a group of requests have in common."
    )
    runs = serializers.IntegerField(help_text="The number of runs on this topic.")
    failed = serializers.IntegerField(help_text="The number of runs on this topic that did not succeed.")
    example_run = serializers.CharField(help_text="The id of a run on this topic: a failed run, if there is any.")


class FailureCountSerializer(StrictSerializer):
    reason = serializers.CharField(help_text="The stop reason, or the outcome if there is no stop reason.")
    runs = serializers.IntegerField(help_text="The number of runs that ended this way.")


class LackSerializer(StrictSerializer):
    wanted = serializers.CharField(
        help_text="A tool that the agent called without a grant, or the access that the agent escalated for."
    )
    runs = serializers.IntegerField(help_text="The number of runs that lacked this access.")
    example_run = serializers.CharField(help_text="The id of the latest run that lacked this access.")


class UnusedGrantSerializer(StrictSerializer):
    grant = serializers.CharField(help_text="The id of the unused grant.")
    tool_name = serializers.CharField()


class TroubledToolSerializer(StrictSerializer):
    tool_name = serializers.CharField()
    calls = serializers.IntegerField(help_text="The total number of calls to the tool.")
    invalid = serializers.IntegerField(help_text="The number of calls whose arguments were invalid.")
    refused = serializers.IntegerField(help_text="The number of calls that got a 4xx response from the tool.")
    denied = serializers.IntegerField(help_text="The number of calls that the gate denied.")
    rejected = serializers.IntegerField(help_text="The number of calls that a reviewer rejected.")
    edited = serializers.IntegerField(help_text="The number of calls that a reviewer edited.")


class SequenceSerializer(StrictSerializer):
    tool_names = serializers.ListField(
        child=serializers.CharField(), help_text="The tools, in the order in which they were called."
    )
    runs = serializers.IntegerField(help_text="The number of runs that contain the sequence.")


class AlwaysApprovedSerializer(StrictSerializer):
    tool_name = serializers.CharField()
    approvals = serializers.IntegerField(help_text="The number of calls that were approved.")


class InsightsSerializer(StrictSerializer):
    agent = serializers.CharField()
    agent_name = serializers.CharField()
    runs = serializers.IntegerField(
        help_text="The number of runs that were analysed: at most the latest 2,000 in the period."
    )
    concluded_runs = serializers.IntegerField(
        help_text="How many of `runs` reached a result and are not child runs. `requests` and `failures` count these."
    )
    requests = TopicSerializer(
        many=True, help_text="The most common topics of requests, with the number of failed runs for each."
    )
    failures = FailureCountSerializer(many=True, help_text="The most common reasons why runs did not succeed.")
    lacked = LackSerializer(
        many=True, help_text="Tools that the agent called without a grant, and access that the agent escalated for."
    )
    unused_grants = UnusedGrantSerializer(
        many=True,
        help_text="Grants with no call in the period. Built-in tools are left out, and so is a tool that another "
        "granted tool names as its `preview`, `reconcile`, `undo` or `fallback`.",
    )
    troubled_tools = TroubledToolSerializer(
        many=True,
        help_text="Tools for which at least three calls, and at least 10% of calls, were invalid, refused, denied, "
        "rejected or edited.",
    )
    sequences = SequenceSerializer(
        many=True,
        help_text="Sequences of two to four tools that occur in at least three runs, and so might work better as "
        "one tool.",
    )
    always_approved = AlwaysApprovedSerializer(
        many=True, help_text="Tools with at least five approvals and no rejection or edit, which a policy could allow."
    )


class SinceFilter(TimeFilter):
    def narrow(self, agents: QuerySet[Any], since: Any) -> QuerySet[Any]:
        return agents


class InsightFilters(FilterSet):
    agent = django_filters.CharFilter(
        method=lambda agents, _, name: agents.filter(by_id_or_name(name)),
        help_text="Only the agent with this id or name.",
    )
    since = SinceFilter(help_text="The start of the period, as an RFC 3339 time. The default is 30 days ago.")


class InsightView(ApiView[Agent]):
    """For each agent, what its real runs say about what to build, take away or loosen."""

    roles = {"list": {Role.ADMIN, Role.AUDITOR}}
    queryset = Agent.objects.none()
    serializer_class = InsightsSerializer
    filterset_class = InsightFilters

    def list(self, request: Request) -> Response:
        """List patterns in each agent's recent runs, such as common failures, missing tools and unused grants.

        The figures are counts over real runs, excluding eval trials. No model is called.
        """
        visible = Agent.objects.filter(LIVE, self.actor.match_allowed_agents())
        agents = self.paginate_queryset(self.filter_queryset(visible))
        given = request.query_params.get("since")
        since = SinceFilter.parser.run_validation(given) if given else database_now() - timedelta(days=30)
        found = [insights.compute_insights(agent, since) for agent in agents or ()]
        return self.get_paginated_response(InsightsSerializer(found, many=True).data)
