"""Signs webhooks and requests to tools, and keeps their secrets.

A row's `ciphertext` holds its current secret, followed by each replaced secret as `SECRET@EXPIRY`, in Unix time.
"""

import base64
import hmac
import math
import re
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote, urlsplit

import httpx2

from retinue.core import encryption
from retinue.core.errors import Conflict

SECRET_PREFIX = "whsec_"
MAX_OLD_SECRETS = 4
TENANT_HEADER = "Retinue-Tenant"
SIGNED_HEADERS = (TENANT_HEADER, "Retinue-Run", "Retinue-Agent", "Retinue-Callback", "Idempotency-Key")


def add_secret(ciphertext: str, *, owner_id: str, overlap_seconds: int = 0) -> tuple[str, str]:
    """Return a new secret, and a ciphertext in which the earlier secrets still sign for at most `overlap_seconds`."""
    secret, until = SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode(), time.time() + overlap_seconds
    old = [f"{one}@{int(min(expiry, until))}" for one, expiry in _read(ciphertext, owner_id) if overlap_seconds]
    if len(old) > MAX_OLD_SECRETS:
        detail = f"{MAX_OLD_SECRETS} earlier secrets are still in use. Wait, or end them with `overlap_seconds` 0."
        raise Conflict("too_many", detail)
    return secret, encryption.encrypt(" ".join([secret, *old]), owner_id=owner_id)


def list_secrets(ciphertext: str, *, owner_id: str) -> list[str]:
    """Return the secrets that sign now, newest first. The list is empty if the ciphertext cannot be decrypted."""
    return [secret for secret, _ in _read(ciphertext, owner_id)]


def decode_secret(secret: str) -> bytes:
    """Return a secret's key. Raises ValueError unless the secret is base64, with or without its prefix."""
    if not re.fullmatch("[A-Za-z0-9+/]{2,}=*", encoded := secret.removeprefix(SECRET_PREFIX)):
        raise ValueError("A Standard Webhooks secret is `whsec_` followed by base64.")
    return base64.b64decode(f"{encoded}==")


def sign(signing_secrets: Sequence[str], content: bytes) -> str:
    """Return a signature for each secret, in the format of the Standard Webhooks specification."""
    keys = map(decode_secret, signing_secrets)
    return " ".join(f"v1,{base64.b64encode(hmac.digest(key, content, 'sha256')).decode()}" for key in keys)


def sign_webhook(signing_secrets: Sequence[str], message_id: str, timestamp: str, body: bytes) -> str:
    return sign(signing_secrets, f"{message_id}.{timestamp}.".encode() + body)


@dataclass(frozen=True)
class RequestSigner:
    """Signs a request to a tool. `docs/reference/signatures.md` has the format."""

    tenant_id: str
    signing_secrets: Sequence[str] = field(repr=False)

    def add_headers(self, request: httpx2.Request) -> None:
        request.headers[TENANT_HEADER] = self.tenant_id
        if not self.signing_secrets:
            return
        # The URL is signed in decoded parts, because web frameworks encode it again in different ways.
        now, url = str(int(time.time())), urlsplit(str(request.url))
        texts = [now, request.method, re.sub(":(80|443)$", "", url.netloc), unquote(url.path or "/")]
        texts += [request.headers.get(name, "") for name in SIGNED_HEADERS]
        texts += [text for pair in parse_qsl(url.query, keep_blank_values=True) for text in pair]
        content = b"".join(b"%d:%s" % (len(part), part) for part in [*map(str.encode, texts), request.content])
        request.headers.update({"Retinue-Timestamp": now, "Retinue-Signature": sign(self.signing_secrets, content)})


def _read(ciphertext: str, owner_id: str) -> list[tuple[str, float]]:
    stored = (one.partition("@") for one in (encryption.decrypt(ciphertext, owner_id=owner_id) or "").split())
    found = [(secret, int(expiry) if expiry else math.inf) for secret, _, expiry in stored]
    return [(secret, expiry) for secret, expiry in found if expiry > time.time()]
