"""The ways in which a run waits, stops and ends. Hold the run's lock."""

from datetime import timedelta
from typing import Any

from retinue.agents.models import OnFailure
from retinue.audit import services as audit
from retinue.core import jsontext
from retinue.core.actors import SYSTEM, Actor
from retinue.core.scope import database_now
from retinue.runs import family, hooks, success_rate, transcript, trials, waking
from retinue.runs.calls import companions, ledger
from retinue.runs.locking import locked_run
from retinue.runs.models import ENDED, CallStatus, Run, RunStatus, ToolCall

OUTCOME_UNKNOWN = "outcome_unknown"


def wait_for_approvals(run: Run, calls: list[ToolCall]) -> None:
    run.status = RunStatus.WAITING_FOR_APPROVAL
    run.waiting_on = [{"kind": "approval", "id": call.approval_id} for call in calls]
    audit.record("run.waiting_for_approval", {"waiting_on": run.waiting_on}, actor=SYSTEM, run_id=run.id)


def wait_for_answer(run: Run, question: str) -> None:
    if run.eval_run_id:
        if not trials.answer(run, question):
            run.would_wait = RunStatus.WAITING_FOR_INPUT
            stop(run, RunStatus.FAILED, "no_answer", f"The case has no answer to: {question}")
        return
    run.status, run.question, run.asked_at = RunStatus.WAITING_FOR_INPUT, question, database_now()
    run.question_expires_at = database_now() + timedelta(seconds=run.agent.question_expires_in_seconds)
    run.waiting_on = [{"kind": "question", "at": run.question_expires_at.isoformat()}]
    data = {"question": question, "expires_at": run.question_expires_at}
    audit.record("run.waiting_for_input", data, actor=run.agent_actor, run_id=run.id)


def wait_for_resolution(run: Run, calls: list[ToolCall]) -> None:
    detail = (
        f"It is not known whether {calls[0].tool_name} took effect. Check the other system, "
        f"then have a reviewer POST /v1/tool-calls/{calls[0].id}/resolve."
    )
    stop(run, RunStatus.NEEDS_HUMAN, OUTCOME_UNKNOWN, detail)
    if run.eval_run_id:
        ToolCall.objects.filter(pk__in=[call.id for call in calls]).update(handled_at=database_now())
    else:
        run.waiting_on = [{"kind": "tool_call", "id": call.id} for call in calls]


def go_on_if_resolved(run: Run, *, actor: Actor) -> None:
    if run.status == RunStatus.NEEDS_HUMAN and run.stop_reason == OUTCOME_UNKNOWN:
        run.waiting_on = [{"kind": "tool_call", "id": call.id} for call in unknown_outcomes(run)]
        if not run.waiting_on:
            go_on(run, actor=actor)


def unknown_outcomes(run: Run) -> list[ToolCall]:
    return list(ToolCall.objects.filter(run=run, step=run.steps, status=CallStatus.OUTCOME_UNKNOWN))


def go_on(run: Run, *, actor: Actor, **data: Any) -> None:
    audit.record("run.resumed", {"after": run.stop_reason, **data}, actor=actor, run_id=run.id)
    run.stop_reason = run.stop_detail = run.missing_access = run.outcome = run.output = None
    run.was_reminded = False
    run.setbacks, run.takeovers = {}, 0
    waking.queue(run)


def complete(run: Run, outcome: str, output: Any) -> None:
    run.outcome, run.output = outcome, output
    stop(run, RunStatus.COMPLETED, None, None, actor=run.agent_actor)


def fail(run: Run, reason: str, detail: str, *, actor: Actor = SYSTEM) -> None:
    """The run cannot deliver. The agent's `on_failure` says whether a person may pick it up."""
    ends = run.role or run.agent_version.on_failure == OnFailure.END  # For a role, its worker is what is resumed.
    stop(run, RunStatus.FAILED if ends else RunStatus.NEEDS_HUMAN, reason, detail, actor=actor)


def stop(
    run: Run, status: RunStatus, reason: str | None, detail: str | None, *, actor: Actor = SYSTEM, **data: Any
) -> None:
    if run.eval_run_id and status == RunStatus.NEEDS_HUMAN:
        run.would_wait, status = status, RunStatus.FAILED
    run.status, run.stop_reason, run.stop_detail = status, reason, detail and jsontext.clean_text(detail)
    run.waiting_on, run.missing_access, run.stopped_at = [], None, database_now()
    run.question = run.question_expires_at = None
    if not run.is_leased:  # A lease stays, so that a sender which dies now is still missed.
        run.due_at = None
    if status in ENDED:
        run.ended_at = database_now()
        _close_open_calls(run, actor)
        waking.note_stop(run)
    ending = {
        "stop_reason": reason,
        "stop_detail": run.stop_detail,
        "outcome": run.outcome,
        "output": run.output,
    }
    audit.record(f"run.{status.value}", {**ending, **data}, actor=actor, run_id=run.id)
    if status in (RunStatus.CANCELLED, RunStatus.FAILED):
        cancel_descendants(run, actor)
    success_rate.count(run)


def cancel_descendants(run: Run, actor: Actor, what_happened: str = "It ended with") -> bool:
    """False if none was live. Each is locked after its parent."""
    found_one = False
    for child_id in family.children_of(run):
        with locked_run(child_id) as child:
            if child.status in ENDED:
                found_one |= cancel_descendants(child, actor, what_happened)
            else:
                found_one = True
                stop(
                    child,
                    RunStatus.CANCELLED,
                    "parent_ended",
                    f"{what_happened} {run.id}, which led to it.",
                    actor=actor,
                )
    return found_one


def _close_open_calls(run: Run, actor: Actor) -> None:
    if not run.has_open_calls:
        return
    hooks.cancel_approvals(run, actor)
    calls = ledger.calls_of_last_step(run)
    for call in (*companions.unsent(calls), *calls):
        if call.status in (CallStatus.PENDING, CallStatus.WAITING_FOR_APPROVAL):
            ledger.settle(call, CallStatus.CANCELLED, "The run ended before this call was sent.", actor=actor)
    if run.status == RunStatus.CANCELLED and not run.is_leased and any(map(companions.follow_up_of, calls)):
        run.due_at = database_now()
    if run.undoes_id:
        run.has_open_calls = False
    else:
        transcript.answer_calls(run, calls)
