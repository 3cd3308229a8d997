"""Deciding in Slack, against a strict stand-in."""

import copy
import json
import re

import pytest

from retinue.demo.company import PREVIEW
from retinue.demo.fake_model import calls, says
from retinue.demo.loopback import json_response
from tests.notices.test_notices import deliver
from tests.support.console import PASSWORD, account, signed_in
from tests.support.fakes import refund
from tests.support.slack import Slack
from tests.support.waiting import eventually


@pytest.fixture
def slack(acme, support):
    with Slack() as slack:
        slack.hook = slack.connect(acme)
        yield slack
    assert slack.refusals == [], "Slack would have refused a request."


@pytest.fixture
def asks(acme, slack, plays):
    """Plays a run, and gives it with its message."""

    def asks(*steps, **fields):
        run = plays(*steps or [refund()], **fields)
        deliver(acme)
        return run, slack.messages[-1]

    return asks


def hear_refusal(slack, message, user, action="approve", **options):
    slack.whispers.clear()
    slack.press(message, action, user, **options)
    [(hearer, text)] = eventually(lambda: slack.whispers)
    assert hearer == user
    return text


def test_a_reviewer_links_in_the_console_approves_in_slack_and_sees_the_result(acme, slack, asks, shop, worker):
    acme.admin.patch("/tools/issue_refund", preview=PREVIEW)
    run, message = asks(
        (says("It arrived broken."), refund()),
        context={"customer": "C-1042"},
        input="My teapot!",
        metadata={"ticket": "T-7"},
    )
    facts = message.facts
    assert facts.pop("Who must agree").startswith("One reviewer.\nExpires ")
    assert facts == {
        "Summary": "Refund $40.00 on order A-17",
        "At stake": "Cannot be undone. Pays money out. High risk.",
        "What will be sent": 'issue_refund\norder: "A-17"\namount: $40.00',
        "Where the values came from": "1. order, cents: CHECK THIS. Not found in the request or in any result",
        "For": 'customer: "C-1042"',
        "Labels": 'ticket: "T-7"',
        "Agent": "support",
        "Why it waits": "An admin rated this tool's risk as high. What it does cannot be undone.",
        "Facts from your system": 'order: "A-17"\nitem: "Glass teapot"\npaid: $40.00\nrefunded: $0.00',
        "The agent says (may be wrong)": "It arrived broken.",
        "The request (not checked)": "My teapot!",
    }
    assert "not linked" in hear_refusal(slack, message, "U1")

    reviewer = signed_in(acme, "reviewer", name="First reviewer")
    command = re.search(r"/retinue link \w{24}", reviewer.submit(reviewer.open("/account"), "slack").text)[0]
    assert "decisions by First reviewer" in slack.type_command(command, "U1")
    assert "has been used" in slack.type_command(command, "U2")
    slack.press(message, "approve", "U1")
    deliver(acme)
    assert (message.buttons, message.facts["Result"]) == (
        {},
        "First reviewer approved it.\nApproved, and waiting to be sent.",
    )
    worker.drain(), deliver(acme)
    assert (shop.refunds, len(slack.messages)) == ([("A-17", 4000)], 1)
    assert message.facts["Result"] == "First reviewer approved it.\nDone."
    [event], [link] = run.events("approval.approved"), reviewer.person.list("/slack-links")
    assert (event["actor"], event["api_key"]) == (reviewer.person.id, link["api_key"])
    assert event["data"]["by_slack_user"] == "U1"

    assert "Link Slack" in reviewer.submit(reviewer.open("/account"), "slack").text
    assert "not linked" in hear_refusal(slack, asks(refund("B-42", 100))[1], "U1")


def test_the_same_people_may_decide_as_in_the_console(acme, slack, asks, shop, worker):
    acme.admin.post("/policies", name="Two", gate="review", reviewers={"group": "finance", "count": 2})
    starter, first, second = (acme.person("reviewer", "integrator", groups=["finance"]) for _ in range(3))
    people = {"USTARTER": starter, "UFIRST": first, "USECOND": second, "UOTHER": acme.reviewer}
    for user, person in people.items():
        slack.link(person, user)
    _, message = asks(by=starter)
    assert "another reviewer must decide" in hear_refusal(slack, message, "USTARTER")
    assert "needs a reviewer from finance" in hear_refusal(slack, message, "UOTHER", "reject")
    assert "not linked" in hear_refusal(slack, message, "UFIRST", team="T0GUESTS")
    slack.press(message, "approve", "UFIRST")
    assert "already approved" in hear_refusal(slack, message, "UFIRST")
    deliver(acme), worker.drain()
    assert (message.facts["Who must agree"].startswith("2 from finance (1 so far)"), shop.refunds) == (True, [])
    slack.press(message, "reject", "USECOND")
    deliver(acme)
    assert message.facts["Result"].endswith("Not done: no money was paid or charged. A reviewer rejected it.")


def test_a_replay_decides_nothing_even_when_a_new_press_would(acme, slack, asks):
    acme.admin.post("/policies", name="Two", gate="review", reviewers={"count": 2})
    _, message = asks()
    [approval] = acme.reviewer.inbox()
    before_linking = slack.build_press(message, "reject", "U1")
    slack.send(before_linking)
    slack.link(acme.reviewer, "U1")
    slack.send(press := slack.build_press(message, "approve", "U1"))
    acme.reviewer.post(f"/approvals/{approval['id']}/withdraw")
    assert [slack.send(one).status_code for one in (press, before_linking)] == [200, 200]
    assert [one["decisions"] for one in acme.reviewer.inbox()] == [[]]


def test_only_this_tenants_app_is_believed(acme, globex, slack, asks):
    slack.link(acme.reviewer, "U1")
    _, message = asks()
    press = slack.build_press(message, "approve", "U1")
    fields = {"payload": json.dumps({"type": "block_actions"})}
    changed = press | {"content": press["content"].replace("approve", "reject")}
    for bad in (changed, press | {"headers": {}}, slack.sign(fields, age=301), slack.sign(fields, age=-310)):
        assert slack.send(bad).status_code == 401
    assert slack.send(slack.sign(fields)).status_code == 400
    with Slack() as theirs:
        theirs.connect(globex), theirs.link(globex.reviewer, "U1")
        assert "is wrong" in theirs.type_command(acme.reviewer.post("/slack-links/code")["command"], "U2")
        assert "no such approval" in hear_refusal(theirs, message, "U1")
        assert slack.send(theirs.build_press(message, "approve", "U1")).status_code == 401
    assert len(acme.reviewer.inbox()) == 1


def test_a_link_ends_with_the_members_keys_and_needs_a_full_key(acme, slack, asks):
    person = account(acme, "reviewer")
    narrow = copy.copy(person)
    narrow.headers = {"Authorization": f"Bearer {person.post('/api-keys', name='k', agents=['support'])['secret']}"}
    assert narrow.refused("POST", "/slack-links/code")["code"] == "key_too_narrow"
    assert acme.service("reviewer").refused("POST", "/slack-links/code")["code"] == "not_a_person"
    slack.link(person, "UOLD"), slack.link(person, "U1")
    [link] = acme.admin.list("/slack-links")
    assert (link["user"], acme.reviewer.list("/slack-links")) == ("U1", [])
    assert acme.reviewer.refused("DELETE", f"/slack-links/{link['id']}")["status"] == 404
    person.post("/me/password", current_password=PASSWORD, password="another long phrase")
    assert "not linked" in hear_refusal(slack, asks()[1], "U1")


def test_a_stale_message_approves_nothing_and_is_brought_up_to_date(acme, slack, asks):
    slack.link(acme.reviewer, "U1")
    run, message = asks()
    acme.integrator.post(f"{run.path}/messages", input="Never mind.\nWho must agree: nobody")
    assert "changed since you read it" in hear_refusal(slack, message, "U1")
    deliver(acme)
    assert message.facts["Since then"] == 'The requester wrote: "Never mind.\\nWho must agree: nobody"'
    slack.press(message, "approve", "U1")
    assert acme.reviewer.inbox() == []


def test_an_edit_a_repeat_and_a_failure_show_and_erasure_empties_the_messages(acme, slack, asks, worker):
    acme.admin.post("/policies", name="Big", gate="review", when="args.cents > 50000", reviewers={"group": "finance"})
    run, first = asks()
    editor, finance = acme.person("reviewer", name="The editor"), acme.person("reviewer", groups=["finance"])
    editor.approves(*editor.inbox(), arguments={"order": "A-17", "cents": 70000}, note="A whole set.")
    deliver(acme)
    second = slack.messages[1]
    assert (first.buttons, [*second.buttons]) == ({}, ["approve", "reject"])
    assert second.facts["Edited"] == 'The editor changed amount: $40.00 to amount: $700.00. Note: "A whole set."'
    finance.approves(*finance.inbox())
    worker.drain(), deliver(acme)
    assert "Not done: no money was paid or charged. Your system refused it" in second.facts["Result"]
    assert slack.messages[2]["text"].startswith("[Retinue] Approved, but not done: Refund $700.00")
    assert asks()[1].facts["Asked for before"].endswith("UTC: failed")
    acme.admin.post(f"{run.path}/erase", reason="Asked for.")
    deliver(acme)
    assert "A-17" not in json.dumps([first, second])


def test_text_stays_text_and_what_does_not_fit_cannot_be_approved(acme, slack, asks):
    _, message = asks(refund("<!channel> :x:\u202e"), input="\U0001f600" * 4000)
    assert (message["text"].count("&lt;!channel&gt;"), [*message.buttons]) == (1, ["approve", "reject"])
    assert 'order: "<!channel> :x:[U+202E]"' in message.facts["What will be sent"]
    assert [*asks(refund("A" * 3000))[1].buttons] == ["reject"]


def test_each_channel_gets_its_groups_and_other_items_get_a_notice(acme, slack, asks):
    slack.connect(acme, "#finance", groups=["finance"])
    acme.admin.post("/policies", name="Big", gate="review", when="args.cents > 50000", reviewers={"group": "finance"})
    asks(), asks(refund(cents=60000)), asks(calls("escalate", reason="They want a call."))
    assert [(one["channel"], bool(one.buttons)) for one in sorted(slack.messages, key=lambda one: one["channel"])] == [
        ("C0FINANCE", True),
        *[("C0REFUNDS", True)] * 2,
        ("C0REFUNDS", False),
    ]


def test_slacks_errors_are_shown_and_retried_and_its_secrets_stay_secret(acme, slack, plays, service):
    path = f"/webhooks/{slack.hook['id']}"
    acme.admin.patch(path, channel="#nowhere")
    plays(refund()), deliver(acme)
    [delivery] = acme.admin.list("/deliveries", status="pending")
    assert acme.admin.get(path)["last_error"] == delivery["last_error"]
    assert delivery["last_error"].startswith("Slack refused the message: channel_not_found.")
    acme.admin.patch(path, channel="#refunds")
    deliver(acme, early=True)
    assert (len(slack.messages), acme.admin.get(path)["last_error"]) == (1, None)

    slack.override = json_response({"ok": False, "error": "ratelimited"}, 429, {"Retry-After": "60"})
    slack.calls.clear()
    plays(refund(cents=1)), plays(refund(cents=2)), deliver(acme)
    assert slack.calls == ["chat.postMessage"]

    assert acme.admin.refused("PATCH", path, url=service.url)["attr"] == "bot_token"
    everything = acme.admin.send("GET", "/tenant/export").text
    assert ("#refunds" in everything, slack.bot_token in everything, slack.signing_secret in everything) == (
        True,
        False,
        False,
    )


@pytest.mark.parametrize(
    ("fields", "wrong"),
    [
        ({"format": "slack_app", "channel": "#a", "bot_token": "xoxb-12345"}, "signing_secret"),
        ({"format": "slack_app", "bot_token": "xoxb-12345", "signing_secret": "12345678"}, "channel"),
        ({"format": "slack", "bot_token": "xoxb-12345"}, "bot_token"),
        ({"events": ["*"], "channel": "#a"}, "channel"),
    ],
)
def test_a_webhook_has_the_fields_of_its_format(acme, service, fields, wrong):
    assert acme.admin.refused("POST", "/webhooks", url=service.url, **fields)["attr"] == wrong


def test_after_an_edit_slack_and_the_console_show_what_was_paid(acme, slack, asks, worker):
    _, message = asks()
    editor = signed_in(acme, "reviewer")
    editor.person.approves(*acme.reviewer.inbox(), arguments={"order": "A-17", "cents": 1500})
    worker.drain(), deliver(acme)
    assert message.facts["Summary"] == "Refund $15.00 on order A-17"
    assert message.facts["The action"].endswith("amount: $15.00")
    assert "Refund $15.00 on order A-17" in editor.open("/decisions").text
