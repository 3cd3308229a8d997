"""The console's template tags and filters."""

import hashlib
import re
from datetime import datetime
from functools import cache, reduce
from typing import Any
from urllib.parse import urlencode

from django import template
from django.contrib.staticfiles import finders
from django.template.defaultfilters import filesizeformat
from django.templatetags.static import static
from django.utils import timezone
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from retinue.console import differences, escaping, names, wording
from retinue.console.client import get_operations
from retinue.console.operator_pages import get_actions
from retinue.console.pages import HOME, OPERATOR_HOME, get_home
from retinue.console.sections import MENU, PAGES
from retinue.core import durations
from retinue.core.ids import looks_like_id
from retinue.core.invisible import spell_out

register = template.Library()
register.filter("exact", escaping.render_json)
register.filter("spelled_out", spell_out)
register.filter("escaped", lambda text: escaping.render_text(str(text)))
register.filter("prose", lambda text: escaping.render_prose(str(text)))
register.filter("label", lambda key: wording.format_label(str(key)))
register.filter("diff", differences.render_diff)
register.filter("by_whom", wording.format_reviewers)
register.filter("gate", wording.format_gate)
register.filter("error_text", wording.describe_error_item)
register.filter("dollars", wording.format_dollars)
register.filter("percent", lambda share: f"{share:.0%}")
register.filter("is_text", lambda value: isinstance(value, str))
register.filter("baseline_and_candidate", lambda sides: [sides["baseline"], sides["candidate"]])
register.filter("is_long", lambda value: len(str(value)) > 600)
register.filter("may", lambda request, operation: request.api.may(operation))

_TONES = {
    "good": "succeeded completed success approved allow live promoted low passed connected started joined upgraded",
    "wait": "waiting_for_connection disconnected "
    "waiting waiting_for_approval waiting_for_input confirm medium paused draft new changed partial propose "
    "proposed retrying taken_back",
    "bad": "failed denied deny rejected review high needs_human outcome_unknown removed rolled_back not_connected",
    "busy": "running queued executing active in_progress taking_back",
}
_TONE_OF = {word: tone for tone, words in _TONES.items() for word in words.split()}
_PILLS = ("verdict", "connection", "status", "gate", "risk", "outcome", "pending.kind", "suggestion.risk")
_EXACT = ("metadata", "context", "bind", "arguments", "parameters", "result", "headers", "body")
_HEADINGS = {
    "id": "Name",
    "pending.kind": "Waiting",
    "paused_at": "Paused",
    "case_name": "Case",
    "slug": "Slug",
    "tenant_slug": "Tenant",
    "spending_ceiling.monthly_usd": "Monthly ceiling",
}
_MAIN = {
    "inbox": "inbox.list",
    "runs": "runs.list",
    "overview": "activity.get",
    "manage": "tenant.get",
    "audit": "audit_events.list",
}
_OPERATOR_MAIN = {
    "": ("Health", "health"),
    "tenants": ("Tenants", "tenants"),
    "spending": ("Spending", "overview"),
    "templates": ("Templates", "templates"),
    "operator-model-providers": ("Models", "manage"),
}


@register.simple_tag
@cache
def asset(path: str) -> str:
    with open(str(finders.find(path)), "rb") as file:  # noqa: PTH123
        return f"{static(path)}?v={hashlib.file_digest(file, 'sha256').hexdigest()[:10]}"


@register.simple_tag(takes_context=True)
def navigation(context: Any) -> dict[str, Any]:
    request = context["request"]
    here = [*request.path.split("/"), ""][2]
    if here == "do":
        here = [*request.GET.get("back", "").partition("?")[0].split("/"), "", ""][2]
    groups = {
        group: [
            {"slug": slug, "title": PAGES[slug][0], "about": PAGES[slug][1]}
            for slug in slugs.split()
            if request.api.may(PAGES[slug][2])
        ]
        for group, slugs in MENU.items()
    }
    return {
        "main": [page for page, operation in _MAIN.items() if request.api.may(operation)],
        "groups": [(group, pages) for group, pages in groups.items() if pages],
        "here": here,
        "area": "manage" if here in PAGES else "overview" if here == "insights" else here,
    }


@register.simple_tag(takes_context=True)
def operator_navigation(context: Any) -> list[dict[str, Any]]:
    request = context["request"]
    here = [*request.GET.get("back", request.path).split("/"), "", "", ""][3].replace("template-rollouts", "templates")
    return [
        {"url": f"{OPERATOR_HOME}/{slug}".rstrip("/"), "title": title, "icon": icon, "is_current": slug == here}
        for slug, (title, icon) in _OPERATOR_MAIN.items()
    ]


@register.filter
def pill(word: str) -> SafeString:
    return format_html('<span class="pill {}">{}</span>', _TONE_OF.get(word, ""), wording.format_gate(word))


@register.filter
def when(moment: str | datetime) -> SafeString:
    at = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
    text = wording.format_relative_time(timezone.now(), at)
    return format_html('<time datetime="{}" title="{}">{}</time>', at.isoformat(), f"{at:%Y-%m-%d %H:%M:%S} UTC", text)


@register.filter
def with_code(text: str) -> SafeString:
    """Render prose, with the text between backticks as code."""
    return mark_safe(re.sub("`([^`<>]+)`", r"<code>\1</code>", escaping.render_prose(text)))


@register.filter
def plain(text: str) -> SafeString:
    """Render a warning or a reason that the API wrote for programmers."""
    return with_code(wording.rephrase(text))


@register.simple_tag(takes_context=True)
def fact(context: Any, value: Any, key: str = "") -> SafeString:
    """Render one of Retinue's own values, with names in place of ids. Use `exact` for a model's or a tool's output."""
    if value in (None, "", [], {}):
        return mark_safe('<span class="faint">&ndash;</span>')
    if isinstance(value, bool):
        return mark_safe("Yes" if value else "No")
    if key.endswith("schema") or key in _EXACT:
        return escaping.render_json(value)
    if isinstance(value, dict):
        return escaping.render_fields(
            (escaping.render_text(wording.format_label_within(key, name)), fact(context, item, name))
            for name, item in value.items()
            if item is not None
        )
    if isinstance(value, list):
        if all(isinstance(item, str) and len(item) < 60 for item in value):
            return mark_safe(", ".join(fact(context, item, key) for item in value))
        return escaping.render_items(plain(item) if key == "warnings" else fact(context, item) for item in value)
    if not isinstance(value, str):
        return escape(_format_number(value, key))
    if wording.is_choice(key, value):
        return escape(wording.format_choice(key, value))
    if key in _PILLS:
        return pill(value)
    if key.endswith("_at") and re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.]+Z", value):
        return when(value)
    if not looks_like_id(value):
        return format_html('<span class="text">{}</span>', escaping.render_prose(value))
    name, kind = (
        escaping.render_text(context.get("names", {}).get(value) or names.shorten_id(value)),
        names.get_resource(value),
    )
    can_open = kind and kind != "members" and context["request"].api.may(f"{kind}.get")  # An agent is a member too.
    return format_html('<a href="{}">{}</a>', names.get_page_url(value), name) if can_open else name


@register.inclusion_tag("console/parts/table.html", takes_context=True)
def table(context: Any, page: Any, columns: str, row_actions: str = "", cursor_name: str = "cursor") -> Any:
    keys = columns.split()
    headings = [_HEADINGS.get(key) or wording.format_label(key.rpartition(".")[2]) for key in keys]
    headed = list(zip(headings, keys, strict=True))
    rows = [
        (row, [(heading, _render_cell(context, row, key, key == keys[0])) for heading, key in headed])
        for row in page["data"]
    ]
    query = context["request"].GET.dict() | {cursor_name: page.get("next_cursor")}
    more = f"?{urlencode(query)}" if page.get("next_cursor") else None
    return context.flatten() | {"headings": headings, "rows": rows, "row_actions": row_actions, "more": more}


@register.inclusion_tag("console/parts/actions.html", takes_context=True)
def action(context: Any, operation: str, ids: Any = None, label: str = "", style: str = "", **parameters: Any) -> Any:
    return _build_buttons(context, [(operation, (ids or {}) | parameters)], label=label, style=style)


@register.inclusion_tag("console/parts/actions.html", takes_context=True)
def actions(context: Any, row: dict[str, Any], listed: str, style: str = "") -> Any:
    """Render a button for each listed action that applies to the row."""
    known = get_actions(context["request"])
    wanted = [
        (name, {key: row.get(key) for key in get_operations()[name].parameters} | known[name].parameters(row))
        for name in listed.split()
        if known[name].applies(row)
    ]
    return _build_buttons(context, wanted, label="", style=style)


def _format_number(number: float, key: str) -> str:
    if key.endswith("_seconds"):
        return durations.format_exactly(number)
    if key == "size" or key.endswith("bytes"):
        return str(filesizeformat(number))
    return f"{number:,}" if abs(number) >= 10_000 else str(number)


def _build_buttons(context: Any, wanted: list[tuple[str, dict[str, Any]]], **options: str) -> dict[str, Any]:
    request = context["request"]
    offered = []
    for name, parameters in wanted:
        if request.api.may(name):
            query = {key: value for key, value in (parameters | {"back": request.path}).items() if value is not None}
            offered.append((get_actions(request)[name], f"{get_home(request)}/do/{name}?{urlencode(query)}"))
    return {"offered": offered, "csrf_token": context.get("csrf_token"), **options}


def _render_cell(context: Any, row: dict[str, Any], key: str, is_first: bool) -> SafeString:
    value: Any = reduce(lambda part, step: (part or {}).get(step), key.split("."), row)  # type: ignore[arg-type, return-value]
    if key == "changes":
        link = f"{HOME}/agents/{row['agent']}/compare?after={row['version']}"
        return fact(context, None) if row["version"] == 1 else format_html('<a href="{}">Show changes</a>', link)
    if key.endswith("_usd") and value is not None:
        return escape(wording.format_dollars(value))
    if key == "tenant_slug":  # A deleted tenant has spending, but no page.
        return format_html('<a href="{}/tenants?q={}">{}</a>', OPERATOR_HOME, value, value)
    if key == "slug" and "tenant" in row:
        return format_html('<a href="{}">{}</a>', names.get_page_url(row["tenant"]), value)
    if key == "status" and value == "completed" and "taken_back_at" in row and row["counts"]["failed"]:
        return pill("partial" if row["counts"]["upgraded"] else "failed")
    if key == "runs_due_seconds":
        value = round(value)
    if key == "max":
        value = row["max_as_money"] or value
    if key == "run" and value and context["request"].api.may("runs.get"):
        return format_html('<a href="{}">Open this run</a>', names.get_page_url(value))
    if key == "status" and value == "pending" and row.get("last_error"):
        return pill("retrying")
    if key == "path" and not row["deleted"]:
        query = urlencode({"id": row["workspace"], "path": row["path"], "version": row["version"]})
        return format_html(
            '<a href="{}/download/files.download?{}">{}</a>', HOME, query, escaping.render_text(row["path"])
        )
    if is_first and (page := names.get_page_url(row.get("id", ""))):
        text = row["text"][:200] if key == "text" else names.get_name(row)
        return format_html('<a href="{}">{}</a>', page, escaping.render_text(text))
    return fact(context, f"{value[:200]}…" if isinstance(value, str) and len(value) > 200 else value, key)
