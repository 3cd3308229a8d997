"""An admin sets up refunds in Chromium, and types no JSON and no CEL."""

from playwright.sync_api import expect

from retinue.demo.fake_model import calls
from tests.support.console import account


def fill_in(scope, **typed):
    for label, text in typed.items():
        field = scope.get_by_label(label.replace("_", " "), exact=True).locator("visible=true").first
        if field.evaluate("field => field.tagName") == "SELECT":
            field.select_option(label=text)
        else:
            field.fill(text)


def add_tool(tab, name, url, **typed):
    tab.manage("Tools")
    tab.press("Add a tool")
    fill_in(tab.page, Name=name, Description="For orders. Not for gifts.", Method="POST", URL=url, Credential="shop")
    fill_in(tab.page, **typed)


def test_an_admin_sets_up_refunds_with_no_json(acme, service, model, worker, tab):
    page, rows = tab.page, tab.page.locator(".row:visible")
    tab.sign_in(account(acme, "admin", "integrator"))
    tab.manage("Credentials")
    tab.press("Add a credential")
    tab.fill(Name="shop", Value="the-shops-secret")
    tab.press("Add a credential")

    add_tool(tab, "look_up", service.url, Paste_an_example='{"order": "A-17"}', Reads_or_changes="Only reads")
    tab.press("Add a tool")
    expect(page.locator("tr", has_text="order").first).to_contain_text("Text")
    add_tool(tab, "refund", service.url, Risk="High", Reads_or_changes="Makes changes")
    fill_in(rows.last, Name="order", Type="Text")
    tab.press("Add a row")
    fill_in(rows.last, Name="cents", Type="Money", Currency="dol", Counted_in="Cents: 1550 is $15.50")
    rows.last.get_by_label("Required").check()
    tab.press("Add a tool")
    expect(rows.nth(1).get_by_label("Currency", exact=True)).to_be_focused()
    tab.check("tool-form")
    fill_in(rows.nth(1), Currency="USD")
    tab.press("Add a tool")
    tab.sees("in USD, counted in cents")
    tab.check("tool-arguments")

    tab.manage("Agents")
    tab.press("Add an agent")
    tab.fill(Name="support", Instructions="Refund what arrived broken.")
    tab.check("agent-form")
    tab.press("Add an agent")
    tab.press("Grant a tool")
    fill_in(page, Tool="refund")
    tab.press("Grant a tool")
    for name in ("fay", "finn"):
        tab.manage("Members")
        tab.press("Add a member")
        tab.fill(Email=f"{name}@example.com", Groups="finance")
        page.get_by_label("Reviewer", exact=True).check()
        tab.press("Add a member")
        tab.press("Done")

    tab.manage("Rules")
    tab.press("Add a rule")
    fill_in(page, Tool="refund")
    fill_in(rows.last, When_the="amount", Comparison="is under", Value="$20", Then_it="Runs by itself")
    fill_in(rows.last, Up_to_a_total_of="100")
    tab.press("Add a row")
    fill_in(rows.last, When_the="amount", Comparison="is over", Value="$500", Then_it="Needs a review")
    fill_in(rows.last, People_who_must_approve="2", From_the_group="finance")
    tab.sees("When the amount is over $500.00, refund needs a review by 2 people from finance.")
    tab.press("Try on past actions")
    tab.sees("There are no past actions")
    tab.sees("two of $450.00 do not get round it")
    tab.check("rule-form")
    tab.press("Save the rule")
    tab.sees("runs by itself, up to $100.00 of these for each customer in any 24 hours")
    tab.check("rule")

    page.goto(f"{tab.url}/console/runs")
    tab.press("Start a run")
    fill_in(page, Agent="support", Input="Both teapots arrived broken.")
    fill_in(rows.last, Name="customer", Value="C-1")
    tab.check("run-form")
    tab.press("Start a run")
    tab.sees("Queued")
    model.will(calls("refund", order="A-17", cents=1500), calls("refund", order="A-18", cents=49000))
    worker.drain()
    assert [request.json() for request in service.received] == [{"order": "A-17", "cents": 1500}]
    assert [(one["group"], one["count"]) for one in acme.founder.inbox()[0]["reviewers"]] == [("finance", 2)]

    tab.manage("Rules")
    tab.check("rules")
    tab.press("Refund")
    tab.press("Edit")
    fill_in(rows.first, Value="$10")
    tab.press("Try on past actions")
    tab.sees("1 of 2 past actions")
    tab.check("rule-tried")
    tab.press("Save the rule")
    tab.sees("under $10.00")
    tab.press("Delete")
    tab.press("Delete")
    tab.sees("The rule is deleted.")
    assert acme.admin.list("/policies") == []
