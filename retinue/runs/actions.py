"""Asking the model, and sending calls. Each is performed with no transaction, then recorded in one."""

import math
import time
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, field
from functools import partial

from retinue.audit import services as audit
from retinue.core import jsontext, pubsub
from retinue.core.actors import SYSTEM
from retinue.core.compiled import by_id
from retinue.core.scope import database_now
from retinue.platform.llm import client
from retinue.platform.llm.exchange import Endpoint, Failure, ModelError, Reply
from retinue.runs import budgets, lifecycle, model_failures, observing, plans, replies, spending
from retinue.runs.calls import results, returns
from retinue.runs.calls.sending import Attempt
from retinue.runs.leases import Lease
from retinue.runs.models import Run, RunStatus, Spend
from retinue.runs.transcript import Conversation
from retinue.workspace.contents import StorageFailed

LOOK_FOR_LISTENERS_EVERY = 0.2


@dataclass
class AskModel:
    conversation: Conversation
    step: int
    spend: Spend
    endpoint: Endpoint
    is_for_hand_off: bool  # Its words are then notes to itself, and not for whoever follows the run.
    prompt_bytes: int
    seconds: float
    answer: Reply | ModelError = field(init=False)

    def perform(self, lease: Lease) -> None:
        self.answer = observing.model_call(lease.run_id, self.spend, partial(self._ask, lease))

    def _ask(self, lease: Lease) -> Reply | ModelError:
        silent_until = math.inf if self.is_for_hand_off else 0.0

        def show(text: str) -> None:
            nonlocal silent_until
            if time.monotonic() < silent_until:
                return
            if not pubsub.publish(lease.run_id, {"step": self.step, "text": jsontext.clean_text(text)}):
                silent_until = time.monotonic() + LOOK_FOR_LISTENERS_EVERY

        try:
            request = self.conversation.request(self.spend.model, self.spend.output_tokens)
            return client.ask(
                self.endpoint, request, seconds=self.seconds, on_text=show, abandoned=lease.run_ended.is_set
            )
        except ModelError as error:
            return error
        except StorageFailed as failure:
            return ModelError(failure.detail, Failure.TRANSIENT)

    def record(self, run: Run, lease: Lease) -> None:
        answer, spend = self.answer, by_id(Spend).first(self.spend.id)
        if not (spend and (spend.is_held or spend.is_estimate)):
            return  # It is recorded already, by a commit whose confirmation was lost.
        data = {"step": self.step, **spending.settle(run, spend, answer, self.endpoint.prices)}
        if not (lease.holds(run) and run.status == RunStatus.RUNNING):
            # The run was cancelled or taken over meanwhile. The tokens were still spent.
            audit.record("model.discarded", data, actor=SYSTEM, run_id=run.id)
        elif isinstance(answer, ModelError):
            data |= {"error": answer.message, "request_id": answer.request_id}
            audit.record("model.failed", data, actor=SYSTEM, run_id=run.id)
            if not budgets.stop_if_out_of_time(run):
                model_failures.handle(run, answer, self.conversation, asked_at=spend.created_at)
        else:
            run.steps, run.last_turn_at = self.step, database_now()
            if answer.usage.prompt_tokens:
                run.counted_tokens, run.counted_bytes = answer.usage.total_tokens, self.prompt_bytes
            data |= replies.describe(answer) | ({"is_hand_off": True} if self.is_for_hand_off else {})
            audit.record("model.replied", data, actor=run.agent_actor, run_id=run.id)
            plans.count_step(run, answer.usage.total_tokens)
            replies.take_reply(run, self.conversation.segment, answer)


@dataclass
class SendCalls:
    attempts: list[Attempt]
    returned: list[returns.Return] = field(init=False)

    def perform(self, lease: Lease) -> None:
        make = partial(observing.tool_call, make=partial(returns.make, abandoned=lease.run_ended.is_set))
        if len(self.attempts) == 1:
            self.returned = [make(self.attempts[0])]
            return
        with ThreadPoolExecutor(len(self.attempts)) as threads:
            sending = [threads.submit(copy_context().run, make, attempt) for attempt in self.attempts]
            self.returned = [one.result() for one in sending]

    def record(self, run: Run, lease: Lease) -> None:
        results.add(run, self.returned)
        lifecycle.go_on_if_resolved(run, actor=SYSTEM)
