"""Renders an OpenAPI document as one Markdown page for each resource. These pages exist only in the site."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from docgen.markup import escape, format_table, join_blocks

_Json = Mapping[str, Any]

_CONSTRAINTS = {
    "default": "Default",
    "minimum": "Minimum",
    "maximum": "Maximum",
    "maxLength": "Maximum length",
    "maxItems": "Maximum items",
}


def render_resources(document: _Json) -> dict[str, str]:
    """Return each resource's page, by the resource's tag."""
    operations: dict[str, dict[str, _Json]] = defaultdict(dict)
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            operations[operation["tags"][0]][f"{method.upper()} {path}"] = operation
    return {tag: _Page(document["components"]["schemas"]).render(tag, operations[tag]) for tag in sorted(operations)}


class _Page:
    """Describes the operations, and then each object that they refer to, once."""

    def __init__(self, schemas: _Json) -> None:
        self._schemas = schemas
        self._mentioned: list[str] = []

    def render(self, tag: str, operations: Mapping[str, _Json]) -> str:
        blocks = [self._describe_operation(route, operation) for route, operation in operations.items()]
        # The list grows during the loop, as objects mention further objects.
        objects = {name: self._describe_object(name) for name in self._mentioned}
        return join_blocks(f"# {tag}", *blocks, "## Objects", *(objects[name] for name in sorted(objects)))

    def _describe_operation(self, route: str, operation: _Json) -> str:
        parameters = [
            self._make_row(
                one["name"], one["schema"] | one, f"{one['in']}, required" if one.get("required") else one["in"]
            )
            for one in operation.get("parameters", ())
        ]
        bodies = {"Request": operation["requestBody"]} if "requestBody" in operation else {}
        bodies |= {f"Response {status}": response for status, response in operation["responses"].items()}
        rows = ([label, self._format_body(body), body.get("description", "")] for label, body in bodies.items())
        return join_blocks(
            f"## `{route}`",
            escape(operation.get("description", "")),
            format_table(["Parameter", "Type", "In", "Description"], parameters),
            format_table(["Message", "Body", "Description"], rows),
        )

    def _format_body(self, body: _Json) -> str:
        content = body.get("content", {}).items()
        return (
            " or ".join(f"{self._format_type(one.get('schema', {}))} (`{media}`)" for media, one in content) or "none"
        )

    def _describe_object(self, name: str) -> str:
        schema = self._schemas[name]
        fields = format_table(["Field", "Type", "Required", "Description"], self._list_fields(schema))
        return join_blocks(f"### {name}", escape(schema.get("description", "")), fields or self._format_type(schema))

    def _list_fields(self, schema: _Json, prefix: str = "") -> Iterator[list[str]]:
        for name, field in schema.get("properties", {}).items():
            yield self._make_row(prefix + name, field, "yes" if name in schema.get("required", ()) else "")
            yield from self._list_fields(field.get("items", field), f"{prefix}{name}.")

    def _make_row(self, name: str, schema: _Json, remark: str) -> list[str]:
        constraints = (f"{label}: `{json.dumps(schema[key])}`." for key, label in _CONSTRAINTS.items() if key in schema)
        description = " ".join([schema.get("description", ""), *constraints]).strip()
        return [f"`{name}`", self._format_type(schema), remark, description]

    def _format_type(self, schema: _Json) -> str:
        if reference := schema.get("$ref"):
            if (name := reference.rpartition("/")[2]) not in self._mentioned:
                self._mentioned.append(name)
            return f"[{name}](#{name.lower()})"
        if alternatives := schema.get("oneOf") or schema.get("anyOf"):
            return " or ".join(map(self._format_type, alternatives))
        if parts := schema.get("allOf"):
            return " and ".join(map(self._format_type, parts))
        if values := schema.get("enum") or schema.get("x-extensible-enum"):
            return ", ".join(f"`{json.dumps(value)}`" for value in values)
        kinds = schema.get("type", "any")
        return " or ".join(self._format_kind(kind, schema) for kind in ([kinds] if isinstance(kinds, str) else kinds))

    def _format_kind(self, kind: str, schema: _Json) -> str:
        if kind == "array":
            return f"array of {self._format_type(schema.get('items', {}))}"
        if kind == "object" and isinstance(values := schema.get("additionalProperties"), dict) and values:
            return f"map of {self._format_type(values)}"
        return str(schema.get("format", kind)) if kind == "string" else kind
