"""Chooses the client for a model provider. Every client takes the same `ModelRequest` and returns the same `Reply`."""

from collections.abc import Callable
from typing import Protocol

from retinue.llm import anthropic_client, fake_client
from retinue.llm.exchange import Endpoint, ModelRequest, Reply


class ModelClient(Protocol):
    PROVIDER_NAME: str

    def ask(
        self,
        endpoint: Endpoint,
        request: ModelRequest,
        *,
        seconds: float,
        on_text: Callable[[str], None] = ...,
        abandoned: Callable[[], bool] = ...,
    ) -> Reply:
        """Make one streamed call, with no retry. Raises ModelError for anything but a whole reply."""


def get_client(endpoint: Endpoint) -> ModelClient:
    """Return the client for the endpoint. Every real provider so far speaks Anthropic's Messages API."""
    return fake_client if endpoint is fake_client.ENDPOINT else anthropic_client
