"""Takes a step's calls through the gate, and commits as `executing` those that may go next."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from retinue.agents import gate
from retinue.agents.gate import Gate, Verdict
from retinue.core.scope import database_now
from retinue.platform.credentials import CredentialUnusable
from retinue.platform.tenants import current_networks
from retinue.runs import hooks, ledger
from retinue.runs.models import CallStatus, Run, ToolCall
from retinue.tools import executor
from retinue.tools.models import Effects

MAX_READS_AT_ONCE = 8
MAX_RESULT_CHARACTERS = 60_000
MAX_CHARACTERS_A_STEP = 240_000


@dataclass(frozen=True)
class Attempt:
    call_id: str
    number: int
    dispatch: executor.Dispatch


def verdict_for(run: Run, call: ToolCall) -> Verdict:
    """The gate's verdict, tightened by what people have said about the same call in this run."""
    assert call.tool_version
    verdict = gate.judge(run.agent, call.tool_version)
    if verdict.gate == Gate.DENY:
        return verdict
    same = ToolCall.objects.filter(run=run, fingerprint=call.fingerprint).exclude(status=CallStatus.SUCCEEDED)
    for status, step, resolved_by in same.exclude(pk=call.pk).values_list("status", "step", "resolved_by_id"):
        if status == CallStatus.REJECTED and step < call.step:  # A twin in the same turn has its own approval.
            verdict = verdict.at_least(Gate.DENY, "already_rejected", "A person has rejected this very call.")
        elif resolved_by:
            reason = "It repeats a call whose outcome a person had to settle."
            verdict = verdict.at_least(Gate.REVIEW, "repeat_of_unknown", reason)
    return verdict


def facts_about(run: Run, call: ToolCall, effects: Effects) -> dict[str, Any]:
    """What a tenant's CEL expressions can see."""
    return {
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


def next_attempts(run: Run, calls: Sequence[ToolCall]) -> list[Attempt]:
    """Reads that stand together go together. Writes go one at a time, in the model's order."""
    pending = [call for call in calls if call.status == CallStatus.PENDING and not call.is_control]
    # Every call of a turn is judged before any is sent, and each again when its turn comes.
    fresh = {call.id: _judge(run, call) for call in pending if call.gate is None}
    attempts: list[Attempt] = []
    for call in pending:
        if any(other.status == CallStatus.OUTCOME_UNKNOWN for other in calls):
            break
        if call.retry_at and call.retry_at > database_now():
            break
        verdict = fresh.get(call.id) or _judge(run, call)
        if call.status != CallStatus.PENDING:
            continue
        if attempts and (verdict.effects.writes or len(attempts) == MAX_READS_AT_ONCE):
            break
        if attempt := _start(run, call, verdict, sharing_with=len(calls)):
            attempts.append(attempt)
            if verdict.effects.writes:
                break
    return attempts


def _judge(run: Run, call: ToolCall) -> Verdict:
    """Leaves the call `pending` only if it may be sent."""
    verdict = verdict_for(run, call)
    if call.gate != verdict.gate:
        ledger.save(call, gate=verdict.gate)
    if call.in_doubt and not verdict.effects.safe_to_repeat:
        ledger.settle(call, CallStatus.FAILED, "The tool is no longer declared safe to repeat.")
    elif verdict.gate == Gate.DENY:
        if call.approval_id:
            hooks.supersede_approval(call, verdict)
        note = f"Denied, and not run. {verdict.reason} Do not try it again."
        ledger.settle(call, CallStatus.DENIED, note, rule=verdict.as_json())
    elif gate.is_stricter(verdict.gate, call.approved_gate):
        hooks.request_approval(run, call, verdict)
    return verdict


def _start(run: Run, call: ToolCall, verdict: Verdict, *, sharing_with: int) -> Attempt | None:
    assert call.tool_version
    try:
        secret = executor.secret_for(call.tool_version)
    except CredentialUnusable as error:
        ledger.settle(call, CallStatus.FAILED, f"Not sent. {error}")
        return None
    effects = verdict.effects
    ledger.save(
        call,
        status=CallStatus.EXECUTING,
        attempts=call.attempts + 1,
        writes=effects.writes,
        safe_to_repeat=effects.safe_to_repeat,
        retry_at=None,
    )
    why = {"gate": verdict.gate, "rule": verdict.as_json(), "approval": call.approval_id}
    ledger.record(call, "started", {"attempt": call.attempts, **why}, actor=run.agent_actor)
    dispatch = executor.Dispatch(
        version=call.tool_version,
        effects=effects,
        arguments=call.arguments,
        headers={"Idempotency-Key": call.id, "Retinue-Run": run.id, "Retinue-Agent": run.agent_id},
        facts=facts_about(run, call, effects),
        networks=current_networks(),
        max_characters=min(MAX_RESULT_CHARACTERS, MAX_CHARACTERS_A_STEP // sharing_with),
        secret=secret,
    )
    return Attempt(call.id, call.attempts, dispatch)
