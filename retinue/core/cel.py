"""Expressions that tenants write, in the Common Expression Language."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, TypeVar

from cel_expr_python import cel

from retinue.core import jsontext

_Value = TypeVar("_Value", bool, str)

_TYPES = {bool: cel.Type.BOOL, str: cel.Type.STRING}
_VARIABLES = ("args", "context", "tool", "agent", "call", "result")
_ENVIRONMENT = cel.NewEnv(variables=dict.fromkeys(_VARIABLES, cel.Type.DYN))


def check(expression: str, gives: type[bool] | type[str]) -> None:
    """Raises ValueError unless `expression` compiles and can give that type."""
    if _compile(expression).return_type() not in (_TYPES[gives], cel.Type.DYN):
        raise ValueError(f"The expression must give a {_TYPES[gives].name().lower()}.")


def evaluate(expression: str, facts: Mapping[str, Any], gives: type[_Value]) -> _Value | None:
    """None means that it could not be evaluated, which callers must treat as the worse answer."""
    try:
        result = _compile(expression).eval(data=_readable(dict(facts)))
    except RuntimeError:  # Such as a loop past the library's limit.
        return None
    # An error comes back as a value, and that value is a truthy string.
    return gives(result.value()) if result.type() == _TYPES[gives] else None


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
def _compile(expression: str) -> cel.Expression:
    try:
        return _ENVIRONMENT.compile(expression)
    except RuntimeError as error:
        reason = str(error).splitlines()[0].removeprefix("INVALID_ARGUMENT: ").removeprefix("ERROR: ")
        raise ValueError(f"This is not valid CEL: {reason}") from error
