"""Takes one call of an outside agent's own function through the gate, and reports a claimed call's result."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar

from retinue_client._async.transport import AsyncTransport
from retinue_client._generated.async_resources import AsyncGatewayCallsResource
from retinue_client._generated.models import ClaimedCall, GatewayCall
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


async def call_through_gate(
    transport: AsyncTransport, function: FunctionTool, arguments: dict[str, Any], session: str, timeout: float | None
) -> Any:
    deadline, outcome = Deadline(timeout), Outcome({})
    call = await AsyncGatewayCallsResource(transport).create(tool=function.name, arguments=arguments, session=session)
    is_ours, calls = not call.is_joined, AsyncGatewayCallsResource(transport.retrying_for(OUTAGE_SECONDS))
    try:
        while call.status in _IN_PROGRESS:
            if isinstance(found := await _claim_or_wait(calls, call, deadline), ClaimedCall):
                outcome = await function.run_async(found)
                call = await report(calls.result, call.id, outcome)
            elif (call := found).status in _IN_PROGRESS and deadline.has_passed:
                raise WaitTimeoutError(f"{call.id} is still {call.status} after {timeout} seconds.")
    except BaseException:
        if is_ours:  # Otherwise a reviewer could approve a call that nobody is left to run.
            with suppress(RetinueError):
                await AsyncGatewayCallsResource(transport).cancel(call.id)
        raise
    if call.status != "succeeded":
        raise CallError(call) from outcome.error
    if call.original_arguments is not None or call.note:
        return call.message  # The model must learn that a reviewer changed its call, or that a result is withheld.
    return outcome.value if outcome.report == {"result": call.result} else call.result


async def report(send: Callable[..., Awaitable[_Reply]], call_id: str, outcome: Outcome) -> _Reply:
    """Post a call's result. If the server cannot take the result, still say whether the function succeeded."""
    try:
        return await send(call_id, **outcome.report)
    except (TooLargeError, BadRequestError) as error:
        field = "result" if "result" in outcome.report else "error"
        return await send(call_id, **outcome.report | {field: f"The function's {field} was left out. {error}"})


async def _claim_or_wait(
    calls: AsyncGatewayCallsResource, call: GatewayCall, deadline: Deadline
) -> ClaimedCall | GatewayCall:
    try:
        return await calls.claim(call.id, wait=deadline.limit(MAX_WAIT_SECONDS))
    except ConflictError as error:  # With `not_claimable`, the call is settled or someone else runs it.
        return await calls.get(call.id, wait=0 if error.code == "not_cleared" else deadline.limit(MAX_WAIT_SECONDS))
