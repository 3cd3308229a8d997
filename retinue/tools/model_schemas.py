"""Rewrites a valid schema into one that the model API accepts, where one bad tool fails every request.

The result only guides the model, and may be looser than the original, which judges the arguments.
"""

import hashlib
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from retinue.core import jsontext
from retinue.tools import schemas
from retinue.tools.schema_effort import resolve

Schema = dict[str, Any]

MAX_BRANCHES = 5_000

ONE_SCHEMA = {
    *("additionalProperties", "contains", "else", "if", "items", "not", "propertyNames", "then"),
    *("contentSchema", "unevaluatedItems", "unevaluatedProperties"),
}
_UNIONS = ("allOf", "anyOf", "oneOf")
_DROPPED = {
    *("$schema", "$id", "id", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$vocabulary", "$comment"),
    *("$defs", "definitions", "dependencies", "additionalItems"),
}
_KEPT_AT_ROOT = ("description", "additionalProperties", "patternProperties")


@dataclass(frozen=True)
class ModelSchema:
    schema: Schema
    aliases: dict[str, str]


def model_name(name: str) -> str:
    return name if re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name) else _alias_for(name)


def for_arguments(original: Schema) -> ModelSchema:
    """Raises ValueError with the reason if `original` cannot describe a tool's arguments."""
    converted = for_value(original)
    definitions = converted.schema.pop("$defs", {})
    if not _allows_objects(original):
        raise ValueError('The arguments must be an object: set "type": "object" and list them in "properties".')
    root = {"type": "object", **_flatten(converted.schema, definitions)}
    root.setdefault("additionalProperties", False)
    return ModelSchema(root | ({"$defs": definitions} if definitions else {}), converted.aliases)


def for_value(original: Schema) -> ModelSchema:
    """A schema that can stand inside another, once its `$defs` are moved to that one's root."""
    schemas.check(original)
    converter = _Converter(original)
    schema = converter.convert_all()
    schemas.check({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema})
    return ModelSchema(schema, converter.aliases)


def without(root: Schema, aliases: Mapping[str, str], names: Collection[str]) -> Schema:
    """A tool's `model_schema` less these arguments, and less the definitions that nothing else refers to."""
    if not names:
        return root
    schema = {keyword: value for keyword, value in root.items() if keyword != "$defs"}
    schema["properties"] = {key: part for key, part in root["properties"].items() if aliases.get(key, key) not in names}
    schema["required"] = [key for key in root["required"] if key in schema["properties"]]
    definitions: Schema = {}
    unread = [schema]
    while unread:
        for name in definitions_used_by(unread.pop()):
            if name in root.get("$defs", ()) and name not in definitions:
                definitions[name] = root["$defs"][name]
                unread.append(definitions[name])
    return schema | ({"$defs": definitions} if definitions else {})


def definitions_used_by(schema: Any) -> list[str]:
    return re.findall(r'"\$ref":"#/\$defs/(\w+)"', jsontext.dumps(schema))


def undescribed(schema: Any) -> Any:
    return rewritten(schema, lambda part: {keyword: part[keyword] for keyword in part if keyword != "description"})


def rewritten(schema: Any, change: Callable[[Schema], Schema]) -> Any:
    """With every schema in it changed. `change` gives a new object."""
    if not isinstance(schema, dict):
        return schema
    changed = change(schema)
    for keyword, value in changed.items():
        if keyword in ONE_SCHEMA:
            changed[keyword] = rewritten(value, change)
        elif keyword in (*_UNIONS, "prefixItems") and isinstance(value, list):
            changed[keyword] = [rewritten(part, change) for part in value]
        elif keyword in ("properties", "patternProperties", "dependentSchemas", "$defs") and isinstance(value, dict):
            changed[keyword] = {key: rewritten(part, change) for key, part in value.items()}
    return changed


def restore_keys(value: Any, aliases: Mapping[str, str]) -> Any:
    """Give back the real keys. An alias ends in a hash, so no other key is mistaken for one."""
    if aliases and isinstance(value, list):
        return [restore_keys(item, aliases) for item in value]
    if aliases and isinstance(value, dict):
        restored = {aliases.get(key, key): restore_keys(item, aliases) for key, item in value.items()}
        if len(restored) < len(value):
            raise ValueError("one key is given twice, under two spellings")
        return restored
    return value


def _alias_for(name: str) -> str:
    readable = re.sub(r"[^a-zA-Z0-9_-]+", "_", name).strip("_")[:55]
    return f"{readable}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def _allows_objects(schema: Schema) -> bool:
    kind = schema.get("type", "object")
    return kind == "object" or (isinstance(kind, list) and "object" in kind)


class _Converter:
    def __init__(self, original: Schema) -> None:
        self.original = original
        self.aliases: dict[str, str] = {}
        self.real_keys: set[str] = set()
        self.targets: dict[str, str] = {}  # From a $ref to its name under $defs.
        self.waiting: list[str] = []
        self.has_inner_ids = False

    def convert_all(self) -> Schema:
        schema: Schema = self.convert(self.original)
        definitions: Schema = {}
        size = 0
        while self.waiting:
            pointer = self.waiting.pop()
            definitions[self.targets[pointer]] = converted = self.convert(resolve(pointer, self.original))
            if (size := size + len(jsontext.encode(converted))) > schemas.MAX_SCHEMA_BYTES:
                raise ValueError("The schema's references make it too large.")
        if self.has_inner_ids and self.targets:
            raise ValueError("An inner $id changes what $ref points at, which is not supported. Remove it.")
        if clash := self.aliases.keys() & self.real_keys:
            raise ValueError(f"The key {min(clash)} clashes with the alias of {self.aliases[min(clash)]}.")
        known: dict[str, int] = {}
        for part in (schema, *definitions.values()):
            _count_branches(part, definitions, known)
        return schema | ({"$defs": definitions} if definitions else {})

    def convert(self, schema: Any) -> Any:
        if not isinstance(schema, dict):
            return schema
        converted = {}
        own_id = schema.get("$id", schema.get("id"))
        self.has_inner_ids |= schema is not self.original and isinstance(own_id, str) and not own_id.startswith("#")
        for keyword, value in as_draft_2020(schema).items():
            if keyword in ("$dynamicRef", "$recursiveRef"):
                raise ValueError(f"{keyword} is not supported. Use $ref.")
            if keyword == "$ref":
                value = f"#/$defs/{self.name_for(value)}"
            elif keyword in ONE_SCHEMA:
                value = self.convert(value)
            elif keyword in (*_UNIONS, "prefixItems") and isinstance(value, list):
                value = [self.convert(part) for part in value]
            elif keyword in ("properties", "dependentSchemas") and isinstance(value, dict):
                value = {self.key_for(key): self.convert(part) for key, part in value.items()}
            elif keyword == "patternProperties" and isinstance(value, dict):
                value = {pattern: self.convert(part) for pattern, part in value.items()}
            elif keyword == "required" and isinstance(value, list):
                value = [self.key_for(str(key)) for key in value]
            if keyword not in _DROPPED:
                converted[keyword] = value
        return converted

    def key_for(self, key: str) -> str:
        if re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", key):
            self.real_keys.add(key)
            return key
        if self.aliases.setdefault(alias := _alias_for(key), key) != key:
            raise ValueError(f"The keys {key} and {self.aliases[alias]} would get the same alias.")
        return alias

    def name_for(self, pointer: Any) -> str:
        if not isinstance(pointer, str):
            raise ValueError("$ref must be a string.")
        if pointer not in self.targets:
            readable = re.sub(r"[^a-zA-Z0-9]", "", pointer.rpartition("/")[2])[:40] or "Part"
            self.targets[pointer] = f"{readable}_{len(self.targets) + 1}"
            self.waiting.append(pointer)
        return self.targets[pointer]


def as_draft_2020(schema: Schema) -> Schema:
    schema = dict(schema)
    if isinstance(schema.get("items"), list):
        schema["prefixItems"] = schema.pop("items")
        if "additionalItems" in schema:
            schema["items"] = schema["additionalItems"]
    for exclusive, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(schema.get(exclusive), bool) and schema.pop(exclusive) and bound in schema:
            schema[exclusive] = schema.pop(bound)
    return schema


def _definition_named_in(schema: Schema) -> str | None:
    return schema["$ref"].rpartition("/")[2] if "$ref" in schema else None


def _count_branches(schema: Any, definitions: Schema, known: dict[str, int], depth: int = 0) -> int:
    """How many subschemas judge one value. A few references can make that endless or astronomical."""
    if depth > jsontext.MAX_DEPTH:
        raise ValueError("The schema's references go round in a circle, or too deep, without describing a value.")
    if not isinstance(schema, dict):
        return 1
    parts = [part for union in _UNIONS if isinstance(schema.get(union), list) for part in schema[union]]
    parts += [schema[keyword] for keyword in ("not", "if", "then", "else") if keyword in schema]
    count = 1 + sum(_count_branches(part, definitions, known, depth + 1) for part in parts)
    if name := _definition_named_in(schema):
        if name not in known:
            known[name] = _count_branches(definitions[name], definitions, known, depth + 1)
        count += known[name]
    if count > MAX_BRANCHES:
        raise ValueError(f"The schema expands to more than {MAX_BRANCHES:,} alternatives.")
    return count


def _flatten(schema: Any, definitions: Schema) -> Schema:
    """One object schema with every property that `schema` or any of its branches has."""
    flat: Schema = {"properties": {}, "required": []}
    if not isinstance(schema, dict):
        return flat
    referred = [definitions[name]] if (name := _definition_named_in(schema)) else []
    musts = [_flatten(part, definitions) for part in (*referred, *schema.get("allOf", ()))]
    choices = [[_flatten(part, definitions) for part in schema.get(union, ())] for union in ("anyOf", "oneOf")]
    maybes = [_flatten(schema[keyword], definitions) for keyword in ("then", "else") if keyword in schema]

    variants: dict[str, list[Any]] = {}
    for part in (schema, *musts, *choices[0], *choices[1], *maybes):
        for key, variant in part.get("properties", {}).items():
            if variant not in variants.setdefault(key, []):
                variants[key].append(variant)
        for keyword in _KEPT_AT_ROOT:
            if keyword in part:
                flat.setdefault(keyword, part[keyword])
    required = [key for part in (schema, *musts) for key in part.get("required", ())]
    for options in filter(None, choices):
        required += [key for key in options[0]["required"] if all(key in other["required"] for other in options)]
        if len(needs := dict.fromkeys(" + ".join(option["required"]) or "nothing" for option in options)) > 1:
            flat["description"] = f"{flat.get('description', '')} Give {', or '.join(needs)}.".strip()
    flat["required"] = list(dict.fromkeys(required))
    flat["properties"] = {key: some[0] if len(some) == 1 else {"anyOf": some} for key, some in variants.items()}
    for key in required:  # To require a key is to declare it.
        flat["properties"].setdefault(key, {})
    return flat
