"""The two slow things that a run does. Each is performed with no transaction, then recorded in one."""

import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from retinue.audit import services as audit
from retinue.core import jsontext, pubsub
from retinue.core.actors import SYSTEM
from retinue.core.scope import database_now
from retinue.platform.llm import client
from retinue.platform.llm.exchange import Endpoint, ModelError, Reply
from retinue.runs import budgets, lifecycle, replies, spending
from retinue.runs.calls import results
from retinue.runs.calls.sending import Attempt
from retinue.runs.leases import Lease
from retinue.runs.models import Run, RunStatus, Segment, Spend
from retinue.tools import executor
from retinue.tools.dispatch import Delivery, Result

logger = logging.getLogger(__name__)


@dataclass
class AskModel:
    segment: Segment
    step: int
    spend_id: str
    endpoint: Endpoint
    request: bytes
    prompt_bytes: int
    seconds: float
    answer: Reply | ModelError = field(init=False)

    def perform(self, lease: Lease) -> None:
        def show(text: str) -> None:
            pubsub.publish(lease.run_id, {"step": self.step, "text": jsontext.clean_text(text)})

        try:
            self.answer = client.ask(
                self.endpoint, self.request, seconds=self.seconds, on_text=show, abandoned=lease.run_ended.is_set
            )
        except ModelError as error:
            self.answer = error

    def record(self, run: Run, lease: Lease) -> None:
        answer, spend = self.answer, Spend.objects.filter(pk=self.spend_id).first()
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
                replies.take_failure(run, answer)
        else:
            run.steps, run.last_turn_at = self.step, database_now()
            if answer.usage.prompt_tokens:
                run.counted_tokens, run.counted_bytes = answer.usage.total_tokens, self.prompt_bytes
            audit.record("model.replied", data | replies.describe(answer), actor=run.agent_actor, run_id=run.id)
            replies.take_reply(run, self.segment, answer)


@dataclass
class SendCalls:
    attempts: list[Attempt]
    answers: list[Result] = field(init=False)

    def perform(self, lease: Lease) -> None:
        if len(self.attempts) == 1:
            self.answers = [_send(self.attempts[0])]
            return
        with ThreadPoolExecutor(len(self.attempts)) as threads:
            self.answers = list(threads.map(_send, self.attempts))

    def record(self, run: Run, lease: Lease) -> None:
        results.add(run, list(zip(self.attempts, self.answers, strict=True)))
        lifecycle.go_on_if_resolved(run, actor=SYSTEM)


def _send(attempt: Attempt) -> Result:
    try:
        return executor.send(attempt.dispatch)
    except Exception as error:
        # Only the type is logged, since the message may quote the request and its credential.
        logger.error("Sending %s raised %s", attempt.call_id, type(error).__name__)
        return Result(Delivery.UNCERTAIN, "The exchange with the tool broke down.")
