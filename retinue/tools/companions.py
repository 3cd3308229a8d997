"""Validates and prepares the other tools that a tool names: its `preview`, `reconcile`, `undo` and `fallback`."""

from collections.abc import Callable, Mapping
from typing import Any

from django.db.models import F

from retinue.core import cel
from retinue.core.errors import Invalid
from retinue.core.models import find, find_id
from retinue.tools import schemas
from retinue.tools.arguments import check_arguments
from retinue.tools.models import ESCALATE, Tool, ToolVersion


def resolve_ids(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Validate the `fields` that refer to other resources, and return those fields with ids in place of names."""
    given = [name for name in ("preview", "reconcile", "undo") if fields.get(name)]
    checked: dict[str, Any] = {name: _validate(name, fields[name]) for name in given}
    if fields.get("fallback") not in (None, ESCALATE):
        checked["fallback"] = find(Tool, fields["fallback"], field="fallback").id
    if verifier := fields.get("verifier"):
        agent_id = find_id("agents.Agent", verifier["agent"], "verifier.agent")
        rubric_id = find_id("agents.Rubric", verifier["rubric"], "verifier.rubric")
        checked["verifier"] = {**verifier, "agent": agent_id, "rubric": rubric_id}
    return checked


def find_current_version(tool_id: str) -> ToolVersion | None:
    return ToolVersion.objects.filter(tool_id=tool_id, version=F("tool__version"), tool__archived_at=None).first()


@cel.shared_cost_limit()
def prepare_call(
    companion: Mapping[str, Any],
    facts: Mapping[str, Any],
    find_version: Callable[[str], ToolVersion | None] = find_current_version,
) -> tuple[ToolVersion, dict[str, Any]]:
    """Return a companion's current version and arguments. Raises ValueError, which quotes none of the facts."""
    if (version := find_version(companion["tool"])) is None:
        raise ValueError("its tool was deleted")
    if version.file_arguments:
        raise ValueError(f"{version.name} takes files, which only an agent can give")
    arguments = {name: cel.evaluate_json(expression, facts) for name, expression in companion["arguments"].items()}
    try:
        check_arguments(version, arguments)
    except ValueError:
        raise ValueError(f"its arguments do not fit {version.name}") from None
    return version, arguments


def _validate(name: str, companion: Mapping[str, Any]) -> dict[str, Any]:
    tool = find(Tool, companion["tool"], field=f"{name}.tool")
    if name != "undo" and tool.effects.writes:
        raise Invalid(f"{name}.tool", f"A `{name}` skips the gate, so it must be a read, but {tool.name} is a write.")
    version, given = tool.current_version(), companion["arguments"]
    required = [version.aliases.get(key, key) for key in version.model_schema.get("required", ())]
    if missing := [key for key in required if key not in given]:
        raise Invalid(f"{name}.arguments", f"{tool.name} requires these arguments: {', '.join(missing)}.")
    if unknown := schemas.find_undeclared(given, version.model_schema, version.aliases):
        raise Invalid(f"{name}.arguments", f"{tool.name} has no argument named {', '.join(unknown)[:300]}.")
    return {**companion, "tool": tool.id}
