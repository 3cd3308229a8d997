"""OAuth apps, connections, and the pages on which a user connects."""

import time
from types import SimpleNamespace

import pytest

from retinue.connections import code_flow, links
from retinue.connections.models import Connection
from retinue.core.scope import database_now, tenant_scope
from retinue.demo.fake_model import calls
from tests.support.console import signed_in
from tests.support.oauth import EndUser, link_of, query_of


@pytest.fixture
def link(acme, app):
    return acme.integrator.post("/connections", app="Mail", user="ada")["url"]


def status_of(acme):
    return acme.admin.list("/connections", app="Mail")[0]["status"]


def test_a_link_and_an_answer_are_each_good_once(acme, app, provider, link):
    ada = EndUser("ada")
    asked = query_of(EndUser("a preview").opens(link))
    assert (asked["scope"], asked["redirect_uri"]) == ("mail.read", app["redirect_uri"])
    callback = ada.answers(link)
    cookie = "; ".join(f"{name}={value}" for name, value in ada.browser.cookies.items())
    assert ada.browser.get(callback).status_code == 200
    assert ada.browser.get(callback, headers={"Cookie": cookie}).status_code == ada.browser.get(link).status_code == 400
    assert (status_of(acme), len(provider.token_requests)) == ("connected", 1)
    again = acme.integrator.post("/connections", app="Mail", user="ada")
    assert (again["status"], ada.connects(again["url"]).status_code) == ("connected", 200)


def test_an_answer_counts_only_in_its_own_browser_and_in_time(acme, provider, link, monkeypatch):
    ada, bob = EndUser("ada"), EndUser("bob")
    bob.opens(link)
    assert "another browser" in bob.browser.get(ada.answers(link)).text
    monkeypatch.setattr(code_flow, "time", SimpleNamespace(time=lambda: 0))
    callback = ada.answers(link)
    monkeypatch.setattr(code_flow, "time", time)
    assert "expired" in ada.browser.get(callback).text
    assert (status_of(acme), provider.token_requests) == ("not_connected", [])


def test_an_expired_or_mistyped_link_is_refused(acme, link):
    with tenant_scope(acme.id):
        expired = links.make_url(Connection.objects.get(), database_now())
    for url in (expired, link[:-1], link[:-4] + "0000", f"{acme.url}/connect"):
        assert "Ask for a new link" in EndUser("ada").browser.get(url).text


@pytest.mark.parametrize(
    ("settings_of_app", "iss", "connects"),
    [
        ({}, "{}/tenant", True),
        ({}, "{}0", False),
        ({"issuer": "urn:a"}, "{}", False),
        ({"requires_iss": True}, "", False),
    ],
)
def test_the_issuer_is_checked(acme, provider, link, settings_of_app, iss, connects):
    acme.admin.patch("/oauth-apps/Mail", **settings_of_app)
    provider.answer_fields = {"iss": iss.format(provider.url)} if iss else {}
    assert EndUser("ada").connects(link).is_success == bool(provider.token_requests) == connects


def test_the_tenants_product_can_confirm_who_opened_the_link(acme, globex, provider, link):
    acme.admin.patch("/oauth-apps/Mail", confirm_url="https://app.example/connected?from=retinue")
    query = query_of(EndUser("ada").connects(link).headers["Location"])
    confirm = {"confirmation": query["confirmation"], "user": "ada"}
    assert acme.integrator.refused("POST", "/connections/confirm", **confirm | {"user": "bob"})["code"] == "wrong_user"
    assert globex.integrator.refused("POST", "/connections/confirm", **confirm)["attr"] == "confirmation"
    assert (query["from"], status_of(acme), provider.token_requests) == ("retinue", "not_connected", [])
    assert acme.integrator.post("/connections/confirm", **confirm)["status"] == "connected"
    assert acme.integrator.refused("POST", "/connections/confirm", **confirm)["status"] == 409


@pytest.mark.parametrize("field", ["origins", "token_url"])
def test_stored_tokens_never_follow_a_change_of_address(acme, provider, service, own_tool, connected, plays, field):
    acme.agent(own_tool()), connected("ada")
    bob = EndUser("bob")
    callback = bob.answers(acme.integrator.post("/connections", app="Mail", user="bob")["url"])
    change = (
        {"origins": [provider.url, service.url]} if field == "origins" else {field: service.url, "credential": None}
    )
    assert acme.admin.refused("PATCH", "/oauth-apps/Mail", **change)["code"] == "users_connected"
    acme.admin.patch("/oauth-apps/Mail", disconnect_users=True, **change)
    assert plays(calls("act"), user="ada")["status"] == "waiting_for_connection"
    assert (bob.browser.get(callback).status_code, service.received) == (400, [])


def test_a_token_goes_only_in_a_header_to_the_apps_origins(acme, provider, service, own_tool, connected, plays):
    acme.admin.patch("/oauth-apps/Mail", origins=[provider.url, service.url])
    acme.agent(own_tool()), connected("ada")
    acme.admin.patch("/oauth-apps/Mail", origins=[service.url])
    assert "may be sent only to" in plays(calls("act"), user="ada").calls()[0]["note"]
    assert acme.admin.refused("PATCH", "/tools/act", http={"method": "GET"})["attr"] == "http.auth.oauth_app"
    for auth, field in (({"oauth_app": "Mail", "body": "title"}, "body"), ({"header": "X-Key"}, "credential")):
        assert acme.admin.refused("PATCH", "/tools/act", http={"auth": auth})["attr"] == f"http.auth.{field}"


def test_an_app_is_in_the_manifest_and_stays_while_it_is_used(acme, globex, own_tool, connected):
    own_tool(), connected("ada")
    manifest = acme.admin.send("GET", "/manifest").text
    assert "oauth_app: Mail" in manifest
    globex.admin.post("/credentials", name="Mail", value="another-secret")
    assert globex.admin.send("POST", "/manifest", content=manifest).is_success
    auth = globex.admin.patch("/tools/act", http=globex.admin.get("/tools/act")["http"])["http"]["auth"]
    assert (auth["credential"], auth["oauth_app"]) == ("", globex.admin.get("/oauth-apps/Mail")["id"])
    for path in ("/credentials/Mail", "/oauth-apps/Mail"):
        assert acme.admin.refused("DELETE", path)["code"] == "in_use"
    acme.admin.delete("/tools/act"), acme.admin.delete("/oauth-apps/Mail")
    assert acme.admin.list("/connections") == []


def test_a_key_that_is_limited_to_some_agents_cannot_replace_an_account(acme, app):
    acme.agent()
    limited = acme.service("integrator", agents=["support"])
    assert limited.refused("POST", "/connections", app="Mail", user="ada", access_token="t")["code"] == "limited_key"


def test_an_imported_operation_can_be_tried_as_a_user(acme, provider, connected):
    connected("ada")
    document = "openapi: 3.1.0\npaths: {/api: {get: {operationId: me}}}"
    openapi = {"document": document, "base_url": provider.url, "auth": {"oauth_app": "Mail"}}
    acme.admin.post("/tool-sources", name="mail", openapi=openapi)
    acme.admin.post("/tools/me/accept")
    assert acme.admin.post("/tools/me/try", user="ada")["result"] == {"account": "ada", "echo": "Bearer [redacted]"}
    assert acme.admin.refused("POST", "/tools/me/try", user="bob")["code"] == "not_connected"
    assert [event["actor"] for event in acme.auditor.list("/audit-events", type="connection.used")] == [acme.admin.id]


def test_the_console_sets_up_an_app_and_shows_a_waiting_runs_link(acme, provider, plays):
    owner = signed_in(acme, "admin", "integrator")
    urls = {"authorize_url": f"{provider.url}/authorize", "token_url": f"{provider.url}/token", "origins": provider.url}
    assert f"{acme.url}/connect/callback" in owner.do("oauth_apps.create", name="Mail", client_id="id", **urls).text
    tool = acme.tool(provider.url)
    app = acme.admin.get("/oauth-apps/Mail")
    owner.do("tools.update", {"id": tool["id"]}, http__auth__oauth_app=app["id"])
    acme.agent(tool)
    run = plays(calls("act"), user="ada")
    page = owner.open(run.path)
    assert "Waiting for ada to connect their Mail account" in page.text
    assert link_of(run) in page.response.text
    assert "token=" not in signed_in(acme, "reviewer").open(run.path).response.text
    assert "/connect?token=" in owner.do("connections.create", {"app": app["id"]}, user="bob").response.text
    assert "bob at Mail" in owner.open("/connections").text
    assert "ada at Mail" in owner.open(f"/oauth-apps/{app['id']}").text
