"""YAML 1.2 as JSON values, within bounds."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import yaml

from retinue.core import bulk, jsontext
from retinue.core.errors import TooLarge

MAX_VALUES = 1_000_000
MAX_CHARACTERS = 20 * 2**20


def loads(text: str, *, strict: bool = False) -> Any:
    """Raises ValueError with the reason, or TooLarge. `strict` refuses a key that is given twice."""
    try:
        _check_expansion(text)
        return yaml.load(text, _StrictLoader if strict else _CoreSchemaLoader)
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).replace('in "<unicode string>", ', "at ").split())) from None


def dumps(value: Any) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)


@dataclass
class _Extent:
    values: int = 1
    characters: int = 0
    depth: int = 0
    anchor: str | None = None


def _check_expansion(text: str) -> None:
    """Measures the document as its aliases would spell it out, from the parser's events and with nothing built."""
    anchored: dict[str | None, _Extent] = {}
    unfinished = [_Extent()]
    for event in yaml.parse(text, yaml.CSafeLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            bulk.give_way()
            anchored.pop(event.anchor, None)
            unfinished.append(_Extent(anchor=event.anchor))
            if len(unfinished) > jsontext.MAX_DEPTH + 1:
                raise ValueError(jsontext.TOO_DEEP)
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            part = unfinished.pop()
        elif isinstance(event, yaml.ScalarEvent):
            part = _Extent(characters=len(event.value), anchor=event.anchor)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchored:
                raise ValueError(f"the alias *{event.anchor} is unknown, or stands inside its own anchor")
            part = anchored[event.anchor]
        else:
            continue
        if not isinstance(event, yaml.AliasEvent):
            anchored[part.anchor] = part
        whole = unfinished[-1]
        whole.values += part.values
        whole.characters += part.characters
        whole.depth = max(whole.depth, part.depth + 1)
        if whole.depth > jsontext.MAX_DEPTH + 1:
            raise ValueError(jsontext.TOO_DEEP)
        if whole.values > MAX_VALUES or whole.characters > MAX_CHARACTERS:
            limits = f"{MAX_VALUES:,} values or {MAX_CHARACTERS:,} characters"
            raise TooLarge("too_large", f"This document expands to more than {limits}.")


class _CoreSchemaLoader(yaml.CSafeLoader):
    """In YAML 1.2 a date, `no` and `1:30` are strings, and so is every key."""

    yaml_implicit_resolvers: dict[Any, Any] = {}
    yaml_constructors = {
        tag: construct
        for tag, construct in yaml.CSafeLoader.yaml_constructors.items()
        if tag is None or tag.rpartition(":")[2] in ("null", "str", "seq", "map")
    }

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        if not (isinstance(node, yaml.MappingNode) and all(isinstance(key, yaml.ScalarNode) for key, _ in node.value)):
            raise ValueError(f"the mapping at line {node.start_mark.line + 1} must have plain keys")
        bulk.give_way()
        self.flatten_mapping(node)
        return {key.value: self.construct_object(value, deep) for key, value in node.value}


class _StrictLoader(_CoreSchemaLoader):
    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if (name := str(key.value)) in seen:
                raise ValueError(f"the key {name[:100]} is given twice, at line {key.start_mark.line + 1}")
            seen.add(name)
        return super().construct_mapping(node, deep)


class _Dumper(yaml.SafeDumper):
    """Quotes what either version of YAML would misread, and writes long text as it reads."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def text(self, text: str) -> yaml.Node:
        style = "|" if "\n" in text else "'" if re.match(r"[-+]?\.?[0-9]", text) else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.text)


def _teach(kind: str, pattern: str, read: Callable[[str], Any]) -> None:
    tag = f"tag:yaml.org,2002:{kind}"
    _CoreSchemaLoader.add_implicit_resolver(tag, re.compile(rf"(?:{pattern})\Z"), None)
    _CoreSchemaLoader.add_constructor(tag, lambda _, node: read(str(node.value)))


_teach("null", r"~|null|Null|NULL|", lambda _: None)
_teach("bool", r"true|True|TRUE|false|False|FALSE", lambda text: text.lower() == "true")
_teach("int", r"[-+]?[0-9]+|0x[0-9a-fA-F]+", lambda text: int(text, 16 if "x" in text else 10))
_teach("float", r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?", float)
_teach("merge", r"<<", str)
