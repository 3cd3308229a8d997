"""Picks out the model's answers to the user.

The text around a tool call is the call's rationale. It is written for a reviewer, and is never an answer.
"""

from dataclasses import dataclass
from typing import Any

from retinue.agents.models import Completion
from retinue.audit import services as audit
from retinue.runs.models import Run, ToolCall
from retinue.tools.models import FINISH

Event = dict[str, Any]


@dataclass(frozen=True)
class Answer:
    step: int
    text: str


def find_answer(run_id: str, event: Event) -> Answer | None:
    """Return the answer that the user gets at this event of the run, if there is one."""
    if not (data := event["data"]):  # The run was erased.
        return None
    if event["type"] == "conversation.answered":
        return Answer(data["step"], data["text"])
    if event["type"] == "model.replied":
        return _read_plain_reply(run_id, data)
    if event["type"] == "run.completed" or data.get("stop_reason") == "agent_failed":
        return _read_ending(run_id, event)
    return None


def _read_plain_reply(run_id: str, reply: dict[str, Any]) -> Answer | None:
    """Treat a complete reply that calls no tool as an answer. With a planner or an evaluator, it is only a draft."""
    is_whole = reply["stop_reason"] in ("end_turn", "stop_sequence")
    if not (is_whole and reply.get("text")) or reply.get("is_hand_off") or _list_tools_called(run_id, reply["step"]):
        return None
    has_roles = Run.objects.filter(pk=run_id, loop__role_state__isnull=False, loop__role=None).exists()
    return None if has_roles else Answer(reply["step"], reply["text"])


def _read_ending(run_id: str, ending: Event) -> Answer | None:
    earlier = audit.query_events().filter(run_id=run_id, type="model.replied", sequence__lt=ending["sequence"])
    last: Any = earlier.order_by("-sequence").first()
    if not (last and (reply := last.data)) or _read_plain_reply(run_id, reply):  # A plain reply is already sent.
        return None
    run, output = Run.objects.select_related("agent_version").get(pk=run_id), ending["data"]["output"]
    if run.loop.completion == Completion.END_TURN and isinstance(output, str) and output.strip():
        return Answer(reply["step"], output)
    # Any other output is for the integrator, so the answer is the words beside a lone `finish`.
    if _list_tools_called(run_id, reply["step"]) != [FINISH] or reply.get("is_hand_off") or not reply.get("text"):
        return None
    # A model that gives up tends to say why, and the reason may be one that the user must not see.
    arguments = ToolCall.objects.get(run_id=run_id, step=reply["step"]).arguments
    return Answer(reply["step"], reply["text"]) if arguments.get("outcome") == "success" else None


def _list_tools_called(run_id: str, step: int) -> list[str]:
    return list(ToolCall.objects.filter(run_id=run_id, step=step).values_list("tool_name", flat=True))
