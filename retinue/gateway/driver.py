"""The driver of a session. The API sends a call that is allowed at once, and a worker sends a call that had to wait."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce

from retinue.calls.context import Backend, CallContext, Check
from retinue.calls.pipeline import Wait, WaitReason
from retinue.core import hot_path
from retinue.core.scope import database_now
from retinue.engine import leases, lifecycle, queueing, sessions
from retinue.engine.driver import Action, Driver
from retinue.engine.leases import Lease
from retinue.engine.unleased_calls import UnleasedCall
from retinue.gateway import history
from retinue.gateway.sessions import get_idle_time
from retinue.platform.models import ApiKey
from retinue.runs import store
from retinue.runs.models import ENDED, IN_PROGRESS, CallStatus, Purpose, Run, RunStatus, ToolCall
from retinue.tools.dispatch import MAX_RESULT_CHARACTERS
from retinue.tools.models import Tool

MAX_RESULT_TOKENS = 50_000

# A call also becomes unknown if it is withdrawn, cancelled or rejected after an attempt that got no answer.
_UNRECONCILED = Q(
    ~Exists(ToolCall.objects.filter(companion_of=OuterRef("pk"), purpose=Purpose.RECONCILE)),
    status=CallStatus.OUTCOME_UNKNOWN,
    tool_version__reconcile__isnull=False,
)


@dataclass
class SendCall(Action):
    """Sends one call and records its result. The lease is released first, so a slow tool holds up no other call."""

    unleased: UnleasedCall
    may_yield_after = False

    def perform(self, lease: Lease) -> None:
        self.unleased.send()

    def record(self, run: Run, lease: Lease) -> None:
        """Do nothing, because `perform` has recorded the result."""


class SessionDriver(Driver):
    def __init__(self, backend: Backend, checks: Sequence[Check]) -> None:
        super().__init__(backend, (*checks, history.KeyCheck()))

    def choose_action(self, run: Run, just_answered: Collection[str]) -> Action | None:
        if run.status in (RunStatus.QUEUED, RunStatus.NEEDS_HUMAN):
            return None
        action, waits = self._start_next_call(run)
        leases.release_lease(run)
        if run.status not in ENDED:
            _wait_or_end(run, waits)
        if action:
            queueing.wake(run)  # Another thread takes the session's next call.
        return action

    def make_context(self, run: Run) -> CallContext:
        return replace(
            super().make_context(run),
            find_history=partial(history.list_identical_calls, run),
            max_result_characters=MAX_RESULT_CHARACTERS,
            max_result_tokens=MAX_RESULT_TOKENS,
            withdraws_tools=False,  # One session may serve many conversations, for as long as it is busy.
        )

    def read_open_calls(self, run: Run) -> list[ToolCall]:
        steps = _query_in_progress(run).values_list("step", flat=True)
        return [call for step in dict.fromkeys(steps) for call in store.read_step(run, step)]

    def explain_long_result(self, call: ToolCall, length: int, path: str, shown: int) -> str:
        return f"The result has {length:,} characters, and is kept as {path}."  # The caller is given all of it.

    def _start_next_call(self, run: Run) -> tuple[SendCall | None, list[Wait]]:
        """Advance the pending calls, oldest first, until one is to be sent. Also return what the others wait for."""
        find_pause = cache(lambda tool_id: self.backend.find_pause(run, hot_path.read(Tool, tool_id)))
        pending = ToolCall.objects.filter(Q(status=CallStatus.PENDING, deadline_at=None) | _UNRECONCILED, run=run)
        waits, seen = [], set()
        for step, tool_id, gate, status in pending.order_by("step", "position").values_list(
            "step", "tool_id", "gate", "status"
        ):
            if step in seen:
                continue
            seen.add(step)
            # Advancing a paused call would only fetch its preview again.
            if gate and status == CallStatus.PENDING and (paused := find_pause(tool_id)):
                waits.append(Wait(WaitReason.PAUSE, paused=paused))
                continue
            unleased = UnleasedCall(store.read_step(run, step)[0])
            if isinstance(progress := unleased.advance(run), Wait):
                waits.append(progress)
            elif unleased.attempts:
                return SendCall(unleased), waits
        return None, waits


def _wait_or_end(run: Run, waits: Sequence[Wait]) -> None:
    in_progress = list(_query_in_progress(run).only("status", "approval_id"))
    latest = ToolCall.objects.filter(run=run).aggregate(at=Max(Coalesce("settled_at", "created_at")))["at"]
    active_at = database_now() if in_progress else latest or run.created_at
    idle_at = active_at + get_idle_time(hot_path.read(ApiKey, str(run.agent_key_id)))
    if idle_at <= database_now():
        lifecycle.stop(run, RunStatus.COMPLETED, None, None)
    else:
        for_approval = [call for call in in_progress if call.status == CallStatus.WAITING_FOR_APPROVAL]
        sessions.wait(run, waits, for_approval, at_latest=idle_at)


def _query_in_progress(run: Run) -> QuerySet[ToolCall]:
    return ToolCall.objects.filter(run=run, status__in=IN_PROGRESS).order_by("step", "position")
