"""Asks before an action has an effect that its user may not expect."""

from collections.abc import Callable
from typing import Any

from retinue.console.pages import Request
from retinue.core import jsontext
from retinue.core.listing import join_names
from retinue.tools.selections import Selection

_Values = dict[str, Any]


def build_confirmation(request: Request, operation: str, values: _Values) -> dict[str, Any] | None:
    """Return the warnings to show first, or None if there are none or the user has seen them."""
    if operation not in _WARNINGS:
        return None
    digest = jsontext.compute_digest(values)
    if request.POST.get("confirmed") == digest:
        return None
    warnings = _WARNINGS[operation](request, values)
    return {"warnings": warnings, "confirmed": digest} if warnings else None


def _list_grant_warnings(request: Request, values: _Values) -> list[str]:
    agent = request.GET.get("agent", "")
    known = request.api("agents.get", id=agent)["warnings"]
    foreseen = request.api("grants.create", values | {"dry_run": True}, agent=agent)["warnings"]
    return [warning for warning in foreseen if warning not in known]


def _list_acceptance_warnings(request: Request, values: _Values) -> list[str]:
    """Warn if one choice for all of the selected tools would make reads of writes."""
    select = values.get("select", {})
    if values.get("side_effects", {}).get("access") != "read" or select.get("access") == "read":
        return []
    waiting = request.api.list_rows("tools.list", source=request.GET.get("source"), pending="true", access="write")
    selection = Selection(**select)
    writes = [
        tool["name"]
        for tool in waiting
        if selection.matches(tool["name"], tool["tags"], (tool["http"] or {}).get("method"), "write")
    ]
    names = join_names(writes)
    advice = "To accept only the reads, choose Read under Select."
    return [f"Every selected tool will count as a read, even these writes: {names}. {advice}"] if writes else []


_WARNINGS: dict[str, Callable[[Request, _Values], list[str]]] = {
    "grants.create": _list_grant_warnings,
    "tools.accept_many": _list_acceptance_warnings,
}
