"""A call that a reviewer has edited is checked and gated as if the model had made it. Hold the run's lock."""

from collections.abc import Mapping
from typing import Any

from retinue.agents import cap_totals, gate
from retinue.agents.rules import Gate, Verdict, is_stricter
from retinue.approvals import access, queue
from retinue.approvals.models import Approval
from retinue.audit import services as audit
from retinue.core.actors import Actor
from retinue.core.errors import Forbidden, Invalid
from retinue.runs import inputs
from retinue.runs.calls import attachments, companions, ledger, previews, repeats
from retinue.runs.calls.verdicts import facts_for_caps, facts_for_rules, verdict_for
from retinue.runs.models import CallStatus, Purpose, Run, ToolCall
from retinue.tools.arguments import check_arguments
from retinue.workspace import paths
from retinue.workspace.models import OWN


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
    call = approval.tool_call
    _change(run, call, arguments, editor)
    awaits_preview = previews.is_needed(call) and not previews.still_applies(run, call)
    verdict = _verdict_or_refusal(run, call, awaits_preview)
    may_pass = not access.why_not_at_gate(
        editor, verdict.gate, run, run.tenant, names_reviewers=bool(verdict.reviewers)
    )
    # An edit that turns the call into a repeat gets a new card, which shows the earlier calls.
    if may_pass and not repeats.calls_named_in(verdict.rules_as_json()) and verdict.is_answered_by(verdict.gate, votes):
        return verdict.gate if is_stricter(verdict.gate, approval.gate) else approval.gate
    ledger.save(call, approved_gate=Gate.ALLOW, approved_votes={})
    if awaits_preview:  # They must see the facts of the edited call, which a worker has to fetch first.
        queue.supersede_approval(call, verdict.as_json(), editor)
        ledger.save(call, status=CallStatus.PENDING, gate=None, shown_preview_id=None)
        companions.add(run, call, Purpose.BEFORE)
    else:
        queue.request_approval(run, call, verdict, editor)
    return None


def _change(run: Run, call: ToolCall, arguments: dict[str, Any], editor: Actor) -> None:
    assert call.tool_version
    if call.in_doubt or call.may_have_executed:
        raise Invalid("arguments", "This call may have been received already, so it can only be repeated as it is.")
    try:
        check_arguments(call.tool_version, arguments)
        files = attachments.fix(run, call.tool_version, arguments, call.sent_files)
    except (ValueError, Forbidden) as error:
        raise Invalid("arguments", f"Give all of the call's arguments. These are not valid: {error}") from error
    for added in (one["source"] for one in files if one not in call.sent_files):
        if not paths.is_under(added, OWN):  # Or an edit would read any file that the agent can.
            inputs.content_at(added, editor, field="arguments")
    ledger.record(
        call,
        "edited",
        {"before": call.arguments, "after": arguments} | ({"files": files} if files else {}),
        actor=editor,
    )
    ledger.save(
        call,
        original_arguments=call.arguments if call.original_arguments is None else call.original_arguments,
        arguments=arguments,
        sent_files=files,
        fingerprint=ledger.fingerprint_of_call(call.tool_version, arguments, files),
    )


def _verdict_or_refusal(run: Run, call: ToolCall, awaits_preview: bool) -> Verdict:
    assert call.tool_version
    verdict = verdict_for(run, call, awaits_preview=awaits_preview)
    if awaits_preview:  # It takes its shares once it has its preview, but most caps can speak now.
        cap_totals.release_shares(call.id)
        facts = facts_for_caps(run, facts_for_rules(run, call))
        verdict = gate.with_caps(verdict, call.tool_version, facts, reserve_for=None, awaits_preview=True)
    if is_stricter(verdict.gate, Gate.REVIEW):
        raise Invalid("arguments", f"The gate denies the edited call. {verdict.deciding.reason}", code="denied")
    if not awaits_preview and (rule := previews.unmet_requirement(call.tool_version, facts_for_rules(run, call))):
        raise Invalid("arguments", f"The edited call is denied. {rule.reason}", code="denied")
    return verdict
