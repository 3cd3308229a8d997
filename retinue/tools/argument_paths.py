"""Checks a dotted path, such as `payee.id`, against a tool's schema. A path passes through lists."""

from typing import Any

from retinue.tools.model_schemas import ModelSchema, Schema


def find_problem(converted: ModelSchema, path: str) -> str | None:
    """Return the reason why no call can have a value at `path`, or None if a call can."""
    candidates, rest = [converted.schema], path
    while True:
        parts = _expand(candidates, converted.schema.get("$defs", {}))
        fields: dict[str, list[Any]] = {}
        for part in parts:
            for key, child in part.get("properties", {}).items():
                fields.setdefault(converted.aliases.get(key, key), []).append(child)
        if rest in fields:
            return None
        # A field's own name may contain dots.
        if name := max((name for name in fields if rest.startswith(f"{name}.")), key=len, default=None):
            candidates, rest = fields[name], rest.removeprefix(f"{name}.")
        elif all(rest.split(".")) and _takes_any_field(parts):
            return None
        else:
            names = ", ".join(fields)[:500] or "none"
            if rest == path:
                return f"The tool has no argument named `{path}`. Its arguments are: {names}."
            return f"`{path.removesuffix(f'.{rest}')}` has no field named `{rest}`. Its fields are: {names}."


def _expand(candidates: list[Any], definitions: Schema) -> list[Schema]:
    """Return these schemas with everything that they refer to, their alternatives, and the schemas of their items."""
    found: dict[int, Schema] = {}
    waiting = list(candidates)
    while waiting:
        if isinstance(part := waiting.pop(), dict) and id(part) not in found:
            found[id(part)] = part
            waiting += [part.get(keyword) for keyword in ("items", "then", "else")]
            waiting += [one for keyword in ("allOf", "anyOf", "oneOf", "prefixItems") for one in part.get(keyword, ())]
            waiting.append(definitions.get(part.get("$ref", "").rpartition("/")[2]))
    return list(found.values())


def _takes_any_field(parts: list[Schema]) -> bool:
    if any(part.get("additionalProperties", False) is not False or "patternProperties" in part for part in parts):
        return True
    if any("properties" in part for part in parts):
        return False
    given = [part.get("type", []) for part in parts]
    types = {name for one in given for name in ([one] if isinstance(one, str) else one)} - {"array"}
    return not types or "object" in types
