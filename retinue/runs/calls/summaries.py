from retinue.core import cel, jsontext
from retinue.runs.calls.verdicts import facts_about
from retinue.runs.models import Run, ToolCall
from retinue.tools.models import Effects

MAX_SUMMARY_CHARACTERS = 500


def summary_of(run: Run, call: ToolCall, effects: Effects | None = None) -> str:
    """The sentence that a person reads first."""
    assert call.tool_version
    effects, expression = effects or call.tool_version.effects, call.tool_version.describe
    summary = expression and cel.evaluate(expression, facts_about(run, call, effects), str)
    if not summary:
        listed = ", ".join(f"{name}={jsontext.dumps(value)}" for name, value in call.arguments.items())
        summary = ": ".join(filter(None, [effects.summary, f"{call.tool_name}({listed})"]))
    summary = jsontext.clean_text(summary)
    return summary if len(summary) <= MAX_SUMMARY_CHARACTERS else summary[: MAX_SUMMARY_CHARACTERS - 3] + "..."
