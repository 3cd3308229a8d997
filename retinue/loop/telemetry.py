"""Spans and metrics for model calls. Spans follow OpenTelemetry's conventions for generative AI."""

import time
from collections.abc import Callable
from typing import Any

from opentelemetry.trace import SpanKind

from retinue.core.telemetry import metrics, traces
from retinue.llm.exchange import Block, ModelError, Reply
from retinue.runs.models import Spend


def trace_model_call(
    run_id: str, spend: Spend, provider: str, ask: Callable[[], Reply | ModelError]
) -> Reply | ModelError:
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": provider,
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
            parts = [part for block in answer.blocks if (part := _as_message_part(block))]
            message = {"role": "assistant", "parts": parts, "finish_reason": answer.stop_reason}
            traces.add_content(span, "gen_ai.output.messages", [message])
    metrics.MODEL_CALLS.observe(time.monotonic() - began, "failed" if isinstance(answer, ModelError) else "replied")
    for kind, count in vars(answer.usage).items():
        metrics.TOKENS.add(count, kind.removesuffix("_tokens"))
    return answer


def _as_message_part(block: Block) -> dict[str, Any] | None:
    match block["type"]:
        case "text":
            return {"type": "text", "content": block["text"]}
        case "tool_use":
            return {"type": "tool_call", "id": block["id"], "name": block["name"], "arguments": block["input"]}
    return None
