"""A circuit breaker for each run: a tool that fails three times in the same way is withdrawn from the run."""

from typing import Any

from retinue.calls import ledger
from retinue.calls.context import CallContext
from retinue.gate.rules import Gate, Rule
from retinue.runs.models import CallStatus, Run, ToolCall

MAX_FAILURES = 3


def list_rules(context: CallContext, call: ToolCall) -> list[Rule]:
    is_denied = is_withdrawn(context.run, call.tool_id) and not call.attempts
    return [Rule("withdrawn", Gate.DENY, _explain_withdrawal(context, call))] if is_denied else []


def is_withdrawn(run: Run, tool_id: str | None) -> bool:
    return bool(run.tool_failures.get(tool_id, 0) >= MAX_FAILURES)


def count_success(run: Run, call: ToolCall) -> None:
    if run.tool_failures and not is_withdrawn(run, call.tool_id):
        others = run.tool_failures.items()
        run.tool_failures = {key: count for key, count in others if not key.startswith(str(call.tool_id))}


def settle_failure(context: CallContext, call: ToolCall, note: str, *, is_outage: bool, **details: Any) -> None:
    """Settle a call that its tool could not serve, and count the failure."""
    if call.has_uncertain_attempt or call.companion_of_id:
        advice = ""
    elif context.withdraws_tools:
        advice = _count_failure(context, call, is_outage)
    else:
        advice = _suggest_fallback(context, call)
    ledger.settle(call, CallStatus.FAILED, f"{note} {advice}".strip(), **details)


def _count_failure(context: CallContext, call: ToolCall, is_outage: bool) -> str:
    """Count an outage for the tool, or another error such as "no such order" for these arguments. Returns advice."""
    run, key = context.run, str(call.tool_id) if is_outage else f"{call.tool_id} {call.fingerprint}"
    failures, was_withdrawn = run.tool_failures.get(key, 0) + 1, is_withdrawn(run, call.tool_id)
    run.tool_failures = {**run.tool_failures, call.tool_id: 0, key: failures}
    if failures < MAX_FAILURES and not was_withdrawn:
        return _suggest_fallback(context, call)
    run.tool_failures[call.tool_id] = MAX_FAILURES
    if not was_withdrawn:
        data = {"tool": call.tool_id, "tool_name": call.tool_name, "failures": failures}
        run.record_event("tool.withdrawn", data)
    return _explain_withdrawal(context, call)


def _explain_withdrawal(context: CallContext, call: ToolCall) -> str:
    withdrawal = f"{call.tool_name} failed {MAX_FAILURES} times in the same way, and is withdrawn from this run."
    return f"{withdrawal} {_suggest_fallback(context, call)}".strip()


def _suggest_fallback(context: CallContext, call: ToolCall) -> str:
    fallback = call.tool_version.fallback if call.tool_version else None
    # If the call may have happened, using the fallback could repeat its effect.
    if not fallback or call.may_have_executed or is_withdrawn(context.run, fallback):
        return ""
    return context.caller.suggest_fallback(context.run, fallback)
