"""Reads a rule back in plain words."""

from collections.abc import Iterator

from django.utils.text import capfirst

from retinue.agents.plain_rules.arguments import LOWER, Argument
from retinue.agents.plain_rules.definitions import Definition, Outcome, Part
from retinue.core import durations
from retinue.core.actors import ANY_REVIEWER
from retinue.gate.rules import Gate

COMPARISON_WORDS = {
    "under": "is under",
    "at_most": "is at most",
    "over": "is over",
    "at_least": "is at least",
    "is": "is",
    "is_not": "is not",
    "contains": "contains",
}
_GATE_WORDS: dict[str, str] = {
    Gate.ALLOW: "runs by itself",
    Gate.CONFIRM: "needs a quick check",
    Gate.REVIEW: "needs a review",
    Gate.DENY: "is not allowed",
}


def describe(definition: Definition) -> list[str]:
    """Return one sentence for each part, and one for everything else."""
    rest = definition.rule.otherwise
    default = "" if rest else ", which is the tool's default"
    otherwise = f"Otherwise it {_GATE_WORDS[rest or definition.default_gate]}{default}."
    return [*(_describe_part(definition, part) for part in definition.parts), otherwise]


def list_notes(definition: Definition) -> Iterator[str]:
    """Say what the rule does about split, missing and odd amounts."""
    yield from (_describe_splitting(definition, part) for part in definition.parts if part.adds_up is not None)
    for argument, outcome in definition.list_unclear_amounts():
        yield f"If the {argument.label} is {_describe_unclear(definition, argument)}, it {_describe(outcome)}."
    for part in definition.parts:
        if part.is_exemption and part.comparison in LOWER:
            yield f"“{capfirst(describe_condition(part))}” never includes zero, a negative amount or a missing one."
    if definition.per:
        yield _describe_source(definition)


def describe_condition(part: Part) -> str:
    return f"{part.argument.label} {_describe_comparison(part)}"


def _describe_comparison(part: Part) -> str:
    return f"{COMPARISON_WORDS[part.comparison]} {part.format(part.value)}"


def _describe_part(definition: Definition, part: Part) -> str:
    case = " (capitals do not matter)" if part.ignores_case else ""
    case += "".join(
        f", but {_describe_comparison(one).replace('is', 'not', 1)}" for one in definition.list_lower_tiers(part)
    )
    start = f"When the {describe_condition(part)}{case}, {definition.rule.tool.name} {_describe(part.outcome)}"
    if part.up_to is None:
        return f"{start}."
    limit = f"up to {part.format(part.up_to)} of these{_describe_total(definition)}"
    return f"{start}, {limit}. Past that, it {_describe(definition.past_limit)}."


def _describe_splitting(definition: Definition, part: Part) -> str:
    piece = part.value * 9 // 10 if part.value >= 10 else part.value
    pieces = f"two of {part.format(piece)}" if piece < part.value else "several smaller ones"
    if not part.adds_up:
        return f"Split amounts are not covered: {pieces} get round “{describe_condition(part)}”."
    total = f"the total{_describe_total(definition)} {_describe_comparison(part)}"
    return f"Split amounts are covered, so {pieces} do not get round it: once {total}, each {_describe(part.outcome)}."


def _describe(outcome: Outcome) -> str:
    if not (wanted := outcome.reviewers):
        return _GATE_WORDS[outcome.gate]
    group = "" if wanted["group"] == ANY_REVIEWER else f" from {wanted['group'].replace('role:', 'the role ')}"
    words = f"{_GATE_WORDS[outcome.gate]} by {wanted['count']} {'person' if wanted['count'] == 1 else 'people'}{group}"
    if "escalate_to" in wanted:
        delay = durations.format_exactly(wanted["escalate_after_seconds"])
        words += f" (or from {wanted['escalate_to']} after {delay})"
    return words


def _describe_total(definition: Definition) -> str:
    each = f" for each {name_per(definition)}" if definition.per else ""
    return f"{each} in any {durations.format_exactly(definition.rule.window_seconds).removeprefix('1 ')}"


def _describe_unclear(definition: Definition, argument: Argument) -> str:
    if not argument.currency_argument:
        return "missing or negative"
    return f"missing, negative or not in {' or '.join(definition.list_currencies(argument))}"


def _describe_source(definition: Definition) -> str:
    name = name_per(definition)
    if definition.per[0] == "context":
        key = ".".join(definition.per[1:])
        source = f"A total for each {name} needs “{key}” in the run's context, which whoever starts the run gives."
    else:
        source = f"The agent writes the {name} itself, so it can start a new total by naming another."
    effects = [
        *(["no limited amount runs by itself"] if any(part.up_to is not None for part in definition.parts) else []),
        *(["split amounts go into one shared total"] if any(part.adds_up for part in definition.parts) else []),
    ]
    return f"{source} With no {name}, {', and '.join(effects)}."


def name_per(definition: Definition) -> str:
    return " ".join(definition.per[1:]).replace("_", " ")
