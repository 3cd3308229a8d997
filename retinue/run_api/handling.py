"""What a person does with a conversation: take it over, reply to the customer, and hand it back."""

from collections.abc import Iterator
from contextlib import contextmanager

from retinue.core.actors import Actor
from retinue.core.errors import Conflict
from retinue.core.scope import database_now
from retinue.loop import messages, starting, takeovers
from retinue.run_api import claims, services
from retinue.runs import run_tree
from retinue.runs.models import ENDED, Message, Run, RunKind, RunStatus
from retinue.runs.store import lock_run


def take_over(of: Run, *, actor: Actor) -> None:
    with _lock_last_run(of) as run:
        claims.check_unclaimed(run, actor)
        if not run.taken_over_at:
            _check_not_over(run)
        _take(run, actor)


def reply(of: Run, *, actor: Actor, text: str) -> None:
    with _lock_last_run(of) as run:
        _check_with_person(run, actor, "The agent has this conversation. Take it over before you reply.")
        _check_not_over(run)
        if not (run.taken_over_at and claims.find_claimant(run)):
            _take(run, actor)
        messages.check_room(run, Message.Kind.REPLY)
        messages.store_text(run, Message.Kind.REPLY, text, actor=actor)
        run_tree.add_involved(run, [actor.id])


def hand_back(of: Run, *, actor: Actor, note: str | None = None) -> None:
    with _lock_last_run(of) as run:
        _check_with_person(run, actor, "The agent already has this conversation.")
        services.hand_back(run, actor=actor, note=note)


def _take(run: Run, actor: Actor) -> None:
    if not run.taken_over_at:
        run.taken_over_at = database_now()
        run.record_event("conversation.taken_over", actor=actor)
    if not claims.find_claimant(run):
        claims.set_claimant(run, run, actor.id, actor=actor)
    takeovers.silence(run, actor)


def _check_not_over(run: Run) -> None:
    if run.status in ENDED and not run.thread:
        raise Conflict("run_ended", "This run has ended and has no thread, so its conversation is over.")


def _check_with_person(run: Run, actor: Actor, otherwise: str) -> None:
    if not (run.taken_over_at or run.status == RunStatus.NEEDS_HUMAN):
        raise Conflict("not_taken_over", otherwise)
    claims.check_may_act(run, actor)


@contextmanager
def _lock_last_run(of: Run) -> Iterator[Run]:
    """Lock the run that holds the conversation's present state: the last run of the thread, if there is a thread."""
    with lock_run((of.thread and starting.lock_thread(of.thread)) or of.id) as run:
        messages.refuse_trial(run)
        if run.kind != RunKind.AGENT or run.erased_at or run.agent_id != of.agent_id:
            raise Conflict(
                "no_conversation", "This run has no conversation: it was erased, or is an undo or a session."
            )
        yield run
