"""Estimates the most that a CEL expression can cost on given data, without running it.

The library stops after 10,000 loop iterations, but has no other limit and cannot be interrupted. A few iterations are
enough to double a string until memory runs out. A unit of cost is roughly one byte of memory or one nanosecond.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from retinue.core.cel_syntax import Node

_STEP = 100  # The cost of evaluating one node of the tree.
_ITEM = 32  # The cost of storing or comparing one value, apart from its text.
_CONVERSION = 8  # How many times more a value costs in Python than in the library.
_REGEX_COMPILE, _REGEX_MATCH = 1000, 5  # The cost per instruction, and per state and byte of text.
_UNICODE_CLASS, _UNICODE_STATES = 1100, 12  # The instructions and the states of a class such as \pL.
_LARGEST_REGEX = 200_000  # The number of instructions above which the library refuses a pattern.
_MAX_COMBINATIONS = 1000
_MAX_TYPE_SIZE = 64

_REGEX_TOKEN = re.compile(
    r"\\Q.*?(?:\\E|$)|\\[pPx]\{[^}]*\}|\\[pP]?.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\]|\{(\d{1,4})(?:,(\d{0,4}))?\}|.",
    re.DOTALL,
)


class TooCostly(Exception):
    pass


@dataclass(frozen=True)
class _Size:
    """Upper bounds for a value that the expression computes."""

    total: int = _ITEM  # The size of the value and everything inside it.
    items: int = 0  # The length of the longest list or map, at any depth.
    item: int = _ITEM  # The `total` of its largest item.


class _Regex(NamedTuple):
    instructions: int  # The compiled size, which sets the cost of compiling.
    states: int  # The most instructions that can be active at one byte of the text.


# A value is known either by its bounds, or as a list of all that it can be, given the data and the constants.
_Value = _Size | list[Any]

# The size assumed for each variable and each field when an expression is saved, and no data exists yet.
_TYPICAL = _Size(total=200, items=5, item=200)


def check_types(node: Node, names: Mapping[str, int]) -> int:
    """Return the size of the type of `node`, or raise TooCostly if checking the types would be costly.

    A map's type contains the types of its keys and its values, so each `.map(a, {a: a})` doubles the size.
    """
    if node.kind == "loop":
        return check_types(node.children[1], {**names, node.value: check_types(node.children[0], names)})
    sizes = [check_types(child, names) for child in node.children]
    if node.kind == "name":
        return names.get(node.value.lstrip("."), 1)
    size = max(sizes[::2]) + max(sizes[1::2], default=0) if sizes and node.value == "map" else max(sizes, default=1)
    if size > _MAX_TYPE_SIZE:
        raise TooCostly
    return size


def check_on_data(tree: Node, data: Mapping[str, Any], max_cost: int) -> int:
    """Return the most that evaluating `tree` on `data` can cost. Raise TooCostly if that is above `max_cost`."""
    meter = _Meter(max_cost, _Regex(_LARGEST_REGEX, _LARGEST_REGEX), _REGEX_COMPILE)
    meter.measure(tree, {name: [value] for name, value in data.items()})
    return max_cost - meter.left


def check_on_typical_data(tree: Node, variables: Sequence[str], max_cost: int, max_iterations: int) -> None:
    # Compiling a pattern costs no more on real data, so it needs none of the room that this lower limit leaves.
    meter = _Meter(max_cost, _Regex(_TYPICAL.total, _TYPICAL.total // 4), _REGEX_COMPILE // 8)
    meter.measure(tree, dict.fromkeys(variables, _TYPICAL))
    if meter.iterations > max_iterations:
        raise TooCostly


class _Meter:
    def __init__(self, max_cost: int, unknown_regex: _Regex, compile_cost: int) -> None:
        self.compile_cost = compile_cost
        self.left, self.unknown_regex, self.iterations = max_cost, unknown_regex, 0
        self.sizes: dict[int, _Size] = {}  # The sizes of the data's lists and maps, by `id()`.
        self.lists: list[list[Any]] = []  # The expression's constant lists, kept so that no `id()` is used twice.

    def measure(self, tree: Node, names: Mapping[str, _Value]) -> None:
        names = {**names, **{f".{name}": value for name, value in names.items()}}
        self.charge(self.size(self.visit(tree, names, 1)).total * _CONVERSION)

    def charge(self, cost: int) -> None:
        self.left -= cost
        if self.left < 0:
            raise TooCostly

    def visit(self, node: Node, names: Mapping[str, _Value], times: int) -> _Value:
        """Charge for evaluating `node` `times` times, and return its possible values."""
        self.charge(times * _STEP)
        match node.kind:
            case "constant":
                return [node.value]
            case "name" if node.value.startswith("."):
                return self.merge(names.get(node.value, []), names.get(node.value[1:], []))
            case "name":
                return names.get(node.value, _Size())
            case "loop":
                return self.visit_loop(node, names, times)
        given = [self.visit(child, names, times) for child in node.children]
        match node.kind:
            case "has":
                return _Size()
            case "field":
                return self.index(given[0], [node.value])
            case "collection":
                return self.visit_collection(node, given)
        return self.visit_call(node.value, given, times)

    def visit_collection(self, node: Node, given: list[_Value]) -> _Value:
        if node.value == "list" and given and all(child.kind == "constant" for child in node.children):
            self.lists.append([child.value for child in node.children])
            return self.lists[-1:]
        return _size_container([self.size(value) for value in given])

    def visit_loop(self, node: Node, names: Mapping[str, _Value], times: int) -> _Value:
        over, step = self.visit(node.children[0], names, times), node.children[1]
        lengths = [over.items] if isinstance(over, _Size) else [len(x) for x in over if isinstance(x, list | dict)]
        count = max(lengths, default=0)
        self.iterations += times * count
        # The step adds to the result so far, which is a list for `map` and `filter` and otherwise a scalar.
        added = self.size(self.visit(step, {**names, node.value: self.index(over), "@result": []}, times * count))
        if not added.items:
            return _Size()
        self.charge(times * count * count * _ITEM // 2)  # The library copies the list for each item that it adds.
        return _Size(_ITEM + count * added.item, max(count, added.items), added.item)

    def visit_call(self, function: str, given: list[_Value], times: int) -> _Value:
        match function:
            case "_&&_" | "_||_" | "!_":
                return _Size()
            case "_?_:_":
                return self.merge(*given[1:])
            case "dyn":
                return given[0]
            case "_[_]":
                self.charge(times * self.size(given[1]).total)
                return self.index(*given)
            case "size" if isinstance(given[0], list):
                self.charge(times * max((len(value) for value in given[0] if isinstance(value, str)), default=0))
                return _Size()
        sizes = [self.size(value) for value in given]
        totals = [size.total for size in sizes]
        # A comparison allocates nothing, and ends at the first difference.
        comparing = {"_==_": min(totals, default=0), "_!=_": min(totals, default=0), "@in": sum(totals) // 4}
        self.charge(times * comparing.get(function, sum(totals)))
        match function:
            case "_+_":
                return self.join(*given) or _Size(
                    sum(totals), sum(size.items for size in sizes), max(size.item for size in sizes)
                )
            case "string" | "bytes":
                return _Size(totals[0] + _ITEM)
            case "contains":
                self.charge(times * totals[0] * totals[1] // 50)
            case "matches":
                regex = self.measure_regex(given[1])
                self.charge(times * (regex.instructions * self.compile_cost + regex.states * _REGEX_MATCH * totals[0]))
            case _ if function.startswith("get") and len(given) == 2:  # It looks up a time zone on disk.
                self.charge(times * 20_000)
        return _Size()

    def index(self, value: _Value, keys: _Value | None = None) -> _Value:
        """Return the possible results of indexing `value` by `keys`, or with no `keys`, of iterating over `value`."""
        if isinstance(value, _Size):
            return _Size(value.item, value.items, value.item)
        key = keys[0] if isinstance(keys, list) and len(keys) == 1 else None
        found: list[Any] = []
        for one in value:
            if isinstance(one, dict):
                found += one if keys is None else [one.get(key)] if isinstance(key, str) else one.values()
            elif isinstance(one, list):
                found += one[key : key + 1] if isinstance(key, int) else one
        self.charge((len(value) + len(found)) * _STEP)  # This also bounds the work of the estimate.
        return found

    def merge(self, first: _Value, second: _Value) -> _Value:
        if isinstance(first, list) and isinstance(second, list):
            return first + second
        return _merge_sizes([self.size(first), self.size(second)])

    def join(self, left: _Value, right: _Value) -> list[str] | None:
        """Join strings that are known, so that a regular expression built from them is known too."""
        if isinstance(left, _Size) or isinstance(right, _Size) or len(left) * len(right) > _MAX_COMBINATIONS:
            return None
        if not all(isinstance(text, str) and len(text) <= 1000 for text in (*left, *right)):
            return None
        joined = [start + end for start, end in product(left, right)]
        self.charge(sum(len(text) + _STEP for text in joined))
        return joined

    def measure_regex(self, patterns: _Value) -> _Regex:
        if isinstance(patterns, _Size):
            return self.unknown_regex
        texts = [pattern for pattern in patterns if isinstance(pattern, str)]
        self.charge(sum(len(text) * (_REGEX_COMPILE + len(text)) for text in texts))
        instructions = max((_sum_weights(text, _count_instructions) for text in texts), default=0)
        return _Regex(instructions, max((_sum_weights(text, _count_states) for text in texts), default=0))

    def size(self, value: _Value) -> _Size:
        if isinstance(value, _Size):
            return value
        self.charge(len(value) * _STEP)
        return _merge_sizes([self.measure_data(one) for one in value])

    def measure_data(self, value: Any) -> _Size:
        if isinstance(value, str):
            return _Size(_ITEM + len(value) * (1 if value.isascii() else 3))
        if not isinstance(value, list | dict):
            return _Size()
        if id(value) not in self.sizes:
            parts = [*value, *value.values()] if isinstance(value, dict) else value
            self.charge(len(parts) * _STEP)
            self.sizes[id(value)] = _size_container([self.measure_data(part) for part in parts])
        return self.sizes[id(value)]


def _size_container(sizes: Sequence[_Size]) -> _Size:
    largest = _merge_sizes(sizes)
    return _Size(_ITEM + sum(size.total for size in sizes), max(len(sizes), largest.items), largest.total)


def _merge_sizes(sizes: Sequence[_Size]) -> _Size:
    if len(sizes) <= 1:
        return sizes[0] if sizes else _Size()
    return _Size(max(one.total for one in sizes), max(one.items for one in sizes), max(one.item for one in sizes))


def _sum_weights(pattern: str, get_weight: Callable[[str, str], int]) -> int:
    """Add up the weights of a regular expression's parts, where `x{100}` holds 100 copies of `x`."""
    groups, last, word = [0], 0, ""
    for token in _REGEX_TOKEN.finditer(pattern):
        if token[1]:
            copies = max(last, 1) * max(int(token[2] or token[1]), 1)
            groups[-1] += copies - last
            last = copies
        elif token[0] == "(":
            groups.append(0)
        elif token[0] == ")" and len(groups) > 1:
            last = groups.pop()
            groups[-1] += last
        else:
            last = get_weight(token[0], word)
            groups[-1] += last
        word = (word or token[0]) if _is_letter(token[0]) else ""
    return min(sum(groups), _LARGEST_REGEX)


def _is_letter(token: str) -> bool:
    return len(token) == 1 and (token.isalnum() or token in " _-")


def _count_instructions(token: str, initial: str) -> int:
    return _UNICODE_CLASS * token.lower().count(r"\p") or 1 + len(token) // 4


def _count_states(token: str, initial: str) -> int:
    """Count a token's states. `initial` is the first letter of the word that ends just before `token`, if any."""
    if initial and _is_letter(token):  # Matches of a word can overlap only where its first letter comes again.
        return int(token.casefold() == initial.casefold())
    if token.startswith(r"\Q"):
        return len(token)
    return _UNICODE_STATES * token.lower().count(r"\p") or 1 + len(token) // 16
