"""Encodes and parses JSON safely, whatever strings and numbers it holds."""

import hashlib
import json
import math
import re
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder

from retinue.core import json_size

MAX_DEPTH = 64
TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep"

_LINE_ENDS = re.compile("[\x85\u2028\u2029]")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_ENCODERS = [
    DjangoJSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"), sort_keys=sort_keys)
    for sort_keys in (False, True)
]


def encode(value: Any, *, sort_keys: bool = False) -> bytes:
    # Python's escape for an unpaired surrogate is also JSON's, so nothing is lost.
    return _ENCODERS[sort_keys].encode(value).encode("utf-8", "backslashreplace")


def dumps(value: Any, *, sort_keys: bool = False) -> str:
    return encode(value, sort_keys=sort_keys).decode()


def compute_digest(value: Any) -> str:
    """Return the SHA-256 of the value's JSON, in hex. The order of keys does not matter."""
    return hashlib.sha256(encode(value, sort_keys=True)).hexdigest()


def dumps_indented(value: Any) -> str:
    return clean_text(json.dumps(value, ensure_ascii=False, indent=1))


def dumps_as_line(value: Any) -> str:
    # Some readers treat these three characters as line ends, but not their JSON escapes.
    return _LINE_ENDS.sub(lambda found: f"\\u{ord(found[0]):04x}", dumps(value))


def loads(text: str | bytes, *, keep_digits: bool = False) -> Any:
    """Parse untrusted JSON. A number that would be rounded is refused, or with `keep_digits` becomes a string."""
    if json_size.has_too_many_values(text):
        raise ValueError(f"it holds more than {json_size.MAX_VALUES:,} keys and values")
    try:
        value = json.loads(text, parse_constant=_to_finite, parse_float=_keep_digits if keep_digits else _to_exact)
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    return check_depth(value)


def loads_leniently(text: str | bytes) -> Any:
    """Parse a message that must not be lost for one odd value. Any number that does not fit becomes a string.

    The caller must limit the text's size, and check the depth of whatever it keeps.
    """
    try:
        return json.loads(text, parse_constant=str, parse_float=_keep_digits, strict=False)
    except RecursionError:
        raise ValueError(TOO_DEEP) from None


def check_depth(value: Any) -> Any:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return value
        level = [child for item in containers for child in (item.values() if isinstance(item, dict) else item)]
    raise ValueError(TOO_DEEP)


def as_value(body: str | None) -> Any:
    """Return a reply's body parsed as JSON if it is JSON, and as text otherwise."""
    try:
        return body and clean(loads(body, keep_digits=True))
    except ValueError:
        return body


def clean_text(text: str) -> str:
    """Replace what PostgreSQL or UTF-8 cannot hold: NUL and unpaired surrogates."""
    return _UNSTORABLE.sub("\ufffd", text)


def clean(value: Any) -> Any:
    return map_strings(value, clean_text)


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return [map_strings(item, change) for item in value]
    if isinstance(value, dict):
        return {change(key): map_strings(item, change) for key, item in value.items()}
    return value


def _to_finite(literal: str) -> float:
    if not math.isfinite(number := float(literal)):
        raise ValueError(f"{literal[:40]} is not a finite number")
    return number


def _to_exact(literal: str) -> float:
    number = _to_finite(literal)
    with suppress(ArithmeticError):
        # Many programs print a double with 17 digits, so that spelling is accepted too.
        if Decimal(literal) in (Decimal(repr(number)), Decimal(f"{number:.17g}")):
            return number
    raise ValueError(f"the number {literal[:40]} has too many digits to be passed on exactly")


def _keep_digits(literal: str) -> float | str:
    try:
        return _to_exact(literal)
    except ValueError:
        return literal
