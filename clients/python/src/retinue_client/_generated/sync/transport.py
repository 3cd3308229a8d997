# `./dev docs` generates this file from _async/transport.py. Do not edit it.
"""Sends requests with retries, pages through lists, and follows streams."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from time import sleep
from typing import Any, TypeVar
from uuid import uuid4

import httpx2
from typing_extensions import TypeForm

from retinue_client._connections import Connections
from retinue_client._parsing import parse
from retinue_client._requests import OUTAGE_SECONDS, Call, Retries, Settings
from retinue_client.errors import APIConnectionError, RetinueError, SecretNotShownError, make_api_error
from retinue_client.paging import Page

_Result = TypeVar("_Result")
_ENDINGS = ("run.completed", "run.failed", "run.cancelled")
_SILENCE_SECONDS = 35  # The server sends a heartbeat every ten seconds.


@dataclass(frozen=True)
class Transport:
    settings: Settings
    connections: Connections
    retry_seconds: float = 0

    @classmethod
    def open(cls, settings: Settings) -> "Transport":
        return cls(settings, Connections(settings.http_options))

    @property
    def client(self) -> httpx2.Client:
        return self.connections.client

    def close(self) -> None:
        self.client.close()

    def retrying_for(self, seconds: float) -> "Transport":
        return replace(self, retry_seconds=seconds)

    def send(self, call: Call) -> httpx2.Response:
        has_own_key = call.method == "POST" and call.idempotency_key is None
        call = replace(call, idempotency_key=str(uuid4())) if has_own_key else call
        retries = Retries(call.method, self.settings.max_retries, self.retry_seconds)
        while True:
            try:
                with self._translating_errors():
                    response = self.client.send(call.build(self.settings, self.client))
                if response.is_success:
                    break
                raise make_api_error(response)
            except RetinueError as error:
                error.idempotency_key = call.idempotency_key
                sleep(retries.pause_or_raise(error))
        if has_own_key and call.has_secret and "Idempotent-Replayed" in response.headers:
            made = response.json().get("id", "a secret")
            raise SecretNotShownError(f"The request made {made}, but the response that showed the secret was lost.")
        return response

    def fetch(self, kind: TypeForm[_Result], call: Call) -> _Result:
        return parse(kind, self._fetch_json(call))

    def page(self, kind: type[_Result], call: Call) -> Page[_Result]:
        def fetch_page(cursor: str | None) -> tuple[list[_Result], str | None]:
            page = self._fetch_json(replace(call, query={**call.query, "cursor": cursor}))
            return [parse(kind, item) for item in page["data"]], page["next_cursor"]

        return Page.open(fetch_page, call.query.get("cursor"))

    def follow(self, call: Call, after: int | None) -> Iterator[dict[str, Any] | None]:
        """Yield a run's events after the sequence number `after`, and connect again until the run has ended.

        With no `after`, the stream is a thread's, which goes on from run to run.
        Yields None whenever the server closes the stream before the run's last event.
        """
        retries, has_ended = Retries("GET", self.settings.max_retries, OUTAGE_SECONDS), False
        last_id, endings = ("", ()) if after is None else (str(after), _ENDINGS)
        while not has_ended:
            headers = {"Accept": "text/event-stream"} | ({"Last-Event-ID": last_id} if last_id else {})
            request = replace(call, headers=headers).build(
                replace(self.settings, timeout=_SILENCE_SECONDS), self.client
            )
            try:
                with self._translating_errors():
                    with closing(self.client.send(request, stream=True)) as response:
                        if response.status_code == 204:
                            return
                        if not response.is_success:
                            response.read()
                            raise make_api_error(response)
                        retries.reset()
                        for frame in httpx2.EventSource(response, max_event_size=None):
                            event = json.loads(frame.data)
                            last_id, has_ended = frame.id or last_id, has_ended or event["type"] in endings
                            yield event
            except RetinueError as error:
                sleep(retries.pause_or_raise(error))
            else:
                if not has_ended:
                    yield None
                    sleep(0.25)

    def _fetch_json(self, call: Call) -> Any:
        response = self.send(call)
        try:
            return response.json()
        except ValueError:
            raise RetinueError(f"{self.settings.get_base_url()} did not answer with JSON. Is it Retinue?") from None

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except httpx2.RequestError as error:
            cause = str(error) or type(error).__name__
            raise APIConnectionError(f"There is no answer from {self.settings.get_base_url()}: {cause}") from error
