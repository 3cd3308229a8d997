"""Finding a refund from the search box, on a phone and on a desktop."""

from playwright.sync_api import expect

from tests.support.console import account


def test_a_refund_is_found_by_its_order_and_leads_to_its_run(acme, busy, worker, tab):
    def search(words):
        tab.fill(Search_everything=words)
        tab.page.keyboard.press("Enter")

    acme.person("reviewer", name="Ann").approves(*acme.reviewer.list("/approvals", run=busy["review"].id))
    worker.drain()
    tab.sign_in(account(acme, "reviewer", "auditor"))
    search("nothing of the kind")
    tab.sees("Nothing was found")
    search("a-17")
    expect(tab.page.locator("main section > h2")).to_have_text(["Runs", "Actions", "Approvals", "Audit events"])
    tab.sees("Ann approved")
    tab.check("search")
    tab.page.get_by_role("region", name="Actions").get_by_role("link", name="issue_refund").click()
    expect(tab.page.locator(f"#{busy['review'].calls()[1]['id']}")).to_be_in_viewport()

    tab.press("Runs")
    tab.page.get_by_label("Words, order or ticket number").fill("apron")
    tab.press("Filter")
    expect(tab.page.locator(".runs > li")).to_have_count(2)
    tab.check("runs-found")

    tab.press("Audit")
    tab.page.get_by_label("Words, order or ticket number").fill("teapot")
    tab.press("Filter")
    tab.sees("started a run of support")
    tab.page.locator(".events summary").last.click()
    tab.check("audit-found")
    tab.press("Open the run")
    tab.page.wait_for_url(f"**/runs/{busy['review'].id}")

    tab.press("Overview")
    tab.sees("that started in the last 30 days")
    tab.check("overview-explained")
