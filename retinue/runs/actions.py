"""The two slow things that a run does. Each is performed with no transaction, then recorded in one."""

import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from retinue.audit import services as audit
from retinue.core import jsontext, pubsub
from retinue.core.actors import SYSTEM
from retinue.platform.llm import client
from retinue.platform.llm.exchange import Endpoint, ModelError, Reply
from retinue.runs import ledger, lifecycle, replies, spending
from retinue.runs.clearance import Attempt
from retinue.runs.leases import Lease
from retinue.runs.models import Run, RunStatus, Segment, ToolCall
from retinue.tools import executor

logger = logging.getLogger(__name__)


@dataclass
class AskModel:
    segment: Segment
    step: int
    model: str
    endpoint: Endpoint
    request: bytes
    answer: Reply | ModelError = field(init=False)

    def perform(self, lease: Lease) -> None:
        def show(text: str) -> None:
            pubsub.publish(lease.run_id, {"step": self.step, "text": jsontext.clean_text(text)})

        try:
            self.answer = client.ask(self.endpoint, self.request, on_text=show, abandoned=lease.run_ended.is_set)
        except ModelError as error:
            self.answer = error

    def record(self, run: Run, lease: Lease) -> None:
        answer = self.answer
        data = {"step": self.step, **spending.charge(run, self.model, answer.usage, self.endpoint)}
        if not (lease.holds(run) and run.status == RunStatus.RUNNING):
            # The run was cancelled or taken over meanwhile. The tokens were still spent.
            audit.record("model.discarded", data, actor=SYSTEM, run_id=run.id)
        elif isinstance(answer, ModelError):
            data |= {"error": answer.message, "request_id": answer.request_id}
            audit.record("model.failed", data, actor=SYSTEM, run_id=run.id)
            replies.take_failure(run, answer)
        else:
            run.steps = self.step
            audit.record("model.replied", data | replies.describe(answer), actor=run.agent_actor, run_id=run.id)
            replies.take_reply(run, self.segment, answer)


@dataclass
class SendCalls:
    attempts: list[Attempt]
    results: list[executor.Result] = field(init=False)

    def perform(self, lease: Lease) -> None:
        if len(self.attempts) == 1:
            self.results = [_send(self.attempts[0])]
            return
        with ThreadPoolExecutor(len(self.attempts)) as threads:
            self.results = list(threads.map(_send, self.attempts))

    def record(self, run: Run, lease: Lease) -> None:
        calls = ToolCall.objects.in_bulk([attempt.call_id for attempt in self.attempts])
        for attempt, result in zip(self.attempts, self.results, strict=True):
            ledger.add_result(run, calls[attempt.call_id], attempt.number, result)
        lifecycle.go_on_if_resolved(run, actor=SYSTEM)


def _send(attempt: Attempt) -> executor.Result:
    try:
        return executor.send(attempt.dispatch)
    except Exception as error:
        # Only the type is logged, since the message may quote the request and its credential.
        logger.error("Sending %s raised %s", attempt.call_id, type(error).__name__)
        return executor.Result(executor.Delivery.UNCERTAIN, "The exchange with the tool broke down.")
