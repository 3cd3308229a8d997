"""Gives each run its own process of a local MCP server, so that no run sees what another has left there."""

import threading
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from retinue.server.client.stdio_server import ServerFailed, StdioServer
from retinue.tools.mcp import protocol

# A response after the call's deadline is still worth having, because it settles an unknown outcome.
MAX_CALL_SECONDS = 900
REPORT_SECONDS = 3

_SHARED = ""


@dataclass
class Session:
    server: StdioServer | None = None
    calls: int = 0  # The calls that are under way.
    used_at: float = 0
    has_called: bool = False
    has_written: bool = False
    loss: str | None = None  # `reads` or `writes`: what the run had done in a process that is gone.
    told_at_step: int = 0
    starting: threading.Lock = field(default_factory=threading.Lock)


class LocalSessions:
    def __init__(self, first: StdioServer, *, is_stateless: bool, max_processes: int) -> None:
        self._command: Sequence[str] = first.command
        self._is_stateless, self._max_processes = is_stateless, max_processes
        self._unused: StdioServer | None = first  # It has only listed its tools, so the first run can have it.
        self._sessions: dict[str, Session] = {}
        self._changed = threading.Condition()

    def list_runs(self) -> list[str]:
        with self._changed:
            return [run for run in self._sessions if run != _SHARED]

    def end(self, runs: Collection[str]) -> None:
        """Stop the processes of these runs, unless a call is still under way."""
        with self._changed:
            idle = [run for run in runs if run in self._sessions and not self._sessions[run].calls]
            servers = [self._sessions.pop(run).server for run in idle]
            self._changed.notify_all()
        for server in filter(None, servers):
            server.stop()

    def end_all(self) -> None:
        for server in filter(None, [self._unused, *(session.server for session in self._sessions.values())]):
            server.stop()

    def reserve(self, call: dict[str, Any]) -> Session:
        """Return the session for a call, which `run` must then make. Call this in the order of the claims."""
        with self._changed:
            if (key := _SHARED if self._is_stateless else call["run"]) not in self._sessions:
                loss = None if self._is_stateless else call["earlier_calls"]
                self._sessions[key] = Session(loss=loss, told_at_step=call["latest_step"])
            session = self._sessions[key]
            session.calls += 1
            return session

    def run(self, session: Session, call: dict[str, Any], give_up_at: float) -> dict[str, Any]:
        """Make a call unless it is too late to begin, and return the report for Retinue.

        `give_up_at` is a `time.time()`, because the monotonic clock stands still while the machine sleeps.
        """
        report: dict[str, Any] = {}
        try:
            # The report must arrive before the call's deadline, or an unsent write would count as unknown.
            server = self._get_server(session, call, give_up_at - REPORT_SECONDS)
            report["is_session_lost"] = bool(session.loss) and call["step"] <= session.told_at_step
            if report["is_session_lost"] and session.loss == "writes" and call["writes"]:
                return report | {"was_sent": False}
            if time.time() > give_up_at:  # A person may be settling the call by now.
                raise ServerFailed("The call's time limit has passed.", was_sent=False)
            session.has_called = True
            session.has_written |= call["writes"]
            return report | {"response": self._call_tool(server, call, give_up_at)}
        except ServerFailed as failure:
            return report | {"error": str(failure), "was_sent": failure.was_sent}
        finally:
            with self._changed:
                session.calls, session.used_at = session.calls - 1, time.monotonic()
                self._changed.notify_all()

    def _call_tool(self, server: StdioServer, call: dict[str, Any], give_up_at: float) -> protocol.Message:
        def ask(method: str, params: dict[str, Any]) -> protocol.Message:
            try:
                return server.ask(method, params, MAX_CALL_SECONDS)
            except ServerFailed as failure:
                failure.was_sent |= "requestState" in params
                raise

        return protocol.call_tool(ask, call["mcp_tool"], call["arguments"], time.monotonic() + give_up_at - time.time())

    def _get_server(self, session: Session, call: dict[str, Any], give_up_at: float) -> StdioServer:
        with session.starting:
            if not (session.server and session.server.is_running):
                if session.has_called and not self._is_stateless:
                    session.loss = "writes" if session.has_written else "reads"
                    session.has_called, session.has_written, session.told_at_step = False, False, call["latest_step"]
                if session.server:  # It has exited, but may have left children.
                    session.server.stop()
                if displaced := self._make_room(session, give_up_at):
                    displaced.stop()
            assert session.server
            session.server.start(give_up_at - time.time())
            return session.server

    def _make_room(self, session: Session, give_up_at: float) -> StdioServer | None:
        """Give the session a new server. Returns the longest idle server, if that has to stop to make room."""
        with self._changed:
            displaced = session.server = None
            while len(others := [one for one in self._sessions.values() if one.server]) >= self._max_processes:
                if idle := [one for one in others if not one.calls]:
                    oldest = min(idle, key=lambda one: one.used_at)
                    displaced, oldest.server = oldest.server, None
                elif not self._changed.wait(give_up_at - time.time()):
                    raise ServerFailed("Other runs are using every process of the MCP server.", was_sent=False)
            unused, self._unused = self._unused, None
            session.server = unused if unused and unused.is_running else StdioServer(self._command)
            return displaced
