"""Converts OpenAPI's schemas to plain JSON Schema. References are not inlined, so cycles do no harm."""

import re
from dataclasses import dataclass, field
from typing import Any

from retinue.core import jsontext
from retinue.tools.model_schemas import ONE_SCHEMA, as_draft_2020, find_references, rewrite, strip_descriptions
from retinue.tools.openapi.documents import Document
from retinue.tools.schemas import MAX_SCHEMA_BYTES, is_usable_pattern

Schema = dict[str, Any]

# References are followed only this deep, or every tool of a densely linked document would hold every schema.
MAX_HOPS = 6

_ONE_SCHEMA = ONE_SCHEMA - {"contentSchema"}
_LISTS = {"allOf", "anyOf", "oneOf", "prefixItems"}
_MAPS = {"properties", "patternProperties", "dependentSchemas"}
_KEPT = {
    *("type", "enum", "const", "format", "pattern", "default", "description", "deprecated", "dependentRequired"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength"),
    *("minItems", "maxItems", "uniqueItems", "minContains", "maxContains", "minProperties", "maxProperties"),
    *("$dynamicRef", "$recursiveRef"),  # These are kept so that they are refused by name, not silently lost.
}
_ANNOTATIONS = {"description", "default", "deprecated"}
_PLAIN_OBJECT = {"type", "properties", "required", "additionalProperties", "allOf", *_ANNOTATIONS}
_MAX_MERGED = 50
_LEFT_OUT = {"description": "This schema is too large or too deep to include. The API validates the value."}
# This leaves room for the schema's own keys, and for the longer definition names in the model's copy.
_ROOM = MAX_SCHEMA_BYTES * 0.9


@dataclass
class _Definition:
    reference: str
    schema: Any = None
    error: str | None = None
    size: int = 0
    bare_size: int = 0  # The size without descriptions.
    uses: set[str] = field(default_factory=set)


class Schemas:
    """A converter for one document. It converts each definition once, for all the operations that use it."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._names: dict[str, str] = {}
        self._definitions: dict[str, _Definition] = {}

    def convert(self, schema: Any) -> Any:
        if isinstance(schema, bool):
            return schema
        if not isinstance(schema, dict):
            raise ValueError(f"A schema must be an object, and {jsontext.dumps(schema)[:100]} is not.")
        if "$ref" in schema and self.document.is_3_0:  # OpenAPI 3.0 ignores the siblings of a reference.
            schema = {keyword: schema[keyword] for keyword in ("$ref", "description") if keyword in schema}
        converted: Schema = {}
        for keyword, value in schema.items():
            if keyword == "$ref":
                converted[keyword] = f"#/$defs/{self._name_definition(value)}"
            elif keyword in _ONE_SCHEMA:
                converted[keyword] = self.convert(value)
            elif keyword in _LISTS and isinstance(value, list):
                converted[keyword] = [self.convert(part) for part in value]
            elif keyword in _MAPS and isinstance(value, dict):
                converted[keyword] = {key: self.convert(part) for key, part in value.items()}
            elif keyword in _KEPT or (keyword == "required" and isinstance(value, list)):
                converted[keyword] = value
        for key in self._find_read_only(schema):
            converted.get("properties", {}).pop(key, None)
            for part in (converted, *converted.get("allOf", ())):
                if isinstance(part, dict) and key in part.get("required", ()):
                    part["required"] = [other for other in part["required"] if other != key]
        if isinstance(converted.get("pattern"), str) and not is_usable_pattern(converted["pattern"]):
            del converted["pattern"]  # The API itself still checks it.
        return _normalize(converted, is_nullable=schema.get("nullable") is True)

    def dereference(self, converted: Any) -> Any:
        """Follow bare references, and return the schema that they lead to."""
        for _ in range(jsontext.MAX_DEPTH):
            if not isinstance(converted, dict) or converted.keys() - {"description"} != {"$ref"}:
                break
            converted = self._load_definition(converted["$ref"].rpartition("/")[2]).schema
        return converted

    def join_types(self, converted: Any) -> str:
        """Return the type names of a schema and its branches, joined into one string for substring tests."""
        schema = self.dereference(converted)
        if not isinstance(schema, dict):
            return ""
        branches = [self.dereference(part) for union in ("allOf", "anyOf", "oneOf") for part in schema.get(union, ())]
        described = (part for part in (schema, *branches) if isinstance(part, dict))
        return "".join(str(part.get("type", "object" if "properties" in part else "")) for part in described)

    def as_plain_object(self, converted: Any) -> Schema | None:
        """Return the merged `properties` and `required` of an object schema, or None if it has other constraints."""
        properties: Schema = {}
        required: list[Any] = []
        parts = [converted]
        for part in parts:  # The loop appends to `parts`.
            schema = self.dereference(part)
            if len(parts) > _MAX_MERGED or not isinstance(schema, dict) or schema.keys() - _PLAIN_OBJECT:
                return None
            is_closed = schema.get("additionalProperties", False) is False
            is_object = schema.get("type", "object") in ("object", ["object", "null"])
            if not (is_object and is_closed) or properties.keys() & schema.get("properties", {}).keys():
                return None
            properties |= schema.get("properties", {})
            required += schema.get("required", ())
            parts += schema.get("allOf", ())
        return {"properties": properties, "required": required}

    def complete(self, root: Schema) -> Schema:
        """Return `root` with the definitions that it needs, nearest first, up to the limits on depth and size."""
        needed: dict[str, _Definition] = {}
        unread, room = set(find_references(root)), _ROOM - len(jsontext.encode(root))
        for _ in range(MAX_HOPS):
            level = {name: self._load_definition(name) for name in sorted(unread)}
            if (room := room - sum(definition.bare_size for definition in level.values())) < 0:
                break
            needed |= level
            unread = {name for definition in level.values() for name in definition.uses} - needed.keys()
        has_room = len(jsontext.encode(root)) + sum(definition.size for definition in needed.values()) < _ROOM
        definitions = {
            name: part.schema if has_room else strip_descriptions(part.schema) for name, part in needed.items()
        }
        definitions |= dict.fromkeys(sorted(unread), _LEFT_OUT)
        schema = root | ({"$defs": definitions} if definitions else {})
        return rewrite(schema, _loosen) if unread else schema

    def _name_definition(self, reference: Any) -> str:
        self.document.look_up(reference)
        if reference not in self._names:
            name = re.sub(r"[^A-Za-z0-9]+", "_", reference.removeprefix("#/components/schemas/"))[-100:]
            while name in self._definitions:
                name += f"_{len(self._definitions)}"
            self._names[reference], self._definitions[name] = name, _Definition(reference)
        return self._names[reference]

    def _load_definition(self, name: str) -> _Definition:
        if (definition := self._definitions.get(name)) is None:
            raise ValueError(f"A value in its schema looks like a reference to {name[:100]}.")
        if not (definition.size or definition.error):
            try:
                definition.schema = self.convert(self.document.look_up(definition.reference))
                definition.size = len(jsontext.encode(definition.schema))
                definition.uses = set(find_references(definition.schema))
                definition.bare_size = len(jsontext.encode({name: strip_descriptions(definition.schema)}))
            except ValueError as error:
                definition.error = str(error)
        if definition.error:
            raise ValueError(definition.error)
        return definition

    def _find_read_only(self, schema: Schema) -> list[str]:
        """List the `readOnly` properties. The server sets them, even if a sibling in `allOf` requires them."""
        parts = schema["allOf"] if isinstance(schema.get("allOf"), list) else []
        owners = [schema, *(self._follow(part) for part in parts)]
        described = [owner["properties"] for owner in owners if isinstance(owner.get("properties"), dict)]
        return [
            key
            for properties in described
            for key, part in properties.items()
            if isinstance(part, dict) and (part.get("readOnly") or self._follow(part).get("readOnly"))
        ]

    def _follow(self, part: Any) -> Schema:
        target = self.document.look_up(part["$ref"]) if isinstance(part, dict) and "$ref" in part else part
        return target if isinstance(target, dict) else {}


def _loosen(schema: Schema) -> Schema:
    """Relax `oneOf`, `not` and `if`. An omitted definition matches anything, so they could refuse valid values."""
    loose = {key: value for key, value in schema.items() if key not in ("oneOf", "not", "if", "then", "else")}
    return {"anyOf": schema["oneOf"], **loose} if "oneOf" in schema else loose


def _normalize(schema: Schema, *, is_nullable: bool) -> Schema:
    schema = as_draft_2020(schema)
    if is_nullable and isinstance(schema.get("type"), str):
        schema["type"] = [schema["type"], "null"]
    if not isinstance(schema.get("description", ""), str):
        del schema["description"]
    return schema
