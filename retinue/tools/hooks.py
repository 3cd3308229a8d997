"""Hooks through which this package calls the higher packages for built-ins and rules."""

from typing import Any

from retinue.core.hooks import Hook
from retinue.tools.models import ToolVersion

# Returns the definitions of a built-in's tools, given its name.
list_builtin_definitions: Hook[[str], list[dict[str, Any]]] = Hook()
# Raises Conflict if a rule reads an argument that this earlier version had, and that its tool now lacks.
check_tool_change: Hook[[ToolVersion], None] = Hook()
# Raises Conflict if the change since this earlier version alters the unit or currency of a rule's amounts.
check_money_change: Hook[[ToolVersion], None] = Hook()
