"""Reads one run for the API, through the hot path, since every caller asks for each run that it starts."""

from contextlib import nullcontext
from typing import Any

from retinue.agents.models import Agent, AgentVersion
from retinue.connections import links
from retinue.core import hot_path
from retinue.core.actors import Actor
from retinue.core.errors import NotFound
from retinue.core.scope import in_scope, tenant_scope
from retinue.run_api.access import find_visible_runs
from retinue.run_api.serializers import RunSerializer
from retinue.runs.models import LoopState, Run, RunStatus, UndoState

# Building a serializer's fields takes longer than using them. This one keeps no state, so all requests share it.
_serializer = RunSerializer()


def read_run(run_id: str, actor: Actor) -> Run:
    """Return a run that the actor may see, with all that `represent` needs. Raises NotFound."""
    found = hot_path.call("read_run", Run._meta.pk.get_prep_value(run_id), False)
    if not found or (actor.match_allowed_runs() and not find_visible_runs(actor).filter(pk=run_id).exists()):
        raise NotFound("run")
    return make_run(found)


def make_run(found: dict[str, Any]) -> Run:
    """Return the run for the result of `hot_read_run`."""
    run = hot_path.make_row(Run, found["run"])
    run.input, run.metadata, run.agent = found["input"], found["metadata"], hot_path.make_row(Agent, found["agent"])
    run.agent_version = hot_path.make_new(AgentVersion, id=run.agent_version_id, version=found["version"])
    run.loop = hot_path.make_row(LoopState, found["loop"]) if found["loop"] else LoopState()
    run.loop.run = run
    if found["cannot_undo"] is not None:
        run.undo = UndoState(cannot_undo=found["cannot_undo"])
    return run


def represent(run: Run, reader: Actor | None = None) -> dict[str, Any]:
    """Return the run's fields, with any link for its user that `reader` may see."""
    shown = _serializer.to_representation(run)
    if run.status == RunStatus.WAITING_FOR_CONNECTION and reader and links.may_see(reader):
        with nullcontext() if in_scope() else tenant_scope(run.tenant_id):
            shown["waiting_on"] = links.add_urls(shown["waiting_on"])
    return shown
