"""Checks a call against its preview, a read made just before it. A condition that fails to evaluate stops the call."""

from collections.abc import Collection, Mapping
from datetime import timedelta
from typing import Any

from retinue.calls import breakers, companions, ledger, retries
from retinue.calls.call_facts import build_call_facts, build_facts_for_rules
from retinue.calls.context import CallContext
from retinue.core import cel
from retinue.core.jsontext import as_value
from retinue.core.scope import database_now
from retinue.gate.rules import Gate, Rule, Verdict
from retinue.origins import destinations
from retinue.origins.destination_rule import UNTRUSTED_DESTINATION
from retinue.origins.kinds import DestinationKind
from retinue.runs.models import CallStatus, Purpose, Run, ToolCall
from retinue.tools.companions import prepare_call
from retinue.tools.models import ToolVersion

POSTED_PREVIEW_LASTS = timedelta(seconds=30)
MAX_POSTED_PREVIEWS = 10

_CHANGED = Rule("preview_changed", Gate.DENY, "The preview has changed since the reviewer saw it.")


def is_needed(call: ToolCall) -> bool:
    # If an earlier attempt may have happened, a preview could be showing that attempt's own effect.
    return bool(companions.get_definition(call, Purpose.BEFORE)) and not call.may_have_earlier_effect


def needs_approval_first(run: Run, call: ToolCall, verdict: Verdict) -> bool:
    """Say whether the preview itself might go to the call's untrusted URL. The reviewer then decides without it."""
    if call.approved_gate != Gate.ALLOW or all(rule.kind != UNTRUSTED_DESTINATION for rule in verdict.rules):
        return False
    try:
        _, arguments = prepare_call(companions.get_definition(call, Purpose.BEFORE), build_call_facts(run, call))
    except ValueError:
        return False
    return any(one.destination == DestinationKind.URL for one in destinations.list_values(arguments))


def is_fresh(call: ToolCall, preview: ToolCall, just_answered: Collection[str]) -> bool:
    """Say whether a call may be sent on the strength of this preview, or needs a new one."""
    if preview.id in just_answered:
        return True
    if preview.id == call.shown_preview_id:  # `watch` has to compare what the reviewer saw with a later preview.
        return False
    # A posted result arrives in a transaction of its own, so its call can only be sent a little later.
    is_posted = preview.tool_version and preview.tool_version.reports_later
    return bool(is_posted and preview.settled_at and database_now() - preview.settled_at < POSTED_PREVIEW_LASTS)


def is_always_stale(call: ToolCall) -> bool:
    """Say whether a claimant keeps coming too long after the call's posted previews, so that more would be no use."""
    posted = [one for one in call.companions if one.tool_version and one.tool_version.reports_later]
    return len(posted) >= MAX_POSTED_PREVIEWS + sum(call.retries.values())


def enforce(context: CallContext, call: ToolCall, preview: ToolCall) -> None:
    """Settle the call if its preview failed, has changed since the approval, or does not meet `require`."""
    approver = context.backend.approver
    if preview.status != CallStatus.SUCCEEDED:
        note = f"Not sent, because its preview failed. {preview.note}"
        breakers.settle_failure(context, call, note, is_outage=retries.has_met_outage(preview))
    elif _has_watched_value_changed(context, call, preview):
        approver.supersede_approval(call, _CHANGED.as_json())
        note = (
            "Not run. A person approved it, but the facts in the other system changed while it waited. "
            "Check again, and make a new call if it is still right."
        )
        ledger.settle(call, CallStatus.SUPERSEDED, note)
    elif rule := check_requirement(call.version, build_facts_for_rules(context, call)):
        approver.supersede_approval(call, rule.as_json())
        ledger.deny(call, rule)


def check_requirement(version: ToolVersion, facts: Mapping[str, Any]) -> Rule | None:
    """Return a denial unless the facts meet the preview's `require` condition."""
    if not (condition := (version.preview or {}).get("require")):
        return None
    if holds := cel.evaluate(condition, facts, bool):
        return None
    finding = "does not hold" if holds is False else "could not be checked"
    reason = f"The tool requires `{condition}`, which {finding} for this call in the other system."
    return Rule("preview_require", Gate.DENY, reason)


def still_applies(run: Run, call: ToolCall) -> bool:
    """Say whether an edited call would take the same preview as the one that it has."""
    try:
        version, arguments = prepare_call(companions.get_definition(call, Purpose.BEFORE), build_call_facts(run, call))
    except ValueError:
        return False
    taken = call.find_companion(Purpose.BEFORE)
    return taken is not None and taken.fingerprint == ledger.compute_call_fingerprint(run, version, arguments)


def _has_watched_value_changed(context: CallContext, call: ToolCall, preview: ToolCall) -> bool:
    watch = companions.get_definition(call, Purpose.BEFORE).get("watch")
    shown = next((companion for companion in call.companions if companion.id == call.shown_preview_id), None)
    if not (watch and shown):
        return False
    facts = build_facts_for_rules(context, call)
    try:
        then, now = (
            cel.evaluate_json(watch, {**facts, "preview": as_value(taken.result)}) for taken in (shown, preview)
        )
    except ValueError:
        return True
    return ledger.compute_fingerprint(None, {"value": then}) != ledger.compute_fingerprint(None, {"value": now})
