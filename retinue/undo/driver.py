"""The driver of an undo. Its calls are submitted at the start, and sent one at a time until one does not succeed."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import takewhile

from retinue.calls import ledger
from retinue.calls.context import CallContext
from retinue.engine import call_steps, lifecycle, queueing
from retinue.engine.driver import Action, Driver
from retinue.gate.effects import Effects
from retinue.runs import store
from retinue.runs.history import IdenticalCall, Relation
from retinue.runs.models import CallStatus, Run, RunStatus, ToolCall
from retinue.runs.store import lock_run


class UndoDriver(Driver):
    def choose_action(self, run: Run, just_answered: Collection[str]) -> Action | None:
        if not call_steps.has_calls_to_advance(run):
            return None
        every = store.read_calls_of_step(run)
        # No call overtakes another, since it may depend on the earlier one.
        done = list(takewhile(lambda call: call.status == CallStatus.SUCCEEDED, every))
        calls = every[: len(done) + 1]
        action = call_steps.advance_calls(self.make_context(run), calls, just_answered)
        if action or run.status != RunStatus.RUNNING:
            return action
        if calls[-1].status == CallStatus.SUCCEEDED and len(calls) < len(every):
            queueing.enqueue(run)  # That call was answered from the cache, and it is the next call's turn.
        else:
            _finish(run, calls)
        return None

    def make_context(self, run: Run) -> CallContext:
        return replace(super().make_context(run), find_history=_find_earlier_tries)

    def on_call_succeeded(self, call: ToolCall) -> None:
        if original := call.undoes:
            with lock_run(original.run_id) as run:
                ledger.record_event(original, "undone", {"undone_by": call.id, "undo_run": call.run_id})
                run.add_notice(
                    f"A person has undone your call {original.external_id or original.id} to {original.tool_name}."
                )


def _find_earlier_tries(call: ToolCall, _: Effects) -> list[IdenticalCall]:
    """Return the other tries at undoing the same call. Undoing two identical calls is not a repeat."""
    tries = ToolCall.objects.filter(undoes_id=call.undoes_id).exclude(pk=call.pk)
    return [IdenticalCall(other, Relation.OWN) for other in tries]


def _finish(run: Run, calls: Sequence[ToolCall]) -> None:
    undone = [call.undoes_id for call in calls if call.status == CallStatus.SUCCEEDED]
    run.output = {"undone": undone, "cannot_undo": run.undo.cannot_undo}
    if len(undone) == len(calls):
        lifecycle.complete(run, "partial" if run.undo.cannot_undo else "success", run.output)
    else:
        last, run.outcome = calls[-1], "failed"
        detail = f"{last.tool_name} did not undo the earlier action. {last.note}"
        lifecycle.stop(run, RunStatus.FAILED, "undo_failed", detail)
