"""The page on which a reviewer sees her decisions, and what came of each."""

from django.http import HttpResponse

from retinue.console.pages import Request, render, signed_in
from retinue.runs.models import UNSETTLED

PAGE_SIZE = 20


@signed_in("GET")
def decisions(request: Request) -> HttpResponse:
    api, query = request.api, {name: request.GET.get(name, "").strip() for name in ("q", "cursor")}
    page = api("approvals.list", decided_by="me", limit=PAGE_SIZE, **query)
    calls = api.fetch_by_id("tool_calls.list", [approval["tool_call"] for approval in page["data"]])
    for approval in page["data"]:
        approval["call"] = calls.get(approval["tool_call"])
        approval["mine"] = next((one for one in approval["decisions"] if one["member"] == api.actor.id), None)
        approval["headline"] = approval["call_summary"] or "Its content was erased"
    is_unsettled = any(approval["call_status"] in UNSETTLED for approval in page["data"])
    return render(request, "decisions", page=page, is_unsettled=is_unsettled)
