# `./dev docs` generates this file from _async/guarding.py. Do not edit it.
"""Takes one call of an outside agent's own function through the gate, and reports a claimed call's result."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from retinue_client._generated.models import ClaimedCall, GatewayCall
from retinue_client._generated.sync.resources import GatewayCallsResource
from retinue_client._generated.sync.transport import Transport
from retinue_client._requests import MAX_WAIT_SECONDS, OUTAGE_SECONDS, Deadline
from retinue_client.errors import (
    BadRequestError,
    CallError,
    ConflictError,
    RetinueError,
    TooLargeError,
    WaitTimeoutError,
)
from retinue_client.functions import FunctionTool, Outcome

_Reply = TypeVar("_Reply")
_IN_PROGRESS = ("pending", "waiting_for_approval", "executing")


def call_through_gate(
    transport: Transport, function: FunctionTool, arguments: dict[str, Any], session: str, timeout: float | None
) -> Any:
    deadline, outcome = Deadline(timeout), Outcome({})
    call = GatewayCallsResource(transport).create(tool=function.name, arguments=arguments, session=session)
    is_ours, calls = not call.is_joined, GatewayCallsResource(transport.retrying_for(OUTAGE_SECONDS))
    try:
        while call.status in _IN_PROGRESS:
            if isinstance(found := _claim_or_wait(calls, call, deadline), ClaimedCall):
                outcome = function.run(found)
                call = report(calls.result, call.id, outcome)
            elif (call := found).status in _IN_PROGRESS and deadline.has_passed:
                raise WaitTimeoutError(f"{call.id} is still {call.status} after {timeout} seconds.")
    except BaseException:
        if is_ours:  # Otherwise a reviewer could approve a call that nobody is left to run.
            with suppress(RetinueError):
                GatewayCallsResource(transport).cancel(call.id)
        raise
    if call.status != "succeeded":
        raise CallError(call) from outcome.error
    if call.original_arguments is not None or call.note:
        return call.message  # The model must learn that a reviewer changed its call, or that a result is withheld.
    return outcome.value if outcome.report == {"result": call.result} else call.result


def report(send: Callable[..., _Reply], call_id: str, outcome: Outcome) -> _Reply:
    """Post a call's result. If the server cannot take the result, still say whether the function succeeded."""
    try:
        return send(call_id, **outcome.report)
    except (TooLargeError, BadRequestError) as error:
        field = "result" if "result" in outcome.report else "error"
        return send(call_id, **outcome.report | {field: f"The function's {field} was left out. {error}"})


def _claim_or_wait(calls: GatewayCallsResource, call: GatewayCall, deadline: Deadline) -> ClaimedCall | GatewayCall:
    try:
        return calls.claim(call.id, wait=deadline.limit(MAX_WAIT_SECONDS))
    except ConflictError as error:  # With `not_claimable`, the call is settled or someone else runs it.
        return calls.get(call.id, wait=0 if error.code == "not_cleared" else deadline.limit(MAX_WAIT_SECONDS))
