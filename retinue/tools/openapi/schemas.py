"""OpenAPI's schemas as plain JSON Schema for a request. References stay references, so circles cost nothing."""

import re
from dataclasses import dataclass, field
from typing import Any

from retinue.core import jsontext
from retinue.tools.model_schemas import undescribed
from retinue.tools.openapi.documents import Document
from retinue.tools.schemas import MAX_SCHEMA_BYTES

Schema = dict[str, Any]

MAX_DEFINITIONS = 5000

_ONE_SCHEMA = {
    *("additionalProperties", "contains", "else", "if", "items", "not", "propertyNames", "then"),
    *("unevaluatedItems", "unevaluatedProperties"),
}
_LISTS = {"allOf", "anyOf", "oneOf", "prefixItems"}
_MAPS = {"properties", "patternProperties", "dependentSchemas"}
_KEPT = {
    *("type", "enum", "const", "format", "pattern", "default", "description", "deprecated", "dependentRequired"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength"),
    *("minItems", "maxItems", "uniqueItems", "minContains", "maxContains", "minProperties", "maxProperties"),
    *("$dynamicRef", "$recursiveRef"),  # To be refused by name, rather than lost.
}
_PLAIN_OBJECT = {"type", "properties", "required", "description", "default", "deprecated", "additionalProperties"}
# Room for the schema's own keys, and for the longer names that the model's copy gives to definitions.
_ROOM = MAX_SCHEMA_BYTES * 0.9


@dataclass
class _Definition:
    reference: str
    schema: Any = None
    size: int = 0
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
            if key in converted.get("required", ()):
                converted["required"] = [other for other in converted["required"] if other != key]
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

    def as_plain_object(self, converted: Any, depth: int = 0) -> Schema | None:
        """Its `properties` and `required`, if these say all there is to say."""
        schema = self.resolved(converted)
        if not isinstance(schema, dict) or schema.keys() - _PLAIN_OBJECT - {"allOf"} or depth > 3:
            return None
        if schema.get("type", "object") not in ("object", ["object", "null"]) or schema.get("additionalProperties"):
            return None
        properties, required = dict(schema.get("properties", {})), list(schema.get("required", ()))
        for part in schema.get("allOf", ()):
            if depth and len(schema["allOf"]) > 10:
                return None
            if not (inner := self.as_plain_object(part, depth + 1)) or properties.keys() & inner["properties"].keys():
                return None
            properties |= inner["properties"]
            required += inner["required"]
        return {"properties": properties, "required": required}

    def complete(self, root: Schema) -> Schema:
        """With the definitions that it needs. Their descriptions give way, if it would be too large with them."""
        needed: dict[str, _Definition] = {}
        unread = _uses_of(root)
        while unread:
            if len(needed) == MAX_DEFINITIONS:
                raise ValueError(f"Its schema refers to more than {MAX_DEFINITIONS:,} others.")
            name = unread.pop()
            needed[name] = self._definition(name)
            unread.update(used for used in needed[name].uses if used not in needed)
        definitions = {name: needed[name].schema for name in sorted(needed)}
        if len(jsontext.encode(root)) + sum(definition.size for definition in needed.values()) > _ROOM:
            definitions = {name: undescribed(schema) for name, schema in definitions.items()}
        return root | ({"$defs": definitions} if definitions else {})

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
        if not definition.size:
            definition.schema = self.convert(self.document.target_of(definition.reference))
            definition.size, definition.uses = len(jsontext.encode(definition.schema)), _uses_of(definition.schema)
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


def _uses_of(converted: Any) -> set[str]:
    return set(re.findall(r'"\$ref":"#/\$defs/(\w+)"', jsontext.dumps(converted)))


def _in_2020_terms(schema: Schema, *, is_nullable: bool) -> Schema:
    for exclusive, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(schema.get(exclusive), bool) and schema.pop(exclusive) and bound in schema:
            schema[exclusive] = schema.pop(bound)
    if is_nullable and isinstance(schema.get("type"), str):
        schema["type"] = [schema["type"], "null"]
    if not isinstance(schema.get("description", ""), str):
        del schema["description"]
    return schema
