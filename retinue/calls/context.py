"""What a driver gives the pipeline: the calls to make, and everything that differs between kinds of run."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from retinue.agents.models import Agent
from retinue.calls.transports import Attempt, Transport
from retinue.core.actors import Actor
from retinue.core.models import Pausable
from retinue.gate.effects import Effects
from retinue.gate.rules import Rule, Verdict
from retinue.runs.history import IdenticalCall
from retinue.runs.models import Run, RunStatus, ToolCall
from retinue.tools.auth import Login
from retinue.tools.dispatch import Result
from retinue.tools.models import Tool, ToolVersion

MAX_RATIONALE_CHARACTERS = 4000


@dataclass(frozen=True)
class CallRequest:
    tool_name: str
    version: ToolVersion | None  # None if the caller named a tool that it does not have.
    arguments: dict[str, Any]
    external_id: str = ""  # The caller's own id for the call.
    undoes: ToolCall | None = None
    is_checked: bool = False  # The driver has checked the arguments, so only the gate can refuse the call.
    error: str | None = None  # Why the caller's arguments could not be read. The call fails.
    cancelled_because: str | None = None  # The call is only recorded.
    rationale: str | None = None  # The caller's reason for the call, which a reviewer will read.


class Caller:
    """The pipeline's way back to whoever made the call. Each driver supplies the words that suit its own agent."""

    def suggest_fallback(self, run: Run, fallback: str) -> str:
        """Return advice on using a failed tool's `fallback`."""
        return ""

    def explain_long_result(self, call: ToolCall, length: int, path: str, shown: int) -> str:
        """Return the note for a result that is kept as a file, and of which the call holds `shown` characters."""
        return f"The result has {length:,} characters, and is kept as {path}. Its start follows."

    def on_call_succeeded(self, call: ToolCall) -> None:
        """Called in the transaction that settles a call as succeeded, whatever showed that it did."""


class Check:
    """A further source of rules, such as a contract or a verifier. A check can only make a verdict stricter."""

    def list_rules(self, run: Run, call: ToolCall, effects: Effects) -> list[Rule]:
        return []

    def start(self, run: Run, call: ToolCall, tool: Tool) -> bool:
        """Begin any slow work that the call needs before approval, and return True if there was some.

        To make the call wait for another run, set the call's `awaits_run_id`.
        """
        return False

    def is_pending(self, run: Run, call: ToolCall) -> bool:
        """Say whether the work that `start` began is still going. If it is finished, take its answer."""
        return False

    def advise(self, call: ToolCall) -> str | None:
        """Return advice for the caller, if this check's rule has denied the call."""
        return None


class Approver(Protocol):
    """Gets decisions on calls: from the approval queue, or from a trial's script."""

    def request_approval(self, context: "CallContext", call: ToolCall, verdict: Verdict) -> object: ...
    def supersede_approval(self, call: ToolCall, rule: dict[str, Any]) -> None: ...
    def cancel_approvals(self, run: Run, actor: Actor) -> None: ...


class Backend(ABC):
    """The world outside a run: tools, people and shared state. See `LiveBackend` and `ScriptedBackend`."""

    approver: Approver
    transports: Sequence[Transport]
    uses_cache: bool
    waits_between_retries: bool

    def find_transport(self, version: ToolVersion) -> Transport:
        return next(transport for transport in self.transports if transport.serves(version))

    @abstractmethod
    def prepare_send(self, context: "CallContext", call: ToolCall, tool: Tool) -> tuple[Transport, Login] | None:
        """Return the call's transport and login. If it cannot be sent now, settle or postpone it and return None."""

    @abstractmethod
    def note_health(self, attempt: Attempt, result: Result) -> None:
        """Record whether the attempt found its tool up or down."""

    @abstractmethod
    def find_pause(self, run: Run, tool: Tool | None = None) -> Pausable | None:
        """Return the paused tenant, agent or tool that stops the run."""

    @abstractmethod
    def find_unknown_outcomes(self, call: ToolCall) -> list[str]:
        """Return the ids of the identical calls, in any run, whose outcome is unknown."""

    @abstractmethod
    def get_cap_scope(self, run: Run) -> str | None:
        """Return a name under which the run has cap totals of its own, or None to share the real totals."""

    @abstractmethod
    def answer_question(self, run: Run, question: str) -> bool:
        """Deal with the agent's question at once and return True, or return False to have the run wait for a person."""

    @abstractmethod
    def choose_waiting_status(self, run: Run, status: RunStatus) -> RunStatus:
        """Return the status that a run takes when it needs a person."""


@dataclass(frozen=True)
class ClaimRequest:
    """A claimant's request to run one call to a `client` tool."""

    call_id: str
    claimant: Actor
    key: str | None = None  # A digest of the request's Idempotency-Key.


@dataclass(frozen=True)
class CallContext:
    run: Run
    backend: Backend
    caller: Caller
    agents: Sequence[Agent]  # The calling agent first. Every one of them must permit the call.
    cap_agent: Agent  # The agent that caps see, so that no agent can use another's total in place of its own.
    find_history: Callable[[ToolCall, Effects], list[IdenticalCall]]
    uses_cache: bool
    checks: Sequence[Check] = ()
    max_result_characters: int = 20_000  # A longer result is kept as a file.
    max_result_tokens: int = 0  # How large an image or a PDF in a result may be, to be shown to the caller.
    withdraws_tools: bool = True  # Whether a tool that keeps failing is withdrawn from the run.
    is_leased: bool = True  # False if no lease covers the attempts, so that each needs a deadline.
    claim: ClaimRequest | None = None
