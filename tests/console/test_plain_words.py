"""Names, money and labels on the pages for setting up, as a newcomer reads them."""

import pytest

from retinue.console import wording

CENTS = {"name": "cents", "type": "money", "currency": "USD", "minor_units": True}


@pytest.fixture
def pay(acme, service):
    http = {"method": "POST", "url": service.url}
    return acme.admin.post("/tools", name="pay", description="Pays.", http=http, arguments=[CENTS])


def test_built_in_tools_are_named_among_the_grants(acme, owner):
    agent = acme.agent(builtins=["memory"])
    text = owner.open(f"/agents/{agent['id']}").text
    names = [tool["name"] for tool in acme.admin.list("/tools", builtin="memory")]
    assert names
    assert all(name in text for name in names)
    assert acme.admin.list("/tools") == []


def test_a_cap_is_money_only_if_it_adds_up_money_as_it_is(acme, service, pay, owner):
    terms = {"tools": ["pay"], "per": "context.customer", "max": 50_000, "window_seconds": 999, "gate": "deny"}
    cap = acme.admin.post("/caps", name="day", amount="args.cents", **terms)
    for path in ("/caps", f"/caps/{cap['id']}"):
        text = owner.open(path).text
        assert ("$500.00" in text, "50,000" in text) == (True, False)
    euros = [CENTS | {"currency": "EUR"}]
    acme.admin.post("/tools", name="euros", description="Pays.", client={}, arguments=euros)
    for change in ({"amount": "args.cents * 2"}, {"amount": "1"}, {"amount": "args.cents", "tools": ["pay", "euros"]}):
        assert acme.admin.patch("/caps/day", **change)["max_as_money"] is None


def test_a_money_row_names_the_money_in_the_preview(acme, pay, owner):
    def read_mark():
        return acme.admin.get("/tools/pay")["input_schema"]["properties"]["cents"]["x-money"]

    owner.do("tools.update", {"id": pay["id"]}, arguments__0__preview_fields="paid_cents\r\nleft")
    acme.admin.patch("/tools/pay", arguments=[CENTS])
    assert read_mark()["preview_fields"] == ["paid_cents", "left"]
    assert "paid_cents, left" in owner.open(f"/tools/{pay['id']}").text
    owner.do("tools.update", {"id": pay["id"]}, arguments__0__preview_fields="")
    assert read_mark() == {"currency": "USD", "minor_units": True}


def test_mistakes_in_a_tool_are_explained_in_the_forms_words(acme, service, pay, owner):
    place = {"id": pay["id"]}
    assert "the tool has no such argument" in owner.do("tools.update", place, http__url=service.url + "/{id}").text
    part = {"argument": "cents", "comparison": "over", "value": "$5", "gate": "deny"}
    acme.admin.post("/rules", name="Big ones", tool="pay", parts=[part], per="all")
    text = owner.do("tools.update", place, arguments__0__name="amount").text
    assert 'read by the rule "Big ones". Change' in text
    assert "manifest" not in text


def test_a_fields_label_never_renames_an_option(owner):
    assert wording.format_choice("other", "max") == "Max"
    assert "Very highHighest " in owner.open("/do/agents.create").text
    text = owner.open("/tenant").text
    assert not [word for word in ("Slug", "quota bytes", "Awaits release") if word in text]


def test_a_webhook_takes_only_the_fields_of_its_format(acme, service, owner):
    assert "slack_app" not in owner.open("/do/webhooks.create").text
    owner.do("webhooks.create", format="slack", url=service.url, events="'*'", channel="#left-over")
    [webhook] = acme.admin.list("/webhooks")
    assert (webhook["format"], webhook["events"]) == ("slack", [])
    text = owner.open("/do/webhooks.update", id=webhook["id"]).text
    assert [word in text for word in ("Only for these groups", "Events", "Bot token")] == [True, False, False]


def test_a_run_is_named_by_its_request(acme, support, owner):
    run = acme.start(input="My kettle\nleaks.")
    assert "Fork “My kettle leaks.”" in owner.open("/do/runs.fork", id=run.id).text


def test_changing_a_password_says_that_slack_is_unlinked(owner):
    assert "unlinks your Slack user" in owner.open("/do/me.set_password").text
    assert "unlinks your Slack user" in owner.open("/reset").text
