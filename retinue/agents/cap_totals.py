"""Adds up a cap's shares for one key, at a cost that does not grow with the number of calls.

Spent shares are added to a subtotal in batches. A total is that subtotal, less what has since left the window, plus the
few shares that are not in the subtotal yet.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta
from decimal import ROUND_CEILING, Context, Decimal
from functools import reduce

from django.db.models import Q, Sum

from retinue.agents.models import Cap, CapShare, CapSubtotal
from retinue.core.scope import database_now

BATCH = 50
EXACT = Context(prec=40, rounding=ROUND_CEILING)


def spend_shares(tool_call_id: str) -> None:
    """The call has or may have happened, also if it had been thought not to."""
    shares = CapShare.objects.filter(tool_call_id=tool_call_id, spent_at=None)
    shares.update(spent_at=database_now(), released_at=None)


def release_shares(tool_call_id: str) -> None:
    CapShare.objects.filter(tool_call_id=tool_call_id, spent_at=None).update(released_at=database_now())


def start_of_window(cap: Cap) -> datetime:
    return database_now() - timedelta(seconds=cap.window_seconds)


def total_of(cap: Cap, key: str, *, may_write: bool) -> Decimal:
    """With `may_write`, the subtotal is brought up to date too. Only the holder of the key's lock may ask for that."""
    start, shares = start_of_window(cap), CapShare.objects.filter(cap=cap, key=key, released_at=None)
    total = Sum("amount", default=Decimal(0))
    if cap.recount_from:  # Shares may still be rewritten, so no subtotal can be trusted.
        return Decimal(shares.filter(Q(spent_at=None) | Q(spent_at__gt=start)).aggregate(total=total)["total"])
    found = CapSubtotal.objects.filter(cap=cap, key=key).first()
    subtotal = found or CapSubtotal(cap=cap, key=key, amount=Decimal(0), since=start)
    left_window = Decimal(0)
    if subtotal.since < start:
        old = shares.filter(is_in_subtotal=True, spent_at__gt=subtotal.since, spent_at__lte=start)
        left_window = old.aggregate(total=total)["total"]
        subtotal.amount, subtotal.since = EXACT.subtract(subtotal.amount, left_window), start
    recent = list(shares.filter(is_in_subtotal=False).values_list("id", "amount", "spent_at"))
    spent = [share_id for share_id, _, spent_at in recent if spent_at]
    subtotal.amount = _add((amount for _, amount, at in recent if at and at > subtotal.since), subtotal.amount)
    if may_write and (left_window or len(spent) >= BATCH):
        CapShare.objects.filter(pk__in=spent).update(is_in_subtotal=True)
        subtotal.save()
    return _add((amount for _, amount, spent_at in recent if not spent_at), subtotal.amount)


def drop_subtotals(cap: Cap) -> None:
    CapSubtotal.objects.filter(cap=cap).delete()
    CapShare.objects.filter(cap=cap, is_in_subtotal=True).update(is_in_subtotal=False)


def _add(amounts: Iterable[Decimal], start: Decimal) -> Decimal:
    return reduce(EXACT.add, amounts, start)
