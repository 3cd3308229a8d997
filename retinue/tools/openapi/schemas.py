"""Converts OpenAPI's schemas to plain JSON Schema. References are not inlined, so cycles do no harm."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from retinue.core import jsontext
from retinue.tools.model_schemas import ONE_SCHEMA, as_draft_2020, find_references, rewrite, strip_descriptions
from retinue.tools.openapi.documents import Document
from retinue.tools.schema_repair import NULL, UNIONS, as_schema, repair
from retinue.tools.schemas import MAX_SCHEMA_BYTES

Schema = dict[str, Any]

# References are followed only this deep, or every tool of a densely linked document would hold every schema.
MAX_HOPS = 6

_ONE_SCHEMA = ONE_SCHEMA - {"contentSchema"}
_MAPS = {"properties", "patternProperties", "dependentSchemas"}
_KEPT = {
    *("type", "enum", "const", "format", "pattern", "default", "description", "deprecated", "dependentRequired"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength"),
    *("minItems", "maxItems", "uniqueItems", "minContains", "maxContains", "minProperties", "maxProperties"),
    *("required", "nullable", "x-nullable"),
}
_ANNOTATIONS = {"description", "default", "deprecated"}
_PLAIN_OBJECT = {"type", "properties", "required", "additionalProperties", "allOf", *_ANNOTATIONS}
_CLOSING = ("additionalProperties", "unevaluatedProperties")
_MAX_MERGED = 200
_LEFT_OUT = {"description": "This schema is too large or too deep to include. The API validates the value."}
_UNREADABLE = {"description": "The document's schema for this value cannot be read. The API validates the value."}
# This leaves room for the schema's own keys, and for the longer definition names in the model's copy.
_ROOM = MAX_SCHEMA_BYTES * 0.9


@dataclass
class _Definition:
    reference: str
    is_base: bool
    schema: Any = None
    problem: str | None = None
    size: int = 0
    bare_size: int = 0  # The size without descriptions.
    uses: set[str] = field(default_factory=set)


class Schemas:
    """A converter for one document. It converts each definition once, for all the operations that use it."""

    def __init__(self, document: Document, check_time: Callable[[], None]) -> None:
        self.document, self._check_time = document, check_time
        self._names: dict[tuple[str, bool], str] = {}
        self._definitions: dict[str, _Definition] = {}

    def convert(self, schema: Any) -> Any:
        """Convert a parameter's or a body's schema. Raises ValueError if nothing is known of the value."""
        if isinstance(schema, dict) and "$ref" in schema:
            self.document.look_up(schema["$ref"])
        return self._convert(schema)

    def dereference(self, converted: Any) -> Any:
        """Follow bare references and alternatives to null, and return the schema that they lead to."""
        for _ in range(jsontext.MAX_DEPTH):
            keywords = converted.keys() - _ANNOTATIONS if isinstance(converted, dict) else None
            if keywords == {"$ref"}:
                converted = self._load_definition(converted["$ref"].rpartition("/")[2]).schema
            elif keywords == {"anyOf"} and converted["anyOf"][1:] == [NULL]:
                converted = converted["anyOf"][0]
            else:
                break
        return converted

    def get_description(self, converted: Any) -> str:
        own = converted.get("description") if isinstance(converted, dict) else ""
        return own or next((part["description"] for part, _ in self._walk(converted) if "description" in part), "")

    def join_types(self, converted: Any, *, with_items: bool = False) -> str:
        """Return the type names of a schema and its branches, joined into one string for substring tests."""
        parts = [part for part, _ in self._walk(converted)]
        parts += [item for part in parts for item, _ in self._walk(part.get("items"))] if with_items else []
        return "".join(str(part.get("type", "object" if "properties" in part else "")) for part in parts)

    def count_files(self, converted: Any) -> str | None:
        """Return `one` if the value is a file, `many` if it may be a list of files, and otherwise None."""
        parts = [part for part, _ in self._walk(converted)]
        if any(item.get("format") == "binary" for part in parts for item, _ in self._walk(part.get("items"))):
            return "many"
        return "one" if any(part.get("format") == "binary" for part in parts) else None

    def merge_fields(self, converted: Any) -> Schema:
        """Return the `properties` of a schema and of all its branches, and those that are always `required`."""
        variants: dict[str, list[Any]] = {}
        required: list[str] = []
        for part, is_certain in self._walk(converted):
            for key, variant in part.get("properties", {}).items():
                if variant not in variants.setdefault(key, []):
                    variants[key].append(variant)
            required += part.get("required", ()) if is_certain else ()
        properties = {key: some[0] if len(some) == 1 else {"anyOf": some} for key, some in variants.items()}
        return {"properties": properties, "required": required}

    def as_plain_object(self, converted: Any) -> Schema | None:
        """Return the merged `properties` and `required` of an object schema, or None if it has other constraints."""
        seen: set[str] = set()
        for part, _ in self._walk(converted):
            is_closed = part.get("additionalProperties", False) is False
            is_object = part.get("type", "object") in ("object", ["object", "null"])
            if part.keys() - _PLAIN_OBJECT or not (is_object and is_closed) or seen & part.get("properties", {}).keys():
                return None
            seen |= part.get("properties", {}).keys()
        return self.merge_fields(converted)

    def omit_fields(self, converted: Any, keys: Collection[str], depth: int = 3) -> Any:
        """Return a copy of an object's schema that neither lists nor requires these fields."""
        if not (depth and isinstance(schema := self.dereference(converted), dict)):
            return converted
        changes: Schema = {
            "properties": {key: part for key, part in schema.get("properties", {}).items() if key not in keys},
            "required": [key for key in schema.get("required", ()) if key not in keys],
            **{union: [self.omit_fields(part, keys, depth - 1) for part in schema.get(union, ())] for union in UNIONS},
        }
        return {keyword: changes.get(keyword, value) for keyword, value in schema.items()}

    def complete(self, root: Schema) -> Schema:
        """Return `root` with the definitions that it needs, nearest first, up to the limits on depth and size."""
        if (size := len(jsontext.encode(root))) > _ROOM:
            size = len(jsontext.encode(root := strip_descriptions(root)))
        needed: dict[str, _Definition] = {}
        unread, room = set(find_references(root)), _ROOM - size
        for _ in range(MAX_HOPS):
            level = {name: self._load_definition(name) for name in sorted(unread)}
            # Each definition that is left out still needs an entry.
            following = {name for definition in level.values() for name in definition.uses} - {*needed, *level}
            if (room := room - sum(definition.bare_size for definition in level.values())) < 150 * len(following):
                break
            needed, unread = needed | level, following
        has_room = size + sum(definition.size for definition in needed.values()) + 150 * len(unread) < _ROOM
        definitions = {
            name: part.schema if has_room else strip_descriptions(part.schema) for name, part in needed.items()
        }
        definitions |= dict.fromkeys(sorted(unread), _LEFT_OUT)
        schema = root | ({"$defs": definitions} if definitions else {})
        return rewrite(schema, _loosen) if unread else schema

    def list_problems(self, completed: Schema) -> list[str]:
        problems = filter(None, (self._definitions[name].problem for name in completed.get("$defs", ())))
        return [f"{problem} Any value is accepted in its place." for problem in problems]

    def _convert(self, schema: Any, *, is_base: bool = False) -> Any:
        """`is_base` is for a part of an `allOf`, which must not refuse the properties that the other parts add."""
        if not isinstance(schema := as_schema(schema), dict):
            return schema
        if "$ref" in schema and self.document.ignores_siblings:
            schema = {key: schema[key] for key in ("$ref", "description", "nullable", "x-nullable") if key in schema}
        parts = schema["allOf"] if isinstance(schema.get("allOf"), list) else []
        if parts:
            self._check_time()
        is_extended = is_base or "properties" in schema
        converted: Schema = {}
        for keyword, value in schema.items():
            if keyword in _KEPT:
                converted[keyword] = value
            elif keyword == "$ref":
                converted[keyword] = f"#/$defs/{self._name_definition(str(value), is_extended)}"
            elif keyword in _ONE_SCHEMA and not (keyword in _CLOSING and value is False and (is_base or parts)):
                converted[keyword] = self._convert(value)
            elif keyword in (*UNIONS, "prefixItems") and isinstance(value, list):
                are_bases = keyword != "prefixItems" and (is_extended or len(parts) > 1)
                converted[keyword] = [self._convert(part, is_base=are_bases) for part in value]
            elif keyword in _MAPS and isinstance(value, dict):
                converted[keyword] = {key: self._convert(part) for key, part in value.items()}
        usual_encoding = "binary" if "contentMediaType" in schema and "contentSchema" not in schema else None
        if schema.get("contentEncoding", usual_encoding) == "binary":
            converted["format"] = "binary"
        if "discriminator" in schema and not (is_base or schema.keys() & {"anyOf", "oneOf"}):
            converted["additionalProperties"] = True  # Its subtypes add properties.
        if any(isinstance(part, dict) and part.get("nullable") is True and "type" not in part for part in parts):
            converted["nullable"] = True
        self._remove_read_only(schema, converted)
        return repair(as_draft_2020(converted))

    def _walk(self, converted: Any) -> Iterator[tuple[Schema, bool]]:
        """Yield a schema and its branches, each with whether it applies to every value."""
        self._check_time()
        waiting = [(converted, True)]
        for part, is_certain in waiting:  # The loop appends to `waiting`.
            if isinstance(schema := self.dereference(part), dict):
                yield schema, is_certain
                if "$ref" in schema and len(waiting) < _MAX_MERGED:
                    waiting.append(({"$ref": schema["$ref"]}, is_certain))
                for union in ("allOf", "anyOf") if len(waiting) < _MAX_MERGED else ():
                    waiting += [(one, is_certain and union == "allOf") for one in schema.get(union, ())]

    def _name_definition(self, reference: str, is_base: bool) -> str:
        is_base = is_base and _is_affected_as_base(self._follow({"$ref": reference}))
        if (reference, is_base) not in self._names:
            name = re.sub(r"[^A-Za-z0-9]+", "_", re.sub("^#/(components/schemas|definitions)/", "", reference))[-100:]
            name += "_base" * is_base
            while not name or name in self._definitions:
                name += f"_{len(self._definitions)}"
            self._names[reference, is_base], self._definitions[name] = name, _Definition(reference, is_base)
        return self._names[reference, is_base]

    def _load_definition(self, name: str) -> _Definition:
        if (definition := self._definitions.get(name)) is None:
            raise ValueError(f"A value in its schema looks like a reference to {name[:100]}.")
        if not definition.size:
            try:
                given = self.document.look_up(definition.reference)
                given = self._omit_subtypes(given, definition.reference) if definition.is_base else given
                definition.schema = self._convert(given, is_base=definition.is_base)
                definition.size = len(jsontext.encode(definition.schema))
            except ValueError as error:
                definition.schema, definition.problem, definition.size = _UNREADABLE, str(error), 1
            definition.uses = set(find_references(definition.schema))
            definition.bare_size = len(jsontext.encode({name: strip_descriptions(definition.schema)})) + 10
        return definition

    def _omit_subtypes(self, base: Schema, reference: str) -> Schema:
        """Remove a list of subtypes that each extend `base`, because validating it would never end."""

        def extends(branch: Any) -> bool:
            parts = self._follow(branch).get("allOf")
            return isinstance(parts, list) and any(
                isinstance(one, dict) and one.get("$ref") == reference for one in parts
            )

        unions = [key for key in ("anyOf", "oneOf") if isinstance(base.get(key), list) and any(map(extends, base[key]))]
        return {keyword: value for keyword, value in base.items() if keyword not in unions}

    def _remove_read_only(self, schema: Schema, converted: Schema) -> None:
        """Remove the `readOnly` properties. The server sets them, even if a sibling in `allOf` requires them."""
        parts = schema["allOf"] if isinstance(schema.get("allOf"), list) else []
        owners = [schema, *(self._follow(part) for part in parts)]
        read_only = {
            key
            for owner in owners
            if isinstance(owner.get("properties"), dict)
            for key, part in owner["properties"].items()
            if isinstance(part, dict) and (part.get("readOnly") or self._follow(part).get("readOnly"))
        }
        for key in read_only:
            converted.get("properties", {}).pop(key, None)
        for one in (converted, *converted.get("allOf", ())) if read_only else ():
            if isinstance(one, dict) and isinstance(one.get("required"), list):
                one["required"] = [key for key in one["required"] if str(key) not in read_only]

    def _follow(self, part: Any) -> Schema:
        try:
            target = self.document.look_up(part["$ref"]) if isinstance(part, dict) and "$ref" in part else part
        except ValueError:
            return {}
        return target if isinstance(target, dict) else {}


def _is_affected_as_base(schema: Schema) -> bool:
    return bool(schema.keys() & {"$ref", "discriminator", *UNIONS}) or False in map(schema.get, _CLOSING)


def _loosen(schema: Schema) -> Schema:
    """Remove `not` and `if`. An omitted definition matches anything, so they could refuse valid values."""
    return {key: value for key, value in schema.items() if key not in ("not", "if", "then", "else")}
