"""Takes a step's calls through the gate, and starts those that may go next."""

from collections.abc import Collection, Sequence

from retinue.agents.rules import Gate, Verdict
from retinue.core.locks import Busy
from retinue.core.scope import database_now
from retinue.runs import budgets, hooks, pausing, trials, window
from retinue.runs.calls import cache, companions, ledger, previews, sending
from retinue.runs.calls.sending import Attempt
from retinue.runs.calls.verdicts import verdict_for
from retinue.runs.models import ACTIVE, CallStatus, Purpose, Run, RunStatus, ToolCall
from retinue.runs.roles import verifying
from retinue.tools.models import Tool

MAX_READS_AT_ONCE = 8


def next_attempts(run: Run, calls: Sequence[ToolCall], just_answered: Collection[str]) -> list[Attempt]:
    """With none, the run may have been paused or stopped. Only a preview in `just_answered` is fresh.

    Raises Busy, before any attempt is started, if a call has to wait its turn at a cap.
    """
    while True:
        for call in calls:
            if purpose := companions.follow_up_of(call):
                companions.add(run, call, purpose)
        # Every call of a turn is judged before any is sent, and each again when its turn comes.
        pending = [call for call in calls if call.status == CallStatus.PENDING and not call.is_control]
        judged = {call.id: _judge(run, call) for call in pending if call.gate is None}
        if not companions.unsent(calls) and (attempts := _start_calls(run, calls, judged, just_answered)):
            return attempts
        unsent = companions.unsent(calls)
        if run.status not in (RunStatus.RUNNING, RunStatus.CANCELLED) or not unsent:
            return []
        if (attempts := _start_companions(run, unsent)) or companions.unsent(calls):
            return attempts
        # Every companion failed without being sent, so their calls can be judged now.
        just_answered = {*just_answered, *(companion.id for companion in unsent)}


def _start_calls(
    run: Run, calls: Sequence[ToolCall], judged: dict[str, Verdict], just_answered: Collection[str]
) -> list[Attempt]:
    """Reads that stand together go together. Writes go one at a time, in the model's order."""
    attempts: list[Attempt] = []
    room, tokens = window.characters_for_each(run, len(calls)), window.tokens_for_each(run, len(calls))
    for call in calls:
        if call.status != CallStatus.PENDING or call.is_control:
            continue
        if any(other.status == CallStatus.OUTCOME_UNKNOWN for other in calls) or not _is_due(call):
            break
        if verifying.take_answer_or_wait(run, call):
            break
        preview = call.companion(Purpose.BEFORE) if previews.is_needed(call) else None
        try:
            if preview and preview.id not in just_answered:
                verdict = _judge(run, call, preview_again=True)
            else:
                verdict = judged.get(call.id) or _judge(run, call)
        except Busy:
            if attempts:
                break
            raise
        if call.status != CallStatus.PENDING:
            continue
        if call.awaits_run_id and not call.attempts:  # Its verifier has just been started.
            break
        assert verdict.tool
        assert verdict.grant
        holder, writes = pausing.holder_of(run, verdict.tool), verdict.effects.writes
        if companions.unsent([call]) or (attempts and (holder or writes or len(attempts) == MAX_READS_AT_ONCE)):
            break
        if holder:
            pausing.hold(run, holder)
            break
        if not (attempts or call.attempts) and budgets.stop_if_out_of_time(run):
            break
        if not (writes or run.eval_run_id) and cache.answer(run, call, verdict.grant, max_characters=room):
            continue
        why = {"gate": verdict.gate, "rule": verdict.as_json(), "approval": call.approval_id}
        if attempt := sending.start(
            run,
            call,
            verdict.tool,
            [verdict.grant, *verdict.lent_grants],
            max_characters=room,
            max_tokens=tokens,
            **why,
        ):
            attempts.append(attempt)
            if writes:
                break
        elif call.status == CallStatus.PENDING:  # It is postponed, and no later call may overtake it.
            break
    return attempts


def _start_companions(run: Run, unsent: Sequence[ToolCall]) -> list[Attempt]:
    attempts: list[Attempt] = []
    for companion in filter(_is_due, unsent):
        assert companion.tool_version
        tool = Tool.objects.get(pk=companion.tool_version.tool_id)
        holder = pausing.holder_of(run, tool)
        if tool.archived_at or tool.effects_of(companion.tool_version).writes:
            ledger.settle(companion, CallStatus.FAILED, f"Not sent: {tool.name} is no longer a registered read.")
        elif holder and run.status == RunStatus.CANCELLED:
            ledger.settle(companion, CallStatus.CANCELLED, "Not sent during a pause.")
        elif holder or len(attempts) == MAX_READS_AT_ONCE:
            if holder and not attempts:
                pausing.hold(run, holder)
            break
        elif attempt := sending.start(run, companion, tool):
            attempts.append(attempt)
    return attempts


def _judge(run: Run, call: ToolCall, *, preview_again: bool = False) -> Verdict:
    """Leaves the call `pending` only if it may be sent, or if its preview has to go first."""
    needs_preview = previews.is_needed(call)
    preview = call.companion(Purpose.BEFORE) if needs_preview and not preview_again else None
    awaits_preview = needs_preview and not (preview and preview.status == CallStatus.SUCCEEDED)
    verdict = verdict_for(run, call, awaits_preview=awaits_preview)
    if (call.in_doubt or call.may_have_executed) and not verdict.effects.safe_to_repeat:
        ledger.settle(call, CallStatus.FAILED, "The tool is no longer declared safe to repeat.")
    elif verdict.gate == Gate.DENY:
        _refuse(call, verdict, CallStatus.DENIED, "Denied, and not run.", _advice_on(call))
    elif needs_preview:
        preview = preview or companions.add(run, call, Purpose.BEFORE)
        if preview.status == CallStatus.PENDING:
            return verdict
        previews.enforce(run, call, preview)
    if call.status != CallStatus.PENDING:
        return verdict
    if verdict.gate == Gate.PROPOSE:
        advice = "Nothing has changed. Do not try it again: go on, and say in your output what you proposed."
        _refuse(call, verdict, CallStatus.PROPOSED, "Recorded as a proposal, and not run.", advice)
    elif verdict.tool and verifying.is_needed(call, verdict.tool):
        verifying.begin(run, call, verdict.tool)
        if not call.awaits_run_id:  # It could not be started, which is a rule too.
            return _judge(run, call)
    elif not verdict.is_answered_by(call.approved_gate, call.approved_votes):
        (trials.decide if run.eval_run_id else hooks.request_approval)(run, call, verdict)
    return verdict


def _advice_on(call: ToolCall) -> str:
    if call.rule["kind"] == "no_contract":
        return "Make it once that is done."
    return verifying.advice_on(call) or "Do not try it again."


def _refuse(call: ToolCall, verdict: Verdict, status: CallStatus, finding: str, advice: str) -> None:
    hooks.supersede_approval(call, verdict.as_json())
    ledger.settle(call, status, f"{finding} {verdict.deciding.reason} {advice}", rule=verdict.as_json())


def _is_due(call: ToolCall) -> bool:
    if call.retry_at is None or call.retry_at <= database_now():
        return True
    return bool(call.awaits_run_id) and not Run.objects.filter(pk=call.awaits_run_id, status__in=ACTIVE).exists()
