import json

import pytest

from retinue.console.escaping import render_json, render_prose
from retinue.demo.fake_model import calls
from tests.support.cast import REVIEWED_WRITE
from tests.support.console import signed_in
from tests.support.fakes import refund


@pytest.mark.parametrize("change", ["message", "edit", "cancellation"])
def test_a_stale_card_approves_nothing(acme, desk, shop, worker, plays, reviewer, change):
    acme.admin.post("/policies", name="two", gate="review", when="args.cents == 1", reviewers={"count": 2})
    run = plays(refund())
    stale, [approval] = reviewer.open("/inbox"), acme.reviewer.inbox()
    editing = reviewer.open(f"/inbox/{approval['id']}/edit")
    match change:
        case "message":
            acme.integrator.post(f"{run.path}/messages", input="Never mind.")
        case "edit":
            acme.reviewer.approves(approval, arguments={"order": "A-17", "cents": 1})
        case "cancellation":
            acme.integrator.post(f"{run.path}/cancel")
    worker.drain()
    for page in (reviewer.submit(stale, "approve"), reviewer.submit(editing, cents="5")):
        assert "changed since you read it" in page.text or "Nothing was done" in page.text
    worker.drain()
    assert shop.refunds == []
    assert not [
        one for one in acme.auditor.list("/audit-events", actor=reviewer.person.id) if "approval" in one["type"]
    ]


def test_bulk_takes_only_confirms_as_they_were_seen(acme, busy, reviewer):
    page, approvals = reviewer.open("/inbox"), acme.reviewer.inbox()
    acme.integrator.post(f"{busy['bob@example.com'].path}/messages", input="Never mind.")
    selected = [f"{one['id']} {one['revision']}" for one in approvals]
    assert "1 approved. 2 not approved." in reviewer.submit(page, "confirm", selected=selected).text
    assert [one["id"] for one in acme.reviewer.inbox()] == [approvals[0]["id"], approvals[2]["id"]]


@pytest.mark.parametrize(("verb", "words"), [("reply", "input"), ("resume", "note"), ("close", "note")])
def test_a_stale_card_does_not_answer_the_next_question_or_stop(acme, desk, model, worker, plays, owner, verb, words):
    def stops():
        return calls("ask_user", question="Go ahead?") if verb == "reply" else calls("escalate", reason="Go ahead?")

    run = plays(stops())
    stale = owner.open("/inbox")
    owner.submit(stale, "reply" if verb == "reply" else "resume", **{words: "No, do something else."})
    model.will(stops())
    worker.drain()
    assert "no longer waiting on this item" in owner.submit(stale, verb, **{words: "Yes."}).text
    assert run["status"] in ("waiting_for_input", "needs_human")


def test_a_card_says_who_else_must_agree_and_why_its_reader_cannot(acme, desk, plays, owner):
    acme.admin.post(
        "/policies", name="Two", gate="review", reviewers={"group": "finance", "count": 2}, tool="issue_refund"
    )
    plays(refund(), by=owner.person)
    first = signed_in(acme, "reviewer", groups=["finance"], name="First of finance")
    assert "until another reviewer approves too" in first.submit(first.open("/inbox"), "approve").text
    page = owner.open("/inbox")
    for words in ("2 from finance (1 so far)", "First of finance has approved", "another reviewer has to decide"):
        assert words in page.text
    assert not [form for form in page.forms if "approve" in form["action"]]


def test_an_edit_changes_only_what_was_touched(acme, service, worker, plays, reviewer):
    described = {
        "amount": {"type": "integer"},
        "memo": {"type": "string"},
        "urgent": {"type": "boolean"},
        "account": {"type": "string"},
        "to": {"$ref": "#/$defs/payee"},
        "kind": {"enum": ["a b", 1], "type": ["string", "integer"]},
        "optional": {"anyOf": [{"type": "string"}, {"type": "null"}]},
    }
    payee = {"type": "object", "properties": {"name": {"type": "string"}, "a.b": {"type": "number"}}}
    schema = {"type": "object", "properties": described, "additionalProperties": True, "$defs": {"payee": payee}}
    acme.agent()
    acme.tool(service.url, kind=REVIEWED_WRITE, input_schema=schema)
    acme.admin.post("/agents/support/grants", tool="act", bind={"account": "context.account"})
    written = {"amount": 2**60 + 1, "memo": "\n a\r\nb\u200b ", "urgent": False, "to": {"name": "Ann", "a.b": 1.0}}
    written |= {"kind": 1, "optional": None, "items": [" x", ""], "blank": "", "null": None}
    plays(calls("act") | {"input": written}, context={"account": "007"})
    page = reviewer.open(f"/inbox/{acme.reviewer.inbox()[0]['id']}/edit")
    assert "f.account" not in page.form()["fields"]
    assert "Give a number" in reviewer.submit(page, amount="1,5").text
    assert reviewer.submit(page, amount="1.5").status == 400
    assert "Approved." in reviewer.submit(page, to__name="Bob").text
    worker.drain()
    wanted = written | {"to": {"name": "Bob", "a.b": 1.0}, "account": "007"}
    assert json.dumps(service.received[0].json(), sort_keys=True) == json.dumps(wanted, sort_keys=True)


@pytest.mark.parametrize("character", "\u202e\u2066\u200b\u200d\u00ad\u00a0\ufeff\u3164\U000e0041\x1b\r\u2028\ufe0f")
def test_no_character_of_an_argument_is_unseen(character):
    html = render_json({f"key{character}": [f"a{character}b"]})
    assert (character in html, html.count(f"U+{ord(character):04X}")) == (False, 2)


def test_spaces_at_the_ends_show_and_prose_keeps_its_emoji():
    assert [render_json(text).count("U+0020") for text in (" a b ", " ", "a b")] == [2, 1, 0]
    assert ("U+" in render_prose("\U0001f469\u200d\U0001f4bb שלום"), "U+202E" in render_prose("a\u202eb")) == (
        False,
        True,
    )


def test_a_poll_gets_nothing_until_something_changes(acme, desk, plays, reviewer):
    [poll] = [given["hx-get"] for _, given in reviewer.open("/inbox").tags if "hx-get" in given]
    assert reviewer.http.get(poll, headers={"HX-Request": "true"}).status_code == 204
    plays(refund())
    assert "Refund $40.00" in reviewer.http.get(poll, headers={"HX-Request": "true"}).text
    reviewer.http.cookies.clear()
    assert (
        reviewer.http.get(poll, headers={"HX-Request": "true"}).headers["HX-Redirect"].startswith("/console/sign-in?")
    )


def test_a_slip_in_an_edit_does_not_hide_that_the_card_has_changed(acme, service, plays, reviewer):
    schema = {
        "type": "object",
        "properties": {"cc": {"type": "array", "items": {"type": "string"}}, "n": {"type": "integer"}},
    }
    acme.agent(acme.tool(service.url, "send_mail", kind=REVIEWED_WRITE, input_schema=schema))
    run = plays(calls("send_mail", cc=["a@example.com"], n=1))
    page = reviewer.open(f"/inbox/{acme.reviewer.inbox()[0]['id']}/edit")
    acme.integrator.post(f"{run.path}/messages", input="Do not send.")
    page = reviewer.submit(page, n="one", cc="b@example.com\r\nc@example.com")
    assert ("changed since you read it" in page.text, "Send mail" in page.text, "send_mail(" in page.text) == (
        True,
        True,
        False,
    )
    reviewer.submit(page, n="1")
    assert run.calls()[0]["arguments"] == {"cc": ["b@example.com", "c@example.com"], "n": 1}


def test_a_card_shows_money_an_edit_and_a_repeat_and_the_editor_sees_it_through(acme, desk, shop, worker, plays):
    acme.admin.post("/policies", name="Big", gate="review", when="args.cents > 3000", reviewers={"group": "finance"})
    editor, finance = signed_in(acme, "reviewer", name="The editor"), signed_in(acme, "reviewer", groups=["finance"])
    plays(refund(cents=1000)), plays(refund(cents=1000))
    editing = editor.open(f"/inbox/{acme.reviewer.inbox()[1]['id']}/edit")
    assert ("Amount$10.00" in editing.text, "Paid$40.00" in editing.text, "Cents" in editing.text) == (
        True,
        True,
        False,
    )
    assert "Asked for before" in editing.text
    assert "nothing is sent yet" in editor.submit(editing, cents="$35", _note="A whole set.").text
    card = finance.open(f"/inbox/{acme.reviewer.inbox()[1]['id']}")
    assert "Edited by The editor just now Before Amount$10.00After Amount$35.00 Note: A whole set." in card.text
    finance.submit(card, "approve")
    shop.orders["A-17"]["refunded_cents"] = 1
    worker.drain()

    for person in (editor, finance):
        inbox = person.open("/inbox")
        assert "Not done: Refund $35.00 on order A-17" in inbox.text
        assert "Not done: Refund" not in person.submit(inbox, "acknowledge").text
        assert "Not done: no money was paid or charged. The facts" in person.open("/decisions").text
    assert "You edited and approved" in editor.open("/decisions").text


def test_messages_about_votes_claims_and_ended_runs_are_true(acme, busy, reviewer):
    colleague = acme.person("reviewer", name="A colleague")
    colleague.post(f"/approvals/{colleague.inbox()[0]['id']}/claim")
    assert "A colleague has claimed this, so nobody else can decide it. The claim ends in 30 minutes" in (
        reviewer.open("/inbox").text
    )
    acme.integrator.post(f"{busy['unknown'].path}/cancel")
    assert "The run had already ended" in reviewer.submit(reviewer.open("/inbox"), "resolve").text


def test_a_first_vote_is_not_called_an_approval_and_can_be_withdrawn(acme, desk, plays, reviewer):
    acme.admin.post("/policies", name="Two", gate="confirm", reviewers={"count": 2}, tool="send_email")
    plays(calls("send_email", to="a@example.com")), plays(calls("send_email", to="b@example.com"))
    selected = [f"{one['id']} {one['revision']}" for one in acme.reviewer.inbox()]
    page = reviewer.submit(reviewer.open("/inbox"), "confirm", selected=selected)
    assert "2 counted, but still waiting for another reviewer." in page.text
    other = signed_in(acme, "reviewer").open(f"/inbox/{acme.reviewer.inbox()[0]['id']}/edit")
    assert f"the approval of {reviewer.person.email} will no longer count" in other.text
    assert "Your approval is withdrawn" in reviewer.submit(page, "withdraw").text
    assert [len(one["decisions"]) for one in acme.reviewer.inbox()] == [0, 1]


def test_an_emptied_last_page_leads_back_to_what_still_waits(acme, desk, plays, reviewer, monkeypatch):
    monkeypatch.setattr("retinue.console.views.inbox.PAGE_SIZE", 1)
    plays(refund(cents=1)), plays(refund(cents=2))
    [last_page] = [link for link in reviewer.open("/inbox").links if "cursor=" in link]
    acme.reviewer.rejects(acme.reviewer.inbox()[1])
    assert "Refund $0.01" in reviewer.open(last_page).text
