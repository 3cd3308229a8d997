"""An agent reads again what it was given: a result, the request, a message, or a file of its run."""

from dataclasses import dataclass, field
from typing import Any

from django.db.models import Q

from retinue.calls import ledger
from retinue.core.errors import DomainError, Invalid
from retinue.engine.leases import Lease
from retinue.loop.context import briefing, message_history, window
from retinue.runs import run_files
from retinue.runs.models import CallStatus, Message, Run, ToolCall
from retinue.tools.dispatch import Delivery, Result
from retinue.tools.models import READ_RESULT
from retinue.workspace import excerpts, files
from retinue.workspace.excerpts import Excerpt
from retinue.workspace.models import OWN, Content, FileVersion


@dataclass
class ReadBack:
    call_id: str
    source: str | Content
    wanted: dict[str, Any]
    characters: int
    tokens: int
    excerpt: Excerpt | DomainError = field(init=False)
    may_yield_after = False

    def perform(self, lease: Lease) -> None:
        try:
            self.excerpt = (
                excerpts.excerpt_of(self.source, self.wanted, self.characters)
                if isinstance(self.source, str)
                else excerpts.excerpt_of_file(self.source, self.wanted, characters=self.characters, tokens=self.tokens)
            )
        except DomainError as refusal:
            self.excerpt = refusal

    def record(self, run: Run, lease: Lease) -> None:
        if not (call := ToolCall.objects.filter(pk=self.call_id, status=CallStatus.PENDING).first()):
            return
        if isinstance(self.excerpt, DomainError):
            ledger.settle(call, CallStatus.FAILED, self.excerpt.detail)
            return
        if content := self.excerpt.shown:
            version = FileVersion.objects.filter(workspace=run.workspace, content=content).earliest("id")
            tokens = excerpts.tokens_to_show(content, self.tokens)
            ledger.save(call, result_files=[{**run_files.make_reference(version, content), "tokens": tokens}])
        result = Result(Delivery.SUCCEEDED, body=self.excerpt.text if (self.excerpt.text or "").strip() else None)
        ledger.settle(call, CallStatus.SUCCEEDED, self.excerpt.note, result=result)


def next_read(run: Run, calls: list[ToolCall]) -> ReadBack | None:
    """Hold the run's lock."""
    room = window.characters_for_each(run, len(calls)), window.tokens_for_each(run, len(calls))
    for call in calls:
        if call.tool_name == READ_RESULT and call.status == CallStatus.PENDING:
            try:
                return ReadBack(call.id, _source(run, call.arguments.get("reference")), call.arguments, *room)
            except DomainError as refusal:
                ledger.settle(call, CallStatus.FAILED, refusal.detail)
    return None


def _source(run: Run, reference: str | None) -> str | Content:
    conversation = Q(run=run) | Q(run__origin_id=run.origin_id) if run.origin_id else Q(run=run)
    calls = ToolCall.objects.filter(conversation, tool__isnull=False, companion_of=None)
    if reference is None:
        return "\n".join(map(briefing.line_for, calls.defer("result").order_by("id")))
    if reference == message_history.REQUEST:
        return run.input
    if run.origin_id and (earlier := Run.objects.filter(origin_id=run.origin_id, pk=reference).first()):
        return earlier.input
    if reference.startswith(f"{OWN}/"):
        content = files.find(
            run_files.ensure_workspace(run).id, reference.removeprefix(f"{OWN}/").replace("\0", "")
        ).content
        assert content
        return content
    if message := Message.objects.filter(conversation, pk=reference).first():
        return message.input
    call = calls.filter(Q(pk=reference) | Q(external_id=reference.replace("\0", ""))).first()
    if not call:
        raise Invalid("reference", "No call of yours has this id. Leave `reference` out to list them.")
    return ledger.find_whole_result(call) or call.result or call.note
