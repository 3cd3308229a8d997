"""Lists that have to fit a line."""

from collections.abc import Collection, Mapping
from typing import Any

from retinue.core import jsontext


def format_values(values: Mapping[str, Any], between: str, room: int, *, first: Collection[str] = ()) -> str:
    """Where not all fit, the short ones go first, so that no long text can push an amount or an id out."""
    entries = {name: f"{name}{between}{jsontext.dumps(values[name])}" for name in (*first, *values) if name in values}
    if len(whole := ", ".join(entries.values())) <= room:
        return whole
    shown: list[str] = []
    for name in sorted(entries, key=lambda name: (name not in first, len(entries[name]))):
        entry = entries[name] if len(entries[name]) <= 100 else f"{entries[name][:97]}..."
        if len(", ".join([*shown, entry])) > room - 20:
            return ", ".join([*shown, f"and {len(entries) - len(shown)} more"])
        shown.append(entry)
    return ", ".join(shown)


def join_names(names: list[str]) -> str:
    return ", ".join(names[:20]) + (f" and {len(names) - 20} more" if len(names) > 20 else "")
