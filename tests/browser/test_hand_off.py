"""A customer on the after-sales example's chat page, and a reviewer in the console, both on phones."""

import pytest
from playwright.sync_api import expect

from examples.after_sales.chat import ChatServer, load_agent
from examples.after_sales.standins import chat_agent
from examples.stage import Api
from retinue.demo.fake_model import calls
from tests.support.browser import Tab
from tests.support.console import account
from tests.support.waiting import eventually

pytestmark = pytest.mark.parametrize("tab", ["phone"], indirect=True)


@pytest.fixture
def customer(acme, model, service, browser, tab):
    model.script = chat_agent
    load_agent(Api(acme.url, acme.founder.key), service.url)
    back_end = Api(acme.url, acme.service("integrator").key)
    with ChatServer(back_end) as chat, browser.new_context(viewport=tab.page.viewport_size) as context:
        page = context.new_page()
        page.goto(chat.url)
        yield Tab(page, chat.url, tab.screen, tab.folder)


def test_a_chat_goes_from_the_agent_to_a_person_and_back(acme, service, worker, customer, tab):
    def write(text):
        customer.fill(Your_message=text)
        with customer.page.expect_response("**/messages"):
            customer.press("Send")
        worker.drain()

    write("Please refund my kettle.")
    customer.sees("A colleague is checking your request.")
    write("How long will it take?")
    customer.sees("Your refund is waiting for a colleague's approval.")
    acme.reviewer.approves(acme.reviewer.inbox()[0])
    worker.drain()
    write("I want a person.")
    customer.sees("A colleague will be with you shortly.")

    account(acme, "reviewer", name="Bob")
    tab.sign_in(account(acme, "reviewer", name="Ann"))
    expect(tab.card("asks for a person")).to_contain_text("C-1042")
    tab.check("escalation")
    tab.press("Claim")
    tab.sees("You have this.")
    tab.press("Open the conversation")
    tab.sees("How long will it take?")
    tab.sees("Another reviewer must then decide")
    tab.fill(Your_reply_to_the_customer="Ann here. <b>What</b> happened?")
    tab.press("Send to the customer")
    customer.sees("Ann here. <b>What</b> happened?")
    customer.sees("You are talking to a person.")

    tab.fill(Your_reply_to_the_customer="I will send")
    write("The lid is missing too.")
    tab.sees("The lid is missing too.")
    tab.page.keyboard.type(" a new lid.")
    tab.check("conversation")
    tab.press("Send to the customer")
    customer.sees("I will send a new lid.")

    tab.page.get_by_text("Hand back to the agent").click()
    tab.fill(A_note_for_the_agent="SECRET: I sent a lid.")
    tab.press("Hand it back")
    tab.sees("The agent has the conversation again.")
    expect(tab.page.get_by_label("Your reply to the customer")).to_be_hidden()
    worker.drain()
    for page in (customer, tab):
        page.sees("I have read what my colleague did for you.")

    live = customer.page.locator("#said p").all_inner_texts()
    customer.page.reload()
    expect(customer.page.locator("#said p")).to_have_text(live, use_inner_text=True)
    customer.check("chat")
    assert (len(live), len(service.received), "SECRET" in str(live)) == (9, 1, False)

    tab.press("Take over from the agent")
    tab.page.get_by_text("Assign", exact=True).click()
    tab.page.get_by_label("Who should handle it?").select_option(label="Bob")
    tab.press("Assign it")
    tab.sees("Bob has this.")
    expect(tab.page.get_by_label("Your reply to the customer")).to_be_hidden()
    tab.press("See what the agent did")
    tab.sees("Handed back by Ann")
    tab.check("handed-off-run")


def test_an_action_that_outlasts_a_cancel_shows_its_result(acme, desk, service, model, worker, tab):
    release = service.hold()
    model.will(calls("add_note", text="Called back."))
    run = acme.start()
    tab.sign_in(account(acme, "reviewer"))
    with worker.in_background():
        eventually(lambda: service.received)
        tab.page.goto(f"{acme.url}/console{run.path}")
        acme.integrator.post(f"{run.path}/cancel")
        tab.sees("Cancelled by")
        tab.sees("Executing")
        release.set()
    tab.sees("Succeeded")


def test_closing_a_conversation_names_the_refund_that_it_would_drop(acme, worker, customer, tab):
    customer.fill(Your_message="Please refund my kettle.")
    with customer.page.expect_response("**/messages"):
        customer.press("Send")
    worker.drain()
    [refund] = acme.reviewer.inbox()
    tab.sign_in(account(acme, "reviewer"))
    tab.page.goto(f"{acme.url}/console/runs/{refund['run']}/conversation")
    tab.press("Take over from the agent")
    tab.fill(Your_reply_to_the_customer="I am looking into it.")
    tab.press("Send to the customer")
    customer.sees("I am looking into it.")
    tab.page.get_by_text("Close: I dealt with it").click()
    warning = tab.page.locator("#dropped")
    expect(warning).to_contain_text(acme.reviewer.get(f"/approvals/{refund['id']}")["call_summary"])
    expect(warning).to_contain_text("reply to them first")
    tab.check("closing")
    acme.reviewer.approves(refund)
    expect(warning).to_be_hidden()
