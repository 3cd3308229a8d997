"""Shows a tool's arguments as rows, and writes rows or an example into its schema without losing the rest."""

from copy import deepcopy
from typing import Any

from retinue.core import money
from retinue.core.schema_parts import get_only_type, inline, list_properties

Schema = dict[str, Any]
Row = dict[str, Any]

TYPES = ("string", "integer", "number", "money", "boolean", "array", "object", "other")
MONEY_TERMS = ("currency", "currency_argument", "minor_units", "preview_fields")

_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array", dict: "object"}


def list_rows(schema: Schema) -> list[Row]:
    required = {*schema.get("required", ()), *inline(schema, schema).get("required", ())}
    properties = list_properties(schema, schema)
    return [_make_row(name, inline(part, schema), name in required) for name, part in properties.items()]


def apply_rows(schema: Schema, rows: list[Row]) -> Schema:
    """Return the schema with exactly these arguments. Whatever a row does not change stays. Raises ValueError."""
    shown, own = {row["name"]: row for row in list_rows(schema)}, schema.get("properties", {})
    names: list[str] = [row["name"] for row in rows]
    sources: list[str] = [row.get("previous_name") or row["name"] for row in rows]
    if twice := [name for listed in (names, sources) for name in listed if listed.count(name) > 1]:
        raise ValueError(f"The argument {twice[0][:100]} is listed twice.")
    rows = [_settle_preview_fields(row, shown.get(source, {})) for row, source in zip(rows, sources, strict=True)]
    properties = {}
    for row, source in zip(rows, sources, strict=True):
        if source in own or source not in shown:
            properties[row["name"]] = _apply_row(own.get(source, {}), schema, row, shown.get(source, {}))
    kept = {source for row, source in zip(rows, sources, strict=True) if row == shown.get(source)}
    if shared := sorted(shown.keys() - own.keys() - kept):
        raise ValueError(f"{shared[0][:100]} comes from a shared part of the schema. Change the schema itself.")
    wanted = [row["name"] for row in rows if row["required"] and row["name"] in properties]
    required = [name for name in schema.get("required", ()) if name in wanted or name not in own]
    changed = {**(schema or {"type": "object"}), "properties": properties}
    changed["required"] = list(dict.fromkeys([*required, *wanted]))
    return {key: part for key, part in changed.items() if key != "required" or part or schema.get(key) == []}


def add_example(schema: Schema, example: dict[str, Any]) -> Schema:
    """Return the schema with each argument of the example that it lacks. An argument with a value is required."""
    known = list_properties(schema, schema)
    added = {name: value for name, value in example.items() if name not in known}
    required = [*schema.get("required", ()), *(name for name, value in added.items() if value is not None)]
    properties = schema.get("properties", {}) | {name: _infer([value]) for name, value in added.items()}
    return {"type": "object", **schema, "properties": properties} | ({"required": required} if required else {})


def _make_row(name: str, schema: Schema, is_required: bool) -> Row:
    kind = get_only_type(schema)
    row = {"name": name, "type": kind if kind in TYPES else "other", "required": is_required}
    row["description"] = str(schema.get("description", ""))
    if isinstance(mark := schema.get(money.KEYWORD), dict):
        row |= {term: mark[term] for term in MONEY_TERMS if term in mark}
        row |= {"type": "money", "minor_units": bool(mark.get("minor_units"))}
        if not (isinstance(names := row.get("preview_fields"), list) and names):  # An imported mark may be anything.
            row.pop("preview_fields", None)
    return row


def _settle_preview_fields(row: Row, shown: Row) -> Row:
    """A money row that leaves out `preview_fields` keeps them, and an empty list removes them."""
    names = row.get("preview_fields", shown.get("preview_fields")) if row["type"] == "money" else None
    rest = {key: value for key, value in row.items() if key != "preview_fields"}
    return rest | {"preview_fields": names} if names else rest


def _apply_row(stored: Any, root: Schema, row: Row, shown: Row) -> Any:
    changed = {key for key in ("type", "description", *MONEY_TERMS) if row.get(key) != shown.get(key)}
    if not changed:
        return stored
    inlined, part = inline(stored, root), deepcopy(stored) if isinstance(stored, dict) else {}
    kind = get_only_type(inlined)
    if row["type"] == "money":
        if kind not in ("integer", "number", "string"):
            part = {"type": "integer" if row["minor_units"] else "number"}
        elif part.get("type") == "integer" and "minor_units" in changed and not row["minor_units"]:
            part["type"] = "number"
        mark = inlined.get(money.KEYWORD) if shown.get("type") == "money" else None
        mark = {term: value for term, value in (mark or {}).items() if term not in changed}
        part[money.KEYWORD] = mark | {term: row[term] for term in MONEY_TERMS if term in changed and term in row}
    elif "type" in changed:
        if part.get("type") in ("integer", "number") and row["type"] in ("integer", "number"):
            part["type"] = row["type"]
        elif row["type"] != kind or money.KEYWORD not in part:  # The other keywords were about the old type.
            part = {} if row["type"] == "other" else {"type": row["type"]}
        part.pop(money.KEYWORD, None)
    if row["description"]:
        return part | {"description": row["description"]}
    return {key: value for key, value in part.items() if key != "description"}


def _infer(values: list[Any]) -> Schema:
    """Return a schema that all of these values fit."""
    kinds = {_JSON_TYPES.get(type(value)) for value in values}
    if len(kinds := {"number"} if kinds == {"integer", "number"} else kinds) != 1 or not (kind := kinds.pop()):
        return {}
    if kind == "array":
        return {"type": kind, "items": _infer([item for value in values for item in value])}
    if kind == "object":
        keys = dict.fromkeys(key for value in values for key in value)
        return {"type": kind, "properties": {key: _infer([one[key] for one in values if key in one]) for key in keys}}
    return {"type": kind}
