"""Sends a request and follows its redirects. Each hop is guarded, and credentials stay on their origin."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import httpx2

from retinue.core import outbound
from retinue.core.addresses import Networks, get_origin, parse_url
from retinue.core.signing import RequestSigner
from retinue.tools.auth import Login

MAX_REDIRECTS = 5
MIN_SECRET_LENGTH = 5  # A shorter secret could be in another parameter, such as a download's signature, by chance.

_KEEP_THE_METHOD = (307, 308)
_REDIRECTS = (301, 302, 303, *_KEEP_THE_METHOD)
_FOR_ANY_ORIGIN = ("accept", "accept-encoding", "range", "user-agent")


@dataclass
class Exchange:
    method: str
    url: str
    headers: httpx2.Headers
    body: bytes | None
    login: Login
    signer: RequestSigner | None = None
    hops: int = 0  # The redirects that have been followed.
    redirect_problem: str | None = None  # Why the last redirect was not followed.

    @contextmanager
    def stream(
        self, networks: Networks, *, seconds: float, max_bytes: int, reuse: bool = True, follow: bool = True
    ) -> Iterator[tuple[httpx2.Response, Iterator[bytes]]]:
        """Yield the last response and its body, within `seconds` in all. Raises httpx2.HTTPError or NoToken."""
        give_up_at = None
        while True:
            headers = httpx2.Headers(self.headers)
            headers.setdefault("Accept-Encoding", "gzip, deflate")
            request = httpx2.Request(
                self.method, self.login.sign(self.url, headers), headers=headers, content=self.body
            )
            if self.signer:
                self.signer.add_headers(request)
            # The clock starts once there is a token, or a slow refresh could cut a write short.
            give_up_at = give_up_at or time.monotonic() + seconds
            left = give_up_at - time.monotonic()
            with outbound.stream(request, networks, seconds=left, max_bytes=max_bytes, reuse=reuse) as (reply, chunks):
                if not (follow and reply.status_code in _REDIRECTS and self._follow(reply)):
                    yield reply, chunks
                    return

    def _follow(self, redirect: httpx2.Response) -> bool:
        try:
            target = find_target(self.url, redirect.headers.get("location"))
            if self.hops == MAX_REDIRECTS:
                raise ValueError(f"There were more than {MAX_REDIRECTS} redirects.")
            is_other_origin = get_origin(target) != get_origin(parse_url(self.url))
            if redirect.status_code not in _KEEP_THE_METHOD and self.method not in ("GET", "HEAD"):
                self.method, self.body = "GET", None
                self.headers.pop("Content-Type", None)
            if is_other_origin and self.body:
                raise ValueError("A request's body is not sent to another origin.")
            target = self._remove_credentials(target) if is_other_origin else target
        except ValueError as error:
            self.redirect_problem = f"The redirect was not followed. {error}"
            return False
        if is_other_origin:
            self.login, self.signer = Login(), None
            self.headers = httpx2.Headers({key: text for key, text in self.headers.items() if key in _FOR_ANY_ORIGIN})
        self.url, self.hops = str(target), self.hops + 1
        return True

    def _remove_credentials(self, target: httpx2.URL) -> httpx2.URL:
        """Remove our credentials from a URL. Servers often copy a request's whole query into their redirect."""
        start, _, query = str(target).partition("?")
        own_names, kept = self.login.list_parameter_names(), []
        for pair in query.split("&"):
            shortest = 0 if pair.partition("=")[0] in own_names else MIN_SECRET_LENGTH
            kept += [pair] if self.login.redact(pair, shortest=shortest) == pair else []
        if self.login.redact_definitions(start) != start:
            raise ValueError("Its Location holds the credential.")
        return httpx2.URL("?".join(filter(None, [start, "&".join(kept)])))


def find_target(url: str, location: str | None) -> httpx2.URL:
    """Return where a redirect from `url` leads. Raises ValueError if it must not be followed."""
    if not location:
        raise ValueError("It has no Location header.")
    try:
        target = parse_url(str(httpx2.URL(url).join(location.partition("#")[0])))
    except (httpx2.InvalidURL, ValueError):
        raise ValueError("Its Location is not a plain http or https URL.") from None
    if (parse_url(url).scheme, target.scheme) == ("https", "http"):
        raise ValueError("It leads from https to http.")
    return target
