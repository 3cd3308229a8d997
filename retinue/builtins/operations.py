"""The types that define a built-in's operations, and the input that an operation gets."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from retinue.calls.transports import Outcome
from retinue.core import jsontext
from retinue.gate.effects import Effects, Risk
from retinue.runs.models import Run
from retinue.runs.run_files import RunFiles
from retinue.tools.dispatch import Delivery, Dispatch, Result

READ = Effects(Risk.LOW, "read", False, True, "")


@dataclass(frozen=True)
class OperationCall:
    """What an operation is given: one call's arguments, and the run that makes it."""

    run: Run  # The run as it was when the call started. Reading it needs no tenant scope.
    files: RunFiles
    dispatch: Dispatch
    max_tokens: int
    is_abandoned: Callable[[], bool]

    @property
    def arguments(self) -> dict[str, Any]:
        return self.dispatch.arguments


@dataclass(frozen=True)
class Operation:
    name: str
    description: str
    schema: dict[str, Any]
    perform: Callable[[OperationCall], Outcome]  # Runs with no transaction open. Raises DomainError.
    effects: Effects = READ
    describe: str | None = None
    # The arguments that name a file, each with whether the file is written. The gate checks these paths.
    paths: dict[str, bool] = field(default_factory=dict)


def make_write_effects(summary: str, risk: Risk = Risk.LOW) -> Effects:
    return Effects(
        risk, "write", reversible=True, idempotent=True, summary=summary, repeatable=True, fails_cleanly=True
    )


def make_result(value: Any) -> Result:
    return Result(Delivery.SUCCEEDED, body=jsontext.dumps(value))
