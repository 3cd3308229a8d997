"""Builds an HTML form from a JSON Schema, such as that of a request body or of a tool's arguments.

An untouched field keeps its exact value, whatever the browser does to the text.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any
from urllib.parse import quote

from django.http import HttpRequest

from retinue.console.wording import format_label, format_plain_label
from retinue.core import jsontext
from retinue.core.invisible import contains_invisible
from retinue.core.money import KEYWORD, Money, find_money, strip_unit
from retinue.tools.schema_parts import get_only_type, inline, list_types

MISSING: Any = object()
MAX_DEPTH = 3

Choices = list[tuple[Any, str]]

_TYPES: dict[str, Any] = {
    "string": str,
    "integer": int,
    "number": int | float,
    "boolean": bool,
    "array": list,
    "object": dict,
}
_YES_OR_NO: Choices = [(True, "Yes"), (False, "No")]
_ASIDES = {"json": "JSON", "list": "One on each line", "moment": "UTC"}
_EMPTY: dict[str, Any] = {"list": [], "choices": [], "json": {}}


@dataclass
class Field:
    key: str
    path: str
    name: str
    label: str
    help: str
    kind: str  # text, lines, password, moment, number, money, choice, choices, list, json, document or section
    initial: Any
    is_required: bool
    is_nullable: bool
    choices: Choices = field(default_factory=list)
    children: list["Field"] = field(default_factory=list)
    typed: list[str] | None = None
    error: str | None = None

    @property
    def texts(self) -> list[str]:
        return self.format_initial() if self.typed is None else self.typed

    @property
    def text(self) -> str:
        return "".join(self.texts)

    @property
    def options(self) -> list[tuple[str, str, bool]]:
        options = [(_as_option_value(value), label) for value, label in self.choices]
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

    def walk(self) -> Iterator["Field"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def read(self, request: HttpRequest) -> Any:
        if self.kind == "section":
            values = _read_fields(self.children, self.initial, request)
            is_untouched = all(one.is_untouched for one in self.walk() if one.kind != "section")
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
        advice = {"number": "Give a number, such as 12 or 12.5.", "document": "Save this file as UTF-8."}
        example = ' JSON looks like "text", 12, ["a", "b"] or {"key": "value"}.' if self.kind == "json" else ""
        return advice.get(self.kind, f"This cannot be read: {error}.{example}")

    @property
    def is_untouched(self) -> bool:
        return sorted(self.texts) == sorted(filter(None, map(_normalise_newlines, self.format_initial())))

    def format_initial(self) -> list[str]:
        value = self.initial
        if value is MISSING or self.kind == "section" or (value is None and (self.is_nullable or self.kind != "json")):
            return []
        match self.kind:
            case "choices":
                return [_as_option_value(item) for item in value]
            case "choice":
                return [_as_option_value(value)]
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
                chosen = [value for value, _ in self.choices if _as_option_value(value) in self.texts]
                if len(chosen) != len(self.texts):
                    raise ValueError("it is no longer among the choices")
                return chosen if self.kind == "choices" else chosen[0]
            case "list":
                return [line.strip() for line in self.text.split("\n") if line.strip()]
            case "number":
                if not re.fullmatch(r"-?[0-9][0-9.eE+-]*", self.text.strip()):
                    raise ValueError
                return jsontext.loads(self.text)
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


class Form:
    def __init__(
        self,
        schema: dict[str, Any],
        initial: dict[str, Any],
        *,
        exclude: tuple[str, ...] = (),
        hints: Callable[[str], str | Choices | None] | None = None,
    ) -> None:
        """Build the form. `hints` maps a path to a kind or choices, and is omitted for a tenant's own schema."""
        self._root, self._hints, self._exclude = schema, hints, exclude
        self.initial, self.errors = initial, list[str]()
        self.fields = self._make_fields(self._resolve(schema), initial, ())

    @property
    def is_valid(self) -> bool:
        return not (self.errors or any(one.has_error for one in self.fields))

    @property
    def wrong_fields(self) -> list[Field]:
        return [member for one in self.fields for member in one.walk() if member.error]

    def read(self, request: HttpRequest) -> dict[str, Any]:
        return _read_fields(self.fields, self.initial, request)

    def find_changes(self, values: dict[str, Any]) -> dict[str, Any]:
        """Return only the changed values, as the body of a PATCH. An emptied field is sent as null or empty."""

        def as_patch(one: Field, value: Any) -> Any:
            if value is MISSING and (one.is_nullable or one.kind != "section"):
                return None if one.is_nullable else _EMPTY.get(one.kind, "")
            if one.kind != "section":
                return value
            kept = {} if value is MISSING else value
            if one.path == one.key:  # A PATCH merges these, one level deep.
                untouched = [child.key for child in one.children if kept.get(child.key, MISSING) is child.initial]
                changed = [child for child in one.children if child.key not in untouched]
                return {child.key: as_patch(child, kept.get(child.key, MISSING)) for child in changed}
            emptied = [child for child in one.children if child.key not in kept and child.initial is not MISSING]
            return kept | {child.key: as_patch(child, MISSING) for child in emptied}

        changed = [one for one in self.fields if values.get(one.key, MISSING) is not one.initial]
        return {one.key: as_patch(one, values.get(one.key, MISSING)) for one in changed}

    def add_error(self, path: str | None, detail: str) -> None:
        every = [member for one in self.fields for member in one.walk()]
        matching = [one for one in every if f"{path}.".startswith(f"{one.path}.")]
        if matching:
            rest = str(path).removeprefix(matching[-1].path).removesuffix("non_field_errors").strip(".")
            rest = f"Item {int(rest) + 1}" if rest.isdecimal() else rest
            matching[-1].error = f"{rest}: {detail}" if rest else detail
        else:
            self.errors.append(detail)

    def _make_fields(self, schema: dict[str, Any], values: dict[str, Any], within: tuple[str, ...]) -> list[Field]:
        described = dict(schema.get("properties", {}))
        if not self._hints:
            described |= {key: {} for key in values if key not in described}
        required = schema.get("required", ())
        return [
            self._make_field(self._resolve(part), values, (*within, key), key in required)
            for key, part in described.items()
            if ".".join((*within, key)) not in self._exclude
        ]

    def _make_field(self, schema: dict[str, Any], siblings: Any, keys: tuple[str, ...], is_required: bool) -> Field:
        initial, types = siblings.get(keys[-1], MISSING), list_types(schema)
        made = Field(
            key=keys[-1],
            path=".".join(keys),
            name=".".join(["f", *(quote(key, safe="", errors="replace").replace(".", "%2E") for key in keys)]),
            label=(format_label if self._hints else format_plain_label)(keys[-1]),
            help=str(schema.get("description", "")),
            kind="json",
            initial=initial,
            is_required=is_required,
            is_nullable="null" in types,
        )
        has_value = initial is not MISSING and initial is not None
        money = find_money(schema, siblings)
        if KEYWORD in schema and "enum" not in schema and (not has_value or (money and money.format(initial))):
            made.kind, made.label = "money", format_plain_label(strip_unit(made.key))
            return MoneyField(**vars(made), schema=schema, shown_money=money, money=money)
        types = [name for name in types if name != "null"] or (["string"] if isinstance(initial, str) else [])
        if len(types) == 1 and (not has_value or isinstance(initial, _TYPES[types[0]])):
            self._choose_kind(made, types[0], schema, keys)
        if made.choices and has_value:  # The current value stays selectable.
            offered = [_as_option_value(one) for one, _ in made.choices]
            held = initial if made.kind == "choices" else [initial]
            made.choices = [*made.choices, *((one, str(one)) for one in held if _as_option_value(one) not in offered)]
        return made

    def _choose_kind(self, made: Field, kind: str, schema: dict[str, Any], keys: tuple[str, ...]) -> None:
        hint = self._hints(made.path) if self._hints else None
        items = self._resolve(schema.get("items", {})) if kind == "array" else schema
        label = format_label if self._hints else str
        listed = [(value, label(str(value))) for value in items.get("enum", ()) if value not in (None, "")]
        if isinstance(hint, list) or listed or kind == "boolean":
            if kind != "array" or self._hints:  # An array in a tenant's schema stays JSON.
                made.kind = "choices" if kind == "array" else "choice"
                made.choices = hint if isinstance(hint, list) else _YES_OR_NO if kind == "boolean" else listed
        elif kind == "object" and schema.get("properties") and len(keys) <= MAX_DEPTH:
            made.kind = "section"
            made.children = self._make_fields(schema, made.initial if isinstance(made.initial, dict) else {}, keys)
        elif kind == "array" and items.get("type") == "string" and _fits_on_lines(made.initial):
            made.kind = "list"
        elif kind in ("integer", "number"):
            made.kind = "number"
        elif kind == "string":
            text = made.initial if isinstance(made.initial, str) else ""
            is_moment = self._hints and schema.get("format") == "date-time"
            is_long = len(text) > 60 or "\n" in text or "\r" in text
            made.kind = hint or ("moment" if is_moment else "lines" if is_long else "text")

    def _resolve(self, schema: Any) -> dict[str, Any]:
        return inline(schema, self._root)


def _read_fields(fields: list[Field], initial: Any, request: HttpRequest) -> dict[str, Any]:
    """Read the fields of one object. Amounts come last, because another field may name their currency."""
    values = {one.key: one.read(request) for one in fields if not isinstance(one, MoneyField)}
    for one in fields:
        if isinstance(one, MoneyField):
            one.money = find_money(one.schema, (initial if isinstance(initial, dict) else {}) | values)
            values[one.key] = one.read(request)
    return {one.key: values[one.key] for one in fields if values[one.key] is not MISSING}


def _fits_on_lines(items: Any) -> bool:
    held = items if isinstance(items, list) else []
    return all(isinstance(item, str) and item and item == item.strip() and item.isprintable() for item in held)


def _as_option_value(value: Any) -> str:
    return value if isinstance(value, str) and value.isidentifier() and value.isascii() else ascii(value)


def _normalise_newlines(text: str) -> str:
    return re.sub(r"\r\n?", "\n", jsontext.clean_text(text))
