"""Makes a run wait, stop, resume, recover or end. The caller must hold the run's lock."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from retinue.calls import companions, pipeline
from retinue.connections.models import Connection
from retinue.core import jsontext
from retinue.core.actors import SYSTEM, Actor
from retinue.core.errors import Conflict
from retinue.core.scope import database_now
from retinue.engine import queueing, success_rate
from retinue.engine.driver import Driver, make_driver
from retinue.runs import run_tree
from retinue.runs.models import BATCH_BUDGET, ENDED, TAKEN_OVER, CallStatus, Run, RunStatus, ToolCall
from retinue.runs.store import lock_run

OUTCOME_UNKNOWN = "outcome_unknown"
BUDGET = "budget"
HANDLED = "handled"
MAX_TAKEOVERS = 3


def wait_for_approvals(run: Run, calls: Sequence[ToolCall]) -> None:
    run.status = RunStatus.WAITING_FOR_APPROVAL
    run.waiting_on = [{"kind": "approval", "id": call.approval_id} for call in calls]
    run.record_event("run.waiting_for_approval", {"waiting_on": run.waiting_on})


def wait_for_connections(run: Run, calls: Sequence[ToolCall]) -> None:
    """Wait until the run's user has connected the accounts that these calls need. `connection_waits.py` ends this."""
    expiries = {call.awaits_connection_id: call.connect_by for call in reversed(calls) if call.connect_by}
    names = Connection.objects.filter(pk__in=expiries).order_by("id").values_list("id", "app__name")
    waiting_on = [
        {"kind": "connection", "id": one, "app_name": name, "at": expiries[one].isoformat()} for one, name in names
    ]
    if (run.status, run.waiting_on) != (RunStatus.WAITING_FOR_CONNECTION, waiting_on):
        run.status, run.waiting_on = RunStatus.WAITING_FOR_CONNECTION, waiting_on
        run.record_event("run.waiting_for_connection", {"waiting_on": waiting_on})


def wait_for_input(run: Run, question: str, expires_at: datetime) -> None:
    run.status, run.waiting_on = RunStatus.WAITING_FOR_INPUT, [{"kind": "question", "at": expires_at.isoformat()}]
    data = {"question": question, "expires_at": expires_at}
    run.record_event("run.waiting_for_input", data, actor=run.agent_actor)


def wait_for_resolution(run: Run, calls: Sequence[ToolCall]) -> None:
    """Stop the run until a person has resolved these calls, whose outcome is unknown."""
    stop(run, RunStatus.NEEDS_HUMAN, OUTCOME_UNKNOWN, explain_unresolved(calls[0]))
    if run.status == RunStatus.NEEDS_HUMAN:
        run.waiting_on = [{"kind": "tool_call", "id": call.id} for call in calls]
    else:  # The backend has no people to wait for.
        ToolCall.objects.filter(pk__in=[call.id for call in calls]).update(handled_at=database_now())


def explain_unresolved(call: ToolCall) -> str:
    advice = "A reviewer must check the other system, and then resolve the item in the inbox."
    return f"It is not known whether {call.tool_name} took effect. {advice}"


def check_still_waiting(waiting_since: datetime | None, seen: datetime | None) -> None:
    """Raise Conflict if the run has moved on since a person looked at it."""
    if seen not in (None, waiting_since):
        raise Conflict("changed_since", "The run is no longer waiting on this item. Someone else may have handled it.")


def resume_if_resolved(run: Run, *, actor: Actor) -> None:
    if run.status == RunStatus.NEEDS_HUMAN and run.stop_reason == OUTCOME_UNKNOWN:
        run.waiting_on = [{"kind": "tool_call", "id": call.id} for call in list_unknown_outcomes(run)]
        if not run.waiting_on:
            resume(run, actor=actor)


def continue_after(run: Run, call: ToolCall, *, actor: Actor = SYSTEM) -> None:
    """Let the run go on after a call has changed outside the run's worker, as when its result is posted."""
    if run.status not in ENDED or (run.status == RunStatus.CANCELLED and not run.erased_at):
        companions.add_missing(run, call)
    if run.status == RunStatus.CANCELLED and companions.list_unsent([call]):
        queueing.wake(run)  # A cancelled run still finds out what became of its calls.
    queueing.enqueue_if_waiting(run)
    resume_if_resolved(run, actor=actor)


def list_unknown_outcomes(run: Run) -> list[ToolCall]:
    return list(ToolCall.objects.filter(run=run, step=run.steps, status=CallStatus.OUTCOME_UNKNOWN))


def resume(run: Run, *, actor: Actor, **data: Any) -> None:
    run.record_event("run.resumed", {"after": run.stop_reason, **data}, actor=actor)
    run.stop_reason = run.stop_detail = run.outcome = run.output = None
    run.takeovers = 0
    _end_claim(run)
    make_driver(run).on_resume(run)
    queueing.enqueue(run)


def recover(run: Run) -> None:
    """Deal with what a lost worker left unfinished, when another worker takes the run over."""
    run.takeovers += 1
    run.record_event("run.recovered", {"takeovers": run.takeovers})
    driver = make_driver(run)
    pipeline.recover(driver.make_context(run))
    driver.on_takeover(run)
    if run.takeovers >= MAX_TAKEOVERS and run.status == RunStatus.RUNNING:
        detail = f"{run.takeovers} workers in a row were lost on this step. Their logs may say why."
        stop(run, RunStatus.NEEDS_HUMAN, "worker_lost", detail)


def complete(run: Run, outcome: str, output: Any) -> None:
    run.outcome, run.output = outcome, output
    stop(run, RunStatus.COMPLETED, None, None, actor=run.agent_actor)


def fail(run: Run, reason: str, detail: str, *, actor: Actor = SYSTEM) -> None:
    """Stop a run that cannot deliver. Its driver says whether it ends, or waits for a person to resume it."""
    ends = make_driver(run).ends_on_failure(run)
    stop(run, RunStatus.FAILED if ends else RunStatus.NEEDS_HUMAN, reason, detail, actor=actor)


def stop_if_out_of_time(run: Run) -> bool:
    if is_out_of_time := run.seconds_left <= 0:
        limit = run.limits["max_working_seconds"]
        fail(run, BUDGET, f"The run has worked the {limit:,} seconds that `limits.max_working_seconds` allows.")
    return is_out_of_time


def stop(
    run: Run, status: RunStatus, reason: str | None, detail: str | None, *, actor: Actor = SYSTEM, **data: Any
) -> None:
    """End the run, or make it wait for a person. An ending cancels the calls that have not been sent."""
    driver = make_driver(run)
    if status == RunStatus.NEEDS_HUMAN:
        status = driver.backend.choose_waiting_status(run, status)
    if status == RunStatus.CANCELLED and run.status == RunStatus.NEEDS_HUMAN:
        run.ended_stuck = run.stop_reason not in (TAKEN_OVER, BATCH_BUDGET)
    _end_claim(run)
    run.status, run.stop_reason, run.stop_detail = status, reason, detail and jsontext.clean_text(detail)
    run.waiting_on, run.stopped_at = [], database_now()
    driver.on_stop(run)
    if not run.is_leased:  # A lease stays, so that the sweeper still notices if the worker dies while sending.
        run.due_at = None
    if status in ENDED:
        run.ended_at = database_now()
        if calls := driver.read_open_calls(run):
            _cancel_open_calls(run, driver, calls, actor)
        queueing.wake_ancestors_after_commit(run)
    ending = {"stop_reason": reason, "stop_detail": run.stop_detail, "outcome": run.outcome, "output": run.output}
    run.record_event(f"run.{status.value}", {**ending, **data}, actor=actor)
    if status in (RunStatus.CANCELLED, RunStatus.FAILED):
        cancel_descendants(run, actor)
    success_rate.pause_agent_if_failing(run)


def cancel_descendants(run: Run, actor: Actor, what_happened: str = "has ended") -> bool:
    """Cancel every live descendant, locking each after its parent. Returns False if there was none."""
    found_one = False
    for child_id in run_tree.list_children(run):
        with lock_run(child_id) as child:
            if child.status in ENDED:
                found_one |= cancel_descendants(child, actor, what_happened)
            else:
                found_one, detail = True, f"The run {run.id}, which led to this run, {what_happened}."
                stop(child, RunStatus.CANCELLED, "parent_ended", detail, actor=actor)
    return found_one


def _end_claim(run: Run) -> None:
    if not run.taken_over_at:  # A person keeps a conversation, whatever becomes of its run.
        run.assignee_id = None


def _cancel_open_calls(run: Run, driver: Driver, calls: list[ToolCall], actor: Actor) -> None:
    driver.backend.approver.cancel_approvals(run, actor)
    pipeline.cancel_unsent(calls, "The run ended before this call was sent.", actor)
    if run.status == RunStatus.CANCELLED and not run.is_leased and any(map(companions.find_missing, calls)):
        run.due_at = database_now()  # A worker still has to send those companions.
    run.has_open_calls = False
    driver.on_calls_cancelled(run, calls)
