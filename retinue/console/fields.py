"""The kinds of field in a form. Each one shows a JSON value as text, and reads the value back.

An untouched field keeps its exact value, whatever the browser does to the text.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from django.http import HttpRequest

from retinue.core import durations, jsontext
from retinue.core.invisible import contains_invisible
from retinue.core.money import Money, find_money
from retinue.core.schema_parts import get_only_type

MISSING: Any = object()

Choices = list[tuple[Any, str]]

_ASIDES = {
    "json": "JSON",
    "list": "One on each line",
    "moment": "UTC",
    "duration": "Such as 30 minutes or 2 days",
    "formula": "For experts, in the formula language CEL",
}


@dataclass
class Field:
    key: str
    path: str
    name: str
    label: str
    help: str
    kind: str  # Such as text, number, choice or section. It decides how the field is shown and read.
    initial: Any
    is_required: bool
    is_nullable: bool
    choices: Choices = field(default_factory=list)
    children: list["Field"] = field(default_factory=list)
    typed: list[str] | None = None
    error: str | None = None
    suggestions: list[str] = field(default_factory=list)
    empty_label: str = ""  # What to call the option of choosing nothing.
    is_folded: bool = False  # Whether its section hides it under "More settings".
    is_removed: bool = False

    @property
    def texts(self) -> list[str]:
        return self.format_initial() if self.typed is None else self.typed

    @property
    def text(self) -> str:
        return "".join(self.texts)

    @property
    def options(self) -> list[tuple[str, str, bool]]:
        options = [(as_option_value(value), label) for value, label in self.choices]
        return [(value, label, value in self.texts) for value, label in options]

    @property
    def aside(self) -> str:
        """The few words beside the label that say what to type."""
        return _ASIDES.get(self.kind, "")

    @property
    def has_invisible(self) -> bool:
        return contains_invisible(self.text)

    @property
    def has_error(self) -> bool:
        return any(one.error for one in self.walk())

    @property
    def is_open(self) -> bool:
        return self.is_required or self.has_error or any(one.text for one in self.walk())

    @property
    def is_removable(self) -> bool:
        return self.kind == "section" and self.is_nullable and isinstance(self.initial, dict)

    @property
    def folded(self) -> list["Field"]:
        return [child for child in self.children if child.is_folded]

    def walk(self) -> Iterator["Field"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def read(self, request: HttpRequest) -> Any:
        if self.kind == "section":
            values = read_fields(self.children, self.initial, request)
            if self.is_removable and f"{self.name}-remove" in request.POST:
                self.is_removed = True
                return MISSING
            is_untouched = all(one.is_untouched for one in self.walk())
            return self.initial if is_untouched else values or MISSING
        self.typed = [_normalise_newlines(text) for text in request.POST.getlist(self.name) if text]
        try:
            if upload := request.FILES.get(self.name):
                self.typed = [upload.read().decode("utf-8-sig")]
            if self.is_untouched:
                return self.initial
            has_value = self.text.strip() or (self.is_required and self.kind in ("text", "lines"))
            return self._parse() if has_value else MISSING
        except ValueError as error:
            self.error = self._explain(error)
            return MISSING

    def _explain(self, error: ValueError) -> str:
        advice = {"number": str(error), "duration": str(error), "document": "Save this file as UTF-8."}
        example = ' JSON looks like "text", 12, ["a", "b"] or {"key": "value"}.' if self.kind == "json" else ""
        return advice.get(self.kind, f"This cannot be read: {error}.{example}")

    @property
    def is_untouched(self) -> bool:
        if self.is_removed:
            return False
        return sorted(self.texts) == sorted(filter(None, map(_normalise_newlines, self.format_initial())))

    def format_initial(self) -> list[str]:
        value = self.initial
        if value is MISSING or (value is None and (self.is_nullable or self.kind != "json")):
            return []
        match self.kind:
            case "section" | "row":
                return []
            case "check":
                return ["yes"] if value else []
            case "duration":
                return [durations.format_exactly(value)]
            case "choices":
                return [as_option_value(item) for item in value]
            case "choice":
                return [as_option_value(value)]
            case "list":
                return ["\n".join(value)]
            case "moment":
                return [value[:16]]
            case "number" | "json":
                return [jsontext.dumps_indented(value).strip()]
        return [value]

    def _parse(self) -> Any:
        match self.kind:
            case "choice" | "choices":
                chosen = [value for value, _ in self.choices if as_option_value(value) in self.texts]
                if len(chosen) != len(self.texts):
                    raise ValueError("it is no longer among the choices")
                return chosen if self.kind == "choices" else chosen[0]
            case "list":
                return [line.strip() for line in self.text.split("\n") if line.strip()]
            case "number":
                return read_number(self.text)
            case "check":
                return True
            case "duration":
                return durations.parse(self.text)
            case "json":
                return jsontext.loads(self.text)
        return self.text


@dataclass
class MoneyField(Field):
    """An amount that is shown and typed as money, whatever unit and JSON type the schema gives it."""

    schema: dict[str, Any] = field(default_factory=dict)
    shown_money: Money | None = None
    money: Money | None = None  # Differs from `shown_money` once the form has changed the currency.

    @property
    def aside(self) -> str:
        return f"In {self.money.currency}" if self.money else "Money"

    @property
    def is_untouched(self) -> bool:
        return super().is_untouched and (self.money == self.shown_money or not self.text)

    def format_initial(self) -> list[str]:
        return [text] if self.shown_money and (text := self.shown_money.format(self.initial)) else []

    def _parse(self) -> Any:
        if not self.money:
            raise ValueError("Give the currency of this amount too, as a code such as USD.")
        amount, kind = self.money.parse(self.text), get_only_type(self.schema)
        is_whole = amount == int(amount)
        if kind == "string" or (kind is None and isinstance(self.initial, str)):
            return str(int(amount)) if self.money.decimal_places else f"{amount:f}"
        if kind == "integer" and not is_whole:
            raise ValueError(f"Give a whole amount in {self.money.currency}, with no decimals.")
        if not is_whole and Decimal(str(float(amount))) != amount:
            raise ValueError("Give an amount with fewer digits.")
        return int(amount) if is_whole else float(amount)

    def _explain(self, error: ValueError) -> str:
        return str(error)


@dataclass
class RowsField(Field):
    """A list of objects, each with a row of fields. A row that is left empty does not count."""

    make_row: Callable[[int, Any], Field] = field(kw_only=True)
    sources: list[Any] = field(default_factory=list)  # For each row that was read, what it showed at first.

    @property
    def initial_rows(self) -> list[Any]:
        return self.initial if isinstance(self.initial, list) else []

    @property
    def is_untouched(self) -> bool:
        same_length = len(self.children) - 1 == len(self.initial_rows)
        return same_length and all(one.is_untouched for row in self.children for one in row.children)

    def show_rows(self, indexes: list[int]) -> None:
        """Show the rows with these indexes, and an empty one. An error's path has the row's position."""
        shown, spare = dict(enumerate(self.initial_rows)), max([*indexes, len(self.initial_rows) - 1]) + 1
        self.children = [self.make_row(index, shown.get(index, MISSING)) for index in (*indexes, spare)]
        for position, row in enumerate(self.children):
            row.kind, row.path, row.label = "row", f"{self.path}.{position}", f"{self.label}: row {position + 1}"
            for one in row.children:
                one.path = f"{row.path}.{one.key}"

    def read(self, request: HttpRequest) -> Any:
        pattern = re.compile(rf"{re.escape(self.name)}\.([0-9]{{1,4}})\.")
        filled = (pattern.match(name) for name, text in request.POST.items() if str(text).strip())
        self.show_rows(sorted({int(found[1]) for found in filled if found}))
        rows = [read_fields(row.children, row.initial, request) for row in self.children[:-1]]
        self.sources = [{} if row.initial is MISSING else row.initial for row in self.children[:-1]]
        return self.initial if self.is_untouched else self._join(rows) or MISSING

    def format_initial(self) -> list[str]:
        return []

    def _join(self, rows: list[dict[str, Any]]) -> Any:
        return rows


@dataclass
class PairsField(RowsField):
    """An object whose keys the user chooses, as rows of a name and a value. A value is text unless its row says not."""

    @property
    def initial_rows(self) -> list[Any]:
        pairs = self.initial.items() if isinstance(self.initial, dict) else ()
        return [{"name": name, **_describe_value(value)} for name, value in pairs]

    def _join(self, rows: list[dict[str, Any]]) -> Any:
        joined = {}
        for row, shown in zip(rows, self.children, strict=False):
            name, (name_field, value_field, *_) = row.get("name", "").strip(), shown.children
            if not name or name in joined:
                name_field.error = "This name is used twice." if name else "Give a name for this value."
            try:
                joined[name] = _read_value(row.get("value", ""), row.get("type"))
            except ValueError:
                value_field.error = "This does not fit its type."
        return joined


def _describe_value(value: Any) -> dict[str, str]:
    if isinstance(value, bool):
        return {"value": "yes" if value else "no", "type": "boolean"}
    kind = "number" if isinstance(value, int | float) else "json"
    return {"value": value} if isinstance(value, str) else {"value": jsontext.dumps(value), "type": kind}


def _read_value(text: str, kind: str | None) -> Any:
    if kind == "boolean":
        return read_yes_or_no(text)
    return read_number(text) if kind == "number" else jsontext.loads(text) if kind == "json" else text


def read_yes_or_no(text: str) -> bool:
    if (word := text.strip().lower()) not in ("yes", "no", "true", "false"):
        raise ValueError("Give yes or no.")
    return word in ("yes", "true")


def read_number(text: str) -> Any:
    with suppress(ValueError):
        if re.fullmatch(r"-?[0-9][0-9.eE+-]*", text.strip()):
            return jsontext.loads(text)
    raise ValueError("Give a number, such as 12 or 12.5.")


def read_fields(fields: list[Field], initial: Any, request: HttpRequest) -> dict[str, Any]:
    """Read the fields of one object. Amounts come last, because another field may name their currency."""
    values = {one.key: one.read(request) for one in fields if not isinstance(one, MoneyField)}
    for one in fields:
        if isinstance(one, MoneyField):
            one.money = find_money(one.schema, (initial if isinstance(initial, dict) else {}) | values)
            values[one.key] = one.read(request)
    return {one.key: values[one.key] for one in fields if values[one.key] is not MISSING}


def as_option_value(value: Any) -> str:
    return value if isinstance(value, str) and value.isidentifier() and value.isascii() else ascii(value)


def _normalise_newlines(text: str) -> str:
    return re.sub(r"\r\n?", "\n", jsontext.clean_text(text))
