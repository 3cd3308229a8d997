"""Reads the tools that a run's agents are granted, for the prompt and for the briefing."""

from dataclasses import dataclass

from retinue.agents.models import Builtin
from retinue.core import hot_path
from retinue.gate.effects import Effects
from retinue.runs.models import Run
from retinue.tools.models import ToolVersion


@dataclass(frozen=True)
class GrantedTool:
    name: str  # As the model sees it.
    version_id: str
    effects: Effects
    bound: set[str]  # The arguments that a grant sets.
    version: ToolVersion | None  # None for an agent with discovery, whose prompt does not define its tools.


def read_granted_tools(run: Run) -> list[GrantedTool]:
    """Return the tools that all of the run's agents may call, at their current or pinned versions, sorted by name."""
    snapshot = hot_path.get_snapshot()
    if (tools := snapshot.get((GrantedTool, run.agent_version_id, run.id))) is None:
        identities = hot_path.format_ids({agent.identity_id for agent in run.agents})
        with_definitions = Builtin.DISCOVERY not in run.agent.builtins
        rows = hot_path.call("read_granted_tools", identities, run.agent_version.pinned_tools, with_definitions)
        tools = snapshot[GrantedTool, run.agent_version_id, run.id] = [
            GrantedTool(
                row["name"],
                row["version_id"],
                Effects(row["risk"], **row["side_effects"]),
                set().union(*row["binds"]),
                row["version"] and hot_path.make_row(ToolVersion, row["version"]),
            )
            for row in sorted(rows, key=lambda row: row["name"])
        ]
    return tools
