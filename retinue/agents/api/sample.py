"""The route that installs the sample tool and agent."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents.models import Agent
from retinue.agents.sample import AGENT_NAME, install_sample, suggest_input
from retinue.core.actors import Role
from retinue.core.api.serializers import StrictSerializer
from retinue.core.api.views import ApiView


class SampleSerializer(StrictSerializer):
    tool = serializers.CharField(help_text="The id of the sample tool.")
    agent = serializers.CharField(help_text="The id of the sample agent.")
    next_step = serializers.CharField(help_text="What to do next, for a person to read.")


class SampleView(ApiView[Agent]):
    """Install a gated tool that sends nothing, and an agent that may call it."""

    roles = {"create": {Role.ADMIN}}

    @extend_schema(request=None, responses={201: SampleSerializer})
    def create(self, request: Request) -> Response:
        """Install a sample agent and a sample tool. The tool needs an approval, and sends nothing."""
        self.body(StrictSerializer)
        tool, agent = install_sample(actor=self.actor)
        next_step = (
            f"POST /v1/runs {{agent: {AGENT_NAME}, input: {suggest_input()}}}. The run will wait for your approval: "
            "GET /v1/approvals?status=pending, then POST /v1/approvals/{id}/approve."
        )
        return Response({"tool": tool.id, "agent": agent.id, "next_step": next_step}, status=201)
