"""Measures an agent's success rate, and pauses an agent whose latest runs mostly fail."""

from django.db.models import BooleanField, ExpressionWrapper

from retinue.agents.models import Agent
from retinue.core.actors import SYSTEM
from retinue.core.locks import LockTimeout, lock_timeout
from retinue.engine import pausing
from retinue.runs.models import (
    BATCH_BUDGET,
    CONCLUDED,
    HAS_RESULT,
    REAL,
    SUCCEEDED,
    TAKEN_OVER,
    Run,
    RunKind,
    RunStatus,
)

_COUNTED = (RunStatus.COMPLETED, RunStatus.FAILED, RunStatus.NEEDS_HUMAN)


def pause_agent_if_failing(run: Run) -> None:
    """Apply the agent's `auto_pause` after `run` has stopped."""
    # A child run does not count, since the agent that started it could have set it up to fail.
    is_counted = run.status in _COUNTED and run.kind == RunKind.AGENT and not (run.root_id or run.eval_run_id)
    if not (is_counted and run.agent.auto_pause) or run.stop_reason in (BATCH_BUDGET, TAKEN_OVER):
        return
    # The agent is locked so that runs which stop together see each other.
    try:
        with lock_timeout():
            agent = Agent.objects.select_for_update(no_key=True).get(pk=run.agent_id)
    except LockTimeout:
        return  # The next run to stop counts this one too.
    if agent.paused_at or not agent.auto_pause:
        return
    window, threshold = agent.auto_pause["window"], agent.auto_pause["min_success_rate"]
    since = agent.resumed_at or agent.created_at  # Otherwise the same failures would pause a resumed agent.
    counted = Run.objects.filter(REAL, HAS_RESULT, agent=agent, kind=RunKind.AGENT, root=None)
    others = counted.filter(stopped_at__gt=since).exclude(pk=run.pk).exclude(stop_reason=BATCH_BUDGET)
    statuses = [run.status, *others.order_by("-stopped_at").values_list("status", flat=True)[: window - 1]]
    completed = statuses.count(RunStatus.COMPLETED)
    if len(statuses) == window and completed / window < threshold:
        reason = f"{completed} of its last {window} runs completed, and `auto_pause.min_success_rate` is {threshold}."
        pausing.pause(agent, actor=SYSTEM, reason=reason)


def list_latest_successes(agent: Agent, count: int) -> list[bool]:
    runs = Run.objects.filter(CONCLUDED, agent=agent, agent_version__version=agent.version, stopped_at__isnull=False)
    endings = runs.annotate(succeeded=ExpressionWrapper(SUCCEEDED, BooleanField())).order_by("-stopped_at")
    return [bool(succeeded) for succeeded in endings.values_list("succeeded", flat=True)[:count]]
