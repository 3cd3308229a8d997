"""Estimates the work of validating a value against a schema, so that an expensive validation can be refused.

The validator cannot be interrupted and stalls its process, and references can double its work at each level.
"""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

MAX_EFFORT = 500_000
BACKTRACK_LIMIT = 10_000

_BACKTRACKS = re.compile(r"\(\?[=!<>(]|\\[1-9a-zA-Z](?<![dDsSwWpPnrtu])")


def is_surely_cheap(value_bytes: int, encoded_schema: str) -> bool:
    """Say whether the sizes alone bound the effort, because each part of the schema meets each value at most once."""
    may_multiply = any(keyword in encoded_schema for keyword in ("$ref", "unevaluated", "pattern"))
    return not may_multiply and value_bytes * len(encoded_schema) <= MAX_EFFORT


def is_too_expensive(value: Any, root: dict[str, Any]) -> bool:
    """Say whether validation could exceed `MAX_EFFORT`, assuming that no branch is ever cut short."""
    # Checks of one part against one schema are counted together, so exponential work is quick to count.
    waiting, effort = [(root, value, 1)], 0
    while waiting:
        following: dict[tuple[int, int], tuple[Any, Any, int]] = {}
        for schema, part, times in waiting:
            # To know what is unevaluated, the validator goes through the other keywords again.
            passes = 2 if schema.keys() & {"unevaluatedProperties", "unevaluatedItems"} else 1
            found = [*((same, part) for same in _find_branches(schema, root)), *_pair_children(schema, part)]
            effort += times * (passes * len(found) + _estimate_own_effort(schema, part))
            if effort > MAX_EFFORT:
                return True
            for inner, piece in found:
                if isinstance(inner, dict):
                    *_, earlier = following.get(key := (id(inner), id(piece)), (0,))
                    following[key] = inner, piece, earlier + times * passes
        waiting = list(following.values())
    return False


def resolve(pointer: str, root: dict[str, Any]) -> Any:
    if not (pointer == "#" or pointer.startswith("#/")):
        raise ValueError(f"$ref must point into this schema, like #/$defs/Order. {pointer} does not.")
    target: Any = root
    try:
        for step in unquote(pointer).split("/")[1:]:
            target = target[int(step) if isinstance(target, list) else step.replace("~1", "/").replace("~0", "~")]
    except (LookupError, TypeError, ValueError) as error:
        raise ValueError(f"$ref {pointer} points at nothing.") from error
    return target


def _find_branches(schema: dict[str, Any], root: dict[str, Any]) -> Iterator[Any]:
    """Yield the subschemas that apply to the same value as `schema`."""
    if isinstance(schema.get("$ref"), str):
        yield resolve(schema["$ref"], root)
    yield from _get_subschemas(schema, "allOf", "anyOf", "oneOf", "not", "if", "then", "else")
    yield from _get_mapping(schema, "dependentSchemas").values()
    yield from _get_mapping(schema, "dependencies").values()


def _pair_children(schema: dict[str, Any], value: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(value, list):
        for keyword in ("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"):
            if isinstance(each := schema.get(keyword), list):
                yield from zip(each, value, strict=False)
            elif each:
                yield from ((each, item) for item in value)
    elif isinstance(value, dict):
        declared, patterns = _get_mapping(schema, "properties"), _get_mapping(schema, "patternProperties")
        others = _get_subschemas(schema, "additionalProperties", "unevaluatedProperties")
        for key, item in value.items():
            own = [declared[key]] if key in declared else others
            yield from ((part, item) for part in (*own, *patterns.values()))
            yield from ((part, key) for part in _get_subschemas(schema, "propertyNames"))
            yield from (({"pattern": pattern}, key) for pattern in patterns)


def _estimate_own_effort(schema: dict[str, Any], value: Any) -> int:
    size = len(value) // 256 if isinstance(value, str) else len(value) // 4 if isinstance(value, list | dict) else 0
    may_backtrack = isinstance(value, str) and _BACKTRACKS.search(str(schema.get("pattern", "")))
    listed = len(schema["enum"]) // 16 if isinstance(schema.get("enum"), list) else 0
    return size + listed + (BACKTRACK_LIMIT // 50 if may_backtrack else 0)


def _get_subschemas(schema: dict[str, Any], *keywords: str) -> list[Any]:
    found = [schema[keyword] for keyword in keywords if keyword in schema]
    return [part for each in found for part in (each if isinstance(each, list) else [each])]


def _get_mapping(schema: dict[str, Any], keyword: str) -> dict[str, Any]:
    return named if isinstance(named := schema.get(keyword), dict) else {}
