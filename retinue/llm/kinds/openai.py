"""Any server of OpenAI's Chat Completions API, such as OpenAI, vLLM, Ollama or llama.cpp."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import httpx2

from retinue.llm import chat_replies, chat_requests
from retinue.llm.exchange import Endpoint, ModelRequest
from retinue.llm.kinds.base import Kind


class OpenAI(Kind):
    telemetry_name = "openai"
    optional_fields = ()

    def get_default_url(self, region: str) -> str:
        return "https://api.openai.com/v1"

    def spell_model(self, name: str, base_url: str, region: str) -> None:
        return None

    def build_url(self, endpoint: Endpoint, model: str) -> str:
        root = endpoint.base_url.rstrip("/")
        if root.endswith("/chat/completions"):
            return root
        has_version = re.search(r"/v\d+(alpha|beta)?\d*(/|$)", httpx2.URL(root).path)
        return f"{root}{'' if has_version else '/v1'}/chat/completions"

    def build_headers(self, endpoint: Endpoint) -> dict[str, str]:
        return {}

    def encode(self, endpoint: Endpoint, request: ModelRequest) -> bytes:
        return chat_requests.encode(request)

    def read_events(
        self, endpoint: Endpoint, request: ModelRequest, chunks: Iterable[bytes]
    ) -> Iterator[Iterable[Any]]:
        return chat_replies.read_events(request, chunks)
