"""A support lead works a day's queue on a phone."""

import pytest
from playwright.sync_api import expect

from retinue.demo.fake_model import calls
from tests.support.console import account
from tests.support.fakes import refund


@pytest.mark.parametrize("tab", ["phone"], indirect=True)
def test_a_days_queue(acme, desk, shop, service, plays, worker, tab):
    acme.admin.post(
        "/policies",
        name="Large refunds",
        gate="review",
        when="args.cents > 3000",
        tool="issue_refund",
        reviewers={"count": 2},
    )
    plays(refund(cents=1000), context={"customer": "C-1042"}, input="My teapot has a crack.")
    plays(refund("B-42", 2500), context={"customer": "C-7"}, input="The apron is torn.")
    for number in range(20):
        plays(
            calls("send_email", to=f"c{number}@example.com", text="It ships today."),
            input=f"Where is my parcel? Write to c{number}@example.com.",
            context={"customer": f"C-{number}"},
        )
    tab.sign_in(account(acme, "reviewer", name="Support lead"))
    tab.sees("22 waiting")
    assert tab.page.evaluate("document.documentElement.scrollHeight") < 6000
    tab.check("long-inbox")

    tab.press("Select all 18 quick checks here")
    tab.press("Approve 18 selected")
    tab.sees("4 waiting")
    tab.press("Select all 2 quick checks here")
    tab.press("Approve 2 selected")
    tab.sees("2 waiting")

    tab.press("Edit", tab.card("Refund $10.00"))
    tab.fill(Amount="35,00", A_note_for_other_reviewers_and_the_audit_log="The lid is broken too.")
    tab.press("Approve as edited")
    expect(tab.page.get_by_label("Amount", exact=True)).to_be_focused()
    expect(tab.page.locator(".field .error")).to_be_in_viewport()
    tab.check("edit-wrong")
    tab.fill(Amount="$35")
    tab.press("Approve as edited")
    for words in ("Edited by Support lead", "$10.00", "The lid is broken too."):
        expect(tab.card("Refund $35.00")).to_contain_text(words)
    tab.press("Approve", tab.card("Refund $35.00"))
    tab.press("Withdraw my approval")
    tab.press("Approve", tab.card("Refund $35.00"))
    tab.sees("Support lead has approved")
    tab.check("edited")
    acme.reviewer.approves(acme.reviewer.inbox()[-1])

    expect(tab.card("Refund $35.00")).to_have_count(0)
    tab.press("Approve", tab.card("Refund $25.00"))
    tab.sees("Nothing waits for you")
    shop.orders["B-42"]["refunded_cents"] = 100
    worker.drain()
    expect(tab.card("Not done: Refund $25.00")).to_contain_text("no money was paid")
    tab.check("not-done")
    tab.press("I have seen this")
    tab.sees("Nothing waits for you")
    assert (shop.refunds, len(service.received)) == ([("A-17", 3500)], 20)

    tab.press("My decisions")
    tab.page.get_by_label("Customer, order or words").fill("A-17")
    tab.press("Find")
    expect(tab.page.locator(".decision").first).to_contain_text("Done.")
    expect(tab.page.locator(".decision")).to_have_count(2)
    tab.check("decisions")
