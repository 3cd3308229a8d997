"""Parses and searches the syntax tree of a CEL expression.

The library gives the tree only as a serialized `cel.expr.ParsedExpr`, and ships no Python classes for that message. The
numbers here are the message's field numbers, which the CEL specification fixes.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from google.protobuf.any_pb2 import Any as AnyMessage  # type: ignore[attr-defined]
from google.protobuf.empty_pb2 import Empty  # type: ignore[attr-defined]
from google.protobuf.unknown_fields import UnknownFieldSet


@dataclass(frozen=True)
class Node:
    """A node of the tree. What `value` and `children` hold depends on `kind`:

    constant: a string or an integer, and None for other types.
    name: a variable's name.
    field, has: the field's name. The child is the object.
    call: the function's name. The children are its receiver, if any, and its arguments.
    collection: `list` or `map`. The children are the list's items, or the map's keys and values.
    loop: the item's variable. The children are the list, and the step that is evaluated for each item.
    """

    kind: Literal["constant", "name", "field", "has", "call", "collection", "loop"]
    value: Any = None
    children: tuple["Node", ...] = ()


@dataclass(frozen=True)
class FieldUse:
    variable: str
    path: tuple[str, ...]  # ("customer", "email") for `args.customer.email`, and () for `args` as a whole.
    is_test: bool  # True for `has(args.cents)` or `'cents' in args`.


Steps = tuple[str | None, ...]  # Field names, with None for an index or a key that is not a constant string.


@dataclass(frozen=True)
class Access:
    path: Steps
    compared_with: tuple[str, ...] = ()  # The constant strings on the other side of `==`, `!=` or `in`.


def parse(serialized: bytes) -> Node:
    return _decode_node(_decode_fields(AnyMessage.FromString(serialized).value)[2][0])


def find_field_uses(node: Node, variable: str, *, is_shadowed: bool = False) -> Iterator[FieldUse]:
    """Find each place where an expression names `variable`, with the fields that it takes there."""
    # With a leading dot, a name means the variable even inside a loop whose item has the same name.
    if (path := _get_path(node, (f".{variable}",) if is_shadowed else (variable, f".{variable}"))) is not None:
        yield FieldUse(variable, path, is_test=node.kind == "has" or node.value == "@in")
        return
    for index, child in enumerate(node.children):
        shadows = node.kind == "loop" and node.value == variable and index > 0
        yield from find_field_uses(child, variable, is_shadowed=is_shadowed or shadows)


def find_names(node: Node, excluding: tuple[str, ...]) -> Iterator[str]:
    """Yield an expression's field names and strings, except the fields of the variables in `excluding`."""
    if _get_path(node, excluding) is None:
        if node.kind in ("field", "has", "constant") and isinstance(node.value, str):
            yield node.value
        for child in node.children:
            yield from find_names(child, excluding)


def find_comparisons(node: Node, variable: str, field: str) -> Iterator[tuple[str, list[str]] | None]:
    """Yield each function that compares a field with constant strings, and those strings. Yield None for other uses."""

    def is_field(part: Node) -> bool:
        return _get_path(part, (variable, f".{variable}")) == (field,)

    if (path := _get_path(node, (variable, f".{variable}"))) is not None:
        if path in ((), (field,)) and node.kind != "has":
            yield None
        return
    if node.kind == "call" and len(node.children) == 2:
        first, second = node.children
        if node.value in ("_==_", "_!=_") and is_field(second):
            first, second = second, first
        others = second.children if (second.kind, second.value) == ("collection", "list") else (second,)
        if is_field(first) and all(other.kind == "constant" and isinstance(other.value, str) for other in others):
            yield node.value, [other.value for other in others]
            return
    for child in node.children:
        yield from find_comparisons(child, variable, field)


def find_accesses(node: Node, names: Mapping[str, Steps]) -> Iterator[Access]:
    """Find what an expression takes from these variables, including through computed keys and the items of loops."""
    if (path := _get_steps(node, names)) is not None:
        yield Access(path)
    elif node.kind == "loop":
        source, step = node.children
        inner = {name: steps for name, steps in names.items() if name != node.value}
        if (path := _get_steps(source, names)) is not None:
            inner[node.value] = (*path, None)
        yield from find_accesses(source, names)
        yield from find_accesses(step, inner)
    else:
        if node.kind == "call" and node.value in ("_==_", "_!=_", "@in"):
            for one, other in (node.children, node.children[::-1]):
                if (path := _get_steps(one, names)) is not None:
                    parts = other.children if other.kind == "collection" and other.value == "list" else (other,)
                    constants = (part.value for part in parts if part.kind == "constant")
                    yield Access(path, tuple(value for value in constants if isinstance(value, str)))
        for child in node.children:
            yield from find_accesses(child, names)


def _get_steps(node: Node, names: Mapping[str, Steps]) -> Steps | None:
    match node:
        case Node("name", name):
            return names.get(name)
        case Node("field" | "has", key, (parent,)) | Node("call", "_[_]", (parent, Node("constant", str(key)))):
            return None if (path := _get_steps(parent, names)) is None else (*path, key)
        case Node("call", "_[_]", (parent, _)):
            return None if (path := _get_steps(parent, names)) is None else (*path, None)
    return None


def _get_path(node: Node, names: tuple[str, ...]) -> tuple[str, ...] | None:
    match node:
        case Node("name", name) if name in names:
            return ()
        case (
            Node("field" | "has", key, (parent,))
            | Node("call", "_[_]", (parent, Node("constant", str(key))))
            | Node("call", "@in", (Node("constant", str(key)), Node("name") as parent))
        ):
            return None if (path := _get_path(parent, names)) is None else (*path, key)
    return None


def _decode_node(expression: bytes) -> Node:
    [(number, [content])] = [pair for pair in _decode_fields(expression).items() if pair[0] != 2]  # 2 is its id.
    fields = _decode_fields(content)
    match number:
        case 3:
            texts = [text.decode(errors="replace") for text in (*fields[6], *fields[7])]
            return Node("constant", next(iter([*texts, *fields[3]]), None))
        case 4:
            return Node("name", fields[1][0].decode())
        case 5:
            return Node("has" if any(fields[3]) else "field", fields[2][0].decode(), (_decode_node(fields[1][0]),))
        case 6:
            return Node("call", fields[2][0].decode(), tuple(map(_decode_node, (*fields[1], *fields[3]))))
        case 7:
            return Node("collection", "list", tuple(map(_decode_node, fields[1])))
        case 8:
            parts = [part for entry in map(_decode_fields, fields[2]) for part in (*entry[3], *entry[4])]
            return Node("collection", "map", tuple(map(_decode_node, parts)))
    return Node("loop", fields[1][0].decode(), (_decode_node(fields[2][0]), _decode_node(fields[6][0])))


def _decode_fields(message: bytes) -> dict[int, list[Any]]:
    found = defaultdict(list)
    unknown: Any = UnknownFieldSet(Empty.FromString(message))
    for field in unknown:
        found[field.field_number].append(field.data)
    return found
