"""Checks a rule against its tool, and holds what the rule says."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from retinue.agents.models import PlainRule
from retinue.agents.plain_rules.arguments import HIGHER, LOWER, Argument, list_arguments
from retinue.core import jsontext
from retinue.core.errors import Invalid, as_field_error
from retinue.core.money import Money
from retinue.gate.cap_rules import MAX_AMOUNT, as_number
from retinue.gate.evaluation import get_default_rule
from retinue.gate.rules import Gate, is_stricter

EVERYTHING = "all"
MAX_TEXT = 200


@dataclass(frozen=True)
class Outcome:
    gate: str
    reviewers: dict[str, Any] | None = None


@dataclass(frozen=True)
class Part:
    argument: Argument
    comparison: str
    value: Any
    outcome: Outcome
    money: Money | None
    up_to: int | float | None
    adds_up: bool | None  # None if the part is not about a threshold that amounts could be split under.
    # Whether a call fares better by matching the part than by matching none. A doubtful call must then not match.
    is_exemption: bool

    @property
    def is_amount(self) -> bool:
        return self.comparison in (*LOWER, *HIGHER)

    @property
    def has_total(self) -> bool:
        return bool(self.adds_up) or self.up_to is not None

    @property
    def ignores_case(self) -> bool:
        """Whether capitals are ignored. A model must not gain anything by how it writes a word."""
        is_free_text = self.argument.kind == "text" and not self.argument.choices
        return is_free_text and self.is_exemption == (self.comparison == "is_not")

    def format(self, value: Any) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        return f"“{value}”" if isinstance(value, str) else (self.money and self.money.format(value)) or f"{value:,}"

    def as_json(self) -> dict[str, Any]:
        return {
            "argument": self.argument.name,
            "comparison": self.comparison,
            "value": self.value,
            "currency": self.money and self.money.currency,
            "gate": self.outcome.gate,
            "reviewers": self.outcome.reviewers,
            "up_to": self.up_to,
            "adds_up": self.adds_up,
        }


@dataclass(frozen=True)
class Definition:
    rule: PlainRule
    parts: list[Part]
    per: tuple[str, ...]  # The path of the value that totals are kept for, or nothing for a single total.

    @property
    def default_gate(self) -> str:
        return get_default_rule(self.rule.tool.effects).gate

    @property
    def past_limit(self) -> Outcome:
        return Outcome(self.rule.otherwise or Gate.REVIEW)

    def loosens(self, outcome: Outcome) -> bool:
        """Say whether a policy with this outcome has to replace the tool's default gate."""
        return outcome.gate == Gate.ALLOW or is_stricter(self.default_gate, outcome.gate)

    def list_lower_tiers(self, part: Part) -> list[Part]:
        """Return the looser parts for smaller amounts, such as "under $20" for "under $100". Those decide first."""
        return [
            one
            for one in self.parts
            if (one.argument, one.money) == (part.argument, part.money)
            and {one.comparison, part.comparison} <= {*LOWER}
            and one.value < part.value
            and is_stricter(part.outcome.gate, one.outcome.gate)
        ]

    def list_currencies(self, argument: Argument) -> list[str]:
        return sorted({part.money.currency for part in self.parts if part.money and part.argument == argument})

    def list_unclear_amounts(self) -> list[tuple[Argument, Outcome]]:
        """Say what happens when an amount cannot be compared. To many APIs, no amount means the whole amount."""
        strictest: dict[str, tuple[Argument, Outcome]] = {}
        for part in sorted((one for one in self.parts if one.is_amount), key=lambda one: _rank(one.outcome)):
            if part.outcome.gate != Gate.ALLOW or self.rule.otherwise == Gate.CONFIRM:
                is_light = is_stricter(Gate.REVIEW, part.outcome.gate)
                outcome = Outcome(Gate.REVIEW, part.outcome.reviewers) if is_light else part.outcome
                outcome = Outcome(Gate.DENY) if self.rule.otherwise == Gate.DENY else outcome
                strictest[part.argument.name] = (part.argument, outcome)
        return list(strictest.values())


def define(rule: PlainRule) -> Definition:
    """Return what a rule says about its tool as the tool is now. Raises Invalid."""
    arguments = list_arguments(rule.tool.input_schema)
    rest = rule.otherwise or get_default_rule(rule.tool.effects).gate
    parts = [_define_part(given, arguments, rest, f"parts.{index}") for index, given in enumerate(rule.parts)]
    return Definition(rule, parts, _define_per(rule.per, arguments) if any(one.has_total for one in parts) else ())


def _define_part(given: dict[str, Any], arguments: dict[str, Argument], rest: str, place: str) -> Part:
    if (argument := arguments.get(given["argument"])) is None:
        known = ", ".join(arguments)[:500] or "none"
        raise Invalid(f"{place}.argument", f"The tool has no such argument to compare. Its arguments are: {known}.")
    if (comparison := given["comparison"]) not in argument.comparisons:
        known = ", ".join(name.replace("_", " ") for name in argument.comparisons)
        raise Invalid(f"{place}.comparison", f"For {argument.label}, choose one of: {known}.")
    outcome = Outcome(given["gate"], given.get("reviewers"))
    if outcome.reviewers and outcome.gate not in (Gate.CONFIRM, Gate.REVIEW):
        raise Invalid(f"{place}.reviewers", "Reviewers go only with a quick check or a review.")
    with as_field_error(f"{place}.currency"):
        money = _find_money(argument, given.get("currency"))
    with as_field_error(f"{place}.value"):
        value = _read_value(given["value"], argument, money)
    with as_field_error(f"{place}.up_to"):
        if (up_to := given.get("up_to")) is not None:
            if outcome.gate != Gate.ALLOW or comparison not in (*LOWER, *HIGHER):
                raise ValueError("A limit goes only with an amount that runs by itself.")
            up_to = _read_amount(up_to, money)
    can_be_split = comparison in HIGHER and outcome.gate != Gate.ALLOW and value > 0
    adds_up = given.get("adds_up") is not False if can_be_split else None
    is_exemption = outcome.gate == Gate.ALLOW or is_stricter(rest, outcome.gate)
    return Part(argument, comparison, value, outcome, money, up_to, adds_up, is_exemption)


def _find_money(argument: Argument, currency: str | None) -> Money | None:
    money = argument.find_money(currency)
    if argument.kind == "money" and not money:
        raise ValueError("This tool takes several currencies. Say which one this amount is in, such as USD.")
    if money and currency and currency.upper() != money.currency:
        raise ValueError(f"This argument is always in {money.currency}.")
    return money


def _read_value(value: Any, argument: Argument, money: Money | None) -> Any:
    if argument.kind in ("money", "number"):
        return _read_amount(value, money)
    if argument.kind == "yes_or_no" and not isinstance(value, bool):
        raise ValueError("Give yes (true) or no (false).")
    if argument.kind == "text" and not (isinstance(value, str) and value.strip() and len(value) <= MAX_TEXT):
        raise ValueError(f"Give a text of up to {MAX_TEXT} characters.")
    if argument.choices and value not in argument.choices:
        raise ValueError(f"Give one of: {', '.join(map(str, argument.choices))[:500]}.")
    return jsontext.clean(value)


def _read_amount(value: Any, money: Money | None) -> int | float:
    # A text with no currency is refused, because "2000" could mean cents or dollars.
    if money and isinstance(value, str) and (money.symbol in value or money.currency in value.upper()):
        value = money.parse(value)
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal):
        if not money:
            raise ValueError("Give a number. To give money, first make this argument of the tool `money`.")
        raise ValueError(f"Give a number in the argument's own unit, or an amount such as {money.symbol}20.")
    if not 0 <= value <= MAX_AMOUNT or (amount := Decimal(str(value))) != round(amount, 4):
        raise ValueError("Give an amount that is not negative, with at most 15 digits and 4 decimal places.")
    return as_number(amount)


def _define_per(per: str | None, arguments: dict[str, Argument]) -> tuple[str, ...]:
    variable, _, name = (per or "").partition(".")
    if per == EVERYTHING:
        return ()
    if variable == "context" and name:
        return (variable, *name.split("."))
    if variable == "args" and name in arguments:
        return (variable, *arguments[name].path)
    raise Invalid(
        "per",
        "This rule adds amounts up, so say what each total is for: a name in the run's context, such as "
        f"`context.customer`, an argument of the tool, such as `args.order`, or `{EVERYTHING}` for one total.",
    )


def _rank(outcome: Outcome) -> tuple[int, int]:
    return Gate.values.index(outcome.gate), (outcome.reviewers or {}).get("count", 0)
