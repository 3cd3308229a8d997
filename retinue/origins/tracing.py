"""Gives each of a call's arguments its origin."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from typing import Any

from retinue.core import hot_path, jsontext, money
from retinue.gate.grant_rules import GRANT
from retinue.gate.rules import Gate
from retinue.origins import destinations, results
from retinue.origins.index import ValueIndex, list_spellings
from retinue.origins.kinds import TRUSTED_KINDS, DestinationKind, Origin, OriginKind, Origins, Part, Place
from retinue.origins.reading import History, add_edit, read_history
from retinue.origins.recognising import Value
from retinue.origins.sources import Sighting, Source, list_fields
from retinue.runs.models import Run, ToolCall
from retinue.tools.models import Tool, ToolVersion

MAX_PARTS = 50

_NOWHERE = Sighting(Source(OriginKind.NOWHERE), False)


def has_destination(tool: Tool, call: ToolCall) -> bool:
    if call.version.builtin:
        return False
    return any(one.destination for part in _split_call(tool, call.version, call.arguments).values() for one in part)


def trace(run: Run, call: ToolCall, tool: Tool) -> tuple[Origins, bool]:
    """Return the call's origins, and whether the agent had by then read something that a stranger may have written."""
    with read_history(run) as history:
        tracer = _Tracer(history, run, call, tool)
        # A person asks for an undo, and the tool's definition chooses its arguments.
        return tracer.trace(), history.sources.first_read_at < tracer.before and not call.undoes_id


def fill_in_origins(calls: Sequence[ToolCall]) -> None:
    """Set the origins of the calls that have none stored, as of each call's request. Nothing is saved."""
    wanted = [call for call in calls if call.origins is None and call.tool_version_id and not call.companion_of_id]
    tools = hot_path.read_many(Tool, (call.tool_id for call in wanted))
    versions = hot_path.read_many(ToolVersion, (call.tool_version_id for call in wanted))
    for run_id, of_run in groupby(sorted(wanted, key=lambda call: call.run_id), key=lambda call: call.run_id):
        if (run := hot_path.read(Run, run_id)).erased_at:
            continue
        with read_history(run) as history:
            for call in of_run:
                call.tool_version = versions[str(call.tool_version_id)]
                call.origins = _Tracer(history, run, call, tools[str(call.tool_id)]).trace()


def suppose_origins(
    tool: Tool, version: ToolVersion, arguments: Mapping[str, Any], kinds: Mapping[str, str]
) -> Origins:
    """Return the origins of a call that nobody has made. An argument that `kinds` leaves out is the requester's."""
    origins = {}
    for name, values in _split_call(tool, version, arguments).items():
        kind = OriginKind(kinds.get(name, OriginKind.REQUESTER))
        places = [_describe(one, Sighting(Source(kind), kind in TRUSTED_KINDS)) for one in values]
        origins[name] = _combine(name, values, places)
    return origins


def _split_call(tool: Tool, version: ToolVersion, arguments: Mapping[str, Any]) -> dict[str, list[Value]]:
    """Return the values within each argument. A built-in has no destinations, since it sends nothing out."""
    values = destinations.split_arguments(arguments, tool.destinations)
    if version.builtin:
        return {name: [replace(one, destination=None) for one in part] for name, part in values.items()}
    return values


class _Tracer:
    """Looks up one call's values among what its agent had been given when it made the call."""

    def __init__(self, history: History, run: Run, call: ToolCall, tool: Tool) -> None:
        self.before = history.get_request_time(call)
        self._sources, self._version_ids = history.sources, history.add_instructions(run)
        self._call, self._writes = call, tool.effects_of(call.version).writes
        self._values = _split_call(tool, call.version, call.arguments)
        # The grant denies a call in which the model has given a bound argument a value of its own.
        self._bound = () if call.gate == Gate.DENY and (call.rule or {}).get("kind") == GRANT else call.bound
        self._found: dict[tuple[Any, ...], list[Sighting]] = {}
        self._amounts = dict(_list_amounts(money.find_amounts(call.arguments, call.version.input_schema)))
        self._edited, self._offered = ValueIndex[Source](), ValueIndex[Source]()
        if call.original_arguments is not None:
            add_edit(self._edited, call, Source(OriginKind.REVIEWER, 0, run.id, call.id, call.tool_name))
        for value in _list_offered_values(call.version.input_schema):
            self._offered.add_field(value, Source(OriginKind.INSTRUCTIONS, run=run.id))

    def trace(self) -> Origins:
        origins = {}
        for name, values in self._values.items():
            if name in self._bound:
                places = [
                    _describe(one, Sighting(Source(OriginKind.CONTEXT, run=self._call.run_id), True)) for one in values
                ]
            else:
                places = [self._place(one) for one in values]
            origins[name] = _combine(name, values, places)
        stored: Origins = jsontext.clean(origins)
        return stored

    def _place(self, value: Value) -> Place:
        hot_path.keep_alive()
        found = self._find(value)
        if found[0].is_trusted or value.destination != DestinationKind.URL:
            return _describe(value, found[0])
        if not self._writes and self._sends_only_links:
            for one in (one for one in found if results.is_outside_text(one.source)):
                return _describe(replace(value, destination=None), one)  # Following a link carries nothing out.
        # A write does not go to a stranger's URL even on a trusted host, since many hosts serve anyone's webhook.
        if self._writes and found[0] is not _NOWHERE:
            return _describe(value, found[0])
        hosts = [self._find(Value("", host, keys=(host,)))[0] if host else _NOWHERE for host in value.hosts]
        host = min(hosts, key=lambda one: one.is_trusted, default=_NOWHERE)
        if host is _NOWHERE or (found[0] is not _NOWHERE and not host.is_trusted):
            return _describe(value, found[0])
        return _describe(value, host, host_only=True)

    def _find(self, value: Value) -> list[Sighting]:
        if value.value is None or isinstance(value.value, bool):
            return [_NOWHERE]
        keys, spellings = value.search_terms
        if edited := next(self._edited.find(keys, spellings), None):
            return [Sighting(edited, True)]
        if (amount := self._amounts.get(value.path)) and not value.destination:
            spellings = [*spellings, *list_spellings(amount)]  # A request for $40 becomes 4000 cents.
        text = str(value.value).removeprefix("host:")
        if (asked := (text, *keys, *spellings)) not in self._found:
            self._found[asked] = self._sources.find(keys, spellings, text, self.before, self._version_ids)
        found = self._found[asked]
        if not (found and found[0].is_trusted) and (offered := next(self._offered.find(keys, spellings), None)):
            return [Sighting(offered, True)]
        return found or [_NOWHERE]

    @cached_property
    def _sends_only_links(self) -> bool:
        """Say whether each argument is a link or an option, so that none can carry what the agent has read."""
        options = {*re.findall(r"[\w/-]+", jsontext.dumps(self._call.version.input_schema).lower()), "", "get"}
        for name in self._values.keys() - self._bound:
            for one in self._values[name]:
                if one.path.partition("[")[0] != name or "]." in one.path:
                    return False  # The model chooses an object's keys, such as those of a query.
                if one.destination == DestinationKind.URL:
                    if not any(found.is_trusted or results.is_outside_text(found.source) for found in self._find(one)):
                        return False
                elif one.value.lower() not in options if isinstance(one.value, str) else one.path != name:
                    return False
        return True


def _list_offered_values(schema: Any) -> Iterator[Any]:
    """Yield the values that the tool's own definition offers, which an admin has accepted."""
    if isinstance(schema, dict):
        for keyword, part in schema.items():
            if keyword == "properties" and isinstance(part, dict):
                yield from _list_offered_values(list(part.values()))
            elif keyword in ("enum", "const", "default"):
                yield from (value for _, value in list_fields(part, with_keys=False))
            elif keyword not in ("example", "examples"):
                yield from _list_offered_values(part)
    elif isinstance(schema, list):
        for part in schema:
            yield from _list_offered_values(part)


def _list_amounts(amounts: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Yield the path and the number of each formatted amount, such as `40.00` for `$40.00`."""
    if isinstance(amounts, dict):
        for name, part in amounts.items():
            yield from _list_amounts(part, f"{path}.{name}" if path else name)
    elif isinstance(amounts, list):
        for index, part in enumerate(amounts):
            yield from _list_amounts(part, f"{path}[{index}]")
    elif isinstance(amounts, str) and (number := re.search(r"\d[\d,.]*", amounts)):
        yield path, number[0].replace(",", "")


def _describe(value: Value, found: Sighting, *, host_only: bool = False) -> Place:
    source = found.source
    return {
        "kind": source.kind.value,
        "trusted": found.is_trusted,
        "destination": value.destination and value.destination.value,
        "host_only": host_only,
        "run": source.run,
        "tool_call": source.tool_call,
        "tool_name": source.tool_name,
        "file": source.file,
        "message": source.message,
        "memory": source.memory,
    }


def _combine(name: str, values: Sequence[Value], places: Sequence[Place]) -> Origin:
    """An argument is as trusted as its least trusted part. A true, false or null among the parts does not count."""
    every: list[Part] = [{"path": value.path[:200], **place} for value, place in zip(values, places, strict=True)]
    chosen = [at for at, value in enumerate(values) if not isinstance(value.value, bool | None)] or range(len(values))
    ranked = sorted(chosen, key=lambda at: _rank(places[at]))
    is_plain = len(values) == 1 and values[0].path == name
    return {**places[ranked[0]], "parts": [] if is_plain else [every[at] for at in sorted(ranked[:MAX_PARTS])]}


def _rank(place: Place) -> tuple[bool, bool, bool]:
    """Put an untrusted destination first, then a stranger's value, and then a value from nowhere."""
    return place["trusted"], not place["destination"], place["kind"] == OriginKind.NOWHERE
