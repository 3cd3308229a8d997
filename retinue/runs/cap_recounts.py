"""Makes a new or changed cap count the calls that are already in its window.

The request that saves the cap counts them. A call can settle before its new reservation is committed, so the sweeper
then checks the latest calls until it finds nothing to correct. The sweeper also recounts each cap after an upgrade.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import islice

from django.conf import settings
from django.db.models import F, Prefetch, Q, QuerySet

from retinue.agents import cap_reservations
from retinue.agents.models import Cap, CapReservation
from retinue.core.jsontext import as_value
from retinue.core.models import LIVE
from retinue.core.scope import database_now, system_scope, tenant_scope
from retinue.gate.cap_rules import EXACT, compute_amount, compute_key, reads_preview
from retinue.gate.facts import build_facts
from retinue.runs import run_tree
from retinue.runs.models import UNSETTLED, CallStatus, Purpose, Run, ToolCall
from retinue.tools.models import Tool

_PAGE = 1000
_CORRECTED = ["key", "amount", "spent_at", "released_at"]


def recount_cap(cap: Cap) -> None:
    """Rebuild the cap's reservations from the calls in its window. The caller must hold the cap's lock."""
    cap_reservations.drop_subtotals(cap)
    covered_calls = ToolCall.objects.filter(tool__in=_list_tool_ids(cap)).values("id")
    CapReservation.objects.filter(cap=cap).exclude(tool_call_id__in=covered_calls).delete()
    totals: dict[str, Decimal] = defaultdict(Decimal)
    # Calls that still wait come last, so that their totals include every call that has been sent.
    calls = _find_calls_since(cap, cap_reservations.get_window_start(cap))
    for page in _paginate(calls.order_by(F("settled_at").asc(nulls_last=True), "id")):
        reservations = [reservation for reservation, _ in _plan_reservations(cap, page)]
        for reservation in reservations:
            reservation.total = totals[reservation.key] = EXACT.add(totals[reservation.key], reservation.amount)
        _save(reservations, [*_CORRECTED, "total"])
    cap.update(recount_from=cap.recount_from or database_now())


def finish_recounts() -> None:
    with system_scope():
        marked = Cap.objects.filter(LIVE, recount_from__isnull=False)
        found = list(marked.values_list("tenant_id", "id"))
    for tenant_id, cap_id in found:
        with tenant_scope(tenant_id):
            for cap in marked.filter(pk=cap_id).select_for_update(no_key=True, skip_locked=True):
                _count_latest_calls(cap)


def _count_latest_calls(cap: Cap) -> None:
    assert cap.recount_from
    # No transaction of a worker outlasts a lease, so none that is older can still be missing.
    margin = timedelta(seconds=2 * settings.RETINUE_LEASE_SECONDS)
    since = max(cap.recount_from - margin, cap_reservations.get_window_start(cap))
    # An unsent call makes its own reservation when the gate evaluates it again.
    calls = _find_calls_since(cap, since).filter(Q(attempts__gt=0) | Q(status=CallStatus.SUCCEEDED))
    cap_reservations.drop_subtotals(cap)
    wrong = [row for page in _paginate(calls) for row, is_stored in _plan_reservations(cap, page) if not is_stored]
    _save(wrong, _CORRECTED)
    if not wrong and cap.recount_from < database_now() - margin:
        cap.update(recount_from=None)


def _find_calls_since(cap: Cap, since: datetime) -> QuerySet[ToolCall]:
    """Return the cap's calls that are unsettled, or settled after `since`. A trial's calls have separate totals."""
    calls = ToolCall.objects.filter(
        Q(status__in=UNSETTLED) | Q(settled_at__gt=since),
        tool__in=_list_tool_ids(cap),
        gate__isnull=False,
        run__eval_run_id=None,
    )
    runs = Run.objects.only("agent", "context", "erased_at", "delegator_ids", "undoes", "root", "eval_run_id")
    calls = calls.defer("result", "rules").prefetch_related(Prefetch("run", runs), "run__agent", "tool", "tool_version")
    return calls.prefetch_related("companion_rows") if reads_preview(cap.terms) else calls


def _list_tool_ids(cap: Cap) -> list[str]:
    """Return the cap's tools and deleted tools of the same names, so that registering a tool again resets no total."""
    names = Tool.objects.filter(pk__in=cap.tools).values("name")
    tools = Tool.objects.filter(Q(pk__in=cap.tools) | Q(name__in=names, archived_at__isnull=False))
    return list(tools.values_list("id", flat=True))


def _paginate(calls: QuerySet[ToolCall]) -> Iterator[list[ToolCall]]:
    ids = iter(list(calls.values_list("id", flat=True)))
    while page := list(islice(ids, _PAGE)):
        yield list(calls.filter(pk__in=page))


def _plan_reservations(cap: Cap, calls: list[ToolCall]) -> Iterator[tuple[CapReservation, bool]]:
    """Yield the reservation that each call should have, and whether that reservation is already stored."""
    rows = CapReservation.objects.filter(cap=cap, tool_call_id__in=[call.id for call in calls])
    by_call = {row.tool_call_id: row for row in rows}
    for call in calls:
        stored = by_call.get(call.id)
        if not call.may_have_happened:
            if stored and not stored.released_at:  # The call failed while its reservation was being written.
                cap_reservations.release(call.id)
            continue
        if not (counted := _compute_key_and_amount(cap, call, stored)):
            continue
        spent_at = None if call.status in UNSETTLED else (stored and stored.spent_at) or call.settled_at
        key, amount = counted
        wanted = CapReservation(cap=cap, tool_call_id=call.id, key=key, amount=amount, total=amount, spent_at=spent_at)
        yield wanted, stored is not None and all(getattr(stored, name) == getattr(wanted, name) for name in _CORRECTED)


def _compute_key_and_amount(cap: Cap, call: ToolCall, stored: CapReservation | None) -> tuple[str, Decimal] | None:
    """Return the call's key and amount. An erased call, or one that the expressions cannot read, keeps those stored.

    So does a sent call that now counts for nothing. Otherwise narrowing what a cap counts would refill the cap.
    """
    assert call.tool
    run, version = call.run, call.version
    if not (run.erased_at and stored):
        agent, effects = run_tree.find_root_agent(run), call.tool.effects_of(version)
        facts = build_facts(
            agent, version.name, effects, arguments=call.arguments, context=run.context, call_id=call.id
        )
        if reads_preview(cap.terms) and (preview := call.find_companion(Purpose.BEFORE)):
            facts["preview"] = as_value(preview.result)
        with suppress(ValueError):
            key, amount = compute_key(cap.terms, facts), compute_amount(cap.terms, facts)
            if amount or not (stored and call.attempts):
                return key, amount
    return (stored.key, stored.amount) if stored else None


def _save(reservations: list[CapReservation], fields: list[str]) -> None:
    CapReservation.objects.bulk_create(
        reservations,
        batch_size=_PAGE,
        update_conflicts=True,
        unique_fields=["tool_call_id", "cap"],
        update_fields=fields,
    )
