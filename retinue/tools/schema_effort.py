"""The validator cannot be interrupted and stalls its whole process, and a few references can double its work at
each level of a value. So the work is counted first, as if no branch were ever cut short."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

MAX_EFFORT = 500_000
BACKTRACK_LIMIT = 10_000

_BACKTRACKS = re.compile(r"\(\?[=!<>(]|\\[1-9a-zA-Z](?<![dDsSwWpPnrtu])")


def is_too_much(value: Any, root: dict[str, Any]) -> bool:
    # Checks of one part against one schema are counted together, so that work which doubles is itself quick to count.
    waiting, effort = [(root, value, 1)], 0
    while waiting:
        following: dict[tuple[int, int], tuple[Any, Any, int]] = {}
        for schema, part, times in waiting:
            # To know what is unevaluated, the validator goes through the other keywords again.
            passes = 2 if schema.keys() & {"unevaluatedProperties", "unevaluatedItems"} else 1
            found = [*((same, part) for same in _beside(schema, root)), *_inside(schema, part)]
            effort += times * (passes * len(found) + _own_effort(schema, part))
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


def _beside(schema: dict[str, Any], root: dict[str, Any]) -> Iterator[Any]:
    """The subschemas that judge the same value."""
    if isinstance(schema.get("$ref"), str):
        yield resolve(schema["$ref"], root)
    yield from _under(schema, "allOf", "anyOf", "oneOf", "not", "if", "then", "else")
    yield from _named(schema, "dependentSchemas").values()
    yield from _named(schema, "dependencies").values()


def _inside(schema: dict[str, Any], value: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(value, list):
        for keyword in ("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"):
            if isinstance(each := schema.get(keyword), list):
                yield from zip(each, value, strict=False)
            elif each:
                yield from ((each, item) for item in value)
    elif isinstance(value, dict):
        declared, patterns = _named(schema, "properties"), _named(schema, "patternProperties")
        for key, item in value.items():
            own = (
                [declared[key]] if key in declared else _under(schema, "additionalProperties", "unevaluatedProperties")
            )
            yield from ((part, item) for part in (*own, *patterns.values()))
            yield from ((part, key) for part in _under(schema, "propertyNames"))
            yield from (({"pattern": pattern}, key) for pattern in patterns)


def _own_effort(schema: dict[str, Any], value: Any) -> int:
    size = len(value) // 256 if isinstance(value, str) else len(value) // 4 if isinstance(value, list | dict) else 0
    may_backtrack = isinstance(value, str) and _BACKTRACKS.search(str(schema.get("pattern", "")))
    listed = len(schema["enum"]) // 16 if isinstance(schema.get("enum"), list) else 0
    return size + listed + (BACKTRACK_LIMIT // 50 if may_backtrack else 0)


def _under(schema: dict[str, Any], *keywords: str) -> list[Any]:
    found = [schema[keyword] for keyword in keywords if keyword in schema]
    return [part for each in found for part in (each if isinstance(each, list) else [each])]


def _named(schema: dict[str, Any], keyword: str) -> dict[str, Any]:
    return named if isinstance(named := schema.get(keyword), dict) else {}
