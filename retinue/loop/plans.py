"""The agent's own list of tasks, and the stages into which an admin has divided its work. Needs the run's lock."""

from typing import Any

from retinue.core import jsontext
from retinue.core.errors import Invalid
from retinue.runs.models import Run
from retinue.tools.schema_builders import make_object

STATUSES = ("pending", "in_progress", "completed", "failed", "skipped")
STAGE_LIMIT = "stage_limit"

_TASK = make_object(
    "title status",
    title={"type": "string", "minLength": 1, "maxLength": 200},
    status={"type": "string", "enum": list(STATUSES)},
    note={"type": "string", "maxLength": 1000},
)
SCHEMA = make_object(
    "tasks",
    tasks={"type": "array", "items": _TASK, "maxItems": 100, "description": "Every task, in order."},
    stage={"type": "string", "description": "Your current stage, if your briefing lists stages."},
)


def update(run: Run, arguments: dict[str, Any]) -> None:
    """Replace the run's plan, and enter the stage if one is given. Raises Invalid if the stage is unknown."""
    names = [stage["name"] for stage in run.agent.stages]
    if (stage := arguments.get("stage")) and stage not in names:
        raise Invalid("stage", f"The stages are: {', '.join(names)}." if names else "This agent has no stages.")
    run.loop.plan = jsontext.clean(arguments["tasks"])
    run.record_event("plan.updated", summarise_progress(run) or {}, actor=run.agent_actor)
    if stage and stage != run.loop.stage:
        run.loop.stage = stage
        run.record_event("stage.entered", {"stage": stage}, actor=run.agent_actor)


def summarise_progress(run: Run) -> dict[str, Any] | None:
    if run.loop.plan is None:
        return None
    counts = {status: sum(task["status"] == status for task in run.loop.plan) for status in STATUSES}
    return {"tasks": run.loop.plan, "total": len(run.loop.plan), **counts}


def get_current_stage(run: Run) -> dict[str, Any] | None:
    """Return the run's stage as the agent declares it now, or the first stage if that one is not declared."""
    stages: list[dict[str, Any]] = run.agent.stages
    return next((stage for stage in stages if stage["name"] == run.loop.stage), stages[0] if stages else None)


def count_step(run: Run, tokens: int) -> None:
    """Add a step and its tokens to the current stage. A run that returns to a stage keeps its earlier usage there."""
    if stage := get_current_stage(run):
        run.loop.stage, used = stage["name"], run.loop.stage_usage.get(stage["name"], {"steps": 0, "tokens": 0})
        used = {"steps": used["steps"] + 1, "tokens": used["tokens"] + tokens}
        run.loop.stage_usage = run.loop.stage_usage | {run.loop.stage: used}


def explain_exhausted_limit(run: Run) -> str | None:
    stage = get_current_stage(run) or {"name": ""}
    for unit, used in run.loop.stage_usage.get(stage["name"], {}).items():
        if (limit := stage.get(f"max_{unit}")) and used >= limit:
            usage = f"{used:,} {unit} of its {limit:,}"
            return f"The stage {stage['name']} has used {usage}. Resuming the run renews this limit."
    return None


def renew_stage(run: Run) -> None:
    exhausted = (get_current_stage(run) or {}).get("name")
    run.loop.stage_usage = {name: used for name, used in run.loop.stage_usage.items() if name != exhausted}
