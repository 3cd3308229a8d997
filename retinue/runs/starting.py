"""Every run with a model begins here: asked for, continuing a thread, or forked."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.db.models import F

from retinue.agents import versions
from retinue.agents.limits import Limits, tightest
from retinue.agents.models import Agent, AgentVersion
from retinue.audit import services as audit
from retinue.core import cel, jsontext, locks
from retinue.core.actors import Actor
from retinue.core.errors import Conflict, Invalid
from retinue.core.models import find
from retinue.core.telemetry import logs, traces
from retinue.platform import members, providers
from retinue.runs import (
    briefing,
    budgets,
    family,
    following,
    inputs,
    messages,
    plans,
    saved_prompts,
    segments,
    subjects,
    waking,
)
from retinue.runs.following import Past
from retinue.runs.locking import locked_run
from retinue.runs.models import ENDED, Phase, Prompt, Run
from retinue.runs.transcript import text_block
from retinue.tools import schemas
from retinue.tools.models import Tool


@dataclass(frozen=True)
class Request:
    agent: Agent
    input: str
    prompt: Prompt | None = None


def request_of(
    actor: Actor,
    *,
    agent: str | None = None,
    input: str | None = None,
    prompt: str | None = None,
    parameters: dict[str, Any] | None = None,
) -> Request:
    if (input is None) == (prompt is None):
        raise Invalid("input", "Either `input` or a saved `prompt` is required, and not both.", code="required")
    if parameters and not prompt:
        raise Invalid("parameters", "These go with a saved `prompt`.")
    saved = find(Prompt, prompt, field="prompt") if prompt else None
    if not (agent := agent or (saved.agent_id if saved else None)):
        raise Invalid("agent", "This field is required, unless a `prompt` names one.", code="required")
    found = find(Agent, agent, field="agent", within=actor.agents_within_reach())
    return Request(found, saved_prompts.filled(saved, parameters or {}) if saved else str(input), saved)


def start_run(
    *,
    actor: Actor,
    context: dict[str, Any] | None = None,
    metadata: dict[str, Any] | None = None,
    limits: Limits | None = None,
    on_behalf_of: str | None = None,
    confirmed: Sequence[Mapping[str, Any]] = (),
    files: Sequence[str] = (),
    thread: str | None = None,
    interrupt: bool = False,
    **asked: Any,
) -> Run:
    request = request_of(actor, **asked)
    check_limits(request.agent, limits or {})
    if actor.run_id:
        with locked_run(actor.run_id) as parent:
            if earlier := family.children_of(parent, started_by_call=actor.call_id):
                return Run.objects.get(pk=earlier[0])  # That call is being repeated.
            return start_child(parent, request, actor, metadata or {}, limits or {}, started_by_call=actor.call_id)
    principal_id = members.find_member(on_behalf_of, field="on_behalf_of").id if on_behalf_of else None
    run = new_run(
        request,
        context=context or {},
        confirmed=[{**given, "tool": find(Tool, given["tool"], field="confirmed").id} for given in confirmed],
        metadata=metadata or {},
        lowered_limits=limits or {},
        started_by_id=actor.id,
        on_behalf_of_id=principal_id,
        involved=sorted({actor.id, principal_id or actor.id}),
        thread=thread,
    )
    if thread:
        return _start_in_thread(run, actor, files, interrupt=interrupt, takes_its_context=context is None)
    if interrupt:
        raise Invalid("interrupt", "Only a `thread` can have a live run to interrupt.")
    return launch(run, actor, files=files)


def start_child(parent: Run, request: Request, actor: Actor, metadata: Any, limits: Limits, **fields: Any) -> Run:
    """Hold the parent's lock."""
    terms = family.inheritance(parent, request.agent, may_have_completed="schedule_id" in fields)
    terms["lowered_limits"] = tightest(terms["lowered_limits"], limits)
    terms["involved"] = sorted({*terms["involved"], *fields.pop("involved", ())})
    # Integrators route by their own labels.
    return launch(new_run(request, metadata=metadata | parent.metadata, **terms, **fields), actor)


def fork_run(
    run_id: str, *, actor: Actor, step: int, agent_version: int | None = None, input: str | None = None
) -> Run:
    with locked_run(run_id) as original:
        following.check_forkable(original, step)
        agent = find(Agent, original.agent_id, field="agent", within=actor.agents_within_reach())
        version = _version_for_fork(agent, original, agent_version)
        kept = {name: getattr(original, name) for name in ("context", "metadata", "lowered_limits", "on_behalf_of_id")}
        involved = sorted({*original.involved, actor.id})
        run = new_run(Request(agent, original.input), version, started_by_id=actor.id, involved=involved, **kept)
        launch(run, actor, past=following.fork(run, original, step))
        unheard = messages.undelivered(original) if step == original.steps else ()
        audit.record("run.forked", {"fork": run.id, "step": step}, actor=actor, run_id=original.id)
    with locked_run(run.id) as fork:
        for one in unheard:
            messages.keep(fork, Actor(one.author_id), input=one.input, files=one.files, interrupt=one.interrupt)
        if input:
            messages.keep(fork, actor, input=input, files=[], interrupt=False)
    return run


def new_run(request: Request, version: AgentVersion | None = None, **fields: Any) -> Run:
    agent, version = request.agent, version or request.agent.versions.get(version=request.agent.version)
    return Run(
        tenant_id=agent.tenant_id,
        agent=agent,
        agent_version=version,
        input=request.input,
        prompt_id=request.prompt.id if request.prompt else None,
        **fields,
    )


def launch(run: Run, actor: Actor, *, files: Sequence[str] = (), past: Past | None = None) -> Run:
    if run.agent.rollout_id and not (run.root_id or run.eval_run_id or run.fork_step is not None):
        _take_part_in_rollout(run)
    run.window_tokens = run.agent_version.context_terms["window_tokens"]
    _choose_first_phase(run)
    check_context(run.agent_version, run.context, is_inherited=bool(run.root_id))
    choose_model(run)
    past = past or Past(opening=[text_block(run.input)])
    run.files, run.subject = inputs.take_files(run, files, actor), subjects.subject_or_none(run)
    run.stage = (plans.present_stage(run) or {}).get("name")
    opening = [*past.opening, *inputs.blocks_for(run.files), *briefing.asides_for(run)]
    if given := [f"run/{path}" for path in run.unfiled or () if path.startswith("input/")]:
        opening.insert(1, text_block(f"These files came with that: {', '.join(given)}"))
    run.traceparent = traces.current_traceparent()
    waking.queue(run)
    run.save()
    logs.note(run_id=run.id)
    segments.begin_first(run, opening, after=past.turns, hand_off=past.hand_off)
    data = {
        "agent": run.agent_id,
        "agent_version": run.agent_version.version,
        "model": run.model,
        "on_behalf_of": run.on_behalf_of_id,
        "parent_run": run.parent_id,
        **{name: getattr(run, name) for name in ("input", "context", "metadata", "limits", "confirmed")},
    }
    links = (
        "files",
        "thread",
        "follows_id",
        "fork_step",
        "prompt_id",
        "schedule_id",
        "role",
        "rollout_id",
        "eval_run_id",
    )
    data |= {name.removesuffix("_id"): value for name in links if (value := getattr(run, name)) not in (None, [])}
    audit.record("run.created", data, actor=actor, run_id=run.id)
    return run


def check_context(version: AgentVersion | Agent, context: dict[str, Any], *, is_inherited: bool = False) -> None:
    if problem := schemas.problem_with(context, version.context_schema or {}):
        problem = "it is inherited, and not shown." if is_inherited else problem
        raise Invalid("context", f"This does not fit the agent's `context_schema`: {problem}")


def check_limits(agent: Agent, limits: Limits) -> None:
    for name, ceiling in agent.run_limits.items():
        if Decimal(limits.get(name, 0)) > Decimal(ceiling):
            raise Invalid(f"limits.{name}", f"A run can only lower the agent's limit, which is {ceiling}.")


def choose_model(run: Run) -> None:
    version = run.agent_version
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


def _version_for_fork(agent: Agent, original: Run, asked: int | None) -> AgentVersion:
    number = asked or original.agent_version.version
    is_candidate = number == original.agent_version.version and agent.rollouts.filter(
        pk=agent.rollout_id, version=number
    )
    if number in agent.drafts and not is_candidate:
        if asked:
            raise Conflict("draft", f"Version {number} is a draft, which acts only in evals and rollouts.")
        number = agent.version  # Its own has been rolled back.
    return versions.numbered(agent, number, "agent_version")


def _take_part_in_rollout(run: Run) -> None:
    """One key always falls on the same side, and stays with the candidate as its share grows."""
    rollouts = run.agent.rollouts.filter(pk=run.agent.rollout_id)
    rollout, key = rollouts.get(), run.thread or run.id
    try:
        key = cel.value_of(rollout.sticky_by, {"context": run.context}) if rollout.sticky_by else key
    except ValueError:
        rollouts.update(unkeyed_runs=F("unkeyed_runs") + 1)
    digest = hashlib.sha256(jsontext.encode([rollout.id, key], sort_keys=True)).digest()
    run.rollout_id = rollout.id
    if int.from_bytes(digest[:4]) < rollout.percent / 100 * 2**32:
        live, run.agent_version = run.agent_version, versions.numbered(run.agent, rollout.version)
        try:
            check_context(run.agent_version, run.context)
            choose_model(run)
        except Invalid:  # The caller is not to suffer for it, and it counts against the candidate.
            run.agent_version, run.rollout_id = live, None
            rollouts.update(refused_runs=F("refused_runs") + 1)


def _choose_first_phase(run: Run) -> None:
    planner, evaluator = run.agent_version.planner, run.agent_version.evaluator
    if planner and not run.role:
        run.dossier, run.phase, run.sprint, run.round = {}, Phase.PLANNING, None, None
    elif evaluator and not run.role:
        run.dossier, run.sprint, run.round = {"proposals": 0}, 1, 1
        run.phase = Phase.CONTRACT if evaluator["contract_rounds"] else Phase.WORK


def _start_in_thread(run: Run, actor: Actor, files: Sequence[str], *, interrupt: bool, takes_its_context: bool) -> Run:
    locks.lock_name(f"thread {run.thread} of {run.tenant_id}")
    if (last_id := following.last_in_thread(str(run.thread))) is None:
        return launch(run, actor, files=files)
    if interrupt:
        messages.interrupt_ended_runs(run.thread, actor)
    with locked_run(last_id) as last:
        if last.erased_at:
            return launch(run, actor, files=files)
        run.context = last.context if takes_its_context else run.context
        ours, theirs = (jsontext.encode([one.agent_id, one.context], sort_keys=True) for one in (run, last))
        if ours != theirs:
            raise Conflict("other_conversation", "This thread has another agent or `context`. Use a new `thread`.")
        run.involved = sorted({*run.involved, *last.involved})
        if last.status in ENDED:
            return launch(run, actor, files=files, past=following.continuation(run, last))
        messages.add(last, actor=actor, input=run.input, files=files, interrupt=interrupt)
        _join(last, run, actor)
        family.involve(last, run.involved)
    return Run.objects.get(pk=last_id)


def _join(live: Run, asked: Run, actor: Actor) -> None:
    """What came with the message counts for the run that takes it."""
    terms = {
        "involved": sorted({*live.involved, *asked.involved}),
        "confirmed": [*live.confirmed, *asked.confirmed],
        "metadata": live.metadata | asked.metadata,
        "lowered_limits": tightest(live.lowered_limits, asked.lowered_limits),
    }
    if changed := audit.differences(live, terms):
        for name, value in changed.items():
            setattr(live, name, value)
        live.save(update_fields=changed)
        audit.record("run.joined", changed, actor=actor, run_id=live.id)
