"""Runs that agents start. Each inherits from the run that started it, and can do no more than that one could."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.db.models import Q, QuerySet

from retinue.agents.limits import Limits
from retinue.agents.models import Agent
from retinue.core import locks
from retinue.core.errors import Conflict
from retinue.runs.locking import locked_run
from retinue.runs.models import ENDED, Run, RunRole, RunStatus, Spend, TokenCounts

MAX_GENERATIONS = 5
# By role. Those of a planner or an evaluator are bounded by its questions and rounds.
MAX_RUNS = {None: 100, RunRole.VERIFIER: 1000}

# These count what a run and all that it leads to use together. The other limits hold for each by itself.
_SHARED_LIMITS = ("max_cost_usd", "max_total_tokens")


@dataclass(frozen=True)
class Allowance:
    """One run's limits, and what it and its descendants have used of them or hold."""

    whose: str
    limits: Limits
    tokens: int
    cost_usd: Decimal
    held_tokens: int = 0
    held_usd: Decimal = Decimal(0)


def children_of(run: Run, **narrowed: Any) -> list[str]:
    if not run.has_children:
        return []
    children = Run.objects.filter(root_id=_root_of(run), ancestors=[*run.ancestors, run.id], **narrowed)
    return list(children.order_by("id").values_list("id", flat=True))


def with_descendants(run: Run) -> QuerySet[Run]:
    return Run.objects.filter(Q(pk=run.pk) | Q(root_id=_root_of(run), ancestors__contains=[run.id]))


def families_of(heads: QuerySet[Run]) -> QuerySet[Run]:
    return Run.objects.filter(Q(pk__in=heads.values("id")) | Q(root__in=heads.values("id")))


def calls_in(run: Run) -> Q:
    """Those of its whole family, or an agent could be rid of a call's history by starting another run."""
    if not (run.root_id or run.has_children):
        return Q(run=run)
    return Q(run__in=_members(_root_of(run)))


def inheritance(
    parent: Run, agent: Agent, *, may_have_completed: bool = False, role: RunRole | None = None
) -> dict[str, Any]:
    """The fields of a run that `parent` starts. Hold the parent's lock. Raises Busy."""
    # A schedule outlasts the run that made it, and a trial is scored once it is over.
    if parent.erased_at or (
        parent.status in ENDED and not (may_have_completed and parent.status == RunStatus.COMPLETED)
    ):
        raise Conflict("run_ended", "The run that would start it has ended.")
    if len(parent.ancestors) >= MAX_GENERATIONS:
        raise Conflict("too_deep", f"Runs can start runs only {MAX_GENERATIONS} levels deep.")
    root_id = _lock_family(parent)
    if role in MAX_RUNS and Run.objects.filter(root_id=root_id, role=role).count() >= MAX_RUNS[role]:
        raise Conflict("too_many_runs", f"One run can lead to at most {MAX_RUNS[role]} others.")
    parent.has_children = True
    ancestors = [*parent.ancestors, parent.id]
    their_agents = Run.objects.filter(pk__in=ancestors).order_by("id").values_list("agent_id", flat=True)
    return {
        "root_id": root_id,
        "ancestors": ancestors,
        "lender_ids": [agent_id for agent_id in dict.fromkeys(their_agents) if agent_id != agent.id],
        "lowered_limits": {name: limit for name, limit in parent.limits.items() if name not in _SHARED_LIMITS},
        **{name: getattr(parent, name) for name in ("context", "started_by_id", "on_behalf_of_id", "involved")},
        # An agent that was checked further up binds again the runs that it starts itself.
        "independent_of": [agent_id for agent_id in parent.independent_of if agent_id != parent.agent_id],
        **{name: getattr(parent, name) for name in ("eval_run_id", "script", "phase", "sprint", "round")},
    }


def first_agent_of(run: Run) -> Agent:
    if not run.lender_ids:
        return run.agent
    if run.undoes:
        return first_agent_of(run.undoes)
    return Run.objects.select_related("agent").only("agent").get(pk=_root_of(run)).agent


def limits_over(run: Run) -> list[Limits]:
    """Its own, and those of its ancestors."""
    ancestors = Run.objects.filter(pk__in=run.ancestors).select_related("agent") if run.ancestors else ()
    return [run.limits, *(ancestor.limits for ancestor in ancestors)]


def lock_allowances(run: Run) -> list[Allowance]:
    """Until the transaction ends, no other run of its family can reserve. Raises Busy."""
    if not (run.root_id or run.has_children):
        return [Allowance("", run.limits, run.total_tokens, run.cost_usd)]
    others = _members(_lock_family(run)).exclude(pk=run.pk)
    # What is held is read first. A call that is settled in between then counts twice, rather than not at all.
    held = list(Spend.objects.filter(run__in=others, is_held=True))
    figures = [field.name for field in TokenCounts._meta.fields]
    needed = ("agent", "ancestors", "lowered_limits", "resumed_limits", "cost_usd", *figures)
    members = [run, *others.select_related("agent").only(*needed)]
    return [_allowance(head, members, held) for head in members if head is run or head.id in run.ancestors]


def _root_of(run: Run) -> str:
    return run.root_id or run.id


def _lock_family(run: Run) -> str:
    """Gives the id of its root. Raises Busy: the lock's holder may be waiting for this run, to cancel it."""
    with locks.briefly():
        locks.lock_name(_root_of(run))
    return _root_of(run)


def _members(root_id: str) -> QuerySet[Run]:
    return Run.objects.filter(Q(pk=root_id) | Q(root_id=root_id))


def _allowance(head: Run, members: list[Run], held: list[Spend]) -> Allowance:
    under = {member.id: member for member in members if member is head or head.id in member.ancestors}
    theirs = [spend for spend in held if spend.run_id in under]
    return Allowance(
        f" of {head.id} and the runs that it started" if len(under) > 1 else "",
        head.limits,
        sum(member.total_tokens for member in under.values()),
        sum((member.cost_usd for member in under.values()), Decimal(0)),
        sum(spend.total_tokens for spend in theirs),
        sum((spend.cost_usd or Decimal(0) for spend in theirs), Decimal(0)),
    )


def involve(run: Run, member_ids: Sequence[str]) -> None:
    """Whoever steers a run is no longer an independent reviewer of it, or of those that it has led to."""
    run.involved = sorted({*run.involved, *member_ids})
    for child_id in children_of(run):
        with locked_run(child_id) as child:
            involve(child, member_ids)
