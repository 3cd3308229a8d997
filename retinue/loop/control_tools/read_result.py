"""The control tool with which an agent reads again a result, the request, a message, or a file of its run."""

from dataclasses import dataclass, field
from typing import Any

from django.db.models import Q

from retinue.calls import ledger
from retinue.core.errors import DomainError, Invalid
from retinue.engine.driver import Action
from retinue.engine.leases import Lease
from retinue.loop.context import briefing, message_history, window
from retinue.runs import run_files
from retinue.runs.models import CallStatus, Message, Run, ToolCall
from retinue.tools.dispatch import Delivery, Result
from retinue.tools.models import READ_RESULT
from retinue.workspace import excerpts, files
from retinue.workspace.excerpts import Excerpt
from retinue.workspace.models import RUN_WORKSPACE, Content, FileVersion


@dataclass
class ReadResult(Action):
    call_id: str
    source: str | Content
    arguments: dict[str, Any]
    characters: int
    tokens: int
    excerpt: Excerpt | DomainError = field(init=False)
    may_yield_after = False

    def perform(self, lease: Lease) -> None:
        source, wanted = self.source, self.arguments
        try:
            if isinstance(source, str):
                self.excerpt = excerpts.cut_excerpt(source, wanted, self.characters)
            else:
                self.excerpt = excerpts.read_excerpt(source, wanted, characters=self.characters, tokens=self.tokens)
        except DomainError as error:
            self.excerpt = error

    def record(self, run: Run, lease: Lease) -> None:
        if not (call := ToolCall.objects.filter(pk=self.call_id, status=CallStatus.PENDING).first()):
            return
        if isinstance(self.excerpt, DomainError):
            ledger.settle(call, CallStatus.FAILED, self.excerpt.detail)
            return
        if content := self.excerpt.shown:
            version = FileVersion.objects.filter(workspace=run.workspace, content=content).earliest("id")
            tokens = excerpts.estimate_tokens(content, self.tokens)
            ledger.save(call, result_files=[{**run_files.make_reference(version, content), "tokens": tokens}])
        result = Result(Delivery.SUCCEEDED, body=self.excerpt.text if (self.excerpt.text or "").strip() else None)
        ledger.settle(call, CallStatus.SUCCEEDED, self.excerpt.note, result=result)


def find_next_read(run: Run, calls: list[ToolCall]) -> ReadResult | None:
    """Return the action for the step's first pending read, if there is one. The caller must hold the run's lock."""
    room = window.get_result_characters(run, len(calls)), window.get_result_tokens(run, len(calls))
    for call in calls:
        if call.tool_name == READ_RESULT and call.status == CallStatus.PENDING:
            try:
                source = _resolve_reference(run, call.arguments.get("reference"))
                return ReadResult(call.id, source, call.arguments, *room)
            except DomainError as error:
                ledger.settle(call, CallStatus.FAILED, error.detail)
    return None


def _resolve_reference(run: Run, reference: str | None) -> str | Content:
    conversation = Q(run=run) | Q(run__origin_id=run.origin_id) if run.origin_id else Q(run=run)
    calls = ToolCall.objects.filter(conversation, tool__isnull=False, companion_of=None)
    if reference is None:
        return "\n".join(map(briefing.describe_call, calls.defer("result").order_by("id")))
    if reference == message_history.REQUEST:
        return run.input
    if run.origin_id and (earlier := Run.objects.filter(origin_id=run.origin_id, pk=reference).first()):
        return earlier.input
    if reference.startswith(f"{RUN_WORKSPACE}/"):
        path = reference.removeprefix(f"{RUN_WORKSPACE}/").replace("\0", "")
        content = files.find(run_files.ensure_workspace(run).id, path).content
        assert content
        return content
    if message := Message.objects.filter(conversation, pk=reference).first():
        return message.input
    call = calls.filter(Q(pk=reference) | Q(external_id=reference.replace("\0", ""))).first()
    if not call:
        raise Invalid("reference", "No call of yours has this id. Omit `reference` to list your calls.")
    return ledger.find_whole_result(call) or call.result or call.note
