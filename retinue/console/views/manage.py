"""The home redirect, and the admin pages that are not a generic list or detail page."""

from django.conf import settings
from django.http import Http404, HttpResponse
from django.shortcuts import redirect

from retinue.agents.sample import suggest_input
from retinue.console.client import ApiClient
from retinue.console.pages import HOME, Request, public, render, signed_in

AGENT_COLUMNS = 8


@signed_in("GET")
def home(request: Request) -> HttpResponse:
    api = request.api
    if api.may("sample.create") and not _has_any(api, "runs"):
        return redirect(f"{HOME}/setup")
    needs = {
        "inbox": "tool_calls.resolve",
        "runs": "runs.create",
        "overview": "sample.create",
        "audit": "audit_events.list",
    }
    return redirect(f"{HOME}/{next((page for page, operation in needs.items() if api.may(operation)), 'account')}")


@signed_in("GET")
def menu(request: Request) -> HttpResponse:
    return render(request, "manage/menu")


@signed_in("GET")
def setup(request: Request) -> HttpResponse:
    api = request.api
    done = {
        resource: _has_any(api, resource) for resource in ("credentials", "model_providers", "tools", "agents", "runs")
    }
    done["credentials"] |= done["model_providers"]  # The operator's provider needs no key.
    people = api.list_rows("members.list", kind="person")
    done["reviewer"] = any("reviewer" in one["roles"] and one["id"] != api.actor.id for one in people)
    if settings.RETINUE_FAKE_MODEL:  # The fake model needs no key and no provider.
        del done["credentials"], done["model_providers"]
    return render(request, "manage/setup", done=done, count=sum(done.values()), sample_input=suggest_input())


@signed_in("GET")
def access(request: Request) -> HttpResponse:
    builtin = request.GET.get("builtin") or "false"
    agents = request.api("agents.list", limit=AGENT_COLUMNS, cursor=request.GET.get("agents"))
    tools = request.api("tool_access.list", builtin=builtin, cursor=request.GET.get("cursor"))
    for tool in tools["data"]:
        held = {holder["agent"]: holder for holder in tool["holders"]}
        tool["cells"] = [(agent, held.get(agent["id"])) for agent in agents["data"]]
    return render(request, "manage/access", agents=agents, tools=tools, builtin=builtin)


@signed_in("GET")
def pauses(request: Request) -> HttpResponse:
    return render(
        request,
        "manage/pauses",
        tenant=request.api("tenant.get"),
        agents=request.api("agents.list", cursor=request.GET.get("agents")),
        tools=request.api("tools.list", cursor=request.GET.get("tools")),
    )


@signed_in("GET")
def tenant(request: Request) -> HttpResponse:
    settings = request.api("tenant.get")
    facts = {key: value for key, value in settings.items() if key != "id" and value not in (None, [], {})}
    return render(request, "manage/tenant", tenant=settings, facts=facts, following=request.api("tenant_template.get"))


@public("GET", "POST")
def not_found(request: Request) -> HttpResponse:
    raise Http404


def _has_any(api: ApiClient, resource: str) -> bool:
    return bool(api.list_rows(f"{resource}.list", limit=1))
