"""A caller as the docs advise one: it repeats a request under its Idempotency-Key until it has an answer."""

import secrets
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import httpx2

PATIENCE_SECONDS = 120

_http = httpx2.Client(trust_env=False, timeout=30, limits=httpx2.Limits(keepalive_expiry=1))


@dataclass(frozen=True)
class Client:
    url: str
    key: str

    def is_ready(self) -> bool:
        with suppress(httpx2.TransportError):
            return _http.get(f"{self.url}/readyz").is_success
        return False

    def send(self, method: str, path: str, **options: Any) -> httpx2.Response:
        headers = {"Authorization": f"Bearer {self.key}", "Idempotency-Key": secrets.token_hex(16)}
        give_up_at = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < give_up_at:
            with suppress(httpx2.TransportError):
                response = _http.request(method, f"{self.url}/v1{path}", headers=headers, **options)
                if response.status_code not in (429, 503) and "request_in_progress" not in response.text[:200]:
                    return response.raise_for_status() if response.is_server_error else response
            time.sleep(0.3)
        raise TimeoutError(f"{method} {path} got no answer in {PATIENCE_SECONDS} seconds.")

    def post(self, path: str, /, **body: Any) -> Any:
        return self.send("POST", path, json=body).raise_for_status().json()

    def list(self, path: str, /, **filters: Any) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = []
        while True:
            page = self.send("GET", path, params={"limit": 200, **filters}).raise_for_status().json()
            rows += page["data"]
            if not page["next_cursor"]:
                return rows
            filters["cursor"] = page["next_cursor"]
