"""Gets access tokens for the clouds, and lends their SDKs the guarded HTTP client."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import httpx2

from retinue.core import jsontext, outbound, token_cache
from retinue.core.redaction import redact
from retinue.llm import errors
from retinue.llm.exchange import MALFORMED, Endpoint, Failure, ModelError
from retinue.llm.kinds.base import Authorization, as_bearer

TOKEN_SECONDS = 15

_CHECK_CREDENTIAL = "Check the provider's `credential`: its key may have expired or been deleted."


class TokenClient:
    """The HTTP client that an SDK is given. It raises ModelError on a failure, so the SDK never sleeps and retries."""

    def __init__(self, http: httpx2.Client) -> None:
        self._http = http
        self.secret = ""  # Redacted from the server's errors.

    def get(self, url: str, **options: Any) -> httpx2.Response:
        return self.send("GET", url, params=options.get("params") or None, headers=options.get("headers"))

    def post(self, url: str, **options: Any) -> httpx2.Response:
        form = {name: value for name, value in options["data"].items() if value is not None}
        return self.send("POST", url, params=options.get("params") or None, headers=options.get("headers"), data=form)

    def send(self, method: str, url: str, **options: Any) -> httpx2.Response:
        try:
            response = self._http.request(method, url, **options)
        except httpx2.HTTPError as error:
            raise errors.explain_connection(error, f"the token server at {url}") from None
        if response.is_success:
            return response
        reason = ""
        with suppress(*MALFORMED):
            reason = ": ".join(str(response.json().get(name, "")) for name in ("error", "error_description"))
        problem = f"The token server at {url} answered {response.status_code} {redact(reason, self.secret)}"
        if response.is_server_error or response.status_code == 429:
            raise ModelError(problem, Failure.TRANSIENT, advice="Try again later.")
        raise ModelError(problem, advice=_CHECK_CREDENTIAL)


def authorize(endpoint: Endpoint, fetch: Callable[[TokenClient], tuple[str, float]]) -> Authorization:
    """Authorize a request with a cached token, or with the token that `fetch` returns along with its life."""

    def fetch_guarded() -> tuple[str, float]:
        with outbound.client(endpoint.networks, seconds=TOKEN_SECONDS, max_bytes=100_000) as http:
            try:
                token, life = fetch(TokenClient(http))
                if re.fullmatch(r"[!-~]{1,16000}", token):
                    return token, life
            except (httpx2.InvalidURL, OverflowError, *MALFORMED):
                pass  # The error may quote the credential.
        raise ModelError("The token server gave no usable token.", advice=_CHECK_CREDENTIAL)

    key = jsontext.compute_digest([endpoint.kind, endpoint.secret])
    token, was_cached = token_cache.get_token(key, fetch_guarded)
    return as_bearer(token, key if was_cached else None)
