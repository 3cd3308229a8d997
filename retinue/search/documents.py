"""Says what each run, call, approval and event can be found by. Terms are only ever added, until an erasure.

An item is found only by what everyone who may list that item can read. A relay reads approvals and nothing else, so an
approval has no terms from its call's result.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.apps import apps
from django.db.models import Q

from retinue.core import money
from retinue.core.ids import looks_like_id
from retinue.core.jsontext import as_value
from retinue.runs.models import Run, ToolCall
from retinue.search.terms import (
    MAX_TERMS,
    list_identifying_terms,
    list_identifying_values,
    list_short_values,
    list_terms,
)
from retinue.tools.models import BRIEFING, SEARCH_MEMORY

MAX_LABEL_TERMS = 300  # Every call repeats its run's labels, and a context can be very large.

# Fields of an event that nobody would search for, and that would take up most of the index.
_BOOKKEEPING = {
    *("step", "attempt", "usage", "cost_usd", "provider", "tool_version", "agent_version", "limits", "rule"),
    *("result_sha256", "sha256", "http_status", "expires_at", "retry_at", "deadline_at", "until", "origins"),
}
_BOOKKEEPING_OF_REPLY = _BOOKKEEPING | {"model", "stop_reason"}
_BOOKKEEPING_OF_CALL = _BOOKKEEPING | {"tool", "tool_name", "gate", "purpose"}  # The call's first event has these.
# The fields of a run's own events that find the run. Those in the second list rank after those in the first.
_IN_RUN = ("input", "context", "metadata", "thread", "session", "user", "text", "note")
_LOOSELY_IN_RUN = ("output", "question", "stop_detail", "agent", "parent_run")
_OF_THE_RUN = ("run.", "message.", "conversation.")
_READ_OF_CALL = (
    *("tool", "tool_name", "tool_version", "writes", "arguments", "original_arguments"),
    *("result", "response_headers", "approval_id", "undoes"),
)
_ADD_TO_APPROVALS = ("message.received", "conversation.")


@dataclass(frozen=True)
class Document:
    id: str
    ranked: Any  # The item's own values. A query that equals one of them, or is a phrase in one, ranks first.
    other: Any = None
    identifying: Any = None  # Of these values, only the identifiers count.
    max_other_terms: int = MAX_TERMS

    def list_terms(self) -> set[str]:
        return {
            *(list_terms(self.ranked, is_ranked=True) if self.ranked else ()),
            *(list_terms(self.other, limit=self.max_other_terms) if self.other else ()),
            *(list_identifying_terms(self.identifying) if self.identifying else ()),
        }


def list_documents(events: list[Any]) -> Iterator[list[Document]]:
    """For each event, yield the documents that it adds to: its own, and those of its run, call and approvals."""
    runs = Run.objects.filter(pk__in={event.run_id for event in events} - {None}, erased_at=None)
    labelled = {run.id: run for run in runs.only("context", "metadata", "thread", "user")}
    live = [event for event in events if event.data and event.run_id in labelled]
    calls, described = _load_calls(live), set()
    approvals = _load_approvals(live)
    for event in events:
        found = [_describe_event(event)]
        if event.data and (run := labelled.get(event.run_id)):
            found += [_describe_run(run, event)] if event.type.startswith(_OF_THE_RUN) else []
            found += _describe_joined_metadata(run) if event.type == "run.joined" else []
            if call := calls.get(event.id):
                found.append(_describe_event_of_call(event, run, call))
            if call and call.id not in described:
                found += _describe_call(run, call)
                described.add(call.id)
            found += [one for approval in approvals.pop(event.id, ()) for one in _describe_approval(approval)]
        yield found


def _describe_event(event: Any) -> Document:
    skipped = _BOOKKEEPING_OF_REPLY if event.type.startswith("model.") else _BOOKKEEPING
    if event.type.startswith(("tool_call.", "preview.", "reconcile.")) and not event.type.endswith(".requested"):
        skipped = _BOOKKEEPING_OF_CALL
    values = {name: value for name, value in (event.data or {}).items() if name not in skipped}
    is_by_model = event.type.startswith("model.")
    loose = [values.pop(name) for name, value in list(values.items()) if is_by_model or _is_id(value)]
    return Document(event.id, values, [*loose, event.actor if event.actor.startswith("mem_") else None])


def _describe_event_of_call(event: Any, run: Run, call: ToolCall) -> Document:
    """Let an order, an amount or a ticket find each step of a payment. The steps rank alike, so they stay in order."""
    is_notable = call.writes or event.type.startswith("approval.")
    groups = [call.arguments, _list_amounts(call), _list_labels(run) if is_notable else None]
    return Document(event.id, list(map(list_identifying_values, groups)), identifying=call.arguments)


def _list_amounts(call: ToolCall) -> list[Any]:
    """Return the call's amounts of money as people read them, from before and after any edit."""
    schema = call.tool_version and call.tool_version.input_schema
    return [money.find_amounts(arguments, schema) for arguments in (call.arguments, call.original_arguments)]


def _is_id(value: Any) -> bool:
    return isinstance(value, str) and looks_like_id(value)


def _describe_run(run: Run, event: Any) -> Document:
    labels = _list_labels(run) if event.type == "run.created" else None
    own, other = ([event.data.get(name) for name in names] for names in (_IN_RUN, _LOOSELY_IN_RUN))
    return Document(run.id, [labels, own], other)


def _describe_call(run: Run, call: ToolCall) -> list[Document]:
    # These results quote memories, which can be erased while the run stays.
    result = None if call.tool_name in (SEARCH_MEMORY, BRIEFING) else as_value(call.result)
    related = [call.tool_id, call.approval_id, call.undoes_id, call.response_headers.get("location")]
    return [
        Document(call.id, [call.tool_name, call.arguments, _list_amounts(call)], [related, call.original_arguments]),
        Document(call.id, None, _list_labels(run), max_other_terms=MAX_LABEL_TERMS),
        # Every word of every page that an agent reads would take several times the space of the run itself.
        Document(call.id, None, list_short_values(result), identifying=result),
        Document(run.id, None, [call.id, call.arguments, _list_amounts(call)], identifying=result),
    ]


def _describe_approval(approval: Any) -> list[Document]:
    run, tool = approval.run, approval.tool_version
    own = [tool.name, approval.arguments, approval.summary, run.metadata, run.context, run.user]
    own += [approval.tool_call.arguments, _list_amounts(approval.tool_call)]
    votes = [[vote.arguments, vote.reason, vote.note] for vote in approval.votes]
    related = [approval.tool_call_id, approval.agent_id, tool.tool_id]
    return [
        Document(approval.id, own, [related, approval.rationale, votes, approval.preview]),
        Document(approval.id, [run.input, *(message.input for message in approval.messages)]),
        Document(run.id, None, approval.id),
    ]


def _describe_joined_metadata(run: Run) -> list[Document]:
    """A request that joins a live run can add metadata, which also finds the run's earlier calls and approvals."""
    calls = ToolCall.objects.filter(run=run, is_control=False, companion_of=None).values_list("id", flat=True)
    approvals = _query_approvals().filter(run=run).values_list("id", flat=True)
    return [Document(one, None, run.metadata, max_other_terms=MAX_LABEL_TERMS) for one in [*calls, *approvals]]


def _query_approvals() -> Any:
    return apps.get_model("approvals.Approval").objects  # That package is above this one.


def _list_labels(run: Run) -> list[Any]:
    return [run.metadata, run.context, run.thread, run.user]


def _load_calls(events: list[Any]) -> dict[str, ToolCall]:
    """Map the events of calls and approvals to their calls. The start of an attempt says nothing new."""
    about = [
        one for one in events if one.type.startswith(("tool_call.", "approval.")) and one.type != "tool_call.started"
    ]
    read = ToolCall.objects.only(*_READ_OF_CALL).prefetch_related("tool_version")
    calls = read.in_bulk({event.data.get("tool_call") for event in about})
    return {event.id: call for event in about if (call := calls.get(event.data.get("tool_call")))}


def _load_approvals(events: list[Any]) -> dict[str, list[Any]]:
    """Map events to the approvals that they changed. A message appears on the approvals that were open at the time."""
    named = {event.data.get("approval"): event.id for event in events if event.type.startswith("approval.")}
    written_to = {event.run_id: event.id for event in events if event.type.startswith(_ADD_TO_APPROVALS)}
    if not (named or written_to):
        return {}
    tree = Run.objects.filter(Q(pk__in=written_to) | Q(root__in=written_to)).values_list("id", flat=True)
    wanted = _query_approvals().filter(Q(pk__in=named) | Q(run__in=list(tree)), run__erased_at=None)
    found = defaultdict(list)
    for one in wanted.select_related("run__root", "tool_version", "tool_call__tool_version").prefetch_related(
        "decisions", "run__messages"
    ):
        found[named.get(one.id) or written_to.get(one.run_id) or written_to[one.run.root_id]].append(one)
    return found
