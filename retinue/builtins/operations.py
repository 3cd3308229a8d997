"""What a built-in's operation is given, and what it gives back."""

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
class Job:
    run: Run  # As it was when the call started. Reading it needs no scope.
    desk: RunFiles
    dispatch: Dispatch
    max_tokens: int
    abandoned: Callable[[], bool] = lambda: False

    @property
    def arguments(self) -> dict[str, Any]:
        return self.dispatch.arguments


@dataclass(frozen=True)
class Operation:
    name: str
    description: str
    schema: dict[str, Any]
    do: Callable[[Job], Outcome]  # With no transaction open. Raises Refusal.
    effects: Effects = READ
    describe: str | None = None
    # Arguments that name a file, each with whether it is written. The gate checks them.
    paths: dict[str, bool] = field(default_factory=dict)


def write(summary: str, risk: Risk = Risk.LOW) -> Effects:
    return Effects(
        risk, "write", reversible=True, idempotent=True, summary=summary, repeatable=True, fails_cleanly=True
    )


def answer(value: Any) -> Result:
    return Result(Delivery.SUCCEEDED, body=jsontext.dumps(value))
