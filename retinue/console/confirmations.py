"""Asks before an action has an effect that its user may not expect."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from retinue.console.pages import Request
from retinue.core import jsontext
from retinue.core.listing import join_names
from retinue.gate.effects import Risk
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


def list_waiting_tools(request: Request) -> list[Any]:
    return request.api.list_all("tools.list", source=request.GET.get("source"), pending="true")


def _list_acceptance_warnings(request: Request, values: _Values) -> list[str]:
    """Warn if one choice for all of the selected tools would make some of them look safer than they are."""
    risk, effects = values.get("risk"), values.get("side_effects", {})
    selection, lowered = Selection(**values.get("select", {})), defaultdict(list)
    for tool in list_waiting_tools(request) if risk or effects else ():
        now = tool["suggestion"] if tool["pending"]["kind"] == "new" and tool["suggestion"] else tool
        access, method = now["side_effects"]["access"], (tool["http"] or {}).get("method")
        if not selection.matches(tool["name"], tool["tags"], method, access):
            continue
        if access == "write" and effects.get("access") == "read":
            lowered["Every selected tool will count as one that only reads, even these writes"].append(tool["name"])
        if access == "write" and effects.get("reversible") and not now["side_effects"]["reversible"]:
            lowered["These tools will count as ones that can be undone"].append(tool["name"])
        if risk and Risk.values.index(risk) < Risk.values.index(now["risk"]):
            lowered[f"These riskier tools will count as {risk} risk too"].append(tool["name"])
    advice = "To accept only some of the tools, fill in Select."
    return [f"{effect}: {join_names(names)}. {advice}" for effect, names in lowered.items()]


def _list_template_changes(request: Request, _: _Values) -> list[str]:
    named = defaultdict(list)
    for one in request.api("tenant_template.follow", {"dry_run": True})["changes"]:
        named[f"These {one['section'].replace('_', ' ')} will be {one['change']}"].append(one["name"])
    return [f"{effect}: {join_names(names)}." for effect, names in named.items()]


_WARNINGS: dict[str, Callable[[Request, _Values], list[str]]] = {
    "grants.create": _list_grant_warnings,
    "tenant_template.follow": _list_template_changes,
    "tools.accept_many": _list_acceptance_warnings,
}
