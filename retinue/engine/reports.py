"""Records a result that a claimant or a callback posts. It passes the same filters and rules as any tool's reply."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from retinue.calls import attempts, ledger, pipeline
from retinue.calls.transports import Outcome
from retinue.core import jsontext
from retinue.core.actors import Actor
from retinue.core.scope import tenant_scope
from retinue.engine import lifecycle
from retinue.engine.driver import make_context
from retinue.runs import store
from retinue.runs.models import CallStatus, ToolCall
from retinue.tools import executor
from retinue.tools.dispatch import Delivery, Dispatch, Result


@dataclass(frozen=True)
class Receipt:
    call: ToolCall
    is_late: bool  # The call had a result already, or had stopped waiting for one.


def make_result(report: dict[str, Any]) -> Result:
    """Return the `Result` for a body that has either `result` or `error`."""
    value = report["error"] if "error" in report else report["result"]
    body = value if value is None or isinstance(value, str) else jsontext.dumps(value)
    if "error" not in report:
        return Result(Delivery.SUCCEEDED, body=body)
    delivery = Delivery.REFUSED if report.get("nothing_happened") else Delivery.ERRORED
    return Result(delivery, "The tool reports a failure.", body, forbids_retry=True)


def record(reported: ToolCall, make: Callable[[Dispatch], Result], reporter: Actor) -> Receipt:
    """Record the result of a call's latest attempt. Open no transaction, since a long result is stored as a file."""
    with tenant_scope(reported.tenant_id), store.lock_run(reported.run_id) as run:
        attempt = attempts.rebuild_attempt(make_context(run), store.read_call(run, reported.step, reported.id))
    sent = attempts.keep_outcome(attempt, Outcome(executor.filter_result(make(attempt.dispatch), attempt.dispatch)))
    with tenant_scope(reported.tenant_id), store.lock_run(reported.run_id) as run:
        context, call = make_context(run), store.read_call(run, reported.step, reported.id)
        is_late = call.status != CallStatus.EXECUTING or call.attempts != attempt.number
        ledger.record_event(call, "reported", {"attempt": attempt.number}, actor=reporter)
        if pipeline.complete(context, [sent]) or not is_late:
            lifecycle.continue_after(run, call)
    return Receipt(call, is_late)
