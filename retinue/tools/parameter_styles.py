"""Turns one argument into the names and values of a query, a header or a form, in the argument's style."""

import re
from collections.abc import Iterator
from typing import Any

from retinue.core import jsontext

PATH_STYLES = {"comma": "", "label": ".", "matrix": ";"}  # The values are the operators of RFC 6570.
STYLES = ("comma", "space", "pipe", "spread", "brackets", "json", "tab", "label", "matrix")

_DELIMITERS = {"comma": ",", "space": " ", "pipe": "|", "tab": "\t"}


def make_pairs(name: str, value: Any, style: str | None, key: str) -> Iterator[tuple[str, Any]]:
    """Yield the pairs for the argument `name`, which is sent as `key`. A null gives none. Raises ValueError."""
    if value is None:
        return
    if style == "json":
        yield key, jsontext.dumps(value)
    # Dropping an empty list could turn "delete none of them" into "delete all".
    elif isinstance(value, list | dict) and _is_empty(value) and (isinstance(value, list) or (style and key)):
        raise ValueError(f"{name} goes in a query, a header or a form, which cannot hold an empty list or object")
    elif style == "brackets" and isinstance(value, list | dict):
        for inner, item in value.items() if isinstance(value, dict) else enumerate(value):
            if re.search(r"[][]", str(inner)):
                raise ValueError(f"a key in {name} cannot hold a square bracket")
            yield from make_pairs(name, item, style, f"{key}[{inner}]" if key else str(inner))
    elif style == "spread" and isinstance(value, dict):
        for inner, item in value.items():
            yield from make_pairs(name, item, None, inner)
    elif style in _DELIMITERS and isinstance(value, list | dict):
        items = [part for pair in value.items() for part in pair] if isinstance(value, dict) else value
        yield key, _join(name, items, _DELIMITERS[style])
    else:
        yield from ((key, item) for item in (value if isinstance(value, list) else [value]))


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else jsontext.dumps(value)


def _is_empty(value: list[Any] | dict[str, Any]) -> bool:
    return all(item is None for item in value) if isinstance(value, list) else not value


def _join(name: str, items: list[Any], delimiter: str) -> str:
    if any(delimiter in as_text(item) for item in items):
        raise ValueError(f"the items of {name} are sent with {delimiter!r} between them, so no item can contain it")
    return delimiter.join(map(as_text, items))
