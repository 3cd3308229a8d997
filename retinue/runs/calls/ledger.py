"""Every call is written down here, with what became of it."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import IntegerField

from retinue.agents import cap_totals
from retinue.agents.rules import Gate, Rule
from retinue.audit import services as audit
from retinue.core import jsontext
from retinue.core.actors import SYSTEM, Actor
from retinue.core.compiled import Compiled
from retinue.core.fields import IdField
from retinue.core.scope import database_now
from retinue.runs.locking import locked_run
from retinue.runs.models import CallStatus, Purpose, Run, ToolCall
from retinue.tools.dispatch import Result
from retinue.tools.models import ToolVersion
from retinue.workspace.models import Content

EXPIRY = "Not run: nobody decided on it in time, so it expired."

_OF_A_STEP = Compiled(
    lambda run, step: ToolCall.objects.filter(run=run, step=step).select_related("tool_version").order_by("position"),
    IdField("run"),
    IntegerField(),
)


def rejection_with(reason: str | None) -> str:
    told = "A person rejected this call, so it was not run. Do not repeat it."
    return f"{told} Their reason: {reason}" if reason and reason.strip() else told


def add(run: Run, version: ToolVersion | None, arguments: dict[str, Any], *, actor: Actor, **fields: Any) -> ToolCall:
    if version:
        fields |= {"tool_name": version.name, "tool_id": version.tool_id}
    run.calls += 1
    call = ToolCall.objects.create(
        run=run,
        step=run.steps,
        position=run.calls,
        tool_version=version,
        arguments=arguments,
        fingerprint=fingerprint_of_call(version, arguments, fields.get("sent_files", ())),
        **fields,
    )
    data = {"step": call.step, "tool_version": version and version.version, "arguments": arguments}
    record(call, "requested", data | ({"files": call.sent_files} if call.sent_files else {}), actor=actor)
    return call


def calls_of_last_step(run: Run) -> list[ToolCall]:
    """In order, each with its `companions`."""
    calls: dict[str, ToolCall] = {}
    for row in _OF_A_STEP(run.id, run.steps):
        if row.companion_of_id:
            row.companion_of = calls[row.companion_of_id]
            row.companion_of.companions.append(row)
        else:
            calls[row.id], row.companions = row, []
    return list(calls.values())


def fingerprint(tool_id: str | None, arguments: dict[str, Any], files: Sequence[Mapping[str, Any]] = ()) -> str:
    def number(literal: str) -> float:  # So that 4000.0 is 4000.
        return int(value) if (value := float(literal)).is_integer() else value

    plain = json.loads(jsontext.encode(arguments), parse_float=number)
    return hashlib.sha256(
        jsontext.encode([tool_id, plain, *(one["sha256"] for one in files)], sort_keys=True)
    ).hexdigest()[:32]


def fingerprint_of_call(
    version: ToolVersion | None, arguments: dict[str, Any], files: Sequence[Mapping[str, Any]] = ()
) -> str:
    """A write is the same write whether an argument is left out, null, or given its default."""
    if version and version.effects.writes:
        declared = version.input_schema.get("properties") or {}
        defaults = {name: part.get("default") for name, part in declared.items() if isinstance(part, dict)}
        arguments = {name: value for name, value in arguments.items() if value not in (None, defaults.get(name))}
    return fingerprint(version.tool_id if version else None, arguments, files)


def digest_of_result(body: str | None) -> str | None:
    return body and hashlib.sha256(body.encode()).hexdigest()


def whole_result_of(call: ToolCall) -> Content | None:
    """If `result` is only its start."""
    whole = [one["content_id"] for one in call.result_files if one.get("is_whole_text")]
    return Content.objects.get(pk=whole[0]) if whole else None


def record(call: ToolCall, verb: str, data: dict[str, Any], *, actor: Actor = SYSTEM) -> None:
    if call.is_control:
        return
    thing, about = "tool_call", {"tool_call": call.id, "tool": call.tool_id, "tool_name": call.tool_name}
    if call.companion_of_id:
        thing = "reconcile" if call.purpose == Purpose.RECONCILE else "preview"
        about |= {"tool_call": call.companion_of_id, "companion": call.id, "purpose": call.purpose}
    audit.record(f"{thing}.{verb}", {**about, **data}, actor=actor, run_id=call.run_id)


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
    elif call.may_have_executed and status != CallStatus.SUCCEEDED:
        note = f"{note} The call may have taken effect all the same, so check before you repeat it."
    body, http_status = (result.body, result.http_status) if result else (None, None)
    note = jsontext.clean_text(note)
    save(call, status=status, note=note, result=body, http_status=http_status, settled_at=database_now())
    if call.tool_id and not call.companion_of_id and status != CallStatus.OUTCOME_UNKNOWN:
        (cap_totals.spend_shares if call.may_have_happened else cap_totals.release_shares)(call.id)
    if call.may_have_executed and status != CallStatus.SUCCEEDED:
        data["may_have_executed"] = True
    if result:
        # The result is stored once, on the call. Its digest ties it to the record.
        data |= {
            "http_status": http_status,
            "result_sha256": digest_of_result(body),
            **({"result_files": call.result_files} if call.result_files else {}),
        }
    record(call, status.value, {"note": note or None, **data}, actor=actor)
    if call.undoes and status == CallStatus.SUCCEEDED:
        _note_undone(call.undoes, call)


def deny(call: ToolCall, rule: Rule) -> None:
    """For a denial that does not come out of a verdict."""
    decided = {"grant": (call.rule or {}).get("grant"), **rule.as_json()}
    save(call, gate=Gate.DENY, rule=decided, rules=[*call.rules, rule.as_json()])
    settle(call, CallStatus.DENIED, f"Denied, and not run. {rule.reason}", rule=decided)


def _note_undone(original: ToolCall, undoing: ToolCall) -> None:
    with locked_run(original.run_id) as run:
        record(original, "undone", {"undone_by": undoing.id, "undo_run": undoing.run_id})
        run.tell(f"A person has undone your call {original.tool_use_id} to {original.tool_name}.")
