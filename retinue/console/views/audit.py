"""The audit log page."""

from datetime import datetime, timedelta
from typing import Any

from django.http import HttpResponse
from django.utils import timezone

from retinue.audit.event_types import EVENT_TYPES
from retinue.console import names, wording
from retinue.console.client import ApiError
from retinue.console.pages import Request, render, signed_in

SEALED_WITHIN = timedelta(minutes=1)

_FILTERS = ("type", "actor", "run", "since", "until")
_TYPES = sorted({*EVENT_TYPES, *(f"{kind.partition('.')[0]}.*" for kind in EVENT_TYPES)})


@signed_in("GET")
def audit(request: Request) -> HttpResponse:
    api = request.api
    filters = {name: text for name in _FILTERS if (text := request.GET.get(name, "").strip())}
    if "@" in filters.get("actor", "") and (members := api.list_rows("members.list", email=filters["actor"])):
        filters["actor"] = members[0]["id"]
    page: dict[str, Any] = {"data": []}
    error = None
    try:
        page = api("audit_events.list", cursor=request.GET.get("cursor"), **filters)
    except ApiError as api_error:
        if api_error.status != 400:
            raise
        error = wording.describe_error(api_error)
    context = {
        "seal": api("audit_seal.get"),
        "keys": api.list_rows("audit_keys.list"),
        "types": _TYPES,
        "filters": filters,
    }
    actors = names.fetch_names(api, [event["actor"] for event in page["data"]])
    page["data"] = [event | {"actor_name": actors.get(event["actor"], event["actor"])} for event in page["data"]]
    since = context["seal"]["unsealed_since"]
    is_behind = bool(since) and timezone.now() - datetime.fromisoformat(since) > SEALED_WITHIN
    return render(request, "audit", 400 if error else 200, page=page, error=error, is_behind=is_behind, **context)
