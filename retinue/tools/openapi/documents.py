"""Reads an OpenAPI document's text, and follows its references."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import yaml
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable

from retinue.core import jsontext
from retinue.core.errors import TooLarge
from retinue.tools.offers import MAX_DOCUMENT_BYTES

MAX_VALUES = 1_000_000
MAX_CHARACTERS = 2 * MAX_DOCUMENT_BYTES


class Document:
    def __init__(self, root: Any) -> None:
        """Raises ValueError unless it is OpenAPI 3.0 or 3.1."""
        if isinstance(root, dict) and "swagger" in root:
            raise ValueError("This is a Swagger 2.0 document. Convert it to OpenAPI 3.0 or 3.1 first.")
        if not (isinstance(root, dict) and "openapi" in root):
            raise ValueError("This is not an OpenAPI document: it has no `openapi` field.")
        if not (version := re.match(r"3\.[01](?!\d)", str(root["openapi"]))):
            raise ValueError(f"OpenAPI {str(root['openapi'])[:20]} is not supported, only 3.0 and 3.1.")
        self.root, self.is_3_0 = root, version[0] == "3.0"
        self._resolver = Registry().with_resource("", Resource.opaque(root)).resolver()

    def target_of(self, reference: Any) -> Any:
        if not (isinstance(reference, str) and reference.startswith("#")):
            raise ValueError(f"The reference {str(reference)[:200]} leads out of the document, and is not followed.")
        try:
            return self._resolver.lookup(reference).contents
        except (Unresolvable, ValueError, TypeError):
            raise ValueError(f"The reference {reference[:200]} points at nothing.") from None

    def object_at(self, part: Any, what: str) -> dict[str, Any]:
        """`part`, or what it refers to."""
        for _ in range(jsontext.MAX_DEPTH):
            if not isinstance(part, dict):
                raise ValueError(f"{what} must be an object.")
            if "$ref" not in part:
                return part
            part = self.target_of(part["$ref"])
        raise ValueError(f"{what} refers to itself.")


def parse(text: str) -> Document:
    """Raises ValueError with the reason, or TooLarge."""
    if len(text.encode()) > MAX_DOCUMENT_BYTES:
        raise TooLarge("too_large", f"An OpenAPI document is limited to {MAX_DOCUMENT_BYTES:,} bytes.")
    text = text.removeprefix("\ufeff")
    is_json = text.lstrip().startswith("{")
    try:
        root = _json_value(text) if is_json else _yaml_value(text)
    except (ValueError, yaml.YAMLError) as error:
        reason = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())[:500]
        raise ValueError(f"This is not acceptable {'JSON' if is_json else 'YAML'}: {reason}.") from None
    return Document(jsontext.clean(root))


def _json_value(text: str) -> Any:
    try:
        return jsontext.within_depth(json.loads(text))
    except RecursionError:
        raise ValueError(jsontext.TOO_DEEP) from None


def _yaml_value(text: str) -> Any:
    _check_expansion(text)
    return yaml.load(text, _CoreSchemaLoader)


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
    """OpenAPI asks for YAML 1.2, where a date, `no` and `1:30` are strings, and so is every key."""

    yaml_implicit_resolvers: dict[Any, Any] = {}
    yaml_constructors = {
        tag: construct
        for tag, construct in yaml.CSafeLoader.yaml_constructors.items()
        if tag is None or tag.rpartition(":")[2] in ("null", "str", "seq", "map")
    }

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        if not (isinstance(node, yaml.MappingNode) and all(isinstance(key, yaml.ScalarNode) for key, _ in node.value)):
            raise ValueError(f"the mapping at line {node.start_mark.line + 1} must have plain keys")
        self.flatten_mapping(node)
        return {key.value: self.construct_object(value, deep) for key, value in node.value}


def _teach(kind: str, pattern: str, read: Callable[[str], Any]) -> None:
    tag = f"tag:yaml.org,2002:{kind}"
    _CoreSchemaLoader.add_implicit_resolver(tag, re.compile(rf"(?:{pattern})\Z"), None)
    _CoreSchemaLoader.add_constructor(tag, lambda _, node: read(str(node.value)))


_teach("null", r"~|null|Null|NULL|", lambda _: None)
_teach("bool", r"true|True|TRUE|false|False|FALSE", lambda text: text.lower() == "true")
_teach("int", r"[-+]?[0-9]+|0x[0-9a-fA-F]+", lambda text: int(text, 16 if "x" in text else 10))
_teach("float", r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?", float)
_teach("merge", r"<<", str)
