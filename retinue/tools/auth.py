"""Adds credentials to a request just before it is sent, and redacts them from the reply."""

import base64
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any
from urllib.parse import quote_plus

import httpx2

from retinue.connections import oauth_apps, user_tokens
from retinue.connections.models import OAuthApp
from retinue.connections.services import record_event
from retinue.connections.token_requests import TOKEN_PATTERN, TokenRequestFailed
from retinue.connections.user_tokens import NotConnected, UserToken
from retinue.core import hot_path, jsontext, outbound, token_cache
from retinue.core.actors import Actor
from retinue.core.addresses import Networks
from retinue.core.errors import Invalid
from retinue.core.redaction import MARK, redact
from retinue.platform import credentials, tenants
from retinue.platform.models import Credential
from retinue.tools.requests import list_auths, set_parameter

Auth = Mapping[str, Any]

TOKEN_SECONDS = 15
DEFAULT_TOKEN_LIFE = 300
_MIN_LONG_SECRET = 12


class NoToken(Exception):
    def __init__(self, reason: str, *, is_transient: bool = False) -> None:
        super().__init__(f"The OAuth server gave no token: {reason}")
        self.is_transient = is_transient


class UserTokenUnavailable(NoToken):
    """One user's token is missing, which says nothing about the tool's health."""


class AccountNotConnected(UserTokenUnavailable):
    def __init__(self, app: OAuthApp) -> None:
        super().__init__(f"the user has to connect their {app.name} account.")


def bind_credentials(remote: Mapping[str, Any], url: str, *, actor: Actor, field: str) -> dict[str, Any]:
    """Return `remote` with its credentials' ids, after checking that each may go to `url` and to its token URL."""

    def bind(auth: Auth, place: str) -> Auth:
        if "oauth_app" in auth:
            return {**auth, "oauth_app": oauth_apps.bind(auth["oauth_app"], url, field=f"{place}.oauth_app").id}
        if "oauth2" in auth:
            tenants.check_reachable(auth["oauth2"]["token_url"], field=f"{place}.oauth2.token_url")
        found = credentials.bind(auth["credential"], *_list_urls(auth, url), actor=actor, field=f"{place}.credential")
        return {**auth, "credential": found.id}

    return map_auths(remote, bind, field)


def map_auths(remote: Mapping[str, Any], change: Callable[[Auth, str], Auth], field: str) -> dict[str, Any]:
    """Return `remote` with `change` applied to each credential's settings and to the name of their field."""
    changed = dict(remote)
    if auth := remote.get("auth"):
        changed["auth"] = change(auth, f"{field}.auth")
    if extra := remote.get("extra_auth"):
        changed["extra_auth"] = [change(one, f"{field}.extra_auth.{index}") for index, one in enumerate(extra)]
    if by_scheme := remote.get("security"):
        changed["security"] = {name: change(one, f"{field}.security.{name}") for name, one in by_scheme.items()}
    return changed


def load_login(remote: Mapping[str, Any], url: str, networks: Networks, user: str | None) -> "Login":
    """Decrypt the credentials of `remote` for a request to `url` that is made for `user`. Raises CredentialUnusable."""
    auths = list_auths(remote)
    accounts = [(auth, user_tokens.load(auth["oauth_app"], user, url)) for auth in auths if "oauth_app" in auth]
    secrets = [
        (auth, credentials.reveal(hot_path.read(Credential, auth["credential"]), *_list_urls(auth, url)))
        for auth in auths
        if "credential" in auth
    ]
    return Login(secrets, networks, accounts)


class Login:
    """The credentials for one call, which sign requests and redact replies. Only a refresh uses the database."""

    def __init__(
        self,
        credentials: Sequence[tuple[Auth, str]] = (),
        networks: Networks = (),
        accounts: Sequence[tuple[Auth, UserToken]] = (),
    ) -> None:
        self._credentials, self._networks, self._accounts = credentials, networks, accounts
        self._secrets = {secret for _, secret in credentials} - {""}
        self._tokens: dict[str, tuple[str, bool]] = {}  # Each token, and whether it came from the cache.

    @property
    def longest_secret(self) -> int:
        return max(map(len, self._list_secrets()), default=0)

    @property
    def user(self) -> str | None:
        """The user whose own account the requests use, if they use one."""
        return next((token.user for _, token in self._accounts), None)

    def find_unconnected_app(self) -> OAuthApp | None:
        return next((token.app for _, token in self._accounts if not token.connection), None)

    def note_call_time(self, asked_at: datetime) -> None:
        for _, token in self._accounts:
            token.asked_at = asked_at

    def add_secret(self, secret: str) -> None:
        """Redact this from replies too."""
        self._secrets |= {secret} - {""}

    def record_use_by(self, actor: Actor) -> None:
        """Audit that an admin uses a user's account outside a run. Raises Invalid if the user has not connected."""
        for _, token in self._accounts:
            if not token.connection:
                raise Invalid(
                    "user", f"This user has not connected their {token.app.name} account.", code="not_connected"
                )
            record_event(token.connection, "used", actor=actor)

    def sign(self, url: str, headers: httpx2.Headers) -> str:
        """Add the credentials to `headers` or to the URL, and return the URL to use. Raises NoToken."""
        for auth, secret in self._credentials:
            if "query" in auth:
                url = set_parameter(url, auth["query"], self._make_value(auth, secret))
            elif "header" in auth:
                headers[auth["header"]] = self._make_value(auth, secret)
        for auth, token in self._accounts:
            headers[auth["header"]] = str(auth.get("prefix", "")) + _get_user_token(token)
        return url

    def list_parameter_names(self) -> list[str]:
        return [auth[place] for auth, _ in self._credentials for place in ("query", "body") if place in auth]

    def make_body_fields(self) -> dict[str, str]:
        """Return the credentials that go in the request's body. Raises NoToken."""
        return {auth["body"]: self._make_value(auth, secret) for auth, secret in self._credentials if "body" in auth}

    def drop_token(self) -> bool:
        """Forget the tokens after a 401. Return True if one was not new, so that a new token may work."""
        tokens, self._tokens = self._tokens, {}
        for key in tokens:
            token_cache.forget(key)
        may_renew = [token.note_refusal() for _, token in self._accounts]
        return any(may_renew) or any(was_cached for _, was_cached in tokens.values())

    def redact(self, text: str, *, shortest: int = 0) -> str:
        for secret in sorted(self._list_secrets(), key=len, reverse=True):
            if len(secret) >= shortest:
                text = redact(text, secret)
        return jsontext.clean_text(text)

    def redact_definitions(self, text: str) -> str:
        """Redact only long secrets. A short password such as `admin` may well be a word in a path, which must stay."""
        return self.redact(text, shortest=_MIN_LONG_SECRET)

    def describe_error(self, error: BaseException, seconds: float) -> str:
        if isinstance(error, httpx2.TimeoutException | TimeoutError):
            return f"the time limit of {seconds:g} seconds was reached."
        return self.redact(str(error) or type(error).__name__)[:500].rstrip(".") + "."

    def _list_secrets(self) -> set[str]:
        return self._secrets.union(*(token.secrets for _, token in self._accounts))

    def _make_value(self, auth: Auth, secret: str) -> str:
        value = secret
        if "oauth2" in auth:
            if (key := jsontext.compute_digest([auth, secret])) not in self._tokens:
                self._tokens[key] = token_cache.get_token(key, partial(self._fetch_token, auth["oauth2"], secret))
            value = self._tokens[key][0]
        elif "basic" in auth:
            value = _encode_basic(auth["basic"]["username"], secret)
        self._secrets.add(value)
        return str(auth.get("prefix", "")) + value

    def _fetch_token(self, client: Auth, secret: str) -> tuple[str, float]:
        form = {"grant_type": "client_credentials"}
        form |= {name: client[name] for name in ("scope", "audience") if name in client}
        headers = {"Accept": "application/json", "User-Agent": outbound.USER_AGENT}
        if client.get("secret_in") == "body":
            form |= {"client_id": client["client_id"], "client_secret": secret}
        else:
            self._secrets.add(pair := _encode_basic(quote_plus(client["client_id"]), quote_plus(secret)))
            headers["Authorization"] = f"Basic {pair}"
        try:
            with outbound.client(self._networks, seconds=TOKEN_SECONDS, max_bytes=100_000) as http:
                response = http.post(client["token_url"], data=form, headers=headers)
        except httpx2.HTTPError as error:
            is_transient = not isinstance(error, outbound.AddressRefused)
            raise NoToken(self.describe_error(error, TOKEN_SECONDS), is_transient=is_transient) from None
        reply: dict[str, Any] = {}
        with suppress(ValueError, TypeError):
            reply = dict(jsontext.loads(response.content))
        token = reply.get("access_token")
        if not (response.is_success and isinstance(token, str) and re.fullmatch(TOKEN_PATTERN, token)):
            problem = self.redact(str(reply.get("error", "no `access_token`")))[:100]
            is_transient = response.is_server_error or response.status_code == 429
            raise NoToken(f"it answered HTTP {response.status_code}, with {problem}.", is_transient=is_transient)
        life = re.match(r"[0-9]{1,12}", str(reply.get("expires_in")))
        return token, int(life[0]) if life else DEFAULT_TOKEN_LIFE


class RedactedLogin(Login):
    """Signs a request with a redaction mark in place of each secret, for the audit record."""

    def __init__(self, remote: Mapping[str, Any]) -> None:
        super().__init__([(auth, MARK) for auth in list_auths(remote)])

    def _make_value(self, auth: Auth, secret: str) -> str:
        return str(auth.get("prefix", "")) + MARK


def _get_user_token(token: UserToken) -> str:
    try:
        return token.get()
    except NotConnected:
        raise AccountNotConnected(token.app) from None
    except TokenRequestFailed as error:
        raise UserTokenUnavailable(str(error), is_transient=error.is_transient) from None


def _encode_basic(username: str, password: str) -> str:
    return base64.b64encode(f"{username}:{password}".encode()).decode()


def _list_urls(auth: Auth, url: str) -> list[str]:
    return [url, auth["oauth2"]["token_url"]] if "oauth2" in auth else [url]
