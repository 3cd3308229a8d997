"""A run's work as the operator sees it. Spans follow OpenTelemetry's conventions for generative AI."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from opentelemetry.trace import SpanKind

from retinue.core.telemetry import logs, metrics, traces
from retinue.platform.llm.exchange import Block, ModelError, Reply
from retinue.runs.calls.returns import Return
from retinue.runs.calls.sending import Attempt
from retinue.runs.leases import Lease
from retinue.runs.models import Spend
from retinue.tools.dispatch import Delivery

logger = logging.getLogger(__name__)


@contextmanager
def driving(lease: Lease) -> Iterator[None]:
    attributes = {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.provider.name": "anthropic",
        "gen_ai.agent.id": lease.agent_id,
        "gen_ai.conversation.id": lease.run_id,
        "retinue.tenant_id": lease.tenant_id,
    }
    with (
        logs.about(tenant_id=lease.tenant_id, run_id=lease.run_id),
        traces.span("invoke_agent", attributes, parent=lease.traceparent),
    ):
        logger.info("Took the run")
        yield
        logger.info("Let the run go")


def model_call(run_id: str, spend: Spend, ask: Callable[[], Reply | ModelError]) -> Reply | ModelError:
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "anthropic",
        "gen_ai.conversation.id": run_id,
        "gen_ai.request.model": spend.model,
        "gen_ai.request.max_tokens": spend.output_tokens,
    }
    began = time.monotonic()
    with traces.span(f"chat {spend.model}", attributes, SpanKind.CLIENT) as span:
        answer = ask()
        span.set_attributes(
            {
                "gen_ai.usage.input_tokens": answer.usage.prompt_tokens,
                "gen_ai.usage.output_tokens": answer.usage.output_tokens,
                "gen_ai.usage.cache_read.input_tokens": answer.usage.cache_read_tokens,
                "gen_ai.usage.cache_creation.input_tokens": answer.usage.cache_write_tokens,
            }
        )
        if isinstance(answer, ModelError):
            traces.fail(span, "provider_unavailable" if answer.retryable else "provider_error")
        else:
            span.set_attribute("gen_ai.response.finish_reasons", [answer.stop_reason])
            parts = [part for block in answer.blocks if (part := _part_of(block))]
            message = {"role": "assistant", "parts": parts, "finish_reason": answer.stop_reason}
            traces.add_content(span, "gen_ai.output.messages", [message])
    metrics.MODEL_CALLS.observe(time.monotonic() - began, "failed" if isinstance(answer, ModelError) else "replied")
    for kind, count in asdict(answer.usage).items():
        metrics.TOKENS.add(count, kind.removesuffix("_tokens"))
    return answer


def tool_call(attempt: Attempt, make: Callable[[Attempt], Return]) -> Return:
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
        returned = make(attempt)
        result = returned.work.result
        if result.delivery != Delivery.SUCCEEDED:
            traces.fail(span, result.delivery.name.lower())
        traces.add_content(span, "gen_ai.tool.call.arguments", attempt.dispatch.arguments)
        traces.add_content(span, "gen_ai.tool.call.result", result.body)
    metrics.TOOL_CALLS.observe(time.monotonic() - began, result.delivery.name.lower())
    return returned


def _part_of(block: Block) -> dict[str, Any] | None:
    match block["type"]:
        case "text":
            return {"type": "text", "content": block["text"]}
        case "tool_use":
            return {"type": "tool_call", "id": block["id"], "name": block["name"], "arguments": block["input"]}
    return None
