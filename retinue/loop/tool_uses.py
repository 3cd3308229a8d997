"""Turns the `tool_use` blocks of a model's reply into calls. The pipeline gets all but those to control tools."""

from collections import Counter
from typing import Any

from retinue.calls import ledger, pipeline
from retinue.calls.context import CallRequest
from retinue.core import hot_path, jsontext
from retinue.core.errors import DomainError
from retinue.engine.driver import make_context
from retinue.gate.grant_rules import make_unknown_tool_rule
from retinue.llm.exchange import Block, Reply
from retinue.loop import discovery, plans, rationales, tool_definitions
from retinue.loop.context import briefing, window
from retinue.loop.tool_definitions import FOR_LONG_WORK
from retinue.runs.models import CallStatus, Run, Segment
from retinue.tools import schemas
from retinue.tools.dispatch import Delivery, Result
from retinue.tools.model_schemas import restore_keys
from retinue.tools.models import BRIEFING, CALL_TOOL, READ_RESULT, SEARCH_TOOLS, UPDATE_PLAN, ToolVersion

# Each of these costs the platform some work, so a step may call each only so often.
_ANSWERED_AT_ONCE = {SEARCH_TOOLS, CALL_TOOL, UPDATE_PLAN, BRIEFING, READ_RESULT}
MAX_CONTROL_CALLS_A_STEP = 8


def list_called_versions(segment: Segment, reply: Reply) -> set[str]:
    """Return the ids of the tool versions that a reply calls."""
    return set(filter(None, (segment.tool_versions.get(block["name"]) for block in _unwrap(segment, reply))))


def submit_calls(run: Run, segment: Segment, reply: Reply, *, not_run_because: str | None = None) -> None:
    """Submit a reply's tool calls to the pipeline, except for calls to the loop's own tools, which the loop records."""
    blocks = _unwrap(segment, reply)
    versions = hot_path.read_many(ToolVersion, list_called_versions(segment, reply))
    # A tool for long work is left out of the prompt only to keep it short, so a call to one is always answered.
    for_long_work = {name: tool_definitions.get_schema(name, run.agent_version) for name in FOR_LONG_WORK}
    own_tools = for_long_work | segment.control_schemas
    reasons = rationales.find_rationales([_unwrap_if_call(segment, block) for block in reply.blocks])
    context, made = make_context(run), Counter[str]()
    for block in blocks:
        version, name = versions.get(segment.tool_versions.get(block["name"])), block["name"]
        arguments, error = block["input"], reply.unreadable.get(block["id"])
        made[name] += 1
        try:
            arguments = restore_keys(arguments, version.aliases) if version else arguments
        except ValueError as problem:
            error = error or str(problem)
        if name in own_tools and name in _ANSWERED_AT_ONCE and not error:
            is_too_many = made[name] > MAX_CONTROL_CALLS_A_STEP
            too_many = f"one turn can call this tool at most {MAX_CONTROL_CALLS_A_STEP} times"
            error = too_many if is_too_many else schemas.find_problem(arguments, own_tools[name])
        label = jsontext.clean_text(name)[:200]
        notes: dict[str, Any] = {
            "error": error,
            "cancelled_because": not_run_because,
            "rationale": reasons[block["id"]],
        }
        request = CallRequest(label, version, arguments, block["id"], **notes)
        # A valid `call_tool` here was nested in another, so it does not count as offered.
        is_offered_control = name in own_tools and bool(error or name != CALL_TOOL)
        if is_offered_control or name in tool_definitions.CONTROL:
            _add_control_call(run, segment, request, window.get_result_characters(run, len(blocks)), is_offered_control)
        else:
            pipeline.submit(context, request, run.agent_actor)
        run.has_open_calls = True


def _unwrap(segment: Segment, reply: Reply) -> list[Block]:
    return [_unwrap_if_call(segment, block) for block in reply.tool_uses]


def _unwrap_if_call(segment: Segment, block: Block) -> Block:
    return discovery.unwrap_call(block) if block["type"] == "tool_use" and discovery.is_offered_in(segment) else block


def _add_control_call(run: Run, segment: Segment, request: CallRequest, max_characters: int, is_offered: bool) -> None:
    """Record the call. Answer a plan, a search or a briefing now, and leave any other call pending."""
    name = request.tool_name
    flags = {"is_control": name in tool_definitions.CONTROL, "writes": name not in _ANSWERED_AT_ONCE}
    call = ledger.add(
        run, None, request.arguments, actor=run.agent_actor, tool_name=name, external_id=request.external_id, **flags
    )
    if request.cancelled_because:
        ledger.settle(call, CallStatus.CANCELLED, request.cancelled_because)
    elif not is_offered:
        ledger.deny(call, make_unknown_tool_rule(name))
    elif request.error:
        ledger.reject_arguments(call, request.error)
    elif name == UPDATE_PLAN:
        try:
            plans.update(run, call.arguments)
        except DomainError as error:
            ledger.settle(call, CallStatus.FAILED, f"The plan is unchanged. {error.detail}")
        else:
            ledger.settle(call, CallStatus.SUCCEEDED, "Recorded.")
    elif name in (SEARCH_TOOLS, BRIEFING):
        found = (
            discovery.search(run, segment, call.arguments["query"], max_characters) if name == SEARCH_TOOLS else None
        )
        body = jsontext.dumps(found) if found else briefing.write_briefing(run)
        ledger.settle(call, CallStatus.SUCCEEDED, "", result=Result(Delivery.SUCCEEDED, body=jsontext.clean_text(body)))
