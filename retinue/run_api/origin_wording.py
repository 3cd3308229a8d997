"""Puts origins into words and links. The API, the console, Slack, notices and the command line all use these.

The command line imports this module, so the module imports nothing from Django.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any
from urllib.parse import urlencode

INPUT = "input"  # Names a run's request in a link, as an id names a call or a message.

_NOWHERE = "Not found in the request or in any result"
_TOO_COMMON = "Too common a value to trace"
_MAX_PARTS = 50
_INDEX = re.compile(r"\[([0-9]{1,9})\]")
_SOURCES = {
    "context": "the run's context",
    "instructions": "the agent's instructions",
    "requester": "the requester",
    "reviewer": "a reviewer's edit",
    "result_field": "a field in the result of {tool}",
    "result_text": "free text in the result of {tool}",
    "file": "the file {file}",
    "memory": "a memory",
    "trigger": "the trigger's event",
}


class Concern(IntEnum):
    NONE = 0
    UNTRUSTED = 1
    UNTRUSTED_DESTINATION = 2


_WARNINGS = {Concern.NONE: "", Concern.UNTRUSTED: "Check this", Concern.UNTRUSTED_DESTINATION: "Untrusted destination"}


@dataclass(frozen=True)
class Note:
    """What a card says about where a value came from."""

    description: str
    url: str | None
    concern: Concern

    @property
    def warning(self) -> str:
        return _WARNINGS[self.concern]

    def __str__(self) -> str:
        return f"{self.warning.upper()}. {self.description}" if self.concern else self.description


def describe_origins(arguments: Mapping[str, Any], origins: Mapping[str, Any], base_url: str) -> dict[str, Any]:
    """Return the stored origins in the order of the arguments, with a `description` and a `url` for each place."""
    described = {}
    for name in (name for name in arguments if name in origins):
        common = {path for path, value in _walk(name, arguments[name]) if _is_common(value)}
        origin = origins[name]
        parts = [_describe(part, part["path"] in common, base_url) for part in origin["parts"]]
        described[name] = _describe(origin, name in common, base_url) | {"parts": parts}
    return described


def list_notes(described: Mapping[str, Any] | None) -> list[tuple[str, Note]]:
    """Return each note with the path that it is about. An argument whose parts all agree has one note."""
    found: list[tuple[str, Note]] = []
    for name, origin in (described or {}).items():
        parts = [(part["path"], _make_note(part)) for part in origin["parts"]]
        whole, distinct = _make_note(origin), {note for _, note in parts}
        if len(parts) >= _MAX_PARTS and distinct != {whole}:  # Some parts may have no note of their own.
            found += [*parts, (name, replace(whole, description=f"Its least trusted part: {whole.description}"))]
        elif len(distinct) > 1:
            found += parts
        else:
            found.append((name, distinct.pop() if distinct else whole))
    return list(dict.fromkeys(found))


def group_notes(described: Mapping[str, Any] | None) -> list[tuple[str, Note]]:
    """Return each note once, for a place with little room: the gravest first, with the paths that it is about."""
    paths = defaultdict(list)
    for path, note in list_notes(described):
        if note.description != _TOO_COMMON:
            paths[note].append(_INDEX.sub(lambda found: f" (item {int(found[1]) + 1})", path))  # People count from 1.
    return [(", ".join(paths[note]), note) for note in sorted(paths, key=lambda note: -note.concern)]


def _describe(place: Mapping[str, Any], is_common: bool, base_url: str) -> dict[str, Any]:
    if place["kind"] == "nowhere":
        return {
            **place,
            "description": _TOO_COMMON if is_common and not place["destination"] else _NOWHERE,
            "url": None,
        }
    source = _SOURCES[place["kind"]].format(tool=place["tool_name"] or "a tool", file=_name_file(place["file"]))
    if place["kind"] == "result_field" and not place["trusted"]:
        source += ", which outsiders can write"
    description = f"Composed by the agent, with a host from {source}" if place["host_only"] else f"From {source}"
    path = _locate(place)
    return {**place, "description": description, "url": path and f"{base_url}/console/{path}"}


def _name_file(path: str | None) -> str:
    """Name a run's own file without its folders, which Retinue chose."""
    return "that the agent read" if not path else path.rpartition("/")[2] if path.startswith("run/") else path


def _locate(place: Mapping[str, Any]) -> str | None:
    """Return the place's path within the console."""
    if place["memory"]:
        return f"memories/{place['memory']}"
    workspace, _, path = (place["file"] or "").partition("/")
    # A reviewer may have no grant for a shared file, and the file may have changed. A call shows what was read.
    if path and workspace != "run" and not place["tool_call"]:
        return f"download/files.download?{urlencode({'id': workspace, 'path': path})}"
    if not place["run"]:
        return None
    page = f"runs/{place['run']}"
    if workspace == "run":
        return f"{page}/file?{urlencode({'path': path})}"
    if place["kind"] in ("context", "instructions"):
        return f"{page}#{place['kind']}"
    target = place["tool_call"] or place["message"] or INPUT
    return f"{page}?at={target}#{target}"


def _make_note(place: Mapping[str, Any]) -> Note:
    if place["trusted"] or place["description"] == _TOO_COMMON:
        return Note(place["description"], place["url"], Concern.NONE)
    concern = Concern.UNTRUSTED_DESTINATION if place["destination"] else Concern.UNTRUSTED
    return Note(place["description"], place["url"], concern)


def _is_common(value: Any) -> bool:
    return isinstance(value, bool) or value in (None, "", [], {})


def _walk(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    yield path, value
    for inner_path, item in list_children(path, value):
        yield from _walk(inner_path, item)


def list_children(path: str, value: Any) -> list[tuple[str, Any]]:
    """Return the items of a list or an object, each with the path that its origin has."""
    if isinstance(value, dict):
        return [(f"{path}.{key}", item) for key, item in value.items()]
    return [(f"{path}[{index}]", item) for index, item in enumerate(value)] if isinstance(value, list) else []
