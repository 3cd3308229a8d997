"""The driver of an agent's run: ask the model, put its tool calls through the pipeline, give it the results, repeat."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import timedelta

from django.conf import settings
from django.utils.timesince import timesince

from retinue.agents.grants import find_grants
from retinue.calls.context import Backend, Check
from retinue.core import hot_path
from retinue.core.scope import database_now
from retinue.engine import call_steps, lifecycle, pausing, queueing
from retinue.engine.driver import Action, Driver
from retinue.llm.exchange import ModelError
from retinue.loop import meanwhile, messages, model_choice, model_failures, phases, plans, replies, takeovers
from retinue.loop.artifacts import WriteArtifacts
from retinue.loop.budgets import reservations, spending
from retinue.loop.context import segments, transcript, window
from retinue.loop.context.transcript import Conversation
from retinue.loop.control_tools import read_result, stopping
from retinue.loop.model_call import AskModel, Target, make_target
from retinue.loop.roles import flow
from retinue.platform.models import ModelProvider
from retinue.runs import store
from retinue.runs.models import Run, RunStatus, ToolCall
from retinue.runs.models.runs import CALL_WAITS
from retinue.tools.models import ESCALATE, READ_RESULT, ToolVersion

LONG_WAIT = timedelta(minutes=5)


class LoopDriver(Driver):
    def __init__(self, backend: Backend, checks: Sequence[Check]) -> None:
        super().__init__(backend, (*checks, flow.Contract()))
        self.conversation = Conversation()

    def choose_action(self, run: Run, just_answered: Collection[str]) -> Action | None:
        if call_steps.has_calls_to_advance(run) and (action := self._advance_step(run, just_answered)):
            return action
        if run.taken_over_at:
            takeovers.silence(run)
        while run.status == RunStatus.RUNNING and (run.loop.pending_files or flow.is_role_turn(run)):
            if run.loop.pending_files:
                return WriteArtifacts(run.tenant_id, run.loop.pending_files)
            flow.advance(run)
        return self._ask_model(run) if run.status == RunStatus.RUNNING else None

    def _advance_step(self, run: Run, just_answered: Collection[str]) -> Action | None:
        """Advance the calls of the model's last reply. Once all are settled, add the results to the transcript."""
        if run.loop.is_interrupted:
            messages.drop_unsent_calls(run)
        if run.status == RunStatus.RUNNING and meanwhile.is_due(run):
            answering = None if self._pause_if_needed(run) else meanwhile.ask_model(run)
            if answering or run.status != RunStatus.RUNNING:
                return answering
        calls = store.read_calls_of_step(run)
        if read := read_result.find_next_read(run, calls):
            return read
        context = replace(
            self.make_context(run),
            max_result_characters=window.get_result_characters(run, len(calls)),
            max_result_tokens=window.get_result_tokens(run, len(calls)),
        )
        # A call with no tool is to a control tool, which the loop answers itself.
        action = call_steps.advance_calls(context, [call for call in calls if call.tool_id], just_answered)
        if not action and run.status == RunStatus.RUNNING:
            stopping.close_step(run, calls)
        elif run.status in CALL_WAITS and meanwhile.is_due(run):
            queueing.enqueue(run)  # The customer wrote before the call began to wait.
        return action

    def _pause_if_needed(self, run: Run) -> bool:
        if paused := self.backend.find_pause(run):
            pausing.pause_run(run, paused)
        return bool(paused)

    def _ask_model(self, run: Run) -> AskModel | None:
        if run.agent.archived_at:
            lifecycle.stop(run, RunStatus.FAILED, "agent_deleted", "The agent was deleted.")
        elif self._pause_if_needed(run):
            return None
        elif run.steps >= run.limits["max_steps"]:
            lifecycle.fail(run, "max_steps", f"The run took all {run.steps} steps that `limits.max_steps` allows.")
        elif detail := plans.explain_exhausted_limit(run):
            lifecycle.stop(run, RunStatus.NEEDS_HUMAN, plans.STAGE_LIMIT, detail)
        elif not lifecycle.stop_if_out_of_time(run) and (target := _find_target(run)):
            _prepare_conversation(run, self.conversation, target.kind.max_file_bytes)
            if spend := reservations.reserve(run, self.conversation.size, target.prices):
                seconds = min(run.seconds_left, settings.RETINUE_MODEL_TIMEOUT_SECONDS)
                step, size, options = run.steps + 1, self.conversation.size, replies.choose_thinking_options(run)
                return AskModel(self.conversation, size, step, spend, target, options, run.loop.must_hand_off, seconds)
        return None

    def suggest_fallback(self, run: Run, fallback: str) -> str:
        if fallback == ESCALATE:
            return "If you cannot continue without this tool, call `escalate`."
        granted = find_grants(run.agent).filter(content_object_id=fallback).values("content_object_id")
        offered = segments.read_current(run).tool_versions.values()
        other = ToolVersion.objects.filter(pk__in=offered, tool_id__in=granted).first()
        return f"You can try `{other.model_name}` instead." if other else ""

    def explain_long_result(self, call: ToolCall, length: int, path: str, shown: int) -> str:
        advice = f"Read the rest with `{READ_RESULT}`, `reference` {call.id} and `offset` {shown}."
        return f"{super().explain_long_result(call, length, path, shown)} {advice}"

    def ends_on_failure(self, run: Run) -> bool:
        return bool(run.loop.role) or super().ends_on_failure(run)  # People resume the primary run, never a role's.

    def on_work(self, run: Run, seconds: float) -> None:
        phases.count_seconds(run, seconds)

    def on_stop(self, run: Run) -> None:
        run.loop.missing_access = run.loop.question = run.loop.question_expires_at = None

    def on_calls_cancelled(self, run: Run, calls: list[ToolCall]) -> None:
        transcript.answer_calls(run, calls)

    def on_resume(self, run: Run) -> None:
        run.loop.missing_access, run.loop.was_reminded, run.loop.failure_counts = None, False, {}

    def on_takeover(self, run: Run) -> None:
        spending.charge_lost_calls(run)


def _find_target(run: Run) -> Target | None:
    """Return the provider to ask. If no provider can be asked now, make the run stop or wait."""
    if model_choice.uses_fake_model(run):
        return make_target(run, None)
    provider = model_failures.avoid_trouble(run, hot_path.read(ModelProvider, str(run.loop.provider_id)))
    if not provider:
        return None
    try:
        return make_target(run, provider)
    except ModelError as error:
        model_failures.give_up(run, error)
        return None


def _prepare_conversation(run: Run, conversation: Conversation, max_file_bytes: int) -> None:
    now, loop = database_now(), run.loop
    if loop.last_turn_at and now - loop.last_turn_at > LONG_WAIT:
        passed = timesince(loop.last_turn_at, now).replace("\N{NO-BREAK SPACE}", " ")
        run.add_notice(
            f"Time has passed since your last turn: {passed}. It is now {now:%Y-%m-%d %H:%M} UTC. "
            "What you read before then may have changed."
        )
        loop.last_turn_at = now
    if loop.is_interrupted:
        flow.reopen_contract(run)
    conversation.catch_up(run)
    if loop.has_new_model and conversation.has_thinking:  # Only the model and account that signed it can read it.
        segments.begin_without_thinking(run, "model_changed")
        conversation.catch_up(run)
    loop.has_new_model = False
    # Cut first, or the notices could be cut before the model reads them.
    window.cut_if_full(run, conversation, max_file_bytes)
    if run.notices or loop.has_messages:
        transcript.deliver_notices(run)
        messages.deliver(run)
        conversation.catch_up(run)
        window.cut_if_full(run, conversation, max_file_bytes)
    if missing := conversation.named_control_tools - conversation.segment.control_schemas.keys():
        segments.offer_control_tools(run, missing)
        conversation.catch_up(run)
    window.ask_if_nearly_full(run, conversation)
