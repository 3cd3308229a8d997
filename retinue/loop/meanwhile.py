"""Answers a customer who writes while a call waits for approval or for their account. Needs the run's lock.

The model is asked on the side: it gets the conversation, the present state of its open calls, and the new messages.
Nothing that it calls is run, and the transcript does not change, so the waiting call and its approval stay as they
are. Once the calls are settled, the model reads the messages again, with the answer that it gave.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.conf import settings

from retinue.agents.models import Completion
from retinue.core import hot_path, jsontext
from retinue.core.actors import SYSTEM, Actor
from retinue.engine import lifecycle, queueing
from retinue.llm.exchange import Block, ModelError, Reply
from retinue.loop import messages, model_call, model_choice, replies
from retinue.loop.budgets import reservations
from retinue.loop.context import transcript
from retinue.loop.context.transcript import Conversation, make_text_block
from retinue.loop.model_call import AskModel
from retinue.platform.models import ModelProvider
from retinue.runs import store
from retinue.runs.models import IN_PROGRESS, CallStatus, Message, Run, ToolCall
from retinue.tools.models import ASK_USER, FINISH

# Sent if the model cannot be asked, or gives no text that is meant for the customer.
STANDARD_ANSWER = "Your message has arrived. A colleague has to check something first, and then you will get an answer."
CONNECT_ANSWER = "Your message has arrived. Please connect your account first, and then you will get an answer."
MIN_SECONDS_LEFT = 20

_STATES: dict[str, str] = {
    CallStatus.WAITING_FOR_APPROVAL: "Not run yet. This call is waiting for a person, who may approve or reject it.",
    CallStatus.PENDING: "Not run yet. This call is waiting for its turn.",
    CallStatus.EXECUTING: "This call has been sent, and its result has not come yet.",
}
_INSTRUCTION = (
    "The user has written while a call waits for approval. Reply to the user now, in plain text. Do not say that the "
    "call is done or will be approved. You cannot call tools or withdraw the call now. The reviewer sees the user's "
    "messages, and you can act on them once the call is decided."
)
_CONNECT_INSTRUCTION = (
    "The user has written while a call waits for them to connect their own account. They are shown a link for that, "
    "which you cannot see. Reply to the user now, in plain text. Do not say that the call is done, and never ask for a "
    "password or a token. You cannot call tools or withdraw the call now."
)


@dataclass
class AnswerMeanwhile(AskModel):
    read_ids: Sequence[str] = ()  # The messages that the model is shown.
    is_streamed = False

    def list_called_versions(self) -> Collection[str]:
        return ()

    def take_answer(self, run: Run, data: dict[str, Any]) -> None:
        answer = self.answer
        unread = run.messages.filter(delivered_at_step=None).exclude(pk__in=self.read_ids)
        has_new_note = unread.exclude(kind=Message.Kind.MESSAGE).exists()
        if has_new_note or not (is_owed(run) and _has_waiting_call(run)):  # The answer would be out of date.
            run.record_event("model.discarded", data)
            return
        data |= {"request_id": answer.request_id}
        if isinstance(answer, ModelError):
            run.record_event("model.failed", data | {"error": answer.explanation})
        else:
            run.record_event("model.replied_meanwhile", data, actor=run.agent_actor)
        _send(run, _find_text(run, answer) if isinstance(answer, Reply) else None)
        run.loop.owes_answer = unread.filter(kind=Message.Kind.MESSAGE).exists()


def is_owed(run: Run) -> bool:
    """Say whether a customer's message waits for an answer that the agent may give."""
    return run.loop.owes_answer and not (run.taken_over_at or run.loop.is_interrupted)


def is_due(run: Run) -> bool:
    return is_owed(run) and _has_waiting_call(run)


def ask_model(run: Run) -> AnswerMeanwhile | None:
    """Return the model call, or else send the standard answer or wait. Stopping the run would lose the approval."""
    # With a planner or an evaluator, only checked text reaches the customer.
    if not (run.loop.has_roles or run.agent.archived_at) and run.seconds_left > MIN_SECONDS_LEFT:
        try:
            with suppress(ModelError, reservations.CannotAfford):
                return _prepare(run)
        except reservations.MustWait:
            queueing.back_off(run, lifecycle.BUDGET)
            return None
    _send(run, None)
    return None


def _prepare(run: Run) -> AnswerMeanwhile:
    is_fake = model_choice.uses_fake_model(run)
    provider = None if is_fake else hot_path.read(ModelProvider, str(run.loop.provider_id))
    target, unread = model_call.make_target(run, provider), messages.list_undelivered(run)
    blocks = [_describe_call(call) for call in store.read_calls_of_step(run)]
    blocks += [block for message in unread for block in messages.make_blocks(message)]
    conversation = Conversation()
    conversation.catch_up(run)
    conversation.add_unstored_turn(
        [*blocks, make_text_block(_CONNECT_INSTRUCTION if _awaits_user(run) else _INSTRUCTION)]
    )
    spend = reservations.reserve_or_raise(run, conversation.size, target.prices)
    seconds = min(run.seconds_left / 2, settings.RETINUE_MODEL_TIMEOUT_SECONDS)  # The waiting call needs time too.
    options, read_ids = replies.choose_thinking_options(run), [message.id for message in unread]
    return AnswerMeanwhile(conversation, conversation.size, run.steps, spend, target, options, False, seconds, read_ids)


def _has_waiting_call(run: Run) -> bool:
    calls = store.read_calls_of_step(run) if run.has_open_calls else []
    return any(call.status == CallStatus.WAITING_FOR_APPROVAL or call.find_connection_wait() for call in calls)


def _awaits_user(run: Run) -> bool:
    return any(call.find_connection_wait() for call in store.read_calls_of_step(run))


def _describe_call(call: ToolCall) -> Block:
    if call.status not in IN_PROGRESS:
        return transcript.make_tool_result(call)
    state = "Not run yet. This call needs the user's account." if call.find_connection_wait() else _STATES[call.status]
    content = [make_text_block(state)]
    return {"type": "tool_result", "tool_use_id": call.external_id, "content": content, "is_error": True}


def _find_text(run: Run, reply: Reply) -> str | None:
    """Return the text that is meant for the customer. Text beside any other call is written for a reviewer."""
    text = transcript.join_text(reply.blocks, "text")
    if not reply.tool_uses:
        return text if reply.stop_reason in ("end_turn", "stop_sequence") else None
    if len(reply.tool_uses) > 1 or reply.stop_reason != "tool_use":
        return None
    name, arguments = reply.tool_uses[0]["name"], reply.tool_uses[0]["input"]
    if name == ASK_USER:
        given = arguments.get("question")
    elif name == FINISH and arguments.get("outcome") == "success":
        is_for_user = run.loop.completion == Completion.END_TURN and isinstance(arguments.get("output"), str)
        given = arguments["output"] if is_for_user else text
    else:
        return None
    return jsontext.clean_text(given).strip() if isinstance(given, str) else None


def _send(run: Run, text: str | None) -> None:
    actor: Actor = run.agent_actor if text else SYSTEM
    text = text or (CONNECT_ANSWER if _awaits_user(run) else STANDARD_ANSWER)
    messages.store_text(run, Message.Kind.ANSWER, text, actor=actor, step=run.steps)
