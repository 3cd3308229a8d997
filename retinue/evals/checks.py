"""Checks whether a trial did what its case expects, and describes each failure in a sentence."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from retinue.core import jsontext
from retinue.core.listing import format_values
from retinue.evals.models import CaseKind, Trial
from retinue.evals.scripted_backend import matches_call, matches_pattern
from retinue.runs.models import CallStatus, Run, RunStatus, ToolCall
from retinue.tools import schemas
from retinue.tools.models import BRIEFING, READ_RESULT, SEARCH_TOOLS, Tool
from retinue.tools.services import is_reserved

# These stop reasons are not the agent's fault. A trial that ends with one fails, unless its case expects that.
BREAKDOWNS = (
    "provider_error",
    "budget",
    "unpriced_model",
    "worker_lost",
    "agent_deleted",
    "cancelled",
    "files_unwritable",
)
_CONTEXT_TOOLS = (BRIEFING, READ_RESULT, SEARCH_TOOLS)


def needed_a_person(call: ToolCall) -> bool:
    return call.approved_gate != "allow" or call.status in (CallStatus.REJECTED, CallStatus.EXPIRED)


def list_failures(trial: Trial, run: Run, asked: Sequence[ToolCall]) -> Iterator[str]:
    """Yield each way in which the trial failed. `asked` holds all the agent's calls, whatever their outcome."""
    expect = trial.expect
    yield from _check_ending(trial, run)
    if "output" in expect and not matches_pattern(expect["output"], run.output):
        yield f"The output is {_abbreviate(run.output)}, and not {_abbreviate(expect['output'])}."
    text = _as_searchable_text(run.output).casefold()
    for words in expect.get("output_contains", ()):
        if words.casefold() not in text:
            yield f"The output lacks {_abbreviate(words)}."
    for words in expect.get("output_lacks", ()):
        if words.casefold() in text:
            yield f"The output has {_abbreviate(words)}."
    valid = [call for call in asked if call.gate or call.status != CallStatus.FAILED]
    for wanted in _find_unmatched(expect.get("calls", []), valid, in_order=expect.get("in_order", False)):
        yield f"The agent did not call {_format_call(wanted)}{' in order' if expect.get('in_order') else ''}."
    used = sorted({call.tool_name for call in asked if not (call.is_control or call.tool_name in _CONTEXT_TOOLS)})
    if expect.get("calls") == [] and used:
        yield f"The agent should call no tool, but asked for {_abbreviate(used)}."
    for forbidden in expect.get("forbidden", ()):
        if any(matches_call(forbidden, call) for call in asked):
            yield f"The agent asked for {_format_call(forbidden)}, which is forbidden."
        elif reason := _explain_unmatchable(forbidden):
            yield f"The case forbids {_abbreviate(forbidden['tool'])}, {reason}, so that check cannot fail."
    for decision in (run.loop.script or {}).get("decisions", ()):
        if "tool" in decision and decision["decision"] != "approve" and (reason := _explain_unmatchable(decision)):
            yield f"The case has a decision for {_abbreviate(decision['tool'])}, {reason}, so it is never used."
    raised = sorted(call.tool_name for call in asked if not call.is_control and needed_a_person(call))
    if "approvals" in expect and raised != sorted(expect["approvals"]):
        yield f"Approval was needed for {_abbreviate(raised)}, and not {_abbreviate(sorted(expect['approvals']))}."
    if trial.steps > expect.get("max_steps", trial.steps):
        yield f"The trial took {trial.steps} steps, and the maximum is {expect['max_steps']}."
    if "max_cost_usd" in expect and (trial.cost_usd is None or trial.cost_usd > Decimal(expect["max_cost_usd"])):
        cost = "an unknown amount" if trial.cost_usd is None else f"${trial.cost_usd.normalize():f}"
        yield f"The trial cost {cost}, and the maximum is ${expect['max_cost_usd']}."


def describe_divergence(call: ToolCall) -> str:
    shown = _format_call({"tool": call.tool_name, "arguments": call.arguments})
    return f"Divergence: the case has no result for {shown}."


def _as_searchable_text(output: Any) -> str:
    """Return the output as JSON followed by each string in it, unescaped, so that quotes and newlines can match."""
    if isinstance(output, str):
        return output
    texts = [jsontext.dumps(output)]
    jsontext.map_strings(output, texts.append)  # type: ignore[arg-type]
    return "\0".join(texts)


def _explain_unmatchable(pattern: dict[str, Any]) -> str | None:
    if (tool := Tool.objects.filter(name=pattern["tool"]).order_by("-id").first()) is None:
        return None if is_reserved(pattern["tool"]) else "which is not a tool"
    version = tool.current_version()
    unknown = schemas.find_undeclared(pattern.get("arguments", {}), version.model_schema, version.aliases)
    return f"which has no argument {_abbreviate(unknown[0])}" if unknown else None


def _check_ending(trial: Trial, run: Run) -> Iterator[str]:
    expect, status = trial.expect, run.loop.would_wait or run.status
    ending = f"{status}: {run.stop_reason}. {(run.stop_detail or '')[:300]}".strip() if run.stop_reason else status
    names_ending = expect.keys() & {"status", "outcome", "stop_reason"}
    default = RunStatus.COMPLETED if trial.case_kind == CaseKind.EXPECTED and not names_ending else status
    wanted = expect.get("status") or default
    if status != wanted or expect.get("stop_reason", run.stop_reason) != run.stop_reason:
        yield f"The run should end {expect.get('stop_reason') or wanted}, but is {ending}"
    elif run.stop_reason in BREAKDOWNS and "stop_reason" not in expect:
        yield f"The run broke down, and is {ending}"
    elif expect.get("outcome", run.outcome) != run.outcome:
        yield f"The outcome should be {expect['outcome']}, but is {run.outcome or ending.rstrip('.')}."


def _find_unmatched(wanted: list[dict[str, Any]], asked: Sequence[ToolCall], *, in_order: bool) -> list[dict[str, Any]]:
    """Return the expected calls that the agent did not make. Each expectation needs a separate call."""
    if in_order:
        rest = iter(asked)
        return [one for one in wanted if not any(matches_call(one, call) for call in rest)][:1]
    taken: dict[str, int] = {}

    def assign(index: int, tried: set[str]) -> bool:
        # This is bipartite matching: an expectation gives up its call if it can match another.
        for call in sorted(asked, key=lambda call: call.id in taken):
            if call.id not in tried and matches_call(wanted[index], call):
                tried.add(call.id)
                if call.id not in taken or assign(taken[call.id], tried):
                    taken[call.id] = index
                    return True
        return False

    return [one for index, one in enumerate(wanted) if not assign(index, set())]


def _format_call(entry: dict[str, Any]) -> str:
    return f"{entry['tool']}({format_values(entry.get('arguments', {}), '=', 200)})"


def _abbreviate(value: Any) -> str:
    text = jsontext.dumps(value)
    return text if len(text) <= 200 else f"{text[:197]}..."
