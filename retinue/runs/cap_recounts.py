"""Makes a new or changed cap count the calls that are already in its window.

The request that saves the cap counts them. A call can settle while its new share is not yet committed, so the sweeper
then checks the latest calls until it finds nothing to correct. It also recounts each cap after an upgrade.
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
    """Hold the cap's lock."""
    cap_reservations.drop_subtotals(cap)
    of_its_tools = ToolCall.objects.filter(tool__in=_tools_of(cap)).values("id")
    CapReservation.objects.filter(cap=cap).exclude(tool_call_id__in=of_its_tools).delete()
    totals: dict[str, Decimal] = defaultdict(Decimal)
    # Calls that still wait come last, so that each is weighed against all that has been sent.
    calls = _calls_since(cap, cap_reservations.get_window_start(cap)).order_by(
        F("settled_at").asc(nulls_last=True), "id"
    )
    for page in _in_pages(calls):
        shares = [share for share, _ in _shares_for(cap, page)]
        for share in shares:
            share.total = totals[share.key] = EXACT.add(totals[share.key], share.amount)
        _save(shares, [*_CORRECTED, "total"])
    cap.recount_from = cap.recount_from or database_now()
    cap.save(update_fields=["recount_from"])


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
    # A call that is still unsent takes its own share when it is judged again.
    calls = _calls_since(cap, since).filter(Q(attempts__gt=0) | Q(status=CallStatus.SUCCEEDED))
    cap_reservations.drop_subtotals(cap)
    wrong = [share for page in _in_pages(calls) for share, is_stored in _shares_for(cap, page) if not is_stored]
    _save(wrong, _CORRECTED)
    if not wrong and cap.recount_from < database_now() - margin:
        cap.recount_from = None
        cap.save(update_fields=["recount_from"])


def _calls_since(cap: Cap, since: datetime) -> QuerySet[ToolCall]:
    """The cap's calls that are open or have settled since then. A trial's calls have totals of their own."""
    calls = ToolCall.objects.filter(
        Q(status__in=UNSETTLED) | Q(settled_at__gt=since),
        tool__in=_tools_of(cap),
        gate__isnull=False,
        run__eval_run_id=None,
    )
    runs = Run.objects.only("agent", "context", "erased_at", "delegator_ids", "undoes", "root", "eval_run_id")
    calls = calls.defer("result", "rules").prefetch_related(Prefetch("run", runs), "run__agent", "tool", "tool_version")
    return calls.prefetch_related("companion_rows") if reads_preview(cap.terms) else calls


def _tools_of(cap: Cap) -> list[str]:
    """Its tools, and deleted ones of the same names: registering a tool again does not wipe out what it has paid."""
    names = Tool.objects.filter(pk__in=cap.tools).values("name")
    tools = Tool.objects.filter(Q(pk__in=cap.tools) | Q(name__in=names, archived_at__isnull=False))
    return list(tools.values_list("id", flat=True))


def _in_pages(calls: QuerySet[ToolCall]) -> Iterator[list[ToolCall]]:
    ids = iter(list(calls.values_list("id", flat=True)))
    while page := list(islice(ids, _PAGE)):
        yield list(calls.filter(pk__in=page))


def _shares_for(cap: Cap, calls: list[ToolCall]) -> Iterator[tuple[CapReservation, bool]]:
    """The share that each call should hold, and whether it holds that share already."""
    stored = {
        one.tool_call_id: one for one in CapReservation.objects.filter(cap=cap, tool_call_id__in=[c.id for c in calls])
    }
    for call in calls:
        held = stored.get(call.id)
        if not call.may_have_happened:
            if held and not held.released_at:  # It failed while its share was being written.
                cap_reservations.release(call.id)
            continue
        if not (claim := _claim_of(cap, call, held)):
            continue
        spent_at = None if call.status in UNSETTLED else (held and held.spent_at) or call.settled_at
        share = CapReservation(cap=cap, tool_call_id=call.id, key=claim[0], amount=claim[1], spent_at=spent_at)
        share.total = share.amount
        yield share, held is not None and all(getattr(held, name) == getattr(share, name) for name in _CORRECTED)


def _claim_of(cap: Cap, call: ToolCall, held: CapReservation | None) -> tuple[str, Decimal] | None:
    """A call that was erased, or that the cap's expressions cannot read, keeps any share that it has."""
    assert call.tool
    assert call.tool_version
    run, version = call.run, call.tool_version
    if not (run.erased_at and held):
        effects = call.tool.effects_of(version)
        facts = build_facts(
            run_tree.find_root_agent(run),
            version.name,
            effects,
            arguments=call.arguments,
            context=run.context,
            call_id=call.id,
        )
        if reads_preview(cap.terms) and (preview := call.find_companion(Purpose.BEFORE)):
            facts["preview"] = as_value(preview.result)
        with suppress(ValueError):
            return compute_key(cap.terms, facts), compute_amount(cap.terms, facts)
    return (held.key, held.amount) if held else None


def _save(shares: list[CapReservation], fields: list[str]) -> None:
    CapReservation.objects.bulk_create(
        shares, batch_size=_PAGE, update_conflicts=True, unique_fields=["tool_call_id", "cap"], update_fields=fields
    )
