"""The generic list and detail pages for the resources in `sections.py`."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import render as render_first_of

from retinue.console import names
from retinue.console.operator_pages import get_actions, get_sections
from retinue.console.pages import Request, get_home, get_origin, render, signed_in
from retinue.console.sections import Section, Table

_UNLISTED_FIELDS = (
    "id",
    "name",
    "archived_at",
    "paused_at",
    "pause_reason",
    "pending",
    "advice",
    "report",
    "passed",
    "warnings",
    "counts",
    "arguments",
    "sentences",
    "notes",
    "parts",
    "failures",
    "template_name",
)
# These are shown only to someone who asks for them.
_TECHNICAL_FIELDS = {"tools": ("input_schema",), "rules": ("per", "window_seconds", "otherwise", "policies", "caps")}


@signed_in("GET")
def listing(request: Request, slug: str) -> HttpResponse:
    section, api = _get_section(request, slug), request.api
    query = {"cursor": request.GET.get("cursor")}
    query |= {section.search: request.GET.get("q", "").strip()} if section.search else {}
    waiting = None
    if slug == "tools":
        waiting = api("tools.list", pending="true", limit=10, cursor=request.GET.get("waiting"))
    page = api(f"{section.resource}.list", **query)
    ways_to_add = (section.add_action, f"{section.resource}.create")
    add_action = next((name for name in ways_to_add if name in get_actions(request)), None)
    id_names = names.fetch_names(api, _pick_columns(page["data"], section.columns))
    return render(
        request, "manage/list", section=section, page=page, add_action=add_action, waiting=waiting, names=id_names
    )


@signed_in("GET")
def detail(request: Request, slug: str, id: str) -> HttpResponse:
    section, api = _get_section(request, slug), request.api
    thing = api(f"{section.resource}.get", id=id)
    tables = [_fetch_table(request, table, thing["id"]) for table in section.tables if api.may(table.operation)]
    shows_rollouts = slug == "agents" and api.may("rollouts.list")
    rollouts = api.list_rows("rollouts.list", agent=thing["id"], limit=3) if shows_rollouts else []
    hidden = (*_UNLISTED_FIELDS, *(("tools",) if slug == "agents" and tables else ()))
    facts = {key: value for key, value in thing.items() if key not in hidden and value not in (None, "", [], {})}
    for key in ("url", "request_url"):  # Without RETINUE_PUBLIC_URL, the API gives only a path.
        if str(facts.get(key)).startswith("/"):
            facts[key] = f"{get_origin(request)}{facts[key]}"
    if "max_as_money" in facts:
        facts["max"] = facts.pop("max_as_money")
    technical = {key: facts.pop(key) for key in _TECHNICAL_FIELDS.get(slug, ()) if key in facts}
    offered = [f"{section.resource}.update", *section.actions.split(), f"{section.resource}.delete"]
    if thing.get("archived_at") or thing.get("from_operator"):
        offered = []
    cells = [_pick_columns(one["page"]["data"], one["table"].columns) for one in tables]
    context = {
        "section": section,
        "home": get_home(request),
        "thing": thing,
        "title": names.get_name(thing),
        "facts": facts,
        "technical": technical,
        "tables": tables,
        "rollouts": rollouts,
        "offered": " ".join(name for name in offered if name in get_actions(request)),
        "names": names.fetch_names(api, [facts, technical, *cells]),
    }
    return render_first_of(request, [f"console/manage/{section.resource}.html", "console/manage/detail.html"], context)


@signed_in("GET")
def compare(request: Request, id: str) -> HttpResponse:
    agent = request.api("agents.get", id=id)
    after = request.GET.get("after") or agent["version"]
    before = request.GET.get("before") or _find_base_version(request, agent, after)
    numbers: dict[str, Any] = {"before": before, "after": after}
    comparison = request.api("agents.compare", id=id, **numbers)
    return render(request, "manage/compare", 200, agent=agent, **numbers, **comparison)


def _find_base_version(request: Request, agent: dict[str, Any], number: int | str) -> int:
    """Return what a version changed: the live version for a draft, and otherwise the version that it followed."""
    were_live = [
        one["version"] for one in request.api.list_all("agents.versions", id=agent["id"]) if one["status"] != "draft"
    ]
    if str(number) not in map(str, were_live):
        return int(agent["version"])
    return max((one for one in were_live if one < int(number)), default=int(number))


def _get_section(request: Request, slug: str) -> Section:
    if slug not in (sections := get_sections(request)):
        raise Http404
    return sections[slug]


def _fetch_table(request: Request, table: Table, object_id: str) -> dict[str, Any]:
    cursor_name = table.title.lower().replace(" ", "-")
    ids = {table.parameter: object_id}
    page = request.api(table.operation, limit=20, cursor=request.GET.get(cursor_name), **ids, **table.query)
    return {"table": table, "page": page, "cursor_name": cursor_name, "ids": ids}


def _pick_columns(rows: list[Any], columns: str) -> list[Any]:
    return [[row.get(column) for column in columns.split() if column != "id"] for row in rows]
