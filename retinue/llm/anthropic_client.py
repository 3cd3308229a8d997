"""Makes one streamed call to Anthropic's Messages API, with the tenant's key and through the guarded HTTP client."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

import httpx2

from retinue.core import jsontext, outbound
from retinue.core.redaction import MARK, redact
from retinue.llm.anthropic_stream import MALFORMED, ReplyAssembler, read_events
from retinue.llm.catalog import get_thinking_setting
from retinue.llm.exchange import Endpoint, Failure, ModelError, ModelRequest, Reply

PROVIDER_NAME = "anthropic"
API_VERSION = "2026-10-21"  # A test holds this, and the other headers, against the official SDK's.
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
        with _post(endpoint, request, seconds) as (response, chunks):
            if not response.is_success:
                raise _explain_status(response, b"".join(chunks))
            for events in read_events(chunks):
                for event in events:
                    if event["type"] == "error":
                        raise _explain_status(response, jsontext.encode(event))
                    if text := assembler.add(event):
                        on_text(text)
                if abandoned():
                    raise ModelError("The model call was abandoned.", Failure.TRANSIENT)
            return _redact_key(assembler.finish(response.headers.get("request-id")), endpoint.api_key)
    except (ModelError, httpx2.HTTPError, *MALFORMED) as error:
        failure = _explain(error)
        failure.message = jsontext.clean_text(redact(failure.message, endpoint.api_key))[:1000]
        failure.usage, failure.is_usage_estimated = assembler.estimate_usage()
        raise failure from None  # The cause may quote the key.


def _post(
    endpoint: Endpoint, request: ModelRequest, seconds: float
) -> AbstractContextManager[tuple[httpx2.Response, Iterator[bytes]]]:
    headers = {
        "Authorization": f"Bearer {endpoint.api_key}",
        "Anthropic-Version": API_VERSION,
        "Content-Type": "application/json",
        "Accept": "application/json",
        "User-Agent": outbound.USER_AGENT,
    }
    return outbound.stream(
        httpx2.Request("POST", _get_messages_url(endpoint.base_url), headers=headers, content=_encode(request)),
        endpoint.networks,
        seconds=seconds,
        max_bytes=MAX_REPLY_BYTES,
        is_json=True,
        silence_seconds=MAX_SILENCE_SECONDS,
    )


@lru_cache(maxsize=1024)
def _get_messages_url(base_url: str) -> httpx2.URL:
    return httpx2.URL(f"{base_url.rstrip('/')}/v1/messages")


def _encode(request: ModelRequest) -> bytes:
    options: dict[str, Any] = {"model": request.model, "max_tokens": request.max_tokens, "stream": True}
    options["cache_control"] = {"type": "ephemeral"}  # Marks the end of the conversation so far.
    if thinking := get_thinking_setting(request.model):
        options["thinking"] = thinking
    parts = [jsontext.encode(options)[:-1], request.system_and_tools, b'"messages":[%s]}' % b",".join(request.messages)]
    return b",".join(filter(None, parts))


def _redact_key(reply: Reply, key: str) -> Reply:
    # A placeholder key such as "test" must not be cut out of the reply.
    if len(key) < _SHORTEST_REAL_KEY or jsontext.encode(key)[1:-1] not in jsontext.encode(reply.blocks):
        return reply
    return replace(reply, blocks=jsontext.map_strings(reply.blocks, lambda text: text.replace(key, MARK)))


def _explain(error: Exception) -> ModelError:
    if isinstance(error, ModelError):
        return error
    if isinstance(error, httpx2.HTTPError):
        is_permanent = isinstance(error, outbound.AddressRefused | outbound.ReplyTooLarge)
        kind = Failure.PERMANENT if is_permanent else Failure.TRANSIENT
        return ModelError(f"The connection to the model provider failed: {error}", kind)
    return ModelError(f"The provider's reply does not follow the Messages API: {error!r}", Failure.TRANSIENT)


def _explain_status(response: httpx2.Response, body: bytes) -> ModelError:
    status, error_type, error_code, detail = response.status_code, "error", "", ""
    with suppress(*MALFORMED):  # A proxy's error may be a web page.
        error = json.loads(body)["error"]
        error_type, detail = str(error.get("type") or error_type), str(error.get("message") or "")
        error_code = str(error["details"]["error_code"])
    hint = " Check the provider's credential." if status in (401, 403) else ""
    return ModelError(
        f"The model provider answered {status} {error_type}: {detail}{hint}",
        _classify(status, error_type, error_code, detail),
        retry_after=outbound.get_retry_after(response),
        request_id=response.headers.get("request-id"),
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
