"""The actions that people take on a run: cancel, close, resume, and resolve an unknown outcome."""

from datetime import datetime
from typing import Any

from retinue.agents.limits import Limits
from retinue.calls import results
from retinue.core import jsontext
from retinue.core.actors import Actor
from retinue.core.errors import Conflict, Forbidden, Invalid
from retinue.core.listing import join_names
from retinue.engine import lifecycle
from retinue.engine.driver import make_context
from retinue.engine.lifecycle import HANDLED, check_still_waiting
from retinue.loop import model_choice, plans
from retinue.loop.context import segments
from retinue.loop.messages import refuse_trial
from retinue.loop.roles import flow
from retinue.runs import run_tree
from retinue.runs.models import ACTIVE, ENDED, CallStatus, RunKind, RunStatus, ToolCall
from retinue.runs.store import lock_run
from retinue.tools.dispatch import MAX_RESULT_CHARACTERS


def cancel_run(run_id: str, *, actor: Actor, note: str | None = None) -> None:
    with lock_run(run_id) as run:
        if run.status not in ENDED:
            lifecycle.stop(run, RunStatus.CANCELLED, "cancelled", note, actor=actor)
        elif not lifecycle.cancel_descendants(run, actor):
            raise Conflict("run_ended", f"This run has already ended: it is {run.status}.")


def close_run(run_id: str, *, actor: Actor, note: str) -> None:
    """End a waiting run whose work a person has taken over."""
    with lock_run(run_id) as run:
        if run.status in (*ENDED, *ACTIVE):
            raise Conflict("not_waiting", f"Only a waiting run can be closed. This run is {run.status}.")
        lifecycle.stop(run, RunStatus.CANCELLED, HANDLED, note, actor=actor)


def resume_run(
    run_id: str,
    *,
    actor: Actor,
    limits: Limits | None = None,
    note: str | None = None,
    if_waiting_since: datetime | None = None,
) -> None:
    with lock_run(run_id) as run:
        check_still_waiting(run.waiting_since, if_waiting_since)
        if run.status != RunStatus.NEEDS_HUMAN:
            raise Conflict("not_resumable", f"Only a run that is needs_human can be resumed. This run is {run.status}.")
        if run.loop.role and note:
            raise Invalid("note", f"The {run.loop.role}'s run takes no messages. Resume it without a note.")
        if unknown := lifecycle.list_unknown_outcomes(run):
            raise Conflict("outcome_unknown", f"A reviewer must first POST /v1/tool-calls/{unknown[0].id}/resolve.")
        run.resumed_limits = {**run.resumed_limits, **(limits or {})}
        is_out_of_steps = run.kind != RunKind.EXTERNAL and run.steps >= run.limits["max_steps"]
        if is_out_of_steps and not (run.has_open_calls or flow.is_role_turn(run)):
            raise Invalid("limits.max_steps", f"The run has taken {run.steps} steps. Give a higher limit to go on.")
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
        run.add_notice(f"{message} The person who resumed it says: {note}" if note else f"{message} Continue.")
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
        if body and run.erased_at:
            raise Invalid("result", "This run's content was erased. Leave `result` out.")
        results.record_resolution(make_context(run), call, actor, happened, body)
        lifecycle.continue_after(run, call, actor=actor)
