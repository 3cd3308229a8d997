"""Applies a grant's `result_when` and `hide` to a tool's reply. What they withhold is never stored."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from typing import Any
from urllib.parse import unquote

import jsonpath_rfc9535 as jsonpath
from jsonpath_rfc9535.segments import JSONPathRecursiveDescentSegment
from jsonpath_rfc9535.selectors import FilterSelector, NameSelector

from retinue.core import cel, jsontext
from retinue.tools.response_headers import STANDARD

MIN_HIDDEN_CHARACTERS = 3
MAX_DESCENTS, MAX_SELECTORS = 3, 100  # These limits are for one path.
MAX_STEPS = 2_000_000  # This is for all the paths on one reply. A step takes about a microsecond.


class Withheld(Exception):
    """The error for a reply that the agent may not see. Its message is for the model, and does not quote the reply."""


def check_path(path: str) -> None:
    """Raise ValueError with the reason unless `path` is a JSONPath that `hide` accepts."""
    try:
        query = jsonpath.compile(path)
    except Exception as error:  # The parser lets some built-in errors through, such as an overflow.
        raise ValueError(f"This is not a JSONPath, such as $..card_number: {error}") from error
    if query.empty():
        raise ValueError("`$` is the whole reply. Name the parts to hide.")
    # To JSONPath, a test that cannot be made is false, which would show what was to be hidden.
    if any(isinstance(selector, FilterSelector) for segment in query.segments for selector in segment.selectors):
        raise ValueError("A path cannot hold a filter (`?`). Hide the field in every item, or use `result_when`.")
    descents = sum(isinstance(segment, JSONPathRecursiveDescentSegment) for segment in query.segments)
    if descents > MAX_DESCENTS or sum(len(segment.selectors) for segment in query.segments) > MAX_SELECTORS:
        raise ValueError(
            f"This path would take too much time. Use `..` at most {MAX_DESCENTS} times, and at most "
            f"{MAX_SELECTORS} names, indexes and wildcards."
        )


def find_hidden_names(paths: Iterable[str]) -> frozenset[str]:
    """Return the last field name of each path: `card` for `$..card[0]`, and `*` for a path that names no field."""
    names: set[str] = set()
    for path in paths:
        last = ["*"]
        for segment in jsonpath.compile(path).segments:
            last = [selector.name for selector in segment.selectors if isinstance(selector, NameSelector)] or last
        names.update(last)
    return frozenset(names)


@dataclass(frozen=True)
class ResponseFilter:
    result_when: Sequence[str] = ()
    hide: Sequence[str] = ()
    # Conditions written for another tool's reply, each with that call's facts. They withhold only when false.
    borrowed: Sequence[tuple[str, Mapping[str, Any]]] = ()

    @property
    def is_set(self) -> bool:
        return bool(self.result_when or self.hide)

    def apply(self, text: str, facts: Mapping[str, Any], wrapper: str | None = None) -> str:
        """Return the reply without its hidden parts. Raises Withheld if the agent may not see the reply at all.

        If the data came wrapped in a key, a path applies whether it was written with that key or without.
        """
        for condition, its_facts in self.borrowed:
            if cel.evaluate(condition, {**its_facts, "result": jsontext.as_value(text)}, bool) is False:
                raise Withheld("The reply is withheld, because this agent may not see it.")
        if not (text.strip() and self.is_set):
            return text
        try:
            value = jsontext.loads(text, keep_digits=True)
        except ValueError:
            value = None
        if not isinstance(value, dict | list):
            raise Withheld("The reply is withheld, because it is not a JSON object or list that could be filtered.")
        for condition in self.result_when:
            if not (holds := cel.evaluate(condition, {**facts, "result": value}, bool)):
                why = "this agent may not see it" if holds is False else "the grant's condition could not be checked"
                raise Withheld(f"The reply is withheld, because {why}.")
        hidden = self._find_hidden(value)
        if wrapper is not None and isinstance(value, dict) and value.keys() == {wrapper}:
            hidden |= {(wrapper, *location) for location in self._find_hidden(value[wrapper])}
        elif wrapper is not None:
            hidden |= {location[1:] for location in self._find_hidden({wrapper: value})}
        if () in hidden:
            raise Withheld("The reply is withheld, because this agent may not see it.")
        # Deleting from the end keeps the indexes of the remaining list items valid.
        for *parents, key in sorted(hidden, reverse=True):
            del reduce(getitem, parents, value)[key]
        return jsontext.dumps(value)

    def filter_headers(self, headers: Mapping[str, str], text: str, facts: Mapping[str, Any]) -> Mapping[str, str]:
        """Return the response headers that the agent may see, for a reply that `apply` has not withheld.

        No JSONPath can name a header. So a filter keeps only the standard headers that show nothing which it hides.
        """
        if not self.is_set:
            return headers
        standard = {name: value for name, value in headers.items() if name in STANDARD}
        if not standard or "*" in (names := find_hidden_names(self.hide)):
            return {}
        if not text.strip():  # `apply` has checked nothing, and `hide` has no values to look for.
            holds = all(cel.evaluate(condition, {**facts, "result": None}, bool) for condition in self.result_when)
            return standard if holds and not self.hide else {}
        body: Any = jsontext.as_value(text.strip())
        hidden = {str(leaf) for path in self._find_hidden(body) for leaf in _list_leaves(reduce(getitem, path, body))}
        # Shorter values, such as a count, would match by chance.
        words = {word.casefold() for word in (*hidden, *names) if len(word) >= MIN_HIDDEN_CHARACTERS}
        lines = {name: f"{name}: {unquote(value)}".casefold() for name, value in standard.items()}
        return {name: standard[name] for name, line in lines.items() if not any(word in line for word in words)}

    def _find_hidden(self, value: Any) -> set[tuple[Any, ...]]:
        search = _Search(value)
        return {node.location for path in self.hide for node in search.find(path)}


def _list_leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _list_leaves(part)
    elif value is not None and not isinstance(value, bool):
        yield value


class _Search:
    """A JSONPath search that visits each node once per segment. The library visits a node once per route to it."""

    def __init__(self, value: Any) -> None:
        self.root = jsonpath.JSONPathNode(value=value, location=(), parent=None, root=value)
        self.steps_left = MAX_STEPS

    def find(self, path: str) -> list[jsonpath.JSONPathNode]:
        nodes = [self.root]
        for segment in jsonpath.compile(path).segments:
            found = {}
            for node in self._descend(nodes) if isinstance(segment, JSONPathRecursiveDescentSegment) else nodes:
                self._charge(len(segment.selectors))
                for selector in segment.selectors:
                    for child in selector.resolve(node):
                        self._charge(2 + len(child.location) // 8)
                        found[child.location] = child
            nodes = list(found.values())
        return nodes

    def _descend(self, nodes: list[jsonpath.JSONPathNode]) -> Iterator[jsonpath.JSONPathNode]:
        """Yield each object and list at or below these nodes."""
        waiting, seen = list(nodes), set()
        while waiting:
            node = waiting.pop()
            if not isinstance(value := node.value, dict | list) or id(value) in seen:
                continue
            seen.add(id(value))
            self._charge(1 + (len(value) + len(node.location)) // 8)
            yield node
            parts = value.items() if isinstance(value, dict) else enumerate(value)
            waiting += [node.new_child(part, key, node) for key, part in parts if isinstance(part, (dict, list))]

    def _charge(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise Withheld("The reply is withheld, because filtering it would take too much time.")
