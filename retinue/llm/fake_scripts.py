"""Parses the fake model's script out of a run's input. docs/reference/fake-model.md describes the syntax."""

import re
import shlex
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from retinue.core import jsontext

_COMMAND = re.compile(r"^[ \t]*/([a-z]+)(?!\S)(.*)", re.MULTILINE)


@dataclass(frozen=True)
class Call:
    text: str  # What the model says before the call.
    tool: str
    pairs: dict[str, str] = field(default_factory=dict)
    json_arguments: dict[str, Any] = field(default_factory=dict)

    def build_arguments(self, schema: dict[str, Any]) -> dict[str, Any]:
        properties = schema.get("properties", {})
        return self.json_arguments | {name: _convert(text, properties.get(name)) for name, text in self.pairs.items()}


@dataclass(frozen=True)
class Script:
    calls: tuple[Call, ...] = ()
    answer: str = ""


def parse(text: str) -> Script | None:
    """Return the script in a text, or None if the text has no command. Raises ValueError for a malformed line."""
    calls, said = [], list[str]()
    for command, rest in (commands := _COMMAND.findall(text)):
        if command == "say":
            said.append(rest.strip())
            continue
        if command != "call":
            raise ValueError(f"In the line `/{command}{rest[:200].rstrip()}`: The commands are /call and /say.")
        try:
            calls.append(_parse_call("\n".join(said).strip(), rest))
        except ValueError as error:
            raise ValueError(f"In the line `/call {rest.strip()[:200]}`: {error}") from error
        said = []
    return Script(tuple(calls), "\n".join(said).strip()) if commands else None


def _parse_call(text: str, line: str) -> Call:
    if not (words := line.split(maxsplit=1)):
        raise ValueError("Name a tool after `/call`.")
    tool, arguments = words[0], "".join(words[1:])
    if tool == "retinue_hand_off":
        raise ValueError("A script cannot hand off, because the next segment would play the script again.")
    if arguments.startswith("{"):
        return Call(text, tool, json_arguments=jsontext.loads(arguments))
    pairs = [word.partition("=") for word in shlex.split(arguments)]
    if not all(name and equals for name, equals, _ in pairs):
        raise ValueError("Write each argument as name=value, with quotes around a value that has spaces.")
    return Call(text, tool, pairs={name: value for name, _, value in pairs})


def _convert(text: str, schema: Any) -> Any:
    """Read a value as JSON if possible, unless the tool takes a string there, as in `order=17`."""
    if not (isinstance(schema, dict) and "string" in schema.get("type", "")):
        with suppress(ValueError):
            return jsontext.loads(text)
    return text
