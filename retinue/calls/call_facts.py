"""Builds the facts about a stored call, for CEL expressions and for the summary that a reviewer reads."""

from typing import Any

from retinue.calls.context import CallContext
from retinue.core import cel, jsontext, money
from retinue.core.jsontext import as_value
from retinue.core.listing import format_values
from retinue.gate.effects import Effects
from retinue.gate.facts import build_facts
from retinue.gate.grant_rules import GRANT
from retinue.runs import live_rules
from retinue.runs.models import CallStatus, Purpose, Run, ToolCall
from retinue.tools import response_filters, response_headers
from retinue.tools.requests import omit_unsent_nulls

MAX_SUMMARY_CHARACTERS = 500


def build_call_facts(run: Run, call: ToolCall, effects: Effects | None = None) -> dict[str, Any]:
    """Return the call's facts, with its `preview` and its `result` once it has them."""
    version = call.version
    effects = effects or version.effects
    # A rule must not take a null for a value, when the request will leave the argument out.
    arguments = omit_unsent_nulls(version.http, call.arguments) if version.http else call.arguments
    facts = build_facts(run.agent, version.name, effects, arguments=arguments, context=run.context, call_id=call.id)
    before = call.find_companion(Purpose.BEFORE) if version.preview and not call.companion_of_id else None
    if before and before.status == CallStatus.SUCCEEDED:
        facts["preview"] = as_value(before.result)
    if call.status == CallStatus.SUCCEEDED:
        facts |= build_result_facts(call)
    return facts


def build_result_facts(call: ToolCall) -> dict[str, Any]:
    response = response_headers.as_fact(call.http_status, call.response_headers)
    return {"result": as_value(call.result), "response": response}


def build_facts_for_rules(context: CallContext, call: ToolCall) -> dict[str, Any]:
    """Return the same facts, such that an expression fails if it reads a field of the preview that a grant hides."""
    if "preview" in (facts := build_call_facts(context.run, call)):
        hidden = [*live_rules.list_hidden_in_preview(context.agents, call.version), *list_recorded_hidden(call)]
        facts[cel.HIDDEN] = response_filters.find_hidden_names(hidden)
    return facts


def list_recorded_hidden(call: ToolCall) -> list[str]:
    """Return the paths that the call's grants hid at its last verdict, even if the grants have been revoked since."""
    return [path for terms in list_recorded_terms(call) for path in terms.get("hide", ())]


def list_recorded_terms(call: ToolCall) -> list[dict[str, Any]]:
    return [rule.get("terms", {}) for rule in call.rules if rule["kind"] == GRANT]


def summarise_call(run: Run, call: ToolCall, effects: Effects | None = None) -> str:
    """Return one sentence about the call, from the tool's `describe` or else from the arguments."""
    effects, expression = effects or call.version.effects, call.version.describe
    amounts = money.find_amounts(call.arguments, call.version.input_schema)
    summary = expression and cel.evaluate(expression, build_call_facts(run, call, effects) | {"amounts": amounts}, str)
    if not summary:
        opening = ": ".join(filter(None, [effects.summary[:200], call.tool_name]))
        room = MAX_SUMMARY_CHARACTERS - len(opening) - 2
        shown = money.insert_amounts(call.arguments, amounts)
        summary = f"{opening}({format_values(shown, '=', room, first=call.bound)})"
    summary = jsontext.clean_text(summary)
    return summary if len(summary) <= MAX_SUMMARY_CHARACTERS else summary[: MAX_SUMMARY_CHARACTERS - 3] + "..."
