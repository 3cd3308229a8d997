"""The calls that end or stop a run, or its segment. They count only once the step's other calls are settled."""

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
    counted = None
    for call in sorted(controls, key=lambda call: call.tool_name != ESCALATE):
        is_alone = all(other.is_control for other in calls)
        if objection := _objection_to(run, call, as_planned=as_planned, is_first=counted is None, is_alone=is_alone):
            ledger.settle(call, CallStatus.FAILED, f"This did not count, and the run is not over: {objection}")
            as_planned = as_planned and call.tool_name != ESCALATE
        else:
            ledger.settle(
                call, CallStatus.SUCCEEDED, "Asked. The answer follows." if call.tool_name == ASK_USER else "Recorded."
            )
            counted = call
    transcript.answer_calls(run, calls)
    if counted:
        effects = {
            FINISH: _finish,
            ESCALATE: _escalate,
            ASK_USER: _ask,
            HAND_OFF: window.hand_off,
            PROPOSE_CONTRACT: flow.propose,
        }
        effects[counted.tool_name](run, counted.arguments)


def output_in(run: Run, text: str) -> Any:
    """What a final answer in plain text gives. Raises ValueError if it does not fit `output_schema`."""
    if not (run.loop.output_schemas[0] and flow.is_on_last_sprint(run)):
        return text
    output = _real_output(run, jsontext.loads(text))
    _check_output(run, output)
    return output


def _objection_to(run: Run, call: ToolCall, *, as_planned: bool, is_first: bool, is_alone: bool) -> str | None:
    if not is_first:
        return "another call in this turn has stopped the run."
    if run.loop.has_messages and call.tool_name in (FINISH, ASK_USER):
        return "a message has come meanwhile. Read it, then decide again."
    if call.tool_name in (FINISH, PROPOSE_CONTRACT) and run.loop.owes_contract != (call.tool_name == PROPOSE_CONTRACT):
        if call.tool_name == PROPOSE_CONTRACT:
            return "no contract is to be agreed now."
        if call.arguments.get("outcome") != "failed":
            return f"first agree the contract, with `{PROPOSE_CONTRACT}`."
    if call.tool_name != FINISH:
        problem = schemas.problem_with(call.arguments, tool_definitions.schema_of(call.tool_name, run.agent_version))
        if call.tool_name != HAND_OFF or problem:
            return problem
        return (
            window.objection_to(run, call.arguments)
            if is_alone
            else "call it by itself, once you have read these results."
        )
    if not as_planned:
        return "another call in this turn did not go as you asked. Read its result, then decide again."
    if problem := schemas.problem_with(call.arguments, _FINISH_SCHEMA):
        return problem
    try:
        output = _real_output(run, call.arguments["output"])
        if call.arguments["outcome"] != "failed" and flow.is_on_last_sprint(
            run
        ):  # A failure may have nothing that fits.
            _check_output(run, output)
    except ValueError as error:
        return f"`output` does not fit its schema: {error}"
    return None


def _real_output(run: Run, output: Any) -> Any:
    return restore_keys(output, converted.aliases) if (converted := run.loop.output_schemas[1]) else output


def _check_output(run: Run, output: Any) -> None:
    if problem := schemas.problem_with(output, run.loop.output_schemas[0] or {}):
        raise ValueError(problem)


def _ask(run: Run, arguments: dict[str, Any]) -> None:
    messages.ask_question(run, jsontext.clean_text(arguments["question"]))


def _finish(run: Run, arguments: dict[str, Any]) -> None:
    outcome, output = arguments["outcome"], _real_output(run, arguments["output"])
    if outcome != "failed":
        flow.deliver(run, outcome, output)
        return
    run.outcome, run.output = outcome, output
    lifecycle.fail(run, "agent_failed", "The agent reports that it could not do the work.", actor=run.agent_actor)


def _escalate(run: Run, arguments: dict[str, Any]) -> None:
    if run.loop.role:  # Nobody talks to it, so the reason goes to its worker's run.
        lacking = f" It lacks: {arguments['missing_access']}" if arguments.get("missing_access") else ""
        lifecycle.fail(run, "escalated", arguments["reason"] + lacking, actor=run.agent_actor)
        return
    lifecycle.stop(
        run,
        RunStatus.NEEDS_HUMAN,
        "escalated",
        arguments["reason"],
        actor=run.agent_actor,
        missing_access=arguments.get("missing_access"),
    )
    missing_access.wait_for(run, arguments.get("missing_access", ""))
