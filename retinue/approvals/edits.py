"""A call that a reviewer has edited is checked and gated as if the model had made it. Hold the run's lock."""

from collections.abc import Mapping
from typing import Any

from retinue.approvals import access, queue
from retinue.approvals.models import Approval
from retinue.audit import services as audit
from retinue.calls import companions, ledger, repeats
from retinue.calls.edits import apply_edit
from retinue.core.actors import Actor
from retinue.engine.driver import make_context
from retinue.gate.rules import Gate, is_stricter
from retinue.runs.models import CallStatus, Purpose, Run, ToolCall


def edit_in(call: ToolCall, arguments: dict[str, Any] | None) -> dict[str, Any] | None:
    """None if nothing is changed. Bound arguments may be left out."""
    if arguments is None:
        return None
    arguments = {name: call.arguments[name] for name in call.bound} | arguments
    return arguments if audit.differences(call, {"arguments": arguments}) else None


def gate_afresh(
    run: Run, approval: Approval, arguments: dict[str, Any], editor: Actor, votes: Mapping[str, int]
) -> str | None:
    """The gate that the editor alone takes the call through. With None, others have been asked in their place."""
    call, context = approval.tool_call, make_context(run)
    verdict, awaits_preview = apply_edit(context, call, arguments, editor)
    may_pass = not access.why_not_at_gate(
        editor, verdict.gate, run, run.tenant, names_reviewers=bool(verdict.reviewers)
    )
    # An edit that turns the call into a repeat gets a new card, which shows the earlier calls.
    if (
        may_pass
        and not repeats.list_named_calls(verdict.rules_as_json())
        and verdict.is_satisfied_by(verdict.gate, votes)
    ):
        return verdict.gate if is_stricter(verdict.gate, approval.gate) else approval.gate
    ledger.save(call, approved_gate=Gate.ALLOW, approved_votes={})
    if awaits_preview:  # They must see the facts of the edited call, which a worker has to fetch first.
        queue.supersede_approval(call, verdict.as_json(), editor)
        ledger.save(call, status=CallStatus.PENDING, gate=None, shown_preview_id=None)
        companions.add(run, call, Purpose.BEFORE)
    else:
        queue.request_approval(context, call, verdict, editor)
    return None
