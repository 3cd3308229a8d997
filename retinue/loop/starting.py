"""Starts an agent's run: a new run, a child run, the next run of a thread, or a fork."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from retinue.agents import versions
from retinue.agents.limits import Limits, merge_limits
from retinue.agents.models import Agent, AgentVersion
from retinue.audit import services as audit
from retinue.core import hot_path, jsontext, locks, pubsub
from retinue.core.actors import Actor
from retinue.core.errors import Conflict, Invalid
from retinue.core.ids import looks_like_id
from retinue.core.models import find, make_missing_error
from retinue.core.scope import current_scope
from retinue.loop import child_runs, continuations, messages, takeovers
from retinue.loop.launching import launch
from retinue.platform import members
from retinue.runs import run_tree
from retinue.runs.models import ENDED, Message, Prompt, Run
from retinue.runs.models.driver_state import LoopState
from retinue.runs.store import lock_run
from retinue.tools.models import Tool

_KEPT_BY_A_FORK = ("context", "user", "metadata", "lowered_limits", "on_behalf_of_id")


@dataclass(frozen=True)
class Request:
    agent: Agent
    input: str
    prompt: Prompt | None = None
    version: AgentVersion | None = None  # By default the agent's live version.


def find_agent(reference: str, actor: Actor) -> tuple[Agent, AgentVersion]:
    """Return the live agent with this id or name, and its live version. Raises Invalid unless the actor may use it."""
    key = Agent._meta.pk.get_prep_value(reference) if looks_like_id(reference) else None
    if found := hot_path.call("find_agent", key, reference):
        agent, version = hot_path.make_row(Agent, found[0]), hot_path.make_row(AgentVersion, found[1])
        if actor.agent_ids is None or agent.id in actor.agent_ids:
            return agent, version
    raise make_missing_error(Agent, reference, "agent")


def start_or_join(
    request: Request,
    *,
    actor: Actor,
    context: dict[str, Any] | None = None,
    metadata: dict[str, Any] | None = None,
    limits: Limits | None = None,
    on_behalf_of: str | None = None,
    user: str | None = None,
    confirmed: Sequence[Mapping[str, Any]] = (),
    files: Sequence[str] = (),
    thread: str | None = None,
    interrupt: bool = False,
    involved: Collection[str] = (),
    batch_id: str | None = None,
) -> tuple[Run, bool]:
    """Start a run, or send the request to its thread's live run. Return the run, and whether the request joined it."""
    check_limits(request.agent, limits or {})
    if actor.run_id:
        with lock_run(actor.run_id) as parent:
            if earlier := run_tree.list_children(parent, started_by_call=actor.call_id):
                return Run.objects.get(pk=earlier[0]), False  # The call that started this child is being retried.
            child = start_child(parent, request, actor, metadata or {}, limits or {}, started_by_call=actor.call_id)
            return child, False
    principal_id = members.find_member(on_behalf_of, field="on_behalf_of").id if on_behalf_of else None
    run = build_run(
        request,
        context=context or {},
        confirmed=[{**given, "tool": find(Tool, given["tool"], field="confirmed").id} for given in confirmed],
        metadata=metadata or {},
        lowered_limits=limits or {},
        started_by_id=actor.id,
        on_behalf_of_id=principal_id,
        involved=sorted({actor.id, principal_id or actor.id, *involved}),
        user=user,
        thread=thread,
        trigger_id=actor.trigger_id,
        batch_id=batch_id,
    )
    if thread:
        started = _start_in_thread(run, actor, files, interrupt=interrupt, inherits_context=context is None)
        return started, started.id != run.id
    if interrupt:
        raise Invalid("interrupt", "`interrupt` needs a `thread`, whose current run it interrupts.")
    return launch(run, actor, files=files), False


def start_child(parent: Run, request: Request, actor: Actor, metadata: Any, limits: Limits, **fields: Any) -> Run:
    """Start a child of `parent`. The caller must hold the parent's lock."""
    inherited = child_runs.inherit_fields(parent, request.agent, may_have_completed="schedule_id" in fields)
    inherited["lowered_limits"] = merge_limits(inherited["lowered_limits"], limits)
    inherited["involved"] = sorted({*inherited["involved"], *fields.pop("involved", ())})
    if "schedule_id" in fields:  # A schedule outlives the batch whose run created it.
        inherited["batch_id"] = None
    # The parent's metadata wins, because integrators route runs by it.
    return launch(build_run(request, metadata=metadata | parent.metadata, **inherited, **fields), actor)


def fork_run(
    run_id: str, *, actor: Actor, step: int, agent_version: int | None = None, input: str | None = None, **fields: Any
) -> Run:
    with lock_run(run_id) as original:
        continuations.check_forkable(original, step)
        agent = find(Agent, original.agent_id, field="agent", within=actor.match_allowed_agents())
        version = _choose_fork_version(agent, original, agent_version)
        kept = {name: getattr(original, name) for name in _KEPT_BY_A_FORK}
        involved = sorted({*original.involved, actor.id})
        run = build_run(
            Request(agent, original.input, version=version), started_by_id=actor.id, involved=involved, **kept, **fields
        )
        launch(run, actor, start=continuations.fork(run, original, step))
        undelivered = messages.list_undelivered(original) if step == original.steps else ()
        original.record_event("run.forked", {"fork": run.id, "step": step}, actor=actor)
    with lock_run(run.id) as fork:
        for one in undelivered:
            author = Actor(one.author_id, trigger_id=one.trigger_id)
            if one.kind == Message.Kind.MESSAGE:
                messages.store_message(fork, author, input=one.input, files=one.files, interrupt=one.interrupt)
            else:
                step_of_answer = {"step": 0} if one.kind == Message.Kind.ANSWER else {}
                messages.store_text(fork, one.kind, one.input, actor=author, **step_of_answer)
        if input:
            messages.store_message(fork, actor, input=input, files=[], interrupt=False)
    return run


def build_run(request: Request, **fields: Any) -> Run:
    """Return an unsaved run for `launch`. Each of `fields` goes to the `Run` or to its `LoopState`."""
    agent, version = request.agent, request.version or request.agent.versions.get(version=request.agent.version)
    loop_fields = {field.name: fields.pop(field.name) for field in LoopState._meta.fields if field.name in fields}
    run = hot_path.make_new(
        Run, tenant_id=agent.tenant_id, agent=agent, agent_version=version, input=request.input, **fields
    )
    run.loop = hot_path.make_new(
        LoopState, run=run, prompt_id=request.prompt.id if request.prompt else None, **loop_fields
    )
    return run


def check_limits(agent: Agent, limits: Limits) -> None:
    for name, ceiling in agent.run_limits.items():
        if Decimal(limits.get(name, 0)) > Decimal(ceiling):
            raise Invalid(f"limits.{name}", f"A run can only lower the agent's limit, which is {ceiling}.")


def lock_thread(thread: str) -> str | None:
    """Lock the thread, which comes before the lock of any of its runs. Return the id of the thread's last run."""
    locks.lock_name(f"thread {thread} of {current_scope().tenant_id}")
    return continuations.find_last_in_thread(thread)


def _choose_fork_version(agent: Agent, original: Run, asked: int | None) -> AgentVersion:
    number = asked or original.agent_version.version
    rollout = agent.rollouts.filter(pk=agent.rollout_id, version=number)
    is_candidate = number == original.agent_version.version and rollout
    if number in agent.drafts and not is_candidate:
        if asked:
            raise Conflict("draft", f"Version {number} is a draft, which only eval runs and rollouts can use.")
        number = agent.version  # The original's version has been rolled back.
    return versions.get_version(agent, number, "agent_version")


def _start_in_thread(run: Run, actor: Actor, files: Sequence[str], *, interrupt: bool, inherits_context: bool) -> Run:
    if (last_id := lock_thread(str(run.thread))) is None:
        return launch(run, actor, files=files)
    if interrupt:
        messages.interrupt_ended_runs(run.thread, actor)
    with lock_run(last_id) as last:
        if last.erased_at:
            return launch(run, actor, files=files)
        run.context = last.context if inherits_context else run.context
        ours, theirs = (jsontext.encode([one.agent_id, one.context], sort_keys=True) for one in (run, last))
        if ours != theirs:
            raise Conflict("other_conversation", "This thread has a different agent or `context`. Use a new `thread`.")
        # An outside event must not act in a user's accounts only because it names their thread.
        run.user = run.user or (None if actor.trigger_id else last.user)
        if run.user != last.user and (last.user or last.status not in ENDED):  # A live run cannot gain a user.
            raise Conflict("other_conversation", "This thread has a different `user`. Use a new `thread`.")
        run.involved = sorted({*run.involved, *last.involved})
        if last.status in ENDED:
            launch(run, actor, files=files, start=continuations.continue_from(run, last))
            pubsub.wake_after_commit(last.id)  # The thread's stream is waiting on that run.
            return takeovers.pass_on(last, run.id) if last.taken_over_at else run
        messages.add(last, actor=actor, input=run.input, files=files, interrupt=interrupt)
        _merge_into_live_run(last, run, actor)
        run_tree.add_involved(last, run.involved)
    return Run.objects.get(pk=last_id)


def _merge_into_live_run(live: Run, asked: Run, actor: Actor) -> None:
    """Give a thread's live run the members, confirmations, metadata and limits of a request that has joined it."""
    merged = {
        "involved": sorted({*live.involved, *asked.involved}),
        "confirmed": [*live.confirmed, *asked.confirmed],
        "metadata": live.metadata | asked.metadata,
        "lowered_limits": merge_limits(live.lowered_limits, asked.lowered_limits),
    }
    if changed := audit.find_differences(live, merged):
        live.update(**changed)
        live.record_event("run.joined", changed, actor=actor)
