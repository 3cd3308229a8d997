from collections.abc import Collection, Mapping
from typing import Any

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
        opening = ": ".join(filter(None, [effects.summary[:200], call.tool_name]))
        summary = (
            f"{opening}({listed(call.arguments, '=', MAX_SUMMARY_CHARACTERS - len(opening) - 2, first=call.bound)})"
        )
    summary = jsontext.clean_text(summary)
    return summary if len(summary) <= MAX_SUMMARY_CHARACTERS else summary[: MAX_SUMMARY_CHARACTERS - 3] + "..."


def listed(values: Mapping[str, Any], between: str, room: int, *, first: Collection[str] = ()) -> str:
    """Where not all fit, the short ones go first, so that no long text can push an amount or an id out."""
    entries = {name: f"{name}{between}{jsontext.dumps(values[name])}" for name in (*first, *values) if name in values}
    if len(whole := ", ".join(entries.values())) <= room:
        return whole
    shown: list[str] = []
    for name in sorted(entries, key=lambda name: (name not in first, len(entries[name]))):
        entry = entries[name] if len(entries[name]) <= 100 else f"{entries[name][:97]}..."
        if len(", ".join([*shown, entry])) > room - 20:
            return ", ".join([*shown, f"and {len(entries) - len(shown)} more"])
        shown.append(entry)
    return ", ".join(shown)
