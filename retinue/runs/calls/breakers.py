"""A tool that keeps failing is taken out of a run's hands, and the agent is told what else to try."""

from typing import Any

from retinue.agents.grants import grants_of
from retinue.audit import services as audit
from retinue.core.actors import SYSTEM
from retinue.runs.calls import ledger
from retinue.runs.models import CallStatus, Run, Segment, ToolCall
from retinue.tools.models import ESCALATE, ToolVersion

MAX_FAILURES = 3


def is_withdrawn(run: Run, tool_id: str | None) -> bool:
    return bool(run.tool_failures.get(tool_id, 0) >= MAX_FAILURES)


def count_success(run: Run, call: ToolCall) -> None:
    if run.tool_failures and not is_withdrawn(run, call.tool_id):
        others = run.tool_failures.items()
        run.tool_failures = {key: count for key, count in others if not key.startswith(str(call.tool_id))}


def fail(run: Run, call: ToolCall, note: str, *, is_outage: bool, **details: Any) -> None:
    """Settle a call that its tool could not serve."""
    advice = "" if call.in_doubt or call.companion_of_id else _count_failure(run, call, is_outage)
    ledger.settle(call, CallStatus.FAILED, f"{note} {advice}".strip(), **details)


def _count_failure(run: Run, call: ToolCall, is_outage: bool) -> str:
    """Returns what to tell the model, beside the failure itself.

    Outages are counted for the tool. Any other error is an answer, such as "no such order", and is counted only
    for those arguments.
    """
    key = str(call.tool_id) if is_outage else f"{call.tool_id} {call.fingerprint}"
    failures, was_withdrawn = run.tool_failures.get(key, 0) + 1, is_withdrawn(run, call.tool_id)
    trips = failures >= MAX_FAILURES or was_withdrawn
    run.tool_failures = {**run.tool_failures, call.tool_id: 0, key: failures}
    if trips:
        run.tool_failures[call.tool_id] = MAX_FAILURES
    if trips and not was_withdrawn:
        data = {"tool": call.tool_id, "tool_name": call.tool_name, "failures": failures}
        audit.record("tool.withdrawn", data, actor=SYSTEM, run_id=run.id)
    return withdrawal_of(run, call) if trips else _fallback_for(run, call)


def withdrawal_of(run: Run, call: ToolCall) -> str:
    withdrawal = f"{call.tool_name} failed {MAX_FAILURES} times in the same way, and is withdrawn from this run."
    return f"{withdrawal} {_fallback_for(run, call)}".strip()


def _fallback_for(run: Run, call: ToolCall) -> str:
    """Empty unless the agent can follow the hint."""
    assert call.tool_version
    fallback = call.tool_version.fallback
    # No other way is suggested for a call that may have happened.
    if not fallback or call.may_have_executed or run.undoes_id or is_withdrawn(run, fallback):
        return ""
    if fallback == ESCALATE:
        return "If you cannot go on without it, call `escalate`."
    listed = Segment.objects.get(run=run, number=run.segment).tool_versions.values()
    granted = grants_of(run.agent).filter(content_object_id=fallback).values("content_object_id")
    other = ToolVersion.objects.filter(pk__in=listed, tool_id__in=granted).first()
    return f"You can try `{other.model_name}` instead." if other else ""
