"""An agent's key opens that agent's granted tools, and nothing else."""

from datetime import UTC, datetime, timedelta

import pytest

from retinue.core import pubsub
from retinue.core.scope import tenant_scope
from retinue.gateway import waiting
from retinue.gateway.sessions import cancel_revoked_sessions
from retinue.records.tenant_deletion import remove_deleted_tenants
from retinue.runs.models import Run
from tests.support.cast import Company
from tests.support.outside_agents import OutsideAgent, meanwhile, text_of
from tests.support.waiting import eventually


def is_awaited(call):
    return eventually(lambda: pubsub.publish(call["id"]))


def test_a_key_lists_only_granted_tools_without_their_bound_arguments(acme, service):
    schema = {"type": "object", "properties": {"customer": {"type": "string"}, "order": {"type": "string"}}}
    acme.tool(service.url, "orders.show", input_schema=schema), acme.tool(service.url, "secret")
    acme.agent()
    acme.founder.post("/agents/support/grants", tool="orders.show", bind={"customer": "context.customer"})
    agent = OutsideAgent(acme, context={"customer": "C-1"})

    [tool] = agent.get("/gateway/tools")["data"]

    assert list(tool["input_schema"]["properties"]) == ["order"]
    for name in (tool["name"], "orders.show"):
        call = agent.calls(name, {"order": "A"})
        assert (call["status"], call["arguments"]) == ("succeeded", {"order": "A"})
        assert "C-1" not in str(call)
    assert [request.json() for request in service.received] == [{"customer": "C-1", "order": "A"}] * 2
    assert agent.calls("orders.show", {"customer": "C-2"})["status"] == "denied"
    assert agent.calls("secret")["status"] == agent.calls("nothing")["status"] == "denied"
    assert f"Your tools are: {tool['name']}." in agent.calls("nothing")["message"]
    assert len(service.received) == 2


def test_a_key_sees_only_its_own_calls(acme, operator, payer):
    call, globex = payer.calls("act"), Company(operator)
    globex.agent()
    for other in (OutsideAgent(acme), OutsideAgent(globex)):
        for method, suffix in [("GET", ""), ("POST", "/cancel"), ("POST", "/claim")]:
            assert other.refused(method, f"/gateway/calls/{call['id']}{suffix}")["status"] == 404
        assert "no such call" in text_of(other.calls_by_mcp("retinue_wait", {"id": call["id"]}))
    assert "only on /v1/gateway" in payer.refused("GET", f"/tool-calls/{call['id']}")["detail"]


def test_whoever_created_the_key_cannot_review_its_calls(acme, payer):
    OutsideAgent(acme, by=acme.founder).calls("act")
    [approval] = acme.reviewer.inbox()
    assert acme.founder.refused("POST", f"/approvals/{approval['id']}/approve")["code"] == "self_review"


def test_a_key_is_no_wider_than_the_key_that_creates_it(acme, payer):
    acme.agent(name="other")
    soon = datetime.now(UTC) + timedelta(hours=1)
    narrow = acme.service("integrator", agents=["support"], expires_at=soon.isoformat())

    assert narrow.refused("POST", "/agents/other/keys", name="k")["status"] == 404
    later = (soon + timedelta(hours=1)).isoformat()
    assert narrow.refused("POST", "/agents/support/keys", name="k", expires_at=later)["attr"] == "expires_at"
    made = narrow.post("/agents/support/keys", name="k")
    assert datetime.fromisoformat(made["expires_at"]) == soon
    narrow.delete(f"/api-keys/{made['id']}")


def test_a_context_must_fit_the_agents_schema(acme):
    acme.agent(context_schema={"type": "object", "required": ["customer"]})
    assert acme.admin.refused("POST", "/agents/support/keys", name="k")["attr"] == "context"


@pytest.mark.parametrize("ending", ["revoke", "demote", "remove", "delete_agent"])
def test_a_key_stops_at_once_even_while_it_waits(acme, payer, ending, monkeypatch):
    # Deleting an agent sends no signal. Without one, the other waits would last until the test's patience ends.
    monkeypatch.setattr(waiting, "POLL_SECONDS", 0.1 if ending == "delete_agent" else 600)
    call, creator = payer.calls("act"), f"/members/{acme.integrator.id}"
    with meanwhile(payer.send, "GET", f"/gateway/calls/{call['id']}?wait=60") as wait:
        is_awaited(call)
        {
            "revoke": lambda: acme.admin.delete(f"/api-keys/{payer.id}"),
            "demote": lambda: acme.admin.patch(creator, roles=["auditor"]),
            "remove": lambda: acme.admin.delete(creator),
            "delete_agent": lambda: acme.admin.delete("/agents/support"),
        }[ending]()
        assert wait.result(30).status_code == 401
    assert payer.request("act").status_code == 401
    cancel_revoked_sessions()
    assert payer.run_of(call).state() == ("cancelled", "key_revoked")
    assert (payer.run_of(call).call_statuses(), acme.reviewer.inbox()) == (["cancelled"], [])


def test_deleting_a_tenant_stops_its_agents_and_removes_their_sessions(acme, operator, payer):
    payer.calls("act")
    operator.delete(f"/tenants/{acme.id}")
    assert payer.request("act").status_code == 401
    remove_deleted_tenants()
    with tenant_scope(acme.id):
        assert not Run.objects.exists()


def test_a_call_approved_before_the_sweeper_looks_is_not_sent(acme, payer, service, worker):
    call = payer.calls("act")
    acme.admin.delete(f"/api-keys/{payer.id}")
    acme.reviewer.approves(acme.reviewer.inbox()[0])
    worker.drain()
    assert (payer.run_of(call).call_statuses(), service.received) == (["denied"], [])


def test_a_revoked_key_does_not_get_the_result_of_its_slow_call(acme, agent_with, service):
    agent, release = agent_with(), service.hold()
    with meanwhile(agent.request, "act") as request:
        eventually(lambda: service.received)
        acme.admin.delete(f"/api-keys/{agent.id}")
        assert request.result(30).status_code == 401
    release.set()
    eventually(lambda: acme.auditor.list("/tool-calls", status="succeeded"))
