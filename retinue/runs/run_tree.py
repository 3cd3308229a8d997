"""Queries over a run tree: a root run, the child runs that its agent started, their children, and so on."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Q, QuerySet

from retinue.agents.models import Agent
from retinue.core import locks
from retinue.runs.models import Run, ToolCall
from retinue.runs.store import lock_run


def list_children(run: Run, **filters: Any) -> list[str]:
    if not run.has_children:
        return []
    children = Run.objects.filter(root_id=run.tree_id, ancestors=[*run.ancestors, run.id], **filters)
    return list(children.order_by("id").values_list("id", flat=True))


def find_subtree(run: Run) -> QuerySet[Run]:
    """Return the run and its descendants."""
    return Run.objects.filter(Q(pk=run.pk) | Q(root_id=run.tree_id, ancestors__contains=[run.id]))


def find_tree(run: Run) -> QuerySet[Run]:
    return Run.objects.filter(Q(pk=run.tree_id) | Q(root_id=run.tree_id))


def find_trees(roots: QuerySet[Run]) -> QuerySet[Run]:
    return Run.objects.filter(Q(pk__in=roots.values("id")) | Q(root__in=roots.values("id")))


def find_calls_in_tree(run: Run) -> QuerySet[ToolCall]:
    return ToolCall.objects.filter(Q(run__in=find_tree(run)) if run.is_in_tree else Q(run=run))


def find_root_agent(run: Run) -> Agent:
    """Return the agent that began the work. For an undo, that is the root agent of the run being undone."""
    if not run.delegator_ids:
        return run.agent
    if run.undoes:
        return find_root_agent(run.undoes)
    return Run.objects.select_related("agent").only("agent").get(pk=run.tree_id).agent


def lock_tree(run: Run) -> None:
    """Lock the whole tree. Raises LockTimeout, since the lock's owner may itself be waiting to cancel this run."""
    with locks.lock_timeout():
        locks.lock_name(run.tree_id)


def add_involved(run: Run, member_ids: Sequence[str]) -> None:
    """Note that these members have steered the run, so they are no longer independent reviewers of its subtree."""
    run.involved = sorted({*run.involved, *member_ids})
    for child_id in list_children(run):
        with lock_run(child_id) as child:
            add_involved(child, member_ids)
