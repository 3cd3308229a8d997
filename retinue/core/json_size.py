"""Counts the values in JSON text without parsing it.

A limit on bytes does not bound the cost of parsing: 10 MB of `[{},{},…]` becomes 250 MB of objects.
"""

import json
import re

from retinue.core.errors import TooLarge

MAX_VALUES = 1_000_000  # Keys count too.

_CHUNK = 2**16
# A line break ends a string too, so that a stray quote in an event stream or in JSON Lines hides nothing.
_STRING = re.compile(rb'"[^"\r\n]*+["\r\n]')


class ValueCounter:
    """Counts values in UTF-8 JSON that arrives in pieces. An empty list or object counts twice."""

    def __init__(self) -> None:
        self.values = 0
        self._unfinished = b""

    def feed(self, piece: bytes) -> None:
        text = (self._unfinished + piece).replace(b"\\\\", b"").replace(b'\\"', b"")
        outside_strings, open_quote, _ = _STRING.sub(b"", text).partition(b'"')
        self.values += sum(map(outside_strings.count, b",:[{"))
        self._unfinished = open_quote + (b"\\" if text.endswith(b"\\") else b"")


def has_too_many_values(text: str | bytes, limit: int = MAX_VALUES) -> bool:
    if len(text) <= limit:
        return False
    if isinstance(text, bytes) and not (encoding := json.detect_encoding(text)).startswith("utf-8"):
        text = text.decode(encoding, "replace")
    counter = ValueCounter()
    for start in range(0, len(text), _CHUNK):
        piece = text[start : start + _CHUNK]
        counter.feed(piece if isinstance(piece, bytes) else piece.encode("utf-8", "replace"))
        if counter.values > limit:
            return True
    return False


def check(text: str | bytes, subject: str, limit: int = MAX_VALUES) -> None:
    """Raise TooLarge if `text` holds too many values. `subject`, such as "The body", begins the message."""
    if has_too_many_values(text, limit):
        raise TooLarge("too_large", f"{subject} holds more than {limit:,} keys and values.")
