"""Talks to an MCP server over streamable HTTP or the older SSE transport, through the address guard."""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

import httpx2

from retinue.core import jsontext, outbound
from retinue.core.addresses import Networks, get_origin, parse_url
from retinue.tools import redirects
from retinue.tools.auth import Login, NoToken
from retinue.tools.dispatch import MAX_REPLY_BYTES, classify_status
from retinue.tools.mcp import event_streams, protocol
from retinue.tools.mcp.protocol import SESSIONLESS_REVISION, Message

PING_SECONDS = 5
NOTIFY_SECONDS = 2  # For a message that needs no answer.
MAX_RESUMPTIONS = 100

_PRINTABLE = re.compile("[!-~][ -~]{0,1000}")
# The specification says 404 for a session that has ended. Many servers give some other error, in words like these.
_UNKNOWN_SESSION = re.compile("session|not initiali[sz]ed|no (active )?transport", re.IGNORECASE)
_BUSY = re.compile("too many|rate.?limit|busy", re.IGNORECASE)

_Reply = tuple[httpx2.Response, Iterator[bytes]]


@dataclass(frozen=True)
class Session:
    """What any process needs in order to go on talking to a server."""

    url: str
    revision: str | None = None
    id: str | None = None
    stream: str | None = None  # The name of its stream, on the SSE transport.

    @property
    def is_stateful(self) -> bool:
        return bool(self.id or self.stream)


class NoAnswer(Exception):
    """The error for an HTTP response that is a failure, or that holds no response to the request."""

    def __init__(self, response: httpx2.Response, message: Message | None = None, text: str = "") -> None:
        self.response, self.message, self.status = response, message, response.status_code
        self.is_not_found, self.mentions_session = self.status in (404, 410), _may_mean_session_is_gone(text)
        hint = " The redirect is not followed: give the final URL." if 300 <= self.status < 400 else ""
        super().__init__(
            "its reply holds no answer to the request."
            if response.is_success
            else f"it answered HTTP {self.status}.{hint}"
        )


FAILURES = (httpx2.HTTPError, NoToken, NoAnswer)


class Client:
    """Makes requests that together take at most `seconds`. Its methods raise one of `FAILURES`."""

    def __init__(
        self, mcp: Mapping[str, Any], login: Login, tenant_id: str, networks: Networks, seconds: float
    ) -> None:
        self.mcp, self.login, self.tenant_id, self.networks = mcp, login, tenant_id, networks
        self.seconds, self.give_up_at = seconds, time.monotonic() + seconds
        self.response: httpx2.Response | None = None  # To the latest request.

    def open(self) -> Session:
        """Find out which revision and transport the server speaks, and begin a session if it needs one."""
        session = Session(self.mcp["url"])
        for _ in range(redirects.MAX_REDIRECTS):
            try:
                return self._negotiate(session)
            except NoAnswer as failure:
                url = _resolve_within_origin(session.url, failure.response.headers.get("location"))
                if not (url and failure.status in (301, 307, 308)):  # Such as from /mcp to /mcp/.
                    raise
                session = Session(url)
        return self._negotiate(session)

    def ask(
        self,
        session: Session,
        method: str,
        params: dict[str, Any],
        *,
        headers: Mapping[str, str] = {},
        reuse: bool = True,
    ) -> Message:
        """Send a request once, and return its response. Only an error of `outbound.NEVER_SENT` proves it unsent."""
        request, self.response = protocol.make_request(session.revision, method, params), None
        if session.revision == SESSIONLESS_REVISION:
            headers = {"Mcp-Method": method, **headers}
        try:
            return self._ask(session, request, headers, reuse)
        except httpx2.ReadTimeout:
            if session.is_stateful:
                self._notify(session, protocol.make_cancellation(request))
            raise

    def is_alive(self, session: Session) -> bool:
        """Say whether the server still has this session."""
        limit = self.give_up_at
        if session.stream:  # Some servers take a request for a stream that has ended, and never answer.
            self.give_up_at = min(limit, time.monotonic() + PING_SECONDS)
        try:
            response = self._ask(session, protocol.make_request(session.revision, "ping", {}), {}, True)
        except NoAnswer as failure:
            if failure.status > 500 or classify_status(failure.status).is_busy:
                raise
            if failure.is_not_found or failure.mentions_session or failure.status in (401, 403):
                return False
            return not session.stream
        except httpx2.ReadTimeout:
            if not session.stream:
                raise
            return False
        finally:
            self.give_up_at = limit
        return not ((error := protocol.get_error(response)) and _may_mean_session_is_gone(error[1]))

    def close(self, session: Session) -> None:
        """End a session, if the server can be reached. This raises nothing."""
        if stream := event_streams.find_local(session.stream):
            stream.close()
        elif session.stream:
            self._notify(session, {"jsonrpc": "2.0", "id": event_streams.CLOSING_ID, "method": "ping"})
        elif session.id:
            with suppress(*FAILURES), self._send("DELETE", session, seconds=NOTIFY_SECONDS):
                pass

    def explain(self, failure: Exception) -> str:
        return self.login.describe_error(failure, self.seconds)

    def _negotiate(self, session: Session) -> Session:
        with suppress(NoAnswer):  # Older servers refuse this in every possible way.
            sessionless = replace(session, revision=SESSIONLESS_REVISION)
            may_be_sessionless = not self.mcp.get("prefer_sessions")
            if may_be_sessionless and protocol.supports_sessionless(self.ask(sessionless, "server/discover", {})):
                return sessionless
        try:
            return self._initialize(session)
        except NoAnswer as failure:
            if failure.status not in (400, 404, 405, 406, 415, 501) or not (streaming := self._open_stream(session)):
                raise
        with ExitStack() as on_failure:
            on_failure.callback(self.close, streaming)
            session = self._initialize(streaming)
            on_failure.pop_all()
        return session

    def _initialize(self, session: Session) -> Session:
        response = self.ask(session, "initialize", protocol.INITIALIZE_PARAMS)
        assert self.response
        if error := protocol.get_error(response):
            raise httpx2.RemoteProtocolError(f"it refused to begin a session: {error[1][:300]}")
        revision = protocol.get_result(response).get("protocolVersion")
        given_id = self.response.headers.get("mcp-session-id")
        revision = revision if _PRINTABLE.fullmatch(str(revision or "")) else protocol.HANDSHAKE_REVISION
        session_id = given_id if _PRINTABLE.fullmatch(given_id or "") else None
        session = replace(session, revision=str(revision), id=session_id)
        self._notify(session, protocol.INITIALIZED, seconds=self.give_up_at - time.monotonic())
        return session

    def _open_stream(self, session: Session) -> Session | None:
        def connect() -> AbstractContextManager[_Reply]:
            request = self._make_request("GET", session, None, {"Accept": "text/event-stream"})
            limits = {"seconds": event_streams.MAX_LIFE_SECONDS, "silence_seconds": event_streams.MAX_SILENCE_SECONDS}
            limits["header_seconds"] = int(self.seconds) + 1
            return outbound.stream(request, self.networks, max_bytes=2**60, reuse=False, is_json=True, **limits)

        stream = event_streams.Stream(self.tenant_id, connect, MAX_REPLY_BYTES)
        if (endpoint := stream.open(self.give_up_at - time.monotonic())) is None:
            return None
        if not (url := _resolve_within_origin(session.url, endpoint)):
            stream.close()
            raise httpx2.RemoteProtocolError("it takes its messages at another origin, to which nothing is sent")
        streaming = Session(url, stream=stream.name)
        stream.answer_server = lambda request: self._notify(streaming, protocol.answer_server(request))
        return streaming

    def _ask(self, session: Session, request: Message, headers: Mapping[str, str], reuse: bool) -> Message:
        with ExitStack() as stack:
            if session.stream:
                wait = stack.enter_context(event_streams.expecting(session.stream, request["id"], self.seconds))
            response, chunks = stack.enter_context(self._send("POST", session, request, headers, reuse=reuse))
            self.response = response
            if response.is_success and event_streams.is_event_stream(response) and not session.stream:
                return self._read_stream(session, request, (response, chunks))
            body = b"".join(chunks)
            message = _find_response(protocol.parse_messages(body), request)
            if response.is_success and session.stream and not message:
                message = wait(self.give_up_at - time.monotonic())
                if not message and time.monotonic() >= self.give_up_at:
                    raise httpx2.ReadTimeout("timed out")
        if not (response.is_success and message):
            raise NoAnswer(response, message, body[:2000].decode(errors="replace"))
        return message

    def _read_stream(self, session: Session, request: Message, reply: _Reply) -> Message:
        """Read events until the response. A server may end the stream early, and expect it to be resumed."""
        first, last_id, pause = reply[0], "", 1.0
        with ExitStack() as stack:
            for _ in range(MAX_RESUMPTIONS):
                with suppress(httpx2.RemoteProtocolError):
                    for event in event_streams.read_events(reply[1]):
                        last_id, pause = event.id, pause if event.retry is None else event.retry / 1000
                        messages = protocol.parse_messages(event.data)
                        if response := _find_response(messages, request):
                            return response
                        for asked in filter(protocol.is_server_request, messages):
                            self._notify(session, protocol.answer_server(asked))
                stack.close()
                if not (_PRINTABLE.fullmatch(last_id) and time.monotonic() + pause < self.give_up_at):
                    break
                time.sleep(max(pause, 0))
                try:
                    reply = stack.enter_context(self._send("GET", session, None, {"Last-Event-ID": last_id}))
                except (httpx2.HTTPError, NoToken):  # The request itself has arrived, whatever this error says.
                    break
                if not (reply[0].is_success and event_streams.is_event_stream(reply[0])):
                    break
        raise NoAnswer(first)

    def _notify(self, session: Session, message: Message, seconds: float = NOTIFY_SECONDS) -> None:
        with suppress(*FAILURES), self._send("POST", session, message, seconds=seconds):
            pass

    @contextmanager
    def _send(
        self,
        method: str,
        session: Session,
        message: Message | None = None,
        headers: Mapping[str, str] = {},
        *,
        seconds: float | None = None,
        reuse: bool = False,
    ) -> Iterator[_Reply]:
        for is_retry in (False, True):
            began = time.monotonic()
            request = self._make_request(method, session, message, headers)
            self.give_up_at += time.monotonic() - began  # Or a slow refresh of a token could cut a write short.
            if (left := seconds or self.give_up_at - time.monotonic()) <= 0:
                raise httpx2.ConnectTimeout("timed out")
            with outbound.stream(
                request, self.networks, seconds=left, max_bytes=MAX_REPLY_BYTES, reuse=reuse, is_json=True
            ) as reply:
                # A 401 says that the request was not acted on.
                if is_retry or reply[0].status_code != 401 or not self.login.drop_token():
                    yield reply
                    return

    def _make_request(
        self, method: str, session: Session, message: Message | None, own_headers: Mapping[str, str]
    ) -> httpx2.Request:
        headers = httpx2.Headers({"User-Agent": outbound.USER_AGENT})
        headers.update(self.mcp.get("headers") or {})
        of_session = {"MCP-Protocol-Version": session.revision, "Mcp-Session-Id": session.id}
        of_body = {"Accept": "application/json, text/event-stream", "Content-Type": message and "application/json"}
        headers.update({name: str(value) for name, value in {**of_body, **of_session, **own_headers}.items() if value})
        url = self.login.sign(session.url, headers)
        return httpx2.Request(method, url, headers=headers, content=jsontext.encode(message) if message else None)


def _may_mean_session_is_gone(error: str) -> bool:
    return bool(_UNKNOWN_SESSION.search(error)) and not _BUSY.search(error)


def _resolve_within_origin(url: str, location: str | None) -> str | None:
    """Return the URL that `location` names, or None if that is not on the origin of `url`."""
    with suppress(ValueError):
        target = redirects.find_target(url, location)
        if get_origin(target) == get_origin(parse_url(url)):
            return str(target)
    return None


def _find_response(messages: list[Message], request: Message) -> Message | None:
    """Return the response to `request`. Its own HTTP response may give the id as text, or leave it out."""
    responses = [one for one in messages if protocol.is_response(one)]
    own = (one for one in responses if str(one.get("id")) == str(request["id"]) or one.get("id") is None)
    return next(own, None) or next((one for one in responses if one.get("error")), None)


def identify_server(mcp: Mapping[str, Any]) -> str:
    """Return a digest that a server's tools share if they use the same credentials, and so may share a session."""
    return jsontext.compute_digest({name: value for name, value in mcp.items() if value and name != "tool"})[:32]
