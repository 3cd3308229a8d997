"""Policies: a gate for the calls that match a condition."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.db.models import Q

from retinue.agents import hooks, rule_checks
from retinue.agents.models import Agent, Policy
from retinue.agents.rules import EXPIRES_AFTER, POLICY, Gate, Rule, terms_of
from retinue.audit import services as audit
from retinue.core import cel, deferred
from retinue.core.actors import Actor
from retinue.core.compiled import Compiled
from retinue.core.errors import Invalid
from retinue.core.fields import IdField
from retinue.core.models import LIVE, find
from retinue.tools.models import Tool

_TERMS = ("when", "loosens", "reviewers", "expires_in_seconds")
_WHAT_IT_DOES = {
    Gate.ALLOW.value: "allows it",
    Gate.CONFIRM.value: "asks for a confirmation",
    Gate.REVIEW.value: "asks for a review",
    Gate.DENY.value: "forbids it",
}

_APPLYING = Compiled(
    lambda agent, tool: Policy.objects.filter(
        LIVE, Q(tool=None) | Q(tool=tool), Q(agent=None) | Q(agent=agent)
    ).order_by("id"),
    IdField("agt"),
    IdField("tool"),
)


def policies_for(agent_id: str, tool_id: str) -> list[Policy]:
    return _APPLYING(agent_id, tool_id)


def among(policies: Iterable[Policy], agent_id: str, tool_id: str | None) -> list[Policy]:
    """As `policies_for`, of some that are read already."""
    return [one for one in policies if one.tool_id in (None, tool_id) and one.agent_id in (None, agent_id)]


def rule_of(policy: Policy, facts: Mapping[str, Any]) -> Rule | None:
    """Return the policy's rule if it matches the call.

    A policy whose condition cannot be evaluated still applies its gate, but never replaces the default gate.
    """
    holds = cel.evaluate(policy.when, facts, bool) if policy.when else True
    if holds is False or (holds is None and policy.gate == Gate.ALLOW):
        return None
    doubt = "" if holds else ", since its condition could not be checked for this call"
    terms = terms_of(policy, _TERMS) | {"loosens": policy.loosens and bool(holds)}
    details = {"policy": policy.id, "name": policy.name, "version": policy.version, "terms": terms}
    return Rule(POLICY, Gate(policy.gate), f'The policy "{policy.name}" {_WHAT_IT_DOES[policy.gate]}{doubt}.', details)


def draft_policy(**fields: Any) -> Policy:
    """Checked, and not saved."""
    policy = Policy(**_with_ids(fields))
    _check(policy)
    return policy


def create_policy(*, actor: Actor, **fields: Any) -> Policy:
    policy = draft_policy(**fields)
    _check_has_effect(policy)
    policy.save()
    audit.record_created("policy", policy, actor=actor)
    return policy


def update_policy(policy: Policy, *, actor: Actor, **changes: Any) -> None:
    policy.lock()
    audit.save_as_new_version("policy", policy, _with_ids(changes), actor=actor)
    _check(policy)
    _check_has_effect(policy)
    hooks.reassign_approvals(policy, actor)


def delete_policy(policy: Policy, *, actor: Actor) -> None:
    policy.lock()
    audit.archive("policy", policy, actor=actor)
    hooks.reassign_approvals(policy, actor)


def _with_ids(fields: dict[str, Any]) -> dict[str, Any]:
    fields = dict(fields)
    if fields.get("tool_id"):
        fields["tool_id"] = find(Tool, fields["tool_id"], field="tool").id
    if fields.get("agent_id"):
        fields["agent_id"] = find(Agent, fields["agent_id"], field="agent").id
    return fields


def _check_has_effect(policy: Policy) -> None:
    """A backtest is not held to this, since an idle draft is how to try taking a policy away."""
    if policy.gate == Gate.ALLOW and not policy.loosens:
        raise Invalid("loosens", rule_checks.NEEDS_LOOSENS)


def _check(policy: Policy) -> None:
    if policy.loosens and not policy.tool_id:
        raise Invalid("loosens", "A policy that loosens must name its `tool`.")
    if policy.loosens and policy.gate == Gate.DENY:
        raise Invalid("loosens", "A policy that denies loosens nothing. Leave `loosens` out.")
    lasts = policy.expires_in_seconds or int(EXPIRES_AFTER.total_seconds())
    if (policy.reviewers or {}).get("escalate_after_seconds", 0) >= lasts:
        detail = f"The approval would expire, after {lasts:,} seconds, before it could escalate."
        raise Invalid("reviewers.escalate_after_seconds", detail)
    for name in ("reviewers", "expires_in_seconds"):
        if getattr(policy, name) and policy.gate not in (Gate.CONFIRM, Gate.REVIEW):
            raise Invalid(name, f"With the gate `{policy.gate}` nobody is asked. This needs `confirm` or `review`.")
    deferred.check(lambda: rule_checks.check_arguments(policy))
