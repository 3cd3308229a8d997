"""Turns a real run into an eval case: its request, its tools' results, people's decisions, and what the run did."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from retinue.approvals.models import Decision
from retinue.audit import services as audit
from retinue.calls import ledger
from retinue.core.errors import Conflict
from retinue.core.jsontext import as_value
from retinue.engine.lifecycle import OUTCOME_UNKNOWN
from retinue.evals.checks import BREAKDOWNS
from retinue.evals.scripted_backend import uses_only_own_files
from retinue.runs import run_tree
from retinue.runs.models import ACTIVE, CallStatus, Run, RunKind, RunStatus, ToolCall
from retinue.workspace import contents, formats
from retinue.workspace.models import Content

_STOPS = ("run.needs_human", "run.failed")
_REPLAYED_EVENTS = ("run.waiting_for_input", "message.received", "question.expired", "run.resumed", *_STOPS)


@dataclass
class _Replay:
    """The part of a run that a trial repeats, which ends at the run's first stop or unanswered question."""

    ending: dict[str, Any] = field(default_factory=dict)
    ends_at: datetime | None = None
    answers: list[str] = field(default_factory=list)
    other_messages: list[str] = field(default_factory=list)


def capture_case(run: Run) -> dict[str, Any]:
    if run.erased_at or run.undoes_id or run.follows_id:
        raise Conflict("cannot_capture", "An erased run, an undo, a fork or a thread's later run cannot be captured.")
    if run.kind == RunKind.EXTERNAL:
        raise Conflict("cannot_capture", "A session cannot be captured, because its agent runs outside Retinue.")
    if run.status in ACTIVE:
        raise Conflict("cannot_capture", "This run is still in progress. Capture it once it has stopped.")
    replay = _find_replay(run)
    calls = ToolCall.objects.filter(run__in=run_tree.find_subtree(run), tool__isnull=False)
    calls = calls.filter(created_at__lte=replay.ends_at) if replay.ends_at else calls
    if calls.filter(status=CallStatus.WAITING_FOR_APPROVAL).exists():
        raise Conflict("cannot_capture", "A call of this run waits for approval. Capture it once that is decided.")
    calls = calls.select_related("tool_version", "run__loop").order_by("id")
    asked = [call for call in calls if not (call.companion_of_id or call.run.loop.role)]
    writes = [_as_pattern(call) for call in asked if _was_a_real_write(call)]
    return {
        # A trial cannot be interrupted, so messages that the run did not ask for become part of the input.
        "input": "\n\n".join([run.input, *replay.other_messages]),
        "context": run.context,
        "files": {one["path"].rpartition("/")[2]: _read_text(one) for one in run.loop.files},
        "tool_results": [_capture_result(call) for call in calls if _is_worth_recording(call)],
        "decisions": [_capture_decision(call) for call in asked if call.approval_id],
        "answers": replay.answers,
        "expect": {
            **replay.ending,
            **({"calls": writes} if writes else {}),
            "approvals": [call.tool_name for call in asked if call.approval_id],
        },
        "from_run_id": run.id,
    }


def _find_replay(run: Run) -> _Replay:
    replay, is_asking = _Replay(), False
    events: list[Any] = list(audit.query_events().filter(run_id=run.id, type__in=_REPLAYED_EVENTS).order_by("sequence"))
    for index, event in enumerate(events):
        if event.type == "message.received":
            (replay.answers if is_asking else replay.other_messages).append(event.data["input"])
        elif event.type == "question.expired":
            replay.ending, replay.ends_at = {"status": RunStatus.WAITING_FOR_INPUT.value}, event.created_at
            return replay
        elif event.type in _STOPS and _would_stop_again(run, event.data["stop_reason"], events[index:]):
            replay.ending = {"status": event.type.removeprefix("run."), "stop_reason": event.data["stop_reason"]}
            replay.ends_at = event.created_at
            return replay
        is_asking = event.type == "run.waiting_for_input"
    if is_asking:
        replay.ending = {"status": RunStatus.WAITING_FOR_INPUT.value}
    elif run.status == RunStatus.COMPLETED:
        replay.ending = {"outcome": run.outcome}
    return replay


def _would_stop_again(run: Run, reason: str, later: list[Any]) -> bool:
    """Say whether a trial would stop too. It meets no outage, no limit lowered for the run, and has newer grants."""
    if reason == OUTCOME_UNKNOWN:  # A late answer may have settled the call.
        return any(map(_got_no_answer, ToolCall.objects.filter(run=run).only("status", "resolved_by_id")))
    resumed: Any = next((event.data for event in later if event.type == "run.resumed"), {})
    return not (reason in BREAKDOWNS or reason in run.lowered_limits or "granted" in resumed)


def _got_no_answer(call: ToolCall) -> bool:
    return call.status == CallStatus.OUTCOME_UNKNOWN or bool(call.resolved_by_id)


def _was_a_real_write(call: ToolCall) -> bool:
    is_builtin = call.tool_version and call.tool_version.builtin
    return call.writes and call.status == CallStatus.SUCCEEDED and not is_builtin


def _is_worth_recording(call: ToolCall) -> bool:
    # A list or a search may have found shared files, which a trial does not have.
    is_finding = call.tool_name in ("retinue_files_list", "retinue_files_search")
    return bool(call.attempts or call.cached_from_id) and (is_finding or not uses_only_own_files(call))


def _as_pattern(call: ToolCall) -> dict[str, Any]:
    arguments = call.arguments if call.original_arguments is None else call.original_arguments
    # A companion may have been given its call's id, which differs in every trial.
    if call.companion_of_id:
        arguments = {name: value for name, value in arguments.items() if value != call.companion_of_id}
    return {"tool": call.tool_name, "arguments": arguments}


def _capture_result(call: ToolCall) -> dict[str, Any]:
    if _got_no_answer(call):
        return _as_pattern(call) | {"fault": "timeout"}
    if call.status != CallStatus.SUCCEEDED and not call.http_status:
        if not (call.tool_version and call.tool_version.builtin):
            return _as_pattern(call) | {"fault": "down"}
        return _as_pattern(call) | {"http_status": 400, "result": call.note}
    whole = ledger.find_whole_result(call)
    has_failed = call.status == CallStatus.FAILED and (call.http_status or 0) < 300  # A 2xx body reported the failure.
    status = 400 if has_failed else 200 if call.status == CallStatus.SUCCEEDED else call.http_status
    result = as_value(contents.read(whole).decode() if whole else call.result)
    headers = {"response_headers": call.response_headers} if call.response_headers else {}
    return _as_pattern(call) | {"http_status": status, "result": result} | headers


def _capture_decision(call: ToolCall) -> dict[str, Any]:
    if call.status == CallStatus.REJECTED:
        rejections = Decision.objects.filter(approval__tool_call=call, decision=Decision.REJECT)
        reason = rejections.values_list("reason", flat=True).first() or ""
        return _as_pattern(call) | {"decision": "reject", "reason": reason}
    return _as_pattern(call) | {"decision": "expire" if call.approved_gate == "allow" else "approve"}


def _read_text(reference: dict[str, Any]) -> str:
    if not (content := Content.objects.get(pk=reference["content_id"])).encoding:
        raise Conflict("cannot_capture", f"A case holds only text files, and {reference['path']} is not text.")
    return formats.decode_text(content, contents.read(content))
