"""A real run as a case: what it was asked, what its tools and its people said, and what it then did."""

from typing import Any

from django.db.models import Q

from retinue.approvals.models import Approval, Decision
from retinue.core.errors import Conflict
from retinue.core.jsontext import as_value
from retinue.runs import family
from retinue.runs.calls import ledger
from retinue.runs.calls.sending import keeps_to_own_files
from retinue.runs.models import ACTIVE, CallStatus, Run, RunStatus, ToolCall
from retinue.workspace import contents, formats
from retinue.workspace.models import Content


def case_from(run: Run) -> dict[str, Any]:
    if run.erased_at or run.undoes_id or run.follows_id:
        raise Conflict("cannot_capture", "An erased run, an undo, a fork or a thread's later run does not stand alone.")
    if run.status in ACTIVE:
        raise Conflict("cannot_capture", "This run is still going. Capture it once it has stopped.")
    calls = ToolCall.objects.filter(run__in=family.with_descendants(run), tool__isnull=False)
    if calls.filter(status=CallStatus.WAITING_FOR_APPROVAL).exists():
        raise Conflict("cannot_capture", "A call of this run waits for approval. Capture it once that is decided.")
    calls = calls.select_related("tool_version", "run").order_by("id")
    asked = [call for call in calls if not (call.companion_of_id or call.run.role)]
    return {
        "input": run.input,
        "context": run.context,
        "files": {one["path"].rpartition("/")[2]: _text_of(one) for one in run.files},
        "tool_results": [_result_of(call) for call in calls if _is_worth_recording(call)],
        "decisions": [_decision_on(call) for call in asked if call.approval_id],
        "answers": list(run.messages.order_by("id").values_list("input", flat=True)),
        "expect": {
            **({"outcome": run.outcome} if run.status == RunStatus.COMPLETED else {}),
            **({"status": run.status} if run.status in (RunStatus.NEEDS_HUMAN, RunStatus.WAITING_FOR_INPUT) else {}),
            "calls": [_about(call) for call in asked if _was_a_real_write(call)],
            "approvals": [call.tool_name for call in asked if call.approval_id],
        },
        "from_run_id": run.id,
    }


def _was_a_real_write(call: ToolCall) -> bool:
    is_builtin = call.tool_version and call.tool_version.builtin
    return call.writes and call.status == CallStatus.SUCCEEDED and not is_builtin


def _is_worth_recording(call: ToolCall) -> bool:
    # A list or a search may have found shared files, which a trial does not have.
    is_finding = call.tool_name in ("retinue_files_list", "retinue_files_search")
    return bool(call.attempts or call.cached_from_id) and (is_finding or not keeps_to_own_files(call))


def _about(call: ToolCall) -> dict[str, Any]:
    arguments = call.arguments if call.original_arguments is None else call.original_arguments
    # A companion may have been given its call's id, which is another one each time.
    kept = {
        name: value for name, value in arguments.items() if not (call.companion_of_id and value == call.companion_of_id)
    }
    return {"tool": call.tool_name, "arguments": kept}


def _result_of(call: ToolCall) -> dict[str, Any]:
    if call.status != CallStatus.SUCCEEDED and not call.http_status:
        is_unanswered = call.status == CallStatus.OUTCOME_UNKNOWN or call.resolved_by_id
        if not (call.tool_version and call.tool_version.builtin):
            return _about(call) | {"fault": "timeout" if is_unanswered else "down"}
        return _about(call) | {"http_status": 400, "result": call.note}
    whole = ledger.whole_result_of(call)
    has_failed = call.status == CallStatus.FAILED and (call.http_status or 0) < 300  # With a 200 that said so.
    status = 400 if has_failed else 200 if call.status == CallStatus.SUCCEEDED else call.http_status
    return _about(call) | {
        "http_status": status,
        "result": as_value(contents.read(whole).decode() if whole else call.result),
    }


def _decision_on(call: ToolCall) -> dict[str, Any]:
    if call.status == CallStatus.REJECTED:
        said = Decision.objects.filter(
            Q(approval__in=Approval.objects.filter(tool_call=call)), decision=Decision.REJECT
        )
        return _about(call) | {"decision": "reject", "reason": said.values_list("reason", flat=True).first() or ""}
    return _about(call) | {"decision": "expire" if call.approved_gate == "allow" else "approve"}


def _text_of(reference: dict[str, Any]) -> str:
    if not (content := Content.objects.get(pk=reference["content_id"])).encoding:
        raise Conflict("cannot_capture", f"A case holds only text files, and {reference['path']} is none.")
    return formats.text_of(content, contents.read(content))
