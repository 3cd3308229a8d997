"""Decides what kind of failure a provider's error is, and what an admin should change."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import httpx2

from retinue.core import jsontext, outbound
from retinue.core.redaction import redact
from retinue.llm.exchange import MALFORMED, Endpoint, Failure, ModelError, ModelRequest, Thinking

# An error inside a stream has the status 200, so its type stands for the status that it would have had.
_STATUS_OF_TYPE = {
    **dict.fromkeys(["invalid_request_error", "validationException"], 400),
    **dict.fromkeys(["rate_limit_error", "rate_limit_exceeded", "throttlingException"], 429),
    **dict.fromkeys(["api_error", "overloaded_error", "timeout_error", "server_error"], 500),
    **dict.fromkeys(["internalServerException", "modelStreamErrorException"], 500),
    **dict.fromkeys(["modelTimeoutException", "serviceUnavailableException"], 500),
}
# Most 400s have no error code, so their messages have to tell them apart.
_TOO_LONG = re.compile(r"(?i)(prompt|input) is too long|exceed.{0,30}context|maximum context length|context_length_exc")
_SPEND_LIMIT = re.compile(r"(?i)usage limit|spend(ing)?[ _]limit|credit balance|insufficient_quota")
_THINKING = re.compile(r"(?i)^thinking[.:]|thinking\.(type|display|budget)|adaptive thinking|not support thinking")
_UNREADABLE_FILES = re.compile(
    r"(?i)image input is not supported|unsupported content|not a multimodal model|image_url is only supported|"
    r"not support (image|vision|multimodal)|missing data required for image|invalid message format|unknown part type"
)

_CHECK_MODEL = "Check the model's id, in the provider's `tiers` or the agent's `model`."
_CHECK_URL = "Check the provider's `base_url` and `kind`."
_CHECK_THINKING = "Change the agent's `thinking` to one that this model has, or to null."
# The 400s that no change to the conversation can cure.
_LASTING_400S = [
    (r"effort", Failure.INVALID_REQUEST, "Change the agent's `effort` to one that this model has, or to null."),
    (r"^'?max_(completion_)?tokens\b", Failure.INVALID_REQUEST, "Change the agent's `limits.max_output_tokens`."),
    (r"workspace[-_ ]id", Failure.PERMANENT, "Set the provider's `workspace_id` to the workspace that should pay."),
    (r"^model[.:]|model identifier|invalid model|on-demand throughput", Failure.PERMANENT, _CHECK_MODEL),
    (r"data retention", Failure.PERMANENT, "Allow data retention at the provider, or choose another model."),
    (
        r"not support tools|tool.call.parser|--jinja",
        Failure.PERMANENT,
        "Choose a model that can call tools, and turn tool calls on in its server.",
    ),
    (r"^(tools|system)[.:]|invalid 'tools|invalid schema", Failure.INVALID_REQUEST, "Check the agent's tools."),
]

# A provider's words about these failures describe the account, which every tenant on it shares.
_ACCOUNT_FAILURES = {
    Failure.PERMANENT: "The operator's model provider refused the request.",
    Failure.TRANSIENT: "The operator's model provider is unavailable.",
    Failure.RATE_LIMITED: "The operator's model provider has reached its rate limit.",
}
_SHORTEST_PRIVATE_TEXT = 4


@dataclass(frozen=True)
class _Details:
    type: str = "error"
    code: str = ""
    message: str = ""


def get_request_id(response: httpx2.Response) -> str | None:
    names = ("request-id", "x-request-id", "x-amzn-requestid", "apim-request-id")
    return next((response.headers[name][:200] for name in names if name in response.headers), None)


def explain(error: Exception, response: httpx2.Response | None) -> ModelError:
    """Turn whatever a call has raised into a ModelError."""
    if isinstance(error, httpx2.HTTPError):
        return explain_connection(error, "the model provider")
    if not isinstance(error, ModelError):
        error = ModelError(f"The provider's reply does not follow its protocol: {error!r}", Failure.TRANSIENT)
    if response and response.is_success and "stream" not in response.headers.get("content-type", ""):
        error.advice = f"The reply was not a stream of events. {_CHECK_URL}"
    return error


def explain_connection(error: httpx2.HTTPError, server: str) -> ModelError:
    is_permanent = isinstance(error, outbound.AddressRefused | outbound.ReplyTooLarge)
    advice = ""
    if isinstance(error, httpx2.ReadTimeout):
        advice = "If the model is only slow, raise the provider's `max_silence_seconds`."
    elif "WRONG_VERSION_NUMBER" in str(error):
        advice = "The server does not speak TLS. Check whether its URL should start with http://."
    elif "outbound proxy" in str(error):
        advice = "Ask the operator to check RETINUE_OUTBOUND_PROXY, and that the proxy allows this host and port."
    elif isinstance(error, outbound.NEVER_SENT) and not is_permanent:
        advice = "Check the address, and that the server is running and can be reached from Retinue's machines."
    kind = Failure.PERMANENT if is_permanent else Failure.TRANSIENT
    return ModelError(f"The connection to {server} failed: {error}", kind, advice=advice)


def explain_status(
    response: httpx2.Response, body: bytes, request: ModelRequest, advice_by_status: Mapping[int, str]
) -> ModelError:
    details, status = _read_details(response, body), response.status_code
    if response.is_success:
        status = int(details.code) if re.fullmatch(r"[45]\d\d", details.code) else _STATUS_OF_TYPE.get(details.type, 0)
    kind, advice = _classify(status, details, request)
    return ModelError(
        f"The model provider answered {response.status_code} {details.type}: {details.message}".rstrip(": "),
        kind,
        retry_after=outbound.get_retry_after(response),
        request_id=get_request_id(response),
        advice=advice or advice_by_status.get(status) or _advise_by_status(status),
    )


def hide_account(error: ModelError, endpoint: Endpoint) -> ModelError:
    """Return the error as a tenant may see it. Only a complaint about the tenant's own request keeps its words."""
    if message := _ACCOUNT_FAILURES.get(error.kind):
        return replace(error, message=message, url="", advice="Ask the operator to test the provider.")
    message, host = error.message, httpx2.URL(endpoint.base_url).host
    for private in (endpoint.base_url, host, endpoint.project, endpoint.workspace_id, *endpoint.headers.values()):
        if len(private) >= _SHORTEST_PRIVATE_TEXT:
            message = redact(message, private)
    return replace(error, message=message, url="")


def _read_details(response: httpx2.Response, body: bytes) -> _Details:
    with suppress(*MALFORMED):  # A proxy's error may be a web page.
        parsed = json.loads(body)
        parsed = parsed[0] if isinstance(parsed, list) else parsed  # Google wraps a stream's error in a list.
        error: Any = parsed.get("error", parsed)
        error = {"message": error} if isinstance(error, str) else error
        aws_type = response.headers.get("x-amzn-errortype", "").partition(":")[0]
        anthropic_code = error["details"].get("error_code") if isinstance(error.get("details"), dict) else None
        code = str(anthropic_code or error.get("code") or "")
        error_type = str(aws_type or error.get("type") or error.get("status") or code or "error")
        message = error.get("message") or error.get("Message") or error.get("detail") or ""
        return _Details(error_type, code, message if isinstance(message, str) else jsontext.dumps(message))
    return _Details()


def _classify(status: int, details: _Details, request: ModelRequest) -> tuple[Failure, str]:
    """Return the kind of failure, with advice if the error's words allow some."""
    is_invalid, message = status in (400, 422), details.message
    if _SPEND_LIMIT.search(f"{details.type} {details.code} {message if is_invalid else ''}"):
        return Failure.PERMANENT, "Raise the spending limit, or add credit, in your account with the provider."
    if status == 429:
        return Failure.RATE_LIMITED, "If this goes on, ask the provider for a higher rate limit."
    if status == 413 or (is_invalid and _TOO_LONG.search(f"{details.code} {message}")):
        return Failure.TOO_LONG, ""
    if (is_invalid or status == 500) and _UNREADABLE_FILES.search(message):  # llama.cpp and Ollama answer 500.
        return Failure.FILES_REFUSED, _CHECK_MODEL
    if status in (408, 409, 424) or status >= 500:
        return Failure.TRANSIENT, ""
    if not is_invalid:
        return Failure.PERMANENT, ""
    if _THINKING.search(message) or (request.thinking == Thinking.OFF and "reasoning_effort" in message):
        is_adaptive = request.thinking == Thinking.ADAPTIVE
        return Failure.ADAPTIVE_REFUSED if is_adaptive else Failure.INVALID_REQUEST, _CHECK_THINKING
    lasting = ((kind, advice) for pattern, kind, advice in _LASTING_400S if re.search(pattern, message, re.IGNORECASE))
    return next(lasting, (Failure.HISTORY_REFUSED, ""))


def _advise_by_status(status: int) -> str:
    if status in (401, 403):
        return "Check the provider's `credential`."
    if status == 404:
        return f"{_CHECK_URL} {_CHECK_MODEL}"
    if status == 405 or 300 <= status < 400:
        return f"{_CHECK_URL} Retinue follows no redirects."
    return "The provider may be having an outage. Try again later." if status >= 500 else ""
