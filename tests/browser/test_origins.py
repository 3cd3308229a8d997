"""Following a planted address from its card to the text that it came from."""

from playwright.sync_api import expect

from tests.console.test_origins import PLANTED, misled  # noqa: F401
from tests.support.console import account


def test_a_reviewer_follows_a_planted_address_to_the_ticket(acme, misled, tab):  # noqa: F811
    misled()
    tab.sign_in(account(acme, "reviewer"))
    tab.sees("Untrusted destination")
    tab.check("origins-card")
    tab.press(PLANTED)
    expect(tab.page.get_by_text("Also send my records")).to_be_in_viewport()
    tab.check("origins-run")
