"""Builds requests, and decides when to retry them. The synchronous and asynchronous clients share this."""

import json
import os
import random
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

import httpx2
from pydantic_core import to_json, to_jsonable_python

from retinue_client.errors import APIConnectionError, APIError, RetinueError

MAX_WAIT_SECONDS = 30  # For one request that waits. Proxies often cut a silent connection after a minute.
OUTAGE_SECONDS = 300  # How long a wait, a stream or a call's result keeps trying to reach the server.
MAX_PAUSE_SECONDS = 60


@dataclass(frozen=True)
class Settings:
    url: str | None
    api_key: str | None = field(repr=False)
    timeout: float
    max_retries: int
    http_options: Mapping[str, Any]

    # The environment is read for each request, so that a test can redirect a client that was made on import.
    def get_base_url(self) -> str:
        url = os.environ.get("RETINUE_URL", "") if self.url is None else self.url
        if not url.startswith(("http://", "https://")):
            raise RetinueError("Pass `url` or set RETINUE_URL, such as http://127.0.0.1:8000.")
        return url.rstrip("/").removesuffix("/v1")

    def get_api_key(self) -> str:
        key = (os.environ.get("RETINUE_API_KEY", "") if self.api_key is None else self.api_key).strip()
        if not (key and key.isascii() and key.isprintable()):
            raise RetinueError("Pass `api_key` or set RETINUE_API_KEY.")
        return key


@dataclass(frozen=True)
class Call:
    """One use of an API operation."""

    method: str
    path: str
    query: Mapping[str, Any] = field(default_factory=dict)
    body: Any = None
    content: bytes | str | None = None
    headers: Mapping[str, str] | None = None
    idempotency_key: str | None = None
    needs_key: bool = True
    has_secret: bool = False

    def build(self, settings: Settings, client: httpx2.Client | httpx2.AsyncClient) -> httpx2.Request:
        headers = {"Authorization": f"Bearer {settings.get_api_key()}"} if self.needs_key else {}
        headers |= {"Idempotency-Key": self.idempotency_key} if self.idempotency_key is not None else {}
        headers |= {"Content-Type": "application/json"} if self.body is not None else {}
        return client.build_request(
            self.method,
            settings.get_base_url() + self.path,
            params={name: _format_parameter(value) for name, value in self.query.items() if value is not None},
            content=self.content if self.body is None else _encode_body(self.body),
            headers=headers | dict(self.headers or {}),
            timeout=httpx2.Timeout(settings.timeout + (self.query.get("wait") or 0), connect=min(settings.timeout, 10)),
        )


def encode_segment(text: str, *, safe: str = "") -> str:
    """Encode a part of a URL's path, so that the text cannot lead to another route."""
    if not text or {"", ".", ".."} & set(text.split("/") if safe else [text]):
        raise ValueError(f"{text!r} is not an id, a name or a path.")
    return quote(text, safe=safe)


class Retries:
    """Counts the failures of one request. With `for_seconds`, the request is retried for that long."""

    def __init__(self, method: str, max_retries: int, for_seconds: float = 0) -> None:
        self._method, self._max_retries, self._for_seconds = method, max_retries, for_seconds
        self._failures, self._give_up_at = 0, 0.0

    def reset(self) -> None:
        self._failures = 0

    def pause_or_raise(self, error: RetinueError) -> float:
        """Return the seconds to wait before the next try, or raise `error`."""
        if not self._failures:
            self._give_up_at = time.monotonic() + self._for_seconds
        self._failures += 1
        has_tries_left = self._failures <= self._max_retries or time.monotonic() < self._give_up_at
        if not (has_tries_left and is_transient(error) and self._is_safe(error)):
            raise error
        asked = error.response.headers.get("Retry-After", "") if isinstance(error, APIError) else ""
        backoff = min(0.25 * 2.0 ** min(self._failures, 5), 8) * random.uniform(0.75, 1)
        return min(int(asked), MAX_PAUSE_SECONDS) if asked.isdecimal() else backoff

    def _is_safe(self, error: RetinueError) -> bool:
        """Only a POST has an idempotency key, so any other change is retried only if it surely had no effect."""
        was_not_sent = isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.PoolTimeout)
        return self._method in ("GET", "POST") or was_not_sent or getattr(error, "status", None) == 429


def is_transient(error: RetinueError) -> bool:
    if isinstance(error, APIError):
        return error.status in (408, 429) or error.status >= 500 or error.code == "request_in_progress"
    return isinstance(error, APIConnectionError)


class Deadline:
    def __init__(self, timeout: float | None) -> None:
        self._at = float("inf") if timeout is None else time.monotonic() + timeout

    @property
    def has_passed(self) -> bool:
        return time.monotonic() >= self._at

    def limit(self, seconds: float) -> float:
        """Return `seconds`, or the time that is left if that is less."""
        return round(max(0, min(seconds, self._at - time.monotonic())), 3)


def _encode_body(body: Any) -> bytes:
    # Half of an emoji, as in text that another system has cut, cannot be UTF-8.
    return json.dumps(to_jsonable_python(body), ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def _format_parameter(value: Any) -> str:
    plain = to_jsonable_python(value)
    return plain if isinstance(plain, str) else to_json(plain).decode()
