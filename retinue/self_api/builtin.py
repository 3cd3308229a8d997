"""The `platform` built-in, through which an agent calls Retinue's API. A tool grant takes the place of a role."""

from dataclasses import replace
from typing import Any

from retinue.agents.models import Builtin
from retinue.calls.transports import Attempt, Outcome, Transport
from retinue.core import jsontext
from retinue.core.actors import READING_ROLES
from retinue.engine.lifecycle import HANDLED
from retinue.self_api.operations import Operation, Reply, is_worth_waiting_for, load_operations
from retinue.tools import executor
from retinue.tools.dispatch import Delivery, Dispatch, Result
from retinue.tools.models import ToolVersion

_SELF_UPDATE_FIELDS = {
    "description": "Proposes new instructions for yourself, replacing all of your current ones. A person reviews the "
    "change, which applies from the next run. Not for other agents, and not for a note about this task.",
    "describe": '"Change the instructions of " + agent.name',
    "preview": {
        "tool": "retinue_agents_diff",
        "arguments": {"id": "agent.id", "instructions": "args.instructions"},
        "require": 'preview.diff != ""',
        "watch": "preview.version",
    },
}
_INHERITS = "this run's context and budget, and has only the tools that both agents are granted."
_REMARKS = {
    "agents.create": " You cannot grant tools, so a person must do that afterwards.",
    "runs.create": f" The new run inherits {_INHERITS} For its result, call retinue_runs_get with `wait`.",
    "schedules.create": f" Each of its runs inherits {_INHERITS}",
}


def list_definitions() -> list[dict[str, Any]]:
    return [_make_definition(operation) for operation in load_operations().values()]


class SelfApiTransport(Transport):
    def serves(self, version: ToolVersion) -> bool:
        return bool(version.builtin)

    def send(self, attempt: Attempt) -> Outcome:
        return Outcome(executor.filter_result(_call(attempt.dispatch), attempt.dispatch))


def _call(dispatch: Dispatch) -> Result:
    if (operation := load_operations().get(dispatch.version.builtin["operation"])) is None:
        return Result(Delivery.NOT_SENT, "Not run: this operation is no longer open to agents.")
    actor, arguments = replace(dispatch.actor, roles=READING_ROLES), dispatch.arguments
    try:
        operation.check(arguments, for_key=False)  # The run's version of the tool may be from an earlier release.
        if operation.listing.changes_its_agent:  # The change applies only to the version that the reviewer saw.
            arguments = {**arguments, "id": actor.id, "if_version": dispatch.facts["preview"]["version"]}
        reply = operation.invoke(arguments, dispatch.headers, acting=(dispatch.version.tenant_id, actor))
        should_wait = arguments.get("wait") and is_worth_waiting_for(reply)
        awaits = (reply.body["id"], arguments["wait"]) if should_wait else None
        return replace(_as_result(reply, operation.listing.hidden), awaits=awaits)
    except ValueError as error:
        return Result(Delivery.NOT_SENT, f"Not run, because the arguments are not valid: {error}")


def _make_definition(operation: Operation) -> dict[str, Any]:
    listing = operation.listing
    return {
        "name": operation.tool_name,
        "description": operation.description + _REMARKS.get(operation.id, ""),
        "input_schema": operation.make_schema(for_key=False),
        "builtin": {
            "name": Builtin.PLATFORM.value,
            "operation": operation.id,
            "changes_its_agent": listing.changes_its_agent,
        },
        "risk": listing.effects.risk,
        "side_effects": listing.effects.as_json(),
        **(_SELF_UPDATE_FIELDS if listing.changes_its_agent else {}),
    }


def _as_result(reply: Reply, hidden: tuple[str, ...]) -> Result:
    if reply.status >= 400:
        # An earlier attempt at this very call may still go through.
        is_open = reply.status >= 500 or reply.body["errors"][0]["code"] == "request_in_progress"
        delivery = Delivery.UNCERTAIN if is_open else Delivery.REFUSED
        note, body = f"Retinue answered HTTP {reply.status}.", jsontext.dumps(reply.body)
        return Result(delivery, note, body, reply.status, is_busy=reply.status in (429, 503))
    for record in reply.body["data"] if "next_cursor" in reply.body else [reply.body]:
        for name in hidden:
            record.pop(name, None)
        if record.get("stop_reason") in ("cancelled", HANDLED):
            record.pop("stop_detail", None)  # It is a person's note.
    return Result(Delivery.SUCCEEDED, body=jsontext.dumps(reply.body), http_status=reply.status)
