"""Lists the tools that an agent's key opens, as a model should see them."""

from typing import Any

from retinue.agents.models import Agent
from retinue.core import hot_path
from retinue.gate.effects import Effects
from retinue.loop.discovery import make_definition
from retinue.tools.models import ToolVersion


def list_tools(agent_id: str) -> list[dict[str, Any]]:
    """Return the agent's granted tools by name, without the arguments that its grants bind."""
    agent = hot_path.read(Agent, agent_id)
    pinned = agent.versions.values_list("pinned_tools", flat=True).get(version=agent.version)
    tools = []
    for row in hot_path.call("read_granted_tools", hot_path.format_ids([agent.identity_id]), pinned, True):
        version, effects = hot_path.make_row(ToolVersion, row["version"]), Effects(row["risk"], **row["side_effects"])
        about = {"risk": effects.risk, "side_effects": effects.as_json(), "is_client": version.is_client}
        tools.append(make_definition(version, set().union(*row["binds"])) | about)
    return sorted(tools, key=lambda tool: tool["name"])
