"""A call that waits for a person is paid once, however its caller behaves."""

import asyncio
import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import httpx2
import pytest
from django.db import connection

from retinue.core import pubsub
from retinue.core.scope import tenant_scope
from retinue.gateway import mcp_server, waiting
from retinue.runs.models import ToolCall
from tests.support.cast import ALLOWED_WRITE, REPEATABLE_WRITE
from tests.support.mcp_clients import at_mcp
from tests.support.outside_agents import OutsideAgent, about, meanwhile, text_of
from tests.support.waiting import eventually

REFUND = {"order": "A-17", "cents": 4000}


@pytest.fixture(autouse=True)
def brief_answers(monkeypatch):
    monkeypatch.setattr(mcp_server, "ANSWER_SECONDS", 0.3)


def approve(acme, worker, **body):
    acme.reviewer.approves(acme.reviewer.inbox()[0], **body)
    worker.drain()


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_over_mcp_a_call_waits_is_joined_and_is_paid_once(acme, payer, service, worker, mode):
    first = payer.calls_by_mcp("act", REFUND | {"retinue_rationale": "It came broken."}, mode)

    call, [approval] = about(first), acme.reviewer.inbox()
    assert (first.is_error, first.structured_content["status"]) == (False, "waiting_for_approval")
    assert all(words in text_of(first) for words in ("has not run", call["id"], f"/console/inbox/{approval['id']}"))
    assert (approval["rationale"], approval["run_kind"], approval["arguments"]) == (
        "It came broken.",
        "external",
        REFUND,
    )
    assert about(payer.calls_by_mcp("act", {"cents": 4000.0, "order": "A-17"}, mode)) == call
    assert about(payer.calls_by_mcp("retinue_wait", {"id": call["id"]}, mode)) == call

    approve(acme, worker)

    assert [request.json() for request in service.received] == [REFUND]  # Nobody was waiting.
    repeat = payer.calls_by_mcp("act", REFUND, mode)
    assert (about(repeat)["id"], json.loads(repeat.content[-1].text)) == (call["id"], {"ok": True})
    assert about(payer.calls_by_mcp("retinue_wait", {"id": call["id"]}, mode))["status"] == "succeeded"
    assert about(payer.calls_by_mcp("act", REFUND, mode))["status"] == "waiting_for_approval"
    assert "repeat" in [rule["kind"] for rule in acme.reviewer.inbox()[0]["rules"]]
    assert len(service.received) == 1


def test_a_wait_ends_when_the_call_is_settled(acme, payer, worker, monkeypatch):
    monkeypatch.setattr(waiting, "POLL_SECONDS", 600)
    response = payer.request("act")
    assert response.status_code == 202
    with meanwhile(payer.reads, response.json(), wait=60) as wait:
        eventually(lambda: pubsub.publish(response.json()["id"]))
        approve(acme, worker)
        assert wait.result(30)["result"] == {"ok": True}


def test_simultaneous_repeats_in_many_sessions_make_one_call(acme, payer):
    with ThreadPoolExecutor(12) as threads:
        calls = list(threads.map(lambda n: payer.calls("act", REFUND, session=f"s{n % 6}"), range(12)))
    assert len({call["id"] for call in calls}) == len(acme.reviewer.inbox()) == 1
    assert sum(call["is_joined"] for call in calls) == 11


def test_a_repeat_joins_a_call_that_a_reviewer_has_edited(acme, payer, service, worker):
    call = payer.calls("act", REFUND)
    approve(acme, worker, arguments=REFUND | {"cents": 1000})

    repeat = payer.calls("act", REFUND)

    assert (repeat["id"], repeat["arguments"]["cents"], len(service.received)) == (call["id"], 1000, 1)
    assert "A person changed this call's arguments" in repeat["message"]
    for cents in (4000, 1000):
        payer.calls("act", REFUND | {"cents": cents})
        approval = acme.reviewer.inbox()[-1]
        assert "repeat" in [rule["kind"] for rule in approval["rules"]]
        assert [earlier["tool_call"] for earlier in approval["repeats"]] == [call["id"]]


def test_a_rejection_is_remembered_across_sessions_and_keys(acme, payer):
    call = payer.calls("act", REFUND)
    acme.reviewer.rejects(acme.reviewer.inbox()[0], reason="Out of warranty.")
    assert "Out of warranty." in payer.reads(call)["message"]
    acme.integrator.post(f"/runs/{call['run']}/cancel")

    repeats = [
        payer.calls("act", REFUND),
        payer.calls("act", REFUND, session="b"),
        OutsideAgent(acme).calls("act", REFUND),
    ]

    assert [(one["status"], "rejected an identical call" in one["message"]) for one in repeats] == [
        ("denied", True)
    ] * 3
    assert acme.reviewer.inbox() == []


def test_another_keys_duplicate_is_shown_as_a_repeat_and_rejecting_it_spares_the_original(acme, payer, service, worker):
    original, duplicate = payer.calls("act", REFUND), OutsideAgent(acme).calls("act", REFUND)
    assert duplicate["id"] != original["id"]
    second = acme.reviewer.inbox()[1]
    assert "repeat" in [rule["kind"] for rule in second["rules"]]

    acme.reviewer.rejects(second)
    approve(acme, worker)

    assert (payer.reads(original)["status"], len(service.received)) == ("succeeded", 1)


def test_a_call_can_be_withdrawn_until_it_is_sent(acme, payer, service, worker):
    withdrawn, kept = payer.calls("act", {"n": 1}), payer.calls("act", {"n": 2})
    assert payer.post(f"/gateway/calls/{withdrawn['id']}/cancel")["status"] == "cancelled"
    assert [approval["tool_call"] for approval in acme.reviewer.inbox()] == [kept["id"]]
    approve(acme, worker)
    assert payer.refused("POST", f"/gateway/calls/{kept['id']}/cancel")["code"] == "not_waiting"
    assert [request.json() for request in service.received] == [{"n": 2}]


def test_a_slow_call_is_answered_as_running_and_its_repeat_gets_the_result(agent_with, service):
    agent, release = agent_with(REPEATABLE_WRITE), service.hold()
    first = agent.calls_by_mcp("act")
    assert (about(first)["status"], first.is_error) == ("executing", False)
    release.set()
    eventually(lambda: agent.run_of(about(first)).call_statuses() == ["succeeded"])

    assert (about(agent.calls_by_mcp("act"))["id"], len(service.received)) == (about(first)["id"], 1)
    assert about(agent.calls_by_mcp("act"))["id"] != about(first)["id"]


@pytest.mark.parametrize("path", ["/mcp?wait=30", "/v1/gateway/calls"])
def test_a_dropped_connection_cancels_nothing_and_collects_nothing(acme, agent_with, service, path):
    agent, release = agent_with(ALLOWED_WRITE), service.hold()
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "act", "arguments": {}}}
    body = json.dumps(message if path.startswith("/mcp") else {"tool": "act"})
    headers = {"Content-Type": "application/json", "Accept": "application/json", "Content-Length": len(body)}
    lines = [
        f"{name}: {value}" for name, value in (agent.headers | headers | {"Idempotency-Key": "a", "Host": "x"}).items()
    ]
    with socket.create_connection(("127.0.0.1", urlsplit(agent.url).port)) as raw:
        raw.sendall("\r\n".join([f"POST {path} HTTP/1.1", *lines, "", body]).encode())
        eventually(lambda: service.received)
    agent.get("/gateway/tools")  # By its reply, the server has seen the connection close.
    release.set()
    eventually(lambda: acme.auditor.list("/tool-calls", status="succeeded"))

    repeat = agent.calls("act")

    assert (repeat["status"], repeat["is_joined"], len(service.received)) == ("succeeded", True, 1)


def test_waits_hold_no_thread_and_no_connection(payer):
    calls = [payer.calls("act", {"n": n}) for n in range(60)]

    async def wait_for_all():
        async with httpx2.AsyncClient(headers=payer.headers, trust_env=False, timeout=90) as http:
            urls = [f"{payer.url}/v1/gateway/calls/{call['id']}?wait=60" for call in calls]
            waits = [asyncio.ensure_future(http.get(url)) for url in urls]
            while not all(pubsub.publish(call["id"]) for call in calls):
                await asyncio.sleep(0.1)
            while (pool := connection.pool.get_stats())["pool_available"] < pool["pool_size"]:
                await asyncio.sleep(0.1)
            assert not any(wait.done() for wait in waits)
            for wait in waits:
                wait.cancel()

    before = threading.active_count()
    asyncio.run(wait_for_all())
    assert threading.active_count() - before < 10


def test_calls_that_no_rule_depends_on_are_forgotten(acme, agent_with):
    agent = agent_with()
    assert len({agent.calls("act")["id"] for _ in range(3)}) == 3
    with tenant_scope(acme.id):
        assert not ToolCall.objects.filter(is_remembered=True).exists()


class TestMcp:
    def post(self, agent, body, path="/mcp", **headers):
        headers = agent.headers | {"Content-Type": "application/json", "Accept": "application/json"} | headers
        return httpx2.post(f"{agent.url}{path}", content=body, headers=headers, trust_env=False)

    def test_it_lists_the_granted_tools_and_retinue_wait(self, payer):
        tools = at_mcp(payer, lambda client: client.list_tools()).tools
        assert [(tool.name, tool.annotations.read_only_hint) for tool in tools] == [
            ("act", False),
            ("retinue_wait", True),
        ]
        assert list(tools[0].input_schema["properties"]) == ["retinue_rationale"]

    @pytest.mark.parametrize(
        ("tool", "arguments", "words"),
        [
            ("retinue_runs_list", {}, "retinue_runs_list"),
            ("retinue_wait", {}, '"id" is a required property'),
            ("retinue_wait", {"id": "nonsense\0"}, "no such call"),
            ("act", {"retinue_rationale": 5}, "must be a string"),
        ],
    )
    def test_bad_input_is_a_tool_error_that_names_the_cause(self, payer, tool, arguments, words):
        result = payer.calls_by_mcp(tool, arguments)
        assert result.is_error
        assert words in text_of(result)

    @pytest.mark.parametrize("number", ["0.10000000000000000000001", "1e999"])
    def test_a_number_is_never_rounded_on_its_way_to_a_tool(self, agent_with, service, number):
        params = '{"name": "act", "arguments": {"amount": %s}}' % number  # noqa: UP031
        response = self.post(agent_with(), f'{{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {params}}}')
        assert "not valid" in response.json()["result"]["content"][0]["text"]
        assert service.received == []

    def test_a_header_names_the_session(self, agent_with):
        agent = agent_with()
        agent.headers["Retinue-Session"] = "chat-7"
        assert agent.run_of(about(agent.calls_by_mcp("act")))["session"] == "chat-7"

    def test_it_refuses_a_foreign_origin_a_bad_option_and_a_revoked_key(self, acme, payer):
        ping = '{"jsonrpc": "2.0", "id": 1, "method": "ping"}'
        assert self.post(payer, ping, Origin="http://localhost:3000").status_code == 200
        for caller in (payer, acme.admin):
            assert self.post(caller, ping, Origin="https://evil.example").status_code == 403
        assert self.post(payer, ping, "/mcp?wait=600").status_code == 400
        acme.admin.delete(f"/api-keys/{payer.id}")
        assert self.post(payer, ping).status_code == 401
