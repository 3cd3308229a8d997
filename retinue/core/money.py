"""Shows and reads amounts of money. `x-money`, on a property of a tool's schema, says that an argument is money."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal, localcontext
from typing import Any

from babel import numbers

from retinue.core.schema_parts import inline, list_properties

KEYWORD = "x-money"
MAX_DECIMAL_PLACES = 8

_LOCALE = "en_US"
_MAX_DEPTH = 8
_MAX_DIGITS = 30
_NUMBER = rf"-?[0-9]{{1,{_MAX_DIGITS}}}(\.[0-9]{{1,{_MAX_DIGITS}}})?"
# A comma may only separate thousands, so that "15,50" is refused and never read as 1550.
_TYPED = r"-?(?=\.?[0-9])([1-9][0-9]{0,2}(,[0-9]{3}){1,6}|[0-9]{0,21})(\.[0-9]{1,12})?"


@dataclass(frozen=True)
class Money:
    """How an argument holds an amount. With `Money("USD", 2)`, the value 1550 is $15.50."""

    currency: str
    decimal_places: int = 0

    @property
    def symbol(self) -> str:
        return numbers.get_currency_symbol(self.currency, _LOCALE)

    def format(self, value: Any) -> str | None:
        """Return an argument's value as money, with no rounding. Return None if the value is not a number."""
        if isinstance(value, bool) or not isinstance(value, int | float | Decimal | str):
            return None
        if not re.fullmatch(_NUMBER, str(value)):
            return None
        with localcontext(prec=3 * _MAX_DIGITS):
            amount = Decimal(str(value)).scaleb(-self.decimal_places)
            pattern = "¤\u00a0#,##0.00" if self.symbol.isalpha() else None
            text = numbers.format_currency(amount, self.currency, pattern, _LOCALE, decimal_quantization=False)
        return text.replace("\u00a0", " ")

    def parse(self, text: str) -> Decimal:
        """Turn what a person typed, such as `$15` or `15.50`, into the argument's value. Raises ValueError."""
        unit = f"(?:{re.escape(self.currency)}|{re.escape(self.symbol)})"
        bare = re.sub(rf"(?i)^(-?){unit}\s*|\s*{unit}$", r"\1", text.strip()[:100])
        if not re.fullmatch(_TYPED, bare):
            raise ValueError(f"Give an amount in {self.currency}, such as {self.format(15 * 10**self.decimal_places)}.")
        with localcontext(prec=3 * _MAX_DIGITS):
            value = Decimal(bare.replace(",", "")).scaleb(self.decimal_places)
        if self.decimal_places and value != value.to_integral_value():
            raise ValueError(f"Give an amount with at most {self.decimal_places} decimal places.")
        return value


def find_money(schema: Any, siblings: Any = None) -> Money | None:
    """Return how a property holds money. `siblings` is the object that has the property, and may name its currency."""
    mark = schema.get(KEYWORD) if isinstance(schema, dict) else None
    if mark is None or _find_problem(mark):  # A tool that was imported, or saved long ago, may have any mark.
        return None
    currency = mark.get("currency") or (siblings.get(mark["currency_argument"]) if isinstance(siblings, dict) else None)
    if not (isinstance(currency, str) and numbers.is_currency(currency := currency.upper())):
        return None
    minor_units = mark.get("minor_units", False)
    return Money(currency, numbers.get_currency_precision(currency) if minor_units is True else int(minor_units))


def find_amounts(arguments: Any, schema: Any) -> dict[str, Any]:
    """Return the amounts of money among a call's arguments, as text, each in the place that it has in the arguments."""
    return _find_amounts(arguments, schema, schema, None, 0) or {}


def find_preview_amounts(preview: Any, schema: dict[str, Any]) -> dict[str, str]:
    """Return the amounts in the fields of a preview that an `x-money` lists in `preview_fields`.

    A currency that varies is read from the preview too, because the model chose the one among the arguments.
    """
    if not isinstance(preview, dict):
        return {}
    return {
        name: text
        for part in (inline(one, schema) for one in list_properties(schema, schema).values())
        if (money := find_money(part, preview))
        for name in part[KEYWORD].get("preview_fields", ())
        if (text := money.format(preview.get(name)))
    }


class Amount(str):
    """An amount that Retinue has formatted, unlike a string of a model's that only looks like one."""

    __slots__ = ()


def insert_amounts(value: Any, amounts: Any) -> Any:
    """Return a value for people to read, with an `Amount` wherever `amounts` has one, and no unit in its name."""
    if isinstance(value, dict) and isinstance(amounts, dict):
        names = [strip_unit(key) if isinstance(amounts.get(key), str) else key for key in value]
        names = names if len(set(names)) == len(names) else list(value)
        return {name: insert_amounts(value[key], amounts.get(key)) for name, key in zip(names, value, strict=True)}
    if isinstance(value, list) and isinstance(amounts, list):
        return [insert_amounts(item, amount) for item, amount in zip(value, amounts, strict=True)]
    return Amount(amounts) if isinstance(amounts, str) else value


def format_amounts(arguments: Any, schema: Any) -> Any:
    return insert_amounts(arguments, find_amounts(arguments, schema))


def strip_unit(name: str) -> str:
    """Return a money argument's name without a unit that would contradict "$15.50": `paid_cents` gives `paid`."""
    return re.sub(r"(?i:(^|_(in_)?)(cents|pence|minor_units))$|(?<=[a-z])(In)?Cents$", "", name) or "amount"


def _find_amounts(value: Any, schema: Any, root: dict[str, Any], siblings: Any, depth: int) -> Any:
    if not isinstance(schema, dict) or depth > _MAX_DEPTH:
        return None
    if isinstance(value, dict):
        parts = list_properties(schema, root)
        found = {key: _find_amounts(item, parts.get(key), root, value, depth + 1) for key, item in value.items()}
        return {key: item for key, item in found.items() if item} or None
    if isinstance(value, list):
        part = inline(schema, root).get("items")
        items = [_find_amounts(item, part, root, siblings, depth + 1) for item in value]
        return items if any(items) else None
    return money.format(value) if (money := find_money(inline(schema, root), siblings)) else None


def check_marks(schema: dict[str, Any]) -> None:
    """Raise ValueError, naming the property, if an `x-money` in a tool's schema is wrong."""
    for path, mark, sibling_names in _list_marks(schema, (), ()):
        problem = _find_problem(mark)
        if not problem and sibling_names and (name := mark.get("currency_argument")) and name not in sibling_names:
            problem = f"`currency_argument` names `{name}`, which is not an argument beside it"
        if problem:
            raise ValueError(f"The `{KEYWORD}` of `{'.'.join(path)}` is wrong: {problem}.")


def _list_marks(schema: Any, path: tuple[str, ...], sibling_names: Any) -> Iterator[tuple[tuple[str, ...], Any, Any]]:
    if not isinstance(schema, dict) or len(path) > _MAX_DEPTH:
        return
    if KEYWORD in schema:
        yield path, schema[KEYWORD], sibling_names
    yield from _list_marks(schema.get("items"), (*path, "items"), sibling_names)
    for union in ("allOf", "anyOf", "oneOf"):
        for part in schema.get(union, ()):
            yield from _list_marks(part, path, sibling_names)
    for keyword in ("properties", "$defs", "definitions"):
        for key, part in (parts := schema.get(keyword) or {}).items():
            yield from _list_marks(part, (*path, key), parts if keyword == "properties" else None)


def _find_problem(mark: Any) -> str | None:
    if not isinstance(mark, dict) or not set(mark) <= {
        "currency",
        "currency_argument",
        "minor_units",
        "preview_fields",
    }:
        return "it takes only `currency` or `currency_argument`, `minor_units` and `preview_fields`"
    if ("currency" in mark) == ("currency_argument" in mark):
        return "give either `currency` or `currency_argument`"
    if not isinstance(name := mark.get("currency", mark.get("currency_argument")), str):
        return "`currency` and `currency_argument` are strings"
    if "currency" in mark and not numbers.is_currency(name.upper()):
        return "`currency` is a three-letter code, such as USD"
    if not (isinstance(names := mark.get("preview_fields", []), list) and all(isinstance(one, str) for one in names)):
        return "`preview_fields` is a list of names"
    minor_units = mark.get("minor_units", False)
    if not (isinstance(minor_units, int) and 0 <= minor_units <= MAX_DECIMAL_PLACES):
        return f"`minor_units` is true, false, or a number of decimal places up to {MAX_DECIMAL_PLACES}"
    return None
