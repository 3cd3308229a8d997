"""Reads and writes YAML 1.2 as JSON values, with limits on size and depth."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import yaml

from retinue.core import jsontext
from retinue.core.errors import TooLarge
from retinue.core.json_size import MAX_VALUES

MAX_CHARACTERS = 20 * 2**20

_TAG = "tag:yaml.org,2002:"
# In YAML 1.2 a date, `no` and `1:30` are strings.
_PLAIN = re.compile(
    r"(?P<null>~|null|Null|NULL|)|(?P<bool>true|True|TRUE|false|False|FALSE)|(?P<int>[-+]?[0-9]+|0x[0-9a-fA-F]+)"
    r"|(?P<float>[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?)|(?P<merge><<)"
)
_READERS: dict[str, Callable[[str], Any]] = {
    "str": str,
    "merge": str,
    "null": lambda _: None,
    "bool": lambda text: text.lower() == "true",
    "int": lambda text: int(text, 16 if "x" in text else 10),
    "float": float,
}


def loads(text: str, *, strict: bool = False) -> Any:
    """Parse YAML, or raise ValueError or TooLarge. `strict` refuses a duplicate key."""
    # This rough count refuses huge documents at once. The margin allows for punctuation in prose.
    if sum(map(text.count, (",", "[", "{", "- ", ": ", "\n"))) > 2 * MAX_VALUES:
        raise _make_size_error()
    try:
        return _build(text, strict)
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).replace('in "<unicode string>", ', "at ").split())) from None


def dumps(value: Any) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)


@dataclass(slots=True)
class _Node:
    """A value, and its size with every alias in it expanded."""

    value: Any
    line: int
    anchor: str | None = None
    text: str | None = None  # A scalar's source text.
    is_merge: bool = False
    values: int = 1
    characters: int = 0
    depth: int = 0
    key: "_Node | None" = None  # The key whose value a mapping is waiting for.
    merged: dict[str, Any] = field(default_factory=dict)

    def add(self, part: "_Node", strict: bool) -> None:
        self.values += part.values
        self.characters += part.characters
        self.depth = max(self.depth, part.depth + 1)
        if self.depth > jsontext.MAX_DEPTH + 1:
            raise ValueError(jsontext.TOO_DEEP)
        if isinstance(self.value, list):
            self.value.append(part.value)
        elif self.key is None:
            if part.text is None:
                raise ValueError(f"the mapping at line {self.line} must have plain keys")
            if strict and part.text in self.value:
                raise ValueError(f"the key {part.text[:100]} is given twice, at line {part.line}")
            self.key = part
        else:
            if self.key.is_merge:
                self._merge(part.value)
            else:
                self.value[self.key.text] = part.value
            self.key = None

    def _merge(self, given: Any) -> None:
        for mapping in reversed(given if isinstance(given, list) else [given]):
            if not isinstance(mapping, dict):
                raise ValueError(f"`<<` in the mapping at line {self.line} takes a mapping or a list of mappings")
            self.merged.update(mapping)


def _build(text: str, strict: bool) -> Any:
    """Build the value from the parser's events. PyYAML's own tree of nodes takes several times the memory."""
    anchored: dict[str | None, _Node] = {}
    unfinished = [documents := _Node([], 1)]
    values = characters = 0
    event: Any
    for event in yaml.parse(text, yaml.CSafeLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            anchored.pop(event.anchor, None)
            unfinished.append(_start_collection(event))
            if len(unfinished) > jsontext.MAX_DEPTH + 1:
                raise ValueError(jsontext.TOO_DEEP)
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            part = unfinished.pop()
            part.value = part.merged | part.value if part.merged else part.value
            values += 1
        elif isinstance(event, yaml.ScalarEvent | yaml.AliasEvent):
            part = _read_scalar(event) if isinstance(event, yaml.ScalarEvent) else _resolve_alias(event, anchored)
            values, characters = values + part.values, characters + part.characters
        else:
            continue
        if values > MAX_VALUES or characters > MAX_CHARACTERS:
            raise _make_size_error()
        if part.anchor:
            anchored[part.anchor] = part
            if len(anchored) > MAX_VALUES // 10:
                raise TooLarge("too_large", f"This document has more than {MAX_VALUES // 10:,} anchors.")
        unfinished[-1].add(part, strict)
        if len(documents.value) > 1:
            raise ValueError(f"expected a single document, but found another at line {part.line}")
    return documents.value[0] if documents.value else None


def _start_collection(event: Any) -> _Node:
    is_mapping = isinstance(event, yaml.MappingStartEvent)
    if event.tag not in (None, "!", _TAG + ("map" if is_mapping else "seq")):
        raise _make_tag_error(event)
    return _Node({} if is_mapping else [], event.start_mark.line + 1, event.anchor)


def _read_scalar(event: Any) -> _Node:
    if event.tag not in (None, "!"):
        kind = event.tag.removeprefix(_TAG)
    else:
        plain = _PLAIN.fullmatch(event.value) if event.implicit[0] else None
        kind = plain.lastgroup if plain else "str"
    if kind not in _READERS:
        raise _make_tag_error(event)
    value, line = _READERS[kind](event.value), event.start_mark.line + 1
    return _Node(value, line, event.anchor, event.value, is_merge=kind == "merge", characters=len(event.value))


def _resolve_alias(event: Any, anchored: dict[str | None, _Node]) -> _Node:
    if event.anchor not in anchored:
        raise ValueError(f"the alias *{event.anchor} is unknown, or is used inside its own anchor")
    return anchored[event.anchor]


def _make_tag_error(event: Any) -> ValueError:
    return ValueError(f"the tag {event.tag[:100]} at line {event.start_mark.line + 1} is not supported")


def _make_size_error() -> TooLarge:
    return TooLarge(
        "too_large", f"This document expands to more than {MAX_VALUES:,} values or {MAX_CHARACTERS:,} characters."
    )


class _Dumper(yaml.SafeDumper):
    """A dumper that quotes what YAML 1.1 or 1.2 would misread, and writes multi-line text as a block."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.Node:
        style = "|" if "\n" in text else "'" if re.match(r"[-+]?\.?[0-9]", text) else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)
