"""What came of a decision: a reviewer's own list, calls that come back to her, edits, and withdrawn votes."""

import re

import pytest

from retinue.demo.company import PREVIEW
from retinue.demo.fake_model import calls
from retinue.demo.loopback import json_response
from tests.notices.test_notices import address_of, deliver
from tests.support.cast import CONFIRMED_WRITE
from tests.support.fakes import refund

NO_MONEY = "Not done: no money was paid or charged."


def test_a_reviewer_lists_her_own_decisions_with_their_results(acme, support, plays, worker):
    other = acme.person("reviewer")
    for cents in (1, 2, 3, 4):
        plays(refund(cents=cents))
    paid, rejected, theirs, _ = acme.reviewer.inbox()
    acme.reviewer.approves(paid), acme.reviewer.rejects(rejected), other.approves(theirs)
    worker.drain()
    mine = acme.reviewer.list("/approvals", decided_by="me")
    assert [(one["amounts"], one["call_status"], one["outcome"]) for one in mine] == [
        ({"cents": "$0.02"}, "rejected", f"{NO_MONEY} A reviewer rejected it."),
        ({"cents": "$0.01"}, "succeeded", "Done."),
    ]
    assert [one["id"] for one in acme.auditor.list("/approvals", decided_by=other.id)] == [theirs["id"]]
    assert acme.reviewer.refused("GET", "/approvals?decided_by=you")["attr"] == "decided_by"
    assert acme.reviewer.list("/inbox", kind="not_done") == []


@pytest.mark.parametrize(
    ("trouble", "status", "why"),
    [
        ("refused", "failed", "Your system refused it, with the error 422."),
        ("changed facts", "superseded", "The facts in your system changed"),
        ("failed preview", "failed", "Not sent, because its preview failed."),
        ("new rule", "denied", 'A rule stopped it just before it was sent. The rule "Stop" forbids this.'),
        ("interrupted", "superseded", "A new message interrupted the agent"),
        ("cancelled", "cancelled", "The request was withdrawn, or its run ended"),
    ],
)
def test_an_approved_call_that_is_not_carried_out_comes_back(acme, support, shop, plays, worker, trouble, status, why):
    if trouble != "refused":
        acme.admin.patch("/tools/issue_refund", preview=PREVIEW)
    run = plays(refund(cents=3000))
    approval = acme.reviewer.approves(*acme.reviewer.inbox())
    match trouble:
        case "refused":
            shop.orders["A-17"]["refunded_cents"] = 4000
        case "changed facts":
            shop.orders["A-17"]["refunded_cents"] = 1
        case "failed preview":
            del shop.orders["A-17"]
        case "new rule":
            acme.admin.post("/policies", name="Stop", gate="deny", tool="issue_refund")
        case "interrupted":
            acme.integrator.post(f"{run.path}/messages", input="Never mind.", interrupt=True)
        case "cancelled":
            acme.integrator.post(f"{run.path}/cancel")
    worker.drain()
    [item], [decided] = acme.reviewer.list("/inbox"), acme.reviewer.list("/approvals", decided_by="me")
    assert (item["kind"], item["approval"], item["summary"]) == ("not_done", approval["id"], approval["summary"])
    assert (decided["call_status"], shop.refunds) == (status, [])
    assert decided["outcome"].startswith(f"{NO_MONEY} {why}")
    assert acme.person("reviewer").list("/inbox") == []
    acme.reviewer.post(f"/approvals/{approval['id']}/acknowledge")
    assert acme.reviewer.list("/inbox") == []


def test_each_approver_is_told_and_mailed_but_not_whoever_stopped_the_call(acme, support, mail, plays, worker):
    acme.admin.post("/policies", name="Three", gate="review", reviewers={"count": 3})
    first, second, third = (acme.person("reviewer") for _ in range(3))
    run = plays(refund())
    [approval] = first.inbox()
    first.approves(approval), second.approves(approval), third.rejects(approval)
    deliver(acme)
    [(recipients, message)] = mail.messages
    assert sorted(recipients) == sorted(map(address_of, (first, second)))
    assert message["Subject"] == "[Retinue] Approved, but not done: Refund $40.00 on order A-17"
    assert {f"Result: {NO_MONEY} A reviewer rejected it.", 'Affects: order "A-17", amount $40.00'} < set(
        message.get_content().splitlines()
    )
    assert first.refused("POST", f"/inbox/{approval['id']}/close", note="Seen.")["code"] == "not_waiting"
    first.post(f"/approvals/{approval['id']}/acknowledge")
    assert [len(person.list("/inbox")) for person in (first, second, third)] == [0, 1, 0]
    assert run["status"] != "cancelled"


def test_a_vote_can_be_withdrawn_while_the_approval_waits(acme, support, shop, plays, worker):
    acme.admin.post("/policies", name="Two", gate="review", reviewers={"count": 2})
    first, second = acme.reviewer, acme.person("reviewer")
    run = plays(refund())
    path = f"/approvals/{(approval := first.approves(*first.inbox()))['id']}"
    assert second.refused("POST", f"{path}/withdraw")["code"] == "not_voted"
    withdrawn = first.post(f"{path}/withdraw")
    assert (withdrawn["decisions"], withdrawn["can_decide"]) == ([], True)
    assert (first.list("/approvals", decided_by="me"), len(first.list("/approvals", decidable="true"))) == ([], 1)
    assert second.approves(approval)["status"] == "pending"
    worker.drain()
    assert shop.refunds == []
    assert first.approves(approval)["status"] == "approved"
    assert first.refused("POST", f"{path}/withdraw")["code"] == "not_pending"
    assert [event["actor"] for event in run.events("approval.vote_withdrawn")] == [first.id]


def test_the_next_approval_names_the_editor_the_change_and_the_note(acme, support, plays):
    acme.admin.post("/policies", name="Big", gate="review", when="args.cents > 50000", reviewers={"group": "finance"})
    editor = acme.person("reviewer", name="The editor")
    plays(refund())
    editor.approves(*editor.inbox(), arguments={"order": "A-17", "cents": 70000}, note="A whole set.")
    [edit] = editor.inbox()[0]["edits"]
    assert edit == {
        "member": editor.id,
        "member_name": "The editor",
        "before": {"cents": 4000},
        "after": {"cents": 70000},
        "amounts_before": {"cents": "$40.00"},
        "amounts_after": {"cents": "$700.00"},
        "note": "A whole set.",
        "created_at": edit["created_at"],
    }


@pytest.mark.parametrize(
    ("amount", "total", "limit"),
    [
        ("args.cents", "$40.00", "$30.00"),
        ("has(args.cents) ? args.cents : 0", "$40.00", "$30.00"),
        ("args.cents * 2", "8,000", "3,000"),
    ],
)
def test_a_cap_is_explained_in_money_if_it_adds_up_money(acme, support, plays, amount, total, limit):
    terms = {"per": "args.order", "amount": amount, "max": 3000, "window_seconds": 60, "gate": "review"}
    acme.admin.post("/caps", name="Daily", tools=["issue_refund"], **terms)
    plays(refund())
    assert f'This would take the total to {total}. The limit "Daily" is {limit}.' in acme.reviewer.inbox()[0]["reasons"]


def test_a_call_that_an_integrator_confirmed_is_among_her_own_items(acme, service, plays, worker):
    acme.agent(acme.tool(service.url, kind=CONFIRMED_WRITE))
    service.reply = lambda request: json_response({}, 422)
    plays(calls("act"))
    acme.integrator.approves(*acme.integrator.inbox())
    worker.drain()
    assert [item["kind"] for item in acme.integrator.list("/inbox", mine=True)] == ["not_done"]


def test_an_overseeing_agent_gets_no_amount_name_or_edit(acme, support, plays):
    acme.admin.post("/policies", name="Two", gate="review", reviewers={"count": 2})
    acme.agent(name="ops", builtins=["platform"], oversees=["support"])
    plays(refund(cents=4321), on_behalf_of=acme.person("auditor", name="Hidden person").id)
    editor = acme.person("reviewer", name="Hidden editor")
    editor.approves(*editor.inbox(), arguments={"order": "A-17", "cents": 1234}, note="Hidden note")
    editor.post(f"/approvals/{editor.inbox()[0]['id']}/claim")
    acme.admin.delete("/policies/Two")
    run = plays(*(calls(f"retinue_{name}_list") for name in ("approvals", "inbox", "tool_calls")), agent="ops")
    results = [call["result"]["data"] for call in run.calls()]
    assert all(results)
    assert not re.search(r"Hidden|\$43\.21|\$12\.34", str(results))
