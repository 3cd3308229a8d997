"""Answers a read from an identical earlier call in the ledger, so there is no second store to isolate or erase."""

from datetime import timedelta

from django.db.models import Max

from retinue.calls import ledger
from retinue.calls.context import CallContext
from retinue.connections.models import Connection
from retinue.core.models import one_or_none
from retinue.core.scope import database_now
from retinue.gate.terms import GrantTerms
from retinue.runs.models import ToolCall
from retinue.tools.dispatch import Delivery, Result
from retinue.tools.requests import list_auths


def answer_from_cache(context: CallContext, call: ToolCall, grant: GrantTerms) -> bool:
    """Settle the call with a stored result if there is a recent one. Returns False if the call has to be sent."""
    if not (context.uses_cache and (seconds := call.version.cache_seconds)):
        return False
    run, oldest = context.run, database_now() - timedelta(seconds=seconds)
    for auth in list_auths(call.version.http or call.version.mcp or {}):
        if "oauth_app" in auth:  # The fingerprint names the user, who may since have left or changed accounts.
            connection = one_or_none(Connection.objects.filter(app_id=auth["oauth_app"], user=run.user))
            if not (connection and connection.is_connected and connection.connected_at):
                return False
            oldest = max(oldest, connection.connected_at)
    # An agent must see its own writes, and see that they were taken back.
    writes = ToolCall.objects.filter(writes=True, attempts__gt=0)
    for own in (writes.filter(run=run), writes.filter(undoes__run=run)):
        oldest = max(oldest, own.aggregate(last=Max("settled_at", default=oldest))["last"])
    # The same grant means the same agent, and a result that went through the same filters.
    same = ToolCall.objects.filter(fingerprint=call.fingerprint, tool_version=call.version)
    same = same.filter(grant_id=grant.id, grant_version=grant.version)
    if grant.result_when:  # The condition cannot be checked again, since `hide` may have removed what it reads.
        same = same.filter(run__context=run.context)
    earlier = same.filter(is_reusable=True, started_at__gte=oldest).order_by("-started_at").first()
    if not (earlier and earlier.started_at) or len(earlier.result or "") > context.max_result_characters:
        return False
    note = f"This is a stored result, {max((database_now() - earlier.started_at).total_seconds(), 0):.0f} seconds old."
    result = Result(
        Delivery.SUCCEEDED, body=earlier.result, http_status=earlier.http_status, headers=earlier.response_headers
    )
    ledger.save(call, writes=False, cached_from_id=earlier.id)
    ledger.succeed(context, call, note, result=result, cached_from=earlier.id)
    return True
