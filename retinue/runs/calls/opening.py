"""Turns a reply's calls into lines of the ledger. Those that need no sending are settled at once."""

from collections import Counter

from retinue.agents import grants
from retinue.agents.rules import Gate, Rule
from retinue.core import jsontext
from retinue.core.compiled import by_id
from retinue.core.errors import Forbidden, Refusal
from retinue.platform.llm.exchange import Block, Reply
from retinue.runs import briefing, discovery, own_tools, plans, window
from retinue.runs.calls import attachments, ledger
from retinue.runs.models import CallStatus, Run, Segment, ToolCall
from retinue.tools import schemas
from retinue.tools.arguments import check_arguments
from retinue.tools.dispatch import Delivery, Result
from retinue.tools.model_schemas import restore_keys
from retinue.tools.models import BRIEFING, CALL_TOOL, READ_RESULT, SEARCH_TOOLS, UPDATE_PLAN, ToolVersion

# Of each of its own tools, whose answers are the platform's work.
MAX_OWN_CALLS_A_STEP = 8


def open_calls(run: Run, segment: Segment, reply: Reply, *, not_run_because: str | None = None) -> None:
    discovers = discovery.is_offered_in(segment)
    blocks = [discovery.unwrapped(block) if discovers else block for block in reply.tool_uses]
    wanted = [segment.tool_versions.get(block["name"]) for block in blocks]
    versions = {version_id: by_id(ToolVersion).get(version_id) for version_id in set(wanted) if version_id}
    bindings = grants.bindings_of(*run.agents) if versions else {}
    own = {tool["name"]: tool["input_schema"] for tool in segment.tools if tool["name"] not in segment.tool_versions}
    made: Counter[str] = Counter()
    for block, version_id in zip(blocks, wanted, strict=True):
        version, name = versions.get(version_id), block["name"]
        call, problem = _add(run, block, version, bindings.get(version.tool_id, {}) if version else {})
        problem = reply.unreadable.get(call.tool_use_id) or problem
        made[name] += 1
        if name in own.keys() & _CHECKED_HERE and not problem:
            too_many = made[name] > MAX_OWN_CALLS_A_STEP and f"one turn can hold only {MAX_OWN_CALLS_A_STEP} of these"
            problem = too_many or schemas.problem_with(call.arguments, own[name])
        if not_run_because:
            ledger.settle(call, CallStatus.CANCELLED, not_run_because)
        elif not (call.tool_id or name in own) or (name == CALL_TOOL and not problem):  # One inside another.
            ledger.deny(call, Rule("no_grant", Gate.DENY, f"This agent has no tool named {call.tool_name}."))
        elif isinstance(problem, Rule):
            ledger.deny(call, problem)
        elif problem:
            ledger.settle(call, CallStatus.FAILED, f"Not run, because the arguments are not valid: {problem}")
        elif name in own:
            _answer_own(run, segment, call, window.characters_for_each(run, len(blocks)))
        run.has_open_calls = True


# The others end or stop the run, and are judged once the step's calls are settled.
_CHECKED_HERE = {SEARCH_TOOLS, CALL_TOOL, UPDATE_PLAN, BRIEFING, READ_RESULT}


def _answer_own(run: Run, segment: Segment, call: ToolCall, room: int) -> None:
    if call.tool_name == UPDATE_PLAN:
        try:
            plans.update(run, call.arguments)
        except Refusal as refusal:
            ledger.settle(call, CallStatus.FAILED, f"The plan is unchanged. {refusal.detail}")
        else:
            ledger.settle(call, CallStatus.SUCCEEDED, "Recorded.")
    elif call.tool_name in (SEARCH_TOOLS, BRIEFING):
        is_search = call.tool_name == SEARCH_TOOLS
        body = (
            jsontext.dumps(discovery.search(run, segment, call.arguments["query"], room))
            if is_search
            else briefing.account_of(run)
        )
        ledger.settle(call, CallStatus.SUCCEEDED, "", result=Result(Delivery.SUCCEEDED, body=jsontext.clean_text(body)))


def _add(
    run: Run, block: Block, version: ToolVersion | None, bind: dict[str, str]
) -> tuple[ToolCall, str | Rule | None]:
    arguments, files = block["input"], []
    problem: str | Rule | None = None
    try:
        bound = grants.bound_values(bind, run.context)
    except ValueError as error:
        assert version
        grant = grants.grant_for(run.agent, version.tool_id)
        bound, problem = (
            {},
            grants.rule_from(grant, Gate.DENY, str(error)) if grant else grants.lack_of_grant(version.name),
        )
    if version and not problem:
        try:
            # A bound argument that the model has written is left as it is, for the gate to refuse.
            arguments = {**bound, **restore_keys(arguments, version.aliases)}
            check_arguments(version, arguments, unseen=bound)
            files = attachments.fix(run, version, arguments)
        except ValueError as error:
            problem = str(error)
        except Forbidden as refusal:
            problem = attachments.denial_of(refusal)
    call = ledger.add(
        run,
        version,
        arguments,
        actor=run.agent_actor,
        bound=list(bound),
        sent_files=files,
        tool_use_id=block["id"],
        tool_name=jsontext.clean_text(block["name"])[:200],
        is_control=block["name"] in own_tools.CONTROL,
        writes=block["name"] not in _CHECKED_HERE,
    )
    return call, problem
