"""Lists the operations of each built-in, and finds the operation behind a tool version."""

from typing import Any

from retinue.agents.models import Builtin
from retinue.builtins import files, memory, shell
from retinue.builtins.operations import Operation
from retinue.tools.models import ToolVersion

OPERATIONS: dict[str, list[Operation]] = {
    Builtin.FILES: files.OPERATIONS,
    Builtin.MEMORY: memory.OPERATIONS,
    Builtin.SHELL: shell.OPERATIONS,
}
_BY_NAME = {operation.name: operation for operations in OPERATIONS.values() for operation in operations}


def list_definitions(builtin: str) -> list[dict[str, Any]]:
    return [
        {
            "name": operation.name,
            "description": operation.description,
            "input_schema": operation.schema,
            "builtin": {"name": str(builtin), "operation": operation.name},
            "risk": operation.effects.risk,
            "side_effects": operation.effects.as_json(),
            "describe": operation.describe,
        }
        for operation in OPERATIONS[builtin]
    ]


def find_operation(version: ToolVersion | None) -> Operation | None:
    """Return the tool's operation, or None if the tool is not one of these built-ins."""
    return _BY_NAME.get(version.builtin["operation"]) if version and version.builtin else None
