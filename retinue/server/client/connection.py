"""The command line's HTTP client for a Retinue server."""

import json
import math
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any
from uuid import uuid4

import click
import httpx2

from retinue.core.retry_after import parse_retry_after

RETRY_PAUSES = (1, 2, 4, 8, 15)  # Seconds.
THROTTLED_RETRIES = 5
SILENCE_SECONDS = 35  # A stream has a heartbeat every ten seconds.

_ENDINGS = ("run.completed", "run.failed", "run.cancelled")


class Failed(click.ClickException):
    exit_code = 2  # Exit code 1 means that an eval did not pass.


class Refused(Failed):
    """The error for a request that the API has refused. `codes` holds the API's error codes."""

    def __init__(self, message: str, codes: list[str]) -> None:
        super().__init__(message)
        self.codes = codes


class Unavailable(Failed):
    """The error for a request that may succeed later."""


class Server:
    def __init__(self, timeout: float = 300) -> None:
        self.url, key = os.environ.get("RETINUE_URL", "").rstrip("/"), os.environ.get("RETINUE_API_KEY", "").strip()
        if not (self.url.startswith(("http://", "https://")) and key.isascii() and key.isprintable() and key):
            raise Failed("Set RETINUE_URL, such as http://127.0.0.1:8000, and RETINUE_API_KEY.")
        self._http = httpx2.Client(headers={"Authorization": f"Bearer {key}"}, timeout=timeout)
        self._has_connected = False  # Until then, a failure more likely means a wrong URL than a restart.

    def send(self, method: str, path: str, **options: Any) -> httpx2.Response:
        request = partial(self._http.request, method, self._make_url(path), **options)
        try:
            response = request()
            for _ in range(THROTTLED_RETRIES):  # A 429 has changed nothing, so a retry is safe.
                seconds = parse_retry_after(response.headers.get("Retry-After"))
                if response.status_code != 429 or seconds is None:
                    break
                click.echo(f"The server is busy. Trying again in {seconds:.0f} s.", err=True)
                time.sleep(seconds)
                response = request()
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            self._has_connected |= isinstance(error, httpx2.ReadError | httpx2.RemoteProtocolError)
            raise Unavailable(f"There is no answer from {self.url}: {error}") from None
        self._has_connected = True
        if not response.is_success:
            message, codes = _read_error(response)
            may_pass = response.is_server_error or response.status_code in (408, 429)
            raise Unavailable(message) if may_pass else Refused(message, codes)
        return response

    def read(self, path: str, **query: Any) -> Any:
        return self._send_with_retries("GET", path, params=query)

    def post(self, path: str, **options: Any) -> Any:
        return self._send_with_retries("POST", path, headers={"Idempotency-Key": str(uuid4())}, **options)

    def list(self, path: str, *, at_most: float = math.inf, **filters: Any) -> list[Any]:
        rows: list[Any] = []
        query: dict[str, Any] = {"limit": min(200, at_most), **filters}
        while query.get("cursor", True) and len(rows) < at_most:
            page = self.read(path, **query)
            rows, query["cursor"] = rows + page["data"], page["next_cursor"]
        return rows

    def stream(self, path: str) -> Iterator[Any]:
        """Yield a run's events until its last. If the stream breaks, resume it."""
        after, has_ended = "0", False
        while True:
            headers = {"Accept": "text/event-stream", "Last-Event-ID": after}
            request = partial(self._http.stream, "GET", self._make_url(path), timeout=SILENCE_SECONDS)
            with suppress(httpx2.HTTPError), request(headers=headers) as response:
                for frame in httpx2.EventSource(response, max_event_size=None):
                    after, has_ended = frame.id or after, has_ended or frame.event in _ENDINGS
                    yield json.loads(frame.data)
            if has_ended:
                return
            time.sleep(RETRY_PAUSES[0])
            self.read(path, limit=1)  # This raises if the key is revoked, or the server stays away.

    def _send_with_retries(self, method: str, path: str, **options: Any) -> Any:
        """Return the response's JSON. Retry for long enough to outlast a restart of the server."""
        pauses = iter(RETRY_PAUSES)
        while True:
            try:
                return self.send(method, path, **options).json()
            except Failed as error:
                is_transient = isinstance(error, Unavailable) or "request_in_progress" in getattr(error, "codes", ())
                if not (is_transient and self._has_connected and (seconds := next(pauses, 0))):
                    raise
                time.sleep(seconds)
            except ValueError:
                raise Failed(f"{self.url} did not answer with JSON. Is RETINUE_URL a Retinue server?") from None

    def _make_url(self, path: str) -> str:
        return f"{self.url.removesuffix('/v1')}/v1{path}"


def escape(text: str) -> str:
    """Escape control characters, so that the text cannot steer the terminal or break an XML file."""
    return "".join(char if char.isprintable() or char in "\n\t" else ascii(char)[1:-1] for char in text)


def _read_error(response: httpx2.Response) -> tuple[str, list[str]]:
    """Return a failed response's message and its error codes."""
    try:
        errors = response.json()["errors"]
        problems = [": ".join(filter(None, [one["attr"], one["detail"]])) for one in errors]
    except (ValueError, LookupError, TypeError):
        return f"{response.url} answered HTTP {response.status_code}. Is RETINUE_URL a Retinue server?", []
    return escape("\n".join(problems)), [one.get("code") for one in errors]
