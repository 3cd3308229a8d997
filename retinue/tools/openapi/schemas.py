"""OpenAPI's schemas as plain JSON Schema for a request. References stay references, so circles cost nothing."""

import re
from dataclasses import dataclass, field
from typing import Any

from retinue.core import jsontext
from retinue.tools.model_schemas import ONE_SCHEMA, as_draft_2020, definitions_used_by, rewritten, undescribed
from retinue.tools.openapi.documents import Document
from retinue.tools.schemas import MAX_SCHEMA_BYTES, is_usable_pattern

Schema = dict[str, Any]

# In a document whose schemas all refer to each other, every tool would otherwise hold them all.
MAX_HOPS = 6

_ONE_SCHEMA = ONE_SCHEMA - {"contentSchema"}
_LISTS = {"allOf", "anyOf", "oneOf", "prefixItems"}
_MAPS = {"properties", "patternProperties", "dependentSchemas"}
_KEPT = {
    *("type", "enum", "const", "format", "pattern", "default", "description", "deprecated", "dependentRequired"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength"),
    *("minItems", "maxItems", "uniqueItems", "minContains", "maxContains", "minProperties", "maxProperties"),
    *("$dynamicRef", "$recursiveRef"),  # To be refused by name, rather than lost.
}
_PLAIN_OBJECT = {
    "type",
    "properties",
    "required",
    "description",
    "default",
    "deprecated",
    "additionalProperties",
    "allOf",
}
_MAX_MERGED = 50
_LEFT_OUT = {"description": "Left out for its size or depth. The API itself checks it."}
# Room for the schema's own keys, and for the longer names that the model's copy gives to definitions.
_ROOM = MAX_SCHEMA_BYTES * 0.9


@dataclass
class _Definition:
    reference: str
    schema: Any = None
    fault: str | None = None
    size: int = 0
    bare_size: int = 0  # Without its descriptions.
    uses: set[str] = field(default_factory=set)


class Schemas:
    """Converts each definition once, for all the operations that use it."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._names: dict[str, str] = {}
        self._definitions: dict[str, _Definition] = {}

    def convert(self, schema: Any) -> Any:
        if isinstance(schema, bool):
            return schema
        if not isinstance(schema, dict):
            raise ValueError(f"A schema must be an object, and {jsontext.dumps(schema)[:100]} is not.")
        if "$ref" in schema and self.document.is_3_0:  # Which ignores whatever stands beside a reference.
            schema = {keyword: schema[keyword] for keyword in ("$ref", "description") if keyword in schema}
        converted: Schema = {}
        for keyword, value in schema.items():
            if keyword == "$ref":
                converted[keyword] = f"#/$defs/{self._name_for(value)}"
            elif keyword in _ONE_SCHEMA:
                converted[keyword] = self.convert(value)
            elif keyword in _LISTS and isinstance(value, list):
                converted[keyword] = [self.convert(part) for part in value]
            elif keyword in _MAPS and isinstance(value, dict):
                converted[keyword] = {key: self.convert(part) for key, part in value.items()}
            elif keyword in _KEPT or (keyword == "required" and isinstance(value, list)):
                converted[keyword] = value
        for key in self._read_only_in(schema):
            converted.get("properties", {}).pop(key, None)
            for part in (converted, *converted.get("allOf", ())):
                if isinstance(part, dict) and key in part.get("required", ()):
                    part["required"] = [other for other in part["required"] if other != key]
        if isinstance(converted.get("pattern"), str) and not is_usable_pattern(converted["pattern"]):
            del converted["pattern"]  # The API itself still checks it.
        return _in_2020_terms(converted, is_nullable=schema.get("nullable") is True)

    def resolved(self, converted: Any) -> Any:
        """What a bare reference stands for."""
        for _ in range(jsontext.MAX_DEPTH):
            if not (
                isinstance(converted, dict) and "$ref" in converted and converted.keys() <= {"$ref", "description"}
            ):
                break
            converted = self._definition(converted["$ref"].rpartition("/")[2]).schema
        return converted

    def types_of(self, converted: Any) -> str:
        """The types that it or its branches name, as text to look in."""
        schema = self.resolved(converted)
        if not isinstance(schema, dict):
            return ""
        branches = [self.resolved(part) for union in ("allOf", "anyOf", "oneOf") for part in schema.get(union, ())]
        described = (part for part in (schema, *branches) if isinstance(part, dict))
        return "".join(str(part.get("type", "object" if "properties" in part else "")) for part in described)

    def as_plain_object(self, converted: Any) -> Schema | None:
        """Its `properties` and `required`, if these say all there is to say."""
        properties: Schema = {}
        required: list[Any] = []
        parts = [converted]
        for part in parts:  # Which grows meanwhile.
            schema = self.resolved(part)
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
        """With the definitions that it needs, nearest first, as far as a model could use them."""
        needed: dict[str, _Definition] = {}
        unread, room = set(definitions_used_by(root)), _ROOM - len(jsontext.encode(root))
        for _ in range(MAX_HOPS):
            level = {name: self._definition(name) for name in sorted(unread)}
            if (room := room - sum(definition.bare_size for definition in level.values())) < 0:
                break
            needed |= level
            unread = {name for definition in level.values() for name in definition.uses} - needed.keys()
        has_room = len(jsontext.encode(root)) + sum(definition.size for definition in needed.values()) < _ROOM
        definitions = {name: part.schema if has_room else undescribed(part.schema) for name, part in needed.items()}
        definitions |= dict.fromkeys(sorted(unread), _LEFT_OUT)
        schema = root | ({"$defs": definitions} if definitions else {})
        return rewritten(schema, _loosened) if unread else schema

    def _name_for(self, reference: Any) -> str:
        self.document.target_of(reference)
        if reference not in self._names:
            name = re.sub(r"[^A-Za-z0-9]+", "_", reference.removeprefix("#/components/schemas/"))[-100:]
            while name in self._definitions:
                name += f"_{len(self._definitions)}"
            self._names[reference], self._definitions[name] = name, _Definition(reference)
        return self._names[reference]

    def _definition(self, name: str) -> _Definition:
        if (definition := self._definitions.get(name)) is None:
            raise ValueError(f"A value in its schema poses as a reference to {name[:100]}.")
        if not (definition.size or definition.fault):
            try:
                definition.schema = self.convert(self.document.target_of(definition.reference))
                definition.size = len(jsontext.encode(definition.schema))
                definition.uses = set(definitions_used_by(definition.schema))
                definition.bare_size = len(jsontext.encode({name: undescribed(definition.schema)}))
            except ValueError as error:
                definition.fault = str(error)
        if definition.fault:
            raise ValueError(definition.fault)
        return definition

    def _read_only_in(self, schema: Schema) -> list[str]:
        """The server sets these, also where a sibling in `allOf` requires them."""
        parts = schema["allOf"] if isinstance(schema.get("allOf"), list) else []
        owners = [schema, *(self._referred(part) for part in parts)]
        described = [owner["properties"] for owner in owners if isinstance(owner.get("properties"), dict)]
        return [
            key
            for properties in described
            for key, part in properties.items()
            if isinstance(part, dict) and (part.get("readOnly") or self._referred(part).get("readOnly"))
        ]

    def _referred(self, part: Any) -> Schema:
        target = self.document.target_of(part["$ref"]) if isinstance(part, dict) and "$ref" in part else part
        return target if isinstance(target, dict) else {}


def _loosened(schema: Schema) -> Schema:
    """A part that is left out fits anything, so these keywords would come to refuse what is valid."""
    loose = {
        keyword: value for keyword, value in schema.items() if keyword not in ("oneOf", "not", "if", "then", "else")
    }
    return {"anyOf": schema["oneOf"], **loose} if "oneOf" in schema else loose


def _in_2020_terms(schema: Schema, *, is_nullable: bool) -> Schema:
    schema = as_draft_2020(schema)
    if is_nullable and isinstance(schema.get("type"), str):
        schema["type"] = [schema["type"], "null"]
    if not isinstance(schema.get("description", ""), str):
        del schema["description"]
    return schema
