"""Adds up what a run and its descendants have used. `max_cost_usd` and `max_total_tokens` bound their sum."""

from dataclasses import dataclass
from decimal import Decimal

from retinue.agents.limits import Limits
from retinue.runs import run_tree
from retinue.runs.models import Run, Spend, TokenCounts


@dataclass(frozen=True)
class TreeUsage:
    """One run's limits, and what that run and its descendants have used or reserved."""

    owner_label: str  # Words that name the run in an error message.
    limits: Limits
    tokens: int
    cost_usd: Decimal
    reserved_tokens: int = 0
    reserved_usd: Decimal = Decimal(0)


def list_limits_over(run: Run) -> list[Limits]:
    """Return the limits of the run and of each of its ancestors."""
    ancestors = Run.objects.filter(pk__in=run.ancestors).select_related("agent") if run.ancestors else ()
    return [run.limits, *(ancestor.limits for ancestor in ancestors)]


def lock_tree_usage(run: Run) -> list[TreeUsage]:
    """Return the usage under the run and under each ancestor, and keep others from reserving. Raises LockTimeout."""
    if not run.is_in_tree:
        return [TreeUsage("", run.limits, run.loop.total_tokens, run.loop.cost_usd)]
    run_tree.lock_tree(run)
    others = run_tree.find_tree(run).exclude(pk=run.pk)
    # Reservations are read first. A model call that is settled in between then counts twice, rather than not at all.
    reserved = list(Spend.objects.filter(run__in=others, is_reserved=True))
    figures = [f"loop__{name}" for name in ("cost_usd", *(field.name for field in TokenCounts._meta.fields))]
    needed = ("agent", "ancestors", "lowered_limits", "resumed_limits", *figures)
    members = [run, *others.select_related("agent", "loop").only(*needed)]
    return [_add_up(head, members, reserved) for head in members if head is run or head.id in run.ancestors]


def _add_up(head: Run, members: list[Run], reserved: list[Spend]) -> TreeUsage:
    under = {member.id: member.loop for member in members if member is head or head.id in member.ancestors}
    theirs = [spend for spend in reserved if spend.run_id in under]
    return TreeUsage(
        f" of {head.id} and the runs that it started" if len(under) > 1 else "",
        head.limits,
        sum(loop.total_tokens for loop in under.values()),
        sum((loop.cost_usd for loop in under.values()), Decimal(0)),
        sum(spend.total_tokens for spend in theirs),
        sum((spend.cost_usd or Decimal(0) for spend in theirs), Decimal(0)),
    )
