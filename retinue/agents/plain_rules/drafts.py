"""Works out the policies and caps that do what a rule says."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.utils.text import Truncator

from retinue.agents.models import Cap, Policy
from retinue.agents.plain_rules import conditions
from retinue.agents.plain_rules.definitions import Definition, Outcome, Part
from retinue.agents.plain_rules.sentences import describe_condition, name_per


@dataclass(frozen=True)
class Draft:
    model: type[Policy] | type[Cap]
    purpose: str  # Stays the same when a value changes, so that the same policy or cap is updated.
    fields: dict[str, Any]


def list_drafts(definition: Definition) -> list[Draft]:
    drafts = list(_list_drafts(definition))
    labels = [Truncator(draft.fields["name"]).chars(55) for draft in drafts]
    for index, (draft, label) in enumerate(zip(drafts, labels, strict=True)):
        number = f" ({earlier + 1})" if (earlier := labels[:index].count(label)) else ""
        draft.fields["name"] = f"{definition.rule.name}: {label}{number}"
    return drafts


def _list_drafts(definition: Definition) -> Iterator[Draft]:
    matches = [conditions.write_condition(definition, part) for part in definition.parts]
    for part, when in zip(definition.parts, matches, strict=True):
        purpose, label = f"{part.argument.name} {part.comparison}", describe_condition(part)
        yield _draft_policy(definition, purpose, label, when, part.outcome)
        if part.up_to is not None:
            label = f"limit of {part.format(part.up_to)}"
            yield _draft_cap(definition, f"{purpose} limit", label, when, part, part.up_to, definition.past_limit)
        if part.adds_up:
            # A cap applies above its maximum, so "at least" needs a maximum just below the value.
            step = 0 if part.comparison == "over" else 1 if _is_whole(part) else Decimal("1e-9")
            counted, highest = conditions.write_is_comparable(part), Decimal(str(part.value)) - step
            yield _draft_cap(definition, f"{purpose} total", f"total {label}", counted, part, highest, part.outcome)
    for argument, outcome in definition.list_unclear_amounts():
        when = f"!({conditions.write_is_amount(argument, definition.list_currencies(argument))})"
        yield _draft_policy(definition, f"{argument.name} unclear", f"{argument.label} is unclear", when, outcome)
    for part in (one for one in definition.parts if one.up_to is not None and definition.per):
        # This policy mostly repeats the default, so that the card can say why a small amount waits.
        purpose, when = f"{part.argument.name} {part.comparison} no key", conditions.write_lacks_key(definition, part)
        yield _draft_policy(definition, purpose, f"no {name_per(definition)} is given", when, definition.past_limit)
    if otherwise := definition.rule.otherwise:
        when = " && ".join(f"!({match})" for match in matches)
        yield _draft_policy(definition, "otherwise", "anything else", when, Outcome(otherwise))


def _is_whole(part: Part) -> bool:
    return part.argument.json_type == "integer" and isinstance(part.value, int)


def _draft_policy(definition: Definition, purpose: str, label: str, when: str, outcome: Outcome) -> Draft:
    fields = {"name": label, "tool_id": definition.rule.tool_id, "agent_id": None, "when": when}
    return Draft(Policy, purpose, fields | vars(outcome) | {"loosens": definition.loosens(outcome)})


def _draft_cap(
    definition: Definition, purpose: str, label: str, counted: str, part: Part, highest: Any, outcome: Outcome
) -> Draft:
    # A cap has no condition. A call that it should not count adds nothing, to a total of its own.
    fields = {
        "name": label,
        "tools": [definition.rule.tool_id],
        "per": f"{counted} ? [{conditions.write_key(definition.per)}] : []",
        "amount": f"{counted} ? {conditions.write_amount(part.argument)} : 0",
        "max": Decimal(str(highest)),
        "window_seconds": definition.rule.window_seconds,
    }
    return Draft(Cap, purpose, fields | vars(outcome))
