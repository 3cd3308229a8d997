"""The actions that people take on a run: send a message, cancel, close, resume, and resolve an unknown outcome."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from retinue.agents.limits import Limits
from retinue.calls import results
from retinue.core import jsontext
from retinue.core.actors import Actor, Role
from retinue.core.errors import Conflict, Forbidden, Invalid
from retinue.core.listing import join_names
from retinue.engine import lifecycle
from retinue.engine.driver import make_context
from retinue.engine.lifecycle import HANDLED, check_still_waiting
from retinue.loop import messages, model_choice, plans
from retinue.loop.context import segments, speakers
from retinue.loop.messages import refuse_trial
from retinue.loop.roles import flow
from retinue.run_api import claims
from retinue.runs import run_tree
from retinue.runs.models import ACTIVE, ENDED, CallStatus, Message, Run, RunKind, RunStatus, ToolCall
from retinue.runs.store import lock_run
from retinue.tools.dispatch import MAX_RESULT_CHARACTERS


def send_message(
    run_id: str,
    *,
    actor: Actor,
    input: str,
    files: Sequence[str] = (),
    interrupt: bool = False,
    if_waiting_since: datetime | None = None,
) -> None:
    is_integrator = Role.INTEGRATOR in actor.roles
    if interrupt:
        messages.interrupt_ended_runs(Run.objects.values_list("thread", flat=True).get(pk=run_id), actor)
    with lock_run(run_id) as run:
        check_still_waiting(run.waiting_since, if_waiting_since)
        if run.status == RunStatus.WAITING_FOR_INPUT:
            claims.check_may_act(run, actor)
        if is_integrator or run.status == RunStatus.WAITING_FOR_INPUT:
            messages.add(run, actor=actor, input=input, files=files, interrupt=interrupt)
        elif run.status == RunStatus.NEEDS_HUMAN and not (files or interrupt):
            claims.check_may_act(run, actor)
            messages.check_takes_messages(run)
            messages.check_room(run, Message.Kind.NOTE)
            _add_note(run, input, actor)
        else:
            detail = "A reviewer can answer a question, or leave a note on a stopped run. The rest needs an integrator."
            raise Forbidden("wrong_role", detail)


def cancel_run(run_id: str, *, actor: Actor, note: str | None = None) -> None:
    with lock_run(run_id) as run:
        if run.status not in ENDED:
            lifecycle.stop(run, RunStatus.CANCELLED, "cancelled", note, actor=actor)
        elif not lifecycle.cancel_descendants(run, actor):
            raise Conflict("run_ended", f"This run has already ended: it is {run.status}.")


def close_run(run_id: str, *, actor: Actor, note: str) -> None:
    with lock_run(run_id) as run:
        if run.status in (*ENDED, *ACTIVE) and not run.taken_over_at:
            raise Conflict("not_waiting", f"Only a waiting run can be closed. This run is {run.status}.")
        close(run, actor=actor, note=note)


def close(run: Run, *, actor: Actor, note: str) -> None:
    """End a locked run whose work a person has done. The agent reads the note in the thread's next run."""
    claims.check_may_act(run, actor)
    if run.thread:
        _add_note(run, note, actor)
    if run.thread or run.taken_over_at:
        run.record_event("conversation.closed", actor=actor)
    run.taken_over_at = run.assignee_id = None
    if run.status not in ENDED:
        lifecycle.stop(run, RunStatus.CANCELLED, HANDLED, note, actor=actor)


def resume_run(
    run_id: str,
    *,
    actor: Actor,
    limits: Limits | None = None,
    note: str | None = None,
    if_waiting_since: datetime | None = None,
) -> None:
    if limits and Role.INTEGRATOR not in actor.roles:
        raise Forbidden("wrong_role", "Only an integrator can change a run's limits.")
    with lock_run(run_id) as run:
        check_still_waiting(run.waiting_since, if_waiting_since)
        if run.status != RunStatus.NEEDS_HUMAN:
            raise Conflict("not_resumable", f"Only a run that is needs_human can be resumed. This run is {run.status}.")
        claims.check_may_act(run, actor)
        if run.loop.role and note:
            raise Invalid("note", f"The {run.loop.role}'s run takes no messages. Resume it without a note.")
        if unknown := lifecycle.list_unknown_outcomes(run):
            raise Conflict("outcome_unknown", lifecycle.explain_unresolved(unknown[0]))
        run.resumed_limits = {**run.resumed_limits, **(limits or {})}
        if run.taken_over_at:
            hand_back(run, actor=actor, note=note)
        else:
            _resume(run, actor, note)


def hand_back(run: Run, *, actor: Actor, note: str | None) -> None:
    """Give a locked run's conversation back to the agent. If the run has ended, the agent waits for the customer."""
    if note and note.strip():
        _add_note(run, note, actor)
    run_tree.add_involved(run, [actor.id])
    run.taken_over_at = run.assignee_id = None
    run.record_event("conversation.handed_back", actor=actor)
    if run.status == RunStatus.NEEDS_HUMAN and not lifecycle.list_unknown_outcomes(run):
        _resume(run, actor, None)
    messages.enqueue_to_answer(run)


def _add_note(run: Run, note: str, actor: Actor) -> None:
    messages.store_text(run, Message.Kind.NOTE, note, actor=actor)
    run_tree.add_involved(run, [actor.id])


def _resume(run: Run, actor: Actor, note: str | None) -> None:
    is_out_of_steps = run.kind != RunKind.EXTERNAL and run.steps >= run.limits["max_steps"]
    if is_out_of_steps and not (run.has_open_calls or flow.is_role_turn(run)):
        advice = "Give a higher limit" if Role.INTEGRATOR in actor.roles else "An integrator must raise its limit"
        raise Invalid("limits.max_steps", f"The run has taken {run.steps} steps. {advice} to go on.")
    if run.kind == RunKind.AGENT:
        model_choice.choose_model(run)  # The provider may have been mended or replaced meanwhile.
    if run.stop_reason == plans.STAGE_LIMIT:
        plans.renew_stage(run)
    run.tool_failures = {}  # A withdrawn tool may have been fixed too.
    if note:
        run_tree.add_involved(run, [actor.id])
    message = f"The run had stopped ({run.stop_reason}), and has been resumed."
    if run.kind == RunKind.AGENT and not run.has_open_calls and (added := segments.offer_granted_tools(run)):
        message += f" You now also have: {join_names(added)}."
    run.add_notice(f"{message} {speakers.RESUMER_SAYS}: {note}" if note else f"{message} Continue.")
    lifecycle.resume(run, actor=actor, note=note, limits=run.loop.limits, model=run.loop.model)


def resolve_call(call: ToolCall, *, actor: Actor, happened: bool, result: Any = None) -> None:
    """Record a person's finding on whether a call with an unknown outcome took effect."""
    if not actor.is_person:
        raise Forbidden("not_a_person", "Only a person can settle an unknown outcome.")
    body = result if result is None or isinstance(result, str) else jsontext.dumps(result)
    if body and len(body) > MAX_RESULT_CHARACTERS:
        raise Invalid("result", f"A result is limited to {MAX_RESULT_CHARACTERS:,} characters.")
    with lock_run(call.run_id) as run:
        refuse_trial(run)
        call.refresh_from_db()
        if call.status != CallStatus.OUTCOME_UNKNOWN:
            raise Conflict("not_unknown", f"This call's outcome is not unknown: it is {call.status}.")
        claims.check_may_act(call, actor)
        if body and run.erased_at:
            raise Invalid("result", "This run's content was erased. Leave `result` out.")
        results.record_resolution(make_context(run), call, actor, happened, body)
        lifecycle.continue_after(run, call, actor=actor)
