"""Checks and gates a call that a reviewer edited, as if the model had made it. The caller must hold the run's lock."""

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


def find_edit(call: ToolCall, arguments: dict[str, Any] | None) -> dict[str, Any] | None:
    """Return the edited arguments, or None if nothing changed. The reviewer may leave out bound arguments."""
    if arguments is None:
        return None
    arguments = {name: call.arguments[name] for name in call.bound} | arguments
    return arguments if audit.find_differences(call, {"arguments": arguments}) else None


def gate_edited_call(
    run: Run, approval: Approval, arguments: dict[str, Any], editor: Actor, votes: Mapping[str, int]
) -> str | None:
    """Apply an edit, and return the gate that the editor's vote passes. Return None if others must approve it."""
    call, context = approval.tool_call, make_context(run)
    verdict, awaits_preview = apply_edit(context, call, arguments, editor)
    error = access.find_gate_error(editor, verdict.gate, run, run.tenant, names_reviewers=bool(verdict.reviewers))
    # An edit that turns the call into a repeat needs a new approval, which shows the earlier calls.
    is_repeat = bool(repeats.list_repeated_call_ids(verdict.rules_as_json()))
    if not error and not is_repeat and verdict.is_satisfied_by(verdict.gate, votes):
        return verdict.gate if is_stricter(verdict.gate, approval.gate) else approval.gate
    ledger.save(call, approved_gate=Gate.ALLOW, approved_votes={})
    if awaits_preview:  # Reviewers must see the edited call's preview, which a worker has to fetch first.
        queue.supersede_approval(call, verdict.rule_as_json(), editor)
        ledger.save(call, status=CallStatus.PENDING, gate=None, shown_preview_id=None)
        companions.add(run, call, Purpose.BEFORE)
    else:
        queue.request_approval(context, call, verdict, editor)
    return None
