"""What a child run inherits from the run that starts it. A child can do no more than its parent could."""

from typing import Any

from retinue.agents.models import Agent
from retinue.core.errors import Conflict
from retinue.runs import run_tree
from retinue.runs.models import ENDED, Run, RunRole, RunStatus

MAX_GENERATIONS = 5
# The most runs in one tree, by role. A planner's or an evaluator's runs are bounded by its questions and rounds.
MAX_RUNS = {None: 100, RunRole.VERIFIER: 1000}
# These bound a run and its descendants together, so they are not copied. The other limits hold for each run by itself.
_SHARED_LIMITS = ("max_cost_usd", "max_total_tokens")


def inherit_fields(
    parent: Run, agent: Agent, *, may_have_completed: bool = False, role: RunRole | None = None
) -> dict[str, Any]:
    """Return the fields of a new child of `parent`, which the caller must have locked. Raises LockTimeout."""
    # A schedule outlasts the run that made it, and a trial is scored after it has ended.
    may_start = parent.status not in ENDED or (may_have_completed and parent.status == RunStatus.COMPLETED)
    if parent.erased_at or not may_start:
        raise Conflict("run_ended", "The parent run has ended, so it cannot start a run.")
    if len(parent.ancestors) >= MAX_GENERATIONS:
        raise Conflict("too_deep", f"Runs can start runs only {MAX_GENERATIONS} levels deep.")
    run_tree.lock_tree(parent)
    if role in MAX_RUNS and Run.objects.filter(root_id=parent.tree_id, loop__role=role).count() >= MAX_RUNS[role]:
        raise Conflict("too_many_runs", f"A run can have at most {MAX_RUNS[role]} such descendant runs.")
    parent.has_children = True
    ancestors = [*parent.ancestors, parent.id]
    their_agents = Run.objects.filter(pk__in=ancestors).order_by("id").values_list("agent_id", flat=True)
    return {
        "root_id": parent.tree_id,
        "ancestors": ancestors,
        "delegator_ids": [agent_id for agent_id in dict.fromkeys(their_agents) if agent_id != agent.id],
        "lowered_limits": {name: limit for name, limit in parent.limits.items() if name not in _SHARED_LIMITS},
        # An agent's grants bind the runs that it starts itself, even if they do not bind its evaluator.
        "independent_of": [agent_id for agent_id in parent.independent_of if agent_id != parent.agent_id],
        **{
            name: getattr(parent, name)
            for name in ("context", "user", "started_by_id", "on_behalf_of_id", "involved", "eval_run_id", "batch_id")
        },
        **{name: getattr(parent.loop, name) for name in ("script", "phase", "sprint", "round")},
    }
