"""Every call that the model makes is written down here, with what became of it. Hold the run's lock."""

import hashlib
import json
from datetime import timedelta
from typing import Any

from retinue.audit import services as audit
from retinue.core import jsontext
from retinue.core.actors import SYSTEM, Actor
from retinue.core.scope import database_now
from retinue.platform.llm.exchange import Block, Reply
from retinue.runs.models import ENDED, CallStatus, Run, Segment, ToolCall
from retinue.runs.prompt import ESCALATE, FINISH
from retinue.tools.arguments import check_arguments
from retinue.tools.executor import Delivery, Result
from retinue.tools.model_schemas import restore_keys
from retinue.tools.models import ToolVersion

MAX_ATTEMPTS = 3


def open_calls(run: Run, segment: Segment, reply: Reply, *, not_run_because: str | None = None) -> None:
    """Store every call of a reply. Those that cannot be sent are settled at once."""
    wanted = [segment.tool_versions.get(block["name"]) for block in reply.tool_uses]
    versions = ToolVersion.objects.in_bulk(filter(None, wanted))
    for block, version_id in zip(reply.tool_uses, wanted, strict=True):
        call, problem = _store(run, block, versions.get(version_id))
        problem = reply.unreadable.get(call.tool_use_id) or problem
        if not_run_because:
            settle(call, CallStatus.CANCELLED, not_run_because)
        elif not (call.tool_id or call.is_control):
            settle(call, CallStatus.DENIED, f"Not run: this agent has no tool named {call.tool_name}.")
        elif problem:
            settle(call, CallStatus.FAILED, f"Not run, because the arguments are not valid: {problem}")
        run.has_open_calls = True


def calls_of_last_step(run: Run) -> list[ToolCall]:
    return list(ToolCall.objects.filter(run=run, step=run.steps).select_related("tool_version").order_by("position"))


def fingerprint(tool_id: str | None, arguments: dict[str, Any]) -> str:
    def number(literal: str) -> float:  # So that 4000.0 is 4000.
        return int(value) if (value := float(literal)).is_integer() else value

    plain = json.loads(jsontext.encode(arguments), parse_float=number)
    return hashlib.sha256(jsontext.encode([tool_id, plain], sort_keys=True)).hexdigest()[:32]


def record(call: ToolCall, verb: str, data: dict[str, Any], *, actor: Actor = SYSTEM) -> None:
    if not call.is_control:
        about = {"tool_call": call.id, "tool": call.tool_id, "tool_name": call.tool_name}
        audit.record(f"tool_call.{verb}", {**about, **data}, actor=actor, run_id=call.run_id)


def save(call: ToolCall, **changes: Any) -> None:
    for name, value in changes.items():
        setattr(call, name, value)
    call.save(update_fields=changes)


def settle(
    call: ToolCall,
    status: CallStatus,
    note: str,
    *,
    actor: Actor = SYSTEM,
    result: Result | None = None,
    **data: Any,
) -> None:
    """Say what became of a call. `note` is for the model, and `data` for the record."""
    if call.in_doubt and status != CallStatus.SUCCEEDED:
        # Whatever stopped it now, an earlier attempt may have gone through.
        status, note = CallStatus.OUTCOME_UNKNOWN, f"It is not known whether this call took effect. {note}"
    body, http_status = (result.body, result.http_status) if result else (None, None)
    note = jsontext.clean_text(note)
    save(call, status=status, note=note, result=body, http_status=http_status, settled_at=database_now())
    if result:
        # The result is stored once, on the call. Its digest ties it to the record.
        data |= {
            "http_status": http_status,
            "result_sha256": body and hashlib.sha256(body.encode()).hexdigest(),
        }
    record(call, status.value, {"note": note or None, **data}, actor=actor)


def add_result(run: Run, call: ToolCall, attempt: int, result: Result) -> None:
    """A sender may always add the result of its own attempt, even once it has lost the run."""
    if call.status == CallStatus.EXECUTING and call.attempts == attempt:
        _conclude_attempt(run, call, result)
    elif call.status == CallStatus.OUTCOME_UNKNOWN and result.delivery == Delivery.SUCCEEDED:
        settle(call, CallStatus.SUCCEEDED, result.note, result=result, late=True)
    else:
        contradicts = call.resolved_by_id is not None and (
            (result.delivery == Delivery.SUCCEEDED) != (call.status == CallStatus.SUCCEEDED)
        )
        details = {
            "attempt": attempt,
            "delivery": result.delivery.name.lower(),
            "http_status": result.http_status,
        }
        conflict = contradicts and result.delivery != Delivery.UNCERTAIN
        record(call, "conflicted" if conflict else "answered_late", details)


def give_up_on_senders(run: Run) -> None:
    """The worker that committed these as `executing` is gone, and may or may not have sent them."""
    for call in ToolCall.objects.filter(run=run, step=run.steps, status=CallStatus.EXECUTING):
        _conclude_attempt(run, call, Result(Delivery.UNCERTAIN, "The worker that was sending it was lost."))


def _conclude_attempt(run: Run, call: ToolCall, result: Result) -> None:
    uncertain = result.delivery == Delivery.UNCERTAIN
    if uncertain and call.writes:
        save(call, in_doubt=True)
    may_retry = call.safe_to_repeat and call.attempts < MAX_ATTEMPTS and run.status not in ENDED
    if may_retry and (uncertain or (call.in_doubt and result.delivery == Delivery.NOT_SENT)):
        retry_at = database_now() + timedelta(seconds=2 ** (call.attempts - 1))
        save(call, status=CallStatus.PENDING, retry_at=retry_at)
        record(call, "postponed", {"note": result.note, "attempt": call.attempts, "retry_at": retry_at})
    else:
        status = CallStatus.SUCCEEDED if result.delivery == Delivery.SUCCEEDED else CallStatus.FAILED
        settle(call, status, result.note, result=result)


def _store(run: Run, block: Block, version: ToolVersion | None) -> tuple[ToolCall, str | None]:
    arguments, problem = block["input"], None
    if version:
        try:
            arguments = restore_keys(arguments, version.aliases)
            check_arguments(version, arguments)
        except ValueError as error:
            problem = str(error)
    tool_id = version.tool_id if version else None
    run.calls += 1
    call = ToolCall.objects.create(
        run=run,
        step=run.steps,
        position=run.calls,
        tool_use_id=block["id"],
        tool_name=version.name if version else jsontext.clean_text(block["name"])[:200],
        tool_id=tool_id,
        tool_version=version,
        is_control=block["name"] in (FINISH, ESCALATE),
        arguments=arguments,
        fingerprint=fingerprint(tool_id, arguments),
    )
    data = {"step": call.step, "tool_version": version and version.version, "arguments": arguments}
    record(call, "requested", data, actor=run.agent_actor)
    return call, problem
