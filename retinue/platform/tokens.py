"""Tokens for API keys, invites and sessions. A token names its tenant, so checking it reads no other tenant's rows."""

import hashlib
import re
import secrets

from retinue.core.ids import strip_prefix
from retinue.core.scope import current_tenant_id

API_KEY = "rtk"
AGENT_KEY = "rta"
INVITE = "rti"
SESSION = "rts"


def new_token(kind: str) -> str:
    return f"{kind}_{strip_prefix(current_tenant_id())}_{secrets.token_hex(24)}"


def parse_tenant_id(token: str, *kinds: str) -> str | None:
    match = re.fullmatch(rf"(?:{'|'.join(kinds)})_([0-9a-f]{{32}})_[0-9a-f]{{48}}", token)
    return f"ten_{match[1]}" if match else None


def parse_bearer(authorization: str) -> str:
    scheme, _, token = authorization.partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def hash_token(token: str) -> str:
    # Only this digest is stored. A token has 192 random bits, so a slow hash would add nothing.
    return hashlib.sha256(token.encode()).hexdigest()
