"""Works out which of a run's writes can be taken back, and starts the undo run that does so."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from django.db.models import F, Q

from retinue.calls import ledger, pipeline
from retinue.calls.call_facts import build_call_facts
from retinue.calls.context import CallRequest
from retinue.core import money
from retinue.core.actors import Actor
from retinue.core.errors import Conflict
from retinue.core.jsontext import as_value
from retinue.core.telemetry import traces
from retinue.engine import queueing
from retinue.engine.driver import make_context
from retinue.runs.models import (
    ENDED,
    MAY_HAVE_HAPPENED,
    UNSETTLED,
    CallStatus,
    Purpose,
    Run,
    RunKind,
    RunStatus,
    ToolCall,
)
from retinue.runs.models.driver_state import UndoState
from retinue.runs.store import lock_run
from retinue.tools.companions import find_current_version, prepare_call
from retinue.tools.models import ToolVersion
from retinue.workspace import contents


@dataclass(frozen=True)
class Reversal:
    tool_call: ToolCall
    version: ToolVersion
    arguments: dict[str, Any]

    @property
    def amounts(self) -> dict[str, Any]:
        return money.find_amounts(self.arguments, self.version.input_schema)


@dataclass
class UndoPlan:
    can_undo: list[Reversal] = field(default_factory=list)
    cannot_undo: list[dict[str, str]] = field(default_factory=list)


def plan_undo(run: Run) -> UndoPlan:
    """Plan how to undo every write of the run that may have taken effect, last write first."""
    writes = ToolCall.objects.filter(MAY_HAVE_HAPPENED, run=run, writes=True, attempts__gt=0)
    writes = writes.prefetch_related("tool", "tool_version", "companion_rows")
    return _plan_calls(run, writes.order_by(F("settled_at").desc(), "-position"))


def undo_run(run_id: str, *, actor: Actor) -> Run:
    with lock_run(run_id) as run:
        if run.status not in (*ENDED, RunStatus.NEEDS_HUMAN):
            raise Conflict("run_not_stopped", f"This run is {run.status}. Cancel it first, or undo single calls.")
        # An earlier write must not be undone while a later write is unsettled.
        writes_and_undos = Q(run=run, attempts__gt=0, writes=True) | Q(undoes__run=run)
        if unsettled := ToolCall.objects.filter(writes_and_undos, status__in=UNSETTLED).first():
            raise Conflict("call_unsettled", f"{unsettled.id} is {unsettled.status}. Undo the run once it is settled.")
        return _start_undo(run, plan_undo(run), actor, f"Undo the changes of an earlier run of {run.agent.name}.")


def undo_call(call: ToolCall, *, actor: Actor) -> Run:
    with lock_run(call.run_id) as run:
        call.refresh_from_db()
        return _start_undo(run, _plan_calls(run, [call]), actor, f"Undo one use of {call.tool_name}.")


def make_entry(call: ToolCall, reason: str) -> dict[str, str]:
    """Return an entry for `cannot_undo`."""
    return {"tool_call": call.id, "tool_name": call.tool_name, "reason": reason}


def _plan_calls(run: Run, calls: Iterable[ToolCall]) -> UndoPlan:
    plan, find_version = UndoPlan(), cache(find_current_version)
    # An undo that ended in an error can be tried again, and the gate then asks a person.
    undos = ToolCall.objects.filter(MAY_HAVE_HAPPENED, undoes__run=run, may_have_executed=False)
    undo_of = {undo.undoes_id: undo for undo in undos.only("undoes_id", "status").order_by("-id")}
    for call in calls:
        try:
            plan.can_undo.append(_make_reversal(run, call, undo_of.get(call.id), find_version))
        except ValueError as error:
            plan.cannot_undo.append(make_entry(call, str(error)))
    return plan


def _make_reversal(
    run: Run, call: ToolCall, earlier: ToolCall | None, find_version: Callable[[str], ToolVersion | None]
) -> Reversal:
    """Return the call that undoes `call`. Raises ValueError with the reason if there is none."""
    if run.eval_run_id:
        raise ValueError("It was part of a test run, so nothing was sent.")
    if run.erased_at:
        raise ValueError("The run's content was erased.")
    if call.conflict:
        raise ValueError("A late response contradicts its recorded outcome. Check the other system.")
    if call.may_have_executed:
        raise ValueError("It ended in an error, and may have taken effect. Check the other system.")
    if call.status != CallStatus.SUCCEEDED:
        raise ValueError(f"Its status is {call.status}, and only what succeeded can be undone.")
    if not (call.tool and call.writes):
        raise ValueError("The call is a read, and changed nothing.")
    if earlier:
        state = "was already undone" if earlier.status == CallStatus.SUCCEEDED else "is being undone"
        raise ValueError(f"It {state}.")
    if not call.tool.undo:  # The tool's current `undo` is used, so that an admin can add one afterwards.
        raise ValueError(f"{call.tool.name} has no `undo`.")
    check = call.find_companion(Purpose.RECONCILE)
    facts = {**build_call_facts(run, call), "reconciliation": as_value(check.result) if check else None}
    try:
        if whole := ledger.find_whole_result(call):
            facts["result"] = as_value(contents.read(whole).decode())
        return Reversal(call, *prepare_call(call.tool.undo, facts, find_version))
    except (ValueError, contents.StorageFailed) as error:
        raise ValueError(f"The `undo` cannot be built: {error}.") from None


def _start_undo(original: Run, plan: UndoPlan, actor: Actor, task: str) -> Run:
    if not plan.can_undo:
        reasons = [f"{entry['tool_name']}: {entry['reason']}" for entry in plan.cannot_undo[:20]]
        raise Conflict("cannot_undo", f"There is nothing that can be undone. {' '.join(reasons)}".strip())
    run = Run(
        traceparent=traces.get_traceparent(),
        tenant_id=original.tenant_id,
        agent_id=original.agent_id,
        agent_version_id=original.agent_version_id,
        undoes=original,
        delegator_ids=original.delegator_ids,
        independent_of=original.independent_of,
        kind=RunKind.UNDO,
        input=task,
        context=original.context,
        user=original.user,
        metadata=original.metadata,
        started_by_id=actor.id,
        involved=[actor.id],
        has_open_calls=True,
    )
    queueing.enqueue(run)
    run.save()
    UndoState.objects.create(run=run, cannot_undo=plan.cannot_undo)
    data = {"agent": run.agent_id, "input": task, "undoes": original.id, "cannot_undo": plan.cannot_undo}
    run.record_event("run.created", data, actor=actor)
    with lock_run(run.id) as undo:
        context = make_context(undo)
        for one in plan.can_undo:
            request = CallRequest(one.version.name, one.version, one.arguments, undoes=one.tool_call, is_checked=True)
            pipeline.submit(context, request, actor)
    return run
