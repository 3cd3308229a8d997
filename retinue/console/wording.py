"""The API's words, as a person who is no programmer would have them."""

import re
from datetime import datetime
from decimal import Decimal
from typing import Any

from retinue.console.client import Refused

_OBSTACLES = {
    "self_review": "You started or steered this run, or it is for you, so another reviewer has to decide.",
    "wrong_role": "Your roles do not cover this. An admin can change them.",
    "wrong_group": "This is for another group of reviewers.",
    "already_voted": "You have approved this. It waits for someone else.",
    "claimed": "Someone else has claimed this for now.",
    "not_pending": "This has been decided, replaced or withdrawn meanwhile. Nothing was done.",
    "not_unknown": "Someone has settled this meanwhile. Nothing was done.",
    "expired": "This has expired.",
    "needs_review": "This needs a review of its own.",
    "idempotency_key_reused": "This form has been sent already. Open it afresh to do it again.",
}
_LABELS = {
    "needs_human": "Needs a person",
    "waiting_for_input": "Has a question",
    "outcome_unknown": "Outcome unknown",
    "agent_name": "Agent",
    "tool_name": "Tool",
    "created_at": "Created",
    "last_four": "Ends in",
    "cost_usd": "Cost in USD",
    "builtins": "Built-in abilities",
    "totp_enabled_at": "Authenticator since",
    "oauth2": "OAuth 2",
    "openapi": "OpenAPI",
}
_CAPITALS = re.compile(r"\b(id|url|uri|usd|http|mcp|totp|api|json)\b", re.IGNORECASE)
_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1))


def of_refusal(refusal: Refused) -> str:
    return of_obstacle(refusal.errors[0])


def of_obstacle(obstacle: dict[str, Any]) -> str:
    place = f"{label_of(attr)}: " if (attr := obstacle.get("attr")) and attr != "non_field_errors" else ""
    return _OBSTACLES.get(obstacle["code"]) or f"{place}{obstacle['detail']}"


def label_of(key: str) -> str:
    return _LABELS.get(key) or plain_label_of(key)


def plain_label_of(key: str) -> str:
    """For a key that a tenant chose, which none of our words may replace."""
    words = _CAPITALS.sub(lambda found: found[0].upper(), key.replace("_", " ") if key.strip("_") == key else key)
    return words[:1].upper() + words[1:]


def group_of(group: str) -> str:
    return f"any {group.removeprefix('role:')}" if group.startswith("role:") else group


def duration_of(seconds: float) -> str:
    unit, size = next((pair for pair in _UNITS if seconds >= 2 * pair[1]), _UNITS[-1])
    count = round(seconds / size)
    return f"{count} {unit}{'' if count == 1 else 's'}"


def time_from(now: datetime, moment: datetime) -> str:
    seconds = (moment - now).total_seconds()
    if -60 < seconds <= 0:
        return "just now"
    return f"in {duration_of(seconds)}" if seconds > 0 else f"{duration_of(-seconds)} ago"


def dollars(amount: float | Decimal | str) -> str:
    return f"${(number := Decimal(amount)):,.{4 if 0 < number < 1 else 2}f}"
