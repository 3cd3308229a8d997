"""The control tools that end or stop a run, or end its segment. They act once the step's other calls are settled."""

from typing import Any

from retinue.calls import ledger
from retinue.core import jsontext
from retinue.engine import lifecycle
from retinue.loop import messages, missing_access, tool_definitions
from retinue.loop.context import transcript, window
from retinue.loop.roles import flow
from retinue.runs.models import CallStatus, Run, RunStatus, ToolCall
from retinue.tools import schemas
from retinue.tools.model_schemas import restore_keys
from retinue.tools.models import ASK_USER, ESCALATE, FINISH, HAND_OFF, PROPOSE_CONTRACT

_FINISH_SCHEMA = {"properties": {"outcome": {"enum": tool_definitions.OUTCOMES}}, "required": ["outcome", "output"]}


def close_step(run: Run, calls: list[ToolCall]) -> None:
    """Answer all of the step's calls in one message, then end or stop the run if one of them says so."""
    controls = [call for call in calls if call.is_control and call.status == CallStatus.PENDING]
    others = [call for call in calls if not (call.is_control and call.status == CallStatus.PENDING)]
    as_planned = all(call.status == CallStatus.SUCCEEDED and call.original_arguments is None for call in others)
    accepted = None
    for call in sorted(controls, key=lambda call: call.tool_name != ESCALATE):
        is_alone = all(other.is_control for other in calls)
        if objection := _find_objection(run, call, as_planned=as_planned, is_first=accepted is None, is_alone=is_alone):
            ledger.settle(call, CallStatus.FAILED, f"This call had no effect, and the run is not over: {objection}")
            as_planned = as_planned and call.tool_name != ESCALATE
        else:
            note = "Asked. The answer follows." if call.tool_name == ASK_USER else "Recorded."
            ledger.settle(call, CallStatus.SUCCEEDED, note)
            accepted = call
    transcript.answer_calls(run, calls)
    if accepted:
        handlers = {
            FINISH: _finish,
            ESCALATE: _escalate,
            ASK_USER: _ask,
            HAND_OFF: window.hand_off,
            PROPOSE_CONTRACT: flow.propose_contract,
        }
        handlers[accepted.tool_name](run, accepted.arguments)


def parse_output(run: Run, text: str) -> Any:
    """Return the output for a final answer in plain text. Raises ValueError if it does not fit `output_schema`."""
    if not (run.loop.output_schemas[0] and flow.is_on_last_sprint(run)):
        return text
    output = _restore_output_keys(run, jsontext.loads(text))
    _check_output(run, output)
    return output


def _find_objection(run: Run, call: ToolCall, *, as_planned: bool, is_first: bool, is_alone: bool) -> str | None:
    if not is_first:
        return "another call in this turn has stopped the run."
    if run.taken_over_at and call.tool_name in (FINISH, ASK_USER):
        return "a person took over the conversation. Read what happened since, then decide again."
    if run.loop.has_messages and call.tool_name in (FINISH, ASK_USER):
        return "a new message has arrived. Read it, then decide again."
    if call.tool_name in (FINISH, PROPOSE_CONTRACT) and run.loop.owes_contract != (call.tool_name == PROPOSE_CONTRACT):
        if call.tool_name == PROPOSE_CONTRACT:
            return "no contract is needed now."
        if call.arguments.get("outcome") != "failed":
            return f"first agree the contract, with `{PROPOSE_CONTRACT}`."
    if call.tool_name != FINISH:
        problem = schemas.find_problem(call.arguments, tool_definitions.get_schema(call.tool_name, run.agent_version))
        if call.tool_name != HAND_OFF or problem:
            return problem
        if not is_alone:
            return "call it by itself, once you have read these results."
        return window.check_hand_off(run, call.arguments)
    if not as_planned:
        return "another call in this turn did not go as you asked. Read its result, then decide again."
    if problem := schemas.find_problem(call.arguments, _FINISH_SCHEMA):
        return problem
    try:
        output = _restore_output_keys(run, call.arguments["output"])
        # A run that has failed may have no output that fits the schema.
        if call.arguments["outcome"] != "failed" and flow.is_on_last_sprint(run):
            _check_output(run, output)
    except ValueError as error:
        return f"`output` does not fit its schema: {error}"
    return None


def _restore_output_keys(run: Run, output: Any) -> Any:
    return restore_keys(output, converted.aliases) if (converted := run.loop.output_schemas[1]) else output


def _check_output(run: Run, output: Any) -> None:
    if problem := schemas.find_problem(output, run.loop.output_schemas[0] or {}):
        raise ValueError(problem)


def _ask(run: Run, arguments: dict[str, Any]) -> None:
    messages.ask_question(run, jsontext.clean_text(arguments["question"]))


def _finish(run: Run, arguments: dict[str, Any]) -> None:
    outcome, output = arguments["outcome"], _restore_output_keys(run, arguments["output"])
    if outcome != "failed":
        flow.submit_work(run, outcome, output)
        return
    run.outcome, run.output = outcome, output
    lifecycle.fail(run, "agent_failed", "The agent reports that it could not do the work.", actor=run.agent_actor)


def _escalate(run: Run, arguments: dict[str, Any]) -> None:
    reason, missing = arguments["reason"], arguments.get("missing_access")
    if run.loop.role:  # People do not talk to a role's run, so it fails and the primary run reports the reason.
        lacking = f" It lacks: {missing}" if missing else ""
        lifecycle.fail(run, "escalated", reason + lacking, actor=run.agent_actor)
        return
    lifecycle.stop(run, RunStatus.NEEDS_HUMAN, "escalated", reason, actor=run.agent_actor, missing_access=missing)
    missing_access.wait_for(run, missing or "")
