"""The callback URL, to which a tool that answers later posts its result. The URL's token is the only key it needs."""

import re

from django.conf import settings
from django.utils.crypto import salted_hmac

from retinue.calls import ledger
from retinue.platform.tokens import hash_token
from retinue.runs.models import ToolCall


def has_callback(call: ToolCall) -> bool:
    return bool(call.version.http and call.version.answers_within_seconds)


def make_token(call: ToolCall) -> str:
    """Return the same token for every attempt, since a tool that recognises a retry keeps the first URL."""
    return f"{call.tenant_id}.{call.id}.{salted_hmac('callback', call.id, algorithm='sha256').hexdigest()}"


def accept_token(call: ToolCall) -> None:
    """Store the digest of the call's token, so that the token still works after the secret key has been rotated."""
    ledger.save(call, callback_digests=sorted({*call.callback_digests, hash_token(make_token(call))}))


def make_url(token: str) -> str:
    return f"{settings.RETINUE_PUBLIC_URL}/v1/callbacks/{token}"


def parse_tenant_id(token: str) -> str | None:
    found = re.fullmatch(r"(ten_[0-9a-f]{32})\.call_[0-9a-f]{32}\.[0-9a-f]{64}", token)
    return found[1] if found else None


def find_call(token: str) -> ToolCall | None:
    return ToolCall.objects.filter(pk=token.split(".")[1], callback_digests__contains=[hash_token(token)]).first()
