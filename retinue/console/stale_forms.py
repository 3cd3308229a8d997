"""Handles stale Edit forms. A form is stale if someone else has since changed a field that the form changes too."""

from collections.abc import Iterator, Mapping
from typing import Any

from retinue.console.fields import MISSING, Field, RowsField
from retinue.console.forms import Form
from retinue.core import jsontext

_MAX_QUOTED = 2000
_LISTS = ("choices", "list")


def rebase(fresh: Form, stale: Form) -> None:
    """Put what was typed into a stale form on top of a fresh one. A list keeps what others have added or removed."""
    typed = {one.path: one for top in stale.fields for one in top.walk() if not one.is_untouched}
    for one in (member for top in fresh.fields for member in top.walk()):
        if (old := typed.get(one.path)) and old.kind in _LISTS and one.kind == old.kind:
            was, wanted = _split_items(old, old.format_initial()), _split_items(old, old.texts)
            now = _split_items(one, one.format_initial())
            removed = [item for item in was if item not in now or item not in wanted]
            items = [item for item in dict.fromkeys([*now, *wanted]) if item not in removed]
            one.typed = items if one.kind == "choices" else ["\n".join(items)]
        elif isinstance(old, RowsField):
            one.children = old.children
        elif old:
            one.typed, one.is_removed = old.typed, old.is_removed


def describe_conflict(field: Field, now: Any, names: Mapping[Any, str]) -> str:
    if field.kind in _LISTS:
        was, now = field.initial if isinstance(field.initial, list) else [], now or []
        added, removed = [one for one in now if one not in was], [one for one in was if one not in now]
        phrases = [
            f"{verb} {', '.join(names.get(item, str(item)) for item in items)}"
            for verb, items in (("added", added), ("removed", removed))
            if items
        ]
        return f"Someone else has {' and '.join(phrases) or 'reordered these'}."
    if now in (None, "", [], {}):
        return "Someone else has emptied this."
    if isinstance(field, RowsField):
        listed = ", ".join(str(row.get("name", "")) if isinstance(row, dict) else row for row in now)
        return (
            f"Someone else has changed these rows, which are now: {listed[:_MAX_QUOTED]}. Saving again replaces them."
        )
    text = names.get(now, now) if isinstance(now, str) else jsontext.dumps(now)
    return f"Someone else has changed this to: {text[:_MAX_QUOTED]}{'...' if len(text) > _MAX_QUOTED else ''}"


def find_conflicts(
    fields: list[Field], changes: dict[str, Any], current: dict[str, Any]
) -> Iterator[tuple[Field, Any]]:
    """Yield each field that `changes` would overwrite, with the field's current value."""
    for field in (one for one in fields if one.key in changes):
        wanted, now = changes[field.key], current.get(field.key)
        if field.kind == "section" and field.path == field.key and isinstance(wanted, dict) and isinstance(now, dict):
            yield from find_conflicts(field.children, wanted, now)  # A PATCH merges these, one level deep.
        elif _encode(now) not in (_encode(field.initial), _encode(wanted)):
            yield field, now


def _split_items(field: Field, texts: list[str]) -> list[str]:
    return texts if field.kind == "choices" else [line.strip() for line in "".join(texts).split("\n") if line.strip()]


def _encode(value: Any) -> bytes:
    return jsontext.encode(None if value is MISSING else value, sort_keys=True)
