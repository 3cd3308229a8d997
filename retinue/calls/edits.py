"""Applies a reviewer's edit to a call, and puts the edited call through the same checks as a new one."""

from typing import Any

from retinue.agents import cap_reservations
from retinue.calls import attachments, ledger, previews, verdicts
from retinue.calls.call_facts import build_facts_for_rules
from retinue.calls.context import CallContext
from retinue.core.actors import Actor
from retinue.core.errors import Forbidden, Invalid
from retinue.gate.rules import Gate, Verdict, is_stricter
from retinue.runs.models import ToolCall
from retinue.runs.run_files import find_readable_content
from retinue.tools.arguments import check_arguments
from retinue.workspace import paths
from retinue.workspace.models import RUN_WORKSPACE


def apply_edit(context: CallContext, call: ToolCall, arguments: dict[str, Any], editor: Actor) -> tuple[Verdict, bool]:
    """Return the new verdict, and whether the call needs a new preview first. Raises Invalid if the gate refuses."""
    run, version = context.run, call.version
    if call.may_have_earlier_effect:
        raise Invalid("arguments", "The tool may have received this call already, so the call cannot be edited.")
    try:
        check_arguments(version, arguments)
        files = attachments.attach_files(run, version, arguments, call.sent_files)
    except (ValueError, Forbidden) as error:
        raise Invalid("arguments", f"Give all of the call's arguments. These are not valid: {error}") from error
    for added in (one["source"] for one in files if one not in call.sent_files):
        if not paths.is_under(
            added, RUN_WORKSPACE
        ):  # Otherwise an edit would let the reviewer read any file that the agent can.
            find_readable_content(added, editor, field="arguments")
    change = {"before": call.arguments, "after": arguments} | ({"files": files} if files else {})
    ledger.record_event(call, "edited", change, actor=editor)
    original = call.arguments if call.original_arguments is None else call.original_arguments
    fingerprint = ledger.compute_call_fingerprint(run, version, arguments, files)
    originals = {"original_arguments": original, "original_fingerprint": call.original_fingerprint or call.fingerprint}
    ledger.save(call, arguments=arguments, origins=None, sent_files=files, fingerprint=fingerprint, **originals)

    if awaits_preview := previews.is_needed(call) and not previews.still_applies(run, call):
        cap_reservations.release(call.id)  # The call reserves again once it has its preview.
    verdict = verdicts.evaluate_call(context, call, awaits_preview=awaits_preview, early_caps=True)
    if is_stricter(verdict.gate, Gate.REVIEW):
        raise Invalid("arguments", f"The gate denies the edited call. {verdict.deciding_rule.reason}", code="denied")
    if not awaits_preview and (rule := previews.check_requirement(version, build_facts_for_rules(context, call))):
        raise Invalid("arguments", f"The edited call is denied. {rule.reason}", code="denied")
    return verdict, awaits_preview
