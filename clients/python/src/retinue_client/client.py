"""The synchronous and asynchronous clients."""

import asyncio
from collections.abc import Callable, Coroutine, Mapping
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from functools import wraps
from inspect import getdoc
from typing import Any, Literal, ParamSpec, Self, TypeVar, overload

from retinue_client._async import guarding as async_guarding
from retinue_client._async import helpers as async_helpers
from retinue_client._async import registering as async_registering
from retinue_client._async.transport import AsyncTransport
from retinue_client._generated.async_resources import AsyncResources
from retinue_client._generated.models import AdvisedTool
from retinue_client._generated.sync import guarding, helpers, registering
from retinue_client._generated.sync.resources import Resources
from retinue_client._generated.sync.transport import Transport
from retinue_client._requests import Settings
from retinue_client.functions import FunctionTool
from retinue_client.serving import ToolServer

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Arguments = ParamSpec("_Arguments")

DEFAULT_CONCURRENCY = 10


class _Client:
    def __init__(
        self,
        url: str | None = None,
        api_key: str | None = None,
        *,
        timeout: float = 120,
        max_retries: int = 4,
        http_options: Mapping[str, Any] | None = None,
    ) -> None:
        """`url` and `api_key` default to RETINUE_URL and RETINUE_API_KEY. `http_options` go to `httpx2`'s client."""
        self._settings = Settings(url, api_key, timeout, max_retries, http_options or {})
        self._functions: dict[str, FunctionTool] = {}
        self._connect()

    def _connect(self) -> None:
        raise NotImplementedError

    @property
    def url(self) -> str:
        return self._settings.get_base_url()

    @overload
    def tool(self, function: _Function, /) -> _Function: ...

    @overload
    def tool(
        self,
        /,
        *,
        risk: Literal["low", "medium", "high"] = ...,
        access: Literal["read", "write"] = ...,
        reversible: bool = ...,
        idempotent: bool = ...,
        repeatable: bool = ...,
        fails_cleanly: bool = ...,
        destinations: list[str] = ...,
        untrusted_output: bool = ...,
        name: str | None = ...,
        **fields: Any,
    ) -> Callable[[_Function], _Function]: ...

    def tool(self, function: Any = None, /, *, risk: str = "high", access: str = "write", **fields: Any) -> Any:
        """Declare a function as a tool, for `register_tools` and `serve_tools`. The function itself is unchanged.

        The docstring is the tool's description, and the annotations give its schema. A parameter of type `ClaimedCall`
        gets the call. Any other keyword is a field of the tool, such as `timeout_seconds` or `describe`.
        """
        flags = {flag: fields.pop(flag, False) for flag in ("reversible", "idempotent", "repeatable", "fails_cleanly")}
        effects = {"access": access, **flags, **fields.pop("side_effects", {})}

        def declare(function: _Function) -> _Function:
            if not (described := {"description": getdoc(function), **fields})["description"]:
                raise TypeError(f"Give {function.__name__} a docstring. The model reads it as the tool's description.")
            declared = FunctionTool(function, risk=risk, side_effects=effects, **described)
            self._functions[declared.name] = declared
            return function

        return declare(function) if function else declare

    def _make_server(self, concurrency: int) -> ToolServer:
        return ToolServer(self._settings, self._functions, concurrency)


class Retinue(_Client, Resources):
    """A client for one key. Its resources have the API's operations, as in `client.runs.create(...)`."""

    runs: helpers.Runs
    batches: helpers.Batches

    def _connect(self) -> None:
        self._add_resources(transport := Transport.open(self._settings))
        self.runs, self.batches = helpers.Runs(transport), helpers.Batches(transport)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.close()

    def register_tools(self) -> list[AdvisedTool]:
        """Create or update the declared tools. This needs an admin's key, and grants the tools to no agent."""
        return [registering.register(self.tools, function) for function in self._functions.values()]

    def serve_tools(self, *, concurrency: int = DEFAULT_CONCURRENCY) -> None:
        """Run the declared tools' cleared calls until Ctrl-C or SIGTERM, and then finish the calls that have begun.

        An admin's key registers the tools first. A tool runner's key serves tools that are already registered.
        """
        self._make_server(concurrency).serve_until_signalled()

    def serving_tools(self, *, concurrency: int = DEFAULT_CONCURRENCY) -> AbstractContextManager[None]:
        """Like `serve_tools`, but in the background during a `with` block."""
        return self._make_server(concurrency).in_thread()

    def guard(
        self,
        function: Callable[_Arguments, Any],
        *,
        name: str | None = None,
        session: str = "default",
        timeout: float | None = None,
    ) -> Callable[_Arguments, Any]:
        """Wrap an agent's own function, so that it runs only once the gate has cleared the call. Needs an agent's key.

        The wrapper waits for any approval, and returns the result after the grant's filters. If a reviewer edited the
        arguments, it returns a text that says so, with the result. Raises CallError if the call does not succeed.
        """
        if (guarded := FunctionTool(function, name)).is_async:
            raise TypeError(f"{guarded.name} is asynchronous, so guard it with an AsyncRetinue.")

        @wraps(function)
        def wrapper(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> Any:
            arguments = guarded.encode_arguments(*args, **kwargs)
            return guarding.call_through_gate(self._transport, guarded, arguments, session, timeout)

        guarded.hide_call_parameters(wrapper)
        return wrapper


class AsyncRetinue(_Client, AsyncResources):
    """The same as `Retinue`, for asyncio."""

    runs: async_helpers.AsyncRuns
    batches: async_helpers.AsyncBatches

    def _connect(self) -> None:
        self._add_resources(transport := AsyncTransport.open(self._settings))
        self.runs, self.batches = async_helpers.AsyncRuns(transport), async_helpers.AsyncBatches(transport)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._transport.close()

    async def register_tools(self) -> list[AdvisedTool]:
        """See `Retinue.register_tools`."""
        return [await async_registering.register(self.tools, function) for function in self._functions.values()]

    async def serve_tools(self, *, concurrency: int = DEFAULT_CONCURRENCY) -> None:
        """Run the declared tools' cleared calls until cancelled, and then finish the calls that have begun."""
        async with self._make_server(concurrency).as_task() as serving:
            await asyncio.shield(serving)

    def serving_tools(self, *, concurrency: int = DEFAULT_CONCURRENCY) -> AbstractAsyncContextManager[object]:
        """Like `serve_tools`, but in the background during an `async with` block."""
        return self._make_server(concurrency).as_task()

    def guard(
        self,
        function: Callable[_Arguments, Any],
        *,
        name: str | None = None,
        session: str = "default",
        timeout: float | None = None,
    ) -> Callable[_Arguments, Coroutine[Any, Any, Any]]:
        """See `Retinue.guard`. A synchronous function runs in a thread."""
        guarded = FunctionTool(function, name)

        @wraps(function)
        async def wrapper(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> Any:
            arguments = guarded.encode_arguments(*args, **kwargs)
            return await async_guarding.call_through_gate(self._transport, guarded, arguments, session, timeout)

        guarded.hide_call_parameters(wrapper)
        return wrapper
