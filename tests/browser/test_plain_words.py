"""What a form shows and hides as someone makes choices in it."""

from playwright.sync_api import expect

from tests.support.console import account


def test_a_webhook_shows_only_the_fields_of_its_format(acme, tab):
    tab.sign_in(account(acme, "admin"))
    tab.page.goto(f"{acme.url}/console/do/webhooks.create")
    for label, keys in [
        ("Signed events", ["url", "events"]),
        ("Slack", ["url", "groups"]),
        ("Slack, with buttons", ["url", "channel", "bot_token", "signing_secret", "groups"]),
    ]:
        tab.page.get_by_label("Format").select_option(label=label)
        shown = tab.page.locator("main [data-key]:visible")
        expect(shown).to_have_count(1 + len(keys))
        assert [one.get_attribute("data-key") for one in shown.all()] == ["format", *keys]
    tab.check("webhook")
