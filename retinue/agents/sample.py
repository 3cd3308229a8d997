"""A harmless tool and an agent, so that a newcomer can see an approval before connecting anything."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents.models import Agent
from retinue.agents.services import create_agent
from retinue.core.actors import Actor, Role
from retinue.core.api.serializers import Shape
from retinue.core.api.views import ApiView
from retinue.core.models import LIVE
from retinue.tools.models import Tool
from retinue.tools.services import create_tool

AGENT_NAME = "sample"
TOOL_NAME = "send_greeting"


def install_sample(*, actor: Actor) -> tuple[Tool, Agent]:
    """Makes whichever of the two is missing."""
    tool = Tool.objects.filter(LIVE, name=TOOL_NAME, http=None).first() or create_tool(
        actor=actor,
        name=TOOL_NAME,
        description="Sends a greeting to someone. This is a sample: nothing is really sent.",
        input_schema={
            "type": "object",
            "properties": {"to": {"type": "string"}, "message": {"type": "string"}},
            "required": ["to", "message"],
        },
        http=None,
        risk="low",
        side_effects={"access": "write", "reversible": False, "idempotent": True, "summary": "Only pretends"},
        describe='"Send " + args.to + " this greeting: " + args.message',
    )
    agent = Agent.objects.filter(LIVE, name=AGENT_NAME).first() or create_agent(
        actor=actor,
        name=AGENT_NAME,
        instructions=f"You send greetings. Write a short one that fits the request, and send it with {TOOL_NAME}.",
        tools=[tool.id],
    )
    return tool, agent


class SampleSerializer(Shape):
    tool = serializers.CharField()
    agent = serializers.CharField()
    next_step = serializers.CharField(help_text="What to do next, for a person to read.")


class SampleView(ApiView[Agent]):
    """Install a gated tool that sends nothing, and an agent that may call it."""

    roles = {"create": {Role.ADMIN}}

    @extend_schema(request=None, responses={201: SampleSerializer})
    def create(self, request: Request) -> Response:
        self.body(Shape)
        tool, agent = install_sample(actor=self.actor)
        next_step = (
            f"POST /v1/runs {{agent: {AGENT_NAME}, input: Greet the team}}. The run will stop for you: "
            "GET /v1/approvals?status=pending, then POST /v1/approvals/{id}/approve."
        )
        return Response({"tool": tool.id, "agent": agent.id, "next_step": next_step}, status=201)
