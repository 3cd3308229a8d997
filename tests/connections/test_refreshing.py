"""Tokens are refreshed once, and only a revocation costs a user their connection."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from retinue.connections import user_tokens
from retinue.connections.models import Connection
from retinue.core.scope import database_now, tenant_scope
from retinue.demo.fake_model import calls
from retinue.demo.loopback import Response, json_response
from tests.support.cast import CONFIRMED_WRITE
from tests.support.fakes import hang_up
from tests.support.oauth import EndUser, link_of


@pytest.fixture
def pays(acme, own_tool, plays):
    """Ada's run makes a write that can be neither repeated nor undone."""
    acme.agent(own_tool(kind=CONFIRMED_WRITE))
    return lambda: plays(calls("act"), user="ada", confirmed=[{"tool": "act"}])


def set_times(acme, **seconds):
    with tenant_scope(acme.id):
        Connection.objects.update(**{name: database_now() + timedelta(seconds=one) for name, one in seconds.items()})


def test_a_token_is_refreshed_before_it_expires_and_after_a_401(acme, provider, connected, pays):
    connected("ada", expires_in=3600)
    runs = [pays()]
    assert provider.count_refreshes() == 0
    set_times(acme, refresh_at=0)
    runs.append(pays())
    provider.access.clear()
    runs.append(pays())
    assert (provider.count_refreshes(), provider.acted_as) == (2, ["ada"] * 3)
    assert [run.calls()[0]["result"]["echo"] for run in runs] == ["Bearer [redacted]"] * 3


def test_a_refresh_that_gives_no_refresh_token_keeps_the_old_one(acme, provider, app, pays):
    acme.integrator.post("/connections", app="Mail", user="ada", refresh_token="lasting")
    provider.on_token_request = lambda form: json_response({"access_token": provider.issue("ada")["access_token"]})
    pays(), provider.access.clear(), pays()
    assert ([form["refresh_token"] for form in provider.token_requests], len(provider.acted_as)) == (["lasting"] * 2, 2)


@pytest.mark.parametrize("has_refresh_token", [True, False])
def test_a_revoked_grant_asks_again_and_the_write_is_made_once(acme, provider, app, pays, goes_on, has_refresh_token):
    tokens = {name: one for name, one in provider.issue("ada").items() if has_refresh_token or name == "access_token"}
    acme.integrator.post("/connections", app="Mail", user="ada", **tokens)
    provider.revoke("ada")
    run = pays()
    [connection] = acme.integrator.list("/connections", user="ada")
    assert (connection["status"], connection["disconnect_reason"]) == ("disconnected", "revoked")
    EndUser("ada").connects(link_of(run))
    goes_on()
    assert (run.call_statuses(), provider.acted_as) == (["succeeded"], ["ada"])
    assert not [token for token in provider.issued if token in acme.founder.send("GET", "/tenant/export").text]


@pytest.mark.parametrize("failure", [lambda form: Response(503), lambda form: Response(429, b"Slow down"), hang_up])
def test_an_outage_of_the_token_server_is_no_revocation(acme, provider, connected, pays, worker, failure):
    connected("ada"), provider.access.clear()
    provider.on_token_request = failure
    run = pays()
    assert (run["status"], run.call_statuses()) == ("queued", ["pending"])
    provider.on_token_request = lambda form: None
    worker.drain_through_retries()
    assert (run.call_statuses(), provider.acted_as) == (["succeeded"], ["ada"])


def test_a_token_that_still_works_is_used_if_an_early_refresh_fails(acme, provider, connected, pays):
    connected("ada", expires_in=3600), set_times(acme, refresh_at=0)
    provider.on_token_request = hang_up
    assert (pays().call_statuses(), provider.count_refreshes()) == (["succeeded"], 1)


def test_a_wrong_client_secret_fails_the_call_and_keeps_the_tokens(acme, provider, connected, pays):
    connected("ada"), provider.access.clear()
    acme.admin.patch("/credentials/Mail", value="mistyped")
    [call] = pays().calls()
    assert (call["status"], "invalid_client" in call["note"]) == ("failed", True)
    assert acme.admin.list("/connections")[0]["status"] == "connected"


def test_a_401_to_a_new_token_is_an_ordinary_failure(provider, connected, pays):
    connected("ada")
    provider.find_account = lambda headers: None
    [call] = pays().calls()
    assert (call["status"], call["http_status"], provider.count_refreshes()) == ("failed", 401, 1)


def test_callers_at_once_share_one_refresh_and_take_over_a_dead_lease(acme, provider, app, connected):
    connected("ada", expires_in=1), set_times(acme, refresh_at=0, expires_at=0, refreshing_until=0.5)
    with tenant_scope(acme.id):
        tokens = [user_tokens.load(app["id"], "ada", provider.url) for _ in range(8)]
    with ThreadPoolExecutor(8) as threads:
        assert set(threads.map(user_tokens.UserToken.get, tokens)) == {provider.issued[2]}
    assert provider.count_refreshes() == 1


def test_a_late_refresh_does_not_overwrite_a_new_connection(acme, provider, connected, pays):
    connected("ada"), provider.access.clear()

    def connect_meanwhile(form):
        acme.integrator.post("/connections", app="Mail", user="ada", **provider.issue("ada at work"))

    provider.on_token_request = connect_meanwhile
    pays(), pays()
    assert provider.acted_as == ["ada at work"] * 2


def test_a_401_that_connecting_does_not_mend_fails_the_call_and_keeps_the_account(
    acme, provider, own_tool, plays, goes_on
):
    answer, provider.token_fields = provider.answer, {"refresh_token": None}
    provider.answer = lambda request: json_response({}, 401) if request.target.startswith("/api") else answer(request)
    acme.agent(own_tool())
    run = plays(calls("act"), user="ada")
    EndUser("ada").connects(link_of(run))
    goes_on()
    assert (run["status"], run.call_statuses(), run.calls()[0]["http_status"]) == ("completed", ["failed"], 401)
    assert [one["status"] for one in acme.admin.list("/connections")] == ["connected"]


def test_a_user_cannot_join_a_live_run_that_has_none(acme, own_tool, plays):
    acme.agent(own_tool(kind=CONFIRMED_WRITE))
    plays(calls("act"), thread="chat")
    refusal = acme.integrator.refused("POST", "/runs", agent="support", input="Hi", thread="chat", user="ada")
    assert refusal["code"] == "other_conversation"


def test_a_wider_scope_asks_users_to_connect_again(acme, connected):
    connected("ada")
    assert acme.admin.refused("PATCH", "/oauth-apps/Mail", scope="mail.read mail.send")["code"] == "users_connected"
    acme.admin.patch("/oauth-apps/Mail", scope="mail.read mail.send", disconnect_users=True)
    assert [one["status"] for one in acme.admin.list("/connections")] == ["disconnected"]
