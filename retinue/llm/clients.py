"""Chooses the client for a model provider. Every client takes the same `ModelRequest` and returns the same `Reply`."""

from collections.abc import Callable
from typing import Protocol

from retinue.llm import anthropic_client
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
    """Return the client for the endpoint's provider. Anthropic's Messages API is the only kind so far."""
    return anthropic_client
