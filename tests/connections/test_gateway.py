"""An outside agent's calls act as the `user` of its key."""

import asyncio

import httpx2
import mcp_types as types
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support.cast import ALLOWED_WRITE
from tests.support.oauth import EndUser
from tests.support.outside_agents import OutsideAgent, about, text_of


@pytest.fixture
def ada(acme, own_tool):
    acme.agent(own_tool(kind=ALLOWED_WRITE))
    return OutsideAgent(acme, user="ada")


def test_rest_gives_the_link_and_the_call_goes_on_by_itself(acme, provider, ada, connected, goes_on):
    response = ada.request("act", wait=60)
    call = response.json()
    assert (response.status_code, call["connect_url"] in call["message"]) == (202, True)
    goes_on()
    assert ada.run_of(call)["status"] == "waiting_for_connection"
    connected("bob")
    assert OutsideAgent(acme, user="bob").calls("act")["result"]["account"] == "bob"  # This is no repeat of Ada's call.
    assert "no `user`" in OutsideAgent(acme).calls("act")["message"]
    EndUser("ada").connects(call["connect_url"])
    goes_on()
    assert (ada.reads(call)["status"], ada.run_of(call)["status"]) == ("succeeded", "running")
    provider.revoke("ada")
    assert ada.calls("act", {"again": True})["connect_url"]
    assert provider.acted_as == ["bob", "ada"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_mcp_gives_the_link_in_text(ada, mode):
    result = ada.calls_by_mcp("act", mode=mode)
    assert (result.is_error, about(result)["connect_url"] in text_of(result)) == (False, True)


@pytest.mark.parametrize(
    ("action", "status", "acted_as"), [("accept", "succeeded", ["ada"]), ("decline", "cancelled", [])]
)
def test_mcp_asks_by_url_elicitation_if_the_client_can(ada, provider, goes_on, action, status, acted_as):
    async def elicit(context, params):
        if action == "accept":
            await asyncio.to_thread(lambda: (EndUser("ada").connects(params.url), goes_on()))
        return types.ElicitResult(action=action)

    async def call():
        async with (
            httpx2.AsyncClient(headers=ada.headers, trust_env=False, timeout=90) as http,
            Client(streamable_http_client(f"{ada.url}/mcp", http_client=http), elicitation_callback=elicit) as client,
        ):
            return await client.call_tool("act", {})

    result = asyncio.run(call())
    assert (about(result)["status"], provider.acted_as, "token=" in text_of(result)) == (status, acted_as, False)
