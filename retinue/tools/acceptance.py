"""Tracks what a source has changed about a tool. A change takes effect only when an admin accepts it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from retinue.audit import services as audit
from retinue.core import jsontext
from retinue.core.actors import Actor
from retinue.core.errors import Conflict, Invalid
from retinue.core.scope import database_now
from retinue.gate.effects import Effects
from retinue.tools import services
from retinue.tools.models import AWAITS_ACCEPTANCE, Tool
from retinue.tools.offers import Offer
from retinue.tools.requests import locate_argument

NEW, CHANGED, REMOVED = "new", "changed", "removed"
# Only an admin can say that a tool is `repeatable` or `fails_cleanly`.
_SUGGESTED = ("risk", "access", "reversible", "idempotent", "summary")
_FOR_DECLARING = (
    *("tenant_id", "name", "archived_at", "offer", "offered_at", "cache_seconds"),
    *("suggestion", "risk", "side_effects", "untrusted_output", "declares_effects", "version"),
)


@dataclass(frozen=True)
class Pending:
    kind: str
    since: datetime | None
    differences: list[dict[str, Any]]


def make_initial_fields(offer: Offer) -> dict[str, Any]:
    parts = _split_offer(offer)
    fields = {"suggestion": parts["suggestion"], "taken_digests": _compute_digests(parts), "offered_at": database_now()}
    return fields | {"tags": list(offer.tags)}


def compare(tool: Tool, offer: Offer | None) -> str | None:
    """Store as pending what the source has changed since the last acceptance. An admin's edits to other parts stay."""
    parts = dict.fromkeys(tool.taken_digests) | _split_offer(offer) if offer else {}  # A dropped part becomes null.
    if offer and tool.tags != list(offer.tags):
        tool.update(tags=list(offer.tags))
    digests = _compute_digests(parts)
    changed = {name: parts[name] for name in digests if tool.taken_digests.get(name) != digests[name]}
    waiting = {REMOVED: True} if offer is None else {"parts": changed} if changed else None
    if audit.find_differences(tool, {"offer": waiting}):
        tool.update(offer=waiting, offered_at=database_now())
    return waiting and (CHANGED if offer else REMOVED)  # type: ignore[return-value]


def get_pending(tool: Tool) -> Pending | None:
    if not tool.source_id or tool.archived_at or (tool.declares_effects and not tool.offer):
        return None
    if tool.offer and REMOVED in tool.offer:
        return Pending(REMOVED, tool.offered_at, [])
    differences: list[dict[str, Any]] = []
    for name, value in _compute_changes(tool).items():
        differences += _find_differences(name, getattr(tool, name), value)
    return Pending(CHANGED if tool.declares_effects else NEW, tool.offered_at, differences)


def accept(tool: Tool, *, actor: Actor, as_of: datetime | None = None, **given: Any) -> bool:
    """Apply the pending change, or return False if there is none. `given` overrides the source's settings."""
    tool.lock()
    if (pending := get_pending(tool)) is None:
        return False
    _record_acceptance(tool, pending.kind, actor, as_of)
    if pending.kind == REMOVED:
        services.delete_tool(tool, actor=actor)
        return True
    parts = (tool.offer or {}).get("parts", {})
    changes = _compute_changes(tool)
    if tool.http and "http" in changes:
        _check_bound_arguments_stay(tool, changes["http"])
    try:
        services.update_tool(tool, actor=actor, **changes | given)
    except Invalid as error:
        raise Invalid(error.field, f"{tool.name}: {error.detail}", code=error.code) from None
    digests = tool.taken_digests | _compute_digests(parts)
    tool.update(suggestion=parts.get("suggestion", tool.suggestion), offer=None, taken_digests=digests)
    return True


def accept_all(tool_ids: Collection[str], *, actor: Actor, as_of: datetime | None = None, **given: Any) -> list[str]:
    """Accept the pending changes of these tools, and return the ids of those that had one."""
    waiting = Tool.objects.filter(AWAITS_ACCEPTANCE, pk__in=tool_ids).only(*_FOR_DECLARING)
    tools, declared = list(waiting.order_by("id").select_for_update(no_key=True)), {}
    for tool in tools:
        if tool.offer or tool.archived_at or tool.cache_seconds or "destinations" in given:
            accept(tool, actor=actor, as_of=as_of, **given)
        else:  # A new tool needs only its effects, so all such tools are saved together.
            _record_acceptance(tool, NEW, actor, as_of)
            declared[tool] = _compute_changes(tool) | given
    services.declare_effects(declared, actor=actor)
    return [tool.id for tool in tools]


def _record_acceptance(tool: Tool, kind: str, actor: Actor, as_of: datetime | None) -> None:
    if as_of and tool.offered_at and tool.offered_at > as_of:
        raise Conflict("changed_since", f"The source has changed {tool.name} since `as_of`. Review the tool again.")
    audit.record("tool.accepted", {"tool": tool.id, "kind": kind}, actor=actor)


def _compute_changes(tool: Tool) -> dict[str, Any]:
    parts = dict((tool.offer or {}).get("parts", {}))
    changes: dict[str, Any] = {}
    suggested = Effects(**parts.get("suggestion", tool.suggestion))
    if parts.pop("suggestion", None) or not tool.declares_effects:
        # A server that now calls itself harmless lowers nothing that an admin has declared.
        effects = tool.effects.merge_cautiously(suggested) if tool.declares_effects else suggested
        changes = {"risk": effects.risk, "side_effects": effects.as_json()}
    for path, value in parts.items():
        name, _, key = path.partition(".")
        if key:
            whole = {**changes.get(name, getattr(tool, name) or {}), key: value}
            changes[name] = {other: part for other, part in whole.items() if part is not None or other == "auth"}
        else:
            changes[name] = [] if value is None and name == "file_arguments" else value
    return changes


def _split_offer(offer: Offer) -> dict[str, Any]:
    parts = {"suggestion": {name: getattr(offer.suggestion, name) for name in _SUGGESTED}}
    for name, value in offer.definition.items():
        is_destination = name in ("http", "mcp")
        parts |= {f"{name}.{key}": part for key, part in (value or {}).items()} if is_destination else {name: value}
    return parts


def _compute_digests(parts: dict[str, Any]) -> dict[str, str]:
    if "suggestion" in parts:  # A reworded summary suggests nothing new.
        parts = {**parts, "suggestion": {**parts["suggestion"], "summary": ""}}
    return {key: jsontext.compute_digest(part)[:32] for key, part in parts.items()}


def _check_bound_arguments_stay(tool: Tool, http: dict[str, Any]) -> None:
    """Refuse a change that moves a bound argument, as the model could then supply the value that the grant sets."""
    for grant_id, bind in tool.grants.exclude(bind={}).values_list("id", "bind"):
        for name in bind:
            if locate_argument(tool.http, name) != locate_argument(http, name):
                detail = (
                    f"{tool.name} would send `{name}` in another part of the request, and the grant {grant_id} "
                    "binds that argument. Revoke the grant first."
                )
                raise Conflict("moves_bound_argument", detail)


def _find_differences(path: str, before: Any, after: Any) -> Iterator[dict[str, Any]]:
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            yield from _find_differences(f"{path}.{key}", before.get(key), after.get(key))
    elif jsontext.encode(before, sort_keys=True) != jsontext.encode(after, sort_keys=True):
        yield {"field": path, "before": before, "after": after}
