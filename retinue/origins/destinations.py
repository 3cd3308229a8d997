"""Splits a call's arguments into plain values, and marks the values that say where data or money goes."""

from collections.abc import Collection, Iterator, Mapping
from itertools import chain
from typing import Any

from retinue.core import jsontext
from retinue.origins.field_names import Holds, guess_contents
from retinue.origins.kinds import DestinationKind
from retinue.origins.recognising import SEPARATOR, Value, find_addresses


def split_arguments(arguments: Mapping[str, Any], listed: Collection[str] = ()) -> dict[str, list[Value]]:
    """Return the values within each argument. `listed` has the tool's own `destinations`."""
    prefixes = tuple(f"{one}." for one in listed)
    return {
        name: list(_split(value, name, f"{name}.", guess_contents(name), prefixes, 0)) or [Value(name, None)]
        for name, value in arguments.items()
    }


def list_values(arguments: Mapping[str, Any]) -> list[Value]:
    return list(chain.from_iterable(split_arguments(arguments).values()))


def _split(value: Any, path: str, dotted: str, holds: Holds, listed: tuple[str, ...], depth: int) -> Iterator[Value]:
    """`dotted` is the path without its list indexes."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):  # Some tools take JSON inside a string.
        if depth > jsontext.MAX_DEPTH:
            holds = Holds.RECIPIENTS
        elif isinstance(parsed := jsontext.as_value(value), dict | list):
            value = parsed
    if isinstance(value, dict):
        for key, item in value.items():
            yield from find_addresses(key, path, Holds.FREE_TEXT)
            yield from _split(item, f"{path}.{key}", f"{dotted}{key}.", guess_contents(key, holds), listed, depth + 1)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _split(item, f"{path}[{index}]", dotted, holds, listed, depth + 1)
    elif value is None or isinstance(value, bool) or not str(value).strip():
        yield Value(path, value)
    else:
        text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
        found = find_addresses(text, path, holds)
        yield from _cover_all(text, path, holds, found) if dotted.startswith(listed) else found or [Value(path, value)]


def _cover_all(text: str, path: str, holds: Holds, found: list[Value]) -> list[Value]:
    """All of a listed argument is a destination, including whatever stands beside the addresses in it."""
    if not found:
        return [Value(path, text, DestinationKind.LISTED)]
    if [one.value for one in found] == [text]:
        return found
    pieces = filter(None, map(str.strip, SEPARATOR.split(text)))
    others = (one for one in pieces if not _is_one_address(one, holds))
    return [*found, *(Value(path, one, DestinationKind.LISTED) for one in others)]


def _is_one_address(piece: str, holds: Holds) -> bool:
    found = [one.value for one in find_addresses(piece, "", holds)]
    return len(found) == 1 and (piece.endswith(f"<{found[0]}>") or piece.rpartition(":")[2].strip() in found[0])
