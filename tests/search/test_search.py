"""`q` on runs, calls, approvals and audit events."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from retinue.audit.models import Unindexed
from retinue.core import postgres
from retinue.core.actors import Actor
from retinue.core.errors import Forbidden
from retinue.core.scope import tenant_scope
from retinue.demo.fake_model import calls
from retinue.demo.loopback import json_response
from retinue.records.retention import erase_past_retention
from retinue.run_api.views.runs import RunFilters
from retinue.runs.models import Run
from retinue.search import indexing, matching, terms
from retinue.search.models import Term
from tests.support.cast import REVIEWED_WRITE
from tests.support.data_migrations import migrate_data
from tests.support.fakes import finishes
from tests.support.waiting import eventually

ROUTES = ("/runs", "/tool-calls", "/approvals", "/audit-events")


@pytest.fixture(autouse=True)
def agent(acme, service):
    service.reply = lambda request: json_response({"receipt": "RC-99120", "note": "Zurückgezahlt"})
    acme.agent(acme.tool(service.url, "look"), acme.tool(service.url, "pay", kind=REVIEWED_WRITE))


@pytest.fixture
def paid(acme, plays, worker):
    labels = {"metadata": {"ticket": "T-7731"}, "context": {"email": "Ann.Lee@example.com"}, "thread": "chat-55"}
    run = plays(calls("pay", order="A-1042"), finishes("All settled."), input="My kettle leaks", **labels)
    acme.integrator.post(f"{run.path}/messages", input="It scalded the cat")
    acme.reviewer.approves(*acme.reviewer.inbox(), note="Photos seen")
    worker.drain()
    return run


def find(caller, query, route="/runs", **filters):
    return [row["id"] for row in caller.list(route, q=query, **filters)]


def routes_with(caller, query):
    return [route for route in ROUTES if find(caller, query, route)]


def test_each_kind_is_found_by_what_people_remember(acme, paid, plays):
    plays(calls("pay", order="B-1043"), input="My toaster smokes", metadata={"ticket": "T-77310"})
    runs, tool_calls, approvals, events = ROUTES
    assert {query: routes_with(acme.auditor, query) for query in ("", "#1042", "t-7731", "ann.lee@EXAMPLE.com")} == {
        query: list(ROUTES) for query in ("", "#1042", "t-7731", "ann.lee@EXAMPLE.com")
    }
    for query, expected in {
        "LEAKS kettle": [runs, approvals, events],
        "scalded": [runs, approvals, events],
        "rc-99120": [runs, tool_calls],
        "zuruckgezahlt": [tool_calls],
        "chat-55": [runs, tool_calls, events],
        "photos": [approvals, events],
        "settled": [runs, events],
        "kettle smokes": [],
        "B-1042": [],
        "?!": [],
    }.items():
        assert routes_with(acme.auditor, query) == expected, query
    types = [event["type"] for event in acme.auditor.list("/audit-events", q="A-1042")]
    assert types[:3] == ["tool_call.succeeded", "approval.approved", "approval.requested"]
    assert [event["type"] for event in acme.auditor.list("/audit-events", q="T-7731")] == [*types, "run.created"]
    assert find(acme.auditor, "A-1042") == find(acme.auditor, "T-7731") == [paid.id]


def test_an_id_finds_its_own_row_first_and_then_what_belongs_to_it(acme, paid):
    [call] = paid.calls()
    event = paid.events()[0]["id"]
    for query in (paid.id, call["id"].upper(), call["approval"]):
        found = [find(acme.auditor, query, route) for route in ROUTES[:3]]
        assert found == [[paid.id], [call["id"]], [call["approval"]]]
    assert find(acme.auditor, event, "/audit-events") == [event]
    assert len(find(acme.auditor, paid.id, "/audit-events")) == len(paid.events())


@pytest.mark.parametrize(
    ("text", "query", "is_found"),
    [
        ("我的水壶坏了", "水壶", True),
        ("我的水壶坏了", "壶水", False),
        ("กาต้มน้ำของฉันรั่ว", "กาต้มน้ำ", True),
        ("Мой ЧАЙНИК течёт", "чайник", True),
        ("मेरी केतली टूटी है", "केतली", True),
        ("إِبْرِيق مكسور", "إبريق", True),
        ("Straße, café", "STRASSE cafe", True),
        ("Ａ－１７", "a-17", True),  # noqa: RUF001
        ("See /orders/A-17/refunds.", "A-17", True),
        ("A kettle for 17", "A-17", False),
        ("A-170", "A-17", False),
        ({"A-17": [{"total": 15.5}]}, "A-17 15.5", True),
        pytest.param("filler " * 100_000 + "A-17", "A-17", True, id="at the end of a long text"),
    ],
)
def test_what_a_query_matches(text, query, is_found):
    assert (set(terms.list_ranks(query)[-1]) <= set(terms.list_terms(text))) is is_found


def test_exact_matches_come_first_on_every_page_and_with_other_filters(acme):
    acme.agent(name="other")
    whole = [acme.start("Hello", metadata={"item": "Blue kettle"}).id for _ in range(2)]
    phrase = [acme.start("My blue kettle leaks").id for _ in range(3)]
    loose = [acme.start("The kettle is blue", agent=agent).id for agent in ("support", "other")]
    for limit in (1, 2, 50):
        assert find(acme.auditor, "blue kettle", limit=limit) == whole[::-1] + phrase[::-1] + loose[::-1]
    assert find(acme.auditor, "blue kettle", agent="other", status="queued", limit=1) == loose[1:]

    for exact, near in (("ann@example.com", "mary.ann@example.com"), ("#77", "77"), ("A-17", "A-17-B")):
        ids = [acme.start(f"About {one}.").id for one in (exact, near)]
        assert find(acme.auditor, exact) == ids


@pytest.mark.parametrize(("query", "field"), [("q=a&cursor=1.x", "cursor"), ("q=%00", "q"), (f"q={'a' * 1001}", "q")])
def test_a_bad_search_names_its_parameter(acme, query, field):
    assert acme.auditor.refused("GET", f"/runs?{query}")["attr"] == field


def test_a_search_finds_only_what_the_caller_may_read(acme, globex, paid):
    acme.agent(name="other")
    limited, relay = acme.service("reviewer", agents=["other"]), acme.service("relay")
    for query in ("A-1042", paid.id):
        assert routes_with(globex.auditor, query) == []
        assert [find(limited, query, route) for route in ROUTES[:3]] == [[], [], []]
    assert [bool(find(relay, query, "/approvals")) for query in ("A-1042", "RC-99120", "chat-55")] == [
        True,
        False,
        False,
    ]
    assert acme.reviewer.refused("GET", "/audit-events?q=kettle")["status"] == 403


def test_an_agent_cannot_probe_what_is_hidden_from_it(acme, plays):
    acme.admin.patch("/agents/support", builtins=["platform"])
    [call] = plays(calls("retinue_runs_list", q="secret")).calls()
    assert (call["status"], call["attempts"]) == ("failed", 0)
    request = type("Request", (), {"auth": Actor("agt_1", call_id="call_1")})
    with tenant_scope(acme.id), pytest.raises(Forbidden):
        list(RunFilters({"q": "secret"}, Run.objects.all(), request=request).qs)


@pytest.mark.parametrize("by", ["request", "retention"])
def test_erasure_takes_a_run_out_of_the_index(acme, paid, plays, by):
    assert routes_with(acme.auditor, "A-1042") == list(ROUTES)
    kept = acme.start("Another kettle")
    if by == "request":
        acme.admin.post(f"{paid.path}/erase")
    else:
        acme.admin.patch("/tenant", retention_days=30)
        with tenant_scope(acme.id):
            Run.objects.filter(pk=paid.id).update(ended_at=F("ended_at") - timedelta(days=31))
        erase_past_retention()
    with tenant_scope(acme.id):
        digests = [terms.compute_digest(acme.id, kind, "1042") for kind in ("run", "call", "apr", "evt")]
        assert not Term.objects.filter(digest__in=digests).exists()
    for query in ("A-1042", "T-7731", "scalded", "RC-99120", "photos", "chat-55", "settled"):
        assert routes_with(acme.auditor, query) == [], query
    assert (find(acme.auditor, "kettle"), find(acme.auditor, paid.id)) == ([kept.id], [paid.id])


def test_an_erasure_waits_for_a_batch_that_has_read_the_content(acme, paid, monkeypatch):
    list_documents, erasing = indexing.list_documents, []

    def read_then_let_an_erasure_begin(events):
        documents = list(list_documents(events))
        erasing.append(threads.submit(acme.founder.post, f"{paid.path}/erase"))
        is_waited_for = "SELECT 1 FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))"
        eventually(lambda: erasing[0].done() or postgres.execute(is_waited_for))
        return documents

    with ThreadPoolExecutor() as threads, monkeypatch.context() as patch:
        patch.setattr(indexing, "list_documents", read_then_let_an_erasure_begin)
        with tenant_scope(acme.id):
            indexing.catch_up()
        erasing[0].result()
    assert routes_with(acme.auditor, "A-1042") == []


def test_the_sweeper_indexes_what_an_earlier_release_stored(acme, paid, monkeypatch):
    with tenant_scope(acme.id):
        Unindexed.objects.all().delete()
    assert routes_with(acme.auditor, "A-1042") == []
    with tenant_scope(acme.id):
        migrate_data("search", "queue_earlier_events")
    with monkeypatch.context() as patch:
        patch.setattr(indexing, "BATCH_SIZE", 2)
        patch.setattr(indexing, "FAR_BEHIND", 5)
        assert acme.auditor.send("GET", "/runs?q=kettle").headers["Search-Incomplete"] == "true"

    def is_indexed():
        indexing.index_everything()
        with tenant_scope(acme.id):
            return not Unindexed.objects.exists()

    eventually(is_indexed)
    assert routes_with(acme.auditor, "A-1042") == list(ROUTES)


def test_large_and_odd_content_is_stored_and_found(acme, plays, service):
    service.reply = lambda request: json_response(
        {"rows": [f"row-{n}" for n in range(300)], "odd": "\ud800\x00 okapi7"}
    )
    nested = json.loads('{"a":' * 30 + '"wombat"' + "}" * 30)
    text = f"aardvark {'x' * 30_000} {' '.join(f'w{n}' for n in range(20_000))} Z-9"
    run = plays(calls("look", text="\x00'\\%_ & | ! :* numbat", deep=nested), input=text)
    assert run.state() == ("completed", None)
    for query in ("aardvark", "Z-9", "okapi7", "wombat", "'\\%_ & | ! :* numbat", "row-299"):
        assert find(acme.auditor, query) == [run.id], query


def test_a_page_of_a_common_word_reads_few_rows_under_row_level_security(acme, paid):
    with tenant_scope(acme.id):
        indexing.catch_up()
        columns = ", ".join(f'"{field.column}"' for field in Run._meta.concrete_fields if field.name != "id")
        postgres.execute(
            f"WITH copies AS (INSERT INTO runs_run (id, {columns}) SELECT gen_random_uuid(), {columns} "
            "FROM runs_run, generate_series(1, 4000) RETURNING id, tenant_id) "
            "INSERT INTO search_term (tenant_id, digest, item) SELECT tenant_id, %s, id FROM copies",
            [terms.compute_digest(acme.id, "run", "kettle")],
        )
    for query, filters, count in (("kettle", {}, 5), ("kettle leaks", {}, 1), ("kettle", {"pk": paid.id}, 1)):
        with tenant_scope(acme.id):
            with CaptureQueriesContext(connection) as queries:
                assert len(matching.find_places(Run.objects.filter(**filters), query, limit=5)) == count
            postgres.execute(queries[0]["sql"])  # The planner's settings.
            for sql in [one["sql"] for one in queries[1:-1]]:
                [([explained],)] = postgres.execute(f"EXPLAIN (ANALYZE, FORMAT JSON) {sql}")
                assert count_most_rows(explained["Plan"]) < 2000, explained


def count_most_rows(plan):
    own = (plan["Actual Rows"] + plan.get("Rows Removed by Filter", 0)) * plan["Actual Loops"]
    return max([own, *map(count_most_rows, plan.get("Plans", ()))])


def test_the_spreadsheet_takes_a_search_too(acme, paid):
    lines = acme.auditor.send("GET", "/audit-events/export?format=csv&q=scalded").text.splitlines()
    assert [line.split(",")[1] for line in lines] == ["type", "message.received"]


def test_a_batch_that_ends_early_loses_nothing(acme, paid, monkeypatch):
    monkeypatch.setattr(indexing, "BATCH_TERMS", 3)
    monkeypatch.setattr(indexing, "CATCH_UP_SECONDS", 60)
    assert routes_with(acme.auditor, "T-7731") == list(ROUTES)


def test_metadata_that_joins_a_live_run_finds_its_earlier_calls_and_approvals(acme, plays):
    plays(calls("pay", order="A-1"), thread="chat")
    assert routes_with(acme.auditor, "T-999") == []
    acme.start("One more thing", thread="chat", metadata={"ticket": "T-999"})
    assert routes_with(acme.auditor, "T-999") == list(ROUTES)


def test_a_long_text_in_a_result_is_found_by_its_identifiers_alone(acme, plays, service):
    service.reply = lambda request: json_response(
        {"title": "Cracked teapot", "page": "Boilerplate. " * 20 + "RMA-5512"}
    )
    [call] = plays(calls("look")).calls()
    found = [acme.auditor.list("/tool-calls", q=query) for query in ("teapot", "RMA-5512", "boilerplate")]
    assert [[one["id"] for one in page] for page in found] == [[call["id"]], [call["id"]], []]
