"""The transactions in which an outside agent makes a call or withdraws it."""

import threading
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

from rest_framework.response import Response

from retinue.approvals import queue
from retinue.calls import ledger, pipeline
from retinue.calls.context import CallRequest
from retinue.core import locks
from retinue.core.actors import Actor
from retinue.core.api.idempotency import HEADER, Claim
from retinue.core.errors import Conflict, Invalid
from retinue.core.ids import strip_prefix
from retinue.engine import queueing
from retinue.engine.driver import make_context
from retinue.engine.unleased_calls import UnleasedCall
from retinue.gateway import history, sessions, tools
from retinue.gateway.sessions import OutsideAgent
from retinue.runs import store
from retinue.runs.models import ENDED, CallStatus, Run, ToolCall
from retinue.runs.store import RunCache
from retinue.tools.model_schemas import restore_keys
from retinue.tools.models import ToolVersion

MAX_NAMES_CHARACTERS = 2000

# A session's calls wait for each other here, and not in PostgreSQL, where each would hold a connection.
_turns: WeakValueDictionary[tuple[str, str], Any] = WeakValueDictionary()


@dataclass(frozen=True)
class Request:
    tool: str
    arguments: dict[str, Any]
    session: str = sessions.DEFAULT_NAME
    rationale: str | None = None
    error: str | None = None  # Why the arguments could not be read.
    is_rest: bool = False
    idempotency: Claim | None = None


@dataclass(frozen=True)
class Submitted:
    call_id: str
    unleased: UnleasedCall | None = None  # Set for a new call.
    is_joined: bool = False
    is_replay: bool = False
    is_left_to_worker: bool = False
    notices: list[str] = field(default_factory=list)


def submit(caller: OutsideAgent, request: Request, *, may_send: bool) -> Submitted:
    """Record a call and ask the gate, or find the earlier call that the request repeats. Open no transaction."""
    wanted = *map(strip_prefix, (caller.key.id, caller.actor.id)), request.session, sessions.MAX_CALLS, request.tool
    turn = _turns.setdefault((caller.key.id, request.session), threading.Lock())
    while True:
        cache = RunCache(has_fingerprints=False)
        with turn, store.begin_session_call(caller.tenant_id, cache, *wanted) as (run, version):
            if earlier_id := _find_replay(request.idempotency):
                return Submitted(earlier_id, is_replay=True)
            if run and run.status not in ENDED and run.steps < sessions.MAX_CALLS:
                submitted = _join_or_add(run, caller.actor, request, version, cache, may_send)
                if submitted.unleased:
                    submitted.unleased.turn = turn
                if request.idempotency:
                    request.idempotency.store(Response({"id": submitted.call_id}), leave_out=())
                return submitted
        # A session is committed before its first call, so that a pause finds the session and waits for that call.
        sessions.open_session(caller, request.session)


def withdraw(wanted: ToolCall, actor: Actor) -> None:
    """Cancel a call that has not been sent, and its approval. Withdrawing a call twice is harmless."""
    with store.lock_run(wanted.run_id) as run:
        call = store.read_call(run, wanted.step, wanted.id)
        if call.status not in (CallStatus.PENDING, CallStatus.WAITING_FOR_APPROVAL, CallStatus.CANCELLED):
            raise Conflict("not_waiting", f"Only a call that waits can be withdrawn. This call is {call.status}.")
        queue.cancel_approvals(run, actor, tool_call=call)
        pipeline.cancel_unsent([call], "Not run: the caller withdrew this call.", actor)
        queueing.enqueue_if_waiting(run)


def _find_replay(claim: Claim | None) -> str | None:
    if not claim:
        return None
    locks.lock_name(claim.slot)  # The first request holds this only for its transaction, so waiting beats a 409.
    stored = claim.find_stored_response()
    return stored.data["id"] if stored else None


def _join_or_add(
    run: Run, actor: Actor, request: Request, version: ToolVersion | None, cache: RunCache, may_send: bool
) -> Submitted:
    context, call_request = make_context(run), _make_call_request(request, version)
    fingerprint = pipeline.compute_request_fingerprint(context, call_request)
    notices = run.notices
    if notices:
        run.notices = []
    if version and not call_request.error:
        effects = store.read_rules(run.agent, version.tool_id)[0].effects_of(version)
        if effects.writes and request.is_rest and not request.idempotency:
            problem = f"{version.name} is a write, so send a new {HEADER} header, and reuse it on a retry."
            raise Invalid(HEADER, problem, code="required")
        if earlier := history.find_call_to_join(run, fingerprint, effects, has_own_key=bool(request.idempotency)):
            return Submitted(earlier.id, is_joined=True, notices=notices)
    if not version:
        names = [tool["name"] for tool in tools.list_tools(run.agent_id)]
        notices = [*notices, f"Your tools are: {', '.join(names)[:MAX_NAMES_CHARACTERS] or 'none'}."]
    run.steps += 1
    call = pipeline.submit(context, call_request, actor)
    ledger.save(call, is_remembered=True, original_fingerprint=None if call.fingerprint == fingerprint else fingerprint)
    unleased, is_left_to_worker = UnleasedCall(call, cache=cache), False
    if call.status != CallStatus.PENDING:
        history.mark_collected(call)
    elif is_left_to_worker := bool(call.version.builtin) or not may_send:  # Only workers have the shell's sandbox.
        queueing.enqueue_if_waiting(run)
    else:
        unleased.advance_or_hand_over(run)
    return Submitted(call.id, unleased, is_left_to_worker=is_left_to_worker, notices=notices)


def _make_call_request(request: Request, version: ToolVersion | None) -> CallRequest:
    arguments, error = request.arguments, request.error
    try:
        arguments = restore_keys(arguments, version.aliases) if version else arguments
    except ValueError as problem:
        error = error or str(problem)
    return CallRequest(request.tool[:200], version, arguments, error=error, rationale=request.rationale)
