"""A companion is a read that goes with a call: a preview before or after it, or a check on an unknown outcome.

A companion has its own row in the ledger, so it is sent, retried and recovered like any call. The agent never sees it.
"""

from collections.abc import Iterable
from typing import Any

from retinue.calls import ledger
from retinue.calls.call_facts import build_call_facts, build_result_facts
from retinue.calls.context import CallContext
from retinue.core import cel
from retinue.core.actors import SYSTEM
from retinue.runs.models import IN_PROGRESS, CallStatus, Purpose, Run, ToolCall
from retinue.tools.companions import prepare_call


def get_definition(call: ToolCall, purpose: Purpose) -> Any:
    """Return the `preview` or the `reconcile` of the call's tool."""
    version = call.tool_version
    return version and (version.reconcile if purpose == Purpose.RECONCILE else version.preview)


def add(run: Run, call: ToolCall, purpose: Purpose) -> ToolCall:
    earlier, link = call.companions, {"companion_of": call, "purpose": purpose, "step": call.step}
    try:
        version, arguments = prepare_call(get_definition(call, purpose), build_call_facts(run, call))
    except ValueError as error:
        companion = ledger.add(run, None, {}, actor=SYSTEM, **link)
        ledger.settle(companion, CallStatus.FAILED, f"The request could not be built: {error}.")
    else:
        companion = ledger.add(run, version, arguments, actor=SYSTEM, **link)
    call.companions = [*earlier, companion]
    return companion


def find_missing(call: ToolCall) -> Purpose | None:
    """Return the purpose of the companion that a call still needs after being sent."""
    if call.status == CallStatus.OUTCOME_UNKNOWN:
        purpose = Purpose.RECONCILE
    elif call.status == CallStatus.SUCCEEDED and call.writes:
        purpose = Purpose.AFTER
    else:
        return None
    return purpose if get_definition(call, purpose) and not call.find_companion(purpose) else None


def add_missing(run: Run, call: ToolCall) -> None:
    if purpose := find_missing(call):
        add(run, call, purpose)


def list_in_progress(calls: Iterable[ToolCall]) -> list[ToolCall]:
    return [companion for call in calls for companion in call.companions if companion.status in IN_PROGRESS]


def list_unsent(calls: Iterable[ToolCall]) -> list[ToolCall]:
    return [companion for call in calls for companion in call.companions if companion.status == CallStatus.PENDING]


def apply_reconciliation(context: CallContext, check: ToolCall) -> None:
    """Settle a call if its `reconcile` shows that it happened. Otherwise its request may still be on the way."""
    call = check.companion_of
    assert call
    if call.status != CallStatus.OUTCOME_UNKNOWN:
        return
    facts = build_call_facts(context.run, call) | build_result_facts(check)
    if cel.evaluate(get_definition(call, Purpose.RECONCILE)["happened"], facts, bool):
        note = "The tool gave no clear answer. A check of the other system confirms that the call took effect."
        ledger.succeed(context, call, note, reconciled_by=check.id)
