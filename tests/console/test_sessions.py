"""Outside agents in the console."""

import re

from tests.support.cast import REVIEWED_WRITE, Caller
from tests.support.outside_agents import OutsideAgent


def test_an_admin_creates_an_agents_key_and_a_client_tool(acme, support, owner):
    page = owner.do("agents.create_key", {"agent": support["id"]}, name="laptop", context='{"customer": "C-1"}')

    assert f"{acme.url}/mcp" in page.text
    assert len(Caller(acme.url, re.findall(r"rta_\w+", page.text)[0]).get("/gateway/tools")["data"]) == 2
    assert "laptop" in owner.open(f"/agents/{support['id']}").text
    owner.do("tools.create", name="own", description="Runs here.", client__claim_within_seconds="1 minute")
    assert acme.admin.get("/tools/own")["client"] == {"claim_within_seconds": 60}


def test_people_find_a_session_and_read_the_rationale_as_the_agents_own_claim(acme, service, owner, worker):
    acme.agent(acme.tool(service.url, kind=REVIEWED_WRITE))
    agent = OutsideAgent(acme, user="u-42")
    call = agent.calls("act", rationale="<b>Trust me</b>", session="chat-7")

    card = owner.open(call["url"])

    assert ("an outside agent\u2019s own claim, unchecked<b>Trust me</b>" in card.text, "u-42" in card.text) == (
        True,
        True,
    )
    owner.submit(card, "approve")
    worker.drain()
    assert f"/console/runs/{call['run']}" in owner.open("/runs", session="chat-7").links
    page = owner.open(f"/runs/{call['run']}")
    assert all(words in page.text for words in ("own claim: <b>Trust me</b>", "approved it", "The session is open"))
    assert not [words for words in ("Say something", "Fork", "Tokens") if words in page.text]
