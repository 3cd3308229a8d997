"""Answers a read from an earlier line of the ledger, so there is no second store to keep apart or to erase."""

from datetime import timedelta

from django.db.models import Max

from retinue.core.scope import database_now
from retinue.runs.calls import ledger
from retinue.runs.models import CallStatus, Run, ToolCall
from retinue.tools.executor import Delivery, Result


def answer(run: Run, call: ToolCall, *, max_characters: int) -> bool:
    """False if the call has to be sent."""
    assert call.tool_version
    if not (seconds := call.tool_version.cache_seconds):
        return False
    oldest = database_now() - timedelta(seconds=seconds)
    # An agent always sees what it has just changed itself.
    own_writes = ToolCall.objects.filter(run=run, writes=True, attempts__gt=0)
    oldest = max(oldest, own_writes.aggregate(last=Max("settled_at", default=oldest))["last"])
    same = ToolCall.objects.filter(
        fingerprint=call.fingerprint, tool_version=call.tool_version, run__agent_id=run.agent_id
    )
    earlier = same.filter(is_reusable=True, settled_at__gt=oldest).order_by("-settled_at").first()
    if not (earlier and earlier.settled_at) or len(earlier.result or "") > max_characters:
        return False
    age = (database_now() - earlier.settled_at).total_seconds()
    ledger.save(call, writes=False, cached_from_id=earlier.id)
    ledger.settle(
        call,
        CallStatus.SUCCEEDED,
        f"This is a stored result, {max(age, 0):.0f} seconds old.",
        result=Result(Delivery.SUCCEEDED, body=earlier.result, http_status=earlier.http_status),
        cached_from=earlier.id,
    )
    return True
