"""Anthropic's own Messages API. The other kinds of provider override what differs."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any

import httpx2

from retinue.core import jsontext
from retinue.llm import event_streams
from retinue.llm.exchange import Endpoint, Failure, ModelError, ModelRequest, Thinking

API_VERSION = "2026-10-21"  # Tests hold this, and the rest of each request, against the official SDK's.
CACHE_MARK = {"cache_control": {"type": "ephemeral"}}
_SMALLEST_THINKING_BUDGET = 1024


@dataclass(frozen=True)
class Authorization:
    headers: Mapping[str, str] = field(repr=False)
    secrets: Sequence[str] = field(default=(), repr=False)  # What to redact if the provider echoes it.
    cached_token_key: str | None = None


class Kind:
    telemetry_name = "anthropic"
    required_fields: tuple[str, ...] = ()
    optional_fields: tuple[str, ...] = ("workspace_id",)
    max_file_bytes = 20 * 2**20  # Base64 adds a third, and the API takes 32 MB.
    advice: Mapping[int, str] = {}  # What to change after each HTTP status.

    def check_secret(self, secret: str) -> None:
        """Raise ModelError if this kind cannot use the credential's value, or lacks the SDK that the value needs."""
        if re.match(r"\{|A[KS]IA[A-Z0-9]{16}:", secret):  # Such a value must never go out as a bearer token.
            advice = "Set the provider's `kind` to that cloud: `bedrock`, `vertex` or `foundry`."
            raise ModelError("The credential is a cloud's private key, and not an API key.", advice=advice)

    def get_default_url(self, region: str) -> str | None:
        return "https://api.anthropic.com"

    def spell_model(self, name: str, base_url: str, region: str) -> str | None:
        """Return this provider's id for the Claude model that Anthropic calls `name`, or None if it has no Claude."""
        return name

    def is_regional(self, region: str) -> bool:
        """Say whether every call costs the regional price, whatever the model's id."""
        return False

    def build_url(self, endpoint: Endpoint, model: str) -> str:
        return f"{strip_version(endpoint.base_url)}/v1/messages"

    def build_headers(self, endpoint: Endpoint) -> dict[str, str]:
        workspace = {"Anthropic-Workspace-Id": endpoint.workspace_id} if endpoint.workspace_id else {}
        return {"Anthropic-Version": API_VERSION, **workspace}

    def encode(self, endpoint: Endpoint, request: ModelRequest) -> bytes:
        if "claude" not in request.model:
            request = replace(request, messages=list(map(_join_text_blocks, request.messages)))
        return encode_body(request, {"model": request.model, "stream": True, **CACHE_MARK})

    def authorize(self, endpoint: Endpoint, post: httpx2.Request) -> Authorization:
        self.check_secret(endpoint.secret)
        return as_bearer(endpoint.secret)

    def streams_json(self, endpoint: Endpoint) -> bool:
        return True

    def read_events(
        self, endpoint: Endpoint, request: ModelRequest, chunks: Iterable[bytes]
    ) -> Iterator[Iterable[Any]]:
        """Yield the reply as events of the Messages API, in batches."""
        return event_streams.read_events(chunks)


def require_extra(name: str, module: str) -> None:
    try:
        import_module(module)
    except ImportError:
        advice = f"The operator installs it with `pip install '.[{name}]'`, for the API and the workers."
        raise ModelError(f"This provider needs Retinue's `{name}` extra.", advice=advice) from None


def as_bearer(token: str, cached_token_key: str | None = None) -> Authorization:
    return Authorization({"Authorization": f"Bearer {token}"}, [token], cached_token_key)


def strip_version(base_url: str) -> str:
    """Return the URL without the `/v1` or `/v1/messages` that people often paste with it."""
    return re.sub(r"(/v1(/messages)?)?$", "", base_url.rstrip("/"), count=1)


def encode_body(request: ModelRequest, options: dict[str, Any]) -> bytes:
    """Encode a request of the Messages API, with the options that its kind of provider takes in the body."""
    options = {**options, "max_tokens": request.max_tokens}
    if request.thinking:
        options["thinking"] = _encode_thinking(request)
    if request.effort:
        options["output_config"] = {"effort": request.effort}
    parts = [jsontext.encode(options)[:-1], request.system_and_tools, b'"messages":[%s]}' % b",".join(request.messages)]
    return b",".join(filter(None, parts))


def _join_text_blocks(encoded: bytes) -> bytes:
    """Send a message of plain text as one string. With some chat templates, llama.cpp drops a list without an error."""
    message = json.loads(encoded)
    if any(block["type"] != "text" for block in message["content"]):
        return encoded
    return jsontext.encode(message | {"content": "\n\n".join(block["text"] for block in message["content"])})


def _encode_thinking(request: ModelRequest) -> dict[str, Any]:
    if request.thinking == Thinking.ADAPTIVE:
        # Newer models put their reasons for calls in thinking blocks, which are empty unless we ask for summaries.
        return {"type": "adaptive", "display": "summarized"}
    if request.thinking == Thinking.OFF:
        return {"type": "disabled"}
    if request.max_tokens <= _SMALLEST_THINKING_BUDGET:
        advice = "Raise the agent's `limits.max_output_tokens` or its budget, or change its `thinking`."
        problem = f"Extended thinking needs a reply of more than {_SMALLEST_THINKING_BUDGET:,} tokens."
        raise ModelError(problem, Failure.INVALID_REQUEST, advice=advice)
    return {"type": "enabled", "budget_tokens": max(request.max_tokens // 2, _SMALLEST_THINKING_BUDGET)}
