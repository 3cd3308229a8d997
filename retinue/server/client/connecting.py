"""`retinue connect`: offers a local MCP server's tools to Retinue, and runs the calls that the gate has cleared."""

import json
import re
import signal
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import quote
from uuid import uuid4

import click
import httpx2

from retinue.server.client.connection import Failed, Refused, Server, Unavailable, escape
from retinue.server.client.local_sessions import LocalSessions, Session
from retinue.server.client.stdio_server import MAX_LINE_BYTES, ServerFailed, StdioServer
from retinue.tools.mcp import protocol

MAX_CALLS_AT_ONCE = 32
MAX_TOOLS = 2000
IDLE_WAIT_SECONDS = 20
BUSY_WAIT_SECONDS = 3  # With sessions open, so that the process of a run that has ended soon stops.
RETRY_SECONDS = 2
CONFLICT_SECONDS = 34
REPORT_FOR_SECONDS = 900


def connect(command: Sequence[str], name: str | None, *, is_stateless: bool, max_processes: int) -> None:
    retinue, first = Server(timeout=IDLE_WAIT_SECONDS + 40), StdioServer(command)
    sessions = LocalSessions(first, is_stateless=is_stateless, max_processes=max_processes)
    for ending in (signal.SIGINT, signal.SIGTERM):  # A script's background job starts with SIGINT ignored.
        signal.signal(ending, signal.default_int_handler)
    threads = ThreadPoolExecutor(MAX_CALLS_AT_ONCE)
    try:
        _serve(retinue, _offer_tools(retinue, first, name), sessions, threads)
    except KeyboardInterrupt:
        click.echo("Stopping, once the calls that are under way have ended. Press Ctrl-C again to stop now.")
    finally:
        with suppress(KeyboardInterrupt):
            threads.shutdown()
        sessions.end_all()


def _offer_tools(retinue: Server, server: StdioServer, name: str | None) -> dict[str, Any]:
    """Start the server, offer its tools, and return the source."""
    try:
        server.start()
        tools = protocol.list_tools(server.ask, max_tools=MAX_TOOLS, max_bytes=MAX_LINE_BYTES)
    except (ServerFailed, ValueError) as error:
        raise Failed(escape(f"The tools could not be listed. {error}")) from None
    if not (name := name or re.sub(r"[^\w.-]+", "-", server.name).strip("-.")[:100]):
        raise Failed("The MCP server gives no name for itself. Name the source with --name.")
    if "/" in name:
        raise Failed("The name of a source that is connected cannot have a slash.")
    offer = partial(
        retinue.send, "POST", f"/tool-sources/{quote(name, safe='')}/connect", content=json.dumps({"tools": tools})
    )
    source: dict[str, Any] = _wait_for_turn(offer).json()
    for skipped in source["skipped"]:
        click.secho(escape(f"Skipped {skipped['name']}: {skipped['reason']}"), fg="yellow")
    click.echo(escape(f"Connected the source {source['name']}, with {source['imported']} tools. Press Ctrl-C to stop."))
    if source["pending"]:
        page = f"{retinue.url.removesuffix('/v1')}/console/tool-sources/{source['id']}"
        click.echo(f"{source['pending']} tools wait for an admin to accept and grant them, at {page}")
    return source


def _wait_for_turn(offer: Callable[[], httpx2.Response]) -> httpx2.Response:
    """Offer the tools. An earlier command whose network failed still counts as connected for a while."""
    for attempt in range(CONFLICT_SECONDS // RETRY_SECONDS):
        try:
            return offer()
        except Refused as refusal:
            if "already_connected" not in refusal.codes:
                raise
            if not attempt:
                click.secho(f"{refusal.message} Trying again for {CONFLICT_SECONDS} s.", fg="yellow", err=True)
            time.sleep(RETRY_SECONDS)
    return offer()


def _serve(retinue: Server, source: dict[str, Any], sessions: LocalSessions, threads: ThreadPoolExecutor) -> None:
    path = f"/tool-sources/{source['id']}"
    running: list[Future[None]] = []
    while True:
        for finished in [one for one in running if one.done()]:
            running.remove(finished)
            finished.result()
        if len(running) >= MAX_CALLS_AT_ONCE:
            time.sleep(0.1)
            continue
        runs = sessions.list_runs()[:1000]
        body = {"connection_id": source["connection_id"], "limit": MAX_CALLS_AT_ONCE - len(running), "runs": runs}
        wait = {"wait": BUSY_WAIT_SECONDS if runs else IDLE_WAIT_SECONDS}
        # With the same key, a claim whose response was lost gives the same calls again.
        claimed, asked_at = _post_with_retries(
            retinue, f"{path}/claim", json=body, params=wait, headers={"Idempotency-Key": uuid4().hex}
        )
        sessions.end(claimed["ended_runs"])
        for call in claimed["data"]:
            session, give_up_at = sessions.reserve(call), asked_at + call["seconds_left"]
            running.append(threads.submit(_run_call, retinue, path, sessions, session, call, give_up_at))


def _run_call(
    retinue: Server, path: str, sessions: LocalSessions, session: Session, call: dict[str, Any], give_up_at: float
) -> None:
    report = sessions.run(session, call, give_up_at) | {"call": call["id"]}
    if "response" in report:
        report["response"] = json.dumps(report["response"])
    try:
        status = _post_with_retries(retinue, f"{path}/result", REPORT_FOR_SECONDS, json=report)[0]["status"]
    except Failed as failure:
        status = f"its result could not be reported. {failure.message}"
    lost = "The run's earlier process is gone: it exited, or made room under --max-processes."
    remark = report.get("error") or (lost if report.get("is_session_lost") else "")
    click.echo(escape(f"{call['mcp_tool']} ({call['id']}): {status}. {remark}".strip()))


def _post_with_retries(retinue: Server, path: str, seconds: float = float("inf"), **options: Any) -> tuple[Any, float]:
    """POST until Retinue answers, for up to `seconds`. A refusal raises Failed at once.

    Returns the reply, and the `time.time()` of its request. A reply can wait for hours on a sleeping machine.
    """
    give_up_at, is_down = time.monotonic() + seconds, False
    while True:
        sent_at = time.time()
        try:
            reply = retinue.send("POST", path, **options).json()
        except Unavailable as failure:
            if time.monotonic() > give_up_at:
                raise
            if not is_down:
                click.secho(f"{failure.message} Trying again.", fg="yellow", err=True)
            is_down = True
            time.sleep(RETRY_SECONDS)
        else:
            if is_down:
                click.echo("Retinue answers again.", err=True)
            return reply, sent_at
