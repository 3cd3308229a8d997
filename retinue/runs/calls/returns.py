"""Makes an attempt, and readies what came back for the commit. A long or binary result goes to a file."""

import logging
import mimetypes
from collections.abc import Callable
from dataclasses import dataclass, replace

from django.db import transaction

from retinue.core.errors import Refusal
from retinue.runs import desk, showing
from retinue.runs.builtins import catalog
from retinue.runs.builtins.work import Job, Work
from retinue.runs.calls import attachments, ledger
from retinue.runs.calls.sending import Attempt
from retinue.runs.models import Run, ToolCall
from retinue.tools import executor
from retinue.tools.dispatch import Delivery, Result
from retinue.tools.models import READ_RESULT
from retinue.workspace import contents
from retinue.workspace.models import Content

logger = logging.getLogger(__name__)

START_CHARACTERS = 2000


@dataclass(frozen=True)
class Return:
    attempt: Attempt
    work: Work
    whole_text: tuple[str, Content] | None = None
    parts: tuple[tuple[str, Content], ...] = ()

    @property
    def unfiled(self) -> Result:
        """For an answer that comes too late to change anything."""
        if self.work.change:
            return Result(Delivery.NOT_SENT, "Nothing was changed.")
        return executor.bounded(self.work.result, self.attempt.dispatch.max_characters)

    def commit(self, run: Run, call: ToolCall) -> Result:
        """Hold the run's lock."""
        result = self._with_change(run)
        references, notes, tokens_left = [], [], self.attempt.max_tokens
        if self.whole_text:
            kept = desk.keep_copy(run, "results", *self.whole_text, self.attempt.dispatch.actor)
            start = (result.body or "")[: min(START_CHARACTERS, self.attempt.dispatch.max_characters)]
            notes.append(
                f"The result has {len(result.body or ''):,} characters, and is kept as {desk.own_path(kept)}. "
                f"Its start follows. Read on with `{READ_RESULT}`, `reference` {call.id} and `offset` {len(start)}."
            )
            result, references = replace(result, body=start), [{**kept, "is_whole_text": True}]
        for name, content in self.parts:
            kept = desk.keep_copy(run, "results", name, content, self.attempt.dispatch.actor)
            tokens = showing.tokens_to_show(content, tokens_left)
            tokens_left -= tokens or 0
            references.append({**kept, "tokens": tokens})
            if not self.work.shown:
                notes.append(f"The result holds a file, kept as {desk.own_path(kept)} ({showing.described(content)}).")
        if references or call.result_files:
            ledger.save(call, result_files=references)
        result = replace(result, parts=()) if self.parts else result
        return executor.bounded(result.noting(*notes), self.attempt.dispatch.max_characters)

    def _with_change(self, run: Run) -> Result:
        result = self.work.result
        if not self.work.change:
            return result
        contents.check_soon(content.id for content in self.work.stored)
        try:
            with transaction.atomic():
                changed = executor.cleared(self.work.change(run), self.attempt.dispatch)
        except Refusal as refusal:
            return Result(Delivery.REFUSED, refusal.detail)
        return replace(result, body=changed.body or result.body).noting(changed.note)


def make(attempt: Attempt, abandoned: Callable[[], bool]) -> Return:
    """With no transaction open."""
    try:
        work = _do(attempt, abandoned)
    except Exception as error:
        # Only the type is logged, since the message may quote the request and its credential.
        logger.error("Sending %s raised %s", attempt.call_id, type(error).__name__)
        return Return(attempt, Work(Result(Delivery.UNCERTAIN, "The exchange with the tool broke down.")))
    try:
        return _with_files(attempt, work) if attempt.dispatch.is_for_model else Return(attempt, work)
    except Exception as error:  # The call has happened, and its result must not be lost with its file.
        why = error.detail if isinstance(error, Refusal) else ""
        logger.warning("Could not keep the result of %s as a file: %s", attempt.call_id, type(error).__name__)
        return Return(attempt, replace(work, result=work.result.noting(f"It could not be kept as a file. {why}")))


def _do(attempt: Attempt, abandoned: Callable[[], bool]) -> Work:
    dispatch = attempt.dispatch
    if attempt.stated:
        return Work(executor.cleared(attempt.stated, dispatch))
    if attempt.desk and (operation := catalog.operation_of(dispatch.version)):
        try:
            work = operation.do(Job(attempt.run, attempt.desk, dispatch, attempt.max_tokens, abandoned))
        except Refusal as refusal:
            return Work(Result(Delivery.REFUSED, refusal.detail))
        if work.shown and dispatch.sieve.is_set:
            return Work(Result(Delivery.REFUSED, "The file is withheld, since it cannot be filtered."))
        return replace(work, result=executor.cleared(work.result, dispatch))
    try:
        arguments = attachments.as_sent(dispatch.version, dispatch.arguments, attempt.files)
    except contents.StorageFailed as failure:
        return Work(Result(Delivery.NOT_SENT, f"Not sent. {failure.detail}", is_busy=True))
    return Work(executor.exchange(replace(dispatch, arguments=arguments)))


def _with_files(attempt: Attempt, work: Work) -> Return:
    tenant_id, body, whole_text = attempt.run.tenant_id, work.result.body or "", None
    if len(body) > attempt.dispatch.max_characters:
        name = f"{attempt.call_id}.{'json' if body.lstrip()[:1] in '{[' else 'txt'}"
        whole_text = name, contents.keep(tenant_id, [(name, body.encode())], encoding="utf-8")[0]
    named = [
        (f"{attempt.call_id}-{number}{mimetypes.guess_extension(part.media_type) or '.bin'}", part.data)
        for number, part in enumerate(work.result.parts, 1)
    ]
    parts = tuple(zip((name for name, _ in named), contents.keep(tenant_id, named), strict=True))
    return Return(attempt, work, whole_text, (work.shown,) if work.shown else parts)
