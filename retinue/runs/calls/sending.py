"""Commits a call as `executing`, and gathers what it takes to send it with no transaction open."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from retinue.agents.grants import grant_for
from retinue.agents.models import Builtin, Grant
from retinue.core.actors import SYSTEM, Actor
from retinue.core.scope import database_now
from retinue.platform.credentials import CredentialUnusable
from retinue.runs import trials
from retinue.runs.builtins import catalog
from retinue.runs.calls import attachments, breakers, ledger, retries
from retinue.runs.calls.verdicts import facts_about, hidden_by_recorded_grants
from retinue.runs.desk import Desk
from retinue.runs.models import CallStatus, Run, ToolCall
from retinue.tools import executor, health
from retinue.tools.auth import Login
from retinue.tools.dispatch import MAX_RESULT_CHARACTERS, Delivery, Dispatch, Result
from retinue.tools.models import Tool
from retinue.tools.sieve import Sieve
from retinue.workspace import paths
from retinue.workspace.models import OWN, Content


@dataclass(frozen=True)
class Attempt:
    call_id: str
    number: int
    tool: Tool  # As it was when the attempt began.
    dispatch: Dispatch
    run: Run
    max_tokens: int  # For images and PDFs in its result.
    files: dict[str, Content]  # That it sends, by the path that names each.
    desk: Desk | None  # For a built-in that works on Retinue's own data.
    stated: Result | None  # In a trial, what its script says in the tool's place.


def start(
    run: Run,
    call: ToolCall,
    tool: Tool,
    grants: Sequence[Grant] = (),
    *,
    max_characters: int = MAX_RESULT_CHARACTERS,
    max_tokens: int = 0,
    **why: Any,
) -> Attempt | None:
    """Returns None if the call cannot be sent now, and has been settled or postponed.

    The agent's own grant comes first in `grants`. A companion has no grants.
    """
    assert call.tool_version
    stated = trials.stated_result(run, call) if run.eval_run_id else None
    if run.eval_run_id and not (stated or keeps_to_own_files(call)):
        trials.diverge(call)
        return None
    if (login := Login() if run.eval_run_id else _login_for(run, call, tool)) is None:
        return None
    effects = tool.effects_of(call.tool_version)
    ledger.save(
        call,
        status=CallStatus.EXECUTING,
        attempts=call.attempts + 1,
        grant_id=grants[0].id if grants else None,
        grant_version=grants[0].version if grants else 1,
        writes=effects.writes,
        safe_to_repeat=effects.safe_to_repeat,
        started_at=database_now(),
        retry_at=None,
        awaits_run_id=None,
    )
    actor = SYSTEM if call.companion_of_id else run.agent_actor
    ledger.record(call, "started", {"attempt": call.attempts, **why}, actor=actor)
    dispatch = Dispatch(
        version=call.tool_version,
        effects=effects,
        arguments=call.arguments,
        headers=headers_for(run, call),
        facts=facts_about(run, call, effects),
        networks=run.tenant.networks,
        max_characters=max_characters,
        sieve=_sieve_of(grants) if grants else _sieve_for_companion(run, call, tool),
        login=login,
        actor=Actor(
            run.agent_id,
            call_id=call.id,
            lineage=(*run.ancestors, run.id),
            oversees=frozenset.intersection(*(frozenset(agent.oversees) for agent in run.agents)),
        ),
        is_for_model=not call.companion_of_id,
    )
    desk = Desk(run) if catalog.operation_of(call.tool_version) else None
    return Attempt(call.id, call.attempts, tool, dispatch, run, max_tokens, attachments.contents_of(call), desk, stated)


def headers_for(run: Run, call: ToolCall) -> dict[str, str]:
    return {"Idempotency-Key": call.id, "Retinue-Run": run.id, "Retinue-Agent": run.agent_id}


def _login_for(run: Run, call: ToolCall, tool: Tool) -> Login | None:
    assert call.tool_version
    try:
        login = executor.login_for(call.tool_version, run.tenant.networks)
    except CredentialUnusable as error:
        breakers.fail(run, call, f"Not sent. {error}", is_outage=True)
        return None
    if not (call.attempts or health.may_try(tool)):
        note = f"Not sent: {call.tool_name} is down for everyone, and is being rested for a short while."
        if not retries.postpone(run, call, Result(Delivery.NOT_SENT, note, found_it_down=True)):
            breakers.fail(run, call, note, is_outage=True, rested_until=tool.rested_until)
        return None
    return login


def keeps_to_own_files(call: ToolCall) -> bool:
    """Such a call runs for real in a trial too, whose desk has nothing else."""
    operation = catalog.operation_of(call.tool_version)
    if operation not in (*catalog.OPERATIONS[Builtin.FILES], *catalog.OPERATIONS[Builtin.SHELL]) or not operation:
        return False
    named = [
        *(call.arguments[name] for name in operation.paths),
        call.arguments.get("prefix"),
        *call.arguments.get("paths", ()),
    ]
    return all(paths.is_under(path, OWN) for path in named if path)


def _sieve_for_companion(run: Run, companion: ToolCall, tool: Tool) -> Sieve:
    """A companion's reply passes the filters of two grants: the grant on its own tool, and that of its call."""
    call = companion.companion_of
    assert call
    assert call.tool_id
    own, of_call = (
        _sieve_of([grant for agent in run.agents if (grant := grant_for(agent, tool_id))])
        for tool_id in (tool.id, call.tool_id)
    )
    hide = [*own.hide, *of_call.hide, *hidden_by_recorded_grants(call)]
    return Sieve(own.result_when, hide, [(condition, facts_about(run, call)) for condition in of_call.result_when])


def _sieve_of(grants: Sequence[Grant]) -> Sieve:
    conditions = [grant.result_when for grant in grants if grant.result_when]
    return Sieve(conditions, [path for grant in grants for path in grant.hide])
