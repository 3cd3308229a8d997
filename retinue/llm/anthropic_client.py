"""Makes one streamed call to Anthropic's Messages API, with the tenant's key and through the guarded HTTP client."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import anthropic
import httpx2

from retinue.core import jsontext, outbound
from retinue.core.redaction import MARK, redact
from retinue.llm.anthropic_stream import MALFORMED, ReplyAssembler
from retinue.llm.catalog import get_thinking_setting
from retinue.llm.exchange import Endpoint, Failure, ModelError, ModelRequest, Reply

PROVIDER_NAME = "anthropic"
MAX_REPLY_BYTES = 32 * 2**20
MAX_SILENCE_SECONDS = 300

_SHORTEST_REAL_KEY = 16
_TRANSIENT_ERRORS = {"api_error", "overloaded_error", "timeout_error"}
# Most 400s have no error code, so their messages have to tell them apart.
_TOO_LONG = re.compile(r"(prompt|input) is too long|exceed.{0,30}context|maximum context length", re.IGNORECASE)
_SPEND_LIMIT = re.compile(r"usage limit|spend(ing)?[ _]limit|credit balance|insufficient_quota", re.IGNORECASE)
_NOT_ABOUT_HISTORY = re.compile(r"^(tools|system|model|max_tokens|thinking\.\w+)[.:]|data retention", re.IGNORECASE)


def ask(
    endpoint: Endpoint,
    request: ModelRequest,
    *,
    seconds: float,
    on_text: Callable[[str], None] = lambda _: None,
    abandoned: Callable[[], bool] = lambda: False,
) -> Reply:
    """Make one streamed call, with no retry. Raises ModelError for anything but a whole reply."""
    assembler = ReplyAssembler()
    try:
        with (
            outbound.client(endpoint.networks, seconds=seconds, max_bytes=MAX_REPLY_BYTES, is_json=True) as http,
            _make_sdk_client(endpoint, http).post(
                "/v1/messages",
                content=_encode(request),
                cast_to=object,
                stream=True,
                stream_cls=anthropic.Stream[object],
            ) as events,
        ):
            for event in events:
                if text := assembler.add(event):
                    on_text(text)
                if abandoned():
                    raise ModelError("The call was abandoned.", Failure.TRANSIENT)
            return _redact_key(assembler.finish(events.response.headers.get("request-id")), endpoint.api_key)
    except (ModelError, anthropic.APIError, httpx2.HTTPError, *MALFORMED) as error:
        failure = _explain(error)
        failure.message = jsontext.clean_text(redact(failure.message, endpoint.api_key))[:1000]
        failure.usage, failure.is_usage_estimated = assembler.estimate_usage()
        raise failure from None  # The cause may quote the key.


def _encode(request: ModelRequest) -> bytes:
    options: dict[str, Any] = {"model": request.model, "max_tokens": request.max_tokens, "stream": True}
    options["cache_control"] = {"type": "ephemeral"}  # Marks the end of the conversation so far.
    if thinking := get_thinking_setting(request.model):
        options["thinking"] = thinking
    parts = [jsontext.encode(options)[:-1], request.system_and_tools, b'"messages":[%s]}' % b",".join(request.messages)]
    return b",".join(filter(None, parts))


def _redact_key(reply: Reply, key: str) -> Reply:
    if len(key) < _SHORTEST_REAL_KEY:  # A placeholder key such as "test" must not be cut out of the reply.
        return reply
    return replace(reply, blocks=jsontext.map_strings(reply.blocks, lambda text: text.replace(key, MARK)))


def _make_sdk_client(endpoint: Endpoint, http: httpx2.Client) -> anthropic.Anthropic:
    # The SDK reads these even when given a key, and one of them can replace that key with the host's.
    for name in [name for name in os.environ if name.startswith("ANTHROPIC_")]:
        os.environ.pop(name, None)
    return anthropic.Anthropic(
        api_key=endpoint.api_key,
        base_url=endpoint.base_url,
        http_client=http,
        timeout=httpx2.Timeout(MAX_SILENCE_SECONDS, connect=outbound.CONNECT_SECONDS),
        max_retries=0,
        open_telemetry=False,
    )


def _explain(error: Exception) -> ModelError:
    if isinstance(error, ModelError):
        return error
    if isinstance(error, anthropic.APIStatusError):
        return _explain_status(error)
    if isinstance(error, anthropic.APIConnectionError | httpx2.HTTPError):
        cause = (error.__cause__ or error) if isinstance(error, anthropic.APIError) else error
        is_permanent = isinstance(cause, outbound.AddressRefused | outbound.ReplyTooLarge)
        kind = Failure.PERMANENT if is_permanent else Failure.TRANSIENT
        return ModelError(f"The connection to the model provider failed: {cause}", kind)
    return ModelError(f"The provider's reply does not follow the Messages API: {error!r}", Failure.TRANSIENT)


def _explain_status(error: anthropic.APIStatusError) -> ModelError:
    status, detail = error.status_code, str(error.api_message or "")
    hint = " Check the provider's credential." if status in (401, 403) else ""
    return ModelError(
        f"The model provider answered {status} {error.type or 'error'}: {detail}{hint}",
        _classify(status, str(error.type), str(error.error_code), detail),
        retry_after=outbound.get_retry_after(error.response),
        request_id=error.request_id,
    )


def _classify(status: int, error_type: str, error_code: str, detail: str) -> Failure:
    """Decide what kind of failure an error is. An error inside a stream has status 200, so its type counts too."""
    is_invalid = status == 400 or (status == 200 and error_type == "invalid_request_error")
    if _SPEND_LIMIT.search(f"{error_type} {error_code} {detail if is_invalid else ''}"):
        return Failure.PERMANENT
    if status == 429 or error_type == "rate_limit_error":
        return Failure.RATE_LIMITED
    if status in (408, 409) or status >= 500 or error_type in _TRANSIENT_ERRORS:
        return Failure.TRANSIENT
    if status == 413 or (is_invalid and _TOO_LONG.search(detail)):
        return Failure.TOO_LONG
    return Failure.HISTORY_REFUSED if is_invalid and not _NOT_ABOUT_HISTORY.search(detail) else Failure.PERMANENT
