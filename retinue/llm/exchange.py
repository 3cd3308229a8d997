"""The request, reply and error of one model call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import Any

from retinue.core.addresses import Networks

Block = dict[str, Any]

# This is a cautious estimate for text that the provider has not counted. Prose takes about four bytes.
BYTES_PER_TOKEN = 3
# Begins a notice to a thread's next run. The fake model looks for it, to drop the stopped run's script.
AFTER_STOPPED_RUN = "Your last run in this conversation was"
# One of these ends the first message of a shortened conversation. The fake model stops when it finds one.
EXCHANGES_FOLLOW, NO_EXCHANGES_FOLLOW = "Your last exchanges follow.", "Continue the work."

# These are raised by reading JSON of the wrong shape.
MALFORMED = (AttributeError, LookupError, RecursionError, TypeError, ValueError)

EFFORTS = ["low", "medium", "high", "xhigh", "max"]
MAX_SILENCE_SECONDS = 300


class Thinking(StrEnum):
    ADAPTIVE = "adaptive"
    EXTENDED = "extended"
    OFF = "off"


@dataclass(frozen=True)
class Endpoint:
    """Where and how to reach a provider."""

    kind: str
    base_url: str
    secret: str = field(default="", repr=False)
    networks: Networks = ()
    headers: Mapping[str, str] = field(default_factory=dict)
    secret_headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    region: str = ""
    project: str = ""
    workspace_id: str = ""
    silence_seconds: float = MAX_SILENCE_SECONDS
    is_private: bool = False  # The caller may not learn where the provider is, or anything about its account.
    cache_label: str = ""  # Starts the system prompt, so that those who share an account share no cached prompt.


@dataclass(frozen=True)
class ModelRequest:
    """One request to a model. Its parts are already JSON, so a worker encodes each turn of a conversation only once."""

    model: str
    max_tokens: int
    messages: Sequence[bytes]
    system_and_tools: bytes = b""  # The members "system" and "tools" of a JSON object, without its braces.
    estimated_tokens: int = 0  # The prompt's size, for a provider that does not count it.
    effort: str | None = None
    thinking: str | None = None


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
    # The reason for each tool_use id whose input could not be read exactly. That input is left empty.
    unreadable: dict[str, str]
    request_id: str | None = None
    is_usage_estimated: bool = False
    is_regional: bool = False  # The provider says that it kept the call in one region, which costs more.

    @property
    def tool_uses(self) -> list[Block]:
        return [block for block in self.blocks if block["type"] == "tool_use"]


class Failure(Enum):
    PERMANENT = auto()  # The provider cannot be used, as with a bad key or a spending limit.
    TRANSIENT = auto()
    RATE_LIMITED = auto()
    NOT_SENT = auto()  # Retinue could not put the request together just now, through no fault of the provider's.
    TOO_LONG = auto()
    HISTORY_REFUSED = auto()  # A 400 that something in the messages may have caused.
    ADAPTIVE_REFUSED = auto()  # The model does not have adaptive thinking.
    FILES_REFUSED = auto()  # The model cannot read images or PDFs.
    INVALID_REQUEST = auto()  # Any other 400.


@dataclass(eq=False)
class ModelError(Exception):
    message: str
    kind: Failure = Failure.PERMANENT
    retry_after: float = 0
    usage: Usage = field(default_factory=Usage)  # The usage of what was streamed before the failure.
    is_usage_estimated: bool = False
    request_id: str | None = None
    url: str = ""
    advice: str = ""  # What to change.

    @property
    def explanation(self) -> str:
        """The message for people, with the URL that was asked and what to change."""
        asked = f"The request was for {self.url}." if self.url else ""
        return " ".join(filter(None, [f"{self.message.rstrip('. ')}.", asked, self.advice]))

    @property
    def retryable(self) -> bool:
        return self.kind in (Failure.TRANSIENT, Failure.RATE_LIMITED, Failure.NOT_SENT)
