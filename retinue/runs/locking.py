"""The lock under which a run changes."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from retinue.core import pubsub
from retinue.core.compiled import Compiled
from retinue.core.errors import Conflict
from retinue.core.fields import IdField
from retinue.core.telemetry import logs
from retinue.runs.models import ACTIVE, Run

_LOCKED = Compiled(
    lambda run_id: Run.objects.select_for_update(no_key=True).defer("input", "metadata").filter(pk=run_id),
    IdField("run"),
)


def refuse_if_stale(waiting_since: datetime | None, seen: datetime | None) -> None:
    if seen not in (None, waiting_since):
        raise Conflict("changed_since", "The run no longer waits for this. Someone else may have dealt with it.")


@contextmanager
def locked_run(run_id: str) -> Iterator[Run]:
    """Every change to a run, its calls or its approvals happens in here. The run is saved on the way out.

    Replace its lists and dicts, rather than changing them in place, for the change to be seen.
    """
    run = _LOCKED.get(run_id)
    logs.note(run_id=run_id)
    before = {name: value for name, value in vars(run).items() if name != "id"}  # A deferred read sets it again.
    try:
        yield run
    except Exception as error:
        logs.attach(error, run_id=run_id)
        raise
    changed = [name for name, value in before.items() if vars(run)[name] is not value]
    run.save(update_fields=changed)
    if "status" in changed and run.status not in ACTIVE:
        pubsub.wake_after_commit(topic_of_stops(run_id))


def topic_of_stops(run_id: str) -> str:
    """For those who only wait for the run to stop. Its id alone is the topic of all that it does."""
    return f"{run_id}:stops"
