"""Gives a run the conversation and files of the run that it continues or forks. Needs the earlier run's lock.

Calls, approvals and confirmations are not carried over, so no call is sent again.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q

from retinue.core import jsontext
from retinue.core.errors import Conflict, Invalid
from retinue.engine.lifecycle import explain_unresolved
from retinue.llm.exchange import AFTER_STOPPED_RUN, Block
from retinue.loop import messages
from retinue.loop.context import segments, speakers
from retinue.loop.context.transcript import make_text_block
from retinue.loop.messages import refuse_trial
from retinue.runs import run_files, run_tree
from retinue.runs.models import CallStatus, Run, RunKind, Segment, ToolCall, Turn
from retinue.tools.models import UPDATE_PLAN
from retinue.workspace import files
from retinue.workspace.models import FileVersion


@dataclass(frozen=True)
class StartingPoint:
    opening: list[Block]
    turns: Sequence[Turn] = ()
    hand_off: str | None = None


def find_last_in_thread(thread: str) -> str | None:
    # The last run is the one that no run follows, since ids come from different clocks. Only erasure leaves a tie.
    later = Run.objects.filter(follows=OuterRef("pk"), thread=thread)
    return Run.objects.filter(~Exists(later), thread=thread).order_by("-id").values_list("id", flat=True).first()


def continue_from(run: Run, last: Run) -> StartingPoint:
    _link(run, last)
    run.branch_id, run.workspace_id = last.branch_id, last.workspace_id
    # The last run may have ended before these messages and notices were delivered.
    opening = [block for message in messages.list_undelivered(last) for block in messages.make_blocks(message)]
    opening += map(make_text_block, last.notices)
    if last.stop_reason:
        opening.append(make_text_block(f"{AFTER_STOPPED_RUN} {last.status}: {last.stop_reason}."))
    opening.append(make_text_block(speakers.attribute(run.input)))
    segment = segments.read_current(last)
    return StartingPoint(opening, segments.list_turns_to_carry(segment), segment.hand_off)


def check_forkable(original: Run, step: int) -> None:
    refuse_trial(original)
    if original.erased_at or original.kind != RunKind.AGENT:
        raise Conflict("cannot_fork", "This run has no conversation: it was erased, or is an undo or a session.")
    if original.root_id:
        raise Conflict("cannot_fork", f"An agent started this run. Fork its top-level run instead: {original.root_id}.")
    if unknown := run_tree.find_calls_in_tree(original).filter(status=CallStatus.OUTCOME_UNKNOWN).first():
        raise Conflict("outcome_unknown", explain_unresolved(unknown))
    if step > original.steps:
        raise Invalid(
            "step", f"This run has taken {original.steps} steps. Give a step from 0 (the start) to {original.steps}."
        )
    if step == original.steps and original.has_open_calls:
        raise Conflict("step_open", f"Some calls of step {step} have no result yet. Fork from step {step - 1}.")


def fork(run: Run, original: Run, step: int) -> StartingPoint:
    """Make `run` a fork of `original` from the end of `step`, after that step's calls were answered."""
    _link(run, original)
    run.loop.fork_step, run.branch_id = step, run.id
    last_turn = Turn.objects.filter(run=original, step__lte=step).latest("position")
    segment = Segment.objects.get(run=original, number=last_turn.segment)
    _copy_files(run, original, step)
    _copy_plan(run, original, step)
    opening = [make_text_block("This run is a fork: the conversation continues from this point.")]
    return StartingPoint(opening, segments.list_turns_to_carry(segment, up_to_step=step), segment.hand_off)


def _copy_plan(run: Run, original: Run, step: int) -> None:
    if original.follows and original.loop.fork_step is not None:
        _copy_plan(run, original.follows, original.loop.fork_step)
    planned = ToolCall.objects.filter(run=original, step__lte=step, tool_name=UPDATE_PLAN, status=CallStatus.SUCCEEDED)
    for call in planned.order_by("position").only("arguments"):
        run.loop.plan = jsontext.clean(call.arguments["tasks"])
        run.loop.stage = call.arguments.get("stage", run.loop.stage)


def _link(run: Run, earlier: Run) -> None:
    run.follows = earlier
    run.origin_id = earlier.origin_id = earlier.origin_id or earlier.id


def _copy_files(run: Run, original: Run, step: int) -> None:
    if original.workspace_id:
        came_later = Run.objects.filter(workspace_id=original.workspace_id, created_at__gt=original.created_at)
        since = Q(run_id=original.id, step__gt=step) | Q(run_id__in=came_later.values("id"))
        versions = FileVersion.objects.filter(workspace_id=original.workspace_id).exclude(since)
        files.copy_into(run_files.ensure_workspace(run), versions)
