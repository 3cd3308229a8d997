"""What a grant lets an agent see of a reply. What it keeps back is never stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from typing import Any

import jsonpath_rfc9535 as jsonpath

from retinue.core import cel, jsontext


class Withheld(Exception):
    """Its message is for the model, and quotes nothing of the reply."""


def check_path(path: str) -> None:
    """Raises ValueError with the reason."""
    try:
        query = jsonpath.compile(path)
    except (jsonpath.JSONPathError, RecursionError) as error:
        raise ValueError(f"This is not a JSONPath, such as $..card_number: {error}") from error
    if query.empty():
        raise ValueError("`$` is the whole reply. Name the parts to hide.")


@dataclass(frozen=True)
class Sieve:
    result_when: str | None = None
    hide: Sequence[str] = ()

    def apply(self, text: str, facts: Mapping[str, Any]) -> str:
        """Raises Withheld."""
        if not (text.strip() and (self.result_when or self.hide)):
            return text
        try:
            value = jsontext.loads(text, keep_digits=True)
        except ValueError:
            value = None
        if not isinstance(value, dict | list):
            raise Withheld("The reply is withheld, because it is not a JSON object or list that could be filtered.")
        if self.result_when and not cel.evaluate(self.result_when, {**facts, "result": value}, bool):
            raise Withheld("The reply is withheld, because this agent may not see it.")
        # Last first, so that taking an item out of a list moves none that is still to go.
        for *way, key in sorted(self._places_in(value), reverse=True):
            del reduce(getitem, way, value)[key]
        return jsontext.dumps(value)

    def _places_in(self, value: Any) -> set[tuple[Any, ...]]:
        try:
            return {node.location for path in self.hide for node in jsonpath.find(path, value)}
        except jsonpath.JSONPathError:
            raise Withheld("The reply is withheld, because it could not be filtered.") from None
