"""Evidence, erasure, retention and legal holds, and a tenant that leaves."""

import hashlib
import json
from datetime import timedelta

import psycopg
import pytest
from django.apps import apps
from django.db import connection
from django.db.models import F

from retinue.core.actors import SYSTEM
from retinue.core.models import TenantModel
from retinue.core.scope import tenant_scope
from retinue.records.api.tenant_export import contents_of_tenant
from retinue.records.retention import erase_past_retention
from retinue.records.tenant_deletion import remove_deleted_tenants
from retinue.runs.models import Run, ToolCall
from retinue.server.demo.company import PREVIEW
from retinue.server.demo.loopback import json_response
from retinue.server.demo.standin import calls, says, thinks
from tests.support.cast import ALLOWED_WRITE, REVIEWED_WRITE
from tests.support.exports import as_file, export_of, verify
from tests.support.standins import finishes, hang_up, look_up, refund

MODELS = [model for model in apps.get_models() if issubclass(model, TenantModel)]
MARK = "personal"


def tables_with(company, text=""):
    with tenant_scope(company.id), connection.cursor() as cursor:
        found = set()
        for table in (model._meta.db_table for model in MODELS):
            cursor.execute(f"SELECT FROM {table} row WHERE strpos(row::text, %s) > 0 LIMIT 1", [text])
            found |= {table} if cursor.rowcount else set()
        return found


def test_an_evidence_pack_has_everything_that_explains_a_call(acme, support, model, shop, worker):
    acme.admin.patch("/tools/issue_refund", preview=PREVIEW)
    policy = acme.admin.post("/policies", name="two", tool="issue_refund", gate="review", reviewers={"count": 2})
    model.will(look_up())
    model.will(says("It was paid."), refund())
    run, second = acme.start(), acme.person("reviewer", name="Second")
    worker.drain()
    for person in (acme.reviewer, second):
        person.approves(*person.inbox(), note="Seen.")
    worker.drain()
    acme.admin.patch("/agents/support", instructions="Changed since.")
    acme.admin.patch("/tools/issue_refund", description="Changed since.")
    acme.admin.patch("/policies/two", reviewers={"count": 3})

    whole, call_id = acme.auditor.get(f"{run.path}/evidence"), run.calls()[1]["id"]
    pack = acme.auditor.get(f"/tool-calls/{call_id}/evidence")
    [call] = pack["calls"]
    assert (len(whole["calls"]), whole["calls"][1], len(whole["events"])) == (2, call, len(run.events()))
    assert (pack["run"]["input"], pack["agent_version"]["instructions"]) == ("Please refund order A-17.", "Help.")
    assert (call["tool_version"]["version"], "Changed since." in json.dumps(pack)) == (2, False)
    rule = call["tool_call"]["rule"]
    assert (rule["policy"], rule["version"], rule["terms"]["reviewers"]["count"]) == (policy["id"], 1, 2)
    assert [companion["purpose"] for companion in call["companions"]] == ["before", "before", "after"]
    [approval] = call["approvals"]
    assert [decision["member"] for decision in approval["decisions"]] == [acme.reviewer.id, second.id]
    assert {member["id"] for member in pack["members"]} == {acme.integrator.id, acme.reviewer.id, second.id}
    sent = call["sent"]
    assert (sent["method"], sent["url"], sent["body"]) == ("POST", f"{shop.url}/orders/A-17/refunds", '{"cents":4000}')
    assert (sent["headers"]["idempotency-key"], shop.key in json.dumps(whole)) == (call_id, False)

    events = {event["type"]: event for event in pack["events"]}
    digest = hashlib.sha256(call["received"]["body"].encode()).hexdigest()
    assert (events["tool_call.succeeded"]["data"]["result_sha256"], events["model.replied"]["data"]["text"]) == (
        digest,
        "It was paid.",
    )
    assert "look_up_order" not in [
        event["data"]["tool_name"] for event in pack["events"] if event["type"].startswith("tool_call")
    ]
    log = export_of(acme)
    assert all(event in log for event in pack["events"])

    assert [part["matches_events"] for part in (*whole["calls"], *call["companions"])] == [True] * 5
    with tenant_scope(acme.id):
        ToolCall.objects.filter(pk=call_id).update(arguments={"order": "A-17", "cents": 1})
        ToolCall.objects.filter(pk=run.calls()[0]["id"]).update(result="{}")
    assert [part["matches_events"] for part in acme.auditor.get(f"{run.path}/evidence")["calls"]] == [False] * 2


@pytest.fixture
def marked(acme, model, service, worker):
    """An ended run, and its undo, with MARK in everything that people, the model and tools have said."""
    service.reply = lambda request: json_response({"said": f"{MARK} result"})
    back = acme.tool(service.url, "back", kind=ALLOWED_WRITE)
    look = acme.tool(service.url, "look", cache_seconds=600)
    act = acme.tool(
        service.url,
        kind=REVIEWED_WRITE,
        preview={"tool": "look", "arguments": {"who": "context.who"}},
        undo={"tool": "back", "arguments": {"said": "result.said"}},
    )
    acme.agent(act, look, back)
    acme.admin.post(
        "/caps", name="c", tools=["act"], per="context.who", amount="1", max=2, window_seconds=99, gate="deny"
    )
    acme.admin.post("/webhooks", url=service.url, events=["*"])
    model.will(thinks(MARK), says(MARK), calls("look", q=MARK), calls("act", a=MARK), calls("act", b=MARK), calls(MARK))
    model.will(calls("escalate", reason=MARK, missing_access=MARK))
    model.will(finishes(MARK))
    body = {"agent": "support", "input": MARK, "context": {"who": MARK}, "metadata": {"who": MARK}}
    body["confirmed"] = [{"tool": "act", "when": f"args.a == '{MARK}'"}]

    def start():
        return acme.integrator.send("POST", "/runs", body, headers={"Idempotency-Key": "once"}).json()

    path = f"/runs/{start()['id']}"
    worker.drain()
    first, second = acme.reviewer.inbox()
    edit = {"note": MARK, "arguments": {"c": MARK}}
    acme.reviewer.send("POST", f"/approvals/{first['id']}/approve", edit, headers={"Idempotency-Key": "once"})
    acme.reviewer.rejects(second, reason=MARK, note=MARK)
    worker.drain()
    acme.integrator.post(f"{path}/resume", note=MARK)
    worker.drain()
    acme.integrator.post(f"{path}/undo")
    worker.drain()
    acme.seal()
    assert [run["status"] for run in acme.admin.list("/runs")] == ["completed"] * 2
    return path, start


def test_erasure_leaves_the_content_nowhere_and_the_chain_still_verifies(acme, marked, model, service, worker):
    path, start_again = marked
    before = export_of(acme)
    assert len(tables_with(acme, MARK)) == 7
    erased = acme.admin.post(f"{path}/erase", reason="Asked for")
    assert (tables_with(acme, MARK), erased["input"], erased["status"]) == (set(), "", "completed")

    after = export_of(acme)
    status, output = verify(as_file(after))
    assert (status, "erased" in output) == (0, True)
    assert [line["hash"] for line in after[: len(before) - 1]] == [line["hash"] for line in before[:-1]]
    assert start_again()["id"] == erased["id"]
    assert acme.integrator.refused("POST", f"{path}/undo")["code"] == "cannot_undo"
    [approved] = acme.auditor.list("/approvals", status="approved")
    assert approved["decisions"][0]["member"] == acme.reviewer.id
    pack = acme.auditor.get(f"/tool-calls/{approved['tool_call']}/evidence")
    assert acme.reviewer.id in [member["id"] for member in pack["members"]]
    for route in (f"{path}/evidence", f"{path}/transcript", "/tool-calls", "/digest", f"{path}/events"):
        assert MARK not in json.dumps(acme.auditor.get(route))

    # Its result no longer answers a read, and what it took of the cap still counts.
    model.will(calls("look", q=MARK), calls("act"), calls("act", again=True))
    run = acme.start(context={"who": MARK})
    worker.drain()
    assert (run.calls()[0]["cached_from"], run.call_statuses()) == (
        None,
        ["succeeded", "waiting_for_approval", "denied"],
    )


def test_a_hold_covers_a_runs_undos_and_retention_takes_its_stored_answers(acme, marked):
    path, _ = marked
    undo = acme.admin.list("/runs")[0]
    acme.admin.post(f"{path}/hold")
    assert acme.admin.refused("POST", f"/runs/{undo['id']}/erase")["code"] == "legal_hold"
    acme.admin.patch("/tenant", retention_days=1)
    with tenant_scope(acme.id):
        Run.objects.update(ended_at=F("ended_at") - timedelta(days=2))
    erase_past_retention()
    assert [run["erased_at"] for run in acme.admin.list("/runs")] == [None, None]
    acme.admin.send("POST", f"{path}/lift-hold", {}, headers={"Idempotency-Key": "late"})
    erase_past_retention()
    assert tables_with(acme, MARK) == set()


def test_an_erasure_cannot_be_borrowed_for_another_event(acme, marked):
    acme.admin.post(f"{marked[0]}/erase")
    log = export_of(acme)
    proof = next(line["erasure"] for line in reversed(log) if "erasure" in line)
    for at in (0, len(log) - 2):
        forged = [*log[:at], log[at] | {"salt": None, "data": None, "erasure": proof}, *log[at + 1 :]]
        assert verify(as_file(forged))[1].startswith("Not verified. Changed")


def test_a_run_with_an_open_question_is_not_erased(acme, model, service, worker):
    acme.agent(acme.tool(service.url, kind=ALLOWED_WRITE))
    service.reply = hang_up
    model.will(calls("act"))
    run = acme.start()
    worker.drain()
    assert acme.admin.refused("POST", f"{run.path}/erase")["code"] == "run_not_ended"
    acme.integrator.post(f"{run.path}/cancel")
    assert acme.admin.refused("POST", f"{run.path}/erase")["code"] == "call_unsettled"
    acme.reviewer.post(f"/tool-calls/{run.calls()[0]['id']}/resolve", happened=True)
    assert acme.admin.post(f"{run.path}/erase")["erased_at"]


def test_retention_erases_old_runs_unless_they_are_held(acme, globex, support, worker):
    old, held, young = acme.start(), acme.start(), acme.start()
    worker.drain()
    with tenant_scope(acme.id):
        Run.objects.exclude(pk=young.id).update(ended_at=F("ended_at") - timedelta(days=31))
    acme.admin.post(f"{held.path}/hold", reason="Case 7")

    def erased():
        erase_past_retention()
        return [bool(run["erased_at"]) for run in (old, held, young)]

    assert erased() == [False] * 3
    acme.admin.patch("/tenant", retention_days=30, legal_hold=True)
    assert (erased(), acme.admin.refused("POST", f"{old.path}/erase")["code"]) == ([False] * 3, "legal_hold")
    acme.admin.patch("/tenant", legal_hold=False)
    assert (erased(), acme.admin.refused("POST", f"{held.path}/erase")["code"]) == ([True, False, False], "legal_hold")
    assert acme.admin.refused("POST", "/tenant/delete", slug=acme.created["slug"])["code"] == "legal_hold"
    acme.admin.post(f"{held.path}/lift-hold")
    assert (erased(), verify(as_file(export_of(acme)))[0]) == ([True, True, False], 0)


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT set_config('retinue.purging', 'on', true); DELETE FROM audit_event",
        "SELECT retinue_purge(tenant_id, id, NULL) FROM runs_run",
        "SELECT retinue_purge(id, NULL, 'audit_event') FROM platform_tenant",
    ],
)
def test_the_serving_role_cannot_purge_what_is_not_due(acme, support, servers, statement):
    acme.integrator.post(f"{acme.start().path}/cancel")
    with psycopg.connect(servers["DATABASE_URL"]) as app:
        app.execute("SELECT set_config('retinue.scope', %s::uuid::text, false)", [acme.id.removeprefix("ten_")])
        with pytest.raises(psycopg.errors.IntegrityConstraintViolation, match="refused"):
            app.execute(statement)


def test_a_tenants_export_has_all_of_it_and_no_secret(acme, globex, marked, model):
    text = acme.admin.send("GET", "/tenant/export").text
    *lines, end = map(json.loads, text.splitlines())
    assert (end["kind"], sum(end["data"].values())) == ("end", len(lines))
    assert [line["data"] for line in lines if line["kind"] == "run"] == acme.admin.list("/runs")[::-1]
    assert f"{MARK} result" in json.dumps([line for line in lines if line["kind"] == "turn"])
    assert not [secret for secret in (model.key, "whsec_", "gAAAA", "token_digest", globex.id) if secret in text]

    with tenant_scope(acme.id):
        exported = {rows.model.__name__ for rows, _ in contents_of_tenant(SYSTEM).values()}
    shown_elsewhere = {"Decision", "EventContent", "ChainLink", "Checkpoint", "Erasure", "Segment"}
    bookkeeping = {"StoredAnswer", "Unsealed", "Invite", "Authenticator", "CapShare", "Budget", "Passage", "Recall"}
    assert {model.__name__ for model in MODELS} == exported | shown_elsewhere | bookkeeping


@pytest.mark.parametrize("by", ["admin", "operator"])
def test_a_deleted_tenant_stops_at_once_and_nothing_of_it_is_left(
    acme, globex, operator, marked, model, service, worker, by
):
    acme.admin.post(f"{marked[0]}/erase")
    model.will(calls("back"))
    acme.start()
    untouched, sent = export_of(globex)[:-1], len(service.received)
    assert acme.admin.refused("POST", "/tenant/delete", slug=globex.created["slug"])["attr"] == "slug"
    if by == "admin":
        assert acme.admin.send("POST", "/tenant/delete", {"slug": acme.created["slug"]}).status_code == 204
    else:
        operator.delete(f"/tenants/{acme.id}")
    assert (acme.founder.refused("GET", "/me")["status"], operator.refused("GET", f"/tenants/{acme.id}")["status"]) == (
        401,
        404,
    )
    if by == "admin":
        worker.drain()
    remove_deleted_tenants()
    worker.drain()
    assert (tables_with(acme), len(service.received), export_of(globex)[:-1]) == (set(), sent, untouched)
    operator.post("/tenants", name="Again", slug=acme.created["slug"], admin_email="a@example.com")
