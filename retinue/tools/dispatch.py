"""What goes into sending one call, and what comes out."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

import httpx2

from retinue.core import outbound
from retinue.core.actors import Actor
from retinue.core.addresses import Networks
from retinue.tools.auth import Login, NoToken
from retinue.tools.models import Effects, ToolVersion
from retinue.tools.sieve import Sieve

MAX_REPLY_BYTES = 10 * 2**20
MAX_RESULT_CHARACTERS = 60_000


class Delivery(Enum):
    SUCCEEDED = auto()
    REFUSED = auto()  # The other system said no.
    NOT_SENT = auto()
    UNCERTAIN = auto()  # It may have arrived, and there is no answer that says what became of it.


@dataclass(frozen=True)
class Part:
    """A piece of a reply that is not text."""

    media_type: str
    data: bytes = field(repr=False)


@dataclass(frozen=True)
class Result:
    delivery: Delivery
    note: str = ""  # Our words.
    body: str | None = None  # The other system's words.
    http_status: int | None = None
    retry_after: float = 0  # Seconds that the other system asked for.
    is_whole: bool = False
    is_cut_short: bool = False
    found_it_down: bool = False
    parts: tuple[Part, ...] = ()
    awaits: tuple[str, float] | None = None  # It is to be asked again once this run has stopped, or after so long.

    def noting(self, *notes: str | None) -> "Result":
        return replace(self, note=" ".join(filter(None, [self.note, *notes])))

    @property
    def may_pass(self) -> bool:
        """Whether another attempt could fare better."""
        return self.found_it_down or self.delivery == Delivery.UNCERTAIN or self.http_status in (408, 429)


@dataclass(frozen=True)
class Dispatch:
    """All that sending needs, gathered in a scope so that sending touches no database."""

    version: ToolVersion
    effects: Effects
    arguments: dict[str, Any]
    headers: dict[str, str]
    facts: dict[str, Any]
    networks: Networks
    login: Login
    actor: Actor
    max_characters: int = MAX_RESULT_CHARACTERS
    sieve: Sieve = field(default_factory=Sieve)
    is_for_model: bool = True


def result_of_status(response: httpx2.Response) -> Result:
    """What an HTTP status alone says."""
    status = response.status_code
    if response.is_success:
        return Result(Delivery.SUCCEEDED, http_status=status)
    return Result(
        Delivery.REFUSED if response.is_client_error else Delivery.UNCERTAIN,
        f"The tool answered HTTP {status}.",
        http_status=status,
        retry_after=outbound.retry_after(response),
        found_it_down=response.is_server_error,
    )


def result_of_error(error: httpx2.HTTPError | NoToken, dispatch: Dispatch) -> Result:
    if isinstance(error, NoToken):
        return Result(Delivery.NOT_SENT, f"Not sent. {error}", found_it_down=error.may_pass)
    reason = dispatch.login.reason_for(error, dispatch.version.timeout_seconds)
    if isinstance(error, outbound.NEVER_SENT):
        is_down = not isinstance(error, outbound.AddressRefused)
        return Result(Delivery.NOT_SENT, f"Could not connect: {reason}", found_it_down=is_down)
    return Result(Delivery.UNCERTAIN, f"There was no answer: {reason}", found_it_down=True)
