from retinue.core import cel, jsontext
from retinue.runs.calls.verdicts import facts_about
from retinue.runs.listing import listed
from retinue.runs.models import Run, ToolCall
from retinue.tools.models import Effects

MAX_SUMMARY_CHARACTERS = 500


def summary_of(run: Run, call: ToolCall, effects: Effects | None = None) -> str:
    """The sentence that a person reads first."""
    assert call.tool_version
    effects, expression = effects or call.tool_version.effects, call.tool_version.describe
    summary = expression and cel.evaluate(expression, facts_about(run, call, effects), str)
    if not summary:
        opening = ": ".join(filter(None, [effects.summary[:200], call.tool_name]))
        summary = (
            f"{opening}({listed(call.arguments, '=', MAX_SUMMARY_CHARACTERS - len(opening) - 2, first=call.bound)})"
        )
    summary = jsontext.clean_text(summary)
    return summary if len(summary) <= MAX_SUMMARY_CHARACTERS else summary[: MAX_SUMMARY_CHARACTERS - 3] + "..."
