"""Handles a model's reply according to its stop reason. Needs the run's lock."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from retinue.agents.models import Completion
from retinue.engine import lifecycle
from retinue.llm.exchange import Reply, Thinking
from retinue.loop import model_failures, rationales, tool_uses
from retinue.loop.context import transcript, window
from retinue.loop.control_tools import stopping
from retinue.loop.roles import flow
from retinue.runs import store
from retinue.runs.models import Run, Segment

MAX_UNUSABLE_REPLIES = 3
MAX_PAUSES = 6

_CUT_OFF = "Your reply was cut off at its length limit, so none of its calls were run. Do less in one reply."
_THOUGHT_TOO_LONG = "Your last reply reached its length limit while you were still thinking. Think briefly, then act."
_CUT_WHILE_THINKING = "cut_while_thinking"  # A key of `LoopState.failure_counts`.
_NOT_A_TOOL_TURN = "Not run, because your turn did not end as a request for tools. Call it again if you need it."
_REMINDER = "You ended your turn without calling `finish`. Continue the work, or call `finish` or `escalate`."


@dataclass(frozen=True)
class Handling:
    """What the loop does with a reply that has one stop reason."""

    handle: Callable[[Run, Reply], None]
    keep: bool = True  # Whether the reply joins the transcript.
    calls_not_run_because: str | None = _NOT_A_TOOL_TURN


def take_reply(run: Run, segment: Segment, reply: Reply) -> None:
    model_failures.note_reply(run)
    handling = STOP_REASONS.get(reply.stop_reason, _UNKNOWN_STOP_REASON)
    if handling.keep:
        transcript.append_reply(run, reply.blocks)
        tool_uses.submit_calls(run, segment, reply, not_run_because=handling.calls_not_run_because)
        if run.has_open_calls and handling.calls_not_run_because:
            transcript.answer_calls(run, store.read_calls_of_step(run))
    handling.handle(run, reply)
    run.loop.must_hand_off = False


def choose_thinking_options(run: Run) -> dict[str, str | None]:
    """Return the next call's `effort` and `thinking`: the agent's own, unless the last call showed that they fail."""
    version = run.agent_version
    return {
        "effort": "low" if _CUT_WHILE_THINKING in run.loop.failure_counts else version.effort,
        "thinking": None if run.loop.lacks_adaptive_thinking else version.thinking,
    }


def describe(reply: Reply) -> dict[str, Any]:
    return {
        "stop_reason": reply.stop_reason,
        "stop_category": reply.stop_category,
        "text": transcript.join_text(reply.blocks, "text") or None,
        "rationale": rationales.describe_step(reply.blocks),
        "request_id": reply.request_id,
    }


def _handle_tool_use(run: Run, reply: Reply) -> None:
    if not reply.tool_uses:
        _handle_end_of_turn(run, reply)
        return
    model_failures.note_usable_reply(run)
    run.loop.was_reminded = False


def _handle_end_of_turn(run: Run, reply: Reply) -> None:
    model_failures.note_usable_reply(run)
    text = transcript.join_text(reply.blocks, "text")
    if run.loop.must_hand_off and text and not reply.tool_uses:
        window.hand_off(run, {"summary": text})  # The model was asked for a summary, so this is not for the user.
        return
    if run.loop.has_messages:
        return  # The model gets the messages next, and may have more to say.
    if run.loop.completion == Completion.END_TURN and text and not (reply.tool_uses or run.loop.owes_contract):
        try:
            output = stopping.parse_output(run, text)
        except ValueError:
            pass  # The output must then come through `finish`, whose schema says what is wanted.
        else:
            flow.submit_work(run, "success", output)
            return
    if run.loop.was_reminded:
        lifecycle.fail(run, "no_finish", "The agent ended its turn without `finish`, even after a reminder.")
    else:
        run.loop.was_reminded = True
        _remind(run, _REMINDER)


def _handle_cut_off(run: Run, reply: Reply) -> None:
    if not (reply.tool_uses or transcript.join_text(reply.blocks, "text")):
        _handle_cut_off_thinking(run)
        return
    detail = "The model's replies keep being cut off. Raise `limits.max_output_tokens`."
    if _count_unusable(run, reply, "max_tokens", detail) and not reply.tool_uses:
        _remind(run, _CUT_OFF)


def _handle_cut_off_thinking(run: Run) -> None:
    """Ask once more at the lowest effort. The same request would only pay for the same thinking again."""
    options = choose_thinking_options(run)
    has_effort = options["thinking"] != Thinking.EXTENDED or options["effort"]  # Older models may lack `effort`.
    if has_effort and options["effort"] != "low":
        run.loop.count_failure(_CUT_WHILE_THINKING)
        _remind(run, _THOUGHT_TOO_LONG)
    else:
        advice = "Raise `limits.max_output_tokens`, or change the agent's `thinking`."
        lifecycle.fail(run, "max_tokens", f"The model used up its whole reply on thinking. {advice}")


def _ask_again(run: Run, reply: Reply, limit: int = MAX_UNUSABLE_REPLIES) -> None:
    _count_unusable(run, reply, "provider_error", f"The model keeps stopping with {reply.stop_reason}.", limit)


def _handle_refusal(run: Run, reply: Reply) -> None:
    category = f" ({reply.stop_category})" if reply.stop_category else ""
    lifecycle.fail(run, "refusal", f"The model refused to continue{category}.")


def _handle_overflow(run: Run, reply: Reply) -> None:
    run.loop.has_overflowed = _count_unusable(run, reply, "context_overflow", model_failures.NO_ROOM)


def _handle_unknown_reason(run: Run, reply: Reply) -> None:
    lifecycle.fail(run, "provider_error", f"The model stopped for an unknown reason: {reply.stop_reason}.")


def _count_unusable(run: Run, reply: Reply, stop_reason: str, detail: str, limit: int = MAX_UNUSABLE_REPLIES) -> bool:
    """Count the reply under its stop reason, and fail the run at `limit`. Returns True if the run may ask again."""
    if not (is_within_limit := run.loop.count_failure(reply.stop_reason) < limit):
        lifecycle.fail(run, stop_reason, detail)
    return is_within_limit


def _remind(run: Run, text: str) -> None:
    run.add_notice(text)
    run.record_event("run.reminded", {"text": text})


STOP_REASONS = {
    "tool_use": Handling(_handle_tool_use, calls_not_run_because=None),
    "end_turn": Handling(_handle_end_of_turn),
    "stop_sequence": Handling(_handle_end_of_turn),
    "max_tokens": Handling(_handle_cut_off, calls_not_run_because=_CUT_OFF),
    "model_context_window_exceeded": Handling(_handle_overflow, calls_not_run_because=_CUT_OFF),
    "pause_turn": Handling(partial(_ask_again, limit=MAX_PAUSES)),
    "compaction": Handling(partial(_ask_again, limit=MAX_PAUSES)),
    "refusal": Handling(_handle_refusal, keep=False),
    "schema_enforcement_failed": Handling(_ask_again, keep=False),
    "server_timeout": Handling(_ask_again, keep=False),
}
_UNKNOWN_STOP_REASON = Handling(_handle_unknown_reason, keep=False)
