import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import httpx2
import pytest
from django.db.models import F

from retinue.core.api.idempotency import delete_expired_records
from retinue.core.models import IdempotencyRecord
from retinue.core.scope import database_now, tenant_scope
from retinue.demo.loopback import json_response
from retinue.loop.context import prompt
from tests.support.cast import Caller
from tests.support.fakes import refund
from tests.support.waiting import eventually

START = {"agent": "support", "input": "Hi"}


def once(caller, path, body, key="k-1"):
    return caller.send("POST", path, body, headers={"Idempotency-Key": key})


def test_a_trailing_slash_and_the_content_type_make_no_difference(acme):
    acme.agent()
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert acme.integrator.send("POST", "/runs/", START, headers=form).status_code == 202
    chunked_with_a_mark = iter([b"\xef\xbb\xbf", json.dumps(START).encode()])
    assert acme.integrator.send("POST", "/runs", content=chunked_with_a_mark).status_code == 202
    assert acme.integrator.list("/runs/") == acme.integrator.list("/runs")


def test_lists_page_newest_first_and_filter(acme):
    acme.agent(), acme.agent(name="other")
    ids = [acme.start(metadata={"n": n, "odd": n % 2 == 1}).id for n in range(5)]
    other = acme.start(agent="other")
    acme.integrator.post(f"{other.path}/cancel")
    assert ids == sorted(ids)
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.]+Z", other["created_at"])

    def listed(**filters):
        return [run["id"] for run in acme.auditor.list("/runs", limit=2, **filters)]

    assert listed(agent="support") == listed(status="queued") == listed(until=other["created_at"]) == ids[::-1]
    assert listed(metadata='{"odd": true}') == [ids[3], ids[1]]
    assert listed(since=other["created_at"]) == [other.id]
    assert acme.auditor.get("/runs", limit=6)["next_cursor"] is None


@pytest.mark.parametrize(
    ("query", "field"),
    [
        ("limit=201", "limit"),
        ("limit=x", "limit"),
        ("cursor=x", "cursor"),
        ("stauts=queued", "stauts"),
        ("status=sleeping", "status"),
        ("status=queued&status=failed", "status"),
        ("since=yesterday", "since"),
        ("since=0001-01-01T00:00:00%2B23:00", "since"),
        ("metadata=ticket", "metadata"),
        ("metadata={", "metadata"),
        ("agent=%00", "agent"),
    ],
)
def test_a_bad_query_names_its_parameter(acme, query, field):
    error = acme.founder.refused("GET", f"/runs?{query}")
    assert (error["status"], error["attr"]) == (400, field)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b'{"agent": ', "not acceptable JSON"),
        (b"\xff\xfe\xfa", "not acceptable JSON"),
        (b"[]", "must be a JSON object"),
        (b'{"metadata": {"n": NaN}}', "not a finite number"),
        (b'{"metadata": {"n": 1e999}}', "not a finite number"),
        (b'{"metadata": {"n": 1234567890123456789.25}}', "too many digits"),
        (b'{"n": ' + b"9" * 5000 + b"}", "not acceptable JSON"),
        (b'{"a":' * 65 + b"1" + b"}" * 65, "more than 64 levels"),
        (b"[" * 500_000, "more than 64 levels"),
        (b'{"a":' * 64 + b"1" + b"}" * 64, "Unknown field"),
        (b'{"agent": "support", "input": "Hi", "tenant": "other"}', "Unknown field"),
        (b'{"agent": "support", "input": {"a": 1}}', "Not a valid string"),
        (b"", "required"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_body_names_its_cause(acme, content, words):
    response = acme.founder.send("POST", "/runs", content=content)
    assert response.status_code == 400
    assert words in response.json()["errors"][0]["detail"]


@pytest.mark.parametrize(
    ("path", "body", "choices"),
    [
        ("/policies", {"name": "p", "gate": "block"}, "allow, confirm, review, deny"),
        ("/members", {"kind": "service", "name": "s", "roles": ["boss"]}, "admin, integrator"),
        ("/agents", {"name": "a", "instructions": "x", "context_management": {"mode": "cut"}}, "compaction, reset"),
    ],
)
def test_a_wrong_choice_lists_the_right_ones(acme, path, body, choices):
    assert f"Use one of: {choices}" in acme.founder.refused("POST", path, **body)["detail"]


def test_a_wrong_choice_in_a_filter_lists_the_right_ones(acme):
    assert "Use one of: queued, running" in acme.founder.refused("GET", "/runs?status=sleeping")["detail"]


def test_a_body_past_the_limit_is_refused_however_it_is_sent(acme):
    for content in (bytes(2**20 + 1), iter([bytes(2**19)] * 3)):
        response = acme.founder.send("POST", "/runs", content=content)
        assert (response.status_code, response.json()["errors"][0]["code"]) == (413, "too_large")


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "/nothing", 404),
        ("GET", "/runs/nonsense", 404),
        ("GET", "/tools/%00", 404),
        ("GET", "/tools/%ff%fe", 404),
        ("PUT", "/runs", 405),
        ("OPTIONS", "/runs", 405),
        ("DELETE", "/audit-events/evt_1", 405),
    ],
)
def test_a_wrong_route_or_method_gets_the_same_shape_of_error(acme, method, path, status):
    assert acme.founder.refused(method, path)["status"] == status


def test_an_idempotency_key_replays_the_first_answer(acme):
    acme.agent()
    first = once(acme.integrator, "/runs", START)
    acme.integrator.post(f"/runs/{first.json()['id']}/cancel")
    again = once(acme.integrator, "/runs/", dict(reversed(START.items())))
    assert (again.status_code, again.json(), again.headers["Idempotent-Replayed"]) == (202, first.json(), "true")
    assert once(acme.integrator, "/runs", START | {"input": "Other"}).status_code == 409
    assert len(acme.integrator.list("/runs")) == 1

    assert once(acme.founder, "/runs", START).json()["id"] != first.json()["id"]
    assert once(acme.integrator, "/api-keys", {"name": "k"}).status_code == 201


def test_only_a_success_is_stored_and_only_for_a_day(acme):
    assert once(acme.integrator, "/runs", START).status_code == 400
    acme.agent()
    first = once(acme.integrator, "/runs", START).json()["id"]
    for sweep in (lambda: None, delete_expired_records):
        with tenant_scope(acme.id):
            assert IdempotencyRecord.objects.update(expires_at=database_now()) == 1
        sweep()
        assert once(acme.integrator, "/runs", START).json()["id"] > first
    assert len(acme.integrator.list("/runs")) == 3


def test_a_slow_request_keeps_its_key_for_as_long_as_it_runs(acme, service, monkeypatch):
    def held_until():
        with tenant_scope(acme.id):
            return IdempotencyRecord.objects.get().expires_at

    monkeypatch.setattr("retinue.core.api.idempotency.HELD_FOR", timedelta(seconds=5))
    acme.tool(service.url)
    release, request = service.hold(), (acme.admin, "/tools/act/try", {"arguments": {}})
    with ThreadPoolExecutor() as threads:
        first = threads.submit(once, *request)
        eventually(lambda: service.received)
        at_first = held_until()
        eventually(lambda: held_until() > at_first)
        assert once(*request).status_code == 409
        release.set()
        assert first.result().json() == once(*request).json()
    assert len(service.received) == 1


def test_a_request_that_has_lost_its_key_to_a_retry_changes_nothing(acme, service, monkeypatch):
    monkeypatch.setattr("retinue.core.api.idempotency.Claim._keep_renewing", lambda *frozen: None)
    service.reply = reply = lambda request: json_response({"openapi": "3.1.0", "paths": {}})
    release = service.hold()
    request = (acme.admin, "/tool-sources", {"name": "api", "openapi": {"url": service.url}})
    with ThreadPoolExecutor() as threads:
        first = threads.submit(once, *request)
        eventually(lambda: service.received)
        with tenant_scope(acme.id):
            IdempotencyRecord.objects.update(expires_at=database_now())
        service.reply = reply
        created = once(*request).json()
        release.set()
        assert first.result().json()["errors"][0]["code"] == "request_in_progress"
    assert (
        [source["id"] for source in acme.admin.list("/tool-sources")]
        == [once(*request).json()["id"]]
        == [created["id"]]
    )


def test_a_replay_leaves_out_secrets(acme, operator):
    invited = acme.admin.post("/members", kind="person", email="b@example.com", roles=[])
    tenant = {"name": "N", "slug": f"{acme.created['slug']}-2", "admin_email": "a@example.com"}
    for caller, path, body, secrets in [
        (operator, "/tenants", tenant, {"admin_key", "invite_token", "signing_secret"}),
        (acme.admin, "/api-keys", {"name": "k"}, {"secret"}),
        (acme.admin, "/tenant/rotate-secret", {}, {"secret"}),
        (acme.admin, "/members", {"kind": "person", "email": "a@example.com", "roles": []}, {"invite_token"}),
        (Caller(acme.url), "/invites/accept", {"token": invited["invite_token"]}, {"api_key"}),
    ]:
        first, again = (once(caller, path, body, key=acme.id).json() for _ in range(2))
        assert (first.keys() - again.keys(), first.get("id")) == (secrets, again.get("id"))
    with tenant_scope(acme.id):
        assert not re.search("rt[ki]_|whsec_", str(list(IdempotencyRecord.objects.values())))


def test_a_key_is_held_while_its_request_waits_for_another_system(acme, service):
    acme.tool(service.url)
    caller, release = acme.admin, service.hold()
    with ThreadPoolExecutor() as threads:
        first = threads.submit(once, caller, "/tools/act/try", {"arguments": {}})
        eventually(lambda: service.received)
        overlapping = once(caller, "/tools/act/try", {"arguments": {}})
        release.set()
    assert (first.result().status_code, overlapping.status_code) == (200, 409)
    assert (once(caller, "/tools/act/try", {"arguments": {}}).json(), len(service.received)) == (
        first.result().json(),
        1,
    )


def test_a_hold_that_was_never_ended_runs_out(acme, monkeypatch):
    monkeypatch.setattr("retinue.core.api.idempotency.Claim.end_hold", lambda *_: None)
    body = {"name": "shop", "openapi": {"document": "nonsense"}}
    assert [once(acme.admin, "/tool-sources", body).status_code for _ in range(2)] == [400, 409]
    with tenant_scope(acme.id):
        IdempotencyRecord.objects.update(expires_at=F("expires_at") - timedelta(seconds=25))
    assert once(acme.admin, "/tool-sources", body).status_code == 400


def test_a_refusal_after_the_slow_part_frees_the_key(acme):
    body = {"name": "shop", "openapi": {"document": "nonsense"}}
    assert [once(acme.admin, "/tool-sources", body).status_code for _ in range(2)] == [400, 400]


def test_an_overlapping_request_is_a_conflict(acme, monkeypatch):
    acme.agent()
    caller, inside, release = acme.integrator, threading.Event(), threading.Event()
    first_segment = prompt.build_first_segment
    monkeypatch.setattr(
        prompt, "build_first_segment", lambda *given: (inside.set(), release.wait(60), first_segment(*given))[-1]
    )
    with ThreadPoolExecutor() as threads:
        first = threads.submit(once, caller, "/runs", START)
        inside.wait(60)
        overlapping = once(caller, "/runs", START)
        release.set()
    assert (first.result().status_code, overlapping.json()["errors"][0]["code"]) == (202, "request_in_progress")


QUERIES = {"/runs": 3, "/approvals": 6, "/tool-calls": 4, "/agents": 4, "/audit-events": 3, "/inbox": 8}  # Round trips.


@pytest.mark.parametrize("path", QUERIES)
def test_a_list_takes_as_many_queries_for_many_rows_as_for_one(acme, support, model, worker, round_trips, path):
    for n in range(3):
        acme.agent(name=f"other-{n}")
        model.will(refund())
        acme.start()
        worker.drain()
        if path != "/inbox":
            acme.reviewer.rejects(acme.reviewer.inbox()[0])
            worker.drain()
    pages = []
    counts = [round_trips(lambda: pages.append(acme.founder.get(path, limit=1 + 2 * len(pages)))) for _ in range(2)]
    assert [len(page["data"]) for page in pages] == [1, 3]
    assert counts == [QUERIES[path]] * 2


def test_the_reference_is_browsable_with_no_outside_asset(api_url):
    with httpx2.Client(base_url=api_url, trust_env=False) as browser:
        page = browser.get("/docs").text
        assets = re.findall(r'(?:src|href)="(.*?)"', page)
        assert len(assets) >= 3
        assert all(asset.startswith("/static/") and browser.get(asset).is_success for asset in assets)
        assert browser.get("/v1/openapi.json").json()["openapi"] == "3.1.0"
        assert browser.get("/healthz").status_code == 200


def test_a_failed_request_is_logged_without_its_path(acme, monkeypatch, caplog):
    acme.workspace("shared")
    monkeypatch.setattr("retinue.workspace.api.files.by_id_or_name", lambda *_: 1 / 0)
    assert acme.founder.send("GET", "/workspaces/shared/files/dismissal.txt").status_code == 500
    assert "ZeroDivisionError" in caplog.text
    assert "dismissal" not in caplog.text
