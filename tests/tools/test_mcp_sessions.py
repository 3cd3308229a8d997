"""A run's session with an MCP server: kept across waits and processes, closed at the end, and reported when lost."""

import pytest

from retinue.calls import mcp_upkeep
from retinue.core.scope import database_now, tenant_scope
from retinue.demo.fake_model import calls
from retinue.runs.models import McpSession
from retinue.tools.mcp import event_streams
from retinue.tools.model_schemas import as_model_name
from tests.support.cast import REPEATABLE_WRITE
from tests.support.mcp_servers import SSE, McpShop, connect, error
from tests.support.outside_agents import OutsideAgent
from tests.support.waiting import eventually

both_transports = pytest.mark.parametrize("server", ["2025-11-25", SSE], indirect=True)


def refund(cents=4000):
    return calls(as_model_name("orders.refund"), order="A-17", cents=cents)


def look():
    return calls("look_up", order="A-17")


@pytest.fixture
def server(acme, request):
    with McpShop(getattr(request, "param", "2025-11-25")) as server:
        connect(acme, server)
        yield server


@pytest.fixture
def approve(acme, worker):
    def approve():
        acme.reviewer.approves(acme.reviewer.inbox()[0])
        worker.drain()

    return approve


def restart(server):
    server.__exit__()
    server.__enter__()


def count_kept(acme):
    with tenant_scope(acme.id):
        return McpSession.objects.count()


@both_transports
def test_a_run_has_one_session_of_its_own_until_it_ends(acme, server, plays, approve):
    streams = len(event_streams._streams)
    first = plays((look(), calls("look_up", order="B"), calls("look_up", order="C")), refund())
    mcp_upkeep.keep_up_sessions(acme.id)
    approve()
    second = plays(look())
    assert [*first.call_statuses(), *second.call_statuses()] == ["succeeded"] * 5
    assert [call["note"] for call in first.calls()] == [""] * 4
    *of_first, of_second = server.sessions()
    assert (len(set(of_first)), of_second in of_first) == (1, False)
    closed = server.closed
    mcp_upkeep.keep_up_sessions(acme.id)
    assert (count_kept(acme), server.closed - closed) == (0, 0 if server.revision == SSE else 2)
    eventually(lambda: len(event_streams._streams) <= streams)


@pytest.mark.parametrize("server", [SSE], indirect=True)
def test_another_process_continues_and_closes_a_session_on_the_sse_transport(acme, server, plays, approve, monkeypatch):
    run = plays(look(), refund())
    [stream] = [one for one in event_streams._streams.values() if one.tenant_id == acme.id]
    monkeypatch.setattr(event_streams, "find_local", lambda name: None)  # As in a process that has no such stream.
    approve()
    assert (run.calls()[1]["result"], len(set(server.sessions()))) == ("Refunded.", 1)
    mcp_upkeep.keep_up_sessions(acme.id)
    eventually(lambda: stream.name not in event_streams._streams)


@both_transports
def test_after_only_reads_a_lost_session_is_begun_again_and_the_agent_is_told_once(server, plays, approve, model):
    run = plays(look(), refund())
    model.will(look())
    restart(server)
    approve()
    assert (run.call_statuses(), len(server.refunds)) == (["succeeded"] * 3, 1)
    assert ["has ended" in call["note"] for call in run.calls()] == [False, True, False]


@both_transports
def test_after_a_write_no_write_goes_into_a_new_session_until_the_agent_knows(server, plays, approve, model):
    run = plays(refund(1))
    model.will(look(), refund(2))
    model.will(refund(3))
    approve()
    restart(server)
    approve()
    assert "session with this MCP server was lost" in model.told()
    approve()
    assert run.call_statuses() == ["succeeded", "succeeded", "failed", "succeeded"]
    assert [cents for _, cents in server.refunds] == [1, 3]


def test_a_session_is_given_up_only_if_a_ping_confirms_what_an_error_suggests(server, plays, worker):
    server.on_call(lambda message: error(message, -32602, "session_date must be a date", 400))
    [refused] = plays(look()).calls()
    assert (refused["result"], len(server.calls())) == ("session_date must be a date", 1)

    def forget_first(message, headers):
        is_forgotten = len(server.calls()) > 2 and headers.get("mcp-session-id") == server.sessions()[1]
        return error(message, -32001, "Session not found") if is_forgotten and "id" in message else None

    server.intercept = forget_first
    run = plays(look(), look())
    worker.drain_through_retries()
    assert (run.call_statuses(), "has ended" in run.calls()[1]["note"]) == (["succeeded"] * 2, True)


def test_the_sweeper_pings_a_waiting_runs_session_and_notes_its_loss(acme, server, plays, approve):
    def ping():
        with tenant_scope(acme.id):
            McpSession.objects.update(ping_at=database_now())
        mcp_upkeep.keep_up_sessions(acme.id)
        with tenant_scope(acme.id):
            return server.received[-1][0]["method"], McpSession.objects.get().loss

    run = plays(look(), refund())
    assert ping() == ("ping", None)
    restart(server)
    assert ping() == ("ping", "reads")
    approve()
    assert "has ended" in run.calls()[1]["note"]


@pytest.mark.parametrize("status", [200, 429, 503])
def test_a_ping_that_is_turned_away_for_now_does_not_end_the_session(acme, server, plays, approve, status):
    run = plays(look(), refund())
    words = "The session store is starting" if status == 503 else "Too many requests for this session"
    server.intercept = lambda message, headers: error(message, -32000, words, status)
    with tenant_scope(acme.id):
        McpSession.objects.update(ping_at=database_now())
    mcp_upkeep.keep_up_sessions(acme.id)
    assert server.received[-1][0]["method"] == "ping"
    server.intercept = lambda message, headers: None
    approve()
    assert (run.calls()[1]["note"], len(set(server.sessions()))) == ("", 1)


def test_a_server_that_offers_both_kinds_of_revision_can_be_held_to_sessions(acme, plays):
    with McpShop() as server:
        connect(acme, server, prefer_sessions=True)
        plays(look(), look()), plays(look())
    assert len(set(filter(None, server.sessions()))) == 2


def test_the_next_run_of_a_conversation_is_told_that_its_session_is_new(server, plays):
    notes = [plays(look(), thread="t").calls()[0]["note"] for _ in range(2)]
    assert ["has ended" in note for note in notes] == [False, True]


def test_an_outside_agents_session_is_kept_too_and_its_id_is_not_stored_in_the_clear(acme, server):
    acme.admin.patch("/tools/orders.refund", **REPEATABLE_WRITE)
    agent = OutsideAgent(acme)
    assert [agent.calls("look_up", {"order": order})["status"] for order in "AB"] == ["succeeded"] * 2
    [session] = set(server.sessions())
    with tenant_scope(acme.id):
        assert session not in str(McpSession.objects.values().get())
