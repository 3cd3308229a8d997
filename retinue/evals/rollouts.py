"""Sends a share of real runs to a candidate version, and rolls the candidate back if it is clearly worse."""

from collections.abc import Collection
from contextlib import suppress
from decimal import Decimal
from typing import Any

from django.db.models import Avg, Count, Exists, OuterRef, Q, Subquery, Sum

from retinue.agents import versions
from retinue.agents.models import Agent, Rollout
from retinue.approvals.models import Approval
from retinue.audit import services as audit
from retinue.core.actors import SYSTEM, Actor
from retinue.core.api.serializers import as_dollars
from retinue.core.errors import Conflict
from retinue.core.scope import system_scope, tenant_scope
from retinue.evals import running, statistics
from retinue.runs.models import CONCLUDED, SUCCEEDED, CallStatus, Run, RunStatus, ToolCall
from retinue.tools.models import ASK_USER

# The test is repeated as runs end, so the usual 0.05 would roll back many good versions by chance.
SIGNIFICANCE_LEVEL = 0.001
MIN_RUNS = 5
MIN_GAP = 0.05


def start_rollout(
    agent: Agent, *, actor: Actor, version: int, parts: Collection[str] | None = None, force: bool = False, **terms: Any
) -> Rollout:
    agent.lock()
    if agent.rollout_id:
        raise Conflict("rollout_under_way", f"{agent.rollout_id} is still active. Promote it or roll it back first.")
    candidate = versions.get_version(agent, version)
    if parts:
        latest = versions.get_latest_number(agent)
        candidate = versions.draft(agent, actor=actor, from_version=version, parts=parts)
        if candidate.version > latest and agent.required_eval_set_id and not force:
            raise Conflict(
                "eval_required",
                "These parts make a new version, which has to pass the `required_eval_set`. "
                f"Draft it with POST /v1/agents/{agent.id}/versions, giving `from_version` and `parts`, and test it.",
            )
    if candidate.version == agent.version:
        raise Conflict("already_live", f"Version {version} is already live.")
    versions.check_roles(candidate)
    if agent.required_eval_set_id and not force:
        running.check_evaluated(agent, candidate)
    rollout = Rollout(agent=agent, version=candidate.version, baseline=agent.version, forced=force, **terms)
    audit.create("rollout", rollout, actor=actor)
    agent.update(rollout_id=rollout.id)
    return rollout


def change_rollout(rollout: Rollout, *, actor: Actor, **changes: Any) -> None:
    _lock(rollout)
    audit.save_changes("rollout", rollout, changes, actor=actor, agent=rollout.agent_id)


def promote(rollout: Rollout, *, actor: Actor, force: bool = False) -> None:
    versions.promote(_lock(rollout), actor=actor, version=rollout.version, force=force)


def roll_back(rollout: Rollout, *, actor: Actor, reason: str = "A person rolled it back.") -> None:
    versions.end_rollout(_lock(rollout), actor, reason=reason)


def compare_versions(rollout: Rollout) -> dict[str, Any]:
    """Compare the candidate with the baseline, over the rollout's runs that have concluded."""
    concluded = Run.objects.filter(CONCLUDED, loop__rollout_id=rollout.id)
    put_to_people = Q(Exists(Approval.objects.filter(tool_call=OuterRef("pk"))))
    put_to_people |= Q(tool_name=ASK_USER, status=CallStatus.SUCCEEDED)
    asked = ToolCall.objects.filter(put_to_people, run=OuterRef("pk")).values("run").annotate(count=Count("id"))
    rows = concluded.values("agent_version__version").annotate(
        runs=Count("id"),
        succeeded=Count("id", filter=SUCCEEDED),
        mean_steps=Avg("steps"),
        cost=Avg("loop__cost_usd"),
        unpriced=Count("id", filter=Q(loop__unpriced_steps__gt=0)),
        hand_offs=Sum(Subquery(asked.values("count")), default=0) + Count("id", filter=Q(status=RunStatus.NEEDS_HUMAN)),
    )
    by_version = {row["agent_version__version"]: row for row in rows}
    return {
        "candidate": _summarise(rollout.version, by_version.get(rollout.version), rollout.refused_runs),
        "baseline": _summarise(rollout.baseline, by_version.get(rollout.baseline), 0),
    }


def is_clearly_worse(succeeded: int, runs: int, other_succeeded: int, other_runs: int) -> bool:
    if min(runs, other_runs) < MIN_RUNS or succeeded / runs > other_succeeded / other_runs - MIN_GAP:
        return False
    return statistics.compute_p_value(succeeded, runs, other_succeeded, other_runs) < SIGNIFICANCE_LEVEL


def roll_back_worse_candidates() -> None:
    with system_scope():
        found = list(Rollout.objects.filter(ended_at=None, auto_rollback=True))
    for rollout in found:
        with suppress(Conflict), tenant_scope(rollout.tenant_id):
            counts = [side[name] for side in compare_versions(rollout).values() for name in ("succeeded", "runs")]
            if is_clearly_worse(*counts):
                reason = "The candidate was clearly worse: {} of {} runs succeeded, against {} of {}.".format(*counts)
                roll_back(rollout, actor=SYSTEM, reason=reason)


def _summarise(version: int, row: Any, refused: int) -> dict[str, Any]:
    if not row:
        means = dict.fromkeys(["steps", "cost_usd", "hand_offs"])
        return {"version": version, **statistics.summarise_rate(0, refused), **means}
    return {
        "version": version,
        **statistics.summarise_rate(row["succeeded"], row["runs"] + refused),
        "steps": round(row["mean_steps"], 2),
        "cost_usd": None if row["unpriced"] else as_dollars(round(Decimal(row["cost"]), 9)),
        "hand_offs": round(row["hand_offs"] / row["runs"], 2),
    }


def _lock(rollout: Rollout) -> Agent:
    (agent := rollout.agent).lock()
    rollout.refresh_from_db()
    if rollout.ended_at:
        raise Conflict("ended", f"This rollout has ended: it is {rollout.status}.")
    return agent
