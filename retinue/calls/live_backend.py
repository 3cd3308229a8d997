"""The backend of every real run: real tools, real reviewers, and the tenant's shared state."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from django.conf import settings

from retinue.calls import breakers, callbacks, ledger, retries, user_accounts
from retinue.calls.context import Approver, Backend, CallContext
from retinue.calls.transports import Attempt, Transport
from retinue.core import pubsub
from retinue.core.locks import LockTimeout, lock_timeout
from retinue.core.models import Pausable
from retinue.core.scope import database_now
from retinue.platform.credentials import CredentialUnusable
from retinue.runs import store
from retinue.runs.models import CallStatus, Run, RunStatus, ToolCall
from retinue.tools import executor, health
from retinue.tools.auth import Login
from retinue.tools.dispatch import Delivery, Result
from retinue.tools.models import Tool

CLAIM_WITHIN_SECONDS = 3600


class LiveBackend(Backend):
    uses_cache = waits_between_retries = True

    def __init__(self, transports: Sequence[Transport], approver: Approver) -> None:
        self.transports, self.approver = transports, approver

    def prepare_send(self, context: CallContext, call: ToolCall, tool: Tool) -> tuple[Transport, Login] | None:
        if call.version.is_client:
            return (self.find_transport(call.version), Login()) if _take_or_offer(context, call, tool) else None
        if callbacks.has_callback(call) and not settings.RETINUE_PUBLIC_URL:
            note = "Not sent. This tool answers to a callback URL, so the operator must first set RETINUE_PUBLIC_URL."
            breakers.settle_failure(context, call, note, is_outage=True)
            return None
        try:
            login = executor.load_login(call.version, context.run.tenant.networks, context.run.user)
        except CredentialUnusable as error:
            breakers.settle_failure(context, call, f"Not sent. {error}", is_outage=True)
            return None
        if app := login.find_unconnected_app():
            user_accounts.wait(context, call, app)
            return None
        if call.attempts or health.claim_attempt(tool):
            return self.find_transport(call.version), login
        note = f"Not sent: {call.tool_name} is down for every run, so calls to it are suspended briefly."
        if not retries.postpone(context, call, Result(Delivery.NOT_SENT, note, is_tool_down=True)):
            breakers.settle_failure(context, call, note, is_outage=True, rested_until=tool.rested_until)
        return None

    def note_health(self, attempt: Attempt, result: Result) -> None:
        if result.is_tool_down and attempt.number == 1:  # A call counts once, however often it is tried.
            with suppress(LockTimeout), lock_timeout():
                health.record_outage(attempt.tool.id, attempt.run.id)
        elif attempt.tool.outages and result.http_status and not result.is_tool_down:
            with suppress(LockTimeout), lock_timeout():
                health.record_answer(attempt.tool.id)

    def find_pause(self, run: Run, tool: Tool | None = None) -> Pausable | None:
        return next((one for one in (run.tenant, *run.billed_agents, tool) if one and one.stops_calls), None)

    def find_unknown_outcomes(self, call: ToolCall) -> list[str]:
        return store.read_unknown_outcomes(call)

    def get_cap_scope(self, run: Run) -> None:
        return None

    def answer_question(self, run: Run, question: str) -> bool:
        return False

    def choose_waiting_status(self, run: Run, status: RunStatus) -> RunStatus:
        return status


def get_offer_topic(tool_id: str) -> str:
    """Return the pub/sub topic that signals when a call to this `client` tool can be claimed."""
    return f"{tool_id}:offers"


def _take_or_offer(context: CallContext, call: ToolCall, tool: Tool) -> bool:
    """Give the call to the claimant who asks for it now, or else offer it to claimants and return False."""
    if (claim := context.claim) and claim.call_id == call.id:
        ledger.save(call, claimed_by=claim.claimant.id, claim_key=claim.key)
        ledger.record_event(call, "claimed", {"attempt": call.attempts + 1}, actor=claim.claimant)
        return True
    deadline = database_now() + timedelta(seconds=call.version.client.get("claim_within_seconds", CLAIM_WITHIN_SECONDS))
    ledger.save(
        call,
        status=CallStatus.PENDING,
        deadline_at=deadline,
        retry_at=None,
        writes=tool.effects_of(call.version).writes,
    )
    ledger.record_event(call, "offered", {"deadline_at": deadline})
    pubsub.wake_after_commit(get_offer_topic(tool.id))
    return False
