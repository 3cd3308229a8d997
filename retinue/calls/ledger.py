"""The ledger: one `ToolCall` row for each call, and an audit event for each thing that happens to the call."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

from retinue.agents import cap_reservations
from retinue.audit import services as audit
from retinue.calls import hooks
from retinue.calls.context import CallContext
from retinue.core import hot_path, jsontext, pubsub
from retinue.core.actors import SYSTEM, Actor
from retinue.core.scope import database_now
from retinue.gate.rules import Gate, Rule
from retinue.runs import store
from retinue.runs.models import CallStatus, Purpose, Run, ToolCall
from retinue.runs.run_files import FileReference
from retinue.tools.dispatch import Result
from retinue.tools.models import ToolVersion
from retinue.workspace.models import Content

EXPIRY = "Not run: nobody decided in time, so the approval expired."


def add(run: Run, version: ToolVersion | None, arguments: dict[str, Any], *, actor: Actor, **fields: Any) -> ToolCall:
    """Add a `pending` call, by default to the run's latest step, and record `tool_call.requested`."""
    if version:
        fields |= {"tool_name": version.name, "tool_id": version.tool_id}
    run.call_count += 1
    fields = {"step": run.steps, "position": run.call_count, **fields}
    fields["fingerprint"] = compute_call_fingerprint(run, version, arguments, fields.get("sent_files", ()))
    call = store.add_call(hot_path.make_new(ToolCall, run=run, tool_version=version, arguments=arguments, **fields))
    call.companions = []
    data: dict[str, Any] = {"step": call.step, "tool_version": version and version.version, "arguments": arguments}
    data |= {name: value for name, value in (("files", call.sent_files), ("rationale", call.rationale)) if value}
    record_event(call, "requested", data, actor=actor)
    return call


def record_event(call: ToolCall, verb: str, data: dict[str, Any], *, actor: Actor = SYSTEM) -> None:
    """Write the audit row `tool_call.<verb>`. A companion's event is `preview.<verb>` or `reconcile.<verb>`."""
    if call.is_control:  # A call that only steers the run has no audit rows of its own.
        return
    kind, about = "tool_call", {"tool_call": call.id, "tool": call.tool_id, "tool_name": call.tool_name}
    if call.companion_of_id:
        kind = "reconcile" if call.purpose == Purpose.RECONCILE else "preview"
        about |= {"tool_call": call.companion_of_id, "companion": call.id, "purpose": call.purpose}
    audit.record(f"{kind}.{verb}", {**about, **data}, actor=actor, run_id=call.run_id)


def save(call: ToolCall, **changes: Any) -> None:
    if "status" in changes and call.deadline_at:  # A deadline belongs to one status.
        changes = {"deadline_at": None, **changes}
    if "status" in changes and call.awaits_connection_id:
        changes = {"awaits_connection_id": None, "connect_by": None, **changes}
    for name, value in changes.items():
        setattr(call, name, value)
    hot_path.update(call, changes)
    if "status" in changes and (call.is_remembered or call.purpose == Purpose.RECONCILE):
        pubsub.wake_after_commit(call.companion_of_id or call.id)  # An outside agent may be waiting for the call.


def settle(
    call: ToolCall, status: CallStatus, note: str, *, actor: Actor = SYSTEM, result: Result | None = None, **data: Any
) -> None:
    """Give a call its final status, or `outcome_unknown`. `note` is for the agent, and `data` is for the event."""
    if call.has_uncertain_attempt and status != CallStatus.SUCCEEDED:
        # Whatever has stopped the call now, an earlier attempt may have gone through.
        status, note = CallStatus.OUTCOME_UNKNOWN, f"It is not known whether this call took effect. {note}"
    elif call.may_have_executed and status != CallStatus.SUCCEEDED:
        note = f"{note} The call may still have taken effect, so check before you repeat it."
    body, http_status = (result.body, result.http_status) if result else (None, None)
    note = jsontext.clean_text(note)
    save(call, status=status, note=note, result=body, http_status=http_status, settled_at=database_now())
    if (headers := dict(result.headers) if result else {}) or call.response_headers:
        save(call, response_headers=headers)
        data["response_headers"] = headers
    if call.tool_id and not call.companion_of_id and status != CallStatus.OUTCOME_UNKNOWN:
        (cap_reservations.spend if call.may_have_happened else cap_reservations.release)(call.id)
    if call.may_have_executed and status != CallStatus.SUCCEEDED:
        data["may_have_executed"] = True
    if result:  # The result is stored once, on the call. Its digest ties it to the event.
        data |= {"http_status": http_status, "result_sha256": compute_result_digest(body)}
        data |= {"result_files": call.result_files} if call.result_files else {}
    record_event(call, status.value, {"note": note or None, **data}, actor=actor)
    if call.approval_id and status not in (CallStatus.SUCCEEDED, CallStatus.OUTCOME_UNKNOWN):
        hooks.report_not_done(call, actor)


def succeed(context: CallContext, call: ToolCall, note: str, **details: Any) -> None:
    settle(call, CallStatus.SUCCEEDED, note, **details)
    context.caller.on_call_succeeded(call)


def deny(call: ToolCall, rule: Rule) -> None:
    """Settle a call as denied by one rule that is not part of a verdict."""
    deciding = {"grant": (call.rule or {}).get("grant"), **rule.as_json()}
    save(call, gate=Gate.DENY, rule=deciding, rules=[*call.rules, rule.as_json()])
    settle(call, CallStatus.DENIED, f"Denied, and not run. {rule.reason}", rule=deciding)


def reject(call: ToolCall, reason: str | None, actor: Actor = SYSTEM) -> None:
    note = "A person rejected this call, so it was not run. Do not repeat it."
    note += f" Their reason: {reason}" if reason and reason.strip() else ""
    settle(call, CallStatus.REJECTED, note, actor=actor)


def reject_arguments(call: ToolCall, problem: str) -> None:
    settle(call, CallStatus.FAILED, f"Not run, because the arguments are not valid: {problem}")


def compute_fingerprint(tool_id: str | None, arguments: dict[str, Any], files: Sequence[FileReference] = ()) -> str:
    def parse_number(literal: str) -> float:  # So that 4000.0 equals 4000.
        return int(value) if (value := float(literal)).is_integer() else value

    normalized = json.loads(jsontext.encode(arguments), parse_float=parse_number)
    parts = [tool_id, normalized, *(file["sha256"] for file in files)]
    return jsontext.compute_digest(parts)[:32]


def compute_call_fingerprint(
    run: Run, version: ToolVersion | None, arguments: dict[str, Any], files: Sequence[FileReference] = ()
) -> str:
    """Return a digest that identical calls share. For a write, an absent, null or default argument is all the same."""
    if version and version.effects.writes:
        declared = version.input_schema.get("properties") or {}
        defaults = {name: part.get("default") for name, part in declared.items() if isinstance(part, dict)}
        arguments = {name: value for name, value in arguments.items() if value not in (None, defaults.get(name))}
    fingerprint = compute_fingerprint(version.tool_id if version else None, arguments, files)
    # The same request in another user's account is another call, for the cache and for every rule about repeats.
    return jsontext.compute_digest([fingerprint, run.user])[:32] if version and version.acts_as_user else fingerprint


def compute_result_digest(body: str | None) -> str | None:
    return body and hashlib.sha256(body.encode()).hexdigest()


def find_whole_result(call: ToolCall) -> Content | None:
    """Return the file with the whole text of a long result, of which `call.result` has only the start."""
    whole = [one["content_id"] for one in call.result_files if one.get("is_whole_text")]
    return Content.objects.get(pk=whole[0]) if whole else None
