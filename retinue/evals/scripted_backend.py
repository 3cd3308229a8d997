"""The backend of a trial. The eval case's script answers in place of every tool and every person."""

from dataclasses import dataclass, replace
from typing import Any

from retinue.agents.models import Builtin
from retinue.builtins import catalog
from retinue.builtins.transport import BuiltinTransport
from retinue.calls import ledger
from retinue.calls.context import Backend, CallContext
from retinue.calls.transports import Attempt, Outcome, Transport
from retinue.core import jsontext
from retinue.core.actors import Actor
from retinue.core.models import Pausable
from retinue.core.scope import database_now
from retinue.engine import lifecycle
from retinue.gate.rules import Verdict
from retinue.runs.models import CallStatus, Message, Run, RunStatus, ToolCall
from retinue.tools import executor
from retinue.tools.auth import Login
from retinue.tools.dispatch import Delivery, Result, classify_status
from retinue.tools.models import Tool
from retinue.workspace import paths
from retinue.workspace.models import RUN_WORKSPACE

FAULTS = {
    "timeout": Result(Delivery.UNCERTAIN, "There was no answer: it timed out.", is_tool_down=True),
    "down": Result(Delivery.NOT_SENT, "Could not connect: the connection was refused.", is_tool_down=True),
}
DECISIONS = ("approve", "reject", "expire")


@dataclass(frozen=True)
class ScriptedTransport(Transport):
    result: Result

    def send(self, attempt: Attempt) -> Outcome:
        return Outcome(executor.filter_result(self.result, attempt.dispatch))


class ScriptedApprover:
    def request_approval(self, context: CallContext, call: ToolCall, verdict: Verdict) -> None:
        """Decide at once. A call that the script does not name is approved."""
        entry = _take_entry(context.run, "decisions", call) or {"decision": "approve"}
        ledger.record_event(call, "decided_by_script", {"gate": verdict.gate, "decision": entry["decision"]})
        if entry["decision"] == "approve":
            votes = {one["group"]: max(other["count"] for other in verdict.reviewers) for one in verdict.reviewers}
            ledger.save(call, approved_gate=verdict.gate, approved_votes=votes)
        elif entry["decision"] == "reject":
            ledger.reject(call, entry.get("reason"))
        else:
            ledger.settle(call, CallStatus.EXPIRED, ledger.EXPIRY)

    def supersede_approval(self, call: ToolCall, rule: dict[str, Any]) -> None:
        """Do nothing, because a trial stores no approvals."""

    def cancel_approvals(self, run: Run, actor: Actor) -> None:
        """Do nothing, because a trial stores no approvals."""


class ScriptedBackend(Backend):
    approver = ScriptedApprover()
    transports = (BuiltinTransport(), ScriptedTransport(FAULTS["down"]))
    uses_cache = waits_between_retries = False

    def prepare_send(self, context: CallContext, call: ToolCall, tool: Tool) -> tuple[Transport, Login] | None:
        if (entry := _take_entry(context.run, "tool_results", call)) is not None:
            value = entry.get("result")
            body = value if value is None or isinstance(value, str) else jsontext.dumps(value)
            result = classify_status(entry.get("http_status", 200))
            result = replace(result, body=body, headers=entry.get("response_headers", {}))
            return ScriptedTransport(FAULTS[entry["fault"]] if entry.get("fault") else result), Login()
        if uses_only_own_files(call):
            return BuiltinTransport(), Login()
        ledger.save(call, diverged=True)
        ledger.settle(call, CallStatus.FAILED, "Not sent: the tool cannot be reached.", diverged=True)
        return None

    def note_health(self, attempt: Attempt, result: Result) -> None:
        """Do nothing, because a scripted outage says nothing about the real tool."""

    def find_pause(self, run: Run, tool: Tool | None = None) -> Pausable | None:
        # A paused agent can still be tried, which is how its fault is found.
        return run.tenant if run.tenant.stops_calls else None

    def find_unknown_outcomes(self, call: ToolCall) -> list[str]:
        return []

    def get_cap_scope(self, run: Run) -> str:
        return run.tree_id

    def answer_question(self, run: Run, question: str) -> bool:
        loop, asked = run.loop, run.loop.script_used.get("answers", 0)
        loop.script_used = loop.script_used | {"answers": asked + 1}
        run.record_event("question.asked_of_script", {"question": question}, actor=run.agent_actor)
        if asked < len(answers := loop.script["answers"]):
            Message.objects.create(
                run=run, author_id=run.started_by_id, input=answers[asked], created_at=database_now()
            )
            loop.has_messages = True
        else:
            status = self.choose_waiting_status(run, RunStatus.WAITING_FOR_INPUT)
            lifecycle.stop(run, status, "no_answer", f"The case has no answer to: {question}")
        return True

    def choose_waiting_status(self, run: Run, status: RunStatus) -> RunStatus:
        run.loop.would_wait = status
        return RunStatus.FAILED


def uses_only_own_files(call: ToolCall) -> bool:
    """Say whether a call is a file or shell operation within `run/`. Such a call runs for real in a trial too."""
    operation = catalog.find_operation(call.tool_version)
    if not operation or operation not in (*catalog.OPERATIONS[Builtin.FILES], *catalog.OPERATIONS[Builtin.SHELL]):
        return False
    arguments = call.arguments
    named = [*(arguments[name] for name in operation.paths), arguments.get("prefix"), *arguments.get("paths", ())]
    return all(paths.is_under(path, RUN_WORKSPACE) for path in named if path)


def matches_pattern(wanted: Any, given: Any) -> bool:
    """Compare a value with a pattern. An object may have extra keys, and a list must match item by item."""
    if isinstance(wanted, dict):
        return isinstance(given, dict) and all(
            name in given and matches_pattern(wanted[name], given[name]) for name in wanted
        )
    if isinstance(wanted, list):
        return isinstance(given, list) and len(wanted) == len(given) and all(map(matches_pattern, wanted, given))
    return bool(wanted == given) and isinstance(wanted, bool) == isinstance(given, bool)


def matches_call(entry: dict[str, Any], call: ToolCall) -> bool:
    is_same_tool = entry.get("tool", call.tool_name) == call.tool_name
    return is_same_tool and matches_pattern(entry.get("arguments", {}), call.arguments)


def _take_entry(run: Run, kind: str, call: ToolCall) -> dict[str, Any] | None:
    """Return the next unused entry of the script that matches the call. The last match can be used again and again."""
    loop = run.loop
    matching = [(f"{kind} {i}", entry) for i, entry in enumerate(loop.script[kind]) if matches_call(entry, call)]
    if not matching:
        return None
    key, entry = next((pair for pair in matching if pair[0] not in loop.script_used), matching[-1])
    loop.script_used = loop.script_used | {key: 1}
    return dict(entry)
