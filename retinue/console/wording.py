"""Turns the API's field names, errors and numbers into text for people who are not programmers."""

import re
from datetime import datetime
from decimal import Decimal
from typing import Any

from retinue.console import help_texts
from retinue.console.client import ApiError, list_field_names
from retinue.core.actors import ANY_REVIEWER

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
# What values such as statuses are called, in any field.
_VALUES = {
    "needs_human": "Needs a person",
    "waiting_for_input": "Has a question",
    "waiting_for_connection": "Waiting for its user",
    "superseded": "Withdrawn",
    "oauth2": "OAuth 2",
    "openapi": "OpenAPI",
}
# What fields are called. A key with a dot fits a field only within the field that it names first.
_LABELS = {
    "agent_name": "Agent",
    "tool_name": "Tool",
    "created_at": "Created",
    "last_four": "Ends in",
    "cost_usd": "Cost in USD",
    "builtins": "Built-in abilities",
    "totp_enabled_at": "Authenticator since",
    "gate": "What happens",
    "loosens": "Replaces the default",
    "input_schema": "Arguments as a JSON Schema",
    "example": "Paste an example",
    "minor_units": "Counted in",
    "currency_argument": "Or the currency is in",
    "side_effects": "What it does",
    "reversible": "Can be undone",
    "idempotent": "Safe to send twice",
    "idempotency_key": "Reference against sending twice",
    "repeatable": "Repeating it is normal",
    "fails_cleanly": "An error means that nothing happened",
    "describe": "Headline for reviewers",
    "ephemeral": "Folded in timelines",
    "reconcile": "Check after an unknown outcome",
    "auth": "Authentication",
    "extra_auth": "More authentication",
    "oauth_app": "OAuth app",
    "connect_within_seconds": "Time to connect",
    "redirect_uri": "Redirect URI",
    "requires_iss": "Answers must name their issuer",
    "bind": "Set from the context",
    "hide": "Hidden from the agent",
    "any_destination": "May send anywhere",
    "destinations": "Arguments that say where data or money goes",
    "untrusted_output": "Outsiders can write its results",
    "when": "Only when",
    "result_when": "Show the result only when",
    "per": "A total for each",
    "max": "Highest total",
    "window_seconds": "Period",
    "expires_in_seconds": "Expires after",
    "idle_seconds": "Ends when idle for",
    "cache_seconds": "Reuse a result for",
    "max_working_seconds": "Longest working time",
    "max_silence_seconds": "Longest silence",
    "inbox_due_seconds": "Overdue after",
    "question_expires_in_seconds": "A question expires after",
    "cron": "Times",
    "sticky_by": "Keep the same version for each",
    "require_totp": "Require an authenticator app",
    "mail_invite": "Email the invite",
    "sentences": "In words",
    "event_type": "Event",
    "next_attempt_at": "Next attempt",
    "joined_at": "Joined",
    "updated_at": "Updated",
    "synced_at": "Last read",
    "expires_at": "Expires",
    "next_at": "Next run",
    "slug": "Short name for signing in",
    "allow_self_review": "Reviewers may decide their own runs",
    "budgets": "Model spending limits",
    "daily_usd": "US dollars a day",
    "monthly_usd": "US dollars a month",
    "email_notices": "Email people when something waits",
    "allow_passwords": "Allow signing in with a password",
    "retention_days": "Days to keep ended runs",
    "legal_hold": "Legal hold (nothing can be erased)",
    "allowed_networks": "Private networks that may be reached",
    "storage_quota_bytes": "Storage limit",
    "stored_bytes": "Storage used",
    "max_concurrent_runs": "Most runs at once",
    "max_requests_per_minute": "Most API requests a minute",
    "awaits_release": "On hold after a restore from backup",
    "from_operator": "Provided by the operator",
    "spending_ceiling": "Ceiling on the operator's model providers",
    "tenant_count": "Tenants",
    "default_version": "Version for new tenants",
    "template_version": "Version",
    "admin_email": "Email of the first admin",
    "suspended_at": "Suspended",
    "spent_usd": "Spent this month",
    "operator_cost_usd": "On the operator's providers",
    "runs_running": "Running",
    "runs_due": "Waiting for a worker",
    "runs_due_seconds": "Longest wait",
    "provisioning": "Create members at their first sign-in",
    "paused_at": "Paused",
    "archived_at": "Deleted",
    "provider": "Model provider",
    "completion": "A run ends",
    "on_failure": "If a run cannot finish",
    "output_schema": "Shape of the result (JSON Schema)",
    "context_schema": "Shape of the context (JSON Schema)",
    "context_management": "Long conversations",
    "context_management.mode": "When one gets too long",
    "window_tokens": "Longest prompt, in tokens",
    "keep_exchanges": "Latest exchanges to keep",
    "pinned_tools": "Tools kept at one version",
    "max_sprints": "Most sprints (parts of the plan)",
    "task_schema": "Shape of a task (JSON Schema)",
    "evaluator.when": "When it evaluates",
    "max_rounds": "Most evaluations of a sprint",
    "contract_rounds": "Tries to agree what counts as done",
    "oversees": "Agents that it oversees",
    "autonomy_requires": "Record needed to act by itself",
    "autonomy_requires.runs": "Latest runs to count",
    "min_success_rate": "Lowest success rate, from 0 to 1",
    "required_eval_set": "Eval set that new versions must pass",
    "inbox_group": "Group that handles its stopped runs",
    "memory_subject": "Keep separate memories for each",
    "limits": "Limits for each run",
    "max_steps": "Most steps",
    "max_output_tokens": "Longest reply, in tokens",
    "max_total_tokens": "Most tokens in all",
    "max_cost_usd": "Highest cost in USD",
    "auto_pause": "Pause when too many runs fail",
    "auto_pause.window": "Latest runs to count",
    "metadata": "Your own labels",
    "file_arguments": "Arguments that take a file",
    "auth.query": "Query parameter",
    "auth.body": "Field of the body",
    "auth.basic": "User name and password (HTTP Basic)",
    "http.body": "Body format",
    "http.arguments": "Where arguments go",
    "idempotency_key.in": "Sent in",
    "succeeded_when": "Counts as a success when",
    "runners_only": "Only tool runners may take its work",
    "claim_within_seconds": "Must be picked up within",
    "builtin": "Built-in ability",
    "answers_within_seconds": "Longest wait for a late answer",
    "preview.require": "Go ahead only when",
    "preview.watch": "Must not change while it waits",
    "reconcile.happened": "It happened when",
    "if_failed": "If the check fails",
    "cost_hint": "Note on cost, for the agent",
    "rested_until": "Not used after failures until",
    "preview_fields": "Money in the preview",
    "request_url": "URL to give Slack",
    "disabled_reason": "Why it was turned off",
    "tiers": "Model for each tier",
    "is_failing": "Failing now",
}
# These labels fit a field only in one place. A key is a resource and the path of a field.
_FIELD_LABELS = {
    "tools.side_effects.access": "Reads or changes",
    "policies.reviewers.count": "How many",
    "caps.reviewers.count": "How many",
    "grants.source": "Import",
    "agents.origins": "Where the values came from",
    "tools.client": "Run by your own program",
    "tools.fallback": "Tool to suggest if this one fails",
    "model_providers.fallback": "Provider to use if this one fails",
    "webhooks.groups": "Only for these groups",
}
_TYPES = {"string": "Text", "integer": "Whole number", "boolean": "Yes or no", "array": "List"}
_TYPES |= {"object": "Group of fields", "other": "Anything else"}
# What the values of a field are called.
_CHOICES: dict[str, dict[Any, str]] = {
    "type": _TYPES,
    "argument_type": _TYPES,
    "minor_units": {True: "Cents: 1550 is $15.50", False: "Whole units: 15.50 is $15.50"},
    "access": {"read": "Only reads", "write": "Makes changes"},
    "autonomy": {
        "read_only": "Only proposes changes",
        "supervised": "Asks before every change",
        "autonomous": "Follows the rules",
    },
    "roles": {"integrator": "Integrator (starts runs)"},
    "builtins": {"platform": "Retinue itself", "discovery": "Searching its tools"},
    "format": {
        "standard": "Signed events",
        "slack": "Slack",
        "slack_app": "Slack, with buttons",
        "uuid": "UUID",
    },
    "on_failure": {"escalate": "Hand it to a person", "end": "End the run"},
    "effort": {"xhigh": "Very high", "max": "Highest"},
    "thinking": {"adaptive": "The model decides", "extended": "Extended (older models)"},
    "completion": {"explicit": "When the agent says it has finished", "end_turn": "With the agent's first plain reply"},
    "mode": {"compaction": "Keep a summary", "reset": "Start again from notes"},
    "when": {"each_sprint": "After each sprint", "at_end": "At the end"},
    "kind": {
        "anthropic": "Anthropic",
        "bedrock": "Amazon Bedrock",
        "vertex": "Google Vertex AI",
        "foundry": "Microsoft Foundry",
        "openai": "OpenAI or compatible",
    },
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
    return _ERROR_TEXTS.get(item["code"]) or f"{prefix}{rephrase(item['detail'])}"


def rephrase(text: str) -> str:
    """Return a text of the API's with no route, and with labels in place of the names of fields."""
    return help_texts.rephrase(text, _name_field)


def _name_field(name: str) -> str | None:
    if name in ("hide", "event_type", "idempotency_key"):  # Descriptions use these as words or as examples.
        return None
    if name == "slack_app":
        return format_choice("format", name)
    is_field = name in _LABELS or name in _VALUES or ("_" in name and name in list_field_names())
    return format_label(name) if is_field else _GATES.get(name)


def describe_field(resource: str, keys: tuple[str, ...], description: str) -> str:
    if (own := help_texts.HELP.get(_locate(resource, keys))) is not None:
        return own
    options = _CHOICES.get(keys[-1], {})
    return help_texts.rephrase(" ".join(description.split()), lambda name: options.get(name) or _name_field(name))


def format_field_label(resource: str, keys: tuple[str, ...]) -> str:
    return _FIELD_LABELS.get(_locate(resource, keys)) or format_label_within("".join(keys[-2:-1]), keys[-1])


def format_label_within(parent: str, key: str) -> str:
    return _LABELS.get(f"{parent}.{key}") or format_label(key)


def _locate(resource: str, keys: tuple[str, ...]) -> str:
    return ".".join([resource, *(key for key in keys if not key.isdecimal())])


def format_choice(key: str, value: Any) -> str:
    if named := _CHOICES.get(key, {}).get(value):
        return named
    return ("Yes" if value else "No") if isinstance(value, bool) else format_gate(str(value))


def is_choice(key: str, value: str) -> bool:
    if key in ("when", "kind", "mode"):  # Other fields of these names hold formulas, or values with no label.
        return value in _CHOICES[key]
    return key in _CHOICES and key != "type"


def format_reviewers(reviewers: Any) -> str:
    """Return words such as " by 2 from finance", to follow a gate. With no reviewers named, return nothing."""
    groups = [
        f"{one['count']} " + ("of any reviewers" if one["group"] == ANY_REVIEWER else f"from {one['group']}")
        for one in reviewers or ()
    ]
    return f" by {' and '.join(groups)}" if groups else ""


def format_label(key: str) -> str:
    return _LABELS.get(key) or _VALUES.get(key) or format_plain_label(key.removesuffix("_seconds"))


def format_plain_label(key: str) -> str:
    """Turn a key into a label without consulting `_LABELS`, which must not rename a key that a tenant chose."""
    words = _CAPITALS.sub(lambda found: found[0].upper(), key.replace("_", " ") if key.strip("_") == key else key)
    return words[:1].upper() + words[1:]


def format_gate(gate: str) -> str:
    """Return the words for a gate or another value. A field's label never renames a value."""
    return _GATES.get(gate) or _VALUES.get(gate) or format_plain_label(gate)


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
