"""The hash chain, its export, and `retinue audit verify`."""

import copy
import csv
import io
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import psycopg
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from retinue.audit import chain, sealer
from retinue.audit import services as audit
from retinue.core import jsontext
from retinue.core.actors import SYSTEM
from retinue.core.scope import tenant_scope
from retinue.demo.fake_model import says
from tests.support.exports import as_file, export_of, verify
from tests.support.fakes import refund


@pytest.fixture
def log(acme, support, model, worker):
    """An export with checkpoints here and there, and awkward content."""
    model.will(says("Caf\u00e9 \u2028 \U0001f375 1e400"), refund())
    acme.seal()
    acme.start("\u00c5ngstr\u00f6m \x85", context={"n": [1.0, 1e22, 10**30, -0.0]})
    worker.drain()
    acme.seal()
    acme.reviewer.approves(*acme.reviewer.inbox())
    worker.drain()
    with tenant_scope(acme.id):
        audit.record("test.halves", {"text": "\ud83c" + "\udf75 \ud800"}, actor=SYSTEM)
    return export_of(acme)


def finding(lines, *options):
    status, output = verify(as_file(lines), *options)
    assert status == 1, output
    return output.removeprefix("Not verified. ")


def test_an_export_verifies_as_it_came_and_as_people_save_it(acme, globex, log):
    [key] = acme.auditor.list("/audit-keys")
    raw = acme.auditor.send("GET", "/audit-events/export").content
    for saved in (raw, as_file(log), b"\xef\xbb\xbf" + raw.replace(b"\n", b"\r\n") + b"\r\n", raw.rstrip()):
        status, output = verify(saved, "--public-key", key["public_key"].upper())
        assert (status, acme.id in output, "unchecked" in output) == (0, True, False)
    assert "The signer is unchecked" in verify(raw)[1]
    as_csv = acme.auditor.send("GET", "/audit-events/export?format=csv").content
    refusal = acme.reviewer.send("GET", "/audit-events/export").content
    for other in (raw.decode().encode("utf-16"), as_csv, refusal, json.dumps(log, indent=1).encode()):
        assert verify(other)[1].startswith("Not verified. No export")
    assert verify(raw[: raw.index("\U0001f375".encode()) + 2])[1].startswith("Not verified. Cut off")
    assert finding(log, "--public-key", globex.auditor.list("/audit-keys")[0]["public_key"]).startswith("Wrong signer")
    assert acme.auditor.refused("GET", "/audit-events/export?type=run.*")["attr"] == "type"

    listed = {event["id"] for event in acme.auditor.list("/audit-events")}
    assert {line["id"] for line in export_of(acme)[:-1]} == listed
    seal = acme.auditor.get("/audit-seal")
    assert (seal["events"], seal["unsealed_since"]) == (len(listed), None)


def test_every_kind_of_tampering_is_named_at_every_place(log):
    last = len(log) - 1
    for at, event in enumerate(log[:-1]):
        before, after, named = log[:at], log[at + 1 :], f"event {at + 1} ("
        for change in (
            {"data": {"x": 1}},
            {"data": None, "salt": None},
            {"actor": "x"},
            {"position": 999},
            {"more": 1},
        ):
            found = finding([*before, event | change, *after])
            assert (found.startswith("Changed"), event["id"] in found) == (True, True), (change, found)
        found = finding([*before, *after])
        assert (found.startswith("Removed"), f"is missing event {at + 1}" in found) == (True, True), found
        for forged in (event | {"id": "evt_forged"}, log[at - 3] if at > 3 else log[at + 3], {"id": "evt_forged"}):
            found = finding([*before, forged, event, *after])
            assert (found.startswith("Added"), f"line {at + 1}" in found) == (True, True), found
        assert finding([*before, event, event, *after]).startswith("Added")
        for distance in (1, 5, last):
            found = finding([*before, *after[:distance], event, *after[distance:]])
            assert (found.startswith("Reordered"), named[:-2] in found) == (True, True), found
        assert finding(before).startswith(f"Cut off: the file ends after event {at},")
        assert finding([*before, json.dumps(event)[:50]]).startswith("Cut off" if at else "No export")
        assert finding([*before, json.dumps(event)[:50], *after]).startswith("Changed")
    assert finding([*log, log[0]]).startswith("Added")
    assert finding([*log[:-1], log[-2] | {"position": last + 1}, log[-1]]).startswith("Added")
    assert finding([*log[:-3], log[-1]]).startswith("Removed: the end is cut off")
    shortened = {"trailer": log[-1]["trailer"] | {"events": last - 1, "hash": log[-3]["hash"]}}
    assert finding([*log[:-2], shortened]).startswith("Changed: the trailer")
    assert finding(['{"actor": "x", ' + json.dumps(log[0])[1:], *log[1:]]).startswith("Changed")


def rehashed(log, key=None):
    """With the second event changed, and every hash after it made to fit."""
    forged, head = copy.deepcopy(log), chain.START
    forged[1]["actor"] = "nobody"
    for event in forged[:-1]:
        head = event["hash"] = chain.hash_link(head, event)
        if key:
            event.pop("checkpoint", None)
    if key:
        trailer = forged[-1]["trailer"]
        trailer |= {
            "hash": head,
            **chain.sign(key, datetime.now(UTC), chain.EXPORT, trailer["tenant"], trailer["events"], head),
        }
    return forged


def test_a_rewritten_chain_is_caught_by_its_signatures(acme, log):
    assert "not with the checkpoint" in finding(rehashed(log))
    stripped = [{name: value for name, value in line.items() if name != "checkpoint"} for line in rehashed(log)]
    assert "not with the trailer" in finding(stripped)
    ours, theirs = acme.auditor.list("/audit-keys")[0]["public_key"], rehashed(log, Ed25519PrivateKey.generate())
    assert finding(theirs, "--public-key", ours).startswith("Wrong signer")


def test_a_change_made_in_the_database_shows_in_the_next_export(acme, log, servers):
    with psycopg.connect(servers["SUPERUSER_URL"]) as superuser:
        superuser.execute("SET session_replication_role = replica")
        superuser.execute("DELETE FROM audit_eventcontent WHERE event_id = %s", [log[4]["id"].removeprefix("evt_")])
    assert finding(export_of(acme)).startswith(f"Changed: the content of event 5 ({log[4]['id']}")


def test_a_history_that_is_sealed_anew_shows_as_late_and_lacks_a_kept_hash(acme, log, servers):
    kept = acme.founder.get("/audit-seal")["hash"]
    assert verify(as_file(log), "--contains", kept)[0] == 0
    with psycopg.connect(servers["SUPERUSER_URL"]) as superuser:
        superuser.execute("SET session_replication_role = replica")
        for statement in (
            "UPDATE audit_event SET actor = 'nobody', created_at = created_at - interval '1 hour' WHERE tenant_id = %s",
            "DELETE FROM audit_chainlink WHERE tenant_id = %s",
            "DELETE FROM audit_checkpoint WHERE tenant_id = %s",
            "INSERT INTO audit_unsealed (event_id, tenant_id, created_at) "
            "SELECT id, tenant_id, created_at FROM audit_event WHERE tenant_id = %s",
        ):
            superuser.execute(statement, [acme.id.removeprefix("ten_")])
    forged = export_of(acme)
    assert "Sealed late: event 1 was signed 3,6" in verify(as_file(forged))[1]
    assert finding(forged, "--contains", kept).startswith("Rewritten")


def test_an_export_leaves_out_nothing_however_far_behind_the_sealer_is(acme, support, monkeypatch):
    monkeypatch.setattr(sealer, "BATCH_SIZE", 2)
    assert len(export_of(acme)) - 1 == len(acme.founder.list("/audit-events")) > 4


def test_an_event_that_commits_late_is_sealed_late_and_nobody_waits_for_it(acme):
    written, may_commit = threading.Event(), threading.Event()

    def commit_late():
        with tenant_scope(acme.id):
            audit.record("test.late", {}, actor=SYSTEM)
            written.set()
            may_commit.wait(60)

    with ThreadPoolExecutor() as threads:
        late = threads.submit(commit_late)
        written.wait(60)
        acme.founder.patch("/tenant", name="Later")
        assert export_of(acme)[-2]["type"] == "tenant.updated"
        may_commit.set()
        late.result()
    assert (export_of(acme)[-2]["type"], verify(as_file(export_of(acme)))[0]) == ("test.late", 0)


def test_many_sealers_make_one_chain(acme, monkeypatch):
    monkeypatch.setattr(sealer, "BATCH_SIZE", 7)
    with tenant_scope(acme.id):
        for number in range(300):
            audit.record("test.counted", {"number": number}, actor=SYSTEM)
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda _: [sealer._seal_unless_busy(acme.id) for _ in range(12)], range(4)))
    log = export_of(acme)
    assert [line["data"]["number"] for line in log[:-1] if line["type"] == "test.counted"] == list(range(300))
    assert verify(as_file(log))[0] == 0


def test_sealing_goes_on_under_a_new_key_if_the_secret_key_is_lost(acme, settings):
    acme.seal()
    settings.SECRET_KEY = "another-secret-key-altogether"
    acme.founder.patch("/tenant", name="Later")
    log, keys = export_of(acme), [key["public_key"] for key in acme.founder.list("/audit-keys")]
    assert verify(as_file(log), *(f"--public-key={key}" for key in keys))[0] == 0
    assert finding(log, "--public-key", keys[0]).startswith("Wrong signer")


def test_changes_of_configuration_record_before_and_after(acme, support):
    bodies = {
        "policies": ({"name": "p", "gate": "review"}, {"gate": "deny"}),
        "caps": (
            {
                "name": "c",
                "tools": ["issue_refund"],
                "per": "1",
                "amount": "1",
                "max": 1,
                "window_seconds": 1,
                "gate": "deny",
            },
            {"per": "2"},
        ),
        "webhooks": ({"url": "https://example.com/a", "events": ["*"]}, {"url": "https://example.com/b"}),
        "agents": ({"name": "a", "instructions": "i", "autonomy": "read_only"}, {"autonomy": "supervised"}),
        "members": ({"kind": "service", "roles": [], "groups": ["a"]}, {"groups": ["b"]}),
        "credentials": ({"name": "c", "value": "a-secret"}, {"name": "d"}),
    }
    for route, (made, changed) in bodies.items():
        thing = acme.founder.post(f"/{route}", **made)
        acme.founder.patch(f"/{route}/{thing['id']}", **changed)
        acme.founder.delete(f"/{route}/{thing['id']}")
        deleted, updated, created = (event["data"] for event in acme.founder.get("/audit-events", limit=3)["data"])
        [name] = changed
        story = [created["after"], updated["before"], updated["after"], deleted["before"]]
        assert [values[name] for values in story] == [made[name]] * 2 + [changed[name]] * 2
        assert "secret" not in json.dumps(story)


def test_users_text_stays_text_in_a_spreadsheet(acme, support):
    names = ["=1+1", "+1", "-1", "@SUM(A1)", "007", 'x;=1+1\t=2\n=3,"=4', "Zo\u00eb"]
    for name in names:
        acme.start(f"{name};=HYPERLINK(1)", by=acme.person("integrator", name=name))
    acme.start("\U0001f375" * 20_000)
    response = acme.auditor.send("GET", "/audit-events/export?format=csv&type=run.created")
    assert response.content.startswith(b"\xef\xbb\xbf")
    text = response.content.decode("utf-8-sig")
    for delimiter in ",;\t":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.lstrip(' "').startswith(tuple("=+-@"))]
        assert max(len(cell.encode("utf-16-le")) // 2 for cell in cells) < 32_767
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [row["actor_name"].replace("'", "") for row in rows[:-1]] == names
    assert (rows[4]["actor_name"], rows[6]["actor_name"]) == ("'007", "Zo\u00eb")
    assert [jsontext.loads(row["data"])["input"] for row in rows[:-1]] == [f"{name};=HYPERLINK(1)" for name in names]
