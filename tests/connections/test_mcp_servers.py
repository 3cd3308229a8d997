"""An MCP server that requires OAuth."""

import pytest
from starlette.responses import JSONResponse

from retinue.demo.fake_model import calls
from retinue.demo.loopback import json_response
from retinue.tools.model_schemas import as_model_name
from tests.support.mcp_servers import CURRENT, McpShop
from tests.support.oauth import EndUser, link_of


def protect(shop, provider, service):
    """Has the server take only the provider's tokens, and publish its metadata at `service`."""
    challenge = {"WWW-Authenticate": f'Bearer resource_metadata="{service.url}/metadata", scope="orders"'}
    shop.intercept = lambda _, headers: None if provider.find_account(headers) else JSONResponse({}, 401, challenge)
    shop.metadata = {"resource": shop.url, "authorization_servers": [provider.url]}
    service.reply = lambda request: json_response(shop.metadata)
    provider.is_public = True
    provider.metadata["registration_endpoint"] = f"{provider.url}/register"


@pytest.mark.parametrize("revision", [CURRENT, "2025-11-25"])
def test_each_user_calls_with_their_own_token_and_session(acme, provider, service, plays, goes_on, revision):
    with McpShop(revision) as shop:
        protect(shop, provider, service)
        app = acme.admin.post("/oauth-apps", name="Shop", mcp_url=shop.url)
        assert (app["client_id"], app["scope"], app["resource"]) == ("retinue", "orders", shop.url)
        source = {"name": "shop", "mcp": {"url": shop.url, "auth": {"oauth_app": "Shop"}}}
        EndUser("ada").connects(acme.admin.post("/connections", app="Shop", user="ada")["url"])
        assert acme.admin.refused("POST", "/tool-sources", **source)["attr"] == "user"
        assert acme.admin.refused("POST", "/tool-sources", **source, user="bob")["code"] == "not_connected"
        acme.admin.post("/tool-sources", **source, user="ada")
        assert acme.admin.post("/tool-sources/shop/sync", user="ada")["imported"] == 2
        acme.admin.post("/tools/bulk/accept", source="shop")
        acme.agent(), acme.admin.post("/agents/support/grants", source="shop")

        provider.access.clear()
        runs = [plays(calls("look_up", order="A-17"), user=user) for user in ("ada", "bob")]
        EndUser("bob").connects(link_of(runs[1]))
        goes_on()
        assert [run.call_statuses() for run in runs] == [["succeeded"]] * 2
        assert [provider.find_account(headers) for headers in shop.calls()] == ["ada", "bob"]
        assert len(set(shop.sessions())) == (1 if revision == CURRENT else 2)
        assert ([form["resource"] for form in provider.token_requests], provider.count_refreshes()) == (
            [shop.url] * 3,
            1,
        )

        provider.revoke("bob")
        refund = plays(calls(as_model_name("orders.refund"), order="A-17", cents=5), user="bob")
        acme.reviewer.approves(acme.reviewer.inbox()[0])
        goes_on()
        EndUser("bob").connects(link_of(refund))
        goes_on()
        assert (refund.call_statuses(), shop.refunds) == (["succeeded"], [("A-17", 5)])


def test_discovery_refuses_what_is_not_safe(acme, provider, service):
    def refusal():
        return acme.admin.refused("POST", "/oauth-apps", name="Shop", mcp_url=shop.url)["detail"]

    with McpShop() as shop:
        protect(shop, provider, service)
        del provider.metadata["registration_endpoint"]
        assert "give its `client_id`" in refusal()
        provider.metadata["code_challenge_methods_supported"] = ["plain"]
        assert "PKCE" in refusal()
        provider.metadata["issuer"] = service.url
        assert "gives its issuer as" in refusal()
        shop.metadata["resource"] = service.url
        assert "another resource" in refusal()
        shop.metadata = []
        assert "cannot be used" in refusal()
    assert acme.admin.refused("POST", "/oauth-apps", name="Shop")["attr"] == "client_id"
