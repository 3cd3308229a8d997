"""The way of a tool call. A driver calls `submit`, and `engine/call_steps.py` does the rest for any driver:

1. `submit` records the call, and checks its arguments.
2. `advance` asks the gate, takes previews and requests approvals. It returns `Send`, `Wait` or `Done`.
3. `attempts.send` makes each attempt, after the commit and with no transaction open.
4. `complete` records the results. Then `advance` is called again.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from typing import Any

from retinue.calls import attachments, cache, companions, ledger, previews, results, verdicts
from retinue.calls.attempt_results import AttemptResult
from retinue.calls.attempts import begin_attempt
from retinue.calls.context import CallContext, CallRequest
from retinue.calls.transports import Attempt
from retinue.core import hot_path
from retinue.core.actors import Actor
from retinue.core.errors import Forbidden
from retinue.core.locks import LockTimeout
from retinue.core.models import Pausable
from retinue.core.scope import database_now
from retinue.gate.grant_rules import evaluate_bindings, make_grant_rule, make_no_grant_rule, make_unknown_tool_rule
from retinue.gate.rules import Gate, Rule, Verdict
from retinue.runs import live_rules
from retinue.runs.models import ACTIVE, IN_PROGRESS, CallStatus, Purpose, Run, RunStatus, ToolCall
from retinue.tools.arguments import check_arguments
from retinue.tools.dispatch import Delivery, Result
from retinue.tools.models import Tool, ToolVersion

MAX_READS_AT_ONCE = 8


@dataclass(frozen=True)
class Send:
    """These calls are now `executing`. Commit, and then send them."""

    attempts: list[Attempt]


class WaitReason(Enum):
    APPROVAL = auto()
    CONNECTION = auto()  # For the run's user to connect an account.
    RETRY = auto()
    OTHER_RUN = auto()
    TOOL = auto()  # For a claimant, or for a result that is posted later.
    OUTCOME_UNKNOWN = auto()
    PAUSE = auto()
    OUT_OF_TIME = auto()
    LOCK = auto()  # Another run holds a lock that the gate needs, such as that of a cap.


@dataclass(frozen=True)
class Wait:
    reason: WaitReason
    calls: Sequence[ToolCall] = ()
    until: datetime | None = None
    paused: Pausable | None = None


class Done:
    """Every call is settled."""


def submit(context: CallContext, request: CallRequest, actor: Actor) -> ToolCall:
    """Record a call as `pending`, with the arguments that its grant sets. An invalid call is settled at once."""
    run, version = context.run, request.version
    bound: dict[str, Any] = {}
    files, denial, error = [], None, request.error
    if version is None:
        denial = make_unknown_tool_rule(request.tool_name)
    else:
        bound, denial = _bind_arguments(context, version)
    # If the caller has set a bound argument itself, the caller's value stays, for the gate to deny.
    arguments = {**bound, **request.arguments}
    if request.is_checked:
        denial = None
    elif version and not (denial or error):
        try:
            check_arguments(version, arguments, unseen=bound)
            files = attachments.attach_files(run, version, arguments)
        except ValueError as problem:
            error = str(problem)
        except Forbidden as forbidden:
            denial = attachments.make_denial(forbidden)
    links = {"tool_name": request.tool_name, "external_id": request.external_id, "undoes": request.undoes}
    links["rationale"] = request.rationale
    call = ledger.add(run, version, arguments, actor=actor, bound=list(bound), sent_files=files, **links)
    if request.cancelled_because:
        ledger.settle(call, CallStatus.CANCELLED, request.cancelled_because)
    elif version and error:
        ledger.reject_arguments(call, error)
    elif denial:
        ledger.deny(call, denial)
    return call


def compute_request_fingerprint(context: CallContext, request: CallRequest) -> str:
    """Return the fingerprint that `submit` would give the call, if it attached no files."""
    bound = _bind_arguments(context, request.version)[0] if request.version else {}
    return ledger.compute_call_fingerprint(context.run, request.version, {**bound, **request.arguments})


def advance(context: CallContext, calls: Sequence[ToolCall], just_answered: Collection[str] = ()) -> Send | Wait | Done:
    """Take a step's calls as far as they can go now.

    `just_answered` has the ids of the calls whose results this transaction recorded. An older preview may be stale, so
    it is fetched again before the call is sent.
    """
    try:
        return _start_attempts(context, calls, just_answered) or _find_wait(calls) or Done()
    except LockTimeout:
        return Wait(WaitReason.LOCK)


def complete(context: CallContext, sent: Sequence[AttemptResult]) -> bool:
    """Record the results, even if the sender has lost its lease. Returns True if a late result settled a call."""
    calls, is_settled_late = hot_path.read_many(ToolCall, (one.attempt.call_id for one in sent)), False
    for one in sent:
        call, attempt = calls[one.attempt.call_id], one.attempt
        call.tool_version = attempt.dispatch.version
        if call.status == CallStatus.EXECUTING and call.attempts == attempt.number:
            results.record_result(context, call, one.apply(context, call), attempt.dispatch.effects)
        else:
            is_settled_late |= results.record_late_result(context, call, attempt.number, one.as_late_result())
    for one in sorted(sent, key=lambda one: one.attempt.tool.id):  # The order in which tools are locked.
        context.backend.note_health(one.attempt, one.outcome.result)
    return is_settled_late


def cancel_unsent(calls: Sequence[ToolCall], note: str, actor: Actor) -> None:
    """Cancel each of these calls, and each of their companions, that is not being sent and is not settled."""
    for call in (*companions.list_unsent(calls), *calls):
        if call.status in (CallStatus.PENDING, CallStatus.WAITING_FOR_APPROVAL):
            ledger.settle(call, CallStatus.CANCELLED, note, actor=actor)


def recover(context: CallContext) -> None:
    """Deal with the calls that a lost worker left `executing`. The worker may or may not have sent them."""
    executing = ToolCall.objects.filter(run=context.run, step=context.run.steps, status=CallStatus.EXECUTING)
    for call in executing.filter(deadline_at=None):  # A call with a deadline does not depend on the worker.
        results.record_result(context, call, Result(Delivery.UNCERTAIN, "The worker sending the call was lost."))


def _bind_arguments(context: CallContext, version: ToolVersion) -> tuple[dict[str, Any], Rule | None]:
    # If two grants bind one argument differently, the gate denies the call.
    grants = sorted(live_rules.read_grants(context.agents, version.tool_id), key=lambda grant: grant.id)
    try:
        return evaluate_bindings(
            dict(item for grant in grants for item in grant.bind.items()), context.run.context
        ), None
    except ValueError as error:
        grants = live_rules.read_grants(context.agents[:1], version.tool_id)
        return {}, make_grant_rule(grants[0], Gate.DENY, str(error)) if grants else make_no_grant_rule(version.name)


def _start_attempts(
    context: CallContext, calls: Sequence[ToolCall], just_answered: Collection[str]
) -> Send | Wait | None:
    """Evaluate the new calls. Then begin their unsent companions, or the calls themselves if there are none."""
    while True:
        for call in calls:
            companions.add_missing(context.run, call)
        # Every call of a step is evaluated before any is sent, and each is evaluated again when its turn comes.
        new = [call for call in calls if call.status == CallStatus.PENDING and call.gate is None]
        evaluated = {call.id: _apply_gate(context, call) for call in new}
        awaits_companions = companions.list_in_progress(calls)
        if not awaits_companions and (progress := _start_calls(context, calls, evaluated, just_answered)):
            return progress
        if not (unsent := companions.list_unsent(calls)):
            return None
        if (progress := _start_companions(context, unsent)) or companions.list_in_progress(calls):
            return progress
        # Every companion failed without being sent, so their calls can be evaluated now.
        just_answered = {*just_answered, *(companion.id for companion in unsent)}


def _apply_gate(context: CallContext, call: ToolCall, *, preview_again: bool = False) -> Verdict:
    """Get a call's verdict and act on it. The call stays `pending` to be sent, or to await a preview or a `Check`."""
    run, needs_preview = context.run, previews.is_needed(call)
    preview = call.find_companion(Purpose.BEFORE) if needs_preview and not preview_again else None
    awaits_preview = needs_preview and not (preview and preview.status == CallStatus.SUCCEEDED)
    verdict = verdicts.evaluate_call(context, call, awaits_preview=awaits_preview)
    if awaits_preview and previews.needs_approval_first(run, call, verdict):
        needs_preview, verdict = False, verdicts.evaluate_call(context, call)
    if call.may_have_earlier_effect and not verdict.effects.safe_to_retry:
        ledger.settle(call, CallStatus.FAILED, "The tool is no longer declared safe to repeat.")
    elif verdict.gate == Gate.DENY:
        advice = next(filter(None, (check.advise(call) for check in context.checks)), "Do not try it again.")
        _refuse(context, call, verdict, CallStatus.DENIED, "Denied, and not run.", advice)
    elif needs_preview and not preview and previews.is_always_stale(call):
        ledger.settle(call, CallStatus.FAILED, "Not run: each preview was out of date before the call was claimed.")
    elif needs_preview:
        preview = preview or companions.add(run, call, Purpose.BEFORE)
        if preview.status in IN_PROGRESS:
            return verdict
        previews.enforce(context, call, preview)
    if call.status != CallStatus.PENDING:
        return verdict
    if verdict.gate == Gate.PROPOSE:
        advice = "Nothing has changed. Do not try it again: continue, and say in your output what you proposed."
        _refuse(context, call, verdict, CallStatus.PROPOSED, "Recorded as a proposal, and not run.", advice)
    elif call.tool and any(check.start(run, call, call.tool) for check in context.checks):
        if not call.awaits_run_id:  # The check has its answer already, which may be a new rule.
            return _apply_gate(context, call)
    elif not verdict.is_satisfied_by(call.approved_gate, call.approved_votes):
        context.backend.approver.request_approval(context, call, verdict)
    return verdict


def _refuse(context: CallContext, call: ToolCall, verdict: Verdict, status: CallStatus, what: str, advice: str) -> None:
    context.backend.approver.supersede_approval(call, verdict.rule_as_json())
    ledger.settle(call, status, f"{what} {verdict.deciding_rule.reason} {advice}", rule=verdict.rule_as_json())


def _start_calls(
    context: CallContext, calls: Sequence[ToolCall], evaluated: dict[str, Verdict], just_answered: Collection[str]
) -> Send | Wait | None:
    """Begin the next attempts. Adjacent reads go together, and writes go one at a time in the caller's order."""
    run = context.run
    started: list[Attempt] = []
    for position, call in enumerate(calls):
        if call.status != CallStatus.PENDING or call.is_offered:
            continue
        if any(other.status == CallStatus.OUTCOME_UNKNOWN for other in calls) or not _is_due(call):
            break
        # A later write has gone ahead if this call was waiting for approval.
        ahead = [other for at, other in enumerate(calls) if other.is_with_tool and (at < position or other.writes)]
        if any(other.writes for other in ahead):
            break
        if any(check.is_pending(run, call) for check in context.checks):
            break
        preview = call.find_companion(Purpose.BEFORE) if previews.is_needed(call) else None
        try:
            if preview and not previews.is_fresh(call, preview, just_answered):
                verdict = _apply_gate(context, call, preview_again=True)
            else:
                verdict = evaluated.get(call.id) or _apply_gate(context, call)
        except LockTimeout:
            if started:
                break
            raise
        if call.status != CallStatus.PENDING:
            continue
        if (call.awaits_run_id and not call.attempts) or companions.list_unsent([call]):
            break  # A `Check` or a preview has just been started.
        assert call.tool
        paused, writes = context.backend.find_pause(run, call.tool), verdict.effects.writes
        if ahead and (paused or writes or len(started) == MAX_READS_AT_ONCE):
            break
        if paused:
            return Wait(WaitReason.PAUSE, paused=paused)
        if not (started or call.attempts) and run.seconds_left <= 0:
            return Wait(WaitReason.OUT_OF_TIME)
        if not writes and cache.answer_from_cache(context, call, verdict.grants[0]):
            continue
        if attempt := begin_attempt(context, call, call.tool, verdict):
            started.append(attempt)
            if writes:
                break
        elif call.status == CallStatus.PENDING and not call.is_offered:
            break  # The call is postponed, and no later call may overtake it.
    return Send(started) if started else None


def _start_companions(context: CallContext, unsent: Sequence[ToolCall]) -> Send | Wait | None:
    started: list[Attempt] = []
    for companion in (one for one in unsent if _is_due(one) and not one.is_offered):
        tool = hot_path.read(Tool, companion.version.tool_id)
        paused = context.backend.find_pause(context.run, tool)
        if tool.archived_at or tool.effects_of(companion.version).writes:
            ledger.settle(companion, CallStatus.FAILED, f"Not sent: {tool.name} is no longer a registered read.")
        elif paused and context.run.status == RunStatus.CANCELLED:
            ledger.settle(companion, CallStatus.CANCELLED, "Not sent during a pause.")
        elif paused and not started:
            return Wait(WaitReason.PAUSE, paused=paused)
        elif paused or len(started) == MAX_READS_AT_ONCE:
            break
        elif attempt := begin_attempt(context, companion, tool):
            started.append(attempt)
    return Send(started) if started else None


def _is_due(call: ToolCall) -> bool:
    if call.awaits_connection_id:
        return False
    if call.retry_at is None or call.retry_at <= database_now():
        return True
    return bool(call.awaits_run_id) and not Run.objects.filter(pk=call.awaits_run_id, status__in=ACTIVE).exists()


def _find_wait(calls: Sequence[ToolCall]) -> Wait | None:
    pending = [call for call in calls if call.status == CallStatus.PENDING]
    with_tool = [call for call in calls if any(one.is_with_tool for one in (call, *call.companions))]
    # A retry that is due but held up by another call goes on when that call's result arrives.
    retry_times = [call.retry_at for call in pending if call.retry_at and not (with_tool and _is_due(call))]
    if companion_times := [one.retry_at for one in companions.list_unsent(calls) if one.retry_at]:
        return Wait(WaitReason.RETRY, until=min(companion_times))
    if unknown := [call for call in calls if call.status == CallStatus.OUTCOME_UNKNOWN]:
        if companions.list_in_progress(unknown):  # A `reconcile` check may yet spare a person the work.
            return Wait(WaitReason.TOOL, unknown)
        return Wait(WaitReason.OUTCOME_UNKNOWN, unknown)
    if unconnected := list(filter(None, (call.find_connection_wait() for call in pending))):
        return Wait(WaitReason.CONNECTION, unconnected)
    if awaiting := [call for call in pending if call.awaits_run_id]:
        return Wait(WaitReason.OTHER_RUN, awaiting, until=min(retry_times, default=None))
    if retry_times:
        return Wait(WaitReason.RETRY, until=retry_times[0])
    if waiting := [call for call in calls if call.status == CallStatus.WAITING_FOR_APPROVAL]:
        return Wait(WaitReason.APPROVAL, waiting)
    return Wait(WaitReason.TOOL, with_tool) if with_tool else None
