"""Converts a JSON Schema into a form that the model API accepts. One unacceptable tool would fail every request.

The result only guides the model, and may be looser than the original, which validates the arguments.
"""

import hashlib
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from retinue.core import jsontext, money
from retinue.tools import schemas
from retinue.tools.validation_effort import resolve

Schema = dict[str, Any]

MAX_BRANCHES = 5_000

ONE_SCHEMA = {
    *("additionalProperties", "contains", "else", "if", "items", "not", "propertyNames", "then"),
    *("contentSchema", "unevaluatedItems", "unevaluatedProperties"),
}
_UNIONS = ("allOf", "anyOf", "oneOf")
_DEFINITIONS = ("$defs", "definitions")
_DROPPED = {
    *("$schema", "$id", "id", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$vocabulary", "$comment"),
    *(*_DEFINITIONS, "dependencies", "additionalItems", money.KEYWORD),
}
_OF_OLDER_DRAFTS = {"items", "exclusiveMinimum", "exclusiveMaximum"}
_KEPT_AT_ROOT = ("description", "additionalProperties", "patternProperties")


@dataclass(frozen=True)
class ModelSchema:
    schema: Schema
    aliases: dict[str, str]


def as_model_name(name: str) -> str:
    return name if re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name) else _make_alias(name)


def convert_arguments(original: Schema) -> ModelSchema:
    """Convert the schema of a tool's arguments. Raises ValueError if `original` cannot describe arguments."""
    converted = convert_value(original)
    definitions = converted.schema.pop("$defs", {})
    if not _allows_objects(original):
        raise ValueError('The arguments must be an object: set "type": "object" and list them in "properties".')
    root = {"type": "object", **_flatten(converted.schema, definitions)}
    root.setdefault("additionalProperties", False)
    return ModelSchema(root | ({"$defs": definitions} if definitions else {}), converted.aliases)


def convert_value(original: Schema) -> ModelSchema:
    """Convert the schema of any value. The result can be nested in a schema that takes over its `$defs`."""
    schemas.check(original)
    converter = _Converter(original)
    schema = converter.convert_all()
    schemas.check({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema})
    return ModelSchema(schema, converter.aliases)


def omit_arguments(root: Schema, aliases: Mapping[str, str], names: Collection[str]) -> Schema:
    """Return a tool's `model_schema` without these arguments, and without the definitions that only they use."""
    if not names:
        return root
    schema = {keyword: value for keyword, value in root.items() if keyword != "$defs"}
    schema["properties"] = {key: part for key, part in root["properties"].items() if aliases.get(key, key) not in names}
    schema["required"] = [key for key in root["required"] if key in schema["properties"]]
    definitions: Schema = {}
    unread = [schema]
    while unread:
        for name in find_references(unread.pop()):
            if name in root.get("$defs", ()) and name not in definitions:
                definitions[name] = root["$defs"][name]
                unread.append(definitions[name])
    return schema | ({"$defs": definitions} if definitions else {})


def find_references(schema: Any) -> list[str]:
    return re.findall(r'"\$ref":"#/\$defs/(\w+)"', jsontext.dumps(schema))


def strip_descriptions(schema: Any) -> Any:
    return rewrite(schema, lambda part: {keyword: part[keyword] for keyword in part if keyword != "description"})


def rewrite(schema: Any, change: Callable[[Schema], Schema]) -> Any:
    """Return the schema with `change` applied to it and to every subschema. `change` must return a new dict."""
    if not isinstance(schema, dict):
        return schema
    changed = change(schema)
    for keyword, value in changed.items():
        if keyword in ONE_SCHEMA:
            changed[keyword] = rewrite(value, change)
        elif keyword in (*_UNIONS, "prefixItems") and isinstance(value, list):
            changed[keyword] = [rewrite(part, change) for part in value]
        elif keyword in ("properties", "patternProperties", "dependentSchemas", *_DEFINITIONS) and isinstance(
            value, dict
        ):
            changed[keyword] = {key: rewrite(part, change) for key, part in value.items()}
    return changed


def restore_keys(value: Any, aliases: Mapping[str, str]) -> Any:
    """Replace aliases with the real keys. An alias ends in a hash, so no other key is mistaken for an alias."""
    if aliases and isinstance(value, list):
        return [restore_keys(item, aliases) for item in value]
    if aliases and isinstance(value, dict):
        restored = {aliases.get(key, key): restore_keys(item, aliases) for key, item in value.items()}
        if len(restored) < len(value):
            raise ValueError("one key is given twice, under two spellings")
        return restored
    return value


def _make_alias(name: str) -> str:
    readable = re.sub(r"[^a-zA-Z0-9_-]+", "_", name).strip("_")[:55]
    return f"{readable}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def _describe_money(mark: Any) -> str | None:
    """Say in words what `x-money` means. Some model APIs refuse a keyword that they do not know."""
    if not isinstance(mark, dict):
        return None
    if known := money.find_money({money.KEYWORD: mark}):
        example = 15 * 10**known.decimal_places
        return f"An amount in {known.currency}: {example} means {known.format(example)}."
    places = mark.get("minor_units", False)
    unit = (
        "its smallest unit, such as cents" if places is True else f"units of 1e-{places}" if places else "whole units"
    )
    return f"An amount in the currency `{mark.get('currency_argument')}`, counted in {unit}."


def _allows_objects(schema: Schema) -> bool:
    kind = schema.get("type", "object")
    return kind == "object" or (isinstance(kind, list) and "object" in kind)


class _Converter:
    def __init__(self, original: Schema) -> None:
        self.original = original
        self.aliases: dict[str, str] = {}
        self.real_keys: set[str] = set()
        self.targets: dict[str, str] = {}  # The name under $defs for each $ref.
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
                value = f"#/$defs/{self.name_definition(value)}"
            elif keyword in ONE_SCHEMA:
                value = self.convert(value)
            elif keyword in (*_UNIONS, "prefixItems") and isinstance(value, list):
                value = [self.convert(part) for part in value]
            elif keyword in ("properties", "dependentSchemas") and isinstance(value, dict):
                value = {self.convert_key(key): self.convert(part) for key, part in value.items()}
            elif keyword == "patternProperties" and isinstance(value, dict):
                value = {pattern: self.convert(part) for pattern, part in value.items()}
            elif keyword == "required" and isinstance(value, list):
                value = [self.convert_key(str(key)) for key in value]
            if keyword not in _DROPPED:
                converted[keyword] = value
        if unit := _describe_money(schema.get(money.KEYWORD)):
            converted["description"] = f"{converted.get('description', '')} {unit}".strip()
        return converted

    def convert_key(self, key: str) -> str:
        if key in self.real_keys or re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", key):
            self.real_keys.add(key)
            return key
        if self.aliases.setdefault(alias := _make_alias(key), key) != key:
            raise ValueError(f"The keys {key} and {self.aliases[alias]} would get the same alias.")
        return alias

    def name_definition(self, pointer: Any) -> str:
        if not isinstance(pointer, str):
            raise ValueError("$ref must be a string.")
        if pointer not in self.targets:
            readable = re.sub(r"[^a-zA-Z0-9]", "", pointer.rpartition("/")[2])[:40] or "Part"
            self.targets[pointer] = f"{readable}_{len(self.targets) + 1}"
            self.waiting.append(pointer)
        return self.targets[pointer]


def as_draft_2020(schema: Schema) -> Schema:
    if _OF_OLDER_DRAFTS.isdisjoint(schema):
        return schema
    schema = dict(schema)
    if isinstance(schema.get("items"), list):
        schema["prefixItems"] = schema.pop("items")
        if "additionalItems" in schema:
            schema["items"] = schema["additionalItems"]
    for exclusive, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(schema.get(exclusive), bool) and schema.pop(exclusive) and bound in schema:
            schema[exclusive] = schema.pop(bound)
    return schema


def _get_reference_name(schema: Schema) -> str | None:
    return schema["$ref"].rpartition("/")[2] if "$ref" in schema else None


def _count_branches(schema: Any, definitions: Schema, known: dict[str, int], depth: int = 0) -> int:
    """Count the subschemas that apply to one value. Raises ValueError if references make them endless or too many."""
    if depth > jsontext.MAX_DEPTH:
        raise ValueError("The schema's references are circular or too deep, and never reach a definition.")
    if not isinstance(schema, dict):
        return 1
    parts = [part for union in _UNIONS if isinstance(schema.get(union), list) for part in schema[union]]
    parts += [schema[keyword] for keyword in ("not", "if", "then", "else") if keyword in schema]
    count = 1 + sum(_count_branches(part, definitions, known, depth + 1) for part in parts)
    if name := _get_reference_name(schema):
        if name not in known:
            known[name] = _count_branches(definitions[name], definitions, known, depth + 1)
        count += known[name]
    if count > MAX_BRANCHES:
        raise ValueError(f"The schema expands to more than {MAX_BRANCHES:,} alternatives.")
    return count


def _flatten(schema: Any, definitions: Schema) -> Schema:
    """Return one object schema with every property that `schema` or any of its branches has."""
    flat: Schema = {"properties": {}, "required": []}
    if not isinstance(schema, dict):
        return flat
    referred = [definitions[name]] if (name := _get_reference_name(schema)) else []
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
