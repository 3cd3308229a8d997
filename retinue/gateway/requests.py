"""Answers an outside agent's request for a call, over REST or MCP: at once if possible, and otherwise by waiting."""

import asyncio
import logging
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from rest_framework.exceptions import AuthenticationFailed

from retinue.core import hot_path
from retinue.core.errors import NotFound
from retinue.core.ids import strip_prefix
from retinue.core.scope import tenant_scope
from retinue.gateway import history, replies, submitting, waiting
from retinue.gateway.replies import Reply
from retinue.gateway.sessions import OutsideAgent
from retinue.gateway.submitting import Request, Submitted
from retinue.platform.authentication import ENDED_KEY, make_actor
from retinue.runs import store
from retinue.runs.models import UNSETTLED, ToolCall

logger = logging.getLogger(__name__)

SENDS_AT_ONCE = 100  # For each tenant in each process. Workers send any further calls.
QUICK_SECONDS = 1  # A request for a slower call waits as any other does, and so notices if its key is revoked.
WORKER_SECONDS = 30  # How long a REST request waits for an allowed call that a worker sends.

IsConnected = Callable[[], bool]

_sending: Counter[str] = Counter()
_tasks: set[asyncio.Task[None]] = set()  # The event loop keeps only weak references.


async def make_call(caller: OutsideAgent, request: Request, seconds: float, is_connected: IsConnected) -> Reply:
    """Make a call, and wait up to `seconds` for it. A REST request also waits for as long as the call is being sent."""
    give_up_at, exchange = time.monotonic() + seconds, _Exchange(caller, request, is_connected)
    # The call has a task of its own, because a dropped connection is no cancellation.
    submitted = await asyncio.shield(exchange.start())
    if exchange.task:
        await asyncio.wait([exchange.task], timeout=QUICK_SECONDS)
        if exchange.stop_listening():
            await asyncio.wait([exchange.task])
    if submitted.unleased and exchange.is_collected:
        call = submitted.unleased.call
        reply = await waiting.in_thread(replies.make_reply, call) if call.result_files else replies.make_reply(call)
    else:
        while request.is_rest and exchange.task and not exchange.task.done():
            if (reply := await await_call(caller, submitted.call_id, QUICK_SECONDS, is_connected)).is_settled:
                return replace(reply, notices=submitted.notices)
        wait = _get_wait(request, submitted, give_up_at)
        # The user cannot connect without the link, so a new call does not wait for that.
        reply = await await_call(caller, submitted.call_id, wait, is_connected, until_link=bool(submitted.unleased))
    return replace(reply, is_joined=submitted.is_joined, is_replay=submitted.is_replay, notices=submitted.notices)


def _get_wait(request: Request, submitted: Submitted, give_up_at: float) -> float:
    if request.is_rest:
        return max(give_up_at - time.monotonic(), WORKER_SECONDS if submitted.is_left_to_worker else 0)
    # Nobody will decide within seconds, so MCP says at once that a new call needs a person.
    return 0 if submitted.unleased and submitted.unleased.call.approval_id else give_up_at - time.monotonic()


async def await_call(
    caller: OutsideAgent, call_id: str, seconds: float, is_connected: IsConnected, *, until_link: bool = False
) -> Reply:
    """Return the call's reply once the call is settled, or as the call is after `seconds`."""

    def look(is_last: bool) -> Reply | None:
        call = read_own_call(caller, call_id)
        if not (is_last or replies.is_settled(call) or (until_link and call.find_connection_wait())):
            return None
        reply = replies.make_reply(call)
        if call.status not in UNSETTLED and not call.is_collected and is_connected():
            with tenant_scope(caller.tenant_id):
                history.mark_collected(call)
        return reply

    return await waiting.wait_for(
        lambda is_last: waiting.in_turn(caller.tenant_id, look, is_last), caller.key, [call_id], seconds
    )


def read_own_call(caller: OutsideAgent, call_id: str) -> ToolCall:
    """Check the key again, and return a call that the key has made. Raises NotFound."""
    with tenant_scope(caller.tenant_id):
        ids = strip_prefix(caller.key.id), ToolCall._meta.pk.get_prep_value(call_id)
        key, rows = hot_path.call("read_awaited_call", *ids)
        if not make_actor(key):
            raise AuthenticationFailed(ENDED_KEY)
        if not rows:
            raise NotFound("call made with this key")
        return store.make_calls(rows)[0]


@dataclass
class _Exchange:
    """One request's call. If the request is still listening, the commit that settles the call marks it as collected."""

    caller: OutsideAgent
    request: Request
    is_connected: IsConnected
    task: asyncio.Task[None] | None = None
    is_collected: bool = False
    _will_collect: bool = False
    _is_listening: bool = True
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def start(self) -> "asyncio.Future[Submitted]":
        submitted: asyncio.Future[Submitted] = asyncio.get_running_loop().create_future()
        _tasks.add(task := asyncio.create_task(self._submit_and_send(submitted)))
        task.add_done_callback(_tasks.discard)
        return submitted

    def stop_listening(self) -> bool:
        """Stop waiting for the sender. Returns True if that is too late, because the result is being committed."""
        with self._lock:
            self._is_listening = False
            return self._will_collect

    async def _submit_and_send(self, answer: "asyncio.Future[Submitted]") -> None:
        tenant_id = self.caller.tenant_id
        try:
            submitted = await waiting.in_turn(tenant_id, self._submit)
        except Exception as error:
            answer.set_exception(error)
            return
        unleased = submitted.unleased
        self.is_collected = bool(unleased and unleased.call.is_collected)
        self.task = asyncio.current_task() if unleased and unleased.attempts else None
        answer.set_result(submitted)
        if unleased and self.task:
            _sending[tenant_id] += 1
            try:
                await waiting.in_thread(unleased.send, self._collect)
                self.is_collected = unleased.call.is_collected
            except Exception:  # The attempt's deadline will deal with the call.
                logger.exception("Could not record the result of %s", submitted.call_id)
            finally:
                _sending[tenant_id] -= 1

    def _submit(self) -> Submitted:
        return submitting.submit(self.caller, self.request, may_send=_sending[self.caller.tenant_id] < SENDS_AT_ONCE)

    def _collect(self, call: ToolCall) -> None:
        with self._lock:
            self._will_collect = self._is_listening and self.is_connected() and call.status not in UNSETTLED
        if self._will_collect:
            history.mark_collected(call)
