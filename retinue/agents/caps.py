"""Caps: running totals across runs.

A call takes its share with its verdict. The share counts for as long as the call is open, and for one window from
when the call is known to have happened. So neither a race nor a long wait gets anything past a cap.
"""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from functools import reduce
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db.models import TextField

from retinue.agents import cap_totals, hooks
from retinue.agents.cap_totals import EXACT
from retinue.agents.models import Cap, CapShare
from retinue.agents.rules import Gate, Rule, terms_of
from retinue.agents.spelling import plain_spelling
from retinue.audit import services as audit
from retinue.core import cel, jsontext, locks
from retinue.core.actors import Actor
from retinue.core.compiled import Compiled
from retinue.core.errors import Invalid, blaming
from retinue.core.models import LIVE, find
from retinue.tools.models import Tool

CAP = "cap"
APART = "apart"  # Among the facts, the name of totals that are kept apart from the real ones.
MAX_AMOUNT = 10**15

_COUNTING_TERMS = {"tools", "per", "amount", "window_seconds"}
# In the order of their locks.
_ON_TOOLS = Compiled(lambda ids: Cap.objects.filter(LIVE, tools__contains=ids).order_by("id"), ArrayField(TextField()))


def caps_on(tool_id: str, *, to_reserve: bool) -> list[Cap]:
    """With `to_reserve`, no cap on this tool is recounted until the transaction ends. Raises Busy during a recount."""
    if to_reserve:
        locks.share_name(f"caps on {tool_id}")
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
        return [_rule_at(cap, amount, _total(cap, key, facts, is_locked=False) + amount) for cap, key, amount in claims]
    held = {share.cap_id: share for share in CapShare.objects.filter(tool_call_id=reserve_for)}
    # A call keeps its place: what was reserved after it does not count against it.
    if new := [claim for claim in claims if not _is_held(held.get(claim[0].id), *claim[1:])]:
        with locks.briefly():
            held |= {cap.id: _reserve(cap, key, amount, facts, reserve_for) for cap, key, amount in new}
    return [_rule_at(cap, amount, held[cap.id].total) for cap, _, amount in claims]


def create_cap(*, actor: Actor, **fields: Any) -> Cap:
    cap = Cap.objects.create(**_with_tool_ids(fields))
    _check(cap)
    audit.record_created("cap", cap, actor=actor)
    _recount(cap)
    return cap


def draft_cap(**fields: Any) -> Cap:
    """One that is not saved."""
    _check(cap := Cap(**_with_tool_ids(fields)))
    return cap


def claim_of(cap: Cap, facts: Mapping[str, Any]) -> tuple[str, Decimal]:
    """Which total a call counts in, and with how much. Raises ValueError."""
    return _key(cap, facts), _amount(cap, facts)


def reads_preview(cap: Cap) -> bool:
    return cel.reads(cap.per, "preview") or cel.reads(cap.amount, "preview")


def update_cap(cap: Cap, *, actor: Actor, **changes: Any) -> None:
    cap.lock()
    if changes.get("max") == cap.max:  # However many zeros each is written with.
        del changes["max"]
    changes = audit.differences(cap, _with_tool_ids(changes))
    audit.save_as_new_version("cap", cap, changes, actor=actor)
    _check(cap)
    if changes.keys() & _COUNTING_TERMS:
        _recount(cap)


def delete_cap(cap: Cap, *, actor: Actor) -> None:
    cap.lock()
    audit.archive("cap", cap, actor=actor)


def as_number(amount: Decimal) -> int | float:
    return int(amount) if amount == int(amount) else float(amount)


def _recount(cap: Cap) -> None:
    # Calls that are being judged are committed first, and later ones wait for the cap. So none goes uncounted.
    for tool_id in cap.tools:
        locks.lock_name(f"caps on {tool_id}")
    hooks.recount_cap(cap)


def _key(cap: Cap, facts: Mapping[str, Any], spell: Callable[[str], str] = plain_spelling) -> str:
    """A digest, so that a share can outlive the erasure of its run."""
    if (value := cel.value_of(cap.per, facts)) is None:
        raise ValueError(f"`{cap.per}` gives null")
    apart = [facts[APART]] if APART in facts else []
    return hashlib.sha256(jsontext.encode([cap.id, _as_text(value, spell), *apart], sort_keys=True)).hexdigest()[:32]


def _as_text(value: Any, spell: Callable[[str], str]) -> Any:
    """17, 17.0 and "17" are one key, or a model could choose its total by how it writes an id."""
    if isinstance(value, list):
        return [_as_text(item, spell) for item in value]
    if isinstance(value, dict):
        return {name: _as_text(item, spell) for name, item in value.items()}
    return spell(str(int(value) if isinstance(value, float) and value.is_integer() else value))


def _amount(cap: Cap, facts: Mapping[str, Any]) -> Decimal:
    value = cel.value_of(cap.amount, facts)
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= MAX_AMOUNT:
        raise ValueError(f"`{cap.amount}` must give a number from 0 to {MAX_AMOUNT:,}")
    return Decimal(str(value)).quantize(Decimal("1e-9"), context=EXACT)


def _is_held(share: CapShare | None, key: str, amount: Decimal) -> bool:
    return share is not None and (share.key, share.amount, share.released_at) == (key, amount, None)


def _reserve(cap: Cap, key: str, amount: Decimal, facts: Mapping[str, Any], tool_call_id: str) -> CapShare:
    locks.lock_name(key)
    CapShare.objects.filter(tool_call_id=tool_call_id, cap=cap).delete()  # Held for other arguments.
    total = EXACT.add(_total(cap, key, facts, is_locked=True), amount)
    return CapShare.objects.create(cap=cap, key=key, tool_call_id=tool_call_id, amount=amount, total=total)


def _total(cap: Cap, key: str, facts: Mapping[str, Any], *, is_locked: bool) -> Decimal:
    # Format 1 keyed a share by its exact spelling. Once its run is erased, the share cannot be given a new key.
    keys = {key, _key(cap, facts, spell=str)}
    return reduce(EXACT.add, (cap_totals.total_of(cap, one, may_write=is_locked) for one in keys))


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
