"""What bounds one run. Counts are integers, and dollars are decimal strings."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

Limits = dict[str, Any]

DEFAULT_LIMITS: Limits = {"max_steps": 50, "max_output_tokens": 16_000}


def tightest(limits: Mapping[str, Any], others: Mapping[str, Any]) -> Limits:
    return {**limits, **{name: min(limit, limits.get(name, limit), key=Decimal) for name, limit in others.items()}}
