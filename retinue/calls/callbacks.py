"""The callback URL, to which a tool that answers later posts its result. The URL's token is the only key it needs."""

from django.conf import settings
from django.core import signing

from retinue.runs.models import ToolCall

_SALT = "retinue.callback"


def make_token(call: ToolCall) -> str:
    """Return the same token for every attempt, since a tool that recognises a retry keeps the first URL."""
    return signing.Signer(salt=_SALT, sep=".").sign(f"{call.tenant_id}.{call.id}")


def make_url(token: str) -> str:
    return f"{settings.RETINUE_PUBLIC_URL}/v1/callbacks/{token}"


def parse_token(token: str) -> tuple[str, str] | None:
    """Return the ids of the token's tenant and call, or None if Retinue did not sign the token."""
    try:
        tenant_id, call_id = signing.Signer(salt=_SALT, sep=".").unsign(token).split(".")
    except signing.BadSignature:
        return None
    return tenant_id, call_id
