"""What a call's preview decides. A condition that cannot be evaluated stops the call."""

from collections.abc import Mapping
from typing import Any

from retinue.agents.rules import Gate, Rule
from retinue.core import cel
from retinue.core.jsontext import as_value
from retinue.runs import hooks
from retinue.runs.calls import breakers, companions, ledger, retries
from retinue.runs.calls.verdicts import facts_about, facts_for_rules
from retinue.runs.models import CallStatus, Purpose, Run, ToolCall
from retinue.tools.companions import call_for
from retinue.tools.models import ToolVersion

_CHANGED = Rule("preview_changed", Gate.DENY, "What the reviewer was shown has changed since.")


def is_needed(call: ToolCall) -> bool:
    # Not to repeat a call that may have happened: the preview could be showing that call's own effect.
    return bool(companions.definition_of(call, Purpose.BEFORE)) and not (call.in_doubt or call.may_have_executed)


def enforce(run: Run, call: ToolCall, preview: ToolCall) -> None:
    """Settles the call if its preview stands in the way."""
    assert call.tool_version
    if preview.status != CallStatus.SUCCEEDED:
        note = f"Not sent, because its preview failed. {preview.note}"
        breakers.fail(run, call, note, is_outage=retries.has_met_outage(preview))
    elif _watched_value_changed(run, call, preview):
        hooks.supersede_approval(call, _CHANGED.as_json())
        note = (
            "Not run. A person approved it, but the facts in the other system changed while it waited. "
            "Look again, and make a new call if it is still right."
        )
        ledger.settle(call, CallStatus.SUPERSEDED, note)
    elif rule := unmet_requirement(call.tool_version, facts_for_rules(run, call)):
        hooks.supersede_approval(call, rule.as_json())
        ledger.deny(call, rule)


def unmet_requirement(version: ToolVersion, facts: Mapping[str, Any]) -> Rule | None:
    if not (condition := (version.preview or {}).get("require")):
        return None
    if holds := cel.evaluate(condition, facts, bool):
        return None
    finding = "does not hold" if holds is False else "could not be checked"
    reason = f"The tool requires `{condition}`, which {finding} for this call in the other system."
    return Rule("preview_require", Gate.DENY, reason)


def still_applies(run: Run, call: ToolCall) -> bool:
    """Whether the preview that was taken is the one that the call, as edited, would take."""
    try:
        version, arguments = call_for(companions.definition_of(call, Purpose.BEFORE), facts_about(run, call))
    except ValueError:
        return False
    taken = call.companion(Purpose.BEFORE)
    return taken is not None and taken.fingerprint == ledger.fingerprint(version.tool_id, arguments)


def _watched_value_changed(run: Run, call: ToolCall, preview: ToolCall) -> bool:
    watch = companions.definition_of(call, Purpose.BEFORE).get("watch")
    shown = next((companion for companion in call.companions if companion.id == call.shown_preview_id), None)
    if not (watch and shown):
        return False
    facts = facts_for_rules(run, call)
    try:
        then, now = (cel.value_of(watch, {**facts, "preview": as_value(taken.result)}) for taken in (shown, preview))
    except ValueError:
        return True
    return ledger.fingerprint(None, {"value": then}) != ledger.fingerprint(None, {"value": now})
