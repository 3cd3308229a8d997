"""Imports and other bulk requests share a few slots, and urgent requests interrupt them."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import Context
from types import SimpleNamespace

import pytest
from django.conf import settings

from retinue.agents.models import Agent
from retinue.audit import services as audit
from retinue.core import bulk
from retinue.core.errors import Throttled
from retinue.core.scope import tenant_scope
from retinue.server.client.connection import Server
from retinue.tools import sources
from tests.support.waiting import eventually

SLOT = bulk.slot  # The `asked` fixture replaces `bulk.slot`.
DOCUMENT = json.dumps({"openapi": "3.1.0", "paths": {"/orders": {"get": {"operationId": "orders"}}}})


def imports(company, name="shop"):
    return company.admin.post("/tool-sources", name=name, openapi={"document": DOCUMENT, "base_url": "https://a.test"})


@contextmanager
def elsewhere(manager):
    """As another request's thread would hold it."""
    context, held = Context(), ExitStack()
    context.run(held.enter_context, manager)
    try:
        yield
    finally:
        context.run(held.close)


@contextmanager
def every_slot_taken():
    with ExitStack() as held:
        for number in range(bulk.SLOTS):
            held.enter_context(elsewhere(SLOT(f"tenant {number}")))
        yield


@pytest.fixture
def asked(monkeypatch):
    """The tenant of each request that has asked for a slot."""
    tenants = []
    monkeypatch.setattr(bulk, "slot", lambda tenant_id, *rest: tenants.append(tenant_id) or SLOT(tenant_id, *rest))
    return tenants


@pytest.fixture
def stuck(monkeypatch):
    """Every import stops while it stores its tools, with a connection in hand, until `may_end` is set."""
    state, add_tools = SimpleNamespace(names=[], may_end=threading.Event()), sources._add_tools

    def add_later(source, *given):
        state.names.append(source.name)
        assert state.may_end.wait(60)
        add_tools(source, *given)

    monkeypatch.setattr(sources, "_add_tools", add_later)
    monkeypatch.setattr(bulk, "MAX_WAIT_SECONDS", 600)
    return state


def test_more_imports_than_connections_leave_room_for_a_live_run_and_for_another_tenant(acme, globex, asked, stuck):
    acme.agent()
    many = settings.DATABASES["default"]["OPTIONS"]["pool"]["max_size"] + 2
    assert acme.admin.key != globex.admin.key  # Which makes each here, and not in several threads.
    with ThreadPoolExecutor(many + 1) as threads:
        try:
            importing = [threads.submit(imports, acme, f"shop {number}") for number in range(many)]
            eventually(lambda: len(asked) == many and stuck.names)
            importing.append(threads.submit(imports, globex, "other"))
            eventually(lambda: "other" in stuck.names)
            assert acme.start()["status"] == "queued"
            assert len(stuck.names) == 2
        finally:
            stuck.may_end.set()
    assert [one.result()["imported"] for one in importing] == [1] * (many + 1)


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/tool-sources/shop/sync", b"{}"),
        ("/tools/bulk/accept", b'{"source": "shop"}'),
        ("/agents/support/grants", b'{"source": "shop"}'),
        ("/eval-sets/set/import", b'{"input": "Hello"}'),
        ("/manifest", b"tools: []"),
    ],
)
def test_a_bulk_request_that_gets_no_slot_is_refused_and_can_be_sent_again(acme, monkeypatch, path, body):
    acme.agent()
    imports(acme)
    acme.admin.post("/tools/orders/accept")
    acme.admin.post("/eval-sets", name="set", agent="support")
    monkeypatch.setattr(bulk, "MAX_WAIT_SECONDS", 0)
    with every_slot_taken():
        refusal = acme.admin.send("POST", path, content=body, headers={"Idempotency-Key": "k"})
    assert (refusal.status_code, refusal.headers["Retry-After"]) == (429, "5")
    assert "still running" in refusal.json()["errors"][0]["detail"]
    assert acme.admin.send("POST", path, content=body, headers={"Idempotency-Key": "k"}).is_success


def test_a_tenant_holds_one_slot_and_a_refused_request_holds_none(monkeypatch):
    monkeypatch.setattr(bulk, "MAX_WAIT_SECONDS", 0)
    with elsewhere(bulk.slot("first")):
        with pytest.raises(Throttled), bulk.slot("first"):
            pass
        with elsewhere(bulk.slot("second")), pytest.raises(Throttled), bulk.slot("third"):
            pass
        with bulk.slot("third"):
            pass


@pytest.mark.parametrize(("loses", "status"), [("membership", 401), ("role", 403)])
def test_whoever_loses_a_right_while_waiting_for_a_slot_changes_nothing(acme, asked, loses, status):
    acme.agent()
    imports(acme)
    acme.admin.post("/tools/orders/accept")
    with ThreadPoolExecutor() as threads, every_slot_taken():
        asked.clear()
        granting = threads.submit(acme.admin.refused, "POST", "/agents/support/grants", source="shop")
        eventually(lambda: acme.id in asked)
        if loses == "role":
            acme.founder.patch(f"/members/{acme.admin.id}", roles=["auditor"])
        else:
            acme.founder.delete(f"/members/{acme.admin.id}")
    assert granting.result()["status"] == status
    assert acme.founder.list("/agents/support/grants") == []


def test_the_command_line_tries_again_when_it_gets_no_slot(acme, monkeypatch):
    monkeypatch.setenv("RETINUE_URL", acme.admin.url)
    monkeypatch.setenv("RETINUE_API_KEY", acme.admin.key)
    monkeypatch.setattr(bulk, "MAX_WAIT_SECONDS", 0)
    pauses = []
    with ExitStack() as held:
        held.enter_context(every_slot_taken())
        clock = SimpleNamespace(sleep=lambda seconds: (pauses.append(seconds), held.close()))
        monkeypatch.setattr("retinue.server.client.connection.time", clock)
        assert Server().send("POST", "/manifest", content=b"tools: []").is_success
    assert pauses == [bulk.RETRY_SECONDS]


def test_a_refused_import_and_a_slow_source_keep_no_slot(acme, service):
    assert acme.admin.refused("POST", "/tool-sources", name="bad", openapi={"document": "a: b"})["status"] == 400
    release = service.hold()
    with ThreadPoolExecutor() as threads:
        fetching = threads.submit(
            acme.admin.refused, "POST", "/tool-sources", name="slow", openapi={"url": service.url}
        )
        eventually(lambda: service.received)
        assert imports(acme)["imported"] == 1
        assert not fetching.done()
        release.set()


def test_a_loop_that_runs_no_statement_is_interrupted_by_a_pause(acme):
    agent, pauses = acme.agent(), []

    def work():
        if not pauses:
            Agent.objects.get(pk=agent["id"]).lock()
            pauses.append(threads.submit(acme.founder.post, "/agents/support/pause"))
            eventually(bulk.check_interrupt)
        return pauses[0].result(timeout=20)

    with ThreadPoolExecutor() as threads, bulk.slot(acme.id), tenant_scope(acme.id):
        assert bulk.run_restartable(work)["paused_at"]


@pytest.fixture
def during(acme, monkeypatch):
    """Sends a request while a bulk request is at work, which goes on working until that request has been answered."""

    def during(event_type, send_bulk, send_other):
        at_work, answered = threading.Event(), threading.Event()

        def record_and_keep_working(recorded, *data, **options):
            record(recorded, *data, **options)
            is_first = recorded == event_type and not at_work.is_set()
            while is_first and not answered.is_set():
                at_work.set()
                Agent.objects.exists()
                time.sleep(0.01)

        monkeypatch.setattr(audit, "record", record_and_keep_working)
        with ThreadPoolExecutor() as threads:
            try:
                working = threads.submit(send_bulk)
                assert at_work.wait(60)
                threads.submit(send_other).result(timeout=20)
            finally:
                answered.set()
        return working.result()

    record = audit.record
    acme.agent()
    imports(acme)
    return during


@pytest.mark.parametrize(
    ("paused", "event_type", "path", "body"),
    [
        ("/agents/support", "grant.created", "/agents/support/grants", b'{"source": "shop"}'),
        ("/tools/orders", "tool.accepted", "/tools/bulk/accept", b'{"source": "shop"}'),
        ("/tools/orders", "tool_source.synced", "/tool-sources/shop/sync", b"{}"),
        ("/agents/support", "agent.updated", "/manifest", b"agents: [{name: support, instructions: New.}]"),
        ("/tenant", "agent.updated", "/manifest", b"agents: [{name: support, instructions: New.}]"),
    ],
)
def test_a_pause_waits_for_no_bulk_request_and_outlasts_it(acme, during, paused, event_type, path, body):
    if event_type == "grant.created":
        acme.admin.post("/tools/orders/accept")
    earlier = len(acme.founder.list("/audit-events", type=event_type))
    reply = during(
        event_type, lambda: acme.admin.send("POST", path, content=body), lambda: acme.founder.post(f"{paused}/pause")
    )
    assert (reply.is_success, acme.founder.get(paused)["paused_at"] is None) == (True, False)
    assert len(acme.founder.list("/audit-events", type=event_type)) == earlier + 1


def test_a_manifest_does_not_undo_a_revocation_made_while_it_is_applied(acme, during):
    def apply(file):
        return lambda: acme.admin.send("POST", "/manifest", content=file)

    grant = acme.admin.post("/agents/support/grants", tool="orders")
    file = "agents: [{name: support, instructions: New., autonomy: autonomous, tools: [orders]}]"
    reply = during("agent.updated", apply(file), lambda: acme.founder.delete(f"/agents/support/grants/{grant['id']}"))
    agent, [kept] = acme.admin.get("/agents/support"), reply.json()["kept"]
    assert (kept["key"], agent["tools"], agent["instructions"]) == ("tools.orders", [], "New.")
    file = file.replace("New.", "Newer.")
    reply = during("agent.updated", apply(file), lambda: acme.founder.patch("/agents/support", autonomy="read_only"))
    assert (reply.status_code, "agents[support].autonomy" in reply.text) == (409, True)
    assert acme.admin.get("/agents/support")["autonomy"] == "read_only"


def test_a_bulk_grant_does_not_undo_a_revocation_made_while_it_waited(acme, asked):
    acme.agent()
    imports(acme)
    acme.admin.post("/tools/orders/accept")
    grant = acme.admin.post("/agents/support/grants", tool="orders")
    with ThreadPoolExecutor() as threads, every_slot_taken():
        asked.clear()
        granting = threads.submit(acme.admin.post, "/agents/support/grants", source="shop")
        eventually(lambda: acme.id in asked)
        acme.founder.delete(f"/agents/support/grants/{grant['id']}")
    assert granting.result()["granted"] == 0
    assert acme.admin.post("/agents/support/grants", source="shop")["granted"] == 1


@pytest.mark.parametrize("stop", ["pause", "revocation"])
def test_setting_an_agents_tools_holds_up_no_pause_and_undoes_no_revocation(acme, during, stop):
    acme.tool("https://a.test/", "held")
    grant = acme.admin.post("/agents/support/grants", tool="held")
    request = (
        ("POST", "/agents/support/pause") if stop == "pause" else ("DELETE", f"/agents/support/grants/{grant['id']}")
    )
    agent = during(
        "grant.created",
        lambda: acme.admin.patch("/agents/support", tools=["held", "orders"]),
        lambda: acme.founder.send(*request),
    )
    assert (bool(agent["paused_at"]), len(agent["tools"])) == ((True, 2) if stop == "pause" else (False, 1))
