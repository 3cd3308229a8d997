"""Writes the CEL for the parts of a rule. No expression fails for arguments that fit the tool's schema."""

import json
import re
from dataclasses import replace
from typing import Any

from retinue.agents.plain_rules.arguments import LOWER, Argument
from retinue.agents.plain_rules.definitions import Definition, Part

_OPERATORS = {"under": "<", "at_most": "<=", "over": ">", "at_least": ">=", "is": "==", "is_not": "!="}
_RESERVED = (
    "as break const continue else false for function if import in let loop namespace null package return true var "
    "void while"
)


def write_condition(definition: Definition, part: Part) -> str:
    argument = part.argument
    if part.is_amount:
        amount = write_amount(argument)
        tests = [write_is_comparable(part), f"{amount} {_OPERATORS[part.comparison]} {_write_literal(part.value)}"]
        if part.is_exemption and part.comparison in LOWER:
            tests.append(f"{amount} != 0")  # To some APIs, zero means the whole amount.
        if part.up_to is not None and definition.per:
            tests.append(_write_has_key(definition.per))
        tests += [f"!({write_condition(definition, tier)})" for tier in definition.list_lower_tiers(part)]
        return " && ".join(tests)
    read, is_given, value = _write_path(("args", *argument.path)), _write_is_given(argument), part.value
    if part.ignores_case:
        pattern = re.escape(value) if part.comparison == "contains" else rf"^\s*{re.escape(value.strip())}\s*$"
        negation = "!" if part.comparison == "is_not" else ""
        return f"{is_given} && {negation}{read}.matches({_write_literal(f'(?i){pattern}')})"
    if part.comparison == "contains":
        return f"{is_given} && {read}.contains({_write_literal(value)})"
    if part.comparison == "is_not" and not part.is_exemption:  # A restriction also holds if the value is missing.
        return f"!({is_given} && {read} == {_write_literal(value)})"
    return f"{is_given} && {read} {_OPERATORS[part.comparison]} {_write_literal(value)}"


def write_lacks_key(definition: Definition, part: Part) -> str:
    """Write the test that a part with a limit would match, if only there were something to keep its total for."""
    return f"{write_condition(definition, replace(part, up_to=None))} && !({_write_has_key(definition.per)})"


def write_is_comparable(part: Part) -> str:
    return write_is_amount(part.argument, [part.money.currency] if part.money else [])


def write_is_amount(argument: Argument, currencies: list[str]) -> str:
    """Write the test that an amount is given, is not negative, and is in one of the currencies."""
    read = _write_path(("args", *argument.path))
    is_number = f'{read}.matches("^[0-9]+([.][0-9]+)?$")' if argument.json_type == "string" else f"{read} >= 0"
    tests = [_write_is_given(argument), is_number]
    if argument.currency_argument:
        path = ("args", *argument.path[:-1], argument.currency_argument)
        spellings = [spelling for code in currencies for spelling in (code, code.lower())]
        tests += [_write_has(path), f"{_write_path(path)} in {_write_literal(spellings)}"]
    return " && ".join(tests)


def write_amount(argument: Argument) -> str:
    read = _write_path(("args", *argument.path))
    return f"dyn(double({read}))" if argument.json_type == "string" else read


def write_key(per: tuple[str, ...]) -> str:
    """Write the key of a total. Calls that lack the value share one total, so leaving it out gains nothing."""
    return f'{_write_has_key(per)} ? {_write_path(per)} : ""' if per else '""'


def _write_has_key(per: tuple[str, ...]) -> str:
    return f'{_write_has(per)} && {_write_path(per)} != null && {_write_path(per)} != ""'


def _write_is_given(argument: Argument) -> str:
    path = ("args", *argument.path)
    return _write_has(path) + (f" && {_write_path(path)} != null" if argument.is_nullable else "")


def _write_has(path: tuple[str, ...]) -> str:
    tests = []
    for end in range(1, len(path)):
        holder, key = _write_path(path[:end]), path[end]
        tests += [f"type({holder}) == map"] if end > 1 else []
        tests.append(f"has({holder}.{key})" if _is_plain(key) else f"{_write_literal(key)} in {holder}")
    return " && ".join(tests)


def _write_path(path: tuple[str, ...]) -> str:
    return path[0] + "".join(f".{key}" if _is_plain(key) else f"[{_write_literal(key)}]" for key in path[1:])


def _is_plain(key: str) -> bool:
    return key.isascii() and key.isidentifier() and key not in _RESERVED.split()


def _write_literal(value: Any) -> str:
    """Write a constant. JSON's escapes are also CEL's, so no text can become code."""
    return json.dumps(value, ensure_ascii=False)
