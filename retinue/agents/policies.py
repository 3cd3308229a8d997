"""Creates, changes and deletes policies. A policy sets a gate for the calls that match a condition."""

from collections.abc import Iterable
from typing import Any

from retinue.agents import hooks, rule_checks
from retinue.agents.models import Agent, Policy
from retinue.audit import services as audit
from retinue.core import deferred
from retinue.core.actors import Actor
from retinue.core.errors import Invalid
from retinue.core.models import resolve_references
from retinue.gate.rules import EXPIRES_AFTER, Gate
from retinue.gate.terms import PolicyTerms
from retinue.tools.models import Tool


def select_applicable(policies: Iterable[Policy], agent_id: str, tool_id: str | None) -> list[PolicyTerms]:
    """Return the terms of the policies that apply to this agent and tool."""
    return [
        PolicyTerms.from_row(one)
        for one in policies
        if one.tool_id in (None, tool_id) and one.agent_id in (None, agent_id)
    ]


def draft_policy(**fields: Any) -> Policy:
    """Return a validated policy, without saving it."""
    policy = Policy(**resolve_references(fields, tool_id=Tool, agent_id=Agent))
    _check(policy)
    return policy


def create_policy(*, actor: Actor, **fields: Any) -> Policy:
    policy = draft_policy(**fields)
    _check_has_effect(policy)
    return audit.create("policy", policy, actor=actor)


def update_policy(policy: Policy, *, actor: Actor, **changes: Any) -> None:
    policy.lock()
    audit.save_as_new_version("policy", policy, resolve_references(changes, tool_id=Tool, agent_id=Agent), actor=actor)
    _check(policy)
    _check_has_effect(policy)
    hooks.reassign_approvals(policy, actor)


def delete_policy(policy: Policy, *, actor: Actor) -> None:
    audit.archive("policy", policy, actor=actor)
    hooks.reassign_approvals(policy, actor)


def _check_has_effect(policy: Policy) -> None:
    """Refuse a policy that does nothing. Backtests skip this check: such a draft simulates deleting a policy."""
    if policy.gate == Gate.ALLOW and not policy.loosens:
        raise Invalid("loosens", rule_checks.NEEDS_LOOSENS)


def _check(policy: Policy) -> None:
    if policy.loosens and not policy.tool_id:
        raise Invalid("loosens", "A policy that loosens must name its `tool`.")
    if policy.loosens and policy.gate == Gate.DENY:
        raise Invalid("loosens", "A policy with the gate `deny` cannot loosen. Leave `loosens` out.")
    lasts = policy.expires_in_seconds or int(EXPIRES_AFTER.total_seconds())
    if (policy.reviewers or {}).get("escalate_after_seconds", 0) >= lasts:
        detail = f"The approval would expire, after {lasts:,} seconds, before it could escalate."
        raise Invalid("reviewers.escalate_after_seconds", detail)
    for name in ("reviewers", "expires_in_seconds"):
        if getattr(policy, name) and policy.gate not in (Gate.CONFIRM, Gate.REVIEW):
            raise Invalid(name, f"`{name}` requires the gate `confirm` or `review`, not `{policy.gate}`.")
    deferred.check(lambda: rule_checks.check_arguments(policy))
