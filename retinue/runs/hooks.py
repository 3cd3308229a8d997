"""How the loop reaches the approval queue. The caller holds the run's lock."""

from typing import Any

from retinue.agents.rules import Verdict
from retinue.core.actors import Actor
from retinue.core.hooks import Hook
from retinue.runs.models import Run, ToolCall

# Ask people about a call, in place of any earlier approval of it.
request_approval: Hook[[Run, ToolCall, Verdict], object] = Hook()
# Whatever approval the call has no longer counts, because of this rule.
supersede_approval: Hook[[ToolCall, dict[str, Any]], None] = Hook()
# The run has ended, so nothing of it may be decided.
cancel_approvals: Hook[[Run, Actor], None] = Hook()
