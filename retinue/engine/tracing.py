"""Logs, spans and metrics for runs and tool calls. Spans follow OpenTelemetry's conventions for generative AI."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from retinue.calls import attempts
from retinue.calls.attempt_results import AttemptResult
from retinue.calls.transports import Attempt
from retinue.core.telemetry import logs, metrics, traces
from retinue.engine.leases import Lease
from retinue.tools.dispatch import Delivery

logger = logging.getLogger(__name__)


@contextmanager
def trace_run(lease: Lease) -> Iterator[None]:
    attributes = {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.provider.name": "retinue",  # Each model call's own span names the model's provider.
        "gen_ai.agent.id": lease.agent_id,
        "gen_ai.conversation.id": lease.run_id,
        "retinue.tenant_id": lease.tenant_id,
    }
    with (
        logs.context(tenant_id=lease.tenant_id, run_id=lease.run_id),
        traces.span("invoke_agent", attributes, parent=lease.traceparent),
    ):
        logger.info("Took the run")
        yield
        logger.info("Let the run go")


def send_traced(attempt: Attempt) -> AttemptResult:
    attributes = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.conversation.id": attempt.run.id,
        "gen_ai.tool.name": attempt.tool.name,
        "gen_ai.tool.call.id": attempt.call_id,
        "gen_ai.tool.type": "function",
        "retinue.attempt": attempt.number,
    }
    began = time.monotonic()
    with traces.span(f"execute_tool {attempt.tool.name}", attributes) as span:
        returned = attempts.send(attempt)
        result = returned.outcome.result
        if result.delivery not in (Delivery.SUCCEEDED, Delivery.DEFERRED):
            traces.fail(span, result.delivery.name.lower())
        traces.add_content(span, "gen_ai.tool.call.arguments", attempt.dispatch.arguments)
        traces.add_content(span, "gen_ai.tool.call.result", result.body)
    metrics.TOOL_CALLS.observe(time.monotonic() - began, result.delivery.name.lower())
    return returned
