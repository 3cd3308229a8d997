"""What the gateway remembers of an agent's calls across sessions: to join a repeat to its original, and for the gate.

An MCP request has no idempotency key, and its id changes when it is sent again. So calls are matched by fingerprint.
"""

from dataclasses import dataclass
from datetime import timedelta

from retinue.calls import ledger
from retinue.calls.context import Check
from retinue.core import hot_path, jsontext
from retinue.core.ids import strip_prefix
from retinue.core.scope import database_now
from retinue.gate.effects import Effects
from retinue.gate.rules import Gate, Rule
from retinue.platform.keys import AGENT_KEY_CREATORS
from retinue.runs import history
from retinue.runs.history import IdenticalCall, Relation
from retinue.runs.models import IN_PROGRESS, UNSETTLED, CallStatus, Run, ToolCall

REMEMBERED_FOR = timedelta(days=7)  # For a rejection, and for a result that has not been collected.
REPEATS_REVIEWED_FOR = timedelta(days=1)
# A read that needed no approval is joined only if it was too slow for its first request, and its result is still new.
SLOW_READ = timedelta(seconds=2)
READ_RESULT_LASTS = timedelta(minutes=1)

_REVOKED = Rule("key_revoked", Gate.DENY, "The key that made this call has been revoked.")


@dataclass(frozen=True)
class Remembered:
    call: ToolCall
    key_id: str
    session: str
    is_undone: bool


class KeyCheck(Check):
    """Denies a revoked key's calls in the moment before the sweeper cancels the key's sessions."""

    def list_rules(self, run: Run, call: ToolCall, effects: Effects) -> list[Rule]:
        return [_REVOKED] if _read(run, call.fingerprint)[0] else []


def find_call_to_join(run: Run, fingerprint: str, effects: Effects, *, has_own_key: bool) -> ToolCall | None:
    """Return the key's identical call whose result has not been collected. For a write, lock the fingerprint first."""
    if effects.writes:  # Without the lock, two sessions could each miss the other's call.
        hot_path.defer("lock_name", f"{fingerprint} by {run.agent_id}")
    for one in _read(run, fingerprint)[1]:
        call = one.call
        is_open = one.key_id == run.agent_key_id and not (call.is_collected or call.handled_at or one.is_undone)
        if is_open and (call.approval_id or _joins_without_approval(call, effects, has_own_key)):
            if effects.writes and one.session != run.session:
                ledger.save(call, joined_sessions=sorted({*call.joined_sessions, _hash_session(run)}))
            return call
    return None


def list_identical_calls(run: Run, call: ToolCall, effects: Effects) -> list[IdenticalCall]:
    """Return a call's history for the gate: the agent's rejected and open calls, and its session's recent calls."""
    found = []
    for one in _read(run, call.fingerprint)[1]:
        if one.call.id != call.id and _is_in_history(one, run, call):
            found.append(IdenticalCall(one.call, Relation.SAME_TREE, one.is_undone))
    of_children = history.find_identical_calls(run, call, effects) if run.has_children else []
    return found + [one for one in of_children if one.relation != Relation.OWN]


def mark_collected(call: ToolCall) -> None:
    """Note that the caller has a call's final result, so that the same request is a new call from now on."""
    if call.status in UNSETTLED or call.is_collected:
        return
    is_repeatable = not call.writes or (call.tool_version is not None and call.tool_version.effects.repeatable)
    # A call that no rule can depend on is forgotten, so that frequent calls do not slow down the search.
    matters = (
        call.status == CallStatus.REJECTED
        or call.resolved_by_id
        or call.conflict
        or (call.may_have_happened and not is_repeatable)
    )
    ledger.save(call, is_collected=True, **({} if matters else {"is_remembered": False}))


def _is_in_history(one: Remembered, run: Run, call: ToolCall) -> bool:
    other, settled_at = one.call, one.call.settled_at or database_now()
    if other.status == CallStatus.REJECTED:
        return settled_at < call.created_at  # Otherwise rejecting a duplicate would deny its original.
    if other.status == CallStatus.OUTCOME_UNKNOWN:
        return False  # `repeats.list_rules` finds these throughout the tenant by itself.
    if other.status in IN_PROGRESS or other.conflict:
        return True
    is_same_session = one.session == run.session or _hash_session(run) in other.joined_sessions
    return one.key_id == run.agent_key_id and is_same_session and database_now() - settled_at < REPEATS_REVIEWED_FOR


def _hash_session(run: Run) -> str:
    """Return a digest of the session's name, which erasing that session could not remove from another run's call."""
    return jsontext.compute_digest([run.agent_key_id, run.session])[:16]


def _joins_without_approval(call: ToolCall, effects: Effects, has_own_key: bool) -> bool:
    if effects.writes:
        return not (effects.repeatable and has_own_key)  # A new Idempotency-Key asks for one more such write.
    now = database_now()
    return now - call.created_at > SLOW_READ and now - (call.settled_at or now) < READ_RESULT_LASTS


def _read(run: Run, fingerprint: str) -> tuple[bool, list[Remembered]]:
    since = (database_now() - REMEMBERED_FOR).isoformat()
    creator_roles, rows = hot_path.call_once("read_remembered", strip_prefix(str(run.agent_key_id)), fingerprint, since)
    is_revoked = AGENT_KEY_CREATORS.isdisjoint(creator_roles or ())
    return is_revoked, [Remembered(hot_path.make_row(ToolCall, values), *rest) for values, *rest in rows]
