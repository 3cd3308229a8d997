"""Evidence, erasure, retention and legal holds, and a tenant that leaves."""

import hashlib
import json
import secrets
from datetime import timedelta

import psycopg
import pytest
from django.apps import apps
from django.db import connection
from django.db.models import F, Q

from retinue.core.actors import SYSTEM
from retinue.core.models import TenantModel
from retinue.core.scope import tenant_scope
from retinue.demo.company import PREVIEW
from retinue.demo.fake_model import Answer, calls, says, thinks
from retinue.demo.loopback import json_response
from retinue.evals.models import Trial
from retinue.evals.running import advance_eval_runs
from retinue.records.api.tenant_export import list_tenant_contents
from retinue.records.retention import erase_past_retention
from retinue.records.tenant_deletion import remove_deleted_tenants
from retinue.runs.models import Run, ToolCall
from tests.support.cast import ALLOWED_WRITE, REVIEWED_WRITE
from tests.support.data_migrations import migrate_data
from tests.support.evals import evaluated
from tests.support.exports import as_file, export_of, verify
from tests.support.fakes import finishes, hang_up, look_up, refund, scores, uses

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


@pytest.fixture(params=["request", "retention"])
def erase(acme, request):
    def by_retention(run):
        acme.admin.patch("/tenant", retention_days=1)
        with tenant_scope(acme.id):
            Run.objects.filter(Q(pk=run.id) | Q(root=run.id)).update(ended_at=F("ended_at") - timedelta(days=2))
        erase_past_retention()

    return by_retention if request.param == "retention" else lambda run: acme.admin.post(f"{run.path}/erase")


def post_once(caller, path, **body):
    response = caller.send("POST", path, body, headers={"Idempotency-Key": secrets.token_hex()})
    assert response.is_success, response.text
    return response.json()


def test_erasure_takes_a_runs_eval_cases_and_their_trials(acme, support, model, plays, worker, erase):
    run, other = plays(finishes(MARK), input=MARK, context={"who": MARK}), plays()
    acme.admin.post("/eval-sets", name="set", agent="support")
    post_once(acme.admin, "/eval-sets/set/capture", run=run.id, name=MARK, kind="safety")
    deleted = post_once(acme.admin, "/eval-sets/set/capture", run=run.id)
    post_once(acme.admin, "/eval-sets/set/capture", run=other.id, name="kept")
    acme.admin.patch("/agents/support", instructions="Careless.")
    model.script = lambda body: Answer(
        [finishes(outcome="partial" if "Careless" in str(body["system"]) else "success")]
    )
    eval_run, _ = evaluated(acme, worker, version=2, baseline=1)
    acme.admin.delete(f"/eval-sets/set/cases/{deleted['id']}")
    with tenant_scope(acme.id):  # As an earlier release stored them.
        Trial.objects.update(from_run_id=None)
    migrate_data("evals", "trace_stored_trials")
    assert (MARK in str(eval_run["report"]), len(acme.admin.get(f"{run.path}/erase-plan")["erases"]["runs"])) == (
        True,
        4,
    )

    erase(run)
    assert tables_with(acme, MARK) == set()
    assert [case["name"] for case in acme.admin.list("/eval-sets/set/cases")] == ["kept"]
    trials = acme.admin.list(f"/eval-runs/{eval_run['id']}/trials")
    assert (
        sorted(bool(acme.admin.get(f"/runs/{one['run']}")["erased_at"]) for one in trials) == [False] * 2 + [True] * 4
    )


def test_a_run_is_not_erased_while_its_case_is_being_tried(acme, support, plays):
    run = plays()
    acme.admin.post("/eval-sets", name="set", agent="support")
    acme.admin.post("/eval-sets/set/capture", run=run.id)
    eval_run = acme.admin.post("/eval-runs", eval_set="set")
    assert eval_run["id"] in acme.admin.refused("POST", f"{run.path}/erase")["detail"]
    acme.admin.post(f"/eval-runs/{eval_run['id']}/cancel")
    assert len(acme.admin.post(f"{run.path}/erase")["erases"]["eval_cases"]) == 1


def test_erasure_takes_a_runs_memories_also_from_the_runs_that_were_told_them(acme, plays, model, erase):
    acme.agent(builtins=["memory"])
    hers, awkward = {"context": {"customer": "C-1"}}, f'She said "hi\\n" {{}},\nand is {MARK}'
    ours = post_once(acme.admin, "/memories", agent="support", text="Parcels are insured.")
    run = plays(uses("memory_create", text=awkward), uses("memory_create", text=f"Deleted {MARK}"), **hers)
    told = plays(uses("memory_create", text="Likes tea."), uses("memory_search"), uses("briefing"), **hers)
    acme.admin.delete(f"/memories/{run.calls()[1]['result']['id']}")
    assert [one["id"] for one in acme.admin.get(f"{run.path}/erase-plan")["remains"]] == [told.id]

    erase(run)
    assert tables_with(acme, MARK) == set()
    assert [memory["text"] for memory in acme.admin.list("/memories")] == ["Likes tea.", ours["text"]]
    assert [one["text"] for one in told.calls()[1]["result"]["memories"]] == [
        *("Likes tea.", "(erased)", "(erased)", ours["text"])
    ]
    assert [call["matches_events"] for call in acme.auditor.get(f"{told.path}/evidence")["calls"]] == [True] * 3
    assert "(erased)" in str(acme.auditor.list(f"{told.path}/transcript")[0])


def test_erasure_takes_a_memory_from_eval_cases_and_their_trials(acme, plays, model, worker, erase):
    acme.agent(builtins=["memory"], memory_subject="'everyone'")
    run = plays(uses("memory_create", text=f'She said "{MARK}".'))
    told = plays(uses("memory_search"))
    acme.admin.post("/eval-sets", name="set", agent="support")
    post_once(acme.admin, "/eval-sets/set/capture", run=told.id)
    model.will(uses("memory_search"))
    eval_run = acme.admin.post("/eval-runs", eval_set="set", trials=1)
    while not acme.admin.get(f"/eval-runs/{eval_run['id']}")["ended_at"]:
        advance_eval_runs()
        worker.drain()
    [trial] = acme.admin.list(f"/eval-runs/{eval_run['id']}/trials")
    assert MARK in str(acme.admin.list(f"/runs/{trial['run']}/tool-calls"))
    assert [one["id"] for one in acme.admin.get(f"{run.path}/erase-plan")["remains"]] == [told.id, trial["run"]]

    erase(run)
    assert tables_with(acme, MARK) == set()
    [case] = acme.admin.list("/eval-sets/set/cases")
    assert [one["text"] for one in case["tool_results"][0]["result"]["memories"]] == ["(erased)"]


def test_erasure_leaves_a_memory_in_runs_that_are_held_or_still_going(acme, plays):
    acme.agent(builtins=["memory"], memory_subject="'everyone'")
    run, held, waiting = plays(uses("memory_create", text=MARK)), plays(), plays(calls("ask_user", question="Which?"))
    acme.admin.post(f"{held.path}/hold")
    remains = acme.admin.post(f"{run.path}/erase")["remains"]
    assert [(one["id"], "keeps a memory" in one["reason"]) for one in remains] == [(held.id, True), (waiting.id, True)]
    assert [MARK in str(acme.auditor.list(f"{one.path}/transcript")) for one in (held, waiting)] == [True, True]


def test_erasure_takes_rubric_examples_and_the_events_that_quote_them(acme, plays, erase):
    acme.rubric()
    acme.agent(name="judge")
    acme.agent(evaluator={"agent": "judge", "rubric": "quality"})
    marked_scores = scores(works=9, tidy=9)
    marked_scores["input"]["output"]["scores"][0]["evidence"] = f"Saw {MARK}."
    run, other = plays(finishes(), marked_scores), plays(finishes(), scores(works=9, tidy=9))
    for one, note in [(run, f"Too kind to {MARK}."), (other, "Too kind.")]:
        [evaluation] = acme.auditor.list("/evaluations", run=one.id)
        overruling = {"criterion": "works", "score": 7, "note": note, "keep_as_example": True}
        post_once(acme.reviewer, f"/evaluations/{evaluation['id']}/overrule", **overruling)
    rubric = acme.admin.get("/rubrics/quality")
    reworded = [rubric["examples"][0] | {"why": "Reworded."}]
    post_once(acme.admin, "/rubrics", name="copy", criteria=rubric["criteria"], examples=reworded)
    acme.admin.delete("/rubrics/copy")
    before = export_of(acme)

    erase(run)
    assert tables_with(acme, MARK) == set()
    assert [example["why"] for example in acme.admin.get("/rubrics/quality")["examples"]] == ["Too kind."]
    log = export_of(acme)
    assert (verify(as_file(log))[0], log[len(before) - 2]["hash"]) == (0, before[-2]["hash"])
    proof = next(line["erasure"] for line in log if "with_run" in line.get("erasure", ()))
    forged = [log[0] | {"salt": None, "data": None, "erasure": proof}, *log[1:]]
    assert verify(as_file(forged))[1].startswith("Not verified. Changed")


def test_erasure_takes_a_schedules_edits_and_lists_what_it_leaves(acme, service, plays, worker):
    acme.admin.post("/agents", name="other", instructions="Help.")
    acme.agent(acme.tool(service.url, "look", cache_seconds=600), builtins=["files", "platform"])
    workspace = acme.workspace("shared", {"agent": "support"})
    run = plays(
        uses("files_write", path="shared/report.md", content="Report"),
        calls("look"),
        (
            uses("schedules_create", name=MARK, cron="0 9 1 1 *", agent="support", input=MARK),
            uses("agents_pause", id="other"),
        ),
    )
    for approval in acme.reviewer.inbox():
        acme.reviewer.approves(approval)
    worker.drain()
    [schedule], cached = acme.admin.list("/schedules"), plays(calls("look"))
    acme.integrator.patch(f"/schedules/{schedule['id']}", input=f"More {MARK}")

    plan, erased = acme.admin.get(f"{run.path}/erase-plan"), acme.admin.post(f"{run.path}/erase")
    assert (plan.items() <= erased.items(), plan["erases"]["schedules"]) == (True, [schedule["id"]])
    assert [(one["kind"], one["id"], one["path"]) for one in erased["remains"]] == [
        ("file", workspace["id"], "report.md"),
        ("configuration", acme.admin.get("/agents/other")["id"], None),
        ("run", cached.id, None),
    ]
    assert (tables_with(acme, MARK), verify(as_file(export_of(acme)))[0]) == (set(), 0)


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
        exported = {rows.model.__name__ for rows, _ in list_tenant_contents(SYSTEM).values()}
    shown_elsewhere = {"Decision", "EventContent", "ChainLink", "Checkpoint", "Erasure", "Segment"}
    shown_elsewhere |= {"LoopState", "UndoState"}  # As fields of their run.
    bookkeeping = {
        "CheckedServer",
        "RecoveryMarker",
        "SignInCount",
        "IdempotencyRecord",
        "Unsealed",
        "Unindexed",
        "Term",
        "SlackMessage",
        "Invite",
        "Authenticator",
        "CapReservation",
        "CapSubtotal",
        "Budget",
        "McpSession",
        "Passage",
        "Recall",
        "RevokedGrant",
    }
    shown_elsewhere |= {"Following"}  # At /tenant/template.
    operators = {"OperatorProvider", "KeptSpend", "Template", "TemplateVersion", "TemplateRollout", "TemplateUpgrade"}
    assert {model.__name__ for model in MODELS} == exported | shown_elsewhere | bookkeeping | operators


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
