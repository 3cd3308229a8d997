"""Approvals enter and leave the queue here. Apart from expiry, the caller holds the run's lock."""

from datetime import timedelta
from typing import Any

from retinue.agents.gate import Verdict
from retinue.approvals.models import Approval, ApprovalStatus
from retinue.audit import services as audit
from retinue.core import cel, jsontext
from retinue.core.actors import SYSTEM, Actor
from retinue.core.scope import database_now, system_scope, tenant_scope
from retinue.runs import transcript, waking
from retinue.runs.access import locked_run
from retinue.runs.calls import ledger
from retinue.runs.calls.verdicts import facts_about
from retinue.runs.models import CallStatus, Purpose, Run, ToolCall
from retinue.tools.executor import as_value

EXPIRES_AFTER = timedelta(days=3)
MAX_SUMMARY_CHARACTERS = 500


def request_approval(run: Run, call: ToolCall, verdict: Verdict, actor: Actor = SYSTEM) -> Approval:
    preview = call.companion(Purpose.BEFORE)
    approval = Approval(
        run=run,
        agent_id=run.agent_id,
        tool_call=call,
        tool_version_id=call.tool_version_id,
        arguments=call.arguments,
        summary=_summary(run, call, verdict),
        rationale=transcript.rationale_for(call),
        preview=as_value(preview.result) if preview else None,
        gate=verdict.gate,
        rule=verdict.as_json(),
        risk=verdict.effects.risk,
        side_effects=verdict.effects.as_json(),
        expires_at=database_now() + EXPIRES_AFTER,
    )
    earlier = Approval.objects.get(pk=call.approval_id) if call.approval_id else None
    if earlier and earlier.status != ApprovalStatus.SUPERSEDED:
        close(earlier, ApprovalStatus.SUPERSEDED, actor=actor, superseded_by=approval.id, rule=approval.rule)
    approval.save()
    if earlier:
        Approval.objects.filter(pk=earlier.pk).update(superseded_by=approval)
    ledger.save(
        call, status=CallStatus.WAITING_FOR_APPROVAL, approval_id=approval.id, shown_preview_id=preview and preview.id
    )
    shown = {name: getattr(approval, name) for name in ("gate", "rule", "summary", "rationale", "expires_at")}
    _record(approval, "requested", {"tool": call.tool_id, "tool_name": call.tool_name, **shown}, actor)
    return approval


def supersede_approval(call: ToolCall, rule: dict[str, Any], actor: Actor = SYSTEM) -> None:
    if call.approval_id and (approval := Approval.objects.get(pk=call.approval_id)).status != ApprovalStatus.SUPERSEDED:
        close(approval, ApprovalStatus.SUPERSEDED, actor=actor, superseded_by=None, rule=rule)


def cancel_approvals(run: Run, actor: Actor) -> None:
    for approval in Approval.objects.filter(run=run, status=ApprovalStatus.PENDING).order_by("id"):
        close(approval, ApprovalStatus.CANCELLED, actor=actor)


def expire_overdue() -> None:
    with system_scope():
        overdue = Approval.objects.filter(status=ApprovalStatus.PENDING, expires_at__lte=database_now())
        found = list(overdue.values_list("tenant_id", "run_id", "id")[:100])
    for tenant_id, run_id, approval_id in found:
        with tenant_scope(tenant_id), locked_run(run_id) as run:
            for approval in overdue.filter(pk=approval_id):  # Unless it was decided meanwhile.
                close(approval, ApprovalStatus.EXPIRED, actor=SYSTEM)
                ledger.settle(approval.tool_call, CallStatus.EXPIRED, "Not run: nobody decided on it in time.")
                waking.wake_if_waiting(run)


def close(approval: Approval, status: ApprovalStatus, *, actor: Actor, **data: Any) -> None:
    approval.status, approval.closed_at = status, database_now()
    approval.save(update_fields=["status", "closed_at"])
    _record(approval, status.value, data, actor)


def _record(approval: Approval, verb: str, data: dict[str, Any], actor: Actor) -> None:
    about = {"approval": approval.id, "tool_call": approval.tool_call_id}
    audit.record(f"approval.{verb}", about | data, actor=actor, run_id=approval.run_id)


def _summary(run: Run, call: ToolCall, verdict: Verdict) -> str:
    assert call.tool_version
    expression = call.tool_version.describe
    summary = expression and cel.evaluate(expression, facts_about(run, call, verdict.effects), str)
    if not summary:
        listed = ", ".join(f"{name}={jsontext.dumps(value)}" for name, value in call.arguments.items())
        summary = ": ".join(filter(None, [verdict.effects.summary, f"{call.tool_name}({listed})"]))
    summary = jsontext.clean_text(summary)
    return summary if len(summary) <= MAX_SUMMARY_CHARACTERS else summary[: MAX_SUMMARY_CHARACTERS - 3] + "..."
