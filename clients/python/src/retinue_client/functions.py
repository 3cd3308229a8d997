"""Describes a typed function as a tool, and runs the function for a claimed call."""

import asyncio
import inspect
import logging
from collections.abc import Callable
from concurrent.futures import Executor
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, get_type_hints

from pydantic import ConfigDict, Field, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import to_jsonable_python

from retinue_client._generated.models import ClaimedCall
from retinue_client.errors import ToolError

logger = logging.getLogger("retinue_client")


@dataclass(frozen=True)
class Outcome:
    report: dict[str, Any]  # The body for the call's `result` route.
    value: Any = None
    error: BaseException | None = None


class _SchemaWithoutTitles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


class FunctionTool:
    def __init__(self, function: Callable[..., Any], name: str | None = None, **fields: Any) -> None:
        self.function, self.name, self._fields = function, name or function.__name__, fields
        self.is_async, inner = inspect.iscoroutinefunction(function), inspect.unwrap(function)
        if inspect.isgeneratorfunction(inner) or inspect.isasyncgenfunction(inner):
            raise TypeError(f"A tool returns one result, so {self.name} cannot use `yield`.")
        hints, self.signature = get_type_hints(function, include_extras=True), inspect.signature(function)
        self._call_parameters = [name for name in self.signature.parameters if hints.get(name) is ClaimedCall]
        parameters = [one for one in self.signature.parameters.values() if one.name not in self._call_parameters]
        for parameter in parameters:
            if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                raise TypeError(f"A tool takes its arguments by name, so {self.name} cannot have `{parameter}`.")
            if parameter.name not in hints:
                raise TypeError(f"Give the parameter `{parameter.name}` of {self.name} a type annotation.")
        self.signature = self.signature.replace(parameters=parameters)
        # Fields have aliases, because a parameter may have a name that pydantic keeps for itself, such as `copy`.
        declared: dict[str, Any] = {
            f"of_{one.name}": (
                Annotated[hints[one.name], Field(alias=one.name)],
                ... if one.default is one.empty else one.default,
            )
            for one in parameters
        }
        self._arguments = create_model(self.name, __config__=ConfigDict(extra="forbid"), **declared)

    @property
    def definition(self) -> dict[str, Any]:
        schema = self._arguments.model_json_schema(schema_generator=_SchemaWithoutTitles)
        del schema["title"]
        return {"name": self.name, "input_schema": schema, **self._fields}

    def encode_arguments(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        """Return the given arguments as JSON. Any may be missing, because a grant may bind it."""
        return dict(to_jsonable_python(self.signature.bind_partial(*args, **kwargs).arguments))

    def hide_call_parameters(self, wrapper: Any) -> None:
        """Give a wrapper the signature that a model should see, since agent frameworks make a schema from it."""
        wrapper.__signature__ = self.signature
        wrapper.__annotations__ = {
            name: hint for name, hint in wrapper.__annotations__.items() if name not in self._call_parameters
        }

    def run(self, call: ClaimedCall) -> Outcome:
        try:
            if inspect.iscoroutine(value := self.function(**self._parse_arguments(call))):
                value.close()
                raise TypeError(f"{self.name} returned a coroutine, so guard it with an AsyncRetinue.")
            return _describe_result(value)
        except Exception as error:
            return self._describe_error(error)

    async def run_async(self, call: ClaimedCall, threads: Executor | None = None) -> Outcome:
        """Run the function, on one of `threads` unless it is asynchronous."""
        try:
            start = partial(copy_context().run, self.function, **self._parse_arguments(call))
            value = start() if self.is_async else await asyncio.get_running_loop().run_in_executor(threads, start)
            # An asynchronous function under an ordinary decorator looks synchronous.
            return _describe_result(await value if inspect.isawaitable(value) else value)
        except (Exception, SystemExit) as error:  # A function that wraps a command must not stop the other tools.
            return self._describe_error(error)

    def _parse_arguments(self, call: ClaimedCall) -> dict[str, Any]:
        try:
            parsed = self._arguments.model_validate(call.arguments)
        except ValidationError as error:
            # The values are left out, because the model may not see a bound argument.
            problems = "; ".join(f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors())
            raise ToolError(f"The arguments do not fit the function. {problems}", nothing_happened=True) from None
        return {name.removeprefix("of_"): value for name, value in parsed} | dict.fromkeys(self._call_parameters, call)

    def _describe_error(self, error: BaseException) -> Outcome:
        if isinstance(error, ToolError):
            return Outcome({"error": str(error), "nothing_happened": error.nothing_happened}, error=error)
        # The message stays in this process's log, because it may quote a secret or another customer's data.
        logger.error("The tool %s raised an error.", self.name, exc_info=error)
        return Outcome({"error": f"The tool's function raised {type(error).__name__}."}, error=error)


def _describe_result(value: Any) -> Outcome:
    try:
        return Outcome({"result": to_jsonable_python(value, inf_nan_mode="null")}, value)
    except ValueError:  # The function has done its work, so the call must not count as failed.
        logger.exception("A tool returned a value that cannot be JSON.")
        return Outcome({"result": f"The function succeeded. Its result, a {type(value).__name__}, is not JSON."}, value)
