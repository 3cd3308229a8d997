"""The reads that go with a call: a preview before and after it, and a check when its outcome is unknown.

Each is a line of the ledger too, so it is sent, retried and recovered like any other. The model sees none.
"""

from collections.abc import Iterable
from typing import Any

from retinue.core import cel
from retinue.core.actors import SYSTEM
from retinue.core.jsontext import as_value
from retinue.runs.calls import ledger
from retinue.runs.calls.verdicts import facts_about
from retinue.runs.models import CallStatus, Purpose, Run, ToolCall
from retinue.tools.companions import call_for


def definition_of(call: ToolCall, purpose: Purpose) -> Any:
    version = call.tool_version
    return version and (version.reconcile if purpose == Purpose.RECONCILE else version.preview)


def add(run: Run, call: ToolCall, purpose: Purpose) -> ToolCall:
    earlier, link = call.companions, {"companion_of": call, "purpose": purpose}
    try:
        version, arguments = call_for(definition_of(call, purpose), facts_about(run, call))
    except ValueError as error:
        companion = ledger.add(run, None, {}, actor=SYSTEM, **link)
        ledger.settle(companion, CallStatus.FAILED, f"It could not be made: {error}.")
    else:
        companion = ledger.add(run, version, arguments, actor=SYSTEM, **link)
    call.companions = [*earlier, companion]
    return companion


def follow_up_of(call: ToolCall) -> Purpose | None:
    """The companion that a settled call still lacks."""
    if call.status == CallStatus.OUTCOME_UNKNOWN:
        purpose = Purpose.RECONCILE
    elif call.status == CallStatus.SUCCEEDED and call.writes:
        purpose = Purpose.AFTER
    else:
        return None
    return purpose if definition_of(call, purpose) and not call.companion(purpose) else None


def unsent(calls: Iterable[ToolCall]) -> list[ToolCall]:
    return [companion for call in calls for companion in call.companions if companion.status == CallStatus.PENDING]


def take_reconciliation(run: Run, check: ToolCall) -> None:
    """Only a yes settles the call: after a no, its request may still be on its way."""
    call = check.companion_of
    assert call
    if call.status != CallStatus.OUTCOME_UNKNOWN:
        return
    facts = {**facts_about(run, call), "result": as_value(check.result)}
    if cel.evaluate(definition_of(call, Purpose.RECONCILE)["happened"], facts, bool):
        note = "The tool gave no clear answer. A check of the other system confirms that the call took effect."
        ledger.settle(call, CallStatus.SUCCEEDED, note, reconciled_by=check.id)
