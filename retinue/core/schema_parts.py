"""Reads the parts of a JSON Schema that a form or a table can show."""

from typing import Any
from urllib.parse import unquote

_MAX_DEPTH = 8


def inline(schema: Any, root: dict[str, Any], depth: int = 0) -> dict[str, Any]:
    """Inline a schema's `$ref`, or its only alternative to null. Of anything more complex, keep the own keywords."""
    if not isinstance(schema, dict) or depth > _MAX_DEPTH:
        return {}
    own = {key: part for key, part in schema.items() if key not in ("$ref", "allOf", "anyOf", "oneOf")}
    if str(target := schema.get("$ref", "")).startswith("#/"):
        found: Any = root
        for step in unquote(target[2:]).split("/"):
            found = found.get(step) if isinstance(found, dict) else None
        return inline(found, root, depth + 1) | own
    given = schema.get("allOf") or schema.get("anyOf") or schema.get("oneOf") or []
    others = [inline(part, root, depth + 1) for part in given if part != {"type": "null"}]
    is_any_text = others and all(part.get("type") == "string" and "enum" not in part for part in others)
    if len(others) != 1 and not is_any_text:
        return own
    inner = others[0]
    is_nullable = len(given) > len(others) and isinstance(inner.get("type"), str)
    return inner | ({"type": [inner["type"], "null"]} if is_nullable else {}) | own


def list_types(schema: dict[str, Any]) -> list[str]:
    types = schema.get("type", [])
    return [types] if isinstance(types, str) else list(types)


def get_only_type(schema: dict[str, Any]) -> str | None:
    """Return the schema's one type besides null, or None if it allows several."""
    types = [name for name in list_types(schema) if name != "null"]
    return types[0] if len(types) == 1 else None


def list_properties(schema: dict[str, Any], root: dict[str, Any]) -> dict[str, Any]:
    """Return an object's properties, with those that it has through `$ref`, `allOf` or an alternative."""
    branches = [inline(part, root) for union in ("allOf", "anyOf", "oneOf") for part in schema.get(union, ())]
    found: dict[str, Any] = {}
    for part in (schema, inline({"$ref": schema.get("$ref")}, root), *branches):
        found |= {key: value for key, value in part.get("properties", {}).items() if key not in found}
    return found
