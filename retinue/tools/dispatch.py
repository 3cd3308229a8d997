"""The input (`Dispatch`) and the output (`Result`) of sending one tool call, and how HTTP outcomes are classified."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

import httpx2

from retinue.core import outbound
from retinue.core.actors import Actor
from retinue.core.addresses import Networks
from retinue.core.signing import RequestSigner
from retinue.gate.effects import Effects
from retinue.tools.auth import AccountNotConnected, Login, NoToken, UserTokenUnavailable
from retinue.tools.kept_sessions import KeptSessions
from retinue.tools.models import ToolVersion
from retinue.tools.response_filters import ResponseFilter

MAX_REPLY_BYTES = 10 * 2**20
MAX_RESULT_CHARACTERS = 60_000
CALLBACK_HEADER = "Retinue-Callback"

_TIMED_OUT = (408, 499)  # Servers and proxies also send these once the work has begun.
_TRY_LATER = (425, 429)
_SERVER_ERRORS = (500, 501, 503, 507)  # 502, 504 and 52x come from a proxy, behind which the tool may still be working.


class Delivery(Enum):
    """What is known about whether a call reached the other system and took effect."""

    SUCCEEDED = auto()
    REFUSED = auto()  # The other system said no, and did nothing.
    ERRORED = auto()  # The other system reported an error, which does not prove that it did nothing.
    NOT_SENT = auto()
    UNCERTAIN = auto()  # It may have arrived, and there is no answer that says what became of it.
    DEFERRED = auto()  # The other system has accepted the call, and will post the result to its callback URL.


@dataclass(frozen=True)
class Part:
    """A piece of a reply that is not text, such as an image."""

    media_type: str
    data: bytes = field(repr=False)


@dataclass(frozen=True)
class Result:
    delivery: Delivery
    note: str = ""  # Retinue's own explanation.
    body: str | None = None  # The other system's reply.
    http_status: int | None = None
    headers: Mapping[str, str] = field(default_factory=dict)  # The response headers that the caller may need.
    retry_after: float = 0  # Seconds that the other system asked for.
    is_whole: bool = False  # Set by `truncate_result`: the body is the complete reply, and there is no note.
    is_truncated: bool = False
    is_tool_down: bool = False
    is_busy: bool = False  # The other system asks for the same request again later.
    is_tool_error: bool = False  # An error from the tool itself, and not from a proxy or the network.
    forbids_retry: bool = False
    lacks_account: bool = False  # The run's user has to connect again.
    parts: tuple[Part, ...] = ()
    wrapper: str | None = None  # The key in which an MCP server has wrapped its data, such as `result`.
    awaits: tuple[str, float] | None = None  # A run's id and seconds: call again when that run stops or time is up.

    def noting(self, *notes: str | None) -> "Result":
        """Return the result with these notes appended."""
        return replace(self, note=" ".join(filter(None, [self.note, *notes]))) if any(notes) else self

    @property
    def is_outage(self) -> bool:
        """Say whether the same request could succeed later."""
        return self.is_tool_down or self.is_busy

    @property
    def proves_no_effect(self) -> bool:
        return self.delivery in (Delivery.REFUSED, Delivery.NOT_SENT)

    def apply_effects(self, effects: Effects) -> "Result":
        """Treat an error as proof that nothing happened, if the tool only reads or is declared to fail cleanly."""
        if self.delivery == Delivery.ERRORED and not effects.writes:
            return replace(self, delivery=Delivery.REFUSED)
        if effects.fails_cleanly and (self.delivery == Delivery.ERRORED or self.is_tool_error):
            return replace(self, delivery=Delivery.REFUSED, is_busy=self.http_status == 503)
        return self


@dataclass(frozen=True)
class Dispatch:
    """Everything needed to send a call. It is gathered beforehand, so that sending does not use the database."""

    version: ToolVersion
    effects: Effects
    arguments: dict[str, Any]
    headers: dict[str, str]
    facts: dict[str, Any]
    networks: Networks
    login: Login
    actor: Actor
    signer: RequestSigner
    max_characters: int = MAX_RESULT_CHARACTERS
    response_filter: ResponseFilter = field(default_factory=ResponseFilter)
    is_companion: bool = False  # True for a read that Retinue makes for itself, such as a preview.
    sessions: KeptSessions | None = None  # For a run's call to an MCP server. Any other call has a session to itself.


def classify_response(response: httpx2.Response) -> Result:
    """Classify an HTTP reply by its status and headers."""
    result = classify_status(response.status_code)
    return result if response.is_success else replace(result, retry_after=outbound.get_retry_after(response))


def classify_status(status: int) -> Result:
    if 200 <= status < 300:
        return Result(Delivery.SUCCEEDED, http_status=status)
    if status in _TIMED_OUT:
        delivery = Delivery.ERRORED
    else:
        delivery = Delivery.REFUSED if 400 <= status < 500 else Delivery.UNCERTAIN
    return Result(
        delivery,
        f"The tool answered HTTP {status}.",
        http_status=status,
        is_tool_down=status >= 500,
        is_busy=status in (*_TIMED_OUT, *_TRY_LATER),
        is_tool_error=status in _SERVER_ERRORS,
    )


def classify_error(error: httpx2.HTTPError | NoToken, dispatch: Dispatch) -> Result:
    if isinstance(error, AccountNotConnected):
        return Result(Delivery.NOT_SENT, f"Not sent. {error}", lacks_account=True)
    if isinstance(error, UserTokenUnavailable):
        return Result(Delivery.NOT_SENT, f"Not sent. {error}", is_busy=error.is_transient)
    if isinstance(error, NoToken):
        return Result(Delivery.NOT_SENT, f"Not sent. {error}", is_tool_down=error.is_transient)
    reason = dispatch.login.describe_error(error, dispatch.version.timeout_seconds)
    if isinstance(error, outbound.NEVER_SENT):
        is_down = not isinstance(error, outbound.AddressRefused)
        return Result(Delivery.NOT_SENT, f"Could not connect: {reason}", is_tool_down=is_down)
    return Result(Delivery.UNCERTAIN, f"There was no answer: {reason}", is_tool_down=True)
