"""Sorts everything that a conversation's agents were given into what is trusted and what is not."""

import math
import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from retinue.core import jsontext
from retinue.origins import addresses, destinations
from retinue.origins.field_names import Holds, guess_contents
from retinue.origins.index import WORD, ValueIndex
from retinue.origins.kinds import OriginKind

MAX_TEXTS_SEARCHED = 100  # For a value whose every word is in more texts than this. A miss can only read `nowhere`.

_KIND_ORDER = {kind: rank for rank, kind in enumerate(OriginKind)}
_MAY_ECHO = (OriginKind.RESULT_FIELD, OriginKind.RESULT_TEXT, OriginKind.FILE, OriginKind.MEMORY)
_NOT_CHOSEN = frozenset({"http", "https", "www", "mailto"})  # A tool may add these words to what it echoes.


@dataclass(frozen=True, eq=False)
class Source:
    """One place in which values appear."""

    kind: OriginKind
    at: float = 0  # When the agent could first have read it, by the database's clock.
    run: str | None = None
    tool_call: str | None = None
    tool_name: str | None = None
    file: str | None = None
    message: str | None = None
    memory: str | None = None
    owner_id: str | None = None  # The tool that gave a result, or the agent's version that has the instructions.
    arguments: Mapping[str, Any] | None = None  # What the agent gave the call that had this result.
    is_outside_text: bool = False  # The agent cannot have written this text, so a read may follow its links.

    @cached_property
    def group(self) -> Hashable:
        return self.kind, self.owner_id

    def echoes(self, keys: Sequence[str], spellings: Sequence[str]) -> bool:
        """Say whether the call's own arguments hold the value."""
        return bool(self.arguments) and any(self._given[0].find(keys, spellings))

    def may_have_assembled(self, text: str) -> bool:
        """Say whether the arguments hold every word of the value, as `eve` and `example.net` do of Eve's address."""
        if not self.arguments:
            return False
        _, words, letters, hosts = self._given
        wanted = [word for word in WORD.findall(unquote(text).lower()) if word not in _NOT_CHOSEN]
        is_in_pieces = words.issuperset(wanted) or (len(joined := "".join(wanted)) > 6 and joined in letters)
        # A page links to other pages of its site, whose words may well be in its own URL.
        return is_in_pieces and addresses.make_host_key(text) not in hosts

    @cached_property
    def _given(self) -> tuple["ValueIndex[Source]", set[str], str, set[str]]:
        index, arguments = ValueIndex[Source](), self.arguments or {}
        add_arguments(index, arguments, self)
        words = WORD.findall(unquote(join_fields(list(list_fields(list(arguments.values()))))).lower())
        hosts = {host for one in destinations.list_values(arguments) for host in one.hosts[:1] if host}
        return index, set(words), "".join(words), hosts


@dataclass(frozen=True)
class Sighting:
    source: Source
    is_trusted: bool


@dataclass
class Sources:
    """One conversation's sources. They are only ever added to, so each is read once."""

    trusted: ValueIndex[Source] = field(default_factory=ValueIndex)
    untrusted: ValueIndex[Source] = field(default_factory=lambda: ValueIndex(MAX_TEXTS_SEARCHED))
    written: ValueIndex[Source] = field(default_factory=ValueIndex)  # What agents sent, which a system may give back.
    untrusted_tools: set[str] = field(default_factory=set)
    first_read_at: float = math.inf  # When an agent first read something that a stranger may have written.
    kept_bytes: int = 2000

    @property
    def size(self) -> int:
        return self.trusted.size + self.untrusted.size + self.written.size + self.kept_bytes

    def note_read(self, at: float) -> None:
        self.first_read_at = min(self.first_read_at, at)

    def add_untrusted_text(self, text: str, source: Source) -> None:
        self.note_read(source.at)
        self.untrusted.add_text(text, source)

    def add_result(self, body: str, source: Source, *, is_trusted: bool) -> None:
        """Add a result's whole fields, and all of its text. A body that is not JSON is one field."""
        as_field, index = replace(source, kind=OriginKind.RESULT_FIELD), self.trusted if is_trusted else self.untrusted
        fields = list(list_fields(_parse_result(body)))
        for holds, value in fields:
            if holds != Holds.FREE_TEXT:
                index.add_field(value, as_field, holds)
        self.add_untrusted_text(join_fields(fields), source)

    def find(
        self, keys: Sequence[str], spellings: Sequence[str], text: str, before: float, version_ids: Sequence[str]
    ) -> list[Sighting]:
        """Return the best trusted place in which a value appeared, or else all the other places, earliest first.

        A result does not count if it may only repeat the agent's own words: those of the call, or of an earlier write.
        """
        written_at = min((source.at for source in self.written.find(keys, spellings)), default=math.inf)
        # "Mail Dana at example.com" rightly leads to a search that gives dana@example.com.
        sites = self.trusted.find([f"host:{text.rpartition('@')[2].lower()}"], []) if "@" in text else ()
        is_known_site = any(source.kind not in _MAY_ECHO for source in sites)

        def was_given(source: Source) -> bool:
            if source.kind == OriginKind.INSTRUCTIONS:
                return source.owner_id in version_ids
            if source.kind in _MAY_ECHO:
                return source.at < min(before, written_at) and not source.echoes(keys, spellings)
            return source.at < before

        def counts(source: Source) -> bool:
            return was_given(source) and (is_known_site or not source.may_have_assembled(text))

        found = sorted(self.trusted.find(keys, spellings), key=lambda source: (_KIND_ORDER[source.kind], source.at))
        marked = [source for source in found if source.owner_id in self.untrusted_tools]
        if best := next((source for source in found if source not in marked and counts(source)), None):
            return [Sighting(best, True)]
        others = sorted(
            (*marked, *self.untrusted.find(keys, spellings)), key=lambda one: (one.at, _KIND_ORDER[one.kind])
        )
        assembled = (replace(source, is_outside_text=False) for source in found if was_given(source))
        return [Sighting(source, False) for source in list(filter(counts, others)) or assembled]


def list_fields(value: Any, holds: Holds = Holds.ANYTHING, *, with_keys: bool = True) -> Iterator[tuple[Holds, Any]]:
    """Yield the strings, numbers and keys in a JSON value, each with what its field's name says that it holds."""
    if isinstance(value, dict):
        for name, item in value.items():
            if with_keys:  # Records are often keyed by their ids.
                yield Holds.ANYTHING, name
            yield from list_fields(item, guess_contents(name, holds), with_keys=with_keys)
    elif isinstance(value, list):
        for item in value:
            yield from list_fields(item, holds, with_keys=with_keys)
    elif not (value is None or isinstance(value, bool)):
        yield holds, value


def add_arguments(index: ValueIndex[Source], arguments: Mapping[str, Any], source: Source) -> None:
    """Add arguments in every form in which another system might give them back."""
    fields = list(list_fields(list(arguments.values())))
    for _, value in fields:
        index.add_field(value, source, Holds.URL)
    index.add_keys((key for one in destinations.list_values(arguments) for key in one.keys), source)
    text = join_fields(fields)
    for form in {text, unquote(text), re.sub(r"\\[nrt]", " ", text)}:
        index.add_text(form, source)


def join_fields(fields: Sequence[tuple[Holds, Any]]) -> str:
    # No value can span two fields, since no value that is looked up holds this character.
    return "\n\0\n".join(dict.fromkeys(str(value) for _, value in fields))


def _parse_result(body: str) -> Any:
    """A result may also be several JSON objects, each of which begins a line, as an MCP tool's blocks do."""
    if isinstance(value := jsontext.as_value(body), str) and body.startswith("{"):
        objects = jsontext.as_value("[" + body.replace("}\n{", "},{") + "]")
        return objects if isinstance(objects, list) else value
    return value
