"""Caps: running totals across runs.

A call takes its share with its verdict. The share counts for as long as the call is open, and for one window from
when the call is known to have happened. So neither a race nor a long wait gets anything past a cap.
"""

import hashlib
from collections.abc import Mapping, Sequence
from datetime import timedelta
from decimal import ROUND_CEILING, Context, Decimal
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db.models import Q, Sum, TextField

from retinue.agents.models import Cap, CapShare
from retinue.agents.rules import Gate, Rule, terms_of
from retinue.audit import services as audit
from retinue.core import cel, jsontext, locks
from retinue.core.actors import Actor
from retinue.core.compiled import Compiled
from retinue.core.errors import Invalid, blaming
from retinue.core.models import LIVE, find
from retinue.core.scope import database_now
from retinue.tools.models import Tool

CAP = "cap"
APART = "apart"  # Among the facts, the name of totals that are kept apart from the real ones.
MAX_AMOUNT = 10**15

_EXACT = Context(prec=40, rounding=ROUND_CEILING)
# In the order of their locks.
_ON_TOOLS = Compiled(lambda ids: Cap.objects.filter(LIVE, tools__contains=ids).order_by("id"), ArrayField(TextField()))


def caps_on(tool_id: str) -> list[Cap]:
    return _ON_TOOLS([tool_id])


def rules_for(caps: Sequence[Cap], facts: Mapping[str, Any], *, reserve_for: str | None) -> list[Rule]:
    """One for each cap. Raises Busy, with nothing reserved, if a total stays locked."""
    claims = []
    for cap in caps:
        try:
            claims.append((cap, *claim_of(cap, facts)))
        except ValueError as error:
            return [_rule(cap, Gate.DENY, f'The cap "{cap.name}" cannot count this call: {error}.')]
    if not (claims and reserve_for):
        return [_rule_at(cap, amount, _total(cap, key) + amount) for cap, key, amount in claims]
    held = {share.cap_id: share for share in CapShare.objects.filter(tool_call_id=reserve_for)}
    # A call keeps its place: what was reserved after it does not count against it.
    if new := [claim for claim in claims if not _is_held(held.get(claim[0].id), *claim[1:])]:
        with locks.briefly():
            held |= {cap.id: _reserve(cap, key, amount, reserve_for) for cap, key, amount in new}
    return [_rule_at(cap, amount, held[cap.id].total) for cap, _, amount in claims]


def spend_shares(tool_call_id: str) -> None:
    """The call has happened, also if it had been thought not to."""
    CapShare.objects.filter(tool_call_id=tool_call_id).update(spent_at=database_now(), released_at=None)


def release_shares(tool_call_id: str) -> None:
    CapShare.objects.filter(tool_call_id=tool_call_id).update(released_at=database_now())


def create_cap(*, actor: Actor, **fields: Any) -> Cap:
    cap = Cap.objects.create(**_with_tool_ids(fields))
    _check(cap)
    audit.record_created("cap", cap, actor=actor)
    return cap


def draft_cap(**fields: Any) -> Cap:
    """One that is not saved."""
    _check(cap := Cap(**_with_tool_ids(fields)))
    return cap


def claim_of(cap: Cap, facts: Mapping[str, Any]) -> tuple[str, Decimal]:
    """Which total a call counts in, and with how much. Raises ValueError."""
    return _key(cap, facts), _amount(cap, facts)


def update_cap(cap: Cap, *, actor: Actor, **changes: Any) -> None:
    cap.lock()
    if changes.get("max") == cap.max:  # However many zeros each is written with.
        del changes["max"]
    audit.save_as_new_version("cap", cap, _with_tool_ids(changes), actor=actor)
    _check(cap)


def delete_cap(cap: Cap, *, actor: Actor) -> None:
    cap.lock()
    audit.archive("cap", cap, actor=actor)


def as_number(amount: Decimal) -> int | float:
    return int(amount) if amount == int(amount) else float(amount)


def _key(cap: Cap, facts: Mapping[str, Any]) -> str:
    """A digest, so that a share can outlive the erasure of its run."""
    if (value := cel.value_of(cap.per, facts)) is None:
        raise ValueError(f"`{cap.per}` gives null")
    apart = [facts[APART]] if APART in facts else []
    return hashlib.sha256(jsontext.encode([cap.id, _as_text(value), *apart], sort_keys=True)).hexdigest()[:32]


def _as_text(value: Any) -> Any:
    """17, 17.0 and "17" are one key, or a model could choose its total by how it writes an id."""
    if isinstance(value, list):
        return [_as_text(item) for item in value]
    if isinstance(value, dict):
        return {name: _as_text(item) for name, item in value.items()}
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _amount(cap: Cap, facts: Mapping[str, Any]) -> Decimal:
    value = cel.value_of(cap.amount, facts)
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= MAX_AMOUNT:
        raise ValueError(f"`{cap.amount}` must give a number from 0 to {MAX_AMOUNT:,}")
    return Decimal(str(value)).quantize(Decimal("1e-9"), context=_EXACT)


def _is_held(share: CapShare | None, key: str, amount: Decimal) -> bool:
    return share is not None and (share.key, share.amount, share.released_at) == (key, amount, None)


def _reserve(cap: Cap, key: str, amount: Decimal, tool_call_id: str) -> CapShare:
    locks.lock_name(key)
    CapShare.objects.filter(tool_call_id=tool_call_id, cap=cap).delete()  # Held for other arguments.
    total = _EXACT.add(_total(cap, key), amount)
    return CapShare.objects.create(cap=cap, key=key, tool_call_id=tool_call_id, amount=amount, total=total)


def _total(cap: Cap, key: str) -> Decimal:
    counts = Q(spent_at=None) | Q(spent_at__gt=database_now() - timedelta(seconds=cap.window_seconds))
    shares = CapShare.objects.filter(counts, cap=cap, key=key, released_at=None)
    total: Decimal = shares.aggregate(total=Sum("amount", default=Decimal(0)))["total"]
    return total


def _rule_at(cap: Cap, amount: Decimal, total: Decimal) -> Rule:
    figures = {"amount": as_number(amount), "total": as_number(total)}
    if total > cap.max:
        return _rule(cap, Gate(cap.gate), f'It would take the total past the cap "{cap.name}".', **figures)
    return _rule(cap, Gate.ALLOW, f'It stays within the cap "{cap.name}".', **figures)


def _rule(cap: Cap, gate: Gate, reason: str, **figures: float) -> Rule:
    terms = {**terms_of(cap, ("per", "amount", "window_seconds", "gate", "reviewers")), "max": as_number(cap.max)}
    return Rule(CAP, gate, reason, {"cap": cap.id, "name": cap.name, "version": cap.version, "terms": terms, **figures})


def _check(cap: Cap) -> None:
    for field, count in (("per", _key), ("amount", _amount)):
        if cel.is_constant(getattr(cap, field)):
            with blaming(field):
                count(cap, {})
    if cap.reviewers and cap.gate == Gate.DENY:
        raise Invalid("reviewers", "With the gate `deny` nobody is asked. This needs `confirm` or `review`.")


def _with_tool_ids(fields: dict[str, Any]) -> dict[str, Any]:
    if "tools" not in fields:
        return fields
    return {**fields, "tools": sorted({find(Tool, reference, field="tools").id for reference in fields["tools"]})}
