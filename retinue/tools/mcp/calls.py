"""Calls a tool on an MCP server, in the session of the call's run."""

import time
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import httpx2
from django.db import Error as DatabaseError
from mcp.shared.inbound import encode_header_value, find_invalid_x_mcp_header, mcp_param_headers, x_mcp_header_map

from retinue.core import outbound
from retinue.tools.auth import NoToken
from retinue.tools.dispatch import Delivery, Dispatch, Result, classify_error, classify_response
from retinue.tools.mcp import event_streams, protocol, results
from retinue.tools.mcp.client import FAILURES, Client, NoAnswer, Session, identify_server

# After a longer silence, a harmless request goes first. An outage is then found before the call is sent.
TRUSTED_FOR_SECONDS = 10
MAX_SERVERS = 10_000


class _LastAnswer(NamedTuple):
    at: float
    session: Session


class _TurnedAway(Exception):
    """The server refused the call without acting on it, perhaps because of its session or its revision."""

    def __init__(self, session: Session, result: Result, *, is_session_gone: bool) -> None:
        self.session, self.result, self.is_session_gone = session, result, is_session_gone


_answered: dict[tuple[str, str, str | None], _LastAnswer] = {}


def call(dispatch: Dispatch) -> Result:
    if problem := find_invalid_x_mcp_header(dispatch.version.input_schema):
        return Result(Delivery.NOT_SENT, f"Not sent: the tool's `x-mcp-header` is not valid: {problem}.")
    return _Call(dispatch).make()


class _Call:
    def __init__(self, dispatch: Dispatch) -> None:
        version = dispatch.version
        self.dispatch, self.kept = dispatch, dispatch.sessions
        self.server = version.tenant_id, identify_server(version.mcp), dispatch.login.user
        self.client = Client(version.mcp, dispatch.login, version.tenant_id, dispatch.networks, version.timeout_seconds)
        self.is_new = False  # Whether this call has just begun the session.
        self.rounds = 0  # The requests of this call that the server has answered.

    def make(self) -> Result:
        try:
            return self._attempt()
        except _TurnedAway as first:
            try:
                return self._attempt(first)
            except _TurnedAway as second:
                return second.result

    def _attempt(self, after: _TurnedAway | None = None) -> Result:
        try:
            if after and after.is_session_gone and self.kept:
                self.kept.forget(asdict(after.session), was_used=not self.is_new)
            session = self._connect()
            loss = self.kept.take_loss() if self.kept else None
        except FAILURES as failure:
            return self._classify_unsent(failure)
        except DatabaseError:
            return Result(Delivery.NOT_SENT, "Not sent: the run's MCP session could not be read.", is_busy=True)
        if after and session == after.session:  # The session was not the cause.
            return after.result
        if loss == "writes" and self.dispatch.effects.writes:
            return results.WRITE_WITHOUT_SESSION
        try:
            return self._send(session).noting(results.SESSION_LOST if loss else None)
        finally:
            if not self.kept:
                self.client.close(session)

    def _connect(self) -> Session:
        last = _answered.get(self.server)
        is_trusted = last and time.monotonic() - last.at < TRUSTED_FOR_SECONDS
        if last and is_trusted and not last.session.is_stateful:
            return last.session
        if self.kept and (stored := self.kept.read()):
            session = Session(**stored)
            is_elsewhere = session.stream and not event_streams.find_local(session.stream)
            if (is_trusted and not is_elsewhere) or self.client.is_alive(session):
                return session
            self.kept.forget(stored, was_used=True)
            self.client.close(session)
        session, self.is_new = self.client.open(), True
        if self.kept and session.is_stateful and (chosen := Session(**self.kept.keep(asdict(session)))) != session:
            self.client.close(session)
            return chosen
        return session

    def _send(self, session: Session) -> Result:
        dispatch, name = self.dispatch, self.dispatch.version.mcp["tool"]
        headers = mcp_param_headers(x_mcp_header_map(dispatch.version.input_schema), dispatch.arguments)
        headers |= dispatch.headers | {"Mcp-Name": encode_header_value(name)}

        def ask(method: str, params: dict[str, Any]) -> protocol.Message:
            response = self.client.ask(session, method, params, headers=headers, reuse=dispatch.effects.safe_to_retry)
            self.rounds += 1
            return response

        try:
            response = protocol.call_tool(ask, name, dispatch.arguments, self.client.give_up_at)
        except FAILURES as failure:
            _answered.pop(self.server, None)
            result = self._classify_failure(failure)
            if isinstance(failure, NoAnswer) and not self.rounds:
                self._raise_if_turned_away(session, failure, result)
        else:
            if len(_answered) > MAX_SERVERS:
                _answered.clear()
            if protocol.get_error(response):  # The error may be about the session, so the next call checks it.
                _answered.pop(self.server, None)
            else:
                _answered[self.server] = _LastAnswer(time.monotonic(), session)
            result = replace(results.as_result(response, dispatch), http_status=200)
        if self.kept and session.is_stateful and dispatch.effects.writes and not result.proves_no_effect:
            with suppress(DatabaseError):  # The call's result matters more.
                self.kept.note_write()
        return result

    def _raise_if_turned_away(self, session: Session, failure: NoAnswer, result: Result) -> None:
        if not session.is_stateful:
            if failure.status in (400, 404) and not self.is_new:  # The server may have changed its revision.
                raise _TurnedAway(session, result, is_session_gone=False)
        elif failure.is_not_found or (failure.status == 400 and failure.mentions_session):
            raise _TurnedAway(session, result, is_session_gone=failure.is_not_found)

    def _classify_unsent(self, failure: httpx2.HTTPError | NoToken | NoAnswer) -> Result:
        if isinstance(failure, (NoToken, *outbound.NEVER_SENT)):
            return classify_error(failure, self.dispatch)
        unanswered = Result(Delivery.NOT_SENT, is_tool_down=True)
        result = classify_response(failure.response) if isinstance(failure, NoAnswer) else unanswered
        note = f"Could not open an MCP session: {self.client.explain(failure)}"
        return replace(result, delivery=Delivery.NOT_SENT, note=note, is_tool_error=False)

    def _classify_failure(self, failure: httpx2.HTTPError | NoToken | NoAnswer) -> Result:
        if not isinstance(failure, NoAnswer):
            result = classify_error(failure, self.dispatch)
        else:
            result, error = classify_response(failure.response), protocol.get_error(failure.message or {})
            result = replace(result, body=error[1] if error else None)
            if result.delivery == Delivery.REFUSED:
                result = replace(result, note="The MCP server refused the call.")
            elif result.delivery != Delivery.ERRORED:
                note = f"The MCP server gave no clear answer: {failure}"
                result = replace(result, delivery=Delivery.UNCERTAIN, note=note)
        # The tool may have begun its work in an earlier round.
        return replace(result, delivery=Delivery.UNCERTAIN) if self.rounds and result.proves_no_effect else result
