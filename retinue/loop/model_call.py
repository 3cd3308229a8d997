"""The action that asks the model, streams its text to listeners, and records its reply and cost."""

import math
import time
from collections.abc import Collection
from copy import copy
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar

from retinue.core import jsontext, pubsub
from retinue.core.scope import database_now
from retinue.engine import lifecycle
from retinue.engine.driver import Action
from retinue.engine.leases import Lease
from retinue.llm import client, fake_client
from retinue.llm.catalog import PriceList
from retinue.llm.exchange import Endpoint, Failure, ModelError, Reply
from retinue.llm.kinds import KINDS
from retinue.llm.kinds.base import Kind
from retinue.loop import model_failures, plans, replies, telemetry, tool_uses
from retinue.loop.budgets import spending
from retinue.loop.context.transcript import Conversation
from retinue.platform import endpoints
from retinue.platform.models import ModelProvider
from retinue.runs.models import Run, RunStatus, Spend
from retinue.workspace.contents import StorageFailed

LISTENER_CHECK_SECONDS = 0.2


@dataclass(frozen=True)
class Target:
    """The provider that one call goes to. The fake model has no provider."""

    endpoint: Endpoint
    prices: PriceList
    provider_id: str | None = None
    is_failing: bool = False

    @property
    def kind(self) -> Kind:
        return KINDS[self.endpoint.kind] if self.provider_id else fake_client.KIND


def make_target(run: Run, provider: ModelProvider | None) -> Target:
    """Raises ModelError if the provider cannot be used."""
    if not provider:
        return Target(fake_client.ENDPOINT, fake_client.PRICES)
    endpoint = endpoints.build_endpoint(provider, run.tenant)
    return Target(endpoint, endpoints.get_prices(provider), provider.id, is_failing=bool(provider.next_try_at))


@dataclass
class AskModel(Action):
    conversation: Conversation
    prompt_bytes: int  # The size of the conversation when the model was asked.
    step: int
    spend: Spend
    target: Target
    thinking_options: dict[str, str | None]
    is_for_hand_off: bool  # The reply is then the model's own summary, which is not streamed.
    seconds: float
    answer: Reply | ModelError = field(init=False)
    is_streamed: ClassVar[bool] = True
    may_yield_after = True  # A run yields only after a reply, so each turn on a thread gains it a step.

    def perform(self, lease: Lease) -> None:
        provider = self.target.kind.telemetry_name
        self.answer = telemetry.trace_model_call(lease.run_id, self.spend, provider, partial(self._ask, lease))

    def _ask(self, lease: Lease) -> Reply | ModelError:
        silent_until = 0.0 if self.is_streamed and not self.is_for_hand_off else math.inf

        def show(text: str) -> None:
            nonlocal silent_until
            if time.monotonic() < silent_until:
                return
            if not pubsub.publish(lease.run_id, {"step": self.step, "text": jsontext.clean_text(text)}):
                silent_until = time.monotonic() + LISTENER_CHECK_SECONDS

        try:
            request = self.conversation.build_request(self.spend.model, self.spend.output_tokens, self.thinking_options)
            ask = client.ask if self.target.provider_id else fake_client.ask
            return ask(
                self.target.endpoint, request, seconds=self.seconds, on_text=show, abandoned=lease.run_ended.is_set
            )
        except ModelError as error:
            return error
        except StorageFailed as failure:
            return ModelError(failure.detail, Failure.NOT_SENT)

    def list_called_versions(self) -> Collection[str]:
        if isinstance(self.answer, ModelError):
            return ()
        return tool_uses.list_called_versions(self.conversation.segment, self.answer)

    def record(self, run: Run, lease: Lease) -> None:
        # Only a worker that takes the run over changes the reservation. This changes a copy, as it may be rolled back.
        spend = copy(self.spend) if lease.holds(run) else Spend.objects.filter(pk=self.spend.id).first()
        answer = self.answer
        if not (spend and (spend.is_reserved or spend.is_estimate)):
            return  # A commit whose confirmation was lost has already recorded the call.
        target = self.target
        data = {"step": self.step, "provider": target.provider_id, **spending.settle(run, spend, answer, target.prices)}
        if target.is_failing and isinstance(answer, Reply):
            endpoints.record_recovery(str(target.provider_id))
        if not (lease.holds(run) and run.status == RunStatus.RUNNING):
            # The run was cancelled or taken over meanwhile. The tokens were still spent.
            run.record_event("model.discarded", data)
        else:
            self.take_answer(run, data)

    def take_answer(self, run: Run, data: dict[str, Any]) -> None:
        """Act on the reply or the error. `data` has the call's figures, for its event."""
        if isinstance(answer := self.answer, ModelError):
            data |= {"error": answer.explanation, "request_id": answer.request_id}
            run.record_event("model.failed", data)
            if not lifecycle.stop_if_out_of_time(run):
                model_failures.handle(run, answer, self.conversation, asked_at=self.spend.created_at)
        else:
            run.steps, run.loop.last_turn_at = self.step, database_now()
            if answer.usage.prompt_tokens:
                run.loop.counted_tokens, run.loop.counted_bytes = answer.usage.total_tokens, self.prompt_bytes
            data |= replies.describe(answer) | ({"is_hand_off": True} if self.is_for_hand_off else {})
            run.record_event("model.replied", data, actor=run.agent_actor)
            plans.count_step(run, answer.usage.total_tokens)
            replies.take_reply(run, self.conversation.segment, answer)
