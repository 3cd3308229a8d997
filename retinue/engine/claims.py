"""Gives cleared calls of `client` tools to the processes that run them. Claiming a call is the call's attempt.

The gate is asked again at the claim, as it is just before any call is sent.
"""

from collections.abc import Collection

from django.db.models import Q

from retinue.calls import ledger
from retinue.calls.context import ClaimRequest
from retinue.core.actors import Actor
from retinue.core.scope import database_now, tenant_scope
from retinue.engine.unleased_calls import UnleasedCall
from retinue.runs import store
from retinue.runs.models import OFFERED, CallStatus, RunStatus, ToolCall

# Other claimants may be quicker, and the gate may refuse, so more calls are tried than are wanted.
MAX_TRIED = 100
_FIELDS = ("tenant_id", "run_id", "step", "companion_of_id", "tool_version__preview")


def list_offered(tool_ids: Collection[str], within: Q) -> list[ToolCall]:
    """Return the oldest calls that wait for a claimant, with only the fields that a claim needs."""
    offered = ToolCall.objects.filter(OFFERED, within, tool__in=tool_ids).exclude(run__status=RunStatus.NEEDS_HUMAN)
    return list(offered.select_related("tool_version").only(*_FIELDS).order_by("id")[:MAX_TRIED])


def list_claimed_with(key: str | None) -> list[ToolCall]:
    """Return the calls that an earlier request with this Idempotency-Key has claimed, if they still await a result."""
    running = ToolCall.objects.filter(status=CallStatus.EXECUTING, deadline_at__gt=database_now(), claim_key=key)
    return list(running.select_related("tool_version").order_by("id")) if key else []


def begin_claim(wanted: ToolCall, claimant: Actor, key: str | None) -> UnleasedCall | None:
    """Try to claim a call, in a transaction of its own. Returns None if the call is no longer offered.

    Then `send` the result, which fetches the call's preview again if it has one, and look at its `claimed`.
    """
    with tenant_scope(wanted.tenant_id), store.lock_run(wanted.run_id) as run:
        call = store.read_call(run, wanted.step, wanted.id)
        if not call.is_offered or run.status == RunStatus.NEEDS_HUMAN:
            return None
        ledger.save(call, deadline_at=None)
        unleased = UnleasedCall(call.companion_of or call, ClaimRequest(call.id, claimant, key))
        unleased.advance_or_hand_over(run)
    return unleased
