"""A signed event starts a run or joins a thread, once."""

import hmac
import json
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

import pytest
from django.db.models import F
from standardwebhooks import Webhook

from retinue.core.scope import tenant_scope
from retinue.triggers.events import delete_old_events
from retinue.triggers.models import TriggerEvent
from tests.support.cast import Caller, RunHandle
from tests.support.console import signed_in
from tests.support.fakes import refund

SECRET = "whsec_c2hhcmVkIHdpdGggdGhlIHNlbmRlcg=="
TICKET = {"id": "evt_1", "event_id": "Ev1", "action": "opened", "ticket": {"number": 7, "text": "Où est ma théière ?"}}


def sign(kind, body, secret=SECRET, age=0):
    now = int(time.time()) - age

    def digest(prefix):
        return hmac.new(secret.encode(), prefix.encode() + body, "sha256").hexdigest()

    if kind == "standard":
        signature = Webhook(secret).sign("msg_1", datetime.fromtimestamp(now, UTC), body.decode())
        return {"webhook-id": "msg_1", "webhook-timestamp": str(now), "webhook-signature": f"v1,b2xk {signature}"}
    return {
        "github": {"X-Hub-Signature-256": f"sha256={digest('')}", "X-GitHub-Delivery": str(time.time_ns())},
        "stripe": {"Stripe-Signature": f"t={now},v1=00,v1={digest(f'{now}.')},v0=00"},
        "slack": {"X-Slack-Request-Timestamp": str(now), "X-Slack-Signature": f"v0={digest(f'v0:{now}:')}"},
        "token": {"Authorization": f"Bearer {secret}"},
    }[kind]


class Sender:
    def __init__(self, company, kind="github", **fields):
        self.company, self.kind = company, kind
        company.admin.post("/credentials", name="sender", value=SECRET)
        verify = {"kind": kind, "credential": "sender", **fields.pop("verify", {})}
        fields = {"name": "tickets", "agent": "support", "verify": verify, "input": "event.ticket.text", **fields}
        self.trigger = company.integrator.post("/triggers", **fields)

    def send(self, event=TICKET, headers=None, **signing):
        body = event if isinstance(event, bytes) else json.dumps(event, ensure_ascii=False).encode()
        headers = sign(self.kind, body, **signing) | (headers or {})
        return Caller(self.company.url).send(
            "POST", self.trigger["url"].partition("/v1")[2], content=body, headers=headers
        )

    def posts(self, *arguments, **options):
        response = self.send(*arguments, **options)
        assert response.status_code == 200, response.text
        return response.json()


@pytest.mark.parametrize("kind", ["standard", "github", "stripe", "slack", "token"])
def test_a_signed_event_starts_one_run_and_a_forged_one_leaves_no_trace(acme, support, kind):
    sender = Sender(acme, kind, context="{'ticket': event.ticket.number}", metadata="{'action': event.action}")
    genuine = sign(kind, json.dumps(TICKET).encode())
    forged = [
        sender.send(secret="whsec_YW5vdGhlciBzZWNyZXQ="),
        sender.send(b"{not JSON", secret="whsec_YW5vdGhlciBzZWNyZXQ="),
        sender.send(headers=dict.fromkeys(genuine, "")),
        sender.send(headers=dict.fromkeys(genuine, "t=é,v1,é".encode())),
        *([sender.send(TICKET | {"more": 1}, genuine)] if kind != "token" else []),
        *(sender.send(age=age) for age in (400, -400) if kind not in ("github", "token")),
    ]
    assert {(one.status_code, one.json()["errors"][0]["code"]) for one in forged} == {(401, "bad_signature")}
    assert acme.admin.list("/trigger-events") == acme.admin.list("/runs") == []

    with ThreadPoolExecutor(6) as threads:
        receipts = list(threads.map(lambda age: sender.posts(age=age), range(6)))
    [run], [event] = acme.admin.list("/runs", trigger=sender.trigger["id"]), acme.admin.list("/trigger-events")
    assert {(one["id"], one["run"], one["status"]) for one in receipts} == {(event["id"], run["id"], "started")}
    assert (run["input"], run["context"], run["metadata"]) == (
        "Où est ma théière ?",
        {"ticket": 7},
        {"action": "opened"},
    )
    assert (event["deliveries"], acme.admin.get(f"/trigger-events/{event['id']}")["body"]) == (6, None)
    assert RunHandle(acme.founder, run["id"]).events()[0]["data"]["by_trigger"] == sender.trigger["id"]


@pytest.mark.parametrize(
    ("kind", "fields", "second", "headers", "runs"),
    [
        ("stripe", {}, {"pending_webhooks": 2}, {}, 1),
        ("stripe", {}, {"id": "evt_2"}, {}, 2),
        ("slack", {}, {"event_id": "Ev2"}, {}, 2),
        ("standard", {}, {"attempt": 2}, {}, 1),
        ("github", {}, {"action": "edited"}, {}, 2),
        ("github", {}, {}, {"Idempotency-Key": "unsigned"}, 1),
        ("token", {}, {}, {"Idempotency-Key": "another"}, 2),
        ("token", {"event_id_from": "event.ticket.number"}, {"attempt": 2}, {}, 1),
    ],
)
def test_what_makes_two_deliveries_one_event(acme, support, kind, fields, second, headers, runs):
    sender = Sender(acme, kind, **fields)
    sender.posts(), sender.posts(TICKET | second, headers)
    assert len(acme.admin.list("/runs")) == runs


def test_an_event_joins_its_threads_live_run_and_the_triggers_author_cannot_review(acme, support, model, worker):
    acme.admin.patch(f"/members/{acme.integrator.id}", roles=["integrator", "reviewer"])
    sender = Sender(acme, thread="event.ticket.number")
    model.will(refund())
    first = sender.posts()
    worker.drain()
    comment = {"ticket": {"number": 7, "text": "Any news?"}}
    receipts = [sender.posts(comment), sender.posts(comment)]

    assert {(one["status"], one["run"]) for one in receipts} == {("joined", first["run"])}
    [approval] = acme.reviewer.inbox()
    assert [(one["input"], one["trigger"]) for one in approval["messages"]] == [("Any news?", sender.trigger["id"])]
    assert acme.integrator.refused("POST", f"/approvals/{approval['id']}/approve")["code"] == "self_review"
    assert "An outside event" in signed_in(acme, "reviewer").open("/inbox").text
    acme.reviewer.approves(approval)
    worker.drain()
    later = sender.posts({"ticket": {"number": 7, "text": "Thanks."}})
    assert (later["status"], acme.admin.get(f"/runs/{later['run']}")["follows"]) == ("started", first["run"])


@pytest.mark.parametrize(
    ("fields", "event", "status", "reason"),
    [
        ({"when": "event.action == 'closed'"}, TICKET, "ignored", "`when` is not true: event.action == 'closed'"),
        ({"when": "event.issue.open"}, TICKET, "ignored", "issue"),
        ({"when": "event_type == 'issues'"}, TICKET, "ignored", "is not true"),
        ({"enabled": False}, TICKET, "ignored", "disabled"),
        ({"input": "event.ticket.title"}, TICKET, "failed", '"title"'),
        ({}, {"ticket": {"text": None}}, "failed", "`input`: This field may not be null"),
        ({}, {"ticket": {"text": " "}}, "failed", "`input`: This field may not be blank"),
        ({"context": "event.action"}, TICKET, "failed", "`context`: Expected a JSON object"),
        ({"thread": "event.long"}, TICKET | {"long": "x" * 201}, "failed", "`thread`"),
        ({}, b"<ticket id='7'/>", "failed", "neither JSON nor a form"),
        ({}, b'{"ticket": "a=b', "failed", "neither JSON nor a form"),
        ({}, b"\xff\x00", "failed", "neither JSON nor a form"),
        ({}, b"", "failed", "neither JSON nor a form"),
    ],
)
def test_an_event_that_starts_nothing_is_listed_with_the_reason(acme, support, fields, event, status, reason):
    Sender(acme, **fields).posts(event)
    [listed] = acme.auditor.list("/trigger-events", trigger="tickets", status=status)
    assert reason in listed["reason"]
    assert acme.admin.list("/runs") == []
    assert len(acme.auditor.list("/audit-events", type="trigger.failed")) == (status == "failed")


def test_a_failed_event_is_kept_so_that_it_can_be_retried_once_the_trigger_is_mended(acme, support):
    sender = Sender(acme, input="event.ticket.title")
    path = f"/trigger-events/{sender.posts()['id']}"
    assert (acme.admin.get(path)["body"], acme.admin.post(f"{path}/retry")["status"]) == (TICKET, "failed")
    acme.integrator.patch("/triggers/tickets", input="event.ticket")
    run_id = acme.admin.post(f"{path}/retry")["run"]
    assert json.loads(acme.admin.get(f"/runs/{run_id}")["input"]) == TICKET["ticket"]
    assert acme.admin.refused("POST", f"{path}/retry")["code"] == "already_started"
    assert (sender.posts()["run"], len(acme.admin.list("/runs"))) == (run_id, 1)


def test_forms_are_read_and_slack_gets_its_challenge(acme, globex, support):
    run = Sender(acme).posts(urlencode({"payload": json.dumps(TICKET)}).encode())["run"]
    assert acme.admin.get(f"/runs/{run}")["input"] == TICKET["ticket"]["text"]
    globex.agent()
    slack = Sender(globex, "slack", input="event.text")
    assert slack.posts({"type": "url_verification", "challenge": "abc"}) == {"challenge": "abc"}
    assert globex.admin.get(f"/runs/{slack.posts(b'command=%2Fask&text=a+b')['run']}")["input"] == "a b"


def test_a_token_can_be_in_a_header_of_the_senders_choice(acme, support):
    sender = Sender(acme, "token", verify={"header": "X-Gitlab-Token"})
    assert sender.send().status_code == 401
    assert sender.posts(headers={"X-Gitlab-Token": SECRET})["status"] == "started"


def test_a_trigger_whose_owner_has_left_keeps_its_events_until_someone_takes_it_over(acme, support):
    sender = Sender(acme)
    acme.admin.delete(f"/members/{acme.integrator.id}")
    assert "owner was removed" in sender.posts()["reason"]
    assert acme.admin.patch("/triggers/tickets")["owner"] == acme.admin.id
    assert sender.posts()["status"] == "started"


def test_old_events_lose_their_bodies_but_still_start_nothing_twice(acme, support):
    sender = Sender(acme)
    started, _ = sender.posts(), sender.posts({"other": "shape"})
    with tenant_scope(acme.id):
        TriggerEvent.objects.update(created_at=F("created_at") - timedelta(days=3))
    delete_old_events()
    assert len(acme.admin.list("/trigger-events")) == 2
    acme.admin.patch("/tenant", retention_days=2)
    delete_old_events()
    assert [one["id"] for one in acme.admin.list("/trigger-events")] == [started["id"]] == [sender.posts()["id"]]


def test_mistakes_are_refused_when_a_trigger_is_saved(acme, support):
    sender = Sender(acme)
    for change, attr in [
        ({"input": "args.text"}, "input"),
        ({"input": "Please help"}, "input"),
        ({"when": "'text'"}, "when"),
        ({"verify": {"header": "X-Token"}}, "verify.header"),
        ({"verify": {"kind": "standard", "credential": "model"}}, "verify.credential"),
    ]:
        assert acme.admin.refused("PATCH", "/triggers/tickets", **change)["attr"] == attr
    assert acme.admin.refused("POST", "/policies", name="p", gate="deny", when="event.x")["attr"] == "when"
    for used in ("/credentials/sender", "/agents/support"):
        assert 'the trigger "tickets"' in acme.admin.refused("DELETE", used)["detail"]
    acme.agent(name="other")
    assert acme.service("integrator", agents=["other"]).list("/triggers") == []
    acme.admin.delete("/triggers/tickets")
    assert sender.send().status_code == 404


def test_a_trigger_is_part_of_the_manifest(acme, support):
    sender = Sender(acme, when="event.action == 'opened'")
    exported = acme.admin.send("GET", "/manifest").text
    assert "credential: sender" in exported
    assert acme.admin.send("POST", "/manifest", content=exported).json()["changes"] == []
    assert acme.admin.get("/triggers/tickets")["owner"] == acme.integrator.id
    without_when = (
        "triggers: [{name: tickets, agent: support, input: event, verify: {kind: github, credential: sender}}]"
    )
    assert [one["key"] for one in acme.admin.send("POST", "/manifest", content=without_when).json()["kept"]] == ["when"]
    assert json.loads(acme.admin.get(f"/runs/{sender.posts()['run']}")["input"]) == TICKET


def test_a_legal_hold_keeps_the_events_that_started_nothing(acme, support):
    Sender(acme).posts({"other": "shape"})
    acme.admin.patch("/tenant", legal_hold=True)
    with tenant_scope(acme.id):
        TriggerEvent.objects.update(created_at=F("created_at") - timedelta(days=30))
    delete_old_events()
    assert acme.admin.refused("DELETE", "/triggers/tickets")["code"] == "legal_hold"
    assert len(acme.admin.list("/trigger-events")) == 1


@pytest.mark.parametrize(("kind", "status"), [("github", "started"), ("stripe", "ignored"), ("slack", "ignored")])
def test_a_header_cannot_change_a_type_that_the_sender_signs(acme, support, kind, status):
    sender = Sender(acme, kind, when="event_type == 'issues'")
    assert sender.posts(TICKET | {"type": "other"}, {"X-GitHub-Event": "issues"})["status"] == status


def test_a_redelivery_is_known_after_the_way_to_identify_events_has_changed(acme, support):
    sender = Sender(acme)
    first = sender.posts()
    for expression in ("event.id", "event.ticket.number", None):
        acme.integrator.patch("/triggers/tickets", event_id_from=expression)
        assert sender.posts()["id"] == first["id"]


def test_an_integrator_cannot_test_guesses_at_a_tools_credential(acme, support):
    acme.admin.post("/credentials", name="bank", value="the-banks-key", origins=["https://bank.example"])
    fields = {"name": "t", "agent": "support", "input": "event", "verify": {"kind": "token", "credential": "bank"}}
    assert acme.integrator.refused("POST", "/triggers", **fields)["attr"] == "verify.credential"


def test_moving_a_trigger_does_not_show_its_events_to_the_keys_of_another_agent(acme, support):
    sender = Sender(acme, input="event.ticket.title")
    acme.agent(name="other")
    old, new = (acme.service("integrator", agents=[name]) for name in ("support", "other"))
    path = f"/trigger-events/{sender.posts()['id']}"
    assert old.get(path)["body"] == TICKET
    acme.admin.patch("/triggers/tickets", agent="other")
    for key in (old, new):
        assert key.list("/trigger-events") == []
        assert key.send("GET", path).status_code == key.send("POST", f"{path}/retry").status_code == 404
    acme.admin.post(f"{path}/retry")
    assert new.get(path)["body"] == TICKET
