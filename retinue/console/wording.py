"""Turns the API's field names, errors and numbers into text for people who are not programmers."""

import re
from datetime import datetime
from decimal import Decimal
from typing import Any

from retinue.console.client import ApiError

_ERROR_TEXTS = {
    "self_review": "You started or steered this run, or it is for you, so another reviewer has to decide.",
    "wrong_role": "Your roles do not cover this. An admin can change them.",
    "wrong_group": "This is for another group of reviewers.",
    "already_voted": "You have approved this. It waits for someone else.",
    "not_pending": "This has been decided, replaced or withdrawn meanwhile. Nothing was done.",
    "not_unknown": "Someone has settled this meanwhile. Nothing was done.",
    "expired": "This has expired.",
    "needs_review": "This needs a review of its own.",
    "idempotency_key_reused": "This form has been sent already. Open the form again to repeat the action.",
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
_GATES = {
    "allow": "Runs by itself",
    "confirm": "Needs a quick check",
    "review": "Needs a review",
    "propose": "Only proposed",
    "deny": "Not allowed",
}
_CAPITALS = re.compile(r"\b(id|url|uri|usd|http|mcp|totp|api|json)\b", re.IGNORECASE)
_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1))


def describe_error(error: ApiError) -> str:
    return describe_error_item(error.errors[0])


def describe_error_item(item: dict[str, Any]) -> str:
    prefix = f"{format_label(attr)}: " if (attr := item.get("attr")) and attr != "non_field_errors" else ""
    return _ERROR_TEXTS.get(item["code"]) or f"{prefix}{item['detail']}"


def format_label(key: str) -> str:
    return _LABELS.get(key) or format_plain_label(key)


def format_plain_label(key: str) -> str:
    """Turn a key into a label without consulting `_LABELS`, which must not rename a key that a tenant chose."""
    words = _CAPITALS.sub(lambda found: found[0].upper(), key.replace("_", " ") if key.strip("_") == key else key)
    return words[:1].upper() + words[1:]


def format_gate(gate: str) -> str:
    return _GATES.get(gate) or format_label(gate)


def format_group(group: str) -> str:
    return f"any {group.removeprefix('role:')}" if group.startswith("role:") else group


def format_duration(seconds: float) -> str:
    unit, size = next((pair for pair in _UNITS if seconds >= 2 * pair[1]), _UNITS[-1])
    count = round(seconds / size)
    return f"{count} {unit}{'' if count == 1 else 's'}"


def format_relative_time(now: datetime, moment: datetime) -> str:
    seconds = (moment - now).total_seconds()
    if -60 < seconds <= 0:
        return "just now"
    return f"in {format_duration(seconds)}" if seconds > 0 else f"{format_duration(-seconds)} ago"


def format_dollars(amount: float | Decimal | str) -> str:
    return f"${(number := Decimal(amount)):,.{4 if 0 < number < 1 else 2}f}"
