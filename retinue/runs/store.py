"""Locks a run, and reads and writes its rows through the functions in `hot_path.sql`.

A worker's transaction takes two round trips. The first locks the run and reads a snapshot of what the transaction is
likely to need. The second carries the writes and the commit. Each `read_` function here answers from the snapshot if it
can, and otherwise asks the database. A snapshot never outlasts its transaction, so a revocation or a pause counts at
once.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any

from retinue.agents.models import Agent, AgentVersion, Cap
from retinue.core import hot_path, pubsub
from retinue.core.hot_path import format_ids, get_snapshot, make_row, remember
from retinue.core.ids import strip_prefix
from retinue.core.locks import LockTimeout
from retinue.core.models import TenantModel
from retinue.core.scope import scope_with_result
from retinue.core.telemetry import logs
from retinue.gate.terms import AgentTerms, GrantTerms, PolicyTerms
from retinue.platform.models import Credential, ModelProvider, OperatorProvider, Tenant
from retinue.runs.models import ACTIVE, CallStatus, LoopState, Run, ToolCall, Turn
from retinue.tools.models import Tool, ToolVersion

_MAX_UNKNOWN_OUTCOMES = 100  # As in `hot_read_for_the_gate`.


@dataclass
class RunCache:
    """What a worker keeps between one run's transactions. It holds no rule, only things that never change."""

    versions: dict[Any, TenantModel] = field(default_factory=dict)  # Of tools and the agent, by model and id.
    # For each fingerprint, the positions of the calls that have had it. This is complete for the steps before `step`.
    fingerprints: defaultdict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    step: int = 0
    has_fingerprints: bool = True  # Reading the fingerprints pays off only over a whole lease.
    new_turns: dict[int, Turn] = field(default_factory=dict)  # By position, those written and not yet read.


@dataclass
class _RunSnapshot:
    """The part of a snapshot that is about one run's calls and turns."""

    cache: RunCache
    calls: list[ToolCall]  # Every call from `first_step` on.
    first_step: int
    unknown_outcomes: set[str] | None = None  # Fingerprints. If this is set, `cache.fingerprints` is up to date too.


@contextmanager
def lock_run(run_id: str) -> Iterator[Run]:
    """Lock a run, and save its changed fields on exit. Every change to a run, its calls or its approvals needs this.

    Replace a list or a dict to change it. A change in place is not noticed.
    """
    get_snapshot().clear()  # Anything may be committed while this waits.
    if not (values := hot_path.call("lock_run", Run._meta.pk.get_prep_value(run_id), True)):
        raise Run.DoesNotExist
    with _saving_changes(make_row(Run, values).track_changes()) as run:
        yield run


@contextmanager
def begin_step(
    tenant_id: str, run_id: str, cache: RunCache, called_version_ids: Iterable[str] = (), *, step: int | None = None
) -> Iterator[Run]:
    """Open a worker's transaction, and lock the run as `lock_run` does. The transaction will call these versions.

    The snapshot has the calls of `step`, or by default those of the latest step if it is open.
    """
    cached_ids, key = format_ids(version_id for _, version_id in cache.versions), strip_prefix(run_id)
    wanted = format_ids(called_version_ids), cached_ids, cache.step if cache.has_fingerprints else None, step
    # A scope's first statement may not wait for a lock, so a run that is locked takes a second round trip.
    first = hot_path.make_call("begin_step", strip_prefix(tenant_id), key, False, *wanted)
    with scope_with_result(tenant_id, first) as found:
        if not (found := found or hot_path.call("begin_step", key, True, *wanted)):
            raise Run.DoesNotExist
        with _saving_changes(_load_snapshot(found, cache, has_latest_step=step is None)) as run:
            yield run


@contextmanager
def begin_session_call(
    tenant_id: str, cache: RunCache, *wanted: Any
) -> Iterator[tuple[Run | None, ToolVersion | None]]:
    """Do as `begin_step` does, for the session and the tool that `hot_begin_session_call` finds, if it finds them."""
    first = hot_path.make_call("begin_session_call", strip_prefix(tenant_id), False, *wanted)
    with scope_with_result(tenant_id, first) as (has_session, version_id, found):
        if has_session and not found:
            _, version_id, found = hot_path.call("begin_session_call", True, *wanted)
        with _saving_changes(_load_snapshot(found, cache)) if found else nullcontext() as run:
            yield run, get_snapshot().get((ToolVersion, version_id))


@contextmanager
def lock_first_in_queue(tenant_id: str, priority: int, limit: int) -> Iterator[Run | None]:
    """Open a transaction, and lock the tenant's longest-waiting run of this priority unless `limit` runs are leased."""
    first = hot_path.make_call("lock_first_in_queue", strip_prefix(tenant_id), int(priority), limit)
    with (
        scope_with_result(tenant_id, first) as values,
        _saving_changes(make_row(Run, values).track_changes()) if values else nullcontext() as run,
    ):
        yield run


def get_stop_topic(run_id: str) -> str:
    """Return the pub/sub topic that signals only when the run stops. The run's id is the topic for every event."""
    return f"{run_id}:stops"


def add_call(call: ToolCall) -> ToolCall:
    if snapshot := _find_snapshot(call.run_id):
        snapshot.calls.append(remember(call))
    return hot_path.insert(call)


def add_turn(turn: Turn) -> Turn:
    if snapshot := _find_snapshot(turn.run_id):
        snapshot.cache.new_turns[turn.position] = turn
    return hot_path.insert(turn)


def read_calls_of_step(run: Run) -> list[ToolCall]:
    """Return the calls of the run's latest step in order, each with its `tool_version` and its `companions`."""
    if (snapshot := _find_snapshot(run.id)) and run.steps >= snapshot.first_step:
        return [call for call in snapshot.calls if call.step == run.steps and not call.companion_of_id]
    return read_step(run, run.steps)


def read_step(run: Run, step: int) -> list[ToolCall]:
    """Read any step's calls from the database, as `read_calls_of_step` returns them."""
    rows = make_calls(hot_path.call("read_calls_of_step", strip_prefix(run.id), step))
    return [call for call in map(remember, rows) if not call.companion_of_id]


def read_call(run: Run, step: int, call_id: str) -> ToolCall:
    """Return a call or a companion, linked to the other rows of its step."""
    return next(one for call in read_step(run, step) for one in (call, *call.companions) if one.id == call_id)


def read_results(call_ids: Collection[str]) -> dict[str, str | None]:
    if all((ToolCall, call_id) in get_snapshot() for call_id in call_ids):
        return {call_id: get_snapshot()[ToolCall, call_id].result for call_id in call_ids}
    return dict(ToolCall.objects.filter(pk__in=call_ids).values_list("id", "result"))


def read_turns_after(run: Run, position: int) -> list[Turn]:
    """Return the turns after this position. The caller may change them."""
    snapshot, wanted = _find_snapshot(run.id), range(position + 1, run.loop.turns + 1)
    written = [snapshot.cache.new_turns.pop(one, None) for one in wanted] if snapshot else []
    if len(turns := list(filter(None, written))) == len(wanted):
        return turns
    return list(Turn.objects.filter(run=run, position__gt=position).order_by("position"))


def may_be_repeated_in_run(call: ToolCall) -> bool:
    """Return False if the call's run surely has no other call with the same fingerprint."""
    snapshot = _find_snapshot(call.run_id)
    if not (snapshot and snapshot.cache.has_fingerprints) or snapshot.unknown_outcomes is None:
        return True
    latest = {other.position for other in snapshot.calls if other.fingerprint == call.fingerprint}
    return bool(latest.union(snapshot.cache.fingerprints.get(call.fingerprint, ())) - {call.position})


def read_unknown_outcomes(call: ToolCall) -> list[str]:
    """Return the ids of the tenant's real calls that are identical to this one, and whose outcome is unknown."""
    if (snapshot := _find_snapshot(call.run_id)) and snapshot.unknown_outcomes is not None:
        latest = (other.fingerprint for other in snapshot.calls if other.status == CallStatus.OUTCOME_UNKNOWN)
        if call.fingerprint not in snapshot.unknown_outcomes.union(latest):
            return []
    same = ToolCall.objects.filter(status=CallStatus.OUTCOME_UNKNOWN, fingerprint=call.fingerprint)
    return list(same.filter(run__eval_run_id=None).order_by("id").values_list("id", flat=True))


def read_rules(agent: Agent, tool_id: str) -> tuple[Tool, AgentTerms]:
    """Return a tool as it is now, and the agent's grant and policies for it."""
    rules: tuple[Tool, AgentTerms] | None = get_snapshot().get((AgentTerms, agent.id, tool_id))
    ids = map(strip_prefix, (agent.id, agent.identity_id, tool_id))
    return rules or _make_rules(agent, *hot_path.call("read_rules", *ids))


def read_caps(tool_id: str, *, to_reserve: bool) -> list[Cap]:
    """Return the tool's caps. `to_reserve` keeps a recount out until the transaction ends, or raises LockTimeout."""
    if (rows := get_snapshot().get((Cap, tool_id))) is None:
        rows = hot_path.call("read_caps", strip_prefix(tool_id), to_reserve)
    if rows is None:
        raise LockTimeout
    return [make_row(Cap, values) for values in rows]


@contextmanager
def _saving_changes(run: Run) -> Iterator[Run]:
    logs.add_context(run_id=run.id)
    try:
        yield run
    except Exception as error:
        logs.attach_context(error, run_id=run.id)
        raise
    if "status" in (changed := run.take_changes()) and run.status not in ACTIVE:
        pubsub.wake_after_commit(get_stop_topic(run.id))
    hot_path.update(run, changed)
    if loop := vars(run).get("loop"):
        hot_path.update(loop, loop.take_changes())


def _find_snapshot(run_id: str) -> _RunSnapshot | None:
    return get_snapshot().get((_RunSnapshot, run_id))


def _load_snapshot(found: dict[str, Any], cache: RunCache, *, has_latest_step: bool = True) -> Run:
    """Put what `hot_begin_step` has read in the snapshot, and return the locked run."""
    run, snapshot = make_row(Run, found["run"]).track_changes(), get_snapshot()
    for model, rows in ((ToolVersion, found["versions"]), (AgentVersion, found["agent_version"])):
        for version in (make_row(model, values) for values in rows or ()):
            cache.versions[model, version.pk] = version
    snapshot.update(cache.versions)
    cache.new_turns = {position: turn for position, turn in cache.new_turns.items() if turn.step == run.steps}
    run.tenant, run.agent = make_row(Tenant, found["tenant"]), make_row(Agent, found["agent"])
    run.agent_version = hot_path.read(AgentVersion, run.agent_version_id)
    if found["loop"]:
        run.loop = make_row(LoopState, found["loop"]).track_changes()
        run.loop.run = run
    calls = [remember(call) for call in make_calls(found["calls"] or [])]
    own = snapshot[_RunSnapshot, run.id] = _RunSnapshot(
        cache, calls, run.steps + (not (run.has_open_calls and has_latest_step))
    )
    if for_the_model := found["for_the_model"]:
        provider, key = remember(make_row(ModelProvider, for_the_model[0])), for_the_model[1]
        if key:
            remember(make_row(OperatorProvider if provider.operator_provider_id else Credential, key))
    if gate := found["for_the_gate"]:
        for about in gate["tools"]:
            tool, _ = rules = _make_rules(run.agent, *about["rules"])
            snapshot[AgentTerms, run.agent_id, tool.id], snapshot[Cap, tool.id] = rules, about["caps"]
            for values in about["credentials"] or ():
                remember(make_row(Credential, values))
        for position, fingerprint in gate["fingerprints"]:
            cache.fingerprints[fingerprint].add(position)
        cache.step = run.steps
        if len(gate["unknown_outcomes"]) < _MAX_UNKNOWN_OUTCOMES:
            own.unknown_outcomes = set(gate["unknown_outcomes"])
    return run


def make_calls(rows: list[Any]) -> list[ToolCall]:
    """Return the calls and the companions of one step, linked to each other and to their tool versions."""
    calls = {call.id: call for call in (make_row(ToolCall, values) for values in rows)}
    versions = hot_path.read_many(ToolVersion, (call.tool_version_id for call in calls.values()))
    for call in calls.values():
        call.tool_version, call.companions = versions.get(call.tool_version_id or ""), []
        if call.companion_of_id:
            call.companion_of = calls[call.companion_of_id]
            call.companion_of.companions.append(call)
    return list(calls.values())


def _make_rules(agent: Agent, tool: Any, grant: Any, policies: list[Any]) -> tuple[Tool, AgentTerms]:
    terms = [PolicyTerms(**policy) for policy in policies]
    return make_row(Tool, tool), AgentTerms(agent.id, agent.name, agent.autonomy, grant and GrantTerms(**grant), terms)
