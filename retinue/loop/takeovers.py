"""Keeps the agent silent while a person has its conversation. Needs the run's lock.

A take-over stops the model, and not the calls that the model has already made: an approval stays open, and an
approved call is sent. The run then waits as `needs_human` where the model's next turn would be.
"""

from retinue.core.actors import SYSTEM, Actor
from retinue.engine import lifecycle
from retinue.runs.models import ENDED, TAKEN_OVER, Run, RunStatus
from retinue.runs.store import lock_run

DETAIL = "A person has the conversation."


def silence(run: Run, actor: Actor = SYSTEM) -> None:
    """Stop a run whose next move is the model's. A model call that is under way is then discarded."""
    if run.status not in (*ENDED, RunStatus.NEEDS_HUMAN) and not run.has_open_calls:
        lifecycle.stop(run, RunStatus.NEEDS_HUMAN, TAKEN_OVER, DETAIL, actor=actor)


def pass_on(last: Run, next_id: str) -> Run:
    """Move the take-over of a thread's ended run to the run that follows it."""
    with lock_run(next_id) as run:
        run.taken_over_at, run.assignee_id = last.taken_over_at, last.assignee_id
        last.taken_over_at = last.assignee_id = None
        silence(run)
    return Run.objects.get(pk=next_id)
