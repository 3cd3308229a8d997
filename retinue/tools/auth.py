"""Adds a credential to a request just before it is sent, and redacts the credential from the reply."""

import base64
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import quote_plus

import httpx2

from retinue.core import hot_path, jsontext, outbound, token_cache
from retinue.core.actors import Actor
from retinue.core.addresses import Networks
from retinue.core.redaction import MARK, redact
from retinue.platform import credentials, tenants
from retinue.platform.models import Credential
from retinue.tools.requests import add_parameter

Auth = Mapping[str, Any]

TOKEN_SECONDS = 15
DEFAULT_TOKEN_LIFE = 300
_MIN_LONG_SECRET = 12


class NoToken(Exception):
    def __init__(self, reason: str, *, is_transient: bool = False) -> None:
        super().__init__(f"The OAuth server gave no token: {reason}")
        self.is_transient = is_transient


def bind_credential(auth: Auth, url: str, *, actor: Actor, field: str) -> dict[str, Any]:
    """Return `auth` with its credential's id, after checking that the credential may go to `url` and any token URL."""
    urls = [url]
    if "oauth2" in auth:
        urls.append(auth["oauth2"]["token_url"])
        tenants.check_reachable(urls[-1], field=f"{field}.oauth2.token_url")
    credential = credentials.bind(auth["credential"], *urls, actor=actor, field=f"{field}.credential")
    return {**auth, "credential": credential.id}


def load_login(auth: Auth | None, url: str, networks: Networks) -> "Login":
    """Decrypt the credential for a request to `url`. Raises CredentialUnusable."""
    if not auth:
        return Login()
    urls = [url, auth["oauth2"]["token_url"]] if "oauth2" in auth else [url]
    return Login(auth, credentials.reveal(hot_path.read(Credential, auth["credential"]), *urls), networks)


def sign_with_mark(auth: Auth | None, url: str, headers: httpx2.Headers) -> str:
    """Sign a request as `Login.sign` does, but with a redaction mark as the secret, for the audit record."""
    return _sign(auth, MARK, url, headers) if auth else url


class Login:
    """The credential for one call, which signs requests and redacts replies without using the database."""

    def __init__(self, auth: Auth | None = None, secret: str = "", networks: Networks = ()) -> None:
        self._auth, self._secret, self._networks = auth, secret, networks
        self._secrets = {secret} - {""}
        self._token: str | None = None
        self._is_token_cached = False

    @property
    def longest_secret(self) -> int:
        return max(map(len, self._secrets), default=0)

    def add_secret(self, secret: str) -> None:
        """Redact this from replies too."""
        self._secrets |= {secret} - {""}

    def sign(self, url: str, headers: httpx2.Headers) -> str:
        """Add the credential to `headers` or to the URL, and return the URL to use. Raises NoToken."""
        if not self._auth:
            return url
        if "oauth2" in self._auth:
            value = self._token = self._token or self._get_token(self._auth)
        elif "basic" in self._auth:
            value = _encode_basic(self._auth["basic"]["username"], self._secret)
        else:
            value = self._secret
        self._secrets.add(value)
        return _sign(self._auth, value, url, headers)

    def drop_token(self) -> bool:
        """Forget the token after a 401. Return True if it came from the cache, so that a new token may work."""
        was_cached, self._token, self._is_token_cached = self._is_token_cached, None, False
        token_cache.forget(self._make_cache_key())
        return was_cached

    def redact(self, text: str, *, shortest: int = 0) -> str:
        for secret in sorted(self._secrets, key=len, reverse=True):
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

    def _make_cache_key(self) -> str:
        return jsontext.compute_digest([self._auth, self._secret])

    def _get_token(self, auth: Auth) -> str:
        fetch = partial(self._fetch_token, auth["oauth2"])
        token, self._is_token_cached = token_cache.get_token(self._make_cache_key(), fetch)
        return token

    def _fetch_token(self, client: Auth) -> tuple[str, float]:
        form = {"grant_type": "client_credentials"}
        form |= {name: client[name] for name in ("scope", "audience") if name in client}
        headers = {"Accept": "application/json", "User-Agent": outbound.USER_AGENT}
        if client.get("secret_in") == "body":
            form |= {"client_id": client["client_id"], "client_secret": self._secret}
        else:
            self._secrets.add(pair := _encode_basic(quote_plus(client["client_id"]), quote_plus(self._secret)))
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
        if not (response.is_success and isinstance(token, str) and re.fullmatch(r"[!-~]{1,16000}", token)):
            problem = self.redact(str(reply.get("error", "no `access_token`")))[:100]
            is_transient = response.is_server_error or response.status_code == 429
            raise NoToken(f"it answered HTTP {response.status_code}, with {problem}.", is_transient=is_transient)
        life = re.match(r"[0-9]{1,12}", str(reply.get("expires_in")))
        return token, int(life[0]) if life else DEFAULT_TOKEN_LIFE


def _encode_basic(username: str, password: str) -> str:
    return base64.b64encode(f"{username}:{password}".encode()).decode()


def _sign(auth: Auth, value: str, url: str, headers: httpx2.Headers) -> str:
    value = auth.get("prefix", "") + value
    if auth.get("query"):
        return add_parameter(url, auth["query"], value)
    headers[auth["header"]] = value
    return url
