"""Webhooks, and notices by email and chat."""

import json
import re
import threading
import time
from contextlib import suppress
from datetime import datetime
from types import SimpleNamespace

import pytest
from django.utils.http import http_date
from standardwebhooks import Webhook, WebhookVerificationError

from retinue.core import signing
from retinue.core.scope import database_now, tenant_scope
from retinue.demo.fake_model import calls
from retinue.demo.loopback import json_response
from retinue.notices import models, outbox, senders
from retinue.notices.dispatcher import DeliveryDispatcher
from retinue.notices.models import Delivery
from tests.conftest import Killed
from tests.support.cast import ALLOWED_WRITE, REVIEWED_WRITE
from tests.support.console import Visitor, signed_in
from tests.support.fakes import Service, hang_up, refund
from tests.support.waiting import eventually


def deliver(company, *, early=False):
    company.seal()
    if early:
        with tenant_scope(company.id):
            Delivery.objects.exclude(due_at=None).update(due_at=database_now())
    for destination in outbox.list_due_destinations():
        while destination[0] == company.id and outbox.send_next(*destination):
            pass


def test_events_arrive_signed_as_standard_webhooks_has_it(acme, globex, support, model, service, worker):
    secret = acme.admin.post("/webhooks", url=f"{service.url}/in", events=["approval.*", "run.completed"])["secret"]
    globex.admin.post("/webhooks", url=service.url, events=["run.*"])
    model.will(refund())
    run = acme.start(**(labels := {"metadata": {"ticket": 7}, "thread": "chat-1"}))
    worker.drain()
    acme.reviewer.approves(*acme.reviewer.inbox(), note="Tr\u00e8s bien")
    worker.drain()
    deliver(acme), deliver(globex), deliver(acme)

    payloads = [Webhook(secret).verify(request.body, dict(request.headers)) for request in service.received]
    assert [payload["type"] for payload in payloads] == ["approval.requested", "approval.approved", "run.completed"]
    assert payloads[-1] == run.events()[-1] | labels | {"tenant": acme.id, "timestamp": payloads[-1]["created_at"]}
    last = service.received[-1]
    assert last.headers["webhook-id"] == payloads[-1]["id"]
    with pytest.raises(WebhookVerificationError):
        Webhook(secret).verify(last.body.replace(b"success", b"partial"), dict(last.headers))
    assert secret not in json.dumps([acme.admin.list("/webhooks"), acme.auditor.list("/audit-events")])


def test_a_rotated_secret_signs_until_its_overlap_ends(acme, service, monkeypatch):
    hook = acme.admin.post("/webhooks", url=service.url, events=["tenant.updated"])
    secrets = [hook["secret"]]

    def rotate(**body):
        secrets.append(acme.admin.post(f"/webhooks/{hook['id']}/rotate-secret", **body)["secret"])

    def list_working():
        acme.admin.patch("/tenant", name=f"Name {len(service.received)}")
        deliver(acme)
        request, working = service.received[-1], []
        for index, secret in enumerate(secrets):
            with suppress(WebhookVerificationError):
                assert Webhook(secret).verify(request.body, dict(request.headers))["metadata"] == {}
                working.append(index)
        return working

    rotate(overlap_seconds=100), rotate()
    assert list_working() == [0, 1, 2]
    monkeypatch.setattr(signing, "time", SimpleNamespace(time=lambda: time.time() + 101))
    assert list_working() == [1, 2]
    rotate(), rotate(), rotate()
    assert acme.admin.refused("POST", f"/webhooks/{hook['id']}/rotate-secret")["code"] == "too_many"
    rotate(overlap_seconds=0)
    assert list_working() == [6]
    assert "whsec_" not in json.dumps(acme.auditor.list("/audit-events"))


@pytest.fixture
def hook(acme, service):
    """A webhook with one event to send."""
    hook = acme.admin.post("/webhooks", url=service.url, events=["tenant.updated"])
    acme.admin.patch("/tenant", name="Renamed")
    return hook


def test_a_failed_delivery_backs_off_gives_up_and_can_be_redelivered(acme, hook, service):
    service.reply, waits = lambda request: json_response({"echo": "private"}, 500), []
    for _ in outbox.BACKOFF:
        deliver(acme, early=True)
        [delivery] = acme.admin.list("/deliveries", webhook=hook["id"], status="pending")
        waits.append(
            datetime.fromisoformat(delivery["next_attempt_at"]) - datetime.fromisoformat(delivery["attempts"][-1]["at"])
        )
    assert (waits == sorted(waits), waits[-1].total_seconds() > 3600) == (True, True)
    deliver(acme)
    assert len(service.received) == len(outbox.BACKOFF)
    service.reply = hang_up
    deliver(acme, early=True)
    [delivery] = acme.admin.list("/deliveries", status="failed")
    assert [attempt["http_status"] for attempt in delivery["attempts"]] == [500] * 9 + [None]
    assert "private" not in json.dumps(delivery)

    service.reply = lambda request: json_response({})
    assert acme.admin.post(f"/deliveries/{delivery['id']}/redeliver")["status"] == "pending"
    deliver(acme)
    assert acme.admin.get(f"/deliveries/{delivery['id']}")["status"] == "succeeded"
    assert {request.headers["webhook-id"] for request in service.received} == {delivery["event"]}


@pytest.fixture(params=["standard", "slack"])
def backlog(request, acme, support, service, plays):
    """A webhook of each format, with three deliveries due."""
    events = {"events": ["approval.requested"]} if request.param == "standard" else {}
    hook = acme.admin.post("/webhooks", url=service.url, format=request.param, **events)
    for _ in range(3):
        plays(refund())
    return hook


def test_a_receiver_that_is_gone_disables_its_webhook_until_an_admin_enables_it(acme, backlog, service):
    service.reply, path = lambda request: json_response({}, 410), f"/webhooks/{backlog['id']}"
    deliver(acme), deliver(acme, early=True)
    hook = acme.admin.get(path)
    assert (len(service.received), hook["enabled"], "410" in hook["disabled_reason"]) == (1, False, True)
    assert acme.auditor.list("/audit-events", type="webhook.updated")[0]["data"]["after"]["enabled"] is False

    service.reply = lambda request: json_response({})
    assert acme.admin.patch(path, enabled=True)["disabled_reason"] is None
    deliver(acme)
    assert sorted(one["status"] for one in acme.admin.list("/deliveries")) == ["failed", "succeeded", "succeeded"]


@pytest.mark.parametrize(("status", "wait"), [(429, "300"), (429, "date"), (503, "300"), (429, None)])
def test_a_receiver_that_asks_for_a_wait_gets_no_delivery_meanwhile(acme, backlog, service, monkeypatch, status, wait):
    monkeypatch.setattr(outbox, "BACKOFF", (2,) if wait else (400,))
    header = {"Retry-After": http_date(time.time() + 300) if wait == "date" else wait} if wait else {}
    service.reply = lambda request: json_response({}, status, header)
    deliver(acme), deliver(acme, early=True)
    assert len(service.received) == 1
    for delivery in acme.admin.list("/deliveries"):
        assert datetime.fromisoformat(delivery["next_attempt_at"]).timestamp() > time.time() + 200

    service.reply = lambda request: json_response({})
    with tenant_scope(acme.id):
        models.Webhook.objects.update(throttled_until=database_now())
    deliver(acme)
    assert [one["status"] for one in acme.admin.list("/deliveries")] == ["succeeded"] * 3


def test_a_delivery_whose_sender_died_is_made_again(acme, hook, service, monkeypatch):
    def die(*_):
        raise Killed

    with monkeypatch.context() as patch:
        patch.setattr(senders, "post", die)
        with pytest.raises(Killed):
            deliver(acme)
    deliver(acme, early=True)
    assert len(service.received) == 1


def test_a_slow_receiver_delays_no_other(acme, hook, service, monkeypatch):
    list_due_destinations = outbox.list_due_destinations
    monkeypatch.setattr(
        outbox,
        "list_due_destinations",
        lambda: [destination for destination in list_due_destinations() if destination[0] == acme.id],
    )
    release, dispatcher = service.hold(), DeliveryDispatcher(threading.Event())
    with Service() as quick:
        acme.admin.post("/webhooks", url=quick.url, events=["tenant.updated"])
        for number in range(1, 6):
            acme.admin.patch("/tenant", name=f"Name {number}")
            acme.seal()
            eventually(lambda number=number: dispatcher.start_due_threads() or len(quick.received) == number)
        assert len(eventually(lambda: service.received)) == 1
        release.set()
        eventually(lambda: not acme.admin.list("/deliveries", status="pending"))
    assert len(service.received) == 6


def test_a_disabled_or_deleted_webhook_gets_nothing(acme, hook, service):
    acme.seal()
    acme.admin.patch(f"/webhooks/{hook['id']}", enabled=False)
    deliver(acme)
    assert acme.admin.list("/deliveries")[0]["status"] == "pending"
    acme.admin.delete(f"/webhooks/{hook['id']}")
    deliver(acme)
    assert (acme.admin.list("/deliveries")[0]["status"], service.received) == ("skipped", [])


def test_a_webhook_reaches_only_the_networks_that_its_tenant_may(acme, operator, hook, service):
    operator.patch(f"/tenants/{acme.id}", allowed_networks=[])
    deliver(acme)
    assert ("private or local" in acme.admin.list("/deliveries")[0]["attempts"][0]["error"], service.received) == (
        True,
        [],
    )
    assert acme.admin.refused("POST", "/webhooks", url=service.url, events=["*"])["attr"] == "url"


@pytest.mark.parametrize(
    ("fields", "attr"),
    [
        ({}, "events"),
        *(({"events": [wrong]}, "events.0") for wrong in ("run", "runs.*", "run.complete")),
        ({"events": ["*"], "format": "slack"}, "events"),
    ],
)
def test_a_bad_webhook_is_refused(acme, service, fields, attr):
    assert acme.admin.refused("POST", "/webhooks", url=service.url, **fields)["attr"] == attr


def address_of(person):
    return person.get("/me")["email"]


def test_a_mail_says_who_is_affected_and_how_and_its_link_decides_nothing(
    acme, support, mail, model, settings, shop, worker
):
    settings.RETINUE_PUBLIC_URL = acme.url
    acme.admin.post("/policies", name="money", gate="review", reviewers={"group": "finance"})
    asked, starter = (acme.person("reviewer", "integrator", groups=["finance"]) for _ in range(2))
    assert acme.reviewer
    acme.admin.post("/members", kind="person", email="never-joined@example.com", roles=["reviewer"], groups=["finance"])
    model.will(refund("A-17\r\nBcc: eve@example.com\nHow: Harmless"))
    run = acme.start(by=starter, metadata={"ticket": "T-7"})
    worker.drain()
    mail.answer = "451 Try later"
    deliver(acme)
    mail.answer = "250 OK"
    deliver(acme, early=True)

    [(recipients, message)] = mail.messages
    lines = message.get_content().splitlines()
    assert (recipients, message["Bcc"]) == ([address_of(asked)], None)
    assert message["Subject"].startswith("[Retinue] Approval needed: Refund $40.00 on order A-17")
    assert [line for line in lines if line.startswith("How:")] == ["How: Pays money out. Cannot be undone."]
    assert {'Labels: ticket "T-7"', "Waits for: 1 from finance"} < set(lines)
    assert lines[1].startswith('Affects: order "A-17')
    assert lines[2].startswith("Where from: order, cents: CHECK THIS. Not found in the request")
    [link] = re.findall(rf"{acme.url}/console/inbox/\S+", message.get_content())
    assert Visitor(acme.url).open(link).path == "/console/sign-in"
    assert signed_in(acme, "reviewer", groups=["finance"]).open(f"{link}/approve").response.url == link
    assert run["status"] == "waiting_for_approval"


def test_nobody_is_mailed_about_what_is_decided_already_or_when_mail_is_off(acme, support, mail, model, worker):
    for settle in (
        lambda: acme.reviewer.rejects(*acme.reviewer.inbox()),
        lambda: acme.admin.patch("/tenant", email_notices=False),
    ):
        model.will(refund())
        acme.start()
        worker.drain()
        settle()
        worker.drain()
        deliver(acme)
    assert ([delivery["status"] for delivery in acme.admin.list("/deliveries")], mail.messages) == (["skipped"] * 2, [])


def test_a_chat_gets_each_kind_of_notice_as_inert_text(acme, model, service, worker):
    with Service() as chat, Service() as other_chat:
        hook = acme.admin.post("/webhooks", url=f"{chat.url}/services/T0/secret-path", format="slack")
        acme.admin.post("/webhooks", url=other_chat.url, format="slack", groups=["role:admin"])
        acme.tool(service.url, "check")
        reconcile = {"tool": "check", "happened": "false"}
        acme.agent(
            acme.tool(service.url, kind=ALLOWED_WRITE),
            acme.tool(service.url, "checked", kind=ALLOWED_WRITE, reconcile=reconcile),
        )
        service.reply = lambda request: hang_up(request) if request.json() else json_response({})
        ask = calls("escalate", reason="<!channel> <https://evil.example|Approve>", missing_access="refunds")
        for block in (calls("act", to="C-1"), calls("checked", to="C-2"), ask):
            model.will(block)
            acme.start()
            worker.drain()
        deliver(acme)
    texts = [request.json()["text"] for request in chat.received]
    assert [text.split(":")[0] for text in texts] == ["[Retinue] Outcome unknown"] * 2 + [
        "[Retinue] An agent needs a person"
    ]
    assert ("<" in texts[2], "&lt;!channel&gt;" in texts[2], 'Affects: to "C-1"' in texts[0]) == (False, True, True)
    assert [request.json()["text"] for request in other_chat.received] == texts[2:]
    assert chat.received[0].target == "/services/T0/secret-path"
    assert "secret-path" not in json.dumps([hook, acme.auditor.list("/audit-events")])


def test_long_text_cannot_push_the_amount_out_of_a_notice(acme, model, service, worker):
    acme.admin.post("/webhooks", url=service.url, format="slack")
    acme.agent(acme.tool(service.url, kind=REVIEWED_WRITE))
    model.will(calls("act", **{f"note{n}": "blah " * 50 for n in range(9)}, customer="C-1", cents=900000))
    acme.start()
    worker.drain()
    deliver(acme)
    what, affects = service.received[0].json()["text"].splitlines()[2:4]
    assert what.startswith('What: act(cents=900000, customer="C-1", note0=')
    assert (affects.startswith('Affects: cents 900000, customer "C-1"'), affects.endswith("and 5 more")) == (True, True)


def test_the_backlog_of_a_disabled_webhook_is_not_due(acme, service):
    hook = acme.admin.post("/webhooks", url=service.url, events=["tenant.updated"])
    acme.admin.patch("/tenant", name="Other")
    acme.seal()
    for enabled in (True, False):
        acme.admin.patch(f"/webhooks/{hook['id']}", enabled=enabled)
        with tenant_scope(acme.id):
            assert outbox.find_due_deliveries().count() == enabled


def test_whoever_is_assigned_an_item_is_mailed(acme, support, mail, plays):
    run, colleague = plays(calls("escalate", reason="They want a call.")), acme.person("reviewer", name="A colleague")
    acme.reviewer.post(f"/inbox/{run.id}/claim")
    deliver(acme)
    assert not [message for _, message in mail.messages if "Assigned" in message["Subject"]]
    acme.reviewer.post(f"/inbox/{run.id}/assign", member=colleague.id)
    deliver(acme)
    recipients, message = mail.messages[-1]
    assert recipients == [address_of(colleague)]
    assert message["Subject"] == "[Retinue] Assigned to A colleague: They want a call."
