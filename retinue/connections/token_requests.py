"""Asks an app's token endpoint for a user's tokens, with Authlib over the guarded client."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.httpx_client import OAuth2Client

from retinue.connections.models import OAuthApp
from retinue.core import outbound
from retinue.core.addresses import Networks
from retinue.platform import credentials
from retinue.platform.tenants import current_tenant

SECONDS = 15
TOKEN_PATTERN = r"[!-~]{1,16000}"

# The standard word is `invalid_grant`. GitHub, Slack, Gitea and others have their own.
_MEANS_REVOKED = re.compile(r"invalid_grant|refresh.?token|already used|revoked|expired", re.IGNORECASE)
_MEANS_LATER = ("temporarily_unavailable", "server_error", "slow_down")


@dataclass(frozen=True)
class Issued:
    """Tokens as a provider has issued them."""

    access_token: str | None = field(default=None, repr=False)
    refresh_token: str | None = field(default=None, repr=False)
    expires_in: int | None = None


class TokenRequestFailed(Exception):
    """The token endpoint gave no tokens. The message holds nothing that could be a secret."""

    def __init__(self, reason: str, *, is_transient: bool = False, is_revoked: bool = False) -> None:
        super().__init__(reason)
        self.is_transient, self.is_revoked = is_transient, is_revoked


@dataclass(frozen=True)
class TokenEndpoint:
    """All that a request needs, so that none holds a transaction. Its methods raise TokenRequestFailed."""

    app: OAuthApp
    secret: str | None = field(repr=False)
    networks: Networks

    @classmethod
    def load(cls, app: OAuthApp) -> "TokenEndpoint":
        try:
            secret = credentials.reveal(app.credential, app.token_url) if app.credential else None
        except credentials.CredentialUnusable as error:
            raise TokenRequestFailed(f"the app's secret cannot be used. {error}") from None
        return cls(app, secret, current_tenant().networks)

    def exchange(self, code: str, verifier: str, redirect_uri: str) -> Issued:
        form = {"code": code, "code_verifier": verifier, "redirect_uri": redirect_uri, **self._resource}
        return self._ask(lambda client: client.fetch_token(self.app.token_url, grant_type="authorization_code", **form))

    def refresh(self, refresh_token: str) -> Issued:
        return self._ask(lambda client: client.refresh_token(self.app.token_url, refresh_token, **self._resource))

    @property
    def _resource(self) -> dict[str, Any]:
        return {"resource": self.app.resource} if self.app.resource else {}

    def _ask(self, request: Callable[[OAuth2Client], Mapping[str, Any]]) -> Issued:
        method = "client_secret_post" if self.app.secret_in == "body" else "client_secret_basic"
        replies: list[httpx2.Response] = []
        try:
            # A refresh token may be good for one request, so that request never risks a stale connection.
            with outbound.guarded_transport(self.networks, SECONDS, 100_000, reuse=False) as transport:
                client = OAuth2Client(
                    self.app.client_id,
                    self.secret,
                    method if self.secret else "none",
                    transport=transport,
                    trust_env=False,
                    timeout=SECONDS,
                    headers={"User-Agent": outbound.USER_AGENT},
                    event_hooks={"response": [replies.append]},
                )
                return _read_tokens(request(client))
        except outbound.AddressRefused as error:
            raise TokenRequestFailed(str(error)) from None
        except httpx2.RequestError as error:
            raise TokenRequestFailed(f"it could not be reached ({type(error).__name__}).", is_transient=True) from None
        except (AuthlibBaseError, httpx2.HTTPStatusError, ValueError, TypeError, OverflowError) as error:
            raise _classify(error, replies[-1].status_code if replies else 0) from None


def read_error_code(error: object) -> str:
    """Return an OAuth error code, unless the text is something else, which might quote a secret."""
    return str(error) if re.fullmatch(r"[a-z]+(_[a-z]+){1,4}", str(error)) else "an error"


def _read_tokens(reply: Mapping[str, Any]) -> Issued:
    access, refresh = (_as_token(reply.get(name)) for name in ("access_token", "refresh_token"))
    if not access:
        raise ValueError
    life = re.match(r"[0-9]{1,9}", str(reply.get("expires_in")))
    return Issued(access, refresh, int(life[0]) or None if life else None)  # Some providers write 0 for "never".


def _as_token(value: Any) -> str | None:
    return value if isinstance(value, str) and re.fullmatch(TOKEN_PATTERN, value) else None


def _classify(error: Exception, status: int) -> TokenRequestFailed:
    code, description = (error.error, error.description) if isinstance(error, AuthlibBaseError) else (None, None)
    reason = f"it answered HTTP {status}, with {read_error_code(code) if code else 'no usable `access_token`'}."
    if status >= 500 or status in (408, 429) or code in _MEANS_LATER:
        return TokenRequestFailed(reason, is_transient=True)
    # A wrong client secret is the app's fault, and must not cost every user their connection.
    is_revoked = code != "invalid_client" and bool(_MEANS_REVOKED.search(f"{code} {description}"))
    return TokenRequestFailed(reason, is_revoked=is_revoked)
