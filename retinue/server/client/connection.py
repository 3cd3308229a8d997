"""The command line's HTTP client for a Retinue server."""

import os
import time
from contextlib import suppress
from functools import partial
from typing import Any

import click
import httpx2

from retinue.core.retry_after import parse_retry_after

RETRY_PAUSES = (1, 2, 4, 8, 15)  # Seconds.
THROTTLED_RETRIES = 5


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

    def send(self, method: str, path: str, **options: Any) -> httpx2.Response:
        request = partial(self._http.request, method, f"{self.url.removesuffix('/v1')}/v1{path}", **options)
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
            raise Unavailable(f"There is no answer from {self.url}: {error}") from None
        if not response.is_success:
            message, codes = _read_error(response)
            may_pass = response.is_server_error or response.status_code in (408, 429)
            raise Unavailable(message) if may_pass else Refused(message, codes)
        return response

    def read(self, path: str, **query: Any) -> Any:
        """GET `path` and return its JSON. Retry for long enough to outlast a restart of the server."""
        for seconds in RETRY_PAUSES:
            with suppress(Failed):
                return self.send("GET", path, params=query).json()
            time.sleep(seconds)
        return self.send("GET", path, params=query).json()

    def list(self, path: str) -> list[Any]:
        rows: list[Any] = []
        query: dict[str, Any] = {"limit": 200}
        while query.get("cursor", True):
            page = self.read(path, **query)
            rows, query["cursor"] = rows + page["data"], page["next_cursor"]
        return rows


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
