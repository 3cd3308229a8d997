"""An Edit form is stale if someone else has since changed a field that the form changes too."""

from collections.abc import Iterator, Mapping
from typing import Any

from retinue.console.forms import MISSING, Field, Form
from retinue.core import jsontext

_MAX_QUOTED = 2000
_LISTS = ("choices", "list")


def conflicts_in(form: Form, changes: dict[str, Any], current: dict[str, Any]) -> Iterator[tuple[Field, Any]]:
    """Find the fields that `changes` would overwrite, each with the value that it has now."""
    return _conflicts(form.fields, changes, current)


def rebase(fresh: Form, stale: Form) -> None:
    """Put what was typed into a stale form on top of a fresh one. A list keeps what others have added or removed."""
    typed = {one.path: one for top in stale.fields for one in top.family() if not one.is_untouched}
    for one in (member for top in fresh.fields for member in top.family()):
        if (old := typed.get(one.path)) and old.kind in _LISTS and one.kind == old.kind:
            was, wanted, now = (_items(old, texts) for texts in (old.first_texts(), old.texts, one.first_texts()))
            items = [
                item for item in dict.fromkeys([*now, *wanted]) if item not in was or (item in now and item in wanted)
            ]
            one.typed = items if one.kind == "choices" else ["\n".join(items)]
        elif old:
            one.typed = old.typed


def describe(field: Field, now: Any, names: Mapping[Any, str]) -> str:
    if field.kind in _LISTS:
        was, now = field.initial if isinstance(field.initial, list) else [], now or []
        differences = {
            "added": [one for one in now if one not in was],
            "removed": [one for one in was if one not in now],
        }
        said = [
            f"{verb} {', '.join(names.get(item, str(item)) for item in items)}"
            for verb, items in differences.items()
            if items
        ]
        return f"Someone else has {' and '.join(said) or 'reordered these'}."
    if now in (None, "", [], {}):
        return "Someone else has emptied this."
    text = names.get(now, now) if isinstance(now, str) else jsontext.dumps(now)
    return f"Someone else has changed this to: {text[:_MAX_QUOTED]}{'...' if len(text) > _MAX_QUOTED else ''}"


def _conflicts(fields: list[Field], changes: dict[str, Any], current: dict[str, Any]) -> Iterator[tuple[Field, Any]]:
    for field in (one for one in fields if one.key in changes):
        wanted, now = changes[field.key], current.get(field.key)
        if field.kind == "section" and field.path == field.key and isinstance(wanted, dict) and isinstance(now, dict):
            yield from _conflicts(field.children, wanted, now)  # A PATCH merges these, one level deep.
        elif _encoded(now) not in (_encoded(field.initial), _encoded(wanted)):
            yield field, now


def _items(field: Field, texts: list[str]) -> list[str]:
    return texts if field.kind == "choices" else [line.strip() for line in "".join(texts).split("\n") if line.strip()]


def _encoded(value: Any) -> bytes:
    return jsontext.encode(None if value is MISSING else value, sort_keys=True)
