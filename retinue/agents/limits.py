"""The limits on one run, such as steps and cost. Counts are integers, and dollars are decimal strings."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

Limits = dict[str, Any]

DEFAULT_LIMITS: Limits = {"max_steps": 50, "max_output_tokens": 16_000}


def get_default_spending_limit(is_priced: bool) -> Limits:
    """Return the default limit on spending: in dollars, or in tokens if the model has no known price.

    It is kept apart from an agent's own limits, because a dollar limit set there refuses a model with no price.
    """
    return {"max_cost_usd": "5"} if is_priced else {"max_total_tokens": 2_000_000}


def merge_limits(limits: Mapping[str, Any], others: Mapping[str, Any]) -> Limits:
    """Merge two sets of limits, keeping the lower value of each limit."""
    return {**limits, **{name: min(limit, limits.get(name, limit), key=Decimal) for name, limit in others.items()}}
