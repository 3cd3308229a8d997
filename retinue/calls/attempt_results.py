"""Carries what an attempt returned to the transaction that records it.

A result that is too long, or is not text, is kept as a file in the run's workspace.
"""

import mimetypes
from dataclasses import dataclass, replace
from itertools import zip_longest

from django.db import transaction

from retinue.calls import ledger
from retinue.calls.context import CallContext
from retinue.calls.transports import Attempt, Outcome
from retinue.core.errors import DomainError
from retinue.runs.models import Run, ToolCall
from retinue.runs.run_files import format_reference, keep_copy
from retinue.tools import executor
from retinue.tools.dispatch import Delivery, Result
from retinue.workspace import contents, excerpts
from retinue.workspace.models import Content

START_CHARACTERS = 2000


@dataclass(frozen=True)
class AttemptResult:
    attempt: Attempt
    outcome: Outcome
    whole_text: tuple[str, Content] | None = None  # A long result and a name for it. The content is already stored.
    parts: tuple[tuple[str, Content], ...] = ()

    def as_late_result(self) -> Result:
        """Return the result without making its change or keeping its files, because the call has moved on."""
        if self.outcome.change:
            return Result(Delivery.NOT_SENT, "Nothing was changed.")
        return executor.truncate_result(self.outcome.result, self.attempt.dispatch.max_characters)

    def apply(self, context: CallContext, call: ToolCall) -> Result:
        """Make the outcome's change, and add its files to the run's workspace. Needs the run's lock."""
        run, dispatch, result = context.run, self.attempt.dispatch, self._make_change(context.run)
        references, notes, tokens_left = [], [], self.attempt.max_tokens
        if self.whole_text:
            kept, body = keep_copy(run, "results", *self.whole_text, dispatch.actor), result.body or ""
            start = body[: min(START_CHARACTERS, dispatch.max_characters)]
            notes.append(context.caller.explain_long_result(call, len(body), format_reference(kept), len(start)))
            result, references = replace(result, body=start), [{**kept, "is_whole_text": True}]
        declared = [part.media_type for part in self.outcome.result.parts]
        for (name, content), declared_type in zip_longest(self.parts, declared[: len(self.parts)]):
            kept = keep_copy(run, "results", name, content, dispatch.actor)
            tokens = excerpts.estimate_tokens(content, tokens_left)
            tokens_left -= tokens or 0
            references.append({**kept, "tokens": tokens, "declared_type": declared_type})
            if not self.outcome.shown:
                description = excerpts.describe_content(content)
                notes.append(f"The result holds a file, kept as {format_reference(kept)} ({description}).")
        if references or call.result_files:
            ledger.save(call, result_files=references)
        result = replace(result, parts=()) if self.parts else result
        return executor.truncate_result(result.noting(*notes), dispatch.max_characters)

    def _make_change(self, run: Run) -> Result:
        result = self.outcome.result
        if not self.outcome.change:
            return result
        contents.schedule_check(content.id for content in self.outcome.stored)
        try:
            with transaction.atomic():
                changed = executor.filter_result(self.outcome.change(run), self.attempt.dispatch)
        except DomainError as error:
            return Result(Delivery.REFUSED, error.detail)
        return replace(result, body=changed.body or result.body).noting(changed.note)


def store_files(attempt: Attempt, outcome: Outcome) -> AttemptResult:
    tenant_id, body, whole_text = attempt.run.tenant_id, outcome.result.body or "", None
    if len(body) > attempt.dispatch.max_characters:
        name = f"{attempt.call_id}.{'json' if body.lstrip()[:1] in '{[' else 'txt'}"
        whole_text = name, contents.store(tenant_id, [(name, body.encode())], encoding="utf-8")[0]
    named = [
        (f"{attempt.call_id}-{number}{mimetypes.guess_extension(part.media_type) or '.bin'}", part.data)
        for number, part in enumerate(outcome.result.parts, 1)
    ]
    parts = tuple(zip((name for name, _ in named), contents.store(tenant_id, named), strict=True))
    return AttemptResult(attempt, outcome, whole_text, (outcome.shown,) if outcome.shown else parts)
