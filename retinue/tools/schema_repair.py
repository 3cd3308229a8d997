"""Rewrites another system's schema into the JSON Schema that its author plainly meant.

Where the meaning is in doubt, the result accepts more. The other system still checks what it receives.
"""

import math
import re
from collections.abc import Callable
from typing import Any

from retinue.core import jsontext
from retinue.tools.schemas import is_usable_pattern

Schema = dict[str, Any]

NULL = {"type": "null"}
UNIONS = ("allOf", "anyOf", "oneOf")

_TYPES: dict[str, Any] = {
    **{"string": str, "integer": int, "number": int | float, "boolean": bool},
    **{"array": list, "object": dict, "null": type(None)},
}
_TYPE_NAMES = {
    **{name: name for name in _TYPES},
    **dict.fromkeys(["str", "text", "file", "date", "datetime", "date-time", "uuid"], "string"),
    **dict.fromkeys(["int", "long", "int32", "int64"], "integer"),
    **dict.fromkeys(["float", "double", "decimal"], "number"),
    **{"bool": "boolean", "list": "array", "dict": "object", "none": "null"},
}
_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
_COUNTS = [f"{end}{what}" for end in ("min", "max") for what in ("Length", "Items", "Properties", "Contains")]
_MAPS = ("properties", "patternProperties", "$defs", "definitions")
_REGEX_LITERAL = re.compile(r"/.*/[a-z]*", re.DOTALL)


def _is_number(value: Any) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


_IS_VALID: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(_BOUNDS[:2], _is_number),
    **dict.fromkeys(_BOUNDS[2:], lambda value: isinstance(value, bool) or _is_number(value)),
    **dict.fromkeys(_COUNTS, lambda value: type(value) is int and value >= 0),
    **dict.fromkeys(["uniqueItems", "deprecated", "readOnly", "writeOnly"], lambda value: isinstance(value, bool)),
    **dict.fromkeys(["format", "description", "title"], lambda value: isinstance(value, str)),
    **dict.fromkeys(["enum", "examples", *UNIONS], lambda value: isinstance(value, list) and value),
    **dict.fromkeys(["additionalProperties", "not"], lambda value: isinstance(value, bool | dict)),
    **dict.fromkeys(_MAPS, lambda value: isinstance(value, dict)),
    "items": lambda value: isinstance(value, bool | dict | list) and value != [],
    "multipleOf": lambda value: _is_number(value) and value > 0,
    "required": lambda value: isinstance(value, list),
    "pattern": lambda text: isinstance(text, str) and not _REGEX_LITERAL.fullmatch(text) and is_usable_pattern(text),
}


def repair(given: Schema) -> Schema:
    """Return a repaired copy of one schema. Its subschemas are left to the caller."""
    schema = {}
    for keyword, value in given.items():
        if isinstance(value, str) and (keyword in _BOUNDS or keyword in _COUNTS):
            value = jsontext.as_value(value)
        elif keyword in _MAPS and isinstance(value, dict | list) and (isinstance(value, dict) or not value):
            value = {key: as_schema(part) for key, part in dict(value).items()}  # PHP writes `{}` as `[]`.
        if keyword not in _IS_VALID or _IS_VALID[keyword](value):
            schema[keyword] = value
    if "required" in schema:
        schema["required"] = list(dict.fromkeys(map(str, schema["required"])))
    if "type" in schema:
        _repair_type(schema)
    if "oneOf" in schema:  # Authors seldom make the branches exclusive, and servers take the first that fits.
        if "anyOf" in schema:
            schema["allOf"] = [*schema.get("allOf", ()), {"anyOf": schema["anyOf"]}]
        schema["anyOf"] = schema.pop("oneOf")
    is_nullable = True in (schema.pop("nullable", None), schema.pop("x-nullable", None))
    return _allow_null(schema) if is_nullable or "null" in schema.get("type", ()) else schema


def as_schema(value: Any) -> Any:
    """Return a schema for what stands in a schema's place, such as `"string"`, `[]` or null."""
    return value if isinstance(value, bool | dict) else {"type": value} if isinstance(value, str) else {}


def _repair_type(schema: Schema) -> None:
    given = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    names = list(dict.fromkeys(_TYPE_NAMES.get(str(name).lower(), "") for name in given))
    if not names or "" in names or schema["type"] is None:
        del schema["type"]
        return
    if "file" in given:
        schema["format"] = "binary"
    schema["type"] = names if isinstance(schema["type"], list) else names[0]
    if all(_fits(value, names) for value in schema.get("enum", ())):
        return
    if "array" in names:  # The choices are meant for the items.
        choices = schema.pop("enum")
        if isinstance(items := schema.get("items", {}), dict) and not items.keys() & {"enum", "$ref"}:
            schema["items"] = repair({**items, "enum": choices})
        return
    retype = jsontext.dumps if "string" in names else lambda value: jsontext.as_value(str(value))
    schema["enum"] = [value if _fits(value, names) else retype(value) for value in schema["enum"]]
    if not all(_fits(value, names) for value in schema["enum"]):
        del schema["type"]


def _fits(value: Any, names: list[str]) -> bool:
    return value is None or any(
        isinstance(value, _TYPES[name]) and isinstance(value, bool) == (name == "boolean") for name in names
    )


def _allow_null(schema: Schema) -> Schema:
    if schema.keys() & {"$ref", "const", "not", *UNIONS} and "null" not in schema.get("type", ()):
        words = {"description": schema.pop("description")} if "description" in schema else {}
        return {"anyOf": [schema, NULL], **words}
    if "null" not in (kind := schema.get("type", "null")):
        schema["type"] = [kind, "null"] if isinstance(kind, str) else [*kind, "null"]
    if None not in schema.get("enum", [None]):
        schema["enum"] = [*schema["enum"], None]
    return schema
