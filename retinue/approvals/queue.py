"""Opens, escalates, expires and closes approvals. Except in the timers, the caller must hold the run's lock."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from retinue.approvals.models import Approval, ApprovalStatus
from retinue.audit import services as audit
from retinue.calls import ledger
from retinue.calls.call_facts import summarise_call
from retinue.calls.context import CallContext
from retinue.core import hot_path
from retinue.core.actors import SYSTEM, Actor
from retinue.core.jsontext import as_value
from retinue.core.scope import database_now, system_scope, tenant_scope
from retinue.engine import queueing
from retinue.gate.reviewers import count_votes_needed
from retinue.gate.rules import Verdict
from retinue.runs.models import CallStatus, Purpose, Run, ToolCall
from retinue.runs.store import lock_run


def request_approval(context: CallContext, call: ToolCall, verdict: Verdict, actor: Actor = SYSTEM) -> Approval:
    run, preview = context.run, call.find_companion(Purpose.BEFORE)
    approval = Approval(
        run=run,
        agent_id=run.agent_id,
        tool_call=call,
        tool_version_id=call.tool_version_id,
        arguments=call.arguments,
        origins=call.origins,
        files=call.sent_files,
        summary=summarise_call(run, call, verdict.effects),
        rationale=call.rationale,
        preview=as_value(preview.result) if preview else None,
        gate=verdict.gate,
        rule=verdict.rule_as_json(),
        rules=verdict.rules_as_json(),
        risk=verdict.effects.risk,
        side_effects=verdict.effects.as_json(),
        reviewers=verdict.reviewers,
        votes_needed=count_votes_needed(verdict.reviewers),
        created_at=database_now(),
        expires_at=database_now() + verdict.expires_after,
    )
    approval.route()
    earlier = Approval.objects.get(pk=call.approval_id) if call.approval_id else None
    if earlier and earlier.status != ApprovalStatus.SUPERSEDED:
        close(earlier, ApprovalStatus.SUPERSEDED, actor=actor, superseded_by=approval.id, rule=approval.rule)
    approval.save()
    if earlier:
        Approval.objects.filter(pk=earlier.pk).update(superseded_by=approval)
    ledger.save(
        call, status=CallStatus.WAITING_FOR_APPROVAL, approval_id=approval.id, shown_preview_id=preview and preview.id
    )
    shown = {
        name: getattr(approval, name)
        for name in ("gate", "rule", "reviewers", "summary", "rationale", "origins", "expires_at")
    }
    record(approval, "requested", {"tool": call.tool_id, "tool_name": call.tool_name, **shown}, actor)
    return approval


def supersede_approval(call: ToolCall, rule: dict[str, Any], actor: Actor = SYSTEM) -> None:
    if call.approval_id and (approval := Approval.objects.get(pk=call.approval_id)).status != ApprovalStatus.SUPERSEDED:
        close(approval, ApprovalStatus.SUPERSEDED, actor=actor, superseded_by=None, rule=rule)


def cancel_approvals(run: Run, actor: Actor, **only: Any) -> None:
    for approval in Approval.objects.filter(run=run, status=ApprovalStatus.PENDING, **only).order_by("id"):
        close(approval, ApprovalStatus.CANCELLED, actor=actor)


def expire_overdue() -> None:
    _process_overdue("expires_at", _expire)


def escalate_overdue() -> None:
    """Open each approval that has waited too long to its second group. The approval still needs as many votes."""
    _process_overdue("escalates_at", _escalate)


def _process_overdue(timer: str, act: Callable[[Run, Approval], None]) -> None:
    """Call `act` on overdue approvals of all tenants, each in its own transaction and under its run's lock."""
    with system_scope():
        overdue = Approval.objects.filter(status=ApprovalStatus.PENDING, **{f"{timer}__lte": database_now()})
        found = list(overdue.values_list("tenant_id", "run_id", "id")[:100])
    for tenant_id, run_id, approval_id in found:
        with tenant_scope(tenant_id), lock_run(run_id) as run:
            for approval in overdue.filter(pk=approval_id):  # The approval may have been decided meanwhile.
                act(run, approval)


def set_claim(approval: Approval, member_id: str | None, until: datetime | None) -> None:
    approval.update(claimed_by_id=member_id, claimed_until=until)


def close(approval: Approval, status: ApprovalStatus, *, actor: Actor, **data: Any) -> None:
    approval.status, approval.closed_at = status, database_now()
    hot_path.update(approval, ["status", "closed_at"])
    record(approval, status.value, data, actor)


def record(approval: Approval, verb: str, data: dict[str, Any], actor: Actor) -> None:
    about = {"approval": approval.id, "tool_call": approval.tool_call_id}
    audit.record(f"approval.{verb}", about | data, actor=actor, run_id=approval.run_id)


def _expire(run: Run, approval: Approval) -> None:
    close(approval, ApprovalStatus.EXPIRED, actor=SYSTEM)
    ledger.settle(approval.tool_call, CallStatus.EXPIRED, ledger.EXPIRY)
    queueing.enqueue_if_waiting(run)


def _escalate(_: Run, approval: Approval) -> None:
    now = database_now()
    due = [wanted for wanted in approval.reviewers if (at := approval.get_escalation_time(wanted)) and at <= now]
    approval.reviewers = [{**wanted, "escalated": True} if wanted in due else wanted for wanted in approval.reviewers]
    approval.route()
    approval.save(update_fields=["reviewers", "groups", "escalates_at"])
    set_claim(approval, None, None)  # An old claim must not keep the new group out.
    record(approval, "escalated", {"groups": sorted({wanted["escalate_to"] for wanted in due})}, SYSTEM)
