"""Checks that a webhook, or a request to one of your HTTP tools, came from Retinue."""

import base64
import hmac
import json
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol
from urllib.parse import parse_qsl, unquote, urlsplit

from retinue_client._generated.models import TypedEvent
from retinue_client._parsing import parse_event
from retinue_client.errors import SignatureError

TOLERANCE_SECONDS = 300

_SIGNED_HEADERS = ("retinue-tenant", "retinue-run", "retinue-agent", "retinue-callback", "idempotency-key")


class Headers(Protocol):
    def items(self) -> Iterable[tuple[str, str]]: ...


@dataclass(frozen=True)
class ToolRequest:
    """The signed headers of a request to a tool. An admin's trial of a tool has no run and no agent."""

    tenant: str
    run: str | None
    agent: str | None
    callback: str | None
    idempotency_key: str


def verify_webhook(body: bytes | str, headers: Headers, secret: str | None) -> TypedEvent:
    """Return a webhook's event, or raise SignatureError. Pass the body exactly as it arrived."""
    given, content = _lower(headers), _as_bytes(body)
    timestamp = given.get("webhook-timestamp", "")
    _check(
        f"{given.get('webhook-id')}.{timestamp}.".encode() + content, given.get("webhook-signature"), timestamp, secret
    )
    return parse_event(json.loads(content))


def verify_tool_request(method: str, url: str, headers: Headers, body: bytes | str, secret: str | None) -> ToolRequest:
    """Return who a request to your tool is for, or raise SignatureError.

    `url` is the whole URL with its query, and with the host that the tool is registered with. Its path must be
    percent-encoded, so do not pass Flask's or Starlette's `request.url`, whose path is decoded.
    """
    given, parts = _lower(headers), urlsplit(url)
    tenant, run, agent, callback, key = signed = [given.get(name, "") for name in _SIGNED_HEADERS]
    timestamp, host = given.get("retinue-timestamp", ""), re.sub(":(80|443)$", "", parts.netloc.lower())
    texts = [timestamp, method.upper(), host, unquote(parts.path or "/"), *signed]
    texts += [text for pair in parse_qsl(parts.query, keep_blank_values=True) for text in pair]
    content = b"".join(b"%d:%s" % (len(part), part) for part in map(_as_bytes, [*texts, body]))
    _check(content, given.get("retinue-signature"), timestamp, secret)
    return ToolRequest(tenant, run or None, agent or None, callback or None, key)


def _check(content: bytes, signatures: str | None, timestamp: str, secret: str | None) -> None:
    if not (found := re.fullmatch(r"whsec_([A-Za-z0-9+/]{43}=)", (secret or "").strip())):
        raise ValueError("Pass the signing secret that Retinue showed you, which starts with whsec_.")
    if not signatures:
        raise SignatureError("The request has no signature.")
    expected = b"v1," + base64.b64encode(hmac.digest(base64.b64decode(found[1]), content, "sha256"))
    if not any(hmac.compare_digest(expected, _as_bytes(one)) for one in signatures.split()):
        raise SignatureError("The signature does not match. Check the secret, and pass the request as it arrived.")
    if abs(time.time() - int(timestamp)) > TOLERANCE_SECONDS:
        raise SignatureError(f"The signature's time is more than {TOLERANCE_SECONDS} seconds from now.")


def _lower(headers: Headers) -> dict[str, str]:
    return {name.lower(): value for name, value in headers.items()}


def _as_bytes(value: bytes | str) -> bytes:
    if not isinstance(value, bytes | bytearray | str):
        raise TypeError("Pass the request's raw body. Parsed JSON cannot be verified.")
    return value.encode(errors="replace") if isinstance(value, str) else bytes(value)
