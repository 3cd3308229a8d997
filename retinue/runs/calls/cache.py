"""Answers a read from an earlier line of the ledger, so there is no second store to keep apart or to erase."""

from datetime import timedelta

from django.db.models import Max

from retinue.agents.models import Grant
from retinue.core.scope import database_now
from retinue.runs.calls import ledger
from retinue.runs.models import CallStatus, Run, ToolCall
from retinue.tools.dispatch import Delivery, Result


def answer(run: Run, call: ToolCall, grant: Grant, *, max_characters: int) -> bool:
    """False if the call has to be sent."""
    assert call.tool_version
    if run.lender_ids or not (seconds := call.tool_version.cache_seconds):  # Their filters apply too.
        return False
    oldest = database_now() - timedelta(seconds=seconds)
    # An agent always sees what it has changed itself, and that this was undone.
    writes = ToolCall.objects.filter(writes=True, attempts__gt=0)
    for own in (writes.filter(run=run), writes.filter(undoes__run=run)):
        oldest = max(oldest, own.aggregate(last=Max("settled_at", default=oldest))["last"])
    # The same grant means the same agent, and a result that went through the same filters.
    same = ToolCall.objects.filter(fingerprint=call.fingerprint, tool_version=call.tool_version)
    same = same.filter(grant_id=grant.id, grant_version=grant.version)
    if grant.result_when:  # It cannot be asked again, since what it reads may be hidden from the stored result.
        same = same.filter(run__context=run.context)
    earlier = same.filter(is_reusable=True, started_at__gte=oldest).order_by("-started_at").first()
    if not (earlier and earlier.started_at) or len(earlier.result or "") > max_characters:
        return False
    age = (database_now() - earlier.started_at).total_seconds()
    ledger.save(call, writes=False, cached_from_id=earlier.id)
    ledger.settle(
        call,
        CallStatus.SUCCEEDED,
        f"This is a stored result, {max(age, 0):.0f} seconds old.",
        result=Result(Delivery.SUCCEEDED, body=earlier.result, http_status=earlier.http_status),
        cached_from=earlier.id,
    )
    return True
