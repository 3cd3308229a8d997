"""Lists everything that waits for a person. The inbox has no table: it is read from approvals, runs and calls."""

import heapq
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db.models import (
    Case,
    DateTimeField,
    Exists,
    ExpressionWrapper,
    F,
    Func,
    OuterRef,
    Q,
    QuerySet,
    TextField,
    Value,
    When,
)
from django.db.models.functions import Coalesce

from retinue.approvals import access, queue
from retinue.approvals.models import Approval, ApprovalStatus
from retinue.audit.models import Event
from retinue.calls import ledger
from retinue.calls.call_facts import summarise_call
from retinue.core.actors import ANY_REVIEWER, Actor, Role, get_role_group
from retinue.core.errors import Conflict, Forbidden, NotFound
from retinue.core.fields import IdField
from retinue.core.ids import strip_prefix
from retinue.core.scope import database_now
from retinue.engine import lifecycle, queueing
from retinue.engine.lifecycle import check_still_waiting
from retinue.loop import takeovers
from retinue.platform.models import Member
from retinue.run_api import claims, services
from retinue.run_api.access import find_visible_calls, find_visible_runs
from retinue.runs.models import BATCH_BUDGET, ENDED, CallStatus, Run, RunKind, RunStatus, ToolCall
from retinue.runs.store import lock_run

SHARED_KINDS = APPROVAL, ESCALATION, OUTCOME_UNKNOWN, QUESTION = "approval", "escalation", "outcome_unknown", "question"
NOT_DONE = "not_done"  # Only the call's approvers see this kind.
KINDS = (*SHARED_KINDS, NOT_DONE)

_TAKEN_OVER = "A person has taken over this call, so it was not run. Do not repeat it."


@dataclass(frozen=True)
class Item:
    id: str  # The id of the approval, the run or the call.
    kind: str
    groups: list[str]
    due_at: datetime
    since: datetime
    summary: str
    run: Run
    tool_call: ToolCall | None = None
    approval: Approval | None = None

    @property
    def group(self) -> str:
        return self.groups[0]

    @property
    def claimant(self) -> Member | None:
        if self.approval:
            return self.approval.claimed_by if self.approval.claimant_id else None
        return claims.find_claimant(self.tool_call or self.run)

    @property
    def claimed_until(self) -> datetime | None:
        return self.approval.claimed_until if self.approval and self.approval.claimant_id else None

    @property
    def sort_key(self) -> tuple[datetime, str]:
        return self.due_at, strip_prefix(self.id)


def list_items(
    actor: Actor,
    *,
    limit: int,
    after: tuple[datetime, Any] | None = None,
    kinds: Collection[str] = KINDS,
    narrow: Callable[[QuerySet[Any]], QuerySet[Any]] = lambda rows: rows,
) -> list[Item]:
    """Return inbox items, the most urgent first. `narrow` can filter by `id` and by the `item_*` annotations."""
    later = Q(item_due_at__gt=after[0]) | Q(item_due_at=after[0], pk__gt=after[1]) if after else Q()
    found = [
        map(as_item, narrow(rows(actor)).filter(later).order_by("item_due_at", "pk")[:limit])
        for kind, (rows, as_item) in _SOURCES.items()
        if kind in kinds
    ]
    return list(islice(heapq.merge(*found, key=lambda item: item.sort_key), limit))


def count_items(actor: Actor, *, kinds: Collection[str], narrow: Callable[[QuerySet[Any]], QuerySet[Any]]) -> int:
    first, *others = (narrow(_SOURCES[kind][0](actor)).values("pk") for kind in kinds)
    return (first.union(*others, all=True) if others else first).count()


def find_item(actor: Actor, item_id: str) -> Item | None:
    return next(iter(list_items(actor, limit=1, narrow=lambda rows: rows.filter(pk=item_id))), None)


def get_item(actor: Actor, item_id: str) -> Item:
    if (item := find_item(actor, item_id)) and item.kind in SHARED_KINDS:
        return item
    known = (access.find_visible_approvals(actor), find_visible_runs(actor), find_visible_calls(actor))
    if any(rows.filter(pk=item_id).exists() for rows in known):
        raise Conflict("not_waiting", "This item is not in the inbox. Someone may have just handled it.")
    raise NotFound("inbox item")


def close_item(item: Item, *, actor: Actor, note: str, if_waiting_since: datetime | None = None) -> Item:
    """End an item's run, because a person has taken over. An unknown outcome stays unknown until it is resolved.

    In a session, whose calls are independent, only the item's call ends.
    """
    with lock_run(item.run.id) as run:
        item = get_item(actor, item.id)
        check_still_waiting(item.since, if_waiting_since)
        if actor.roles.isdisjoint({Role.REVIEWER, Role.INTEGRATOR}) and not run.loop.missing_access:
            raise Forbidden(
                "wrong_role", "An admin can close only a request for a grant. Ask a reviewer or an integrator."
            )
        if item.kind == OUTCOME_UNKNOWN and item.tool_call:
            if not (actor.is_person and Role.REVIEWER in actor.roles):
                raise Forbidden("wrong_role", "Only a person with the reviewer role can close an unknown outcome.")
            claims.check_may_act(item.tool_call, actor)
            ledger.save(item.tool_call, handled_at=database_now())
            ledger.record_event(item.tool_call, "handled", {"note": note}, actor=actor)
        if run.kind == RunKind.EXTERNAL and item.tool_call:
            if item.approval:
                queue.cancel_approvals(run, actor, tool_call=item.tool_call)
                ledger.record_event(item.tool_call, "handled", {"note": note}, actor=actor)
                ledger.settle(item.tool_call, CallStatus.REJECTED, _TAKEN_OVER, actor=actor)
                queueing.enqueue_if_waiting(run)
        elif run.status not in ENDED or item.kind == ESCALATION:
            services.close(run, actor=actor, note=note)
    return item


def _find_approvals(actor: Actor) -> QuerySet[Any]:
    pending = access.find_visible_approvals(actor).filter(status=ApprovalStatus.PENDING)
    pending = pending.select_related("run__agent", "run__loop", "tool_call")
    return _annotate(pending, run="run_id", agent="agent_id", groups=F("groups"), due_at=F("expires_at"))


def _find_stopped_runs(actor: Actor) -> QuerySet[Any]:
    is_stuck = Q(status=RunStatus.NEEDS_HUMAN) & ~Q(stop_reason=lifecycle.OUTCOME_UNKNOWN)
    stopped = find_visible_runs(actor).filter(is_stuck | Q(taken_over_at__isnull=False))
    # All of a batch's runs stop for the same budget and go on together, so the first stands for the rest.
    out_of_budget = Run.objects.filter(status=RunStatus.NEEDS_HUMAN, stop_reason=BATCH_BUDGET)
    earlier = out_of_budget.filter(batch_id=OuterRef("batch_id"), stopped_at__lt=OuterRef("stopped_at"))
    stopped = stopped.exclude(Q(stop_reason=BATCH_BUDGET, taken_over_at=None) & Exists(earlier))
    group = Case(
        When(loop__missing_access=None, then=_select_group("agent")),
        default=Value(get_role_group(Role.ADMIN), TextField()),
    )
    since = Case(When(status=RunStatus.NEEDS_HUMAN, then="stopped_at"), default="taken_over_at")
    stopped, due_at = stopped.select_related("agent", "loop").alias(since=since), _select_due_at("since", "agent")
    return _annotate(stopped, run="id", agent="agent_id", groups=_as_array(group), due_at=due_at)


def _find_unknown_outcomes(actor: Actor) -> QuerySet[Any]:
    unknown = find_visible_calls(actor).filter(
        status=CallStatus.OUTCOME_UNKNOWN, handled_at=None, run__eval_run_id=None
    )
    unknown = unknown.select_related("run__agent", "run__loop", "tool_version").prefetch_related("companion_rows")
    groups, due_at = _as_array(_select_group("run__agent")), _select_due_at("settled_at", "run__agent")
    return _annotate(unknown, run="run_id", agent="run__agent_id", groups=groups, due_at=due_at)


def _find_questions(actor: Actor) -> QuerySet[Any]:
    # A question is for the customer if a browser follows the run, or if the run's starter keeps a thread with someone.
    same_thread = Run.objects.filter(Q(pk=OuterRef(OuterRef("pk"))) | Q(thread=OuterRef(OuterRef("thread"))))
    is_followed = Exists(Event.objects.filter(run_id__in=same_thread.values("pk"), type="stream_token.issued"))
    is_in_chat = Q(thread__isnull=False, batch_id=None, trigger_id=None, schedule_id=None)
    asking = find_visible_runs(actor).filter(~is_followed, ~is_in_chat, status=RunStatus.WAITING_FOR_INPUT)
    asking = asking.select_related("agent", "loop")
    groups = _as_array(_select_group("agent"))
    return _annotate(asking, run="id", agent="agent_id", groups=groups, due_at=F("loop__question_expires_at"))


def _find_not_done(actor: Actor) -> QuerySet[Any]:
    unseen = access.find_unacknowledged(actor).select_related("run__agent", "run__loop", "tool_call")
    found = _annotate(unseen, run="run_id", agent="agent_id", groups=F("groups"), due_at=F("tool_call__settled_at"))
    return found.alias(item_assignee=Value(actor.id, IdField("mem"))) if actor.is_person else found


def _annotate(rows: QuerySet[Any], *, run: str, agent: str, groups: Any, due_at: Any) -> QuerySet[Any]:
    via, claimant = "" if run == "id" else "run__", "claimed_by" if rows.model is Approval else "assignee"
    rows = rows.select_related(claimant, f"{via}started_by", f"{via}on_behalf_of")
    assignee = Value(None, IdField("mem")) if rows.model is Approval else F("assignee_id")
    rows = rows.annotate(item_run=F(run), item_agent=F(agent), item_groups=groups, item_due_at=due_at)
    return rows.alias(item_assignee=assignee)  # type: ignore[no-any-return]


def _select_group(agent: str) -> Func:
    return Coalesce(f"{agent}__inbox_group", Value(ANY_REVIEWER, TextField()))


def _as_array(group: Any) -> Func:
    return Func(group, template="ARRAY[%(expressions)s]::text[]", output_field=ArrayField(TextField()))


def _select_due_at(since: str, agent: str) -> ExpressionWrapper[Any]:
    return ExpressionWrapper(F(since) + F(f"{agent}__inbox_due_seconds") * timedelta(seconds=1), DateTimeField())


def _as_item(row: Any, kind: str, since: datetime, summary: str, run: Run, **related: Any) -> Item:
    return Item(row.id, kind, row.item_groups, row.item_due_at, since, summary, run, **related)


def _as_approval_item(row: Any) -> Item:
    return _as_item(row, APPROVAL, row.created_at, row.summary, row.run, tool_call=row.tool_call, approval=row)


def _as_not_done_item(row: Any) -> Item:
    summary = summarise_call(row.run, row.tool_call)  # A reviewer may have edited the call since `row.summary`.
    return _as_item(row, NOT_DONE, row.item_due_at, summary, row.run, tool_call=row.tool_call, approval=row)


def _as_run_item(row: Any) -> Item:
    summary = row.stop_detail if row.status == RunStatus.NEEDS_HUMAN else takeovers.DETAIL
    return _as_item(row, ESCALATION, row.waiting_since, summary or "", row)


def _as_question_item(row: Any) -> Item:
    return _as_item(row, QUESTION, row.loop.asked_at, row.loop.question, row)


def _as_call_item(row: Any) -> Item:
    return _as_item(row, OUTCOME_UNKNOWN, row.settled_at, summarise_call(row.run, row), row.run, tool_call=row)


# For each kind, what finds its rows and what makes an item of one.
_SOURCES = {
    APPROVAL: (_find_approvals, _as_approval_item),
    ESCALATION: (_find_stopped_runs, _as_run_item),
    OUTCOME_UNKNOWN: (_find_unknown_outcomes, _as_call_item),
    QUESTION: (_find_questions, _as_question_item),
    NOT_DONE: (_find_not_done, _as_not_done_item),
}
