"""Creates, changes and deletes caps. A cap is a running total across runs, past which calls get a stricter gate."""

from typing import Any

from retinue.agents import hooks, rule_checks
from retinue.agents.models import Cap
from retinue.audit import services as audit
from retinue.core import cel, deferred, locks
from retinue.core.actors import Actor
from retinue.core.errors import Invalid, as_field_error
from retinue.core.models import find
from retinue.gate.cap_rules import compute_amount, compute_key
from retinue.gate.rules import Gate
from retinue.tools.models import Tool

_COUNTING_TERMS = {"tools", "per", "amount", "window_seconds"}


def create_cap(*, actor: Actor, **fields: Any) -> Cap:
    cap = audit.create("cap", draft_cap(**fields), actor=actor)
    _recount(cap)
    return cap


def draft_cap(**fields: Any) -> Cap:
    """Return a validated cap, without saving it."""
    _check(cap := Cap(**_resolve_tool_ids(fields)))
    return cap


def update_cap(cap: Cap, *, actor: Actor, **changes: Any) -> None:
    cap.lock()
    if changes.get("max") == cap.max:  # The same amount may be written with more or fewer zeros.
        del changes["max"]
    changes = audit.find_differences(cap, _resolve_tool_ids(changes))
    audit.save_as_new_version("cap", cap, changes, actor=actor)
    _check(cap)
    if changes.keys() & _COUNTING_TERMS:
        _recount(cap)
    hooks.reassign_approvals(cap, actor)


def delete_cap(cap: Cap, *, actor: Actor) -> None:
    audit.archive("cap", cap, actor=actor)
    hooks.reassign_approvals(cap, actor)


def _recount(cap: Cap) -> None:
    # The locks let calls under evaluation commit first, and make later calls wait, so every call is counted.
    for tool_id in cap.tools:
        locks.lock_name(f"caps on {tool_id}")
    hooks.recount_cap(cap)


def _check(cap: Cap) -> None:
    for field, count in (("per", compute_key), ("amount", compute_amount)):
        if cel.is_constant(getattr(cap, field)):
            with as_field_error(field):
                count(cap.terms, {})
    if cap.reviewers and cap.gate == Gate.DENY:
        raise Invalid("reviewers", "`reviewers` requires the gate `confirm` or `review`, and the gate is `deny`.")
    deferred.check(lambda: rule_checks.check_arguments(cap))


def _resolve_tool_ids(fields: dict[str, Any]) -> dict[str, Any]:
    if "tools" not in fields:
        return fields
    return {**fields, "tools": sorted({find(Tool, reference, field="tools").id for reference in fields["tools"]})}
