"""Writes and reads exact lengths of time, such as "24 hours"."""

import re
from decimal import Decimal

_UNITS = {"week": 604_800, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}
_SPELLINGS = {"w": "week", "d": "day", "h": "hour", "hr": "hour", "min": "minute", "sec": "second", "": "second"}


def format_exactly(seconds: float) -> str:
    """Return the time in the largest unit that needs no rounding. One day reads as 24 hours, which has no midnight."""
    fitting = (unit for unit in ("day", "hour", "minute") if seconds and seconds % _UNITS[unit] == 0)
    unit = "hour" if seconds == _UNITS["day"] else next(fitting, "second")
    return f"{(count := seconds / _UNITS[unit]):.12g} {unit}{'' if count == 1 else 's'}"


def parse(text: str) -> int | float:
    """Return the seconds in a text such as `90 minutes`. Raises ValueError, also for a number with no unit."""
    found = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]{1,9})?) *([a-z]+)", text.strip().lower())
    word = found[2].removesuffix("s") if found else "?"
    if not found or (unit := _SPELLINGS.get(word, word)) not in _UNITS:
        raise ValueError("Give a number and a unit, such as 30 minutes, 24 hours or 7 days.")
    seconds = Decimal(found[1]) * _UNITS[unit]
    return int(seconds) if seconds == int(seconds) else float(seconds)
