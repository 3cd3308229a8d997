from retinue.runs.models.calls import MAY_HAVE_HAPPENED, SENT_UNASKED, UNSETTLED, CallStatus, Purpose, ToolCall
from retinue.runs.models.conversation import Message, Segment, Turn
from retinue.runs.models.judging import Evaluation
from retinue.runs.models.runs import (
    ACTIVE,
    CONCLUDED,
    ENDED,
    IN_LINE,
    REAL,
    SUCCEEDED,
    Phase,
    Precedence,
    Run,
    RunRole,
    RunStatus,
    TokenCounts,
)
from retinue.runs.models.saved import Missed, Prompt, Schedule
from retinue.runs.models.spending import Budget, Spend

__all__ = [
    "ACTIVE",
    "CONCLUDED",
    "ENDED",
    "IN_LINE",
    "MAY_HAVE_HAPPENED",
    "REAL",
    "SENT_UNASKED",
    "SUCCEEDED",
    "UNSETTLED",
    "Budget",
    "CallStatus",
    "Evaluation",
    "Message",
    "Missed",
    "Phase",
    "Precedence",
    "Prompt",
    "Purpose",
    "Run",
    "RunRole",
    "RunStatus",
    "Schedule",
    "Segment",
    "Spend",
    "TokenCounts",
    "ToolCall",
    "Turn",
]
