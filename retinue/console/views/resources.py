"""The list and the page of each kind of thing in `sections`."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import render as render_first_of

from retinue.console import names
from retinue.console.actions import ACTIONS
from retinue.console.pages import Request, render, signed_in
from retinue.console.sections import SECTIONS, Section, Table

_NOT_FACTS = ("id", "name", "archived_at", "paused_at", "pause_reason", "pending", "advice", "report", "warnings")


@signed_in("GET")
def listing(request: Request, slug: str) -> HttpResponse:
    section, api = _section(slug), request.api
    query = {"cursor": request.GET.get("cursor")}
    query |= {section.search: request.GET.get("q", "").strip()} if section.search else {}
    waiting = (
        api("tools.list", pending="true", limit=10, cursor=request.GET.get("waiting")) if slug == "tools" else None
    )
    page = api(f"{section.things}.list", **query)
    adds = f"{section.things}.create" if f"{section.things}.create" in ACTIONS else None
    shown = _only(page["data"], section.columns)
    return render(
        request, "manage/list", section=section, page=page, adds=adds, waiting=waiting, names=names.names_in(api, shown)
    )


@signed_in("GET")
def detail(request: Request, slug: str, id: str) -> HttpResponse:
    section, api = _section(slug), request.api
    thing = api(f"{section.things}.get", id=id)
    tables = [_filled(request, table, thing["id"]) for table in section.tables if api.may(table.operation)]
    rollouts = (
        api.rows("rollouts.list", agent=thing["id"], limit=3) if slug == "agents" and api.may("rollouts.list") else []
    )
    hidden = (*_NOT_FACTS, *(("tools",) if slug == "agents" and tables else ()))
    facts = {key: value for key, value in thing.items() if key not in hidden and value not in (None, "", [], {})}
    offered = [f"{section.things}.update", *section.actions.split(), f"{section.things}.delete"]
    context = {
        "section": section,
        "thing": thing,
        "title": names.name_of(thing),
        "facts": facts,
        "tables": tables,
        "rollouts": rollouts,
        "offered": "" if thing.get("archived_at") else " ".join(name for name in offered if name in ACTIONS),
        "names": names.names_in(api, [facts, *(_only(one["page"]["data"], one["table"].columns) for one in tables)]),
    }
    return render_first_of(request, [f"console/manage/{section.things}.html", "console/manage/detail.html"], context)


@signed_in("GET")
def compare(request: Request, id: str) -> HttpResponse:
    agent = request.api("agents.get", id=id)
    numbers = {name: request.GET.get(name) or agent["version"] for name in ("before", "after")}
    return render(
        request, "manage/compare", 200, agent=agent, **numbers, **request.api("agents.compare", id=id, **numbers)
    )


def _section(slug: str) -> Section:
    if slug not in SECTIONS:
        raise Http404
    return SECTIONS[slug]


def _filled(request: Request, table: Table, thing_id: str) -> dict[str, Any]:
    cursor_name = table.title.lower().replace(" ", "-")
    place = {table.parameter: thing_id}
    page = request.api(table.operation, limit=20, cursor=request.GET.get(cursor_name), **place, **table.query)
    return {"table": table, "page": page, "cursor_name": cursor_name, "place": place}


def _only(rows: list[Any], columns: str) -> list[Any]:
    return [[row.get(column) for column in columns.split() if column != "id"] for row in rows]
