"""Runs a local MCP server as a child process, and talks to it over its standard input and output."""

import os
import queue
import signal
import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from retinue.core import jsontext
from retinue.tools.mcp import protocol
from retinue.tools.mcp.protocol import Message

START_SECONDS = 120  # `npx` and `uvx` may have to download the server first.
STOP_SECONDS = 3
MAX_LINE_BYTES = 10 * 2**20


class ServerFailed(Exception):
    def __init__(self, reason: str, *, was_sent: bool = True) -> None:
        super().__init__(reason)
        self.was_sent = was_sent


class StdioServer:
    def __init__(self, command: Sequence[str]) -> None:
        self.command, self.name = command, ""
        self.revision: str | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._waiting: dict[str, queue.SimpleQueue[Message | str]] = {}
        self._writing, self._has_begun, self._ending = threading.Lock(), threading.Event(), ""

    @property
    def is_running(self) -> bool:
        return bool(self._process and not self._ending and self._process.poll() is None)

    def start(self, seconds: float = START_SECONDS + 1) -> None:
        """Start the process unless it is starting already, and wait until it is ready. Raises ServerFailed."""
        if not self._process:
            self._launch()
        if not self._has_begun.wait(max(seconds, 0)):
            raise ServerFailed("The MCP server is still starting.", was_sent=False)
        if not self.is_running:
            raise ServerFailed(self._ending or "The MCP server has exited.", was_sent=False)

    def _launch(self) -> None:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("RETINUE_")}
        try:
            # In a group of its own, the server outlives Ctrl-C until its calls end, and its children can be stopped.
            self._process = subprocess.Popen(
                self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, start_new_session=True
            )
        except OSError as error:
            raise ServerFailed(f"{self.command[0]} could not be started: {error.strerror}.", was_sent=False) from None
        threading.Thread(target=self._read, daemon=True).start()
        threading.Thread(target=self._begin, daemon=True).start()

    def _begin(self) -> None:
        try:
            self._begin_session()
        except ServerFailed as failure:
            self._ending = str(failure)
        self._has_begun.set()

    def ask(self, method: str, params: dict[str, Any], seconds: float = START_SECONDS) -> Message:
        request = protocol.make_request(self.revision, method, params)
        self._waiting[str(request["id"])] = waiter = queue.SimpleQueue[Message | str]()
        try:
            if self._ending or not self._write(request):
                raise ServerFailed(self._ending or "The MCP server has exited.", was_sent=False)
            response = waiter.get(timeout=seconds)
        except queue.Empty:
            self._write(protocol.make_cancellation(request))
            raise ServerFailed(f"The MCP server did not answer {method} within {seconds:.0f} seconds.") from None
        finally:
            del self._waiting[str(request["id"])]
        if isinstance(response, str):
            raise ServerFailed(response)
        return response

    def stop(self) -> None:
        if not (process := self._process):
            return
        threading.Thread(target=self._close_input, daemon=True).start()  # A server that reads nothing would block this.
        for ending in (signal.SIGTERM, signal.SIGKILL):
            with suppress(subprocess.TimeoutExpired):
                process.wait(STOP_SECONDS)
            with suppress(OSError):
                os.killpg(process.pid, ending) if os.name == "posix" else process.kill()
        process.wait()

    def _close_input(self) -> None:
        assert self._process
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()

    def _begin_session(self) -> None:
        # `initialize` goes first, because some older servers exit on any other first request.
        response = self.ask("initialize", protocol.INITIALIZE_PARAMS)
        if not (error := protocol.get_error(response)):
            about = protocol.get_result(response).get("serverInfo")
            self.name = str(about.get("name") or "") if isinstance(about, dict) else ""
            self._write(protocol.INITIALIZED)
            return
        self.revision = protocol.SESSIONLESS_REVISION
        if not protocol.supports_sessionless(self.ask("server/discover", {})):
            raise ServerFailed(f"The MCP server refused to begin a session: {error[1][:300]}")

    def _write(self, message: Message) -> bool:
        assert self._process
        assert self._process.stdin
        try:
            with self._writing:
                self._process.stdin.write(jsontext.dumps_as_line(message).encode() + b"\n")
                self._process.stdin.flush()
        except (OSError, ValueError):
            return False
        return True

    def _read(self) -> None:
        process = self._process
        assert process
        assert process.stdout
        with process.stdout:
            while line := process.stdout.readline(MAX_LINE_BYTES):
                if len(line) == MAX_LINE_BYTES:
                    self._skip_long_line(line)
                for message in protocol.parse_messages(line):
                    if protocol.is_server_request(message):
                        threading.Thread(
                            target=self._write, args=[protocol.answer_server(message)], daemon=True
                        ).start()
                    elif protocol.is_response(message) and (waiter := self._waiting.get(str(message.get("id")))):
                        waiter.put(message)
        time.sleep(0.1)  # The exit status follows the end of the output.
        self._ending = f"The MCP server has exited{'' if process.poll() is None else f' with status {process.poll()}'}."
        for waiter in list(self._waiting.values()):
            waiter.put(self._ending)

    def _skip_long_line(self, start: bytes) -> None:
        assert self._process
        assert self._process.stdout
        ends, piece = [start[:200], start[-200:]], start
        while piece and not piece.endswith(b"\n"):
            ends[1] = (ends[1] + (piece := self._process.stdout.readline(MAX_LINE_BYTES)))[-200:]
        for request_id, waiter in list(self._waiting.items()):
            if any(request_id.encode() in end for end in ends):
                waiter.put(f"The MCP server's response is larger than {MAX_LINE_BYTES:,} bytes.")
