"""The arguments of a tool that a rule can compare."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from retinue.core import money
from retinue.core.schema_parts import get_only_type, inline, list_properties, list_types

MAX_DEPTH = 3

LOWER = ("under", "at_most")
HIGHER = ("over", "at_least")
COMPARISONS = {
    "money": (*LOWER, *HIGHER),
    "number": (*LOWER, *HIGHER, "is", "is_not"),
    "text": ("is", "is_not", "contains"),
    "yes_or_no": ("is",),
}
_KINDS = {"integer": "number", "number": "number", "string": "text", "boolean": "yes_or_no"}


@dataclass(frozen=True)
class Argument:
    path: tuple[str, ...]
    schema: dict[str, Any]

    @property
    def name(self) -> str:
        return ".".join(self.path)

    @property
    def label(self) -> str:
        last = money.strip_unit(self.path[-1]) if self.kind == "money" else self.path[-1]
        return " ".join((*self.path[:-1], last)).replace("_", " ")

    @property
    def json_type(self) -> str:
        return get_only_type(self.schema) or ""

    @property
    def kind(self) -> str:
        return "money" if self.find_money("USD") else _KINDS[self.json_type]

    @property
    def comparisons(self) -> tuple[str, ...]:
        return COMPARISONS[self.kind]

    @property
    def is_nullable(self) -> bool:
        return "null" in list_types(self.schema)

    @property
    def choices(self) -> list[Any]:
        return [value for value in self.schema.get("enum", ()) if value is not None]

    @property
    def currency_argument(self) -> str | None:
        mark = self.schema.get(money.KEYWORD)
        return mark.get("currency_argument") if isinstance(mark, dict) else None

    def find_money(self, currency: str | None) -> money.Money | None:
        """Return how the argument holds money. `currency` counts only if another argument names the currency."""
        return money.find_money(self.schema, {str(self.currency_argument): currency})


def list_arguments(schema: dict[str, Any]) -> dict[str, Argument]:
    return {one.name: one for one in _walk(schema, schema, ())}


def _walk(schema: dict[str, Any], root: dict[str, Any], within: tuple[str, ...]) -> Iterator[Argument]:
    for key, part in list_properties(schema, root).items():
        inlined, path = inline(part, root), (*within, key)
        if get_only_type(inlined) in _KINDS:
            yield Argument(path, inlined)
        elif len(path) < MAX_DEPTH:
            yield from _walk(inlined, root, path)
