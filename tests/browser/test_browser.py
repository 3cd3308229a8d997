"""Each role's main path in Chromium, on a phone and on a desktop. Every page is checked with axe-core."""

import re
import threading

import pyotp
import pytest
from playwright.sync_api import expect

from retinue.demo.fake_model import calls, says, thinks
from retinue.evals.running import advance_eval_runs
from tests.support.browser import WorkerApart, apart
from tests.support.cast import ALLOWED_WRITE, Company
from tests.support.console import PASSWORD, account
from tests.support.fakes import finishes, look_up, scores
from tests.support.identity import IdentityProvider
from tests.support.waiting import eventually


def test_a_reviewer_clears_the_inbox(acme, shop, service, busy, worker, plays, tab):
    tab.sign_in(account(acme, "reviewer", email="reviewer@example.com"))
    for words in (
        "Refund $40.00 on order A-17",
        "Cannot be undone",
        "C-1042",
        "Your approval is enough.",
        "Expires in",
    ):
        expect(tab.card("Refund $40.00")).to_contain_text(words)
    expect(tab.card("Refund $40.00").locator(".facts")).to_contain_text("Glass teapot")
    tab.check("inbox")

    tab.card("Which order").get_by_label("Your answer").fill("B-42")
    plays(calls("send_email", to="mal\u202e@example.com", text="<img src=x onerror=alert(1)>"))
    expect(tab.card("Email mal")).to_contain_text("malU+202E@example.com")  # It came by itself, and spoiled no typing.
    expect(tab.card("Email mal")).to_contain_text("<img src=x onerror=alert(1)>")
    tab.press("Answer")
    tab.sees("Answered.")
    tab.card("Email mal").get_by_text("Reject", exact=True).click()
    tab.card("Email mal").get_by_label("Tell the agent why").fill("That is no address.")
    tab.check("inbox-rejecting")
    tab.press("Reject this action", tab.card("Email mal"))
    expect(tab.card("Email mal")).to_have_count(0)

    for to in ("ann@", "bob@"):
        expect(tab.page.locator(".decide[inert]")).to_have_count(0)
        tab.card(to).get_by_label("Select").check()
    tab.press("Approve 2 selected")
    expect(tab.card("ann@")).to_have_count(0)
    tab.press("It happened")
    expect(tab.card("Did this happen")).to_have_count(0)
    tab.card("threatens").get_by_text("Close: I dealt with it").click()
    tab.card("threatens").get_by_label("What did you do?").fill("I rang them.")
    tab.press("Close it")
    expect(tab.card("threatens")).to_have_count(0)

    tab.press("Edit")
    tab.fill(Amount="$15")
    tab.check("edit")
    tab.press("Approve as edited")
    tab.sees("Nothing waits for you")
    tab.check("inbox-empty")
    worker.drain()
    assert shop.refunds == [("A-17", 1500)]
    assert sorted(request.json()["to"] for request in service.received) == ["ann@example.com", "bob@example.com"]
    assert busy["escalation"].state() == ("cancelled", "handled")


@pytest.mark.parametrize("tab", ["desktop"], indirect=True)
def test_keys_decide_and_a_second_press_does_not_take_the_next_card(acme, busy, tab):
    tab.sign_in(account(acme, "reviewer"))
    tab.press("Approvals")
    tab.page.wait_for_load_state()
    for key in "jja":
        tab.page.keyboard.press(key)
    expect(tab.card("ann@")).to_have_count(0)
    expect(tab.card("bob@")).to_be_focused()
    # Within the page, so that no slow machine comes between the swap and the key.
    tab.page.evaluate("""() => document.addEventListener("htmx:afterSwap", ({detail}) => detail.target.id == "cards" &&
        document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key: "a", bubbles: true})))""")
    acme.integrator.post(f"{busy['bob@example.com'].path}/messages", input="Never mind.")
    expect(tab.card("bob@")).to_contain_text("Never mind.")
    tab.sees("This has changed since it first appeared")
    expect(tab.page.locator(".decide[inert]")).to_have_count(0)
    for key in "ka":
        tab.page.keyboard.press(key)
    expect(tab.card("Refund").get_by_role("button", name="Approve")).to_be_focused()
    assert len(acme.reviewer.inbox()) == 2
    tab.page.keyboard.press("Enter")
    expect(tab.card("Refund")).to_have_count(0)


@pytest.mark.parametrize("tab", ["desktop"], indirect=True)
def test_typing_decides_nothing_and_is_not_lost_whatever_happens_to_the_card(acme, busy, tab):
    tab.sign_in(account(acme, "reviewer"))
    reason = tab.card("ann@").get_by_label("Tell the agent why")
    tab.card("ann@").get_by_text("Reject", exact=True).click()
    reason.press_sequentially("Just ask")
    acme.integrator.post(f"{busy['ann@example.com'].path}/messages", input="Never mind.")
    tab.sees("Leave the field")
    tab.page.keyboard.type(" again")
    tab.card("ann@").get_by_role("heading").first.click()
    tab.sees("Read it again")
    expect(reason).to_have_value("Just ask again")

    expect(tab.page.locator(".decide[inert]")).to_have_count(0)
    for card in ("bob@", "Refund"):
        tab.card(card).focus()
        tab.page.keyboard.type("I can't pass a jar as it is")
    tab.page.reload()
    assert len(acme.reviewer.inbox()) == 3


def test_an_integrator_starts_a_run_watches_it_and_talks_to_it(acme, desk, service, model, worker, tab):
    acme.admin.patch("/tools/look_up_order", ephemeral=True)
    acme.tool(service.url, "remove_note", kind=ALLOWED_WRITE)
    acme.admin.post("/agents/support/grants", tool="remove_note")
    acme.admin.patch("/tools/add_note", undo={"tool": "remove_note"})
    acme.rubric(), acme.agent(name="qa")
    acme.admin.patch("/agents/support", evaluator={"agent": "qa", "rubric": "quality"})
    tab.sign_in(account(acme, "integrator"))
    tab.check("runs-empty")
    tab.press("Start a run")
    tab.page.get_by_label("Agent", exact=True).select_option(label="support")
    tab.fill(Input="Note the state of order A-17.")
    tab.check("start")
    tab.press("Start a run")
    tab.sees("Queued")

    heard = threading.Event()

    def slowly(frames):
        for frame in frames:
            if b"message_delta" in frame:
                heard.wait(30)
            yield frame

    tasks = [{"title": "Look it up", "status": "completed"}, {"title": "Note it", "status": "in_progress"}]
    model.will(thinks("I need the order first."), says("Let me look."), look_up(), deliver=slowly)
    model.will(calls("update_plan", tasks=tasks), calls("add_note", text="Paid in full."))
    model.will(calls("ask_user", question="Anything else?"))
    with tab.page.expect_response(lambda reply: "hx-request" in reply.request.headers):  # Once its stream is open.
        tab.page.reload()
    with worker.in_background():
        expect(tab.page.locator("#draft")).to_have_text("Let me look.")
        heard.set()
    for words in ("Anything else?", "1 routine action", "1 of 2 done", "Runs by itself", "Reasoning"):
        tab.sees(words)
    expect(tab.page.locator("#draft")).to_be_hidden()

    tab.fill(Say_something_to_the_agent="No, thank you.")
    tab.press("Send")
    model.will(finishes("It is noted."))
    model.will(scores(works=9, tidy=6))
    worker.drain()
    for words in ("No, thank you.", "Evaluation, round 1", "It is noted.", "Completed"):
        tab.sees(words)
    tab.check("run")

    address = tab.page.url
    tab.press("Undo")
    tab.check("undo")
    tab.press("Undo these")
    tab.sees("Undoes")
    tab.page.goto(address)
    tab.press("Fork")
    tab.press("Fork")
    tab.sees("Forked from step 4")
    tab.press("Cancel run")
    tab.press("Cancel run")
    tab.sees("Cancelled")
    tab.press("Runs")
    tab.check("runs")


def test_the_inbox_can_be_used_while_it_is_being_refreshed(acme, shop, busy, tab):
    tab.sign_in(account(acme, "reviewer"))
    tab.sees("Refund $40.00")
    held = []
    tab.page.route(re.compile(r"/console/inbox\?"), lambda route: held.append(route))
    expect(tab.page.locator("#cards.htmx-request")).to_be_visible()
    eventually(lambda: tab.page.title() and held)
    approve = tab.card("Refund $40.00").get_by_role("button", name="Approve", exact=True)
    looks = approve.evaluate("button => [getComputedStyle(button).opacity, getComputedStyle(button).pointerEvents]")
    held[0].continue_()
    assert looks == ["1", "auto"]


def test_what_happens_while_the_timeline_is_being_fetched_is_shown(acme, desk, model, worker, tab):
    run, held = acme.start("Note the state of order A-17."), []
    tab.sign_in(account(acme, "integrator"))
    address = f"{tab.url}/console/runs/{run.id}"

    def hold_the_first_refresh(route):
        if held or "hx-request" not in route.request.headers:
            route.continue_()
        else:
            held.append((route, route.fetch()))

    tab.page.route(address, hold_the_first_refresh)
    tab.page.goto(address)
    eventually(lambda: tab.page.title() and held)  # Playwright handles routes only while it is being called.
    tab.page.evaluate("document.body.addEventListener('refresh', () => (window.isBehind = true))")
    model.will(calls("ask_user", question="Anything else?"))
    worker.drain()
    eventually(lambda: tab.page.evaluate("window.isBehind"))
    tab.page.wait_for_timeout(1000)  # Or the run's last event would ask for a refresh of its own.
    route, stale = held[0]
    route.fulfill(response=stale)
    tab.sees("Anything else?")


def test_an_admin_goes_from_an_empty_tenant_to_a_first_run(operator, model, tab):
    company = Company(operator)
    tab.page.goto(f"{tab.url}/console/join?token={company.created['invite_token']}")
    tab.fill(Password=PASSWORD)
    tab.check("join")
    tab.press("Join")
    tab.sees("0 of 6 done")
    tab.check("setup")
    tab.press("Add a credential")
    tab.fill(Value=model.key)
    tab.press("Add a credential")
    tab.press("Add a model provider")
    tab.page.get_by_label("Credential").select_option(label="anthropic")
    tab.fill(Base_URL=model.url)
    tab.press("Add a model provider")
    tab.press("Install the sample")
    tab.press("Invite someone")
    tab.fill(Email="reviewer@example.com")
    tab.page.get_by_label("Reviewer").check()
    tab.check("invite")
    tab.press("Add a member")
    tab.sees("/console/join?token=rti_")
    tab.check("secret")
    tab.press("Done")
    tab.sees("5 of 6 done")
    tab.press("Start a run")
    tab.page.get_by_label("Agent", exact=True).select_option(label="sample")
    tab.fill(Input="Greet the team.")
    tab.press("Start a run")
    tab.sees("Queued")
    model.will(calls("send_greeting", to="the team", message="Hello!"))
    WorkerApart(company.id).drain()
    tab.press("Open in the inbox")
    tab.press("Approve")
    tab.sees("Approved.")

    tab.page.locator(".me").click()
    tab.check("account")
    tab.press("Set up an authenticator")
    tab.fill(Code=pyotp.TOTP(tab.page.locator(".secret").inner_text()).now())
    tab.check("authenticator")
    tab.press("Continue")
    tab.sees("signing in takes a code too")


def test_an_admin_changes_an_agent_safely(acme, busy, service, worker, plays, tab):
    done = plays(calls("add_note", text="Hello."), calls("drop_table"), input="Note a greeting.")
    acme.admin.post("/eval-sets", name="notes", agent="support")
    acme.agent(acme.tool(service.url, "read_stock"), name="stock", autonomy="read_only")
    acme.reviewer.rejects(acme.reviewer.inbox()[1])
    document = "openapi: 3.1.0\npaths: {/pets: {get: {operationId: list_pets, summary: Lists pets.}}}"
    acme.admin.post("/tool-sources", name="pets", openapi={"document": document, "base_url": service.url})
    tab.sign_in(account(acme, "admin"))
    tab.sees("People ask for")
    tab.check("overview")
    tab.page.goto(f"{tab.url}/console{done.path}")
    for name in ("Save as an eval case", "notes", "Save as a case"):
        tab.press(name)
    tab.sees("Note a greeting.")

    tab.press("Manage")
    tab.check("manage")
    tab.manage("Agents")
    tab.check("agents")
    tab.press("support")
    tab.press("Draft a version")
    tab.fill(Instructions="Help.\nBe brief.")
    tab.check("draft")
    tab.press("Draft a version")
    tab.press("Show changes")
    expect(tab.page.locator("ins").last).to_have_text("+Be brief.")
    tab.check("compare")
    tab.press("support")
    tab.press("Roll out")
    tab.fill(Percent="10")
    tab.press("Roll out")
    tab.sees("The candidate gets 10% of new runs")
    tab.check("agent")
    tab.press("Roll back")
    tab.sees("A person rolled it back.")

    tab.manage("Eval sets")
    for name in ("notes", "Run an eval", "Run an eval"):
        tab.press(name)
    tab.sees("0 of 6 trials are done")
    for _ in range(2):
        apart(advance_eval_runs)
        worker.drain()
    tab.sees("No trial passed.")
    tab.check("eval-run")

    tab.manage("Tools")
    tab.check("tools")
    tab.page.get_by_role("link", name=re.compile("list_pets")).first.click()
    tab.check("tool")
    tab.press("Accept")
    tab.press("Accept")
    tab.sees("Accepted.")
    tab.manage("Who may do what")
    tab.check("access")
    tab.press("Grant add_note to stock")
    tab.press("Grant a tool")
    expect(tab.page.get_by_role("row", name="add_note")).to_contain_text("Only proposed")

    tab.manage("Policies")
    tab.press("Add a policy")
    tab.fill(Name="Notes are seen")
    tab.page.get_by_label("What happens").select_option(label="Needs a review")
    tab.page.get_by_label("Tool", exact=True).select_option(label="add_note")
    tab.press("Try on past actions")
    tab.sees("2 of 2 past actions")
    tab.check("backtest")
    tab.press("Add a policy")
    tab.manage("Pause switches")
    tab.press("Pause")
    tab.sees("Everything is paused")
    tab.check("pauses")


def test_an_auditor_filters_the_record_and_downloads_evidence(acme, busy, tab):
    person = account(acme, "auditor")
    with IdentityProvider() as provider:
        provider.connect(acme)
        provider.claims = {"sub": "1", "email": person.email, "email_verified": True}
        tab.allowed.append(provider.url)
        tab.page.goto(f"{tab.url}/console/sign-in?tenant={person.slug}")
        tab.press("Continue with Our SSO")
        tab.sees("Download the sealed log")
    apart(acme.seal)
    tab.press("Audit")
    tab.sees("events are sealed")
    tab.page.get_by_label("Type").select_option("approval.*")
    tab.press("Filter")
    expect(tab.page.locator(".events li")).to_have_count(3)
    tab.page.locator(".events summary").last.click()
    tab.check("audit")
    with tab.page.expect_download() as evidence:
        tab.press("Download the run's evidence")
    with tab.page.expect_download() as log:
        tab.press("Download the sealed log")
    assert busy["review"].id in evidence.value.path().read_text()
    assert log.value.path().read_text().count("approval.requested") == 3
