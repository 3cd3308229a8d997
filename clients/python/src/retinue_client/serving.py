"""Claims the cleared calls to this process's tools, runs their functions, and reports their results."""

import asyncio
import logging
import signal
import threading
from collections.abc import AsyncIterator, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager
from uuid import uuid4

from retinue_client._async.guarding import report
from retinue_client._async.registering import register
from retinue_client._async.transport import AsyncTransport
from retinue_client._generated.async_resources import AsyncToolCallsResource, AsyncToolsResource
from retinue_client._generated.models import ClaimedCall
from retinue_client._requests import OUTAGE_SECONDS, Settings, is_transient
from retinue_client.errors import PermissionDeniedError, RetinueError
from retinue_client.functions import FunctionTool, Outcome

logger = logging.getLogger("retinue_client")

# A claim is never abandoned, since its calls would be lost. It is short, so that stopping is quick.
CLAIM_SECONDS = 2
MAX_CLAIMED = 50


class ToolServer:
    def __init__(self, settings: Settings, functions: Mapping[str, FunctionTool], concurrency: int) -> None:
        if not functions:
            raise RetinueError("There is no tool to serve. Decorate a function with `@client.tool(...)` first.")
        if concurrency < 1:
            raise ValueError("`concurrency` must be at least 1.")
        self._settings, self._functions, self._concurrency = settings, dict(functions), concurrency
        self._is_ready, self._should_stop = threading.Event(), threading.Event()

    @asynccontextmanager
    async def as_task(self) -> AsyncIterator[asyncio.Task[None]]:
        """Serve during the block. Leaving the block, even by cancellation, waits for the calls that have begun."""
        task = asyncio.create_task(self._serve())
        try:
            await asyncio.to_thread(self._is_ready.wait)
            if task.done():
                task.result()
            yield task
        finally:
            self._should_stop.set()
            await asyncio.shield(task)

    @contextmanager
    def in_thread(self) -> Iterator[None]:
        """Serve during the block. Leaving the block waits for the calls that have begun."""
        with ThreadPoolExecutor(1, "retinue-tools") as thread:
            serving = thread.submit(asyncio.run, self._serve())
            try:
                self._is_ready.wait()
                if self._should_stop.is_set():
                    serving.result()
                yield
            finally:
                self._should_stop.set()
                serving.result()

    def serve_until_signalled(self) -> None:
        """Serve until SIGINT or SIGTERM, and then finish the calls that have begun."""
        is_main = threading.current_thread() is threading.main_thread()
        endings = (signal.SIGINT, signal.SIGTERM) if is_main else ()
        earlier = {ending: signal.signal(ending, lambda *_: self._should_stop.set()) for ending in endings}
        try:
            with self.in_thread():
                self._should_stop.wait()
        finally:
            for ending, handler in earlier.items():
                signal.signal(ending, handler)

    async def _serve(self) -> None:
        transport, running = AsyncTransport.open(self._settings), set[asyncio.Task[None]]()
        threads = ThreadPoolExecutor(self._concurrency, "retinue-tool")
        try:
            await self._register(transport)
            while not self._should_stop.is_set():
                running = {task for task in running if not task.done()}
                if room := self._concurrency - len(running):
                    calls = await self._claim(AsyncToolCallsResource(transport), min(room, MAX_CLAIMED))
                    running |= {asyncio.create_task(self._run(transport, threads, call)) for call in calls}
                    self._is_ready.set()
                else:
                    await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
        except Exception as error:
            if self._is_ready.is_set():  # The caller sees the error only when it leaves its block.
                logger.error("This process has stopped serving tools: %s", error)
            raise
        finally:
            self._should_stop.set()
            await asyncio.gather(*running)
            threads.shutdown()
            await transport.close()
            self._is_ready.set()

    async def _register(self, transport: AsyncTransport) -> None:
        try:
            for function in self._functions.values():
                await register(AsyncToolsResource(transport), function)
        except PermissionDeniedError:
            logger.info("This key is not an admin's, so it serves the tools as they are registered.")

    async def _claim(self, calls: AsyncToolCallsResource, limit: int) -> list[ClaimedCall]:
        key, wait = str(uuid4()), CLAIM_SECONDS if self._is_ready.is_set() else 0
        while True:
            try:  # With the same key, a claim whose response was lost gives the same calls again.
                return (await calls.claim(tools=[*self._functions], limit=limit, wait=wait, idempotency_key=key)).data
            except RetinueError as error:
                if not (is_transient(error) and self._is_ready.is_set()):
                    raise
                if self._should_stop.is_set():
                    return []
                logger.warning("Could not claim calls, and will try again: %s", error)
                await asyncio.sleep(1)

    async def _run(self, transport: AsyncTransport, threads: ThreadPoolExecutor, call: ClaimedCall) -> None:
        if (function := self._functions.get(call.tool_name)) is None:  # The run began before the tool was renamed.
            outcome = Outcome({"error": f"No function has the name {call.tool_name}.", "nothing_happened": True})
        else:
            outcome = await function.run_async(call, threads)
        try:
            await report(AsyncToolCallsResource(transport.retrying_for(OUTAGE_SECONDS)).result, call.id, outcome)
        except RetinueError as error:
            logger.error("%s has run, but its result could not be reported: %s", call.id, error)
