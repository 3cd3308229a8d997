"""Validates and evaluates the expressions that tenants write in the Common Expression Language (CEL)."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any, TypeVar

from cel_expr_python import cel

from retinue.core import cel_cost, cel_syntax, jsontext
from retinue.core.context_vars import override

_Value = TypeVar("_Value", bool, str)

_TYPES = {bool: cel.Type.BOOL, str: cel.Type.STRING}
AFTER_CALL_VARIABLES = ("result", "response", "reconciliation")  # These exist only once a call has been sent.
ALL_BUT_CONTEXT = ("args", "tool", "agent", "call", "preview", *AFTER_CALL_VARIABLES)
CALL_VARIABLES = ("context", *ALL_BUT_CONTEXT)
GATE_VARIABLES = (*CALL_VARIABLES, "origins")  # For the `when` of a policy or a grant.
EVENT_VARIABLES = ("event", "event_type")  # A trigger's expressions have only these.
DESCRIBE_VARIABLES = (*(name for name in CALL_VARIABLES if name not in AFTER_CALL_VARIABLES), "amounts")
_ALL_VARIABLES = (*GATE_VARIABLES, *EVENT_VARIABLES, "amounts")
# The key, among the facts, of the names of the fields removed from `preview`. The name `*` stands for any field.
HIDDEN = "hidden"

MAX_COST = 64_000_000  # The limit for one evaluation. `cel_cost` defines the unit.
MAX_TYPICAL_COST = 8_000_000  # The limit on small data, so that a saved expression has room for real data.
MAX_ITERATIONS = 10_000  # The library's own limit.
MAX_SHARED_COST = 4 * MAX_COST

_shared_cost_left: ContextVar[int | None] = ContextVar("shared CEL cost left", default=None)


def check(
    expression: str,
    result_type: type[bool] | type[str] | None,
    *,
    variables: tuple[str, ...] = CALL_VARIABLES,
    without: tuple[str, ...] = (),
) -> None:
    """Raise ValueError unless `expression` is cheap, can return `result_type`, and uses only the allowed variables."""
    if "origins" not in variables and reads(expression, "origins"):
        raise ValueError("Only a policy's `when` and a grant's `when` can read `origins`.")
    try:
        return_type = _compile(expression, tuple(name for name in variables if name not in without)).return_type()
        cel_cost.check_on_typical_data(_parse(expression), variables, MAX_TYPICAL_COST, MAX_ITERATIONS)
    except cel_cost.TooCostly:
        raise ValueError(
            "This expression would take too much time or memory. Use fewer nested loops (`map`, `filter`, `all`, "
            "`exists`), build smaller strings and lists, or simplify its regular expressions."
        ) from None
    if result_type and return_type not in (_TYPES[result_type], cel.Type.DYN):
        raise ValueError(f"The expression must give a {_TYPES[result_type].name().lower()}.")


def list_argument_uses(expression: str) -> list[cel_syntax.FieldUse]:
    """List the arguments, and their fields, that a valid expression names in `args` or in `origins`."""
    uses = _find_uses(expression)
    origins = [replace(use, path=use.path[:1]) for use in uses.get("origins", ())]
    return [use for use in (*uses.get("args", ()), *origins) if use.path]


def list_accesses(expression: str, variable: str) -> list[cel_syntax.Access]:
    return list(cel_syntax.find_accesses(_parse(expression), {variable: (), f".{variable}": ()}))


def reads(expression: str | None, variable: str) -> bool:
    """Say whether a valid expression uses this variable."""
    return variable in _find_uses(expression or "true")


def is_affected_by_rename(expression: str, variable: str, old: str, new: str) -> bool:
    """Say whether a valid expression's result may change if `variable.name` changes from `old` to `new`.

    An expression that already contains the new name is assumed to be ready for the change.
    """
    found = list(cel_syntax.find_comparisons(_parse(expression), variable, "name"))
    if new in cel_syntax.find_names(_parse(expression), GATE_VARIABLES):
        return False

    def compare(function: str, texts: list[str], name: str) -> bool | None:
        if function in ("_==_", "_!=_", "@in"):
            return name in texts
        if function in ("startsWith", "endsWith", "contains", "matches"):
            return evaluate(f"args.name.{function}(args.text)", {"args": {"name": name, "text": texts[0]}}, bool)
        return None

    return any(not one or (was := compare(*one, old)) is None or was != compare(*one, new) for one in found)


def is_constant(expression: str) -> bool:
    return not any(reads(expression, variable) for variable in GATE_VARIABLES)


@contextmanager
def shared_cost_limit() -> Iterator[None]:
    """Limit the total cost of a block that evaluates any number of expressions, such as all of a call's policies."""
    with override(_shared_cost_left, MAX_SHARED_COST):
        yield


def evaluate(expression: str, facts: Mapping[str, Any], result_type: type[_Value]) -> _Value | None:
    """Return the expression's result, or None if it cannot be evaluated. Callers must assume the worst for None."""
    result = _run(expression, facts)
    # An error comes back as a value, and that value is a truthy string.
    return result_type(result.value()) if result is not None and result.type() == _TYPES[result_type] else None


def evaluate_json(expression: str, facts: Mapping[str, Any], *, with_cause: bool = False) -> Any:
    """Return the expression's result as a JSON value, or raise ValueError. Only the cause may quote the facts."""
    if (result := _run(expression, facts)) is None:
        cause = "it takes too much time or memory on this data"
    elif result.type() == cel.Type.ERROR:
        cause = re.sub("^[A-Z_]+: ", "", str(result.value()))[:300]
    else:
        with suppress(TypeError, ValueError):
            return json.loads(json.dumps(result.plain_value(), allow_nan=False))
        cause = "JSON has no such type"
    raise ValueError(f"`{expression}` gives no JSON value{f': {cause}' if with_cause else ''}")


def _run(expression: str, facts: Mapping[str, Any]) -> Any:
    if _reads_hidden(expression, facts.get(HIDDEN, frozenset())):
        return None
    data = {name: _select_used(facts[name], uses) for name, uses in _find_uses(expression).items() if name in facts}
    left = _shared_cost_left.get()
    cost = limit = MAX_COST if left is None else min(left, MAX_COST)
    try:
        compiled = _compile(expression)
        cost = cel_cost.check_on_data(_parse(expression), data, limit)
        return compiled.eval(data=_sanitize(data))
    except (cel_cost.TooCostly, RuntimeError):  # The library raises RuntimeError past MAX_ITERATIONS.
        return None
    finally:
        _shared_cost_left.set(None if left is None else left - cost)


def _reads_hidden(expression: str, hidden: frozenset[str]) -> bool:
    """Say whether the expression reads a hidden field, for which `has(preview.field)` would wrongly be false."""
    if not (hidden and reads(expression, "preview")):
        return False
    others = tuple(name for name in GATE_VARIABLES if name != "preview")
    return "*" in hidden or not hidden.isdisjoint(cel_syntax.find_names(_parse(expression), others))


def _select_used(value: Any, uses: list[cel_syntax.FieldUse]) -> Any:
    """Leave out the fields that an expression does not name, so that a large unused field costs nothing."""
    if not (isinstance(value, dict) and all(use.path for use in uses)):
        return value
    return {use.path[0]: value[use.path[0]] for use in uses if use.path[0] in value}


def _sanitize(value: Any) -> Any:
    """Replace the values that the library mishandles: strings with a NUL, and integers beyond 64 bits."""
    if isinstance(value, dict):
        return {_sanitize(key): _sanitize(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_sanitize(item) for item in value]
    if isinstance(value, int) and not -(2**63) <= value < 2**64:
        return str(value)
    return jsontext.clean_text(value) if isinstance(value, str) else value


@lru_cache(maxsize=1024)
def _find_uses(expression: str) -> dict[str, list[cel_syntax.FieldUse]]:
    found = {name: list(cel_syntax.find_field_uses(_parse(expression), name)) for name in _ALL_VARIABLES}
    return {name: uses for name, uses in found.items() if uses}


@lru_cache(maxsize=1024)
def _parse(expression: str) -> cel_syntax.Node:
    with _explaining_errors():
        return cel_syntax.parse(_get_environment(()).compile(expression, disable_check=True).serialize())


@lru_cache(maxsize=1024)
def _compile(expression: str, variables: tuple[str, ...] = _ALL_VARIABLES) -> cel.Expression:
    cel_cost.check_types(_parse(expression), {})
    with _explaining_errors():
        return _get_environment(variables).compile(expression)


@contextmanager
def _explaining_errors() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        reason = str(error).splitlines()[0].removeprefix("INVALID_ARGUMENT: ").removeprefix("ERROR: ")
        raise ValueError(f"This is not valid CEL: {reason}") from error


@cache
def _get_environment(variables: tuple[str, ...]) -> cel.Env:
    return cel.NewEnv(variables=dict.fromkeys(variables, cel.Type.DYN))
