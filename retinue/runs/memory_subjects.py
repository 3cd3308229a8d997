"""Decides whom a run's memories are about, from the run's `context`, `user` and origin. A model can set none."""

from typing import Any

from retinue.core import cel, jsontext
from retinue.core.errors import Forbidden
from retinue.runs.models import Run
from retinue.workspace.memories import MAX_SUBJECT_CHARACTERS, Audience


def find_subject(run: Run) -> str | None:
    """Return the run's subject, or None if memories are not kept by subject. Raises Forbidden if one is missing.

    An agent with no `memory_subject` uses its delegating agent's, or it could carry one customer's words to all.
    """
    if not (expression := next(filter(None, (agent.memory_subject for agent in run.billed_agents)), None)):
        return None
    try:
        value = cel.evaluate_json(expression, {"context": run.context})
    except ValueError:
        value = None
    if type(value) not in (str, int) or not 0 < len(str(value).strip()) <= len(str(value)) <= MAX_SUBJECT_CHARACTERS:
        raise Forbidden("no_subject", "Memories are stored by subject, and this run's context gives no subject.")
    return str(value)


def find_subject_or_none(run: Run) -> str | None:
    try:
        return find_subject(run)
    except Forbidden:
        return None


def find_audience(run: Run) -> Audience:
    """Return whose memories the run recalls. With a subject, that includes those from before the agent had one."""
    try:
        return Audience(find_subject(run), compute_scope(run))
    except Forbidden:  # A run that names nobody still gets the shared memories.
        return Audience()


def compute_scope(run: Run) -> str:
    """Return what keeps customers' memories apart when the agent has no `memory_subject`."""
    # All anonymous customers have a context such as {"customer": null, "channel": "web"} in common.
    if _is_filled_in(run.context):
        return f"context:{jsontext.compute_digest([run.context, run.user] if run.user else run.context)}"
    # A run that an agent started belongs to its root's conversation, as do a thread's later runs and forks.
    starts = Run.objects.only("origin_id", "schedule_id")
    root = starts.get(pk=run.root_id) if run.root_id else run
    first = starts.get(pk=root.origin_id) if root.origin_id else root
    return f"schedule:{first.schedule_id}" if first.schedule_id else f"conversation:{first.id}"


def _is_filled_in(value: Any) -> bool:
    """Say whether the value, and everything inside it, is neither null, blank nor empty."""
    if isinstance(value, dict | list):
        return bool(value) and all(map(_is_filled_in, value.values() if isinstance(value, dict) else value))
    return bool(value.strip()) if isinstance(value, str) else value is not None
