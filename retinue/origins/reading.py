"""Reads a conversation's events into its `Sources`, and keeps those between calls so that no event is read twice."""

import logging
import math
import re
import threading
from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from retinue.agents.models import AgentVersion
from retinue.core import hot_path, jsontext
from retinue.core.hot_path import format_ids
from retinue.core.ids import strip_prefix
from retinue.origins import destinations, results
from retinue.origins.field_names import Holds
from retinue.origins.index import ValueIndex
from retinue.origins.kinds import OriginKind
from retinue.origins.sources import Source, Sources, add_arguments, list_fields
from retinue.runs.models import Run, ToolCall
from retinue.workspace.models import FileVersion, Memory

logger = logging.getLogger(__name__)

MAX_CACHED_BYTES = 64 * 2**20  # For all conversations in one process. The latest is kept even if it is larger.
_EVENTS_AT_ONCE = 100  # Of each run.

_STRING_LITERAL = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'""")


class History:
    """What one conversation has seen. A conversation includes its forks, its thread and their child runs."""

    def __init__(self, first_run_id: str) -> None:
        self._first_run_id = first_run_id
        self._start(erased=0)

    def _start(self, erased: int) -> None:
        self.sources = Sources()
        self._erased = erased
        self._cursors: dict[str, int] = {}
        self._requested_at: dict[str, float] = {}
        self._tool_ids: set[str] = set()
        self._added: set[str] = set()  # The ids of the instructions, memories and files that came from no event.

    def get_request_time(self, call: ToolCall) -> float:
        """Return when the call was requested. A call that has no event yet comes after every source."""
        return self._requested_at.get(call.id, math.inf)

    def catch_up(self, run: Run) -> None:
        while True:
            known = jsontext.dumps(self._cursors), format_ids(self._tool_ids)
            found = hot_path.call("read_sources", strip_prefix(self._first_run_id), *known, _EVENTS_AT_ONCE)
            if found["erased"] != self._erased:
                self._start(found["erased"])
                continue
            self.sources.untrusted_tools = set(found["untrusted_tools"])
            for event in found["events"]:
                hot_path.keep_alive()
                try:
                    self._add_event(event)
                except (ValueError, TypeError, LookupError, RecursionError) as error:
                    # One event that cannot be read must not stop every later call of the conversation.
                    logger.error("Reading an event of %s raised %s", event["run"], type(error).__name__)
                    self.sources.note_read(event["at"])
                self._cursors[event["run"]] = max(event["sequence"], self._cursors.get(event["run"], 0))
            if len(found["events"]) < _EVENTS_AT_ONCE:
                break
        # An agent may remember what an erased run or an earlier session has read.
        if found["is_triggered"] or found["continues_session"] or found["erased"] or found["quoted"]:
            self.sources.note_read(0)
        self._add_quoted(found["quoted"])
        if self._is_new(self._first_run_id):
            self._add_context(run.context, is_from_trigger=found["is_triggered"])

    def add_instructions(self, run: Run) -> list[str]:
        """Add the instructions of the run's agent and of its ancestors' agents, and return those versions' ids."""
        ancestors = (
            Run.objects.filter(pk__in=run.ancestors).values_list("id", "agent_version_id") if run.ancestors else ()
        )
        versions = {version_id: run_id for run_id, version_id in (*ancestors, (run.id, run.agent_version_id))}
        for version_id in filter(self._is_new, versions):
            source = Source(OriginKind.INSTRUCTIONS, run=versions[version_id], owner_id=version_id)
            self.sources.trusted.add_text(hot_path.read(AgentVersion, version_id).instructions, source)
        return list(versions)

    def _is_new(self, added_id: str) -> bool:
        is_new = added_id not in self._added
        self._added.add(added_id)
        return is_new

    def _add_context(self, context: Mapping[str, Any], *, is_from_trigger: bool) -> None:
        """Add the context that all of the conversation's runs share, except for free text from a trigger's event."""
        source = Source(OriginKind.CONTEXT, run=self._first_run_id)
        for holds, value in list_fields(dict(context), with_keys=False):
            if not (is_from_trigger and holds == Holds.FREE_TEXT):
                self.sources.trusted.add_field(value, source, holds)

    def _add_quoted(self, ids: Sequence[str]) -> None:
        """Add the memories and the names of the files that briefings have shown."""
        new = list(filter(self._is_new, ids))
        if memory_ids := [one for one in new if one.startswith("memo_")]:
            for memory in Memory.objects.filter(pk__in=memory_ids):
                source = Source(OriginKind.MEMORY, memory.updated_at.timestamp(), memory=memory.id)
                self.sources.untrusted.add_text(memory.text, source)
        if file_ids := [one for one in new if not one.startswith("memo_")]:
            for file in FileVersion.objects.filter(pk__in=file_ids).select_related("workspace"):
                path = f"{file.workspace.name or 'run'}/{file.path}"
                source = Source(OriginKind.FILE, file.created_at.timestamp(), run=file.run_id, file=path)
                self.sources.untrusted.add_text(f"{path} {path.replace('/', ' ')}", source)

    def _add_event(self, event: Mapping[str, Any]) -> None:
        if event["type"] == "tool_call.requested":
            self._requested_at[event["call_id"]] = event["at"]
            self.sources.kept_bytes += 150
        elif event["data"]:
            self._add_words(event, jsontext.loads_leniently(event["data"]))
        elif event["call"]:
            call = hot_path.make_row(ToolCall, event["call"][0])
            source = Source(OriginKind.RESULT_TEXT, event["at"], call.run_id, call.id, call.tool_name)
            if event["type"] == "tool_call.started":
                self._add_sent_call(call, source)
            else:
                self._tool_ids.update(filter(None, [call.tool_id]))
                self.sources.untrusted_tools.update([str(call.tool_id)] if event["call"][1] else [])
                results.add_result(self.sources, call, source)

    def _add_words(self, event: Mapping[str, Any], data: Mapping[str, Any]) -> None:
        """Add a request, a message or a note, and the files that came with it."""
        source = Source(OriginKind.REQUESTER, event["at"], event["run"], message=data.get("message"))
        for reference in data.get("files", ()):
            results.add_file(self.sources, reference, source)
        if event["standing_instructions"]:
            self.sources.trusted.add_text(event["standing_instructions"], source)
        text = data.get("input") or data.get("text") or data.get("note") or ""
        if data.get("by_trigger"):
            self.sources.add_untrusted_text(text, replace(source, kind=OriginKind.TRIGGER, is_outside_text=True))
            # The words that the trigger's owner put around the payload.
            literals = " ".join(one[1:-1] for one in _STRING_LITERAL.findall(event["trigger"] or ""))
            self.sources.trusted.add_text(re.sub(r"\\.", " ", literals), source)
        # An agent wrote a child run's input, and a fork's input is a copy of whatever its original had.
        elif not (data.keys() & {"by_tool_call", "fork_step", "undoes"} or data.get("parent_run")):
            self.sources.trusted.add_text(text, source)

    def _add_sent_call(self, call: ToolCall, source: Source) -> None:
        if call.writes:
            add_arguments(self.sources.written, call.unbound_arguments, source)
        if call.original_arguments is not None:
            add_edit(self.sources.trusted, call, replace(source, kind=OriginKind.REVIEWER))


def add_edit(index: ValueIndex[Source], call: ToolCall, source: Source) -> None:
    """Add the values that a reviewer put in a call. A value that was anywhere in the call before is not one."""
    before = ValueIndex[Source]()
    add_arguments(before, call.original_arguments or {}, source)
    for one in destinations.list_values(call.arguments):
        if one.value is not None and not any(before.find(*one.search_terms)):
            index.add_field(one.value, source, Holds.URL)


class _Cache:
    """The histories that were used last. A thread takes a history out while using it, and so needs no lock on it."""

    def __init__(self) -> None:
        self._histories: OrderedDict[str, History] = OrderedDict()
        self._size, self._lock = 0, threading.RLock()

    def take(self, key: str) -> History | None:
        with self._lock:
            if history := self._histories.pop(key, None):
                self._size -= history.sources.size
            return history

    def put(self, key: str, history: History) -> None:
        with self._lock:
            self.take(key)  # Another thread may have built the same history meanwhile.
            while self._histories and self._size + history.sources.size > MAX_CACHED_BYTES:
                self.take(next(iter(self._histories)))
            self._histories[key] = history
            self._size += history.sources.size


_cache = _Cache()


@contextmanager
def read_history(run: Run) -> Iterator[History]:
    """Give the run's history, up to date. After an error, the history is built again."""
    run = run.undoes or run
    first = run.root or run
    key = first.origin_id or first.id
    history = _cache.take(key) or History(key)
    history.catch_up(run)
    yield history
    _cache.put(key, history)
