"""A run waits for its user, and then acts in that user's account and in no other."""

import json

import httpx2
import pytest

from retinue.connections.models import Connection
from retinue.core.scope import database_now, tenant_scope
from retinue.demo.fake_model import calls, says
from retinue.run_api.schedules import fire_due_schedules
from retinue.runs.models import Schedule, ToolCall
from retinue.server.key_rotation import reencrypt_all
from tests.support.cast import ALLOWED_WRITE, REVIEWED_WRITE, Caller, RunHandle
from tests.support.fakes import finishes, uses
from tests.support.oauth import EndUser, link_of


def test_a_run_waits_for_its_user_and_no_record_holds_a_token_or_the_link(
    acme, provider, own_tool, plays, goes_on, model
):
    acme.agent(own_tool(kind=ALLOWED_WRITE))
    run = plays(calls("act"), user="u-<1>")
    goes_on()
    [waiting], [call], link = run["waiting_on"], run.calls(), link_of(run)
    assert (run["status"], waiting["kind"], waiting["app_name"]) == ("waiting_for_connection", "connection", "Mail")
    assert (call["status"], call["awaits_connection"], call["connect_url"]) == ("pending", waiting["id"], link)
    assert link_of(acme.integrator.list("/runs", user="u-<1>")[0]) == link
    for reader in (acme.reviewer, acme.auditor):
        assert "token=" not in json.dumps([reader.get(run.path), reader.list("/runs"), reader.list("/tool-calls")])
    assert acme.auditor.get(f"/connections/{waiting['id']}")["url"] is None
    records = [acme.founder.send("GET", "/tenant/export").text]

    ada = EndUser("ada")
    assert "is connected" in ada.connects(link).text
    assert all(words in ada.page for words in ("Acme", "Mail", "u-&lt;1&gt;"))
    goes_on()

    assert (run["status"], provider.acted_as) == ("completed", ["ada"])
    assert run.calls()[0]["result"] == {"account": "ada", "echo": "Bearer [redacted]"}
    assert run.events("tool_call.waiting_for_connection")[0]["data"]["connection"] == waiting["id"]
    records += [acme.founder.send("GET", "/tenant/export").text, json.dumps(model.requests)]
    assert '"kind":"connection"' in records[1]
    assert not [secret for secret in (*provider.issued, link[-64:]) if secret in str(records)]


def test_the_customers_stream_has_the_link(acme, own_tool, plays):
    acme.agent(own_tool())
    run = plays(calls("act"), user="ada")
    url = acme.integrator.post(f"{run.path}/stream-token")["url"]
    with httpx2.stream("GET", url, trust_env=False) as response:
        line = next(line for line in response.iter_lines() if line.startswith("data:") and "connections" in line)
    assert json.loads(line[5:])["data"]["connections"] == [{"app_name": "Mail", "url": link_of(run)}]


def test_an_agent_that_reads_a_waiting_child_run_gets_no_link(acme, own_tool, model, worker, provider, goes_on):
    tool = own_tool()
    acme.agent(tool, builtins=["platform"]), acme.agent(tool, name="helper")
    model.will(uses("runs_create", agent="helper", input="Look."))
    model.will(finishes())
    model.will(calls("act"))
    acme.start(user="ada")
    worker.drain()
    [child] = acme.admin.list("/runs", agent="helper")
    assert (child["user"], child["status"]) == ("ada", "waiting_for_connection")
    acme.agent(name="watcher", builtins=["platform"], oversees=["helper"])
    model.will(uses("runs_get", id=child["id"]), uses("runs_list"), uses("tool_calls_list"))
    acme.start(agent="watcher")
    worker.drain()
    assert ("waiting_for_connection" in model.told(), "token=" in model.told()) == (True, False)


def test_the_gate_is_asked_again_after_the_wait(acme, provider, own_tool, plays, goes_on):
    acme.agent(own_tool(kind=ALLOWED_WRITE))
    run = plays(calls("act"), user="ada")
    acme.admin.post("/policies", name="no", gate="deny", tool="act")
    EndUser("ada").connects(link_of(run))
    goes_on()
    assert (run.call_statuses(), provider.acted_as) == (["denied"], [])


@pytest.mark.parametrize(
    ("ending", "status", "words"),
    [("declines", "failed", "declined"), ("expires", "failed", "in time"), ("is cancelled", "cancelled", "run ended")],
)
def test_a_wait_that_ends_sends_nothing(acme, provider, own_tool, plays, goes_on, ending, status, words):
    acme.agent(own_tool(kind=ALLOWED_WRITE))
    run = plays(calls("act"), user="ada")
    link = link_of(run)
    if ending == "declines":
        assert "You declined" in EndUser(None).connects(link).text
    elif ending == "expires":
        with tenant_scope(acme.id):
            ToolCall.objects.update(connect_by=database_now())
    else:
        acme.integrator.post(f"{run.path}/cancel")
    goes_on()
    EndUser("ada").connects(link)
    goes_on()
    [call] = run.calls()
    assert (call["status"], words in call["note"], call["awaits_connection"]) == (status, True, None)
    assert (bool(run["ended_at"]), provider.acted_as) == (True, [])


def test_a_run_with_no_user_borrows_nobodys_account(acme, provider, own_tool, connected, plays, model):
    acme.agent(own_tool()), connected("ada")
    run = plays(calls("act"))
    assert (run.call_statuses(), provider.acted_as) == (["failed"], [])
    assert "no `user` was given" in model.told()


def test_a_preview_waits_too_and_an_undo_uses_the_same_account(acme, provider, own_tool, plays, goes_on, worker):
    look, back = own_tool("look"), own_tool("back", ALLOWED_WRITE)
    links = {"preview": {"tool": "look", "arguments": {}}, "undo": {"tool": "back", "arguments": {}}}
    acme.agent(own_tool(kind=ALLOWED_WRITE | {"risk": "high"}, **links), look, back)
    run = plays(calls("act"), user="ada")
    assert acme.reviewer.inbox() == []
    EndUser("ada").connects(run.calls()[0]["connect_url"])
    goes_on()
    [approval] = acme.reviewer.inbox()
    assert approval["preview"] == {"account": "ada", "echo": "Bearer [redacted]"}
    acme.reviewer.approves(approval)
    worker.drain()
    undo = RunHandle(acme.founder, acme.integrator.post(f"{run.path}/undo")["id"])
    worker.drain()
    assert (run.call_statuses(), undo.call_statuses(), set(provider.acted_as)) == (
        ["succeeded"],
        ["succeeded"],
        {"ada"},
    )


def test_an_approval_outlasts_the_wait(acme, provider, own_tool, plays, goes_on, worker):
    acme.agent(own_tool(kind=REVIEWED_WRITE))
    run = plays(calls("act"), user="ada")
    acme.reviewer.approves(acme.reviewer.inbox()[0])
    worker.drain()
    EndUser("ada").connects(link_of(run))
    goes_on()
    assert (run.call_statuses(), provider.acted_as) == (["succeeded"], ["ada"])


def test_a_cached_result_serves_only_its_own_user_and_account(acme, provider, own_tool, connected, plays):
    acme.agent(own_tool(cache_seconds=600))
    ada, _ = connected("ada"), connected("bob")
    made = [plays(calls("act"), user=user).calls()[0] for user in ("ada", "bob", "ada")]
    assert [(call["result"]["account"], len(call["repeats"])) for call in made] == [("ada", 0), ("bob", 0), ("ada", 1)]
    assert provider.acted_as == ["ada", "bob"]
    acme.integrator.patch(f"/connections/{ada['id']}", **provider.issue("ada at work"))
    assert plays(calls("act"), user="ada").calls()[0]["result"]["account"] == "ada at work"
    acme.integrator.delete(f"/connections/{ada['id']}")
    assert plays(calls("act"), user="ada")["status"] == "waiting_for_connection"


def test_a_thread_a_fork_and_a_schedule_keep_to_one_user(acme, plays, worker):
    acme.agent()
    first = plays(user="ada", thread="chat")
    assert plays(thread="chat")["user"] == acme.integrator.post(f"{first.path}/fork", step=0)["user"] == "ada"
    refusal = acme.integrator.refused("POST", "/runs", agent="support", input="Hi", thread="chat", user="bob")
    assert refusal["code"] == "other_conversation"
    schedule = acme.integrator.post("/schedules", name="s", cron="0 0 1 1 *", agent="support", input="Hi", user="bob")
    with tenant_scope(acme.id):
        Schedule.objects.update(next_at=database_now())
    fire_due_schedules()
    assert [run["user"] for run in acme.admin.list("/runs", schedule=schedule["id"])] == ["bob"]


def test_tokens_are_encrypted_again_with_a_new_key(acme, provider, own_tool, connected, plays):
    acme.agent(own_tool()), connected("ada")
    with tenant_scope(acme.id):
        before = Connection.objects.get().ciphertext
    reencrypt_all()
    with tenant_scope(acme.id):
        assert Connection.objects.get().ciphertext != before
    assert not [token for token in provider.issued if token in before]
    assert plays(calls("act"), user="ada").call_statuses() == ["succeeded"]


def test_a_customer_who_writes_meanwhile_is_answered_and_can_interrupt(acme, own_tool, plays, model, worker):
    acme.agent(own_tool())
    run = plays(calls("act"), user="ada", thread="chat")
    model.will(says("Please use the link."))
    acme.start("Why?", thread="chat")
    worker.drain()
    assert "connect their own account" in model.last_words()
    assert [event["data"]["text"] for event in run.events("conversation.answered")] == ["Please use the link."]
    assert run["status"] == "waiting_for_connection"
    acme.start("Never mind.", thread="chat", interrupt=True)
    worker.drain()
    assert (run["status"], run.call_statuses()) == ("completed", ["superseded"])


def test_an_event_does_not_take_the_user_of_the_thread_that_it_names(acme, plays):
    acme.agent(), plays(user="ada", thread="chat")
    acme.admin.post("/credentials", name="sender", value="the-senders-secret")
    fields = {"verify": {"kind": "token", "credential": "sender"}, "input": "event.text", "thread": "event.thread"}
    trigger = acme.founder.post("/triggers", name="t", agent="support", **fields)
    Caller(acme.url, "the-senders-secret").send(
        "POST", trigger["url"].partition("/v1")[2], {"text": "Hi", "thread": "chat"}
    )
    assert (acme.admin.list("/trigger-events")[0]["status"], len(acme.admin.list("/runs"))) == ("failed", 1)


def test_an_unknown_outcome_is_checked_in_the_same_account_and_stays_unknown_without_it(
    acme, provider, own_tool, connected, plays
):
    look, check = own_tool("look"), {"tool": "look", "arguments": {}, "happened": "result.account == 'ada'"}
    acme.agent(look, own_tool(kind=ALLOWED_WRITE, reconcile=check))
    connected("ada"), connected("bob")
    answer = provider.answer

    def lose_the_reply_to_a_write(request):
        if request.body != b'{"pay":1}':
            return answer(request)
        if provider.find_account(request.headers) == "bob":
            provider.revoke("bob")
        raise ConnectionError

    provider.answer = lose_the_reply_to_a_write
    runs = [plays(calls("act", pay=1), user=user) for user in ("ada", "bob")]
    assert [run.call_statuses() for run in runs] == [["succeeded"], ["outcome_unknown"]]
    assert runs[1].state() == ("needs_human", "outcome_unknown")
