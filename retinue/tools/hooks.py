"""How the registry reaches the built-ins, which live above it."""

from typing import Any

from retinue.core.hooks import Hook
from retinue.tools.dispatch import Dispatch, Result

# The definitions of a built-in's tools, by its name.
definitions_of_builtin: Hook[[str], list[dict[str, Any]]] = Hook()
# With no transaction open.
call_builtin: Hook[[Dispatch], Result] = Hook()
