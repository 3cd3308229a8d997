"""Everything that waits for a person. It is read from approvals, runs and calls, so it cannot disagree with them."""

import heapq
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db.models import Case, DateTimeField, ExpressionWrapper, F, Func, Q, QuerySet, TextField, Value, When
from django.db.models.functions import Coalesce

from retinue.approvals import access
from retinue.approvals.models import Approval, ApprovalStatus
from retinue.calls import ledger
from retinue.calls.call_facts import summarise_call
from retinue.core.actors import ANY_REVIEWER, Actor, Role, group_of
from retinue.core.errors import Conflict, Forbidden, NotFound
from retinue.core.ids import hex_of
from retinue.core.scope import database_now
from retinue.engine import lifecycle
from retinue.engine.lifecycle import check_still_waiting
from retinue.run_api.access import calls_visible_to, runs_visible_to
from retinue.runs.models import ENDED, CallStatus, Run, RunStatus, ToolCall
from retinue.runs.store import lock_run

APPROVAL, ESCALATION, OUTCOME_UNKNOWN, QUESTION = KINDS = ("approval", "escalation", "outcome_unknown", "question")


@dataclass(frozen=True)
class Item:
    id: str  # Of the approval, the run or the call.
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
    def place(self) -> tuple[datetime, str]:
        return self.due_at, hex_of(self.id)


def items(
    actor: Actor,
    *,
    limit: int,
    after: tuple[datetime, Any] | None = None,
    kinds: Collection[str] = KINDS,
    narrow: Callable[[QuerySet[Any]], QuerySet[Any]] = lambda rows: rows,
) -> list[Item]:
    """The most urgent first. `narrow` can filter by `id`, `its_run`, `its_agent`, `its_groups` and `its_due_at`."""
    later = Q(its_due_at__gt=after[0]) | Q(its_due_at=after[0], pk__gt=after[1]) if after else Q()
    sources = {
        APPROVAL: (_approvals, _approval_item),
        ESCALATION: (_stopped_runs, _run_item),
        OUTCOME_UNKNOWN: (_unknown_outcomes, _call_item),
        QUESTION: (_questions, _question_item),
    }
    found = [
        map(as_item, narrow(rows(actor)).filter(later).order_by("its_due_at", "pk")[:limit])
        for kind, (rows, as_item) in sources.items()
        if kind in kinds
    ]
    return list(islice(heapq.merge(*found, key=lambda item: item.place), limit))


def find_item(actor: Actor, item_id: str) -> Item | None:
    return next(iter(items(actor, limit=1, narrow=lambda rows: rows.filter(pk=item_id))), None)


def item_or_refusal(actor: Actor, item_id: str) -> Item:
    if item := find_item(actor, item_id):
        return item
    known = (access.approvals_visible_to(actor), runs_visible_to(actor), calls_visible_to(actor))
    if any(rows.filter(pk=item_id).exists() for rows in known):
        raise Conflict("not_waiting", "This is not in the inbox. It may have just been dealt with.")
    raise NotFound("inbox item")


def close_item(item: Item, *, actor: Actor, note: str, if_waiting_since: datetime | None = None) -> Item:
    """A person has taken over, and the run ends. An unknown outcome stays unknown until it is resolved."""
    with lock_run(item.run.id) as run:
        item = item_or_refusal(actor, item.id)
        check_still_waiting(item.since, if_waiting_since)
        if actor.roles.isdisjoint({Role.REVIEWER, Role.INTEGRATOR}) and not run.loop.missing_access:
            raise Forbidden(
                "wrong_role", "An admin can close only a request for a grant. Ask a reviewer or an integrator."
            )
        if item.kind == OUTCOME_UNKNOWN and item.tool_call:
            if not (actor.is_person and Role.REVIEWER in actor.roles):
                raise Forbidden("wrong_role", "Only a person with the reviewer role can close an unknown outcome.")
            ledger.save(item.tool_call, handled_at=database_now())
            ledger.record(item.tool_call, "handled", {"note": note}, actor=actor)
        if run.status not in ENDED:
            lifecycle.stop(run, RunStatus.CANCELLED, lifecycle.HANDLED, note, actor=actor)
    return item


def _approvals(actor: Actor) -> QuerySet[Any]:
    pending = access.approvals_visible_to(actor).filter(status=ApprovalStatus.PENDING)
    return pending.select_related("run__agent", "tool_call").annotate(
        its_run=F("run_id"), its_agent=F("agent_id"), its_groups=F("groups"), its_due_at=F("expires_at")
    )


def _stopped_runs(actor: Actor) -> QuerySet[Any]:
    stopped = runs_visible_to(actor).filter(status=RunStatus.NEEDS_HUMAN).exclude(stop_reason=lifecycle.OUTCOME_UNKNOWN)
    group = Case(
        When(loop__missing_access=None, then=_group_of("agent")), default=Value(group_of(Role.ADMIN), TextField())
    )
    return stopped.select_related("agent", "loop").annotate(
        its_run=F("id"), its_agent=F("agent_id"), its_groups=_list_of(group), its_due_at=_due("stopped_at", "agent")
    )


def _unknown_outcomes(actor: Actor) -> QuerySet[Any]:
    unknown = calls_visible_to(actor).filter(status=CallStatus.OUTCOME_UNKNOWN, handled_at=None, run__eval_run_id=None)
    return (
        unknown.select_related("run__agent", "tool_version")
        .prefetch_related("companion_rows")
        .annotate(
            its_run=F("run_id"),
            its_agent=F("run__agent_id"),
            its_groups=_list_of(_group_of("run__agent")),
            its_due_at=_due("settled_at", "run__agent"),
        )
    )


def _questions(actor: Actor) -> QuerySet[Any]:
    asking = runs_visible_to(actor).filter(status=RunStatus.WAITING_FOR_INPUT).select_related("agent", "loop")
    return asking.annotate(
        its_run=F("id"),
        its_agent=F("agent_id"),
        its_groups=_list_of(_group_of("agent")),
        its_due_at=F("loop__question_expires_at"),
    )


def _group_of(agent: str) -> Func:
    return Coalesce(f"{agent}__inbox_group", Value(ANY_REVIEWER, TextField()))


def _list_of(group: Any) -> Func:
    return Func(group, template="ARRAY[%(expressions)s]::text[]", output_field=ArrayField(TextField()))


def _due(since: str, agent: str) -> ExpressionWrapper[Any]:
    return ExpressionWrapper(F(since) + F(f"{agent}__inbox_due_seconds") * timedelta(seconds=1), DateTimeField())


def _approval_item(row: Any) -> Item:
    return Item(
        row.id, APPROVAL, row.its_groups, row.its_due_at, row.created_at, row.summary, row.run, row.tool_call, row
    )


def _run_item(row: Any) -> Item:
    return Item(row.id, ESCALATION, row.its_groups, row.its_due_at, row.stopped_at, row.stop_detail or "", row)


def _question_item(row: Any) -> Item:
    return Item(row.id, QUESTION, row.its_groups, row.its_due_at, row.loop.asked_at, row.loop.question, row)


def _call_item(row: Any) -> Item:
    return Item(
        row.id,
        OUTCOME_UNKNOWN,
        row.its_groups,
        row.its_due_at,
        row.settled_at,
        summarise_call(row.run, row),
        row.run,
        row,
    )
