"""Waits for calls to `client` tools and claims them, for a tool runner or for an outside agent's own function."""

from collections.abc import Collection

from django.db.models import Q

from retinue.calls.live_backend import get_offer_topic
from retinue.core.actors import Actor
from retinue.core.errors import Conflict
from retinue.core.scope import tenant_scope
from retinue.engine import claims
from retinue.gateway import requests, waiting
from retinue.gateway.replies import Reply
from retinue.gateway.sessions import OutsideAgent
from retinue.platform.authentication import KeyAuthentication
from retinue.platform.models import ApiKey
from retinue.runs.models import IN_PROGRESS, CallStatus, ToolCall

_ANY = Q()


async def claim_next(
    key: ApiKey,
    runner: Actor,
    tool_ids: Collection[str],
    *,
    limit: int,
    seconds: float,
    claim_key: str | None,
    within: Q = _ANY,
) -> list[ToolCall]:
    """Claim the oldest offered calls to these tools, waiting up to `seconds` for the first."""

    def find() -> tuple[list[ToolCall], list[ToolCall]]:
        with tenant_scope(key.tenant_id):
            KeyAuthentication().reauthenticate(runner)
            earlier = claims.list_claimed_with(claim_key)
            return earlier, [] if earlier else claims.list_offered(tool_ids, within)

    async def look(is_last: bool) -> list[ToolCall] | None:
        claimed, offered = await waiting.in_turn(key.tenant_id, find)
        for call in offered:
            # A claimed call's time is running, so it must not wait for another call's preview.
            if len(claimed) >= limit or (claimed and call.version.preview and not call.companion_of_id):
                break
            if taken := await _claim(call, runner, claim_key):
                claimed.append(taken)
        return claimed if claimed or is_last else None

    return await waiting.wait_for(look, key, list(map(get_offer_topic, tool_ids)), seconds)


async def claim_own_call(caller: OutsideAgent, call_id: str, *, seconds: float, claim_key: str | None) -> ToolCall:
    """Claim one call, waiting up to `seconds` for the gate to clear it. Raises Conflict if it must not be run."""

    async def look(is_last: bool) -> ToolCall | None:
        call = await waiting.in_turn(caller.tenant_id, requests.read_own_call, caller, call_id)
        if call.tool_version and (call.tool_version.client or {}).get("runners_only"):
            raise Conflict("not_claimable", "This tool has `runners_only`, so only a tool runner can claim its calls.")
        if call.is_offered:
            if claimed := await _claim(call, caller.actor, claim_key):
                return claimed
            call = await waiting.in_turn(caller.tenant_id, requests.read_own_call, caller, call_id)
        if claim_key and (call.status, call.claim_key) == (CallStatus.EXECUTING, claim_key):
            return call
        _check_may_be_cleared(call)
        if is_last:
            raise Conflict("not_cleared", " ".join(Reply(call).list_notes("claim it again")))
        return None

    return await waiting.wait_for(look, caller.key, [call_id], seconds)


async def _claim(call: ToolCall, claimant: Actor, claim_key: str | None) -> ToolCall | None:
    unleased = await waiting.in_turn(call.tenant_id, claims.begin_claim, call, claimant, claim_key)
    if unleased and unleased.attempts:
        await waiting.in_thread(unleased.send)
    return unleased.claimed if unleased else None


def _check_may_be_cleared(call: ToolCall) -> None:
    if call.status not in IN_PROGRESS:
        raise Conflict("not_claimable", f"Do not run this call. Its status is {call.status}. {call.note}".strip())
    if not call.version.is_client:
        raise Conflict("not_claimable", "Only a call to a `client` tool can be claimed. Retinue sends any other call.")
    if call.status == CallStatus.EXECUTING:
        raise Conflict("not_claimable", "This call has been claimed already. Do not run it.")
