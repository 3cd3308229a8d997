"""In a trial of an eval case, a script stands in for every tool and every person. Hold the run's lock."""

from dataclasses import replace
from typing import Any

from retinue.agents.rules import Verdict
from retinue.audit import services as audit
from retinue.core import jsontext
from retinue.core.errors import Conflict
from retinue.core.scope import database_now
from retinue.runs.calls import ledger
from retinue.runs.models import CallStatus, Message, Run, ToolCall
from retinue.tools.dispatch import Delivery, Result, result_of_status

FAULTS = {
    "timeout": Result(Delivery.UNCERTAIN, "There was no answer: it timed out.", found_it_down=True),
    "down": Result(Delivery.NOT_SENT, "Could not connect: the connection was refused.", found_it_down=True),
}
DECISIONS = ("approve", "reject", "expire")


def refuse(run: Run) -> None:
    if run.eval_run_id:
        raise Conflict("trial", "This run is a trial of an eval case, which only its script steers.")


def fits(wanted: Any, given: Any) -> bool:
    """An object has to have what is named, and may have more. A list has to match item by item."""
    if isinstance(wanted, dict):
        return isinstance(given, dict) and all(
            name in given and fits(value, given[name]) for name, value in wanted.items()
        )
    if isinstance(wanted, list):
        return isinstance(given, list) and len(wanted) == len(given) and all(map(fits, wanted, given))
    return bool(wanted == given) and isinstance(wanted, bool) == isinstance(given, bool)


def is_about(entry: dict[str, Any], call: ToolCall) -> bool:
    return entry.get("tool", call.tool_name) == call.tool_name and fits(entry.get("arguments", {}), call.arguments)


def stated_result(run: Run, call: ToolCall) -> Result | None:
    if (entry := _next_entry(run, "tool_results", call)) is None:
        return None
    if entry.get("fault"):
        return FAULTS[entry["fault"]]
    status, value = entry.get("http_status", 200), entry.get("result")
    body = value if value is None or isinstance(value, str) else jsontext.dumps(value)
    return replace(result_of_status(status), body=body)


def diverge(call: ToolCall) -> None:
    ledger.save(call, diverged=True)
    ledger.settle(call, CallStatus.FAILED, "Not sent: the tool cannot be reached.", diverged=True)


def decide(run: Run, call: ToolCall, verdict: Verdict) -> None:
    """What the script does not name is approved."""
    entry = _next_entry(run, "decisions", call) or {"decision": "approve"}
    ledger.record(call, "decided_by_script", {"gate": verdict.gate, "decision": entry["decision"]})
    if entry["decision"] == "approve":
        votes = {one["group"]: max(other["count"] for other in verdict.reviewers) for one in verdict.reviewers}
        ledger.save(call, approved_gate=verdict.gate, approved_votes=votes)
    elif entry["decision"] == "reject":
        ledger.settle(call, CallStatus.REJECTED, ledger.rejection_with(entry.get("reason")))
    else:
        ledger.settle(call, CallStatus.EXPIRED, ledger.EXPIRY)


def answer(run: Run, question: str) -> bool:
    """False if the script has no answer left."""
    asked = run.script_used.get("answers", 0)
    run.script_used = run.script_used | {"answers": asked + 1}
    audit.record("question.asked_of_script", {"question": question}, actor=run.agent_actor, run_id=run.id)
    for text in run.script["answers"][asked : asked + 1]:
        Message.objects.create(run=run, author_id=run.started_by_id, input=text, created_at=database_now())
        run.has_messages = True
        return True
    return False


def _next_entry(run: Run, kind: str, call: ToolCall) -> dict[str, Any] | None:
    """Those that fit are used in turn, and the last of them from then on."""
    fitting = [(f"{kind} {place}", entry) for place, entry in enumerate(run.script[kind]) if is_about(entry, call)]
    if not fitting:
        return None
    key, entry = next((pair for pair in fitting if pair[0] not in run.script_used), fitting[-1])
    run.script_used = run.script_used | {key: 1}
    return dict(entry)
