"""Evaluates a cap: which running total a call counts in, with what amount, and whether the total is then too high."""

from collections.abc import Callable
from decimal import ROUND_CEILING, Context, Decimal
from typing import Any

from retinue.core import cel, jsontext
from retinue.gate.facts import Facts
from retinue.gate.rules import Gate, Rule
from retinue.gate.spelling import normalize_spelling
from retinue.gate.terms import CapTerms, copy_terms

CAP = "cap"
CAP_SCOPE = "cap_scope"  # An optional fact. Calls with the same value share totals, apart from all other calls.
MAX_AMOUNT = 10**15
EXACT = Context(prec=40, rounding=ROUND_CEILING)


def evaluate_cap(cap: CapTerms, amount: Decimal, total: Decimal) -> Rule:
    """Return the cap's rule for a call. `total` includes the call's own `amount`."""
    figures = {"amount": as_number(amount), "total": as_number(total)}
    if total > cap.max:
        return make_cap_rule(
            cap, Gate(cap.gate), f'The call would take the total past the cap "{cap.name}".', **figures
        )
    return make_cap_rule(cap, Gate.ALLOW, f'The call stays within the cap "{cap.name}".', **figures)


def make_cap_rule(cap: CapTerms, gate: Gate, reason: str, **figures: float) -> Rule:
    terms = {**copy_terms(cap, ("per", "amount", "window_seconds", "gate", "reviewers")), "max": as_number(cap.max)}
    return Rule(CAP, gate, reason, {"cap": cap.id, "name": cap.name, "version": cap.version, "terms": terms, **figures})


def compute_key(cap: CapTerms, facts: Facts, spell: Callable[[str], str] = normalize_spelling) -> str:
    """Return the key of the call's total. The key is a digest, so it can outlive an erased run. Raises ValueError."""
    if (value := cel.evaluate_json(cap.per, facts)) is None:
        raise ValueError(f"`{cap.per}` gives null")
    scope = [facts[CAP_SCOPE]] if CAP_SCOPE in facts else []
    return jsontext.compute_digest([cap.id, _as_text(value, spell), *scope])[:32]


def compute_amount(cap: CapTerms, facts: Facts) -> Decimal:
    """Return how much the call adds to its total. Raises ValueError."""
    value = cel.evaluate_json(cap.amount, facts)
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= MAX_AMOUNT:
        raise ValueError(f"`{cap.amount}` must give a number from 0 to {MAX_AMOUNT:,}")
    return Decimal(str(value)).quantize(Decimal("1e-9"), context=EXACT)


def reads_preview(cap: CapTerms) -> bool:
    return cel.reads(cap.per, "preview") or cel.reads(cap.amount, "preview")


def as_number(amount: Decimal) -> int | float:
    return int(amount) if amount == int(amount) else float(amount)


def _as_text(value: Any, spell: Callable[[str], str]) -> Any:
    """Give 17, 17.0 and "17" the same key. Otherwise a model could choose its total by how it writes an id."""
    if isinstance(value, list):
        return [_as_text(item, spell) for item in value]
    if isinstance(value, dict):
        return {name: _as_text(item, spell) for name, item in value.items()}
    return spell(str(int(value) if isinstance(value, float) and value.is_integer() else value))
