"""Expressions that tenants write, in the Common Expression Language."""

import json
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any, TypeVar

from cel_expr_python import cel

from retinue.core import jsontext

_Value = TypeVar("_Value", bool, str)

_TYPES = {bool: cel.Type.BOOL, str: cel.Type.STRING}
AFTERWARDS = ("result", "reconciliation")  # What exists only once a call has been sent.
ALL_BUT_CONTEXT = ("args", "tool", "agent", "call", "preview", *AFTERWARDS)
_VARIABLES = ("context", *ALL_BUT_CONTEXT)


def check(expression: str, gives: type[bool] | type[str] | None, *, without: tuple[str, ...] = ()) -> None:
    """Raises ValueError unless `expression` compiles without those variables, and can give that type."""
    return_type = _compile(expression, without).return_type()
    if gives and return_type not in (_TYPES[gives], cel.Type.DYN):
        raise ValueError(f"The expression must give a {_TYPES[gives].name().lower()}.")


@lru_cache(maxsize=1024)
def reads(expression: str | None, variable: str) -> bool:
    """Whether a valid expression names this variable."""
    try:
        _compile(expression or "true", (variable,))
    except ValueError:
        return True
    return False


def is_constant(expression: str) -> bool:
    return not any(reads(expression, variable) for variable in _VARIABLES)


def evaluate(expression: str, facts: Mapping[str, Any], gives: type[_Value]) -> _Value | None:
    """None means that it could not be evaluated, which callers must treat as the worse answer."""
    result = _run(expression, facts)
    # An error comes back as a value, and that value is a truthy string.
    return gives(result.value()) if result is not None and result.type() == _TYPES[gives] else None


def value_of(expression: str, facts: Mapping[str, Any]) -> Any:
    """Any JSON value. Raises ValueError, whose message quotes none of the facts."""
    if (result := _run(expression, facts)) is not None and result.type() != cel.Type.ERROR:
        try:
            return json.loads(json.dumps(result.plain_value(), allow_nan=False))
        except (TypeError, ValueError):
            pass
    raise ValueError(f"`{expression}` gives no JSON value")


def _run(expression: str, facts: Mapping[str, Any]) -> Any:
    try:
        return _compile(expression).eval(data=_readable(dict(facts)))
    except RuntimeError:  # Such as a loop past the library's limit.
        return None


def _readable(value: Any) -> Any:
    """The library reads a string only as far as its first NUL, and one huge integer spoils all around it."""
    if isinstance(value, dict):
        return {_readable(key): _readable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_readable(item) for item in value]
    if isinstance(value, int) and not -(2**63) <= value < 2**64:
        return str(value)
    return jsontext.clean_text(value) if isinstance(value, str) else value


@lru_cache(maxsize=1024)
def _compile(expression: str, without: tuple[str, ...] = ()) -> cel.Expression:
    try:
        return _environment(without).compile(expression)
    except RuntimeError as error:
        reason = str(error).splitlines()[0].removeprefix("INVALID_ARGUMENT: ").removeprefix("ERROR: ")
        raise ValueError(f"This is not valid CEL: {reason}") from error


@cache
def _environment(without: tuple[str, ...]) -> cel.Env:
    return cel.NewEnv(variables={name: cel.Type.DYN for name in _VARIABLES if name not in without})
