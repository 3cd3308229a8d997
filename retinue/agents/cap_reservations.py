"""Reserves each call's amount against the caps on its tool, and adds up the running totals.

A call reserves its amount when it gets its verdict. The reservation counts while the call is open, and for one window
after the call has happened, so neither a race nor a long wait gets past a cap. Spent reservations are added to a
subtotal in batches, so the cost of a total does not grow with the number of calls.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from functools import reduce

from django.db.models import Q, Sum

from retinue.agents.models import Cap, CapReservation, CapSubtotal
from retinue.core import locks
from retinue.core.scope import database_now
from retinue.gate.cap_rules import EXACT, compute_amount, compute_key, evaluate_cap, make_cap_rule
from retinue.gate.facts import Facts
from retinue.gate.rules import Gate, Rule

BATCH = 50


def evaluate_caps(caps: Sequence[Cap], facts: Facts, *, reserve_for: str | None) -> list[Rule]:
    """Return one rule for each cap, and reserve for the call `reserve_for`. Raises LockTimeout, reserving nothing."""
    claims = []
    for cap in caps:
        try:
            claims.append((cap, compute_key(cap.terms, facts), compute_amount(cap.terms, facts)))
        except ValueError as error:
            return [make_cap_rule(cap.terms, Gate.DENY, f'The cap "{cap.name}" cannot count this call: {error}.')]
    if not (claims and reserve_for):
        return [evaluate_cap(cap.terms, amount, _add_up(cap, key, facts) + amount) for cap, key, amount in claims]
    held = {one.cap_id: one for one in CapReservation.objects.filter(tool_call_id=reserve_for)}
    # A call keeps its first total, so that later reservations do not count against it.
    if new := [claim for claim in claims if not _is_reserved(held.get(claim[0].id), *claim[1:])]:
        with locks.lock_timeout():
            held |= {cap.id: _reserve(cap, key, amount, facts, reserve_for) for cap, key, amount in new}
    return [evaluate_cap(cap.terms, amount, held[cap.id].total) for cap, _, amount in claims]


def spend(tool_call_id: str) -> None:
    """Start the window of a call that has or may have happened. This also undoes an earlier `release`."""
    unspent = CapReservation.objects.filter(tool_call_id=tool_call_id, spent_at=None)
    unspent.update(spent_at=database_now(), released_at=None)


def release(tool_call_id: str) -> None:
    CapReservation.objects.filter(tool_call_id=tool_call_id, spent_at=None).update(released_at=database_now())


def get_window_start(cap: Cap) -> datetime:
    return database_now() - timedelta(seconds=cap.window_seconds)


def read_total(cap: Cap, key: str, *, may_write: bool) -> Decimal:
    """Return one key's total. With `may_write`, which needs the key's lock, the subtotal is updated too."""
    start, reservations = get_window_start(cap), CapReservation.objects.filter(cap=cap, key=key, released_at=None)
    total = Sum("amount", default=Decimal(0))
    if cap.recount_from:  # A recount may still rewrite reservations, so the subtotal cannot be trusted.
        return Decimal(reservations.filter(Q(spent_at=None) | Q(spent_at__gt=start)).aggregate(total=total)["total"])
    found = CapSubtotal.objects.filter(cap=cap, key=key).first()
    subtotal = found or CapSubtotal(cap=cap, key=key, amount=Decimal(0), since=start)
    left_window = Decimal(0)
    if subtotal.since < start:
        old = reservations.filter(is_in_subtotal=True, spent_at__gt=subtotal.since, spent_at__lte=start)
        left_window = old.aggregate(total=total)["total"]
        subtotal.amount, subtotal.since = EXACT.subtract(subtotal.amount, left_window), start
    recent = list(reservations.filter(is_in_subtotal=False).values_list("id", "amount", "spent_at"))
    spent = [reservation_id for reservation_id, _, spent_at in recent if spent_at]
    in_window = (amount for _, amount, spent_at in recent if spent_at and spent_at > subtotal.since)
    subtotal.amount = reduce(EXACT.add, in_window, subtotal.amount)
    if may_write and (left_window or len(spent) >= BATCH):
        CapReservation.objects.filter(pk__in=spent).update(is_in_subtotal=True)
        subtotal.save()
    return reduce(EXACT.add, (amount for _, amount, spent_at in recent if not spent_at), subtotal.amount)


def drop_subtotals(cap: Cap) -> None:
    CapSubtotal.objects.filter(cap=cap).delete()
    CapReservation.objects.filter(cap=cap, is_in_subtotal=True).update(is_in_subtotal=False)


def _is_reserved(held: CapReservation | None, key: str, amount: Decimal) -> bool:
    return held is not None and (held.key, held.amount, held.released_at) == (key, amount, None)


def _reserve(cap: Cap, key: str, amount: Decimal, facts: Facts, tool_call_id: str) -> CapReservation:
    locks.lock_name(key)
    CapReservation.objects.filter(tool_call_id=tool_call_id, cap=cap).delete()  # The call may have been edited.
    total = EXACT.add(_add_up(cap, key, facts, is_locked=True), amount)
    return CapReservation.objects.create(cap=cap, key=key, tool_call_id=tool_call_id, amount=amount, total=total)


def _add_up(cap: Cap, key: str, facts: Facts, *, is_locked: bool = False) -> Decimal:
    # Format 1 keyed a reservation by its exact spelling, and the reservation of an erased run cannot be keyed again.
    keys = {key, compute_key(cap.terms, facts, spell=str)}
    return reduce(EXACT.add, (read_total(cap, one, may_write=is_locked) for one in keys))
