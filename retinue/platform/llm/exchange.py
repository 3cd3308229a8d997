"""What goes into and comes out of one model call. Apart from `client`, which is slow to import."""

from dataclasses import dataclass, field
from typing import Any

from retinue.core.addresses import Networks

Block = dict[str, Any]


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    api_key: str = field(repr=False)
    networks: Networks
    prices: dict[str, dict[str, str]]


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0

    @property
    def prompt_tokens(self) -> int:
        return self.input_tokens + self.cache_read_tokens + self.cache_write_tokens

    @property
    def total_tokens(self) -> int:
        return self.prompt_tokens + self.output_tokens


@dataclass(frozen=True)
class Reply:
    blocks: list[Block]
    stop_reason: str
    stop_category: str | None
    usage: Usage
    # For each tool_use id whose input could not be read whole and exactly, why. Its input is left empty.
    unreadable: dict[str, str]
    request_id: str | None = None

    @property
    def tool_uses(self) -> list[Block]:
        return [block for block in self.blocks if block["type"] == "tool_use"]


@dataclass(eq=False)
class ModelError(Exception):
    message: str
    retryable: bool = False
    retry_after: float = 0
    too_long: bool = False
    usage: Usage = field(default_factory=Usage)  # What the provider had counted before it failed.
    usage_lost: bool = False  # It may have gone on working, and never said how much.
    request_id: str | None = None
