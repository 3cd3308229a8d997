"""A harmless tool and an agent, so that a newcomer can see an approval before connecting anything."""

from django.conf import settings

from retinue.agents.models import Agent
from retinue.agents.services import create_agent
from retinue.core.actors import Actor
from retinue.core.models import LIVE
from retinue.tools.models import Tool
from retinue.tools.services import create_tool

AGENT_NAME = "sample"
TOOL_NAME = "send_greeting"


def suggest_input() -> str:
    """Return a run input that makes the sample agent call its tool, on this server's model."""
    return f"/call {TOOL_NAME} to=team message=Hello" if settings.RETINUE_FAKE_MODEL else "Greet the team"


def install_sample(*, actor: Actor) -> tuple[Tool, Agent]:
    """Return the sample tool and the sample agent, creating whichever is missing."""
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
