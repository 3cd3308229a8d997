"""Builds an HTML form from a JSON Schema, such as that of a request body or of a tool's arguments."""

from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from django.http import HttpRequest

from retinue.console import wording
from retinue.console.fields import (
    MISSING,
    Choices,
    Field,
    MoneyField,
    PairsField,
    RowsField,
    as_option_value,
    read_fields,
)
from retinue.core.money import KEYWORD, find_money, strip_unit
from retinue.core.schema_parts import inline, list_types

MAX_DEPTH = 3

_TYPES: dict[str, Any] = {
    "string": str,
    "integer": int,
    "number": int | float,
    "boolean": bool,
    "array": list,
    "object": dict,
}
_YES_OR_NO: Choices = [(True, "Yes"), (False, "No")]
_EMPTY: dict[str, Any] = {"list": [], "choices": [], "rows": [], "json": {}, "pairs": {}}
_TEXT_KINDS = ("lines", "password", "document")
_PAIR = {"name": {"type": "string"}, "value": {"type": "string"}}
_PAIR_TYPE = {"type": {"type": "string", "enum": ["number", "boolean", "json"], "x-empty": "Text"}}


class Form:
    def __init__(
        self,
        schema: dict[str, Any],
        initial: dict[str, Any],
        *,
        exclude: tuple[str, ...] = (),
        hints: Callable[[str], str | Choices | None] | None = None,
        resource: str = "",
    ) -> None:
        """Build the form. `hints` maps a path to a kind or choices, and is omitted for a tenant's own schema."""
        self._root, self._hints, self._exclude, self._resource = schema, hints, exclude, resource
        self.initial, self.errors = initial, list[str]()
        self.fields = self._make_fields(self._resolve(schema), initial, ())

    @property
    def is_valid(self) -> bool:
        return not (self.errors or any(one.has_error for one in self.fields))

    @property
    def wrong_fields(self) -> list[Field]:
        return [member for one in self.fields for member in one.walk() if member.error]

    def read(self, request: HttpRequest) -> dict[str, Any]:
        return read_fields(self.fields, self.initial, request)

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
            return kept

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
            if ".".join(step for step in (*within, key) if not (self._hints and step.isdecimal())) not in self._exclude
        ]

    def _make_field(self, schema: dict[str, Any], siblings: Any, keys: tuple[str, ...], is_required: bool) -> Field:
        initial, types = siblings.get(keys[-1], MISSING), list_types(schema)
        made = Field(
            key=keys[-1],
            path=".".join(keys),
            name=".".join(["f", *(quote(key, safe="", errors="replace").replace(".", "%2E") for key in keys)]),
            label=wording.format_plain_label(keys[-1]),
            help=str(schema.get("description", "")),
            kind="json",
            initial=initial,
            is_required=is_required,
            is_nullable="null" in types,
        )
        if self._hints:  # Only Retinue's own words are changed.
            made.label = schema.get("title") or wording.format_field_label(self._resource, keys)
            made.help = wording.describe_field(self._resource, keys, made.help)
            made.empty_label, made.suggestions = schema.get("x-empty", ""), schema.get("x-suggestions", [])
        has_value = initial is not MISSING and initial is not None
        money = find_money(schema, siblings)
        if KEYWORD in schema and "enum" not in schema and (not has_value or (money and money.format(initial))):
            made.kind, made.label = "money", wording.format_plain_label(strip_unit(made.key))
            return MoneyField(**vars(made), schema=schema, shown_money=money, money=money)
        types = [name for name in types if name != "null"] or (["string"] if isinstance(initial, str) else [])
        if len(types) == 1 and (not has_value or isinstance(initial, _TYPES[types[0]])):
            if self._hints and (rows := self._make_rows(made, types[0], schema, keys)):
                return rows
            self._choose_kind(made, types[0], schema, keys)
        if made.choices and has_value:  # The current value stays selectable.
            offered = [as_option_value(one) for one, _ in made.choices]
            held = initial if made.kind == "choices" else [initial]
            made.choices = [*made.choices, *((one, str(one)) for one in held if as_option_value(one) not in offered)]
        return made

    def _make_rows(self, made: Field, kind: str, schema: dict[str, Any], keys: tuple[str, ...]) -> Field | None:
        hint = self._hints and self._hints(made.path)
        if hint == "rows" and kind == "array":
            field_class, row = RowsField, self._resolve(schema["items"])
        elif hint in ("rows", "pairs") and kind == "object" and not schema.get("properties"):
            value = self._resolve(schema.get("additionalProperties"))
            pair = _PAIR | ({} if value.get("type") == "string" else _PAIR_TYPE)
            pair |= {"value": {"type": "string", "enum": value["enum"]}} if "enum" in value else {}
            field_class, row = PairsField, {"type": "object", "properties": pair}
        else:
            return None

        def make_row(index: int, initial: Any) -> Field:
            made_row = self._make_field(row, {str(index): initial}, (*keys, str(index)), False)
            for one in made_row.children:
                one.is_required = one.is_required and one.kind == "choice"  # Otherwise no row could be empty.
            return made_row

        made.kind = "rows" if kind == "array" else "pairs"
        rows = field_class(**vars(made), make_row=make_row)
        rows.show_rows(list(range(len(rows.initial_rows))))
        return rows

    def _choose_kind(self, made: Field, kind: str, schema: dict[str, Any], keys: tuple[str, ...]) -> None:
        hint = self._hints(made.path) if self._hints else None
        items = self._resolve(schema.get("items", {})) if kind == "array" else schema
        listed = [(value, str(value)) for value in items.get("enum", ()) if value not in (None, "")]
        if self._hints:
            listed = [(value, wording.format_choice(made.key, text)) for value, text in listed]
            listed += [(value, value) for value in items.get("x-choices", ())]
        if hint == "check":
            made.kind = "check"
        elif isinstance(hint, list) or listed or kind == "boolean":
            if kind != "array" or self._hints:  # An array in a tenant's schema stays JSON.
                made.kind = "choices" if kind == "array" else "choice"
                made.choices = hint if isinstance(hint, list) else _YES_OR_NO if kind == "boolean" else listed
                if kind == "boolean" and self._hints:
                    made.choices = [(value, wording.format_choice(made.key, value)) for value in (True, False)]
        elif kind == "object" and schema.get("properties") and len(keys) <= MAX_DEPTH:
            made.kind = "section"
            made.children = self._make_fields(schema, made.initial if isinstance(made.initial, dict) else {}, keys)
        elif kind == "array" and items.get("type") == "string" and _fits_on_lines(made.initial):
            made.kind = "list"
        elif kind in ("integer", "number"):
            made.kind = "duration" if self._hints and made.key.endswith("_seconds") else "number"
        elif kind == "string":
            text = made.initial if isinstance(made.initial, str) else ""
            is_moment = self._hints and schema.get("format") == "date-time"
            is_long = len(text) > 60 or "\n" in text or "\r" in text
            is_formula = self._hints and str(schema.get("description")).startswith("A CEL")
            usual = "moment" if is_moment else "lines" if is_long else "text"
            made.kind = "formula" if is_formula else str(hint) if hint in _TEXT_KINDS else usual

    def _resolve(self, schema: Any) -> dict[str, Any]:
        return inline(schema, self._root)


def _fits_on_lines(items: Any) -> bool:
    held = items if isinstance(items, list) else []
    return all(isinstance(item, str) and item and item == item.strip() and item.isprintable() for item in held)
