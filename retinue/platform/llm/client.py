"""One streamed call to the Messages API, with the tenant's key and through the guarded client."""

import os
from collections.abc import Callable
from dataclasses import replace

import anthropic
import httpx2

from retinue.core import jsontext, outbound
from retinue.core.redaction import MARK, redact
from retinue.platform.llm.assembly import MALFORMED, ReplyAssembler
from retinue.platform.llm.exchange import Endpoint, ModelError, Reply

MAX_REPLY_BYTES = 32 * 2**20
MAX_SILENCE_SECONDS = 300

_SHORTEST_REAL_KEY = 16
_PASSING_ERRORS = {"api_error", "overloaded_error", "rate_limit_error", "timeout_error"}


def ask(
    endpoint: Endpoint,
    body: bytes,
    *,
    seconds: float,
    on_text: Callable[[str], None] = lambda _: None,
    abandoned: Callable[[], bool] = lambda: False,
) -> Reply:
    """Raises ModelError for anything but a whole reply. It never sleeps or retries."""
    assembler = ReplyAssembler()
    try:
        with (
            outbound.client(endpoint.networks, seconds=seconds, max_bytes=MAX_REPLY_BYTES) as http,
            _sdk(endpoint, http).post(
                "/v1/messages", content=body, cast_to=object, stream=True, stream_cls=anthropic.Stream[object]
            ) as events,
        ):
            for event in events:
                if text := assembler.add(event):
                    on_text(text)
                if abandoned():
                    raise ModelError("The call was abandoned.", retryable=True)
            return _without_key(assembler.finish(events.response.headers.get("request-id")), endpoint.api_key)
    except (ModelError, anthropic.APIError, httpx2.HTTPError, *MALFORMED) as error:
        failure = _explain(error)
        failure.message = jsontext.clean_text(redact(failure.message, endpoint.api_key))[:1000]
        failure.usage, failure.usage_lost = assembler.usage, not _cost_nothing(error)
        raise failure from None  # The cause may quote the key.


def _without_key(reply: Reply, key: str) -> Reply:
    if len(key) < _SHORTEST_REAL_KEY:  # A placeholder such as "test" must not eat into what the model wrote.
        return reply
    return replace(reply, blocks=jsontext.map_strings(reply.blocks, lambda text: text.replace(key, MARK)))


def _sdk(endpoint: Endpoint, http: httpx2.Client) -> anthropic.Anthropic:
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


def _cost_nothing(error: Exception) -> bool:
    if isinstance(error, anthropic.APIStatusError):
        return error.status_code != 200  # With a 200, it failed in mid-stream.
    return isinstance(error.__cause__, outbound.NEVER_SENT)


def _explain(error: Exception) -> ModelError:
    if isinstance(error, ModelError):
        return error
    if isinstance(error, anthropic.APIStatusError):
        return _explain_status(error)
    if isinstance(error, anthropic.APIConnectionError | httpx2.HTTPError):
        cause = (error.__cause__ or error) if isinstance(error, anthropic.APIError) else error
        return ModelError(
            f"The connection to the model provider failed: {cause}",
            retryable=not isinstance(cause, outbound.AddressRefused | outbound.ReplyTooLarge),
        )
    return ModelError(f"The provider's reply does not follow the Messages API: {error!r}", retryable=True)


def _explain_status(error: anthropic.APIStatusError) -> ModelError:
    status, kind, detail = error.status_code, str(error.type or "error"), str(error.api_message or "")
    # An error inside a stream has status 200, so its type must count too.
    passing = kind in _PASSING_ERRORS or status in (408, 409, 429) or status >= 500
    hint = " Check the provider's credential." if status in (401, 403) else ""
    return ModelError(
        f"The model provider answered {status} {kind}: {detail}{hint}",
        retryable=passing and error.error_code != "enforced_spend_limit_reached",
        retry_after=outbound.retry_after(error.response),
        # There is no error code for this. A miss only costs the more exact stop reason.
        too_long=status == 413 or (status == 400 and "prompt is too long" in detail),
        request_id=error.request_id,
    )
