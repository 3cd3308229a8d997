"""The tables of runs, calls, conversations, spending, schedules and batches."""

from retinue.runs.models.base import TokenCounts
from retinue.runs.models.batches import BATCH_BUDGET, Batch, BatchItem, BatchStatus
from retinue.runs.models.calls import (
    IN_PROGRESS,
    MAY_HAVE_HAPPENED,
    OFFERED,
    SENT_UNASKED,
    UNSETTLED,
    CallStatus,
    Purpose,
    ToolCall,
)
from retinue.runs.models.conversation import Message, Segment, Turn
from retinue.runs.models.driver_state import LoopState, Phase, RunRole, UndoState
from retinue.runs.models.evaluations import Evaluation
from retinue.runs.models.mcp_sessions import McpSession
from retinue.runs.models.runs import (
    ACTIVE,
    CONCLUDED,
    ENDED,
    HAS_RESULT,
    IN_QUEUE,
    OPEN_SESSION,
    REAL,
    SUCCEEDED,
    TAKEN_OVER,
    Priority,
    Run,
    RunKind,
    RunStatus,
)
from retinue.runs.models.saved import Missed, Prompt, Schedule
from retinue.runs.models.spending import Budget, Spend
