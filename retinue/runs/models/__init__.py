"""The tables of runs, calls, conversations, spending and schedules."""

from retinue.runs.models.base import TokenCounts
from retinue.runs.models.calls import MAY_HAVE_HAPPENED, SENT_UNASKED, UNSETTLED, CallStatus, Purpose, ToolCall
from retinue.runs.models.conversation import Message, Segment, Turn
from retinue.runs.models.driver_state import LoopState, Phase, RunRole, UndoState
from retinue.runs.models.evaluations import Evaluation
from retinue.runs.models.runs import (
    ACTIVE,
    CONCLUDED,
    ENDED,
    IN_QUEUE,
    IN_QUEUE_SQL,
    REAL,
    SUCCEEDED,
    Priority,
    Run,
    RunKind,
    RunStatus,
)
from retinue.runs.models.saved import Missed, Prompt, Schedule
from retinue.runs.models.spending import Budget, Spend

__all__ = [
    "ACTIVE",
    "CONCLUDED",
    "ENDED",
    "IN_QUEUE", "IN_QUEUE_SQL",
    "MAY_HAVE_HAPPENED",
    "REAL",
    "SENT_UNASKED",
    "SUCCEEDED",
    "UNSETTLED",
    "Budget",
    "CallStatus",
    "Evaluation",
    "LoopState",
    "Message",
    "Missed",
    "Phase",
    "Priority",
    "Prompt",
    "Purpose",
    "Run",
    "RunKind",
    "RunRole",
    "RunStatus",
    "Schedule",
    "Segment",
    "Spend",
    "TokenCounts",
    "ToolCall",
    "Turn",
    "UndoState",
]  # fmt: skip
