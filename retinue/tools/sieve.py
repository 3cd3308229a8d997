"""What a grant lets an agent see of a reply. What it keeps back is never stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from typing import Any

import jsonpath_rfc9535 as jsonpath
from jsonpath_rfc9535.selectors import FilterSelector

from retinue.core import cel, jsontext


class Withheld(Exception):
    """Its message is for the model, and quotes nothing of the reply."""


def check_path(path: str) -> None:
    """Raises ValueError with the reason."""
    try:
        query = jsonpath.compile(path)
    except Exception as error:  # The parser lets some built-in errors through, such as an overflow.
        raise ValueError(f"This is not a JSONPath, such as $..card_number: {error}") from error
    if query.empty():
        raise ValueError("`$` is the whole reply. Name the parts to hide.")
    # To JSONPath, a test that cannot be made is false, which would show what was to be hidden.
    if any(isinstance(selector, FilterSelector) for segment in query.segments for selector in segment.selectors):
        raise ValueError("A path cannot hold a filter (`?`). Hide the field in every item, or use `result_when`.")


@dataclass(frozen=True)
class Sieve:
    result_when: Sequence[str] = ()
    hide: Sequence[str] = ()
    # Conditions that were written for another tool's reply, each with that call's facts. One withholds only if false.
    borrowed: Sequence[tuple[str, Mapping[str, Any]]] = ()

    @property
    def is_set(self) -> bool:
        return bool(self.result_when or self.hide)

    def apply(self, text: str, facts: Mapping[str, Any]) -> str:
        """Raises Withheld."""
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
                why = "this agent may not see it" if holds is False else "it does not show that this agent may see it"
                raise Withheld(f"The reply is withheld, because {why}.")
        # Last first, so that taking an item out of a list moves none that is still to go.
        for *way, key in sorted(self._places_in(value), reverse=True):
            del reduce(getitem, way, value)[key]
        return jsontext.dumps(value)

    def _places_in(self, value: Any) -> set[tuple[Any, ...]]:
        try:
            return {node.location for path in self.hide for node in jsonpath.find(path, value)}
        except jsonpath.JSONPathError:
            raise Withheld("The reply is withheld, because it could not be filtered.") from None
