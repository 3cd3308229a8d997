"""The template tags and filters for calls, approvals and deciding."""

from typing import Any

from django import template
from django.utils.safestring import SafeString

from retinue.approvals import wording
from retinue.console import origin_notes
from retinue.console.client import ApiClient
from retinue.console.escaping import render_json
from retinue.core.money import insert_amounts
from retinue.gate.rules import DEFAULT_GATE
from retinue.run_api.origin_wording import Concern, group_notes

register = template.Library()
register.filter("who_must_agree", wording.describe_reviewers)
register.filter("sender", wording.name_sender)
register.filter("arguments_with_origins", origin_notes.render_arguments)


@register.filter
def arguments(row: dict[str, Any]) -> SafeString:
    """Render the arguments of a call or an approval in full, with money as money."""
    return with_amounts(row["arguments"], row.get("amounts"))


@register.filter
def origin_warnings(row: dict[str, Any] | None) -> list[Any]:
    """Return the notes on the values that are not trusted, each with the paths that it is about."""
    return [(paths, note) for paths, note in group_notes(row["origins"] if row else None) if note.concern]


@register.filter
def has_untrusted_destination(row: dict[str, Any]) -> bool:
    return any(note.concern == Concern.UNTRUSTED_DESTINATION for _, note in origin_warnings(row))


@register.filter
def with_amounts(value: Any, amounts: Any) -> SafeString:
    return render_json(insert_amounts(value, amounts or None))


@register.simple_tag(takes_context=True)
def slack_links(context: Any) -> list[Any]:
    api: ApiClient = context["request"].api
    return api.list_rows("slack_links.list", member=api.actor.id)


@register.filter
def rule_reason(rule: dict[str, Any]) -> str:
    """Return a rule's reason. The default gate's own reason is written for the model."""
    return "That is the default for this tool's risk." if rule["kind"] == DEFAULT_GATE else str(rule["reason"])
