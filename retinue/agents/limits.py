"""What bounds one run. Counts are integers, and dollars are decimal strings."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

Limits = dict[str, Any]

DEFAULT_LIMITS: Limits = {"max_steps": 50, "max_output_tokens": 16_000}


def default_spending_limit(is_priced: bool) -> Limits:
    """Kept apart from an agent's own limits, because a dollar limit that someone set refuses a model with no price."""
    return {"max_cost_usd": "5"} if is_priced else {"max_total_tokens": 2_000_000}


def tightest(limits: Mapping[str, Any], others: Mapping[str, Any]) -> Limits:
    return {**limits, **{name: min(limit, limits.get(name, limit), key=Decimal) for name, limit in others.items()}}
