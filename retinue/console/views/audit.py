"""The audit log page."""

from datetime import datetime, timedelta
from itertools import groupby
from typing import Any

from django.http import HttpResponse
from django.utils import timezone

from retinue.audit.event_types import EVENT_TYPES
from retinue.console import wording
from retinue.console.client import ApiError
from retinue.console.event_rows import add_details
from retinue.console.pages import Request, render, signed_in

SEALED_WITHIN = timedelta(minutes=1)

_FILTERS = ("q", "type", "actor", "run", "since", "until")
_WORDS = {
    "tool_call": "Action",
    "preview": "Look-up before an action",
    "reconcile": "Check after an action",
    "cap": "Limit",
    "session": "Sign-in",
    "tenant": "Organisation",
    "superseded": "Out of date",
    "totp_enabled": "Authenticator set up",
    "totp_removed": "Authenticator removed",
}


@signed_in("GET")
def audit(request: Request) -> HttpResponse:
    api = request.api
    filters = {name: text for name in _FILTERS if (text := request.GET.get(name, "").strip())}
    # Links to this page name an actor by id, which the form keeps out of sight.
    if email := request.GET.get("email", "").strip():
        filters["actor"] = next((member["id"] for member in api.list_rows("members.list", email=email)), email)
    page: dict[str, Any] = {"data": []}
    error = None
    try:
        page = api("audit_events.list", explain="true", cursor=request.GET.get("cursor"), **filters)
    except ApiError as api_error:
        if api_error.status != 400:
            raise
        error = wording.describe_error(api_error)
    page["data"] = add_details(page["data"])
    context = {
        "seal": api("audit_seal.get"),
        "keys": api.list_rows("audit_keys.list"),
        "types": _list_types(),
        "filters": filters,
    }
    since = context["seal"]["unsealed_since"]
    is_behind = bool(since) and timezone.now() - datetime.fromisoformat(since) > SEALED_WITHIN
    return render(request, "audit", 400 if error else 200, page=page, error=error, is_behind=is_behind, **context)


def _list_types() -> list[tuple[str, list[tuple[str, str]]]]:
    """Return the event types in words, in a group for each kind of thing."""
    groups = []
    for kind, types in groupby(sorted(EVENT_TYPES), lambda name: name.partition(".")[0]):
        choices = [(name, f"{_name(kind)}: {_name(name.partition('.')[2]).lower()}") for name in types]
        groups.append((_name(kind), [(f"{kind}.*", f"{_name(kind)}: anything"), *choices]))
    return sorted(groups)


def _name(word: str) -> str:
    return _WORDS.get(word) or wording.format_label(word)
