"""What the rules say about one call, and what they get to see of it."""

from typing import Any

from django.db.models import Q

from retinue.agents import gate
from retinue.agents.gate import Gate, Verdict
from retinue.runs.calls import breakers
from retinue.runs.models import CallStatus, Purpose, Run, ToolCall
from retinue.tools.executor import as_value
from retinue.tools.models import Effects

ALREADY_HAPPENED = ("already_happened", "A late answer shows that it took effect.")


def verdict_for(run: Run, call: ToolCall) -> Verdict:
    """The gate's verdict, tightened by what has happened in this run."""
    assert call.tool_version
    verdict = gate.judge(run.agent, call.tool_version)
    if breakers.is_withdrawn(run, call.tool_id) and not call.attempts:
        verdict = verdict.at_least(Gate.DENY, "withdrawn", breakers.withdrawal_of(run, call))
    if verdict.gate == Gate.DENY:
        return verdict
    # Each try at an undo is a run of its own.
    alike = Q(undoes_id=call.undoes_id) if call.undoes_id else Q(run=run, fingerprint=call.fingerprint)
    same = ToolCall.objects.filter(alike).exclude(status=CallStatus.SUCCEEDED)
    for other in same.exclude(pk=call.pk).only("status", "step", "resolved_by_id", "conflict"):
        if other.status == CallStatus.REJECTED and other.step < call.step:  # A twin in one turn has its own approval.
            verdict = verdict.at_least(Gate.DENY, "already_rejected", "A person has rejected this very call.")
        elif other.conflict:
            verdict = verdict.at_least(Gate.DENY, *ALREADY_HAPPENED)
        elif other.resolved_by_id:
            reason = "It repeats a call whose outcome a person had to settle."
            verdict = verdict.at_least(Gate.REVIEW, "repeat_of_unknown", reason)
    return verdict


def facts_about(run: Run, call: ToolCall, effects: Effects | None = None) -> dict[str, Any]:
    """What a tenant's CEL expressions can see."""
    assert call.tool_version
    effects = effects or call.tool_version.effects
    facts = {
        "args": call.arguments,
        "context": run.context,
        "tool": {
            "name": call.tool_name,
            "risk": effects.risk,
            "access": effects.access,
            "reversible": effects.reversible,
        },
        "agent": {"id": run.agent_id, "name": run.agent.name},
        "call": {"id": call.id},
    }
    if call.tool_version.preview and not call.companion_of_id and (before := call.companion(Purpose.BEFORE)):
        facts |= {"preview": as_value(before.result)} if before.status == CallStatus.SUCCEEDED else {}
    if call.status == CallStatus.SUCCEEDED:
        facts["result"] = as_value(call.result)
    return facts
