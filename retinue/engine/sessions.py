"""The status and the timer of a session, the run of an outside agent. The caller must hold the run's lock.

A session's calls are independent. Its status shows what some of them wait for, and never holds up the others.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from uuid import UUID

from retinue.calls.pipeline import Wait, WaitReason
from retinue.core.ids import strip_prefix
from retinue.core.scope import database_now
from retinue.engine import lifecycle, pausing
from retinue.runs.models import Run, RunStatus, ToolCall

MAX_LISTED = 20
# A run is woken by the end of only one pause, and its calls may wait for several.
_LOOK_AGAIN_AFTER = {WaitReason.PAUSE: timedelta(seconds=30), WaitReason.LOCK: timedelta(seconds=0.5)}


def begin(run: Run, idle_at: datetime) -> None:
    run.status, run.due_at = RunStatus.RUNNING, idle_at


def wait(run: Run, waits: Sequence[Wait], for_approval: Sequence[ToolCall], at_latest: datetime) -> None:
    """Show what the session's calls wait for, and set the time at which a worker must look at it again."""
    if paused := next((one.paused for one in waits if one.paused), None):
        if run.status != RunStatus.PAUSED or run.paused_by != UUID(strip_prefix(paused.pk)):
            pausing.pause_run(run, paused)
    elif unconnected := [call for one in waits if one.reason == WaitReason.CONNECTION for call in one.calls]:
        lifecycle.wait_for_connections(run, unconnected)
    elif for_approval:
        if run.status != RunStatus.WAITING_FOR_APPROVAL:
            lifecycle.wait_for_approvals(run, for_approval[:MAX_LISTED])
    else:
        run.status, run.waiting_on = RunStatus.RUNNING, []
    awaiting = [call for one in waits if one.reason == WaitReason.OTHER_RUN for call in one.calls]
    kept = [one for one in run.waiting_on if one["kind"] != "run"]
    run.waiting_on = [*kept, *({"kind": "run", "id": call.awaits_run_id} for call in awaiting)]
    again = (database_now() + _LOOK_AGAIN_AFTER[one.reason] for one in waits if one.reason in _LOOK_AGAIN_AFTER)
    run.due_at = min([at_latest, *again, *(one.until for one in waits if one.until)])
