"""Formats lists so that they fit in one line of text."""

from collections.abc import Collection, Mapping
from typing import Any

from retinue.core import jsontext
from retinue.core.money import Amount


def format_values(values: Mapping[str, Any], separator: str, max_length: int, *, first: Collection[str] = ()) -> str:
    """Format named values in `max_length` characters. If some must go, keep short ones, such as amounts and ids."""
    entries = {name: f"{name}{separator}{format_value(values[name])}" for name in (*first, *values) if name in values}
    if len(whole := ", ".join(entries.values())) <= max_length:
        return whole
    shown: list[str] = []
    for name in sorted(entries, key=lambda name: (name not in first, len(entries[name]))):
        entry = entries[name] if len(entries[name]) <= 100 else f"{entries[name][:97]}..."
        if len(", ".join([*shown, entry])) > max_length - 20:
            return ", ".join([*shown, f"and {len(entries) - len(shown)} more"])
        shown.append(entry)
    return ", ".join(shown)


def format_value(value: Any) -> str:
    """Format a value as JSON, so that text cannot pass for a number or for an amount of money."""
    return value if isinstance(value, Amount) else jsontext.dumps(value)


def join_names(names: list[str]) -> str:
    return ", ".join(names[:20]) + (f" and {len(names) - 20} more" if len(names) > 20 else "")
