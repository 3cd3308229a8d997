from retinue.runs.models.calls import MAY_HAVE_HAPPENED, SENT_UNASKED, UNSETTLED, CallStatus, Purpose, ToolCall
from retinue.runs.models.conversation import Message, Segment, Turn
from retinue.runs.models.runs import ACTIVE, ENDED, Run, RunStatus, TokenCounts
from retinue.runs.models.saved import Missed, Prompt, Schedule
from retinue.runs.models.spending import Budget, Spend

__all__ = [
    "ACTIVE",
    "ENDED",
    "MAY_HAVE_HAPPENED",
    "SENT_UNASKED",
    "UNSETTLED",
    "Budget",
    "CallStatus",
    "Message",
    "Missed",
    "Prompt",
    "Purpose",
    "Run",
    "RunStatus",
    "Schedule",
    "Segment",
    "Spend",
    "TokenCounts",
    "ToolCall",
    "Turn",
]
