"""Puts a credential on a request at the moment of sending, and takes it back out of what is said in reply."""

import base64
import hashlib
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote_plus

import httpx2

from retinue.core import jsontext, outbound
from retinue.core.actors import Actor
from retinue.core.addresses import Networks
from retinue.core.redaction import MARK, redact
from retinue.platform import credentials, tenants
from retinue.platform.models import Credential
from retinue.tools.requests import with_parameter

Auth = Mapping[str, Any]

TOKEN_SECONDS = 15
DEFAULT_TOKEN_LIFE = 300
MAX_TOKEN_LIFE = 86_400
_LONGER_THAN_A_WORD = 12

# Access tokens live only in this process's memory, each with the time from which it is no longer used.
_tokens: dict[str, tuple[str, float]] = {}


class NoToken(Exception):
    def __init__(self, reason: str, *, may_pass: bool = False) -> None:
        super().__init__(f"The OAuth server gave no token: {reason}")
        self.may_pass = may_pass


def bound(auth: Auth, url: str, *, actor: Actor, field: str) -> dict[str, Any]:
    """`auth` with its credential's id, if that may go to `url`. A token is held to the same origins as its secret."""
    urls = [url]
    if "oauth2" in auth:
        urls.append(auth["oauth2"]["token_url"])
        tenants.check_reachable(urls[-1], field=f"{field}.oauth2.token_url")
    credential = credentials.bind(auth["credential"], *urls, actor=actor, field=f"{field}.credential")
    return {**auth, "credential": credential.id}


def login_for(auth: Auth | None, url: str, networks: Networks) -> "Login":
    """Raises CredentialUnusable."""
    if not auth:
        return Login()
    urls = [url, auth["oauth2"]["token_url"]] if "oauth2" in auth else [url]
    return Login(auth, credentials.reveal(Credential.objects.get(pk=auth["credential"]), *urls), networks)


def sign_with_mark(auth: Auth | None, url: str, headers: httpx2.Headers) -> str:
    """As `Login.sign`, for the record."""
    return _sign(auth, MARK, url, headers) if auth else url


class Login:
    """For one call. It touches no database."""

    def __init__(self, auth: Auth | None = None, secret: str = "", networks: Networks = ()) -> None:
        self._auth, self._secret, self._networks = auth, secret, networks
        self._shown = {secret} - {""}
        self._token: str | None = None
        self._token_is_old = False

    @property
    def longest_secret(self) -> int:
        return max(map(len, self._shown), default=0)

    def sign(self, url: str, headers: httpx2.Headers) -> str:
        """Changes `headers`, and gives the URL to use. Raises NoToken."""
        if not self._auth:
            return url
        if "oauth2" in self._auth:
            value = self._token = self._token or self._kept_or_new_token(self._auth)
        elif "basic" in self._auth:
            value = _basic(self._auth["basic"]["username"], self._secret)
        else:
            value = self._secret
        self._shown.add(value)
        return _sign(self._auth, value, url, headers)

    def drop_token(self) -> bool:
        """After a 401. True if the token was from an earlier call, so that a new one may fare better."""
        was_old, self._token, self._token_is_old = self._token_is_old, None, False
        _tokens.pop(self._slot(), None)
        return was_old

    def redact(self, text: str, *, shortest: int = 0) -> str:
        for secret in sorted(self._shown, key=len, reverse=True):
            if len(secret) >= shortest:
                text = redact(text, secret)
        return jsontext.clean_text(text)

    def redact_definitions(self, text: str) -> str:
        """A short password such as `admin` is likely to be a word of a path, which has to stay as it is."""
        return self.redact(text, shortest=_LONGER_THAN_A_WORD)

    def reason_for(self, error: BaseException, seconds: float) -> str:
        if isinstance(error, httpx2.TimeoutException | TimeoutError):
            return f"the time limit of {seconds:g} seconds was reached."
        return self.redact(str(error) or type(error).__name__)[:500].rstrip(".") + "."

    def _slot(self) -> str:
        return hashlib.sha256(jsontext.encode([self._auth, self._secret], sort_keys=True)).hexdigest()

    def _kept_or_new_token(self, auth: Auth) -> str:
        now = time.monotonic()
        token, good_until = _tokens.get(self._slot(), ("", now))
        self._token_is_old = good_until > now
        if not self._token_is_old:
            token, life = self._new_token(auth["oauth2"])
            for slot in [slot for slot, (_, until) in _tokens.copy().items() if until <= now]:
                _tokens.pop(slot, None)
            _tokens[self._slot()] = (token, now + life - min(60, life / 2))
        return token

    def _new_token(self, client: Auth) -> tuple[str, float]:
        form = {"grant_type": "client_credentials"}
        form |= {name: client[name] for name in ("scope", "audience") if name in client}
        headers = {"Accept": "application/json", "User-Agent": outbound.USER_AGENT}
        if client.get("secret_in") == "body":
            form |= {"client_id": client["client_id"], "client_secret": self._secret}
        else:
            self._shown.add(pair := _basic(quote_plus(client["client_id"]), quote_plus(self._secret)))
            headers["Authorization"] = f"Basic {pair}"
        try:
            with outbound.client(self._networks, seconds=TOKEN_SECONDS, max_bytes=100_000) as http:
                response = http.post(client["token_url"], data=form, headers=headers)
        except httpx2.HTTPError as error:
            may_pass = not isinstance(error, outbound.AddressRefused)
            raise NoToken(self.reason_for(error, TOKEN_SECONDS), may_pass=may_pass) from None
        reply: dict[str, Any] = {}
        with suppress(ValueError, TypeError):
            reply = dict(jsontext.loads(response.content))
        token = reply.get("access_token")
        if not (response.is_success and isinstance(token, str) and re.fullmatch(r"[!-~]{1,16000}", token)):
            said = self.redact(str(reply.get("error", "no `access_token`")))[:100]
            may_pass = response.is_server_error or response.status_code == 429
            raise NoToken(f"it answered HTTP {response.status_code}, with {said}.", may_pass=may_pass)
        life = re.match(r"[0-9]{1,12}", str(reply.get("expires_in")))
        return token, min(int(life[0]), MAX_TOKEN_LIFE) if life else DEFAULT_TOKEN_LIFE


def _basic(username: str, password: str) -> str:
    return base64.b64encode(f"{username}:{password}".encode()).decode()


def _sign(auth: Auth, value: str, url: str, headers: httpx2.Headers) -> str:
    value = auth.get("prefix", "") + value
    if auth.get("query"):
        return with_parameter(url, auth["query"], value)
    headers[auth["header"]] = value
    return url
