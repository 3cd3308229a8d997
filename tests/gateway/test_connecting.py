"""`retinue connect`, run as its user would run it, and the routes that it uses."""

import json
import signal
import sys
import time
from contextlib import contextmanager

import psutil
import pytest

from retinue.core.scope import tenant_scope
from retinue.demo.fake_model import calls
from retinue.engine.deadlines import give_up_on_overdue_calls
from retinue.server.client.local_sessions import LocalSessions
from retinue.server.client.stdio_server import StdioServer
from retinue.tools.models import ToolSource
from tests.support import stdio_server
from tests.support.cast import READ, REPEATABLE_WRITE, Company
from tests.support.commands import Command
from tests.support.console import signed_in
from tests.support.outside_agents import OutsideAgent, client_tool
from tests.support.waiting import eventually

SERVER = (sys.executable, stdio_server.__file__)
THINGS = {"tool-sources": "a-browser", "tools": "visit", "agents": "support"}
OFFERED = {"tools": [{"name": "look", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}]}


@pytest.fixture
def acme(operator, model):
    return Company(operator, model)


@pytest.fixture
def runner(acme):
    return acme.service("tool_runner")


@pytest.fixture
def connected(acme, runner):
    @contextmanager
    def connected(*options):
        with Command("connect", *options, "--", *SERVER, RETINUE_URL=acme.url, RETINUE_API_KEY=runner.key) as command:
            command.prints("Connected the source a-browser, with 3 tools")
            if not acme.admin.list("/agents"):
                grant_all(acme, "a-browser")
            yield command

    return connected


@pytest.fixture
def until(worker):
    def until(run, status="completed"):
        eventually(lambda: worker.drain() or run["status"] == status, 60)
        return run.calls()

    return until


def offer(runner, source="local"):
    """Connects the source, and gives the body of a claim."""
    return {"connection_id": runner.post(f"/tool-sources/{source}/connect", **OFFERED)["connection_id"]}


@contextmanager
def asleep(command):
    command.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        command.process.send_signal(signal.SIGCONT)


def grant_all(acme, source):
    acme.admin.post("/tools/bulk/accept", source=source)
    acme.agent()
    acme.admin.post("/agents/support/grants", source=source)


def test_each_run_has_a_process_of_its_own_which_ends_with_the_run(acme, connected, plays, until):
    with connected() as command:
        run = plays(calls("visit", page="shop"), calls("look"), calls("screenshot"))
        acme.reviewer.approves(acme.reviewer.inbox()[0])
        visit, look, screenshot = until(run)
        assert (visit["result"], look["result"]["page"], look["result"]["key"]) == ("Opened.", "shop", None)
        assert screenshot["result_files"][0]["media_type"] == "image/png"
        [other] = until(plays(calls("look")))
        assert (other["result"]["page"], other["note"]) == ("blank", "")
        eventually(lambda: not command.descendants())
        assert command.press_ctrl_c() == 0


def test_only_a_source_that_is_still_connected_is_waited_for(acme, runner):
    def connect(name):
        return Command("connect", "--name", name, "--", *SERVER, RETINUE_URL=acme.url, RETINUE_API_KEY=runner.key)

    document = {"openapi": "3.0.0", "servers": [{"url": "https://shop.example"}], "paths": {"/orders": {"get": {}}}}
    acme.admin.post("/tool-sources", name="shop", openapi={"document": json.dumps(document)})
    with connect("shop") as refused:
        assert (refused.exit_status(), "Trying again" in refused.output) == (2, False)
        assert "A source of another kind has this name." in refused.output
    runner.post("/tool-sources/local/claim", **offer(runner))
    with connect("local") as waiting:
        waiting.prints("Trying again for 34 s.")


def test_a_server_that_crashes_leaves_a_write_unknown_and_a_stateless_one_is_shared(acme, connected):
    with connected("--stateless") as command:
        acme.admin.patch("/tools/visit", **REPEATABLE_WRITE)
        one, other = OutsideAgent(acme), OutsideAgent(acme)
        one.calls("visit", {"page": "shop"}, wait=30)
        assert other.calls("look", wait=30)["result"]["page"] == "shop"
        crashed = one.calls("visit", {"page": "crash"}, wait=30)
        assert crashed["status"] == "outcome_unknown"
        assert "exited with status 3" in signed_in(acme, "reviewer").open(f"/inbox/{crashed['id']}").text
        after = other.calls("look", wait=30)
        assert (after["result"]["page"], after["note"]) == ("blank", "")
        command.prints("exited with status 3")
    assert not psutil.pid_exists(after["result"]["pid"])


def test_while_not_connected_the_console_says_so_and_afterwards_the_agent_is_told(
    acme, connected, plays, until, worker
):
    admin = signed_in(acme, "admin")
    with connected() as command:
        run = plays(calls("visit", page="shop"), calls("visit", page="basket"), calls("look"))
        acme.reviewer.approves(acme.reviewer.inbox()[0])
        eventually(lambda: until(run, "waiting_for_approval")[1:])
        source = acme.admin.get("/tool-sources/a-browser")
        pages = [run.path, *(f"/{kind}/{acme.admin.get(f'/{kind}/{name}')['id']}" for kind, name in THINGS.items())]
        assert (source["connection"], any("not connected" in admin.open(page).text for page in pages)) == (
            "connected",
            False,
        )
        command.press_ctrl_c()
    eventually(lambda: acme.admin.get("/tool-sources/a-browser")["connection"] == "not_connected")
    acme.reviewer.approves(acme.reviewer.inbox()[0])
    eventually(lambda: worker.drain() or run.calls()[1]["deadline_at"])
    assert [page for page in pages if "not connected" not in admin.open(page).text] == []
    assert "Not connected" in admin.open("/tool-sources").text
    with connected():
        _, second, look = until(run)
    assert (second["status"], "was lost" in second["note"], look["result"]["page"]) == ("failed", True, "blank")


def test_a_command_that_was_replaced_while_asleep_gets_no_call_and_exits(acme, runner, connected):
    with connected() as command:
        agent = OutsideAgent(acme)
        agent.calls("look", wait=30)
        with asleep(command):
            with tenant_scope(acme.id):  # As when the last claim's time has run out.
                ToolSource.objects.update(connected_until=None)
            claim, call = offer(runner, "a-browser"), agent.calls("look")
        assert (command.exit_status(), "has taken over" in command.output) == (2, True)
    assert [one["id"] for one in runner.post("/tool-sources/a-browser/claim", **claim)["data"]] == [call["id"]]


def test_a_write_whose_time_ran_out_while_the_machine_slept_is_not_made(acme, connected):
    with connected("--stateless") as command:
        acme.admin.patch("/tools/visit", timeout_seconds=1, **REPEATABLE_WRITE)
        agent = OutsideAgent(acme)
        eventually(lambda: acme.admin.get("/tool-sources/a-browser")["connection"] == "connected")
        with asleep(command):
            path = f"/gateway/calls/{agent.calls('visit', {'page': 'shop'})['id']}"
            eventually(lambda: give_up_on_overdue_calls() or agent.get(path)["status"] == "outcome_unknown", 60)
        command.prints("visit (")
        assert agent.calls("look", wait=30)["result"]["page"] == "blank"


def test_a_write_is_not_made_if_the_machine_slept_while_its_server_started(monkeypatch):
    now, start = time.time, StdioServer.start

    def start_and_sleep(server, seconds):
        start(server, seconds)
        monkeypatch.setattr(time, "time", lambda: now() + 3600)  # Sleep moves only the wall clock.

    monkeypatch.setattr(StdioServer, "start", start_and_sleep)
    sessions = LocalSessions(StdioServer(SERVER), is_stateless=True, max_processes=1)
    call = {"mcp_tool": "visit", "arguments": {"page": "shop"}, "writes": True, "latest_step": 1}
    try:
        report = sessions.run(sessions.reserve(call), call, now() + 120)
    finally:
        sessions.end_all()
    assert (report.get("was_sent"), report.get("error")) == (False, "The call's time limit has passed.")


def test_the_process_that_has_been_idle_longest_makes_room(acme, connected):
    with connected("--max-processes", "1") as command:
        one, other = OutsideAgent(acme), OutsideAgent(acme)
        notes = [agent.calls("look", wait=30)["note"] for agent in (one, other, one, one)]
        assert (["has ended" in note for note in notes], len(command.descendants())) == ([False, False, True, False], 1)


@pytest.mark.parametrize(
    ("server", "key", "said"),
    [
        (["/no/such/program"], None, "could not be started"),
        ([sys.executable, "-c", "exit(4)"], None, "exited"),
        (SERVER, "rtk_wrong", "key"),
    ],
)
def test_a_wrong_command_or_key_is_refused_with_the_cause(acme, runner, server, key, said):
    with Command("connect", "--", *server, RETINUE_URL=acme.url, RETINUE_API_KEY=key or runner.key) as command:
        assert (command.exit_status(), said in command.output, "Traceback" in command.output) == (2, True, False)


def test_only_a_sources_runner_offers_its_tools_and_claims_its_calls(acme, runner, worker):
    assert runner.post("/tool-sources/local/connect", **OFFERED)["pending"] == 1
    grant_all(acme, "local")
    agent, other = OutsideAgent(acme), acme.service("tool_runner")
    call = agent.calls("look")
    for caller in (other, acme.admin):
        assert caller.refused("POST", "/tool-sources/local/connect", **OFFERED)["code"] == "not_the_runner"
        assert caller.refused("POST", "/tool-sources/local/claim")["code"] == "not_the_runner"
    assert "only `retinue connect`" in other.refused("POST", "/tool-calls/claim", tools=["look"])["detail"]
    assert agent.refused("POST", f"/gateway/calls/{call['id']}/claim")["code"] == "not_claimable"
    narrow = acme.service("tool_runner", tools=[client_tool(acme, "own", kind=READ)["id"]])
    assert narrow.refused("POST", "/tool-sources/new/connect", **OFFERED)["code"] == "key_too_narrow"

    acme.admin.patch("/tool-sources/local", client={"runner": other.id})
    [grant] = acme.admin.list("/agents/support/grants")
    acme.admin.patch(f"/agents/support/grants/{grant['id']}", hide=["$.card"])
    claim = offer(other)
    assert [one["id"] for one in other.post("/tool-sources/local/claim", **claim)["data"]] == [call["id"]]
    assert other.refused("POST", "/tool-sources/local/connect", **OFFERED)["code"] == "already_connected"
    busy = other.post("/tool-sources/local/result", call=call["id"], error="It is still starting.", was_sent=False)
    assert busy["status"] == "pending"
    eventually(
        lambda: worker.skip_ahead() or worker.drain() or other.post("/tool-sources/local/claim", **claim)["data"]
    )
    report = {"call": call["id"], "response": json.dumps({"result": {"structuredContent": {"card": 1, "page": 2}}})}
    assert runner.refused("POST", "/tool-sources/local/result", **report)["status"] == 404
    other.post("/tool-sources/local/result", **report)
    assert agent.get(f"/gateway/calls/{call['id']}")["result"] == {"page": 2}
