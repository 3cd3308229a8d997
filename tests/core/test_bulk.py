"""Imports and other bulk requests take turns, and give way to the rest."""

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
from retinue.core import bulk, yamltext
from retinue.core.api.views import ApiView
from retinue.core.errors import Throttled
from retinue.core.scope import tenant_scope
from retinue.server.client.connection import Server
from retinue.tools import sources
from retinue.tools.openapi import documents, operations
from tests.support.waiting import eventually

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


@pytest.fixture
def stuck(monkeypatch):
    """Every import stops while it stores its tools, with a connection in hand, until `may_end` is set."""
    state, add_tools, turn = (
        SimpleNamespace(asked=[], names=[], may_end=threading.Event()),
        sources._add_tools,
        bulk.turn,
    )

    def add_later(source, *given):
        state.names.append(source.name)
        assert state.may_end.wait(60)
        add_tools(source, *given)

    monkeypatch.setattr(sources, "_add_tools", add_later)
    monkeypatch.setattr(bulk, "PASSED_AFTER_SECONDS", 600)
    monkeypatch.setattr(bulk, "MAX_WAIT_SECONDS", 600)
    monkeypatch.setattr(
        bulk, "turn", lambda tenant_id, *rest: (state.asked.append(tenant_id), turn(tenant_id, *rest))[-1]
    )
    return state


def test_more_imports_than_connections_leave_room_for_a_live_run_and_for_another_tenant(acme, globex, stuck):
    acme.agent()
    many = settings.DATABASES["default"]["OPTIONS"]["pool"]["max_size"] + 2
    assert acme.admin.key != globex.admin.key  # Which makes each here, and not in several threads.
    with ThreadPoolExecutor(many + 1) as threads:
        try:
            importing = [threads.submit(imports, acme, f"shop {number}") for number in range(many)]
            eventually(lambda: len(stuck.asked) == many and stuck.names)
            importing.append(threads.submit(imports, globex, "other"))
            eventually(lambda: globex.id in bulk._line)
            assert acme.start()["status"] == "queued"
            assert len(stuck.names) == 1
        finally:
            stuck.may_end.set()
    assert [one.result()["imported"] for one in importing] == [1] * (many + 1)
    assert stuck.names[1] == "other"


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
def test_a_bulk_request_that_gets_no_turn_is_refused_and_can_be_sent_again(acme, monkeypatch, path, body):
    acme.agent()
    imports(acme)
    acme.admin.post("/tools/orders/accept")
    acme.admin.post("/eval-sets", name="set", agent="support")
    monkeypatch.setattr(bulk, "MAX_WAIT_SECONDS", 0)
    with elsewhere(bulk.turn("another tenant")):
        refusal = acme.admin.send("POST", path, content=body, headers={"Idempotency-Key": "k"})
    assert (refusal.status_code, refusal.headers["Retry-After"]) == (429, "5")
    assert "still running" in refusal.json()["errors"][0]["detail"]
    assert acme.admin.send("POST", path, content=body, headers={"Idempotency-Key": "k"}).is_success


def test_a_long_turn_is_passed_but_only_by_two_other_tenants(monkeypatch):
    monkeypatch.setattr(bulk, "PASSED_AFTER_SECONDS", 0)
    monkeypatch.setattr(bulk, "MAX_WAIT_SECONDS", 0)
    with elsewhere(bulk.turn("first")), elsewhere(bulk.turn("second")):
        with pytest.raises(Throttled), bulk.turn("first"):
            pass
        with elsewhere(bulk.turn("third")), pytest.raises(Throttled), bulk.turn("fourth"):
            pass
    assert bulk._line == {}


@pytest.mark.parametrize(("loses", "status"), [("membership", 401), ("role", 403)])
def test_whoever_loses_a_right_while_waiting_for_a_turn_changes_nothing(acme, loses, status):
    acme.agent()
    imports(acme)
    acme.admin.post("/tools/orders/accept")
    with ThreadPoolExecutor() as threads, elsewhere(bulk.turn("another tenant")):
        granting = threads.submit(acme.admin.refused, "POST", "/agents/support/grants", source="shop")
        eventually(lambda: acme.id in bulk._line)
        if loses == "role":
            acme.founder.patch(f"/members/{acme.admin.id}", roles=["auditor"])
        else:
            acme.founder.delete(f"/members/{acme.admin.id}")
    assert granting.result()["status"] == status
    assert acme.founder.list("/agents/support/grants") == []


def test_the_command_line_tries_again_when_it_gets_no_turn(acme, monkeypatch):
    monkeypatch.setenv("RETINUE_URL", acme.admin.url)
    monkeypatch.setenv("RETINUE_API_KEY", acme.admin.key)
    monkeypatch.setattr(bulk, "MAX_WAIT_SECONDS", 0)
    pauses = []
    with ExitStack() as held:
        held.enter_context(elsewhere(bulk.turn("another tenant")))
        clock = SimpleNamespace(sleep=lambda seconds: (pauses.append(seconds), held.close()))
        monkeypatch.setattr("retinue.server.client.connection.time", clock)
        assert Server().send("POST", "/manifest", content=b"tools: []").is_success
    assert pauses == [bulk.RETRY_SECONDS]


def test_a_refused_import_and_a_slow_source_keep_no_turn(acme, service):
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


@pytest.fixture
def rests(monkeypatch):
    """Each rest in full, on a clock that moves only by these and by `work`."""
    state = SimpleNamespace(taken=[], work=[])
    monkeypatch.setattr(bulk, "time", SimpleNamespace(monotonic=lambda: sum(state.taken) + sum(state.work)))
    monkeypatch.setattr(bulk._other_ended, "wait_for", lambda is_over, seconds: state.taken.append(seconds))
    return state


def test_statements_give_way_only_while_another_request_is_being_served(acme, globex, monkeypatch, rests):
    monkeypatch.setattr(bulk, "_others", set())  # Whatever an earlier test has left running.
    imports(acme)
    assert rests.taken == []
    is_served, may_end, page = threading.Event(), threading.Event(), ApiView.page
    monkeypatch.setattr(ApiView, "page", lambda *given: (is_served.set(), may_end.wait(60), page(*given))[-1])
    with ThreadPoolExecutor() as threads:
        listing = threads.submit(globex.founder.get, "/runs")
        assert is_served.wait(60)
        accepted = acme.admin.post("/tools/bulk/accept", source="shop")
        may_end.set()
    assert (accepted["accepted"], listing.result()["data"]) == (1, [])
    assert rests.taken


@pytest.mark.parametrize(("worked", "rested"), [(0.01, 0.03), (5, 0.25)])
def test_a_rest_is_bounded_so_that_bulk_work_ends_on_a_busy_server(rests, worked, rested):
    with elsewhere(bulk.right_of_way()), bulk.turn("a tenant"):
        for _ in range(2):
            rests.work.append(worked)
            bulk.give_way()
    assert rests.taken == pytest.approx([rested, rested])


def test_rests_are_bounded_in_all(rests):
    with elsewhere(bulk.right_of_way()), bulk.turn("a tenant"):
        for _ in range(100):
            rests.work.append(1)
            bulk.give_way()
    assert sum(rests.taken) == bulk.MAX_REST_SECONDS_IN_ALL


def test_bulk_work_does_not_rest_for_a_pause_that_waits_for_it(acme, rests):
    agent = acme.agent()
    with ThreadPoolExecutor() as threads, elsewhere(bulk.right_of_way()), bulk.turn(acme.id), tenant_scope(acme.id):
        Agent.objects.get(pk=agent["id"]).lock()
        assert rests.taken
        pausing = threads.submit(acme.founder.post, "/agents/support/pause")
        eventually(bulk._is_waited_for)
        rests.work.append(1)
        before = list(rests.taken)
        assert Agent.objects.count() == 1
        assert rests.taken == before
    assert pausing.result()["paused_at"]


def test_a_rest_ends_with_the_other_request(monkeypatch):
    monkeypatch.setattr(bulk, "MAX_REST_SECONDS", 600)
    monkeypatch.setattr(bulk, "MAX_REST_SECONDS_IN_ALL", 600)
    monkeypatch.setattr(bulk, "REST_PER_SECOND_WORKED", 1e12)

    def work():
        with bulk.turn("a tenant"):
            bulk.give_way()

    with elsewhere(bulk.right_of_way()):
        (resting := threading.Thread(target=work, daemon=True)).start()
        eventually(lambda: bulk._other_ended._waiters)
    eventually(lambda: not resting.is_alive())


@pytest.mark.parametrize(
    "read",
    [
        lambda: yamltext.loads("a: b"),
        lambda: operations.read_offers(documents.parse(DOCUMENT), {"base_url": "http://a"}),
    ],
    ids=["YAML", "operations"],
)
def test_reading_gives_way_too_but_only_in_a_turn(rests, read):
    with elsewhere(bulk.right_of_way()):
        read()
        assert rests.taken == []
        with bulk.turn("a tenant"):
            read()
    assert rests.taken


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


def test_a_bulk_grant_does_not_undo_a_revocation_made_while_it_waited(acme):
    acme.agent()
    imports(acme)
    acme.admin.post("/tools/orders/accept")
    grant = acme.admin.post("/agents/support/grants", tool="orders")
    with ThreadPoolExecutor() as threads, elsewhere(bulk.turn("another tenant")):
        granting = threads.submit(acme.admin.post, "/agents/support/grants", source="shop")
        eventually(lambda: acme.id in bulk._line)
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
