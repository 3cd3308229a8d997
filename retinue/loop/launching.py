"""Gives a new run its version, model and first prompt, and queues it."""

from collections.abc import Sequence
from typing import Any

from django.db.models import F

from retinue.agents import versions
from retinue.agents.models import Agent, AgentVersion
from retinue.core import cel, hot_path, jsontext
from retinue.core.actors import Actor
from retinue.core.errors import Invalid
from retinue.core.telemetry import logs, traces
from retinue.engine import queueing
from retinue.loop import inputs, plans
from retinue.loop.context import briefing, segments, speakers
from retinue.loop.context.transcript import make_text_block
from retinue.loop.continuations import StartingPoint
from retinue.loop.model_choice import choose_model
from retinue.runs import memory_subjects
from retinue.runs.models import Phase, Run
from retinue.tools import schemas


def launch(run: Run, actor: Actor, *, files: Sequence[str] = (), start: StartingPoint | None = None) -> Run:
    if run.agent.rollout_id and not (run.root_id or run.eval_run_id or run.loop.fork_step is not None):
        _assign_rollout_version(run)
    run.loop.window_tokens = run.agent_version.context_terms["window_tokens"]
    _choose_first_phase(run)
    check_context(run.agent_version, run.context, is_inherited=bool(run.root_id))
    choose_model(run)
    start = start or StartingPoint(opening=[make_text_block(speakers.attribute(run.input))])
    run.loop.files, run.subject = inputs.copy_files(run, files, actor), memory_subjects.find_subject_or_none(run)
    run.loop.stage = (plans.get_current_stage(run) or {}).get("name")
    opening = [*start.opening, *inputs.present_files(run.loop.files), *briefing.make_opening_blocks(run)]
    if given := [f"run/{path}" for path in run.loop.pending_files or () if path.startswith("input/")]:
        opening.insert(1, make_text_block(f"These files are attached: {', '.join(given)}"))
    run.traceparent = traces.get_traceparent()
    queueing.enqueue(run)
    hot_path.insert(run)
    hot_path.insert(run.loop)
    logs.add_context(run_id=run.id)
    segments.begin_first(run, opening, after=start.turns, hand_off=start.hand_off)
    data = {
        "agent": run.agent_id,
        "agent_version": run.agent_version.version,
        "model": run.loop.model,
        "on_behalf_of": run.on_behalf_of_id,
        "parent_run": run.parent_id,
        "limits": run.loop.limits,
        **{name: getattr(run, name) for name in ("input", "context", "metadata", "confirmed")},
    }
    loop = run.loop
    links = {"files": loop.files, "thread": run.thread, "follows": run.follows_id, "fork_step": loop.fork_step}
    links |= {"prompt": loop.prompt_id, "schedule": run.schedule_id, "role": loop.role, "rollout": loop.rollout_id}
    links |= {"eval_run": run.eval_run_id, "batch": run.batch_id, "user": run.user}
    data |= {name: value for name, value in links.items() if value not in (None, [])}
    run.record_event("run.created", data, actor=actor)
    return run


def check_context(version: AgentVersion | Agent, context: dict[str, Any], *, is_inherited: bool = False) -> None:
    if problem := schemas.find_problem(context, version.context_schema or {}):
        problem = "the context is inherited, so the details are hidden." if is_inherited else problem
        raise Invalid("context", f"This does not fit the agent's `context_schema`: {problem}")


def _assign_rollout_version(run: Run) -> None:
    """Choose the live or the candidate version. A key that gets the candidate keeps it as the percentage grows."""
    rollouts = run.agent.rollouts.filter(pk=run.agent.rollout_id)
    rollout, key = rollouts.get(), run.thread or run.id
    try:
        key = cel.evaluate_json(rollout.sticky_by, {"context": run.context}) if rollout.sticky_by else key
    except ValueError:
        rollouts.update(unkeyed_runs=F("unkeyed_runs") + 1)
    run.loop.rollout_id = rollout.id
    if int(jsontext.compute_digest([rollout.id, key])[:8], 16) < rollout.percent / 100 * 2**32:
        live, run.agent_version = run.agent_version, versions.get_version(run.agent, rollout.version)
        try:
            check_context(run.agent_version, run.context)
            choose_model(run)
        except Invalid:  # The run falls back to the live version, and the error counts against the candidate.
            run.agent_version, run.loop.rollout_id = live, None
            rollouts.update(refused_runs=F("refused_runs") + 1)


def _choose_first_phase(run: Run) -> None:
    planner, evaluator = run.agent_version.planner, run.agent_version.evaluator
    if planner and not run.loop.role:
        run.loop.role_state, run.loop.phase, run.loop.sprint, run.loop.round = {}, Phase.PLANNING, None, None
    elif evaluator and not run.loop.role:
        run.loop.role_state, run.loop.sprint, run.loop.round = {"proposals": 0}, 1, 1
        run.loop.phase = Phase.CONTRACT if evaluator["contract_rounds"] else Phase.WORK
