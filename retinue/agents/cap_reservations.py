"""Reserves each call's amount against the caps on its tool, and adds up the running totals.

A call reserves its amount when it gets its verdict. The reservation counts while the call is open, and for one window
after the call has happened, so neither a race nor a long wait gets past a cap. Spent reservations are added to a
subtotal in batches, so the cost of a total does not grow with the number of calls.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from retinue.agents.models import Cap, CapReservation, CapSubtotal
from retinue.core import hot_path
from retinue.core.ids import strip_prefix
from retinue.core.locks import LockTimeout
from retinue.core.row_formats import encode_row
from retinue.core.scope import database_now
from retinue.gate.cap_rules import EXACT, compute_amount, compute_key, evaluate_cap, make_cap_rule
from retinue.gate.facts import Facts
from retinue.gate.rules import Gate, Rule


def evaluate_caps(caps: Sequence[Cap], facts: Facts, *, reserve_for: str | None) -> list[Rule]:
    """Return one rule for each cap, and reserve for the call `reserve_for`. Raises LockTimeout, reserving nothing."""
    claims = []
    for cap in caps:
        try:
            claims.append((cap, compute_key(cap.terms, facts), compute_amount(cap.terms, facts)))
        except ValueError as error:
            return [make_cap_rule(cap.terms, Gate.DENY, f'The cap "{cap.name}" cannot count this call: {error}.')]
    if not (claims and reserve_for):
        totals = [EXACT.add(_add_up(cap, key, facts), amount) for cap, key, amount in claims]
    else:
        asked = [_make_claim(*claim, facts, reserve_for) for claim in claims]
        if (totals := hot_path.call("reserve_caps", strip_prefix(reserve_for), asked)) is None:
            raise LockTimeout
    return [
        evaluate_cap(cap.terms, amount, Decimal(total)) for (cap, _, amount), total in zip(claims, totals, strict=True)
    ]


def spend(tool_call_id: str) -> None:
    """Start the window of a call that has or may have happened. This also undoes an earlier `release`."""
    hot_path.defer("settle_caps", strip_prefix(tool_call_id), database_now(), None)


def release(tool_call_id: str) -> None:
    hot_path.defer("settle_caps", strip_prefix(tool_call_id), None, database_now())


def get_window_start(cap: Cap) -> datetime:
    return database_now() - timedelta(seconds=cap.window_seconds)


def drop_subtotals(cap: Cap) -> None:
    CapSubtotal.objects.filter(cap=cap).delete()
    CapReservation.objects.filter(cap=cap, is_in_subtotal=True).update(is_in_subtotal=False)


def _add_up(cap: Cap, key: str, facts: Facts) -> Decimal:
    return Decimal(hot_path.call("add_up_cap", _describe_total(cap, key, facts), False))


def _make_claim(cap: Cap, key: str, amount: Decimal, facts: Facts, tool_call_id: str) -> dict[str, Any]:
    reservation = CapReservation(cap_id=cap.id, key=key, tool_call_id=tool_call_id, amount=amount)
    return {"reservation": encode_row(reservation), "total": _describe_total(cap, key, facts)}


def _describe_total(cap: Cap, key: str, facts: Facts) -> dict[str, Any]:
    return {
        "cap": strip_prefix(cap.id),
        # Format 1 keyed a reservation by its exact spelling, and an erased run's reservation cannot be keyed again.
        "keys": list({key, compute_key(cap.terms, facts, spell=str)}),
        "window_start": get_window_start(cap),
        "is_recounting": bool(cap.recount_from),
    }
