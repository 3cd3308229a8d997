"""Asks before a grant makes an agent's list of tools too long to work without discovery."""

from typing import Any

from retinue.console.pages import Request
from retinue.core import jsontext

OPERATION = "grants.create"


def build_confirmation(request: Request, values: dict[str, Any], ids: dict[str, str]) -> dict[str, Any] | None:
    """Return the warnings that this grant would bring, or None if there are none or the user has seen them."""
    digest = jsontext.compute_digest(values)
    if request.POST.get("confirmed") == digest:
        return None
    known = request.api("agents.get", id=ids["agent"])["warnings"]
    foreseen = request.api(OPERATION, values | {"dry_run": True}, **ids)["warnings"]
    new = [warning for warning in foreseen if warning not in known]
    return {"warnings": new, "confirmed": digest} if new else None
