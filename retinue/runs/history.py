"""Finds the earlier calls with the same tool and arguments in a run's tree, thread and forks.

Other runs count because an agent could otherwise escape a call's history by starting a new run.
"""

from dataclasses import dataclass
from enum import Enum, auto

from django.db.models import Exists, OuterRef

from retinue.core import locks
from retinue.gate.effects import Effects
from retinue.runs import run_tree, store
from retinue.runs.models import CallStatus, Run, ToolCall


class Relation(Enum):
    """How an earlier call's run is related to the run that is making the same call again."""

    OWN = auto()
    SAME_TREE = auto()
    SAME_THREAD = auto()
    OTHER_FORK = auto()


@dataclass(frozen=True)
class IdenticalCall:
    call: ToolCall
    relation: Relation
    is_undone: bool = False
    is_same_occasion: bool = True  # False if the two calls come from different firings of a schedule.

    @property
    def may_be_in_effect(self) -> bool:
        return self.call.may_have_happened and not self.is_undone


_UNDONE = Exists(ToolCall.objects.filter(undoes=OuterRef("pk"), status=CallStatus.SUCCEEDED))
_FIELDS = (
    *("status", "step", "attempts", "started_at", "rules", "resolved_by_id", "conflict", "may_have_executed"),
    *("run__root_id", "run__ancestors", "run__branch_id", "run__root__branch_id"),
)


def find_identical_calls(run: Run, call: ToolCall, effects: Effects) -> list[IdenticalCall]:
    """Return the calls that are identical to `call`. Raises LockTimeout if a related run is making the same write."""
    root = run.root or run
    if not (root.origin_id or run.is_in_tree or store.may_be_repeated_in_run(call)):
        return []  # The usual case, which costs no query.
    if effects.writes and (root.origin_id or run.is_in_tree):
        with locks.lock_timeout():  # Without the lock, two runs could each miss the other's call.
            locks.lock_name(f"{call.fingerprint} in {root.origin_id or root.id}")
    if root.origin_id:
        calls = ToolCall.objects.filter(run__in=run_tree.find_trees(Run.objects.filter(origin_id=root.origin_id)))
    else:
        calls = run_tree.find_calls_in_tree(run)
    calls = calls.filter(fingerprint=call.fingerprint, companion_of=None).exclude(pk=call.pk)
    if not effects.writes:
        calls = calls.exclude(status=CallStatus.SUCCEEDED)
    found = list(calls.select_related("run__root").only(*_FIELDS).annotate(is_undone=_UNDONE).order_by("id"))
    # A schedule that an agent made keeps all its runs in one tree, but each firing is a new occasion.
    scheduled = run_tree.find_subtree(root).filter(root__isnull=False, schedule_id__isnull=False)
    firings = set(scheduled.values_list("id", flat=True)) if any(one.run_id != run.id for one in found) else set()
    ours, *theirs = (firings & {*one.ancestors, one.id} for one in (run, *(other.run for other in found)))
    return [
        IdenticalCall(other, _find_relation(run, other.run), other.is_undone, is_same_occasion=firing == ours)
        for other, firing in zip(found, theirs, strict=True)
    ]


def _find_relation(run: Run, other: Run) -> Relation:
    if other.tree_id == run.tree_id:
        return Relation.OWN if other.id == run.id else Relation.SAME_TREE
    is_same_branch = (other.root or other).branch_id == (run.root or run).branch_id
    return Relation.SAME_THREAD if is_same_branch else Relation.OTHER_FORK
