"""The route that lists, for each tool, the agents that may call it and the gate that their calls would meet."""

from collections import defaultdict
from typing import Any

from django.db.models import Q
from django_filters.rest_framework import FilterSet
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents.models import Agent, Cap, Grant, Policy
from retinue.agents.policies import select_applicable
from retinue.core.actors import Role
from retinue.core.api.filters import FlagFilter
from retinue.core.api.serializers import StrictSerializer
from retinue.core.api.views import ApiView
from retinue.core.models import LIVE
from retinue.gate import evaluation
from retinue.gate.evaluation import OWN_INSTRUCTIONS
from retinue.gate.grant_rules import GRANT_RESTRICTIONS
from retinue.gate.rules import Verdict
from retinue.gate.terms import copy_terms
from retinue.tools.models import Tool


class HolderSerializer(StrictSerializer):
    agent = serializers.CharField(help_text="The id of an agent that has a grant for the tool.")
    grant = serializers.CharField(help_text="The id of the agent's grant.")
    gate = serializers.CharField(
        help_text="The gate that a call would get from the default gate, the agent's autonomy and the policies "
        "that have no `when`."
    )
    is_conditional = serializers.BooleanField(
        help_text="True if the grant's terms, a policy's `when`, a cap or a verifier may change the gate of a call."
    )


class ToolAccessSerializer(StrictSerializer):
    tool = serializers.CharField(help_text="The tool's id.")
    tool_name = serializers.CharField()
    risk = serializers.CharField(help_text="The tool's risk: `low`, `medium` or `high`.")
    writes = serializers.BooleanField(help_text="True if the tool is a write, and false if the tool is a read.")
    holders = HolderSerializer(many=True, help_text="The agents that have a grant for the tool.")


class AccessFilters(FilterSet):
    builtin = FlagFilter(
        "builtin",
        "isnull",
        exclude=True,
        help_text="`true` lists only built-in tools, and `false` leaves built-in tools out.",
    )


class ToolAccessView(ApiView[Tool]):
    """Each tool, with the agents that are granted it and what a call of theirs would meet."""

    roles = {"list": {Role.ADMIN, Role.AUDITOR}}
    queryset = Tool.objects.filter(LIVE)
    serializer_class = ToolAccessSerializer
    filterset_class = AccessFilters

    def list(self, request: Request) -> Response:
        """List each tool with the agents that may call it, and the gate that each agent's calls would get."""
        tools: Any = self.paginate_queryset(self.filter_queryset(self.get_queryset()))
        agents = {agent.identity_id: agent for agent in Agent.objects.filter(LIVE).only("identity", "autonomy")}
        policies = [*Policy.objects.filter(LIVE, Q(tool=None) | Q(tool__in=tools))]
        capped = {tool_id for cap in Cap.objects.filter(LIVE) for tool_id in cap.tools}
        held = defaultdict(list)
        for grant in Grant.objects.filter(content_object__in=tools, user__in=agents).order_by("id"):
            held[grant.content_object_id].append(grant)

        def describe_holder(tool: Tool, grant: Grant) -> dict[str, Any]:
            agent = agents[grant.user_id]
            applying = select_applicable(policies, agent.id, tool.id)
            certain = [policy for policy in applying if not policy.when]
            rules = evaluation.evaluate_policies(tool.effects, agent.autonomy, certain, {})
            verdict = Verdict(tuple(rules), tool.effects)
            if (tool.builtin or {}).get("changes_its_agent"):
                verdict = verdict.with_rules(OWN_INSTRUCTIONS)
            has_condition = len(certain) < len(applying) or copy_terms(grant, GRANT_RESTRICTIONS)
            varies = has_condition or tool.id in capped or tool.verifier
            return {"agent": agent.id, "grant": grant.id, "gate": verdict.gate, "is_conditional": bool(varies)}

        rows = [
            {"tool": tool.id, "tool_name": tool.name, "risk": tool.risk, "writes": tool.effects.writes}
            | {"holders": [describe_holder(tool, grant) for grant in held[tool.id]]}
            for tool in tools
        ]
        return self.get_paginated_response(ToolAccessSerializer(rows, many=True).data)
