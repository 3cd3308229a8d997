"""Shorthand for the schemas of control tools and built-in tools."""

from typing import Any


def make_object(required: str, /, **properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": required.split(), "additionalProperties": False}


def make_string(description: str, **bounds: int) -> dict[str, Any]:
    return {"type": "string", "minLength": 1, **bounds, **({"description": description} if description else {})}


def make_array(description: str, items: Any = None) -> dict[str, Any]:
    return {"type": "array", "items": items or {"type": "string"}, "description": description}
