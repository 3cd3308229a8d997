"""Whom a run's memories are about. It comes from `context`, which no model can set."""

from retinue.core import cel
from retinue.core.errors import Forbidden
from retinue.runs.models import Run
from retinue.workspace.memories import MAX_SUBJECT_CHARACTERS


def subject_of(run: Run) -> str | None:
    """None if its memories are not kept by subject. Raises Forbidden if they are, and it has none.

    An agent that names none takes that of the agent which started it, or it could carry one customer's words to all.
    """
    if not (expression := next(filter(None, (agent.memory_subject for agent in run.payers)), None)):
        return None
    try:
        value = cel.value_of(expression, {"context": run.context})
    except ValueError:
        value = None
    if type(value) not in (str, int) or not 0 < len(str(value).strip()) <= len(str(value)) <= MAX_SUBJECT_CHARACTERS:
        raise Forbidden("no_subject", "Memories are kept by subject, and this run's context names none.")
    return str(value)


def subject_or_none(run: Run) -> str | None:
    """For reading: a run that names nobody still gets what is known to all."""
    try:
        return subject_of(run)
    except Forbidden:
        return None
