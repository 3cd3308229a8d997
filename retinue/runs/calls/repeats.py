"""Finds earlier calls with the same tool and arguments, and gives the rules that they add to a call's verdict.

Runs are *related* if they belong to one thread or one tree of runs. A write that a related run has already made needs
a review. So does a write whose outcome is unknown in any run of the tenant.
"""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import Exists, OuterRef, Q, TextField, Value
from django.db.models.functions import Coalesce, JSONObject, Now

from retinue.agents.rules import Gate, Rule
from retinue.core import locks
from retinue.core.compiled import Compiled
from retinue.core.fields import IdField
from retinue.runs import family
from retinue.runs.builtins import catalog
from retinue.runs.models import CallStatus, Run, ToolCall
from retinue.tools.models import Effects

LISTED_FOR = timedelta(days=30)
MAX_LISTED = 20

ALREADY_HAPPENED = Rule("already_happened", Gate.DENY, "A late answer shows that it took effect.")
_ALREADY_REJECTED = Rule("already_rejected", Gate.DENY, "A person has rejected this very call.")
_SETTLED_BY_A_PERSON = Rule("repeat_of_unknown", Gate.REVIEW, "It repeats a call whose outcome a person had to settle.")
_UNKNOWN_IN_RELATED_RUN = Rule(
    "repeat_of_unknown", Gate.DENY, "A related run has made this very call, and it may have taken effect."
)
_MADE_IN_A_FORK = Rule(
    "repeat_in_fork", Gate.REVIEW, "A fork of this run, or the run that it forks, has made or asked for this very call."
)
_SENT_IN_A_FORK = Rule(
    "repeat_in_fork", Gate.DENY, "A fork of this run, or the run that it forks, has sent this very call meanwhile."
)
_REPEAT = "The same call has already been made or asked for. Sending this one too would repeat its effect."
_REPEAT_OF_ERROR = "The same call has already ended in an error, and may have taken effect."
_REPEAT_OF_UNKNOWN = "Another run has made the same call, and nobody knows yet whether that call took effect."

_UNDONE = Exists(ToolCall.objects.filter(undoes=OuterRef("pk"), status=CallStatus.SUCCEEDED))
_FIELDS = (
    *("status", "step", "attempts", "started_at", "rules", "resolved_by_id", "conflict", "may_have_executed"),
    *("run__root_id", "run__ancestors", "run__branch_id", "run__root__branch_id"),
)
_IN_ONE_RUN = Compiled(
    lambda run, fingerprint: ToolCall.objects.filter(run=run, fingerprint=fingerprint).only("id")[:2],
    IdField("run"),
    TextField(),
)
_UNKNOWN = Compiled(
    lambda fingerprint: (
        ToolCall.objects.filter(status=CallStatus.OUTCOME_UNKNOWN, fingerprint=fingerprint, run__eval_run_id=None)
        .only("id")
        .order_by("id")
    ),
    TextField(),
)


def rules_for(run: Run, call: ToolCall, effects: Effects) -> Iterator[Rule]:
    """Raises Busy if a related run is judging the same write just now."""
    if call.undoes_id:  # Each try at an undo is a run of its own. To undo two identical calls is no repeat.
        identical = list(ToolCall.objects.filter(undoes_id=call.undoes_id).exclude(pk=call.pk))
    else:
        identical = _find_in_related_runs(run, call, effects)
    yield from _rules_from_decisions(run, call, identical)
    if not effects.writes or call.may_have_executed or call.in_doubt or catalog.operation_of(call.tool_version):
        return
    yield from _rules_from_other_branches(run, call, identical)
    if effects.repeatable:
        return
    if not _is_harmless_twice(call, effects) and (made := _find_made(run, call, identical)):
        reason = _REPEAT_OF_ERROR if all(other.status == CallStatus.FAILED for other in made) else _REPEAT
        yield _ask_about("repeat", reason, made)
    if not run.eval_run_id and (unknown := _UNKNOWN(call.fingerprint)):
        yield _ask_about("repeat_of_unknown", _REPEAT_OF_UNKNOWN, unknown)


def calls_named_in(rules: Sequence[dict[str, Any]]) -> set[str]:
    """The earlier calls that these stored rules tell a reviewer about."""
    return {call_id for rule in rules for call_id in rule.get("tool_calls", ())}


def list_for(path: str = "") -> ArraySubquery:
    """An annotation with the identical calls that came before the call at `path`, such as `tool_call__`."""

    def its(field: str) -> OuterRef:
        return OuterRef(f"{path}{field}")

    # A call that was asked for later still came first if it was sent first.
    came_first = Q(pk__lt=its("id")) | Q(started_at__lt=Coalesce(its("started_at"), its("settled_at"), Now()))
    no_trial = Value("evrun_" + "0" * 32, IdField("evrun"))
    identical = ToolCall.objects.alias(trial=Coalesce("run__eval_run_id", no_trial)).filter(
        came_first,
        fingerprint=its("fingerprint"),
        created_at__gte=its("created_at") - LISTED_FOR,
        companion_of=None,
        tool__isnull=False,
        run__erased_at=None,
        trial=Coalesce(its("run__eval_run_id"), no_trial),
    )
    shown = JSONObject(tool_call="id", run="run_id", status="status", created_at="created_at")
    return ArraySubquery(identical.order_by("-created_at").values(json=shown)[:MAX_LISTED])


def _is_harmless_twice(call: ToolCall, effects: Effects) -> bool:
    """A POST is idempotent only under one key, and a new call has a new key. That matters if it cannot be reversed."""
    assert call.tool_version
    depends_on_key = (call.tool_version.http or {}).get("method") == "POST"
    return effects.idempotent and (effects.reversible or not depends_on_key)


def _ask_about(kind: str, reason: str, calls: Sequence[ToolCall]) -> Rule:
    return Rule(kind, Gate.REVIEW, reason, {"tool_calls": [call.id for call in calls[-MAX_LISTED:]]})


def _find_in_related_runs(run: Run, call: ToolCall, effects: Effects) -> list[ToolCall]:
    head = _head_of(run)
    if not (head.origin_id or run.root_id or run.has_children or _IN_ONE_RUN(run.id, call.fingerprint)[1:]):
        return []  # The usual case, at little cost.
    if head.origin_id:
        runs = Q(run__in=family.families_of(Run.objects.filter(origin_id=head.origin_id)))
    else:
        runs = family.calls_in(run)
    if effects.writes and (head.origin_id or run.root_id or run.has_children):
        with locks.briefly():  # Or two runs could each miss the other's call.
            locks.lock_name(f"{call.fingerprint} in {head.origin_id or head.id}")
    identical = ToolCall.objects.filter(runs, fingerprint=call.fingerprint, companion_of=None).exclude(pk=call.pk)
    if not effects.writes:
        identical = identical.exclude(status=CallStatus.SUCCEEDED)
    return list(identical.select_related("run__root").only(*_FIELDS).annotate(is_undone=_UNDONE).order_by("id"))


def _head_of(run: Run) -> Run:
    """The first run of its tree, which is the one that belongs to a thread or a fork."""
    return run.root or run


def _rules_from_decisions(run: Run, call: ToolCall, identical: Sequence[ToolCall]) -> Iterator[Rule]:
    """What people have said of the same call holds throughout a tree of runs."""
    for other in identical:
        if other.status == CallStatus.SUCCEEDED or not (call.undoes_id or _head_of(other.run).id == _head_of(run).id):
            continue
        is_in_another_run = other.run_id != run.id and not call.undoes_id
        # An identical call in the same turn has an approval of its own.
        if other.status == CallStatus.REJECTED and (other.step < call.step or is_in_another_run):
            yield _ALREADY_REJECTED
        elif other.status == CallStatus.OUTCOME_UNKNOWN and is_in_another_run:
            yield _UNKNOWN_IN_RELATED_RUN
        elif other.conflict:
            yield ALREADY_HAPPENED
        elif other.resolved_by_id:
            yield _SETTLED_BY_A_PERSON


def _rules_from_other_branches(run: Run, call: ToolCall, identical: Sequence[ToolCall]) -> Iterator[Rule]:
    """A fork only replays its original, so even a `repeatable` write is not made in both unasked."""
    head = _head_of(run)
    for other in identical:
        if call.undoes_id or _head_of(other.run).id == head.id or not _stands(other):
            continue
        if other.status in (CallStatus.OUTCOME_UNKNOWN, CallStatus.EXECUTING):
            yield _UNKNOWN_IN_RELATED_RUN
        elif _head_of(other.run).branch_id != head.branch_id:
            # Whoever was asked about this one before the other went out has not agreed to both.
            yield _SENT_IN_A_FORK if other.started_at and other.started_at > call.created_at else _MADE_IN_A_FORK


def _stands(call: ToolCall) -> bool:
    return call.may_have_happened and not getattr(call, "is_undone", False)


def _find_made(run: Run, call: ToolCall, identical: Sequence[ToolCall]) -> list[ToolCall]:
    """The identical calls whose effect this call would repeat."""
    made = [
        other
        for other in identical
        if _stands(other)
        and (other.attempts or other.id < call.id)
        and call.id not in calls_named_in(other.rules)  # Its reviewer knew of this call, and agreed to both.
    ]
    if call.undoes_id or all(other.run_id == run.id for other in made):
        return made
    # Each time that a schedule fires is a new occasion, though an agent's schedule keeps all its runs in one tree.
    scheduled = family.with_descendants(_head_of(run)).filter(root__isnull=False, schedule_id__isnull=False)
    firings = set(scheduled.values_list("id", flat=True))

    def firings_behind(one: Run) -> set[str]:
        return firings & {*one.ancestors, one.id}

    ours = firings_behind(run)
    return [other for other in made if firings_behind(other.run) == ours]
