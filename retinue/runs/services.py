"""What people do to runs."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from retinue.agents.grants import GRANT
from retinue.agents.limits import Limits, tightest
from retinue.agents.models import Agent, AgentVersion
from retinue.audit import services as audit
from retinue.core import jsontext
from retinue.core.actors import Actor
from retinue.core.errors import Conflict, Forbidden, Invalid
from retinue.core.models import find
from retinue.platform import members, providers
from retinue.runs import budgets, family, lifecycle, prompt, transcript, waking
from retinue.runs.access import locked_run
from retinue.runs.calls import ledger
from retinue.runs.models import ACTIVE, ENDED, CallStatus, Run, RunStatus, ToolCall
from retinue.tools import schemas
from retinue.tools.dispatch import MAX_RESULT_CHARACTERS, Delivery, Result
from retinue.tools.models import Tool
from retinue.tools.sieve import Sieve, Withheld

HANDLED = "handled"


def start_run(
    *,
    actor: Actor,
    agent: str,
    input: str,
    context: dict[str, Any] | None = None,
    metadata: dict[str, Any] | None = None,
    limits: Limits | None = None,
    on_behalf_of: str | None = None,
    confirmed: Sequence[Mapping[str, Any]] = (),
) -> Run:
    found = find(Agent, agent, field="agent", within=actor.agents_within_reach())
    version = found.versions.get(version=found.version)
    terms: dict[str, Any]
    if actor.lineage:
        with locked_run(actor.lineage[-1]) as parent:
            if earlier := family.children_of(parent, started_by_call=actor.call_id):
                return Run.objects.get(pk=earlier[0])  # That call is being repeated.
            terms = family.inheritance(parent, found) | {"started_by_call": actor.call_id}
            metadata = (metadata or {}) | parent.metadata  # Integrators route by their own labels.
    else:
        principal_id = members.find_member(on_behalf_of, field="on_behalf_of").id if on_behalf_of else None
        terms = {
            "context": context or {},
            "confirmed": [{**given, "tool": find(Tool, given["tool"], field="confirmed").id} for given in confirmed],
            "started_by_id": actor.id,
            "on_behalf_of_id": principal_id,
            "involved": sorted({actor.id, principal_id or actor.id}),
        }
    if problem := schemas.problem_with(terms["context"], version.context_schema or {}):
        problem = "it is inherited, and not shown." if actor.lineage else problem
        raise Invalid("context", f"This does not fit the agent's `context_schema`: {problem}")
    for name, ceiling in found.run_limits.items():
        if Decimal((limits or {}).get(name, 0)) > Decimal(ceiling):
            raise Invalid(f"limits.{name}", f"A run can only lower the agent's limit, which is {ceiling}.")
    terms["lowered_limits"] = tightest(terms.get("lowered_limits", {}), limits or {})
    run = Run(
        agent=found, agent_version=version, input=input, metadata=metadata or {}, tenant_id=found.tenant_id, **terms
    )
    _choose_model(run, version)
    waking.queue(run)
    run.save()
    prompt.begin_segment(run)
    transcript.begin(run)
    data = {
        "agent": found.id,
        "agent_version": version.version,
        "model": run.model,
        "on_behalf_of": run.on_behalf_of_id,
        "parent_run": run.parent_id,
    }
    given = {"input": input, "context": run.context, "metadata": run.metadata, "limits": run.limits}
    audit.record("run.created", data | given | {"confirmed": run.confirmed}, actor=actor, run_id=run.id)
    return run


def cancel_run(run_id: str, *, actor: Actor, note: str | None = None) -> None:
    with locked_run(run_id) as run:
        if run.status not in ENDED:
            lifecycle.stop(run, RunStatus.CANCELLED, "cancelled", note, actor=actor)
        elif not lifecycle.cancel_descendants(run, actor):
            raise Conflict("run_ended", f"This run has ended already: it is {run.status}.")


def close_run(run_id: str, *, actor: Actor, note: str) -> None:
    """A person has taken over what the run was waiting on them for."""
    with locked_run(run_id) as run:
        if run.status in (*ENDED, *ACTIVE):
            raise Conflict("not_waiting", f"Only a run that waits can be closed. This one is {run.status}.")
        lifecycle.stop(run, RunStatus.CANCELLED, HANDLED, note, actor=actor)


def resume_run(run_id: str, *, actor: Actor, limits: Limits | None = None, note: str | None = None) -> None:
    with locked_run(run_id) as run:
        if run.status != RunStatus.NEEDS_HUMAN:
            raise Conflict("not_resumable", f"Only a run that is needs_human can be resumed. This one is {run.status}.")
        if unknown := lifecycle.unknown_outcomes(run):
            raise Conflict("outcome_unknown", f"A reviewer must first POST /v1/tool-calls/{unknown[0].id}/resolve.")
        run.resumed_limits = {**run.resumed_limits, **(limits or {})}
        if run.steps >= run.limits["max_steps"] and not run.has_open_calls:
            raise Invalid("limits.max_steps", f"The run has taken {run.steps} steps. Give a higher limit to go on.")
        if not run.undoes_id:
            _choose_model(run, run.agent_version)  # The provider may have been mended or replaced meanwhile.
        run.tool_failures = {}  # And so may a tool that was withdrawn.
        if note:
            # Whoever steers a run is no longer an independent reviewer of it.
            run.involved = sorted({*run.involved, actor.id})
        message = f"The run had stopped ({run.stop_reason}), and has been resumed."
        if not run.has_open_calls and (added := prompt.offer_granted_tools(run)):
            message += f" You now also have: {prompt.some_of(added)}."
        run.tell(f"{message} The person who resumed it says: {note}" if note else f"{message} Go on.")
        lifecycle.go_on(run, actor=actor, note=note, limits=run.limits, model=run.model)


def resolve_call(call: ToolCall, *, actor: Actor, happened: bool, result: Any = None) -> None:
    """A person says what became of a write that got no answer."""
    if not actor.is_person:
        raise Forbidden("not_a_person", "Only a person can settle an unknown outcome.")
    body = result if result is None or isinstance(result, str) else jsontext.dumps(result)
    if body and len(body) > MAX_RESULT_CHARACTERS:
        raise Invalid("result", f"A result is limited to {MAX_RESULT_CHARACTERS:,} characters.")
    with locked_run(call.run_id) as run:
        call.refresh_from_db()
        if call.status != CallStatus.OUTCOME_UNKNOWN:
            raise Conflict("not_unknown", f"This call's outcome is not unknown: it is {call.status}.")
        if body and run.erased_at:
            raise Invalid("result", "This run's content was erased. Leave `result` out.")
        ledger.save(call, in_doubt=False, resolved_by_id=actor.id)
        note = f"The tool gave no clear answer. A person checked: it {'did' if happened else 'did not'} take effect."
        status, delivery = (
            (CallStatus.SUCCEEDED, Delivery.SUCCEEDED) if happened else (CallStatus.FAILED, Delivery.NOT_SENT)
        )
        try:
            body = _sieve_of(call).apply(body or "", {})
        except Withheld as withheld:
            body, note = "", f"{note} {withheld}"
        said = Result(delivery, body=body if body.strip() else None)
        ledger.settle(call, status, note, actor=actor, result=said, resolved=True)
        lifecycle.go_on_if_resolved(run, actor=actor)


def _sieve_of(call: ToolCall) -> Sieve:
    """A reviewer may well paste the other system's record, so the fields that were hidden from the reply still are."""
    terms = [rule.get("terms", {}) for rule in call.rules if rule["kind"] == GRANT]
    return Sieve(hide=[path for term in terms for path in term.get("hide", ())])


def _choose_model(run: Run, version: AgentVersion) -> None:
    if (provider := providers.provider_or_default(version.provider_id)) is None:
        raise Invalid(
            "agent",
            "This agent's model provider was deleted. An admin can PATCH the agent's `provider`."
            if version.provider_id
            else "This tenant has no model provider. An admin adds one: POST /v1/credentials {name, value: an "
            "Anthropic key}, then POST /v1/model-providers {name, credential}.",
            code="no_provider",
        )
    model = providers.model_id(provider, version.model)
    if model != run.model:
        run.counted_tokens = run.counted_bytes = 0  # Another model counts in another way.
    run.provider_id, run.model = provider.id, model
    if problem := budgets.lack_of_price(run, provider.prices):
        raise Invalid("agent", problem, code="unpriced_model")
