"""A transport carries one attempt at a call to its tool, with no transaction open."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from retinue.connections import user_tokens
from retinue.runs.models import Run, ToolCall
from retinue.runs.run_files import RunFiles
from retinue.tools import executor
from retinue.tools.dispatch import Delivery, Dispatch, Result
from retinue.tools.models import Tool, ToolVersion
from retinue.tools.request_bodies import Upload
from retinue.tools.requests import get_body_format
from retinue.workspace import contents, paths
from retinue.workspace.models import Content

RECORDING_SECONDS = 10  # The time that a sender gets to record a result, beyond the tool's own timeout.


@dataclass(frozen=True)
class Attempt:
    """One try at sending a call. It holds all that the transport needs, so the transport does not lock the run."""

    call_id: str
    number: int
    run: Run
    tool: Tool
    transport: "Transport"
    dispatch: Dispatch
    max_tokens: int  # For images and PDFs in the result.
    attachments: dict[str, Content]  # The files to send, by the path that names each.
    run_files: RunFiles | None  # Set for a built-in that works on Retinue's own data.
    is_abandoned: Callable[[], bool] = lambda: False  # True once the run has ended, so slow work can stop.


@dataclass(frozen=True)
class Outcome:
    """What a transport returns. A `change` is made in the commit that records the result, so once or not at all."""

    result: Result = field(default_factory=lambda: Result(Delivery.SUCCEEDED))
    change: Callable[[Run], Result] | None = None  # Raises DomainError.
    stored: tuple[Content, ...] = ()  # Contents that are already in storage for the `change` to use.
    shown: tuple[str, Content] | None = None  # An image or a PDF for the caller, with its name.


class Transport(ABC):
    def serves(self, version: ToolVersion) -> bool:
        return True

    def list_paths(self, call: ToolCall) -> list[tuple[str, bool]]:
        """Return each workspace path that the call would use, and whether it would write there, for the gate."""
        return []

    def get_time_limit(self, version: ToolVersion) -> float:
        """Return the seconds after which an attempt is sure to be over."""
        return version.timeout_seconds + RECORDING_SECONDS

    @abstractmethod
    def send(self, attempt: Attempt) -> Outcome:
        """Make the attempt. The transport must apply the grant's filters, with `executor.filter_result`."""


class ClientTransport(Transport):
    """For a tool that the customer's own process runs. `engine/claims.py` gives the attempt to its claimant."""

    def serves(self, version: ToolVersion) -> bool:
        return version.is_client

    def get_time_limit(self, version: ToolVersion) -> float:
        return version.answers_within_seconds or version.timeout_seconds

    def send(self, attempt: Attempt) -> Outcome:
        raise TypeError("A call to a client tool is claimed, and never sent.")


class RemoteTransport(Transport):
    """Sends a call over HTTP or MCP. An argument that names a file is replaced by the file's content."""

    def get_time_limit(self, version: ToolVersion) -> float:
        # A refresh may come before the request, or between a 401 and a second request.
        refreshing = user_tokens.MAX_SECONDS + version.timeout_seconds if version.acts_as_user else 0
        return super().get_time_limit(version) + refreshing

    def send(self, attempt: Attempt) -> Outcome:
        def encode(path: str) -> Upload | dict[str, str]:
            content, http = attempt.attachments[path], attempt.dispatch.version.http
            upload = Upload(paths.get_name(path), content.media_type, contents.read(content))
            return upload if http and get_body_format(http) != "json" else upload.as_json()

        if not attempt.dispatch.version.file_arguments:
            return Outcome(executor.exchange(attempt.dispatch))
        arguments = dict(attempt.dispatch.arguments)
        try:
            for name in attempt.dispatch.version.file_arguments:
                if (value := arguments.get(name)) is not None:
                    arguments[name] = [*map(encode, value)] if isinstance(value, list) else encode(value)
        except contents.StorageFailed as failure:
            return Outcome(Result(Delivery.NOT_SENT, f"Not sent. {failure.detail}", is_busy=True))
        return Outcome(executor.exchange(replace(attempt.dispatch, arguments=arguments)))
