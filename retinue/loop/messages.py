"""Messages from people to a live run, and the run's questions to them."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from retinue.calls import companions, ledger
from retinue.core.actors import SYSTEM, Actor
from retinue.core.errors import Conflict, TooLarge
from retinue.core.scope import database_now, system_scope, tenant_scope
from retinue.engine import lifecycle, queueing
from retinue.engine.driver import make_driver
from retinue.llm.exchange import Block
from retinue.loop import inputs
from retinue.loop.context import speakers, transcript
from retinue.loop.context.transcript import make_text_block
from retinue.runs import store
from retinue.runs.models import ENDED, CallStatus, Message, Priority, Purpose, Run, RunKind, RunStatus
from retinue.runs.models.runs import CALL_WAITS
from retinue.runs.run_tree import add_involved
from retinue.runs.store import lock_run

MAX_MESSAGES = 1000
INTERRUPTED_NOTE = "Not run, because the user interrupted. Read their message before you decide again."

_UNANSWERED = "Nobody answered your question in time. Continue without the answer if that is safe, or stop."
_HAS_NO_MODEL: dict[str, str] = {
    RunKind.UNDO: "is an undo, which has no model",
    RunKind.EXTERNAL: "is a session of an outside agent, which takes no messages from Retinue",
}
_EVENTS: dict[str, str] = {
    Message.Kind.REPLY: "conversation.replied",
    Message.Kind.NOTE: "conversation.noted",
    Message.Kind.ANSWER: "conversation.answered",
}
_HAS_INTERRUPTED = "was interrupted by a message"
_INTERRUPTED = {"kind": "interrupted", "gate": "deny", "reason": "A message has interrupted the run."}


def add(run: Run, *, actor: Actor, input: str, files: Sequence[str], interrupt: bool) -> None:
    """Add a message to a live run, and apply its interrupt. The caller must hold the run's lock."""
    check_takes_messages(run)
    check_room(run, Message.Kind.MESSAGE)
    store_message(run, actor, input=input, files=inputs.copy_files(run, files, actor), interrupt=interrupt)
    add_involved(run, [actor.id])
    if run.batch_id:
        run.priority = Priority.BEGUN
    if interrupt:
        run.void_confirmations = len(run.confirmed)  # The confirmations were for work that is no longer wanted.
        drop_unsent_calls(run, actor)
        lifecycle.cancel_descendants(run, actor, _HAS_INTERRUPTED)
        queueing.enqueue_if_waiting(run)
    if run.status == RunStatus.WAITING_FOR_INPUT:
        _stop_waiting(run)
    enqueue_to_answer(run)


def enqueue_to_answer(run: Run) -> None:
    """Have the agent answer its customer, although a call waits for approval or for a connection."""
    if run.status in CALL_WAITS and run.loop.owes_answer and not run.taken_over_at:
        queueing.enqueue(run)


def check_takes_messages(run: Run) -> None:
    if run.status in ENDED or run.kind != RunKind.AGENT:
        what = _HAS_NO_MODEL.get(run.kind, f"is {run.status}. To continue, fork it or use a `thread`")
        raise Conflict("run_ended", f"This run {what}.")
    refuse_trial(run)
    if run.loop.role:
        detail = f"The {run.loop.role}'s run takes no messages. Send the message to its parent run: {run.parent_id}."
        raise Conflict("independent", detail)


def check_room(run: Run, kind: Message.Kind) -> None:
    if run.messages.filter(kind=kind).count() >= MAX_MESSAGES:
        raise TooLarge("too_many", f"A run takes at most {MAX_MESSAGES:,} messages.")


def store_message(run: Run, actor: Actor, **given: Any) -> None:
    author = {"author_id": actor.id, "trigger_id": actor.trigger_id}
    message = Message.objects.create(run=run, created_at=database_now(), **author, **given)
    run.record_event("message.received", {"message": message.id, **given}, actor=actor)
    run.loop.has_messages, run.loop.is_interrupted = True, run.loop.is_interrupted or message.interrupt
    run.loop.owes_answer = bool(run.thread)


def store_text(run: Run, kind: str, text: str, *, actor: Actor, **data: Any) -> None:
    """Store a reply, a note or an answer. If the run has ended, the thread's next run reads it."""
    author_id = run.agent.identity_id if kind == Message.Kind.ANSWER else actor.id
    message = Message.objects.create(run=run, kind=kind, author_id=author_id, input=text, created_at=database_now())
    run.record_event(_EVENTS[kind], {"message": message.id, "text": text, **data}, actor=actor)
    run.loop.has_messages, run.loop.owes_answer = True, run.loop.owes_answer and kind == Message.Kind.NOTE


def interrupt_ended_runs(thread: str | None, actor: Actor) -> None:
    """Cancel the child runs that a thread's ended runs have left running."""
    if thread:
        ended = Run.objects.filter(thread=thread, status__in=ENDED, has_children=True)
        for run_id in ended.order_by("id").values_list("id", flat=True):
            with lock_run(run_id) as run:
                lifecycle.cancel_descendants(run, actor, _HAS_INTERRUPTED)


def drop_unsent_calls(run: Run, actor: Actor = SYSTEM) -> None:
    """Supersede the calls that the model chose before the interrupt. A call that is being sent cannot be stopped."""
    calls = store.read_calls_of_step(run) if run.has_open_calls else []
    for preview in companions.list_unsent(calls):
        if preview.purpose == Purpose.BEFORE:
            ledger.settle(preview, CallStatus.CANCELLED, _INTERRUPTED["reason"], actor=actor)
    for call in calls:
        if call.status in (CallStatus.PENDING, CallStatus.WAITING_FOR_APPROVAL):
            make_driver(run).backend.approver.supersede_approval(call, _INTERRUPTED)
            ledger.settle(call, CallStatus.SUPERSEDED, INTERRUPTED_NOTE, actor=actor)


def deliver(run: Run) -> None:
    if not run.loop.has_messages:
        return
    every = list_undelivered(run)
    # The model must not act on a part of what happened, such as a request without the note that forbids it.
    count = max([Message.MAX_PER_STEP, *(n for n, one in enumerate(every, 1) if one.kind != Message.Kind.MESSAGE)])
    waiting, later = every[:count], every[count:]
    transcript.append(run, "user", [block for message in waiting for block in make_blocks(message)])
    Message.objects.filter(pk__in=[message.id for message in waiting]).update(delivered_at_step=run.steps + 1)
    data = {"messages": [message.id for message in waiting], "step": run.steps + 1}
    run.record_event("message.delivered", data)
    run.loop.has_messages, run.loop.was_reminded = bool(later), False
    run.loop.owes_answer = run.loop.owes_answer and bool(later)
    run.loop.is_interrupted = any(message.interrupt for message in later)


def list_undelivered(run: Run) -> Sequence[Message]:
    return list(run.messages.filter(delivered_at_step=None).order_by("id")) if run.loop.has_messages else []


def make_blocks(message: Message) -> list[Block]:
    return [make_text_block(speakers.attribute(message.input, message.kind)), *inputs.present_files(message.files)]


def ask_question(run: Run, question: str) -> None:
    """Make the run wait for the user's answer, unless its backend answers at once."""
    if not make_driver(run).backend.answer_question(run, question):
        expires_at = database_now() + timedelta(seconds=run.agent.question_expires_in_seconds)
        run.loop.question, run.loop.asked_at, run.loop.question_expires_at = question, database_now(), expires_at
        lifecycle.wait_for_input(run, question, expires_at)


def refuse_trial(run: Run) -> None:
    if run.eval_run_id:
        raise Conflict("trial", "This run is a trial of an eval case, so only the case's script can control it.")


def expire_questions() -> None:
    with system_scope():
        overdue = Run.objects.filter(loop__question_expires_at__lte=database_now())
        found = list(overdue.values_list("tenant_id", "id")[:100])
    for tenant_id, run_id in found:
        with tenant_scope(tenant_id), lock_run(run_id) as run:
            if run.loop.question_expires_at and run.loop.question_expires_at <= database_now():
                run.record_event("question.expired")
                run.add_notice(_UNANSWERED)
                _stop_waiting(run)


def _stop_waiting(run: Run) -> None:
    run.loop.question = run.loop.question_expires_at = run.assignee_id = None
    queueing.enqueue(run)
