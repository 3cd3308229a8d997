"""What reviewers decide."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from retinue.agents.gate import Gate, Verdict, is_stricter
from retinue.approvals import access, queue
from retinue.approvals.models import Approval, ApprovalStatus, Decision
from retinue.audit import services as audit
from retinue.core.actors import Actor
from retinue.core.errors import Invalid
from retinue.runs import lifecycle, waking
from retinue.runs.access import locked_run
from retinue.runs.calls import companions, ledger, previews
from retinue.runs.calls.verdicts import verdict_for
from retinue.runs.models import CallStatus, Purpose, Run, RunStatus, ToolCall
from retinue.tools.arguments import check_arguments


def approve(
    approval: Approval, *, actor: Actor, note: str | None = None, arguments: dict[str, Any] | None = None
) -> None:
    with _deciding(approval, actor) as run:
        call, passed_gate = approval.tool_call, approval.gate
        edit = arguments if arguments is not None and audit.differences(call, {"arguments": arguments}) else None
        Decision.objects.create(approval=approval, member_id=actor.id, decision="approve", arguments=edit, note=note)
        if edit is not None:
            verdict = _edit(run, call, edit, actor)
            if access.why_not_eligible(actor, verdict.gate, run, run.tenant):
                _ask_someone_else(run, call, verdict, actor)
                return
            passed_gate = verdict.gate if is_stricter(verdict.gate, passed_gate) else passed_gate
        queue.close(approval, ApprovalStatus.APPROVED, actor=actor, note=note, arguments=edit)
        ledger.save(call, status=CallStatus.PENDING, approved_gate=passed_gate)


def reject(
    approval: Approval,
    *,
    actor: Actor,
    reason: str | None = None,
    note: str | None = None,
    stop_run: bool = False,
) -> None:
    with _deciding(approval, actor) as run:
        Decision.objects.create(approval=approval, member_id=actor.id, decision="reject", reason=reason, note=note)
        queue.close(approval, ApprovalStatus.REJECTED, actor=actor, reason=reason, note=note)
        told = "A person rejected this call, so it was not run. Do not repeat it."
        told += f" Their reason: {reason}" if reason and reason.strip() else ""
        ledger.settle(approval.tool_call, CallStatus.REJECTED, told, actor=actor)
        if stop_run:
            lifecycle.stop(run, RunStatus.CANCELLED, "rejected", reason, actor=actor)


@contextmanager
def _deciding(approval: Approval, actor: Actor) -> Iterator[Run]:
    # Read again under the run's lock, so that two reviewers, or one and a cancellation, have one winner.
    with locked_run(approval.run_id) as run:
        approval.refresh_from_db(from_queryset=Approval.objects.select_related("tool_call"))
        if refusal := access.why_not_decidable(actor, approval, run, run.tenant):
            raise refusal
        yield run
        waking.wake_if_waiting(run)


def _edit(run: Run, call: ToolCall, arguments: dict[str, Any], actor: Actor) -> Verdict:
    """The edited call is checked and gated as if the model had made it."""
    assert call.tool_version
    if call.in_doubt:
        raise Invalid("arguments", "This call may have been received already, so it can only be repeated as it is.")
    try:
        check_arguments(call.tool_version, arguments)
    except ValueError as error:
        raise Invalid("arguments", f"Give all of the call's arguments. These are not valid: {error}") from error
    ledger.record(call, "edited", {"before": call.arguments, "after": arguments}, actor=actor)
    ledger.save(
        call,
        original_arguments=call.arguments if call.original_arguments is None else call.original_arguments,
        arguments=arguments,
        fingerprint=ledger.fingerprint(call.tool_id, arguments),
    )
    verdict = verdict_for(run, call)
    if verdict.gate == Gate.DENY:
        raise Invalid("arguments", f"The gate denies the edited call. {verdict.reason}", code="denied")
    has_facts = previews.is_needed(call) and previews.still_applies(run, call)
    if has_facts and (reason := previews.unmet_requirement(run, call)):
        raise Invalid("arguments", f"The edited call is denied. {reason}", code="denied")
    return verdict


def _ask_someone_else(run: Run, call: ToolCall, verdict: Verdict, actor: Actor) -> None:
    if not previews.is_needed(call) or previews.still_applies(run, call):
        queue.request_approval(run, call, verdict, actor)
        return
    # They must see the facts of the edited call, which a worker has to fetch first.
    queue.supersede_approval(call, verdict.as_json(), actor)
    ledger.save(call, status=CallStatus.PENDING, gate=None, approved_gate=Gate.ALLOW, shown_preview_id=None)
    companions.add(run, call, Purpose.BEFORE)
