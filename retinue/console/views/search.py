"""The page that searches runs, actions, approvals and audit events at once."""

from typing import Any

from django.http import HttpResponse

from retinue.console.client import ApiError
from retinue.console.event_rows import add_details
from retinue.console.pages import Request, render, signed_in
from retinue.search.api import INCOMPLETE_HEADER, MAX_QUERY_LENGTH

FIRST_FEW = 5
PAGE_SIZE = 30

# The title and the API operation of each kind of result.
_KINDS = {
    "runs": ("Runs", "runs.list"),
    "actions": ("Actions", "tool_calls.list"),
    "approvals": ("Approvals", "approvals.list"),
    "events": ("Audit events", "audit_events.list"),
}


@signed_in("GET")
def search(request: Request) -> HttpResponse:
    """Show the first few results of each kind that the member may read, or with `kind` a page of one kind."""
    query = request.GET.get("q", "").strip()
    allowed = [kind for kind, (_, operation) in _KINDS.items() if request.api.may(operation)]
    only = kind if (kind := request.GET.get("kind")) in allowed else None
    paging = {"limit": PAGE_SIZE, "cursor": request.GET.get("cursor")} if only else {"limit": FIRST_FEW}
    try:
        sections = [_search_one(request, kind, query, paging) for kind in ([only] if only else allowed) if query]
    except ApiError as error:
        if error.errors[0].get("attr") != "q":
            raise
        problem = f"Search for up to {MAX_QUERY_LENGTH:,} characters of ordinary text."
        return render(request, "search", 400, query=query, error=problem)
    return render(
        request,
        "search",
        query=query,
        only=only,
        sections=[one for one in sections if one["data"]],
        is_incomplete=any(one["is_incomplete"] for one in sections),
    )


def _search_one(request: Request, kind: str, query: str, paging: dict[str, Any]) -> dict[str, Any]:
    title, operation = _KINDS[kind]
    response: Any = request.api.send(operation, {"q": query, "explain": "true" if kind == "events" else None, **paging})
    page = {**response.data, "data": add_details(response.data["data"])} if kind == "events" else response.data
    return {"kind": kind, "title": title, "is_incomplete": INCOMPLETE_HEADER in response, **page}
