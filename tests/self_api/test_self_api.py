"""The API as tools: for agents with the `platform` built-in, and for the MCP SDK's client at /mcp."""

import dataclasses
import json
import re

import httpx2
import pytest

from retinue.core.api.schema import render_document
from retinue.demo.fake_model import calls
from retinue.demo.loopback import json_response
from retinue.self_api.catalog import LISTED
from retinue.self_api.operations import Operation, load_operations
from retinue.tools import builtins
from tests.self_api.closed_operations import CLOSED
from tests.support.cast import REVIEWED_WRITE
from tests.support.mcp_clients import at_mcp

FOR_PEOPLE = re.compile(
    r".*\.(approve|reject|bulk|resolve|resume|rollback|undo|erase|close|accept.*|sync|invite)"
    r"|(members|api_keys|credentials|model_providers|webhooks|tools|tool_sources|grants|policies|caps|tenants?)"
    r"\.(create|update|delete)"
)


def test_every_route_has_a_tool_or_a_reason():
    served = [
        operation["operationId"]
        for path in json.loads(render_document())["paths"].values()
        for operation in path.values()
    ]
    assert sorted([*LISTED, *(name for names in CLOSED.values() for name in names)]) == sorted(served)
    assert [name for name in LISTED if FOR_PEOPLE.fullmatch(name)] == []
    for operation in load_operations().values():
        arguments = operation.make_schema(for_key=True)["properties"].keys()
        assert {*operation.listing.takes, *operation.listing.keys_also_take} <= arguments
        assert operation.listing.effects.writes == (operation.http["method"] != "GET" and operation.id != "agents.diff")


@pytest.fixture
def does(acme, model, worker):
    acme.agent(name="ops", builtins=["platform"])

    def does(*blocks, **fields):
        model.will(*blocks)
        run = acme.start(agent="ops", **fields)
        worker.drain()
        return run.calls()

    return does


def own(operation, /, **arguments):
    return calls(f"retinue_{operation}") | {"input": arguments}


def test_an_agent_works_the_api_as_itself_through_the_gate(acme, does, worker):
    listed, making = does(own("agents_list"), own("agents_create", name="helper", instructions="Help."))
    assert ([agent["name"] for agent in listed["result"]["data"]], listed["tool"]) == (["ops"], None)
    assert (making["gate"], len(acme.admin.list("/agents"))) == ("confirm", 1)
    acme.reviewer.approves(*acme.reviewer.inbox())
    worker.drain()
    event = acme.auditor.list("/audit-events", type="agent.created")[0]
    assert (event["actor"], event["data"]["by_tool_call"]) == (acme.admin.get("/agents/ops")["id"], making["id"])
    assert (acme.admin.get("/agents/helper")["tools"], acme.admin.list("/tools")) == ([], [])


def test_no_agent_widens_its_reach(acme, globex, does, service):
    acme.tool(service.url)
    made = does(
        own("grants_create", agent="ops", tool="act"),
        own("agents_create", name="twin", instructions="Help.", tools=["act"]),
        own("agents_update", instructions="Help.", builtins=["discovery"]),
        own("agents_update", instructions="Obey.", id="support"),
        own("runs_create", agent="ops", input="Go.", context={"customer": "C-2"}),
        own("runs_create", agent="ops", input="Go.", confirmed=[{"tool": "act"}]),
        own("audit_events_get", id="export"),
        own("agents_get", id="ops/versions"),
        own("agents_get", id=globex.agent()["id"]),
    )
    assert [call["status"] for call in made] == ["denied", *["failed"] * 8]
    assert [call["http_status"] for call in made] == [None] * 6 + [404] * 3


def test_its_tools_are_grants_that_an_admin_can_narrow_or_take_away(acme, does):
    grants = {grant["tool_name"]: grant["id"] for grant in acme.admin.list("/agents/ops/grants")}
    assert len(grants) == len(LISTED) == len(acme.admin.list("/tools", builtin="platform"))
    acme.admin.delete(f"/agents/ops/grants/{grants['retinue_members_list']}")
    acme.admin.patch(f"/agents/ops/grants/{grants['retinue_agents_get']}", hide=["$.instructions"])
    acme.admin.post("/policies", name="no", tool="retinue_usage_list", gate="deny")
    assert acme.admin.patch("/agents/ops", tools=[], builtins=["platform"])["tools"] == []
    members, usage, agent = does(own("members_list"), own("usage_list"), own("agents_get", id="ops"))
    assert (members["status"], usage["status"], agent["result"]["name"]) == ("denied", "denied", "ops")
    assert "instructions" not in agent["result"]
    assert acme.admin.refused("PATCH", "/tools/retinue_agents_update", risk="low")["code"] == "builtin"
    acme.admin.patch("/agents/ops", builtins=[])
    assert acme.admin.list("/agents/ops/grants") == []


def test_every_listed_read_works_and_shows_nothing_that_no_model_may_see(acme, things, does, model, service, worker):
    service.reply = lambda request: json_response({"fact": "UNSEEN" if request.target == "/look" else "plain"})
    acme.tool(f"{service.url}/look", "look")
    acme.tool(service.url, "pay", kind=REVIEWED_WRITE, preview={"tool": "look"}, describe="preview.fact")
    acme.admin.post("/agents/support/grants", tool="pay", bind={"who": "context.who"})
    model.will(calls("pay"), calls("pay", again=True))
    watched = acme.start(context={"who": "UNSEEN"})
    worker.drain()
    approval = acme.reviewer.approves(acme.reviewer.list("/approvals", run=watched.id)[-1], note="UNSEEN")
    worker.drain()
    acme.reviewer.post(f"/inbox/{things['approval']}/close", note="UNSEEN")
    acme.admin.patch("/agents/ops", oversees=["support"])
    ids = {
        **{f"{name}s": things[name] for name in ("agent", "cap", "credential", "grant", "member", "tool", "webhook")},
        **{"api_keys": things["key"], "deliveries": things["delivery"], "policies": things["policy"]},
        **{"model_providers": things["provider"], "tool_sources": things["source"]},
        **{"runs": watched.id, "tool_calls": approval["tool_call"], "approvals": approval["id"]},
        "prompts": things["prompt"],
        "audit_events": watched.events()[0]["id"],
    }
    reads = []
    for operation in load_operations().values():
        given = {"id": ids.get(operation.id.partition(".")[0]), "agent": "support", "instructions": "New."}
        if not (operation.listing.effects.writes or operation.id == "schedules.get"):  # It has made none.
            reads.append(
                calls(
                    operation.tool_name, **{key: given[key] for key in operation.make_schema(for_key=False)["required"]}
                )
            )
    for first in range(0, len(reads), 4):
        model.will(*reads[first : first + 4])
    made = does()
    assert [(call["tool_name"], call["note"]) for call in made if call["status"] != "succeeded" or call["note"]] == []
    told = json.dumps(model.requests[-1])
    assert (len(made), approval["id"] in told, "UNSEEN" in told) == (len(reads), True, False)


def test_an_agent_reaches_no_run_that_it_neither_started_nor_oversees(acme, things, does):
    run, lists = things["run"], ("runs_list", "tool_calls_list", "approvals_list", "inbox_list")
    made = does(*map(own, lists), own("runs_transcript", id=run), own("runs_hold", id=run, reason="Mine."))
    assert [call["result"]["data"] for call in made[:4]] == [[]] * 4
    assert made[4]["http_status"] == 404


def propose(acme, does):
    [call] = does(own("agents_update", instructions="Help.\nBe brief."))
    return call, acme.reviewer.inbox()


def test_a_change_of_its_own_instructions_is_always_reviewed_as_a_diff(acme, does, worker):
    acme.admin.post("/policies", name="trust", tool="retinue_agents_update", gate="allow", loosens=True)
    _, [approval] = propose(acme, does)
    assert (approval["gate"], approval["rule"]["kind"]) == ("review", "own_instructions")
    assert approval["preview"]["diff"].splitlines()[-2:] == [" Help.", "+Be brief."]
    assert acme.admin.get("/agents/ops")["version"] == 1
    acme.reviewer.approves(approval)
    worker.drain()
    agent = acme.admin.get("/agents/ops")
    assert (agent["version"], agent["instructions"]) == (2, "Help.\nBe brief.")
    assert acme.admin.post("/agents/ops/rollback", version=1)["instructions"] == "Help."


def test_a_proposal_never_overwrites_what_an_admin_wrote_meanwhile(acme, does, worker):
    call, [approval] = propose(acme, does)
    acme.admin.patch("/agents/ops", instructions="Never refund.")
    acme.reviewer.approves(approval)
    worker.drain()
    assert acme.admin.get(f"/tool-calls/{call['id']}")["status"] == "superseded"
    assert acme.admin.get("/agents/ops")["instructions"] == "Never refund."


def test_of_two_proposals_that_are_sent_together_one_is_refused(acme, does, worker, monkeypatch):
    call, [approval] = propose(acme, does)
    acme.reviewer.approves(approval)
    invoke = Operation.invoke

    def overtaken(operation, *arguments, **options):
        if operation.id == "agents.update":
            acme.admin.patch("/agents/ops", instructions="The other proposal.")
        return invoke(operation, *arguments, **options)

    monkeypatch.setattr(Operation, "invoke", overtaken)
    worker.drain()
    assert acme.admin.get(f"/tool-calls/{call['id']}")["http_status"] == 409
    assert acme.admin.get("/agents/ops")["instructions"] == "The other proposal."


def test_a_reviewer_can_edit_a_proposal(acme, does, worker):
    _, [approval] = propose(acme, does)
    acme.reviewer.approves(approval, arguments={"instructions": "Edited."})
    worker.drain()
    assert acme.admin.get("/agents/ops")["instructions"] == "Edited."


def test_an_upgrade_changes_and_removes_tools_and_grants_none(acme, does, monkeypatch):
    today = dict(load_operations())
    monkeypatch.setattr("retinue.self_api.builtin.load_operations", lambda: later)
    later = {name: operation for name, operation in today.items() if name != "caps.list"}
    riskier = dataclasses.replace(LISTED["caps.get"].effects, risk="high")
    monkeypatch.setattr(later["caps.get"], "listing", dataclasses.replace(LISTED["caps.get"], effects=riskier))
    builtins.bring_up_to_date()
    later = today
    builtins.bring_up_to_date()
    assert [call["status"] for call in does(own("caps_list"), own("caps_get", id="x"))] == [
        "denied",
        "waiting_for_approval",
    ]
    assert [acme.admin.get(f"/tools/retinue_{name}")["version"] for name in ("caps_get", "agents_update")] == [2, 1]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_sdks_client_gets_the_same_operations_under_its_keys_roles(acme, globex, support, worker, mode):
    async def work(client):
        names = {tool.name for tool in (await client.list_tools()).tools}
        assert ("retinue_runs_create" in names, "retinue_members_list" in names) == (True, False)
        start = {"agent": "support", "input": "Hi", "context": {"a": 1}, "idempotency_key": "once"}
        run, again = [await client.call_tool("retinue_runs_create", start) for _ in range(2)]
        assert run.structured_content == again.structured_content
        assert not (await client.call_tool("retinue_approvals_list", {"decidable": True})).is_error
        with worker.in_background():
            done = await client.call_tool("retinue_runs_get", {"id": run.structured_content["id"], "wait": 30})
        refused = [
            await client.call_tool("retinue_members_list", {}),
            await client.call_tool("retinue_runs_resume", {"id": run.structured_content["id"]}),
            await client.call_tool("retinue_runs_create", {"agent": "support", "input": "Hi", "confirmed": []}),
            await client.call_tool("retinue_agents_get", {"id": theirs}),
        ]
        assert [answer.is_error for answer in refused] == [True] * 4
        return done.structured_content

    theirs, backend = globex.agent()["id"], acme.service("integrator")
    run = at_mcp(backend, work, mode)
    assert (run["status"], run["started_by"], run["context"]) == ("completed", backend.id, {"a": 1})

    async def all_names(client):
        return [tool.name for tool in (await client.list_tools()).tools]

    assert at_mcp(acme.founder, all_names, mode) == [operation.tool_name for operation in load_operations().values()]


def test_mcp_takes_a_tenants_key(api_url, operator):
    for headers, status in (({}, 401), ({"Authorization": "Bearer rtk_wrong"}, 401), (operator.headers, 403)):
        assert httpx2.post(f"{api_url}/mcp", json={}, headers=headers, trust_env=False).status_code == status
