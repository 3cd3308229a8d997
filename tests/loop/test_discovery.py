"""An agent with hundreds of grants searches them, and calls them through one tool."""

import json

import pytest

from retinue.demo.fake_model import calls
from tests.support.cast import READ, REVIEWED_WRITE
from tests.support.fakes import OWN_TOOLS

REFUND = {"customer": {"type": "string"}, "cents": {"type": "integer"}, "$note": {"type": "string"}}


@pytest.fixture
def discovers(acme, service):
    acme.agent(builtins=["discovery"])
    schema = {"properties": REFUND, "required": ["customer", "cents"]}
    acme.tool(service.url, "issueRefund", kind=REVIEWED_WRITE, description="Pays money back.", input_schema=schema)
    acme.tool(service.url, "refund_everything")
    return acme.admin.post("/agents/support/grants", tool="issueRefund", bind={"customer": "context.customer"})


@pytest.fixture
def does(acme, discovers, model, worker):
    def does(*blocks):
        model.will(*blocks)
        run = acme.start(context={"customer": "C-1"})
        worker.drain()
        return run.calls()

    return does


def search(query):
    return calls("search_tools", query=query)


def through(name, /, **arguments):
    return calls("call_tool") | {"input": {"name": name, "arguments": arguments}}


def test_the_prompt_is_the_same_with_one_grant_and_with_hundreds(acme, does, model, service):
    does()
    paths = {
        f"/{n}": {"get": {"operationId": f"list_{n}", "summary": f"Lists the widgets of shelf {n}."}}
        for n in range(200)
    }
    paths["/zh"] = {"get": {"operationId": "zh", "summary": "\u67e5\u8be2\u8ba2\u5355\u72b6\u6001"}}
    document = json.dumps({"openapi": "3.1.0", "paths": paths})
    acme.admin.post("/tool-sources", name="api", openapi={"document": document, "base_url": service.url})
    acme.admin.post("/tools/bulk/accept", source="api")
    acme.admin.post("/agents/support/grants", source="api")
    queries = {"refunds": "issueRefund", "pay money": "issueRefund", "widget on shelf 137": "list_137"}
    queries |= {"list_7": "list_7", "\u8ba2\u5355": "zh"}
    *found, called = does(*map(search, queries), through("list_137"))
    assert [one["result"]["tools"][0]["name"] for one in found] == list(queries.values())
    assert (called["status"], [request.target for request in service.received]) == ("succeeded", ["/137"])
    first, *later = (request["tools"] for request in model.requests)
    assert ([tool["name"] for tool in first], later) == (
        ["search_tools", "call_tool", *OWN_TOOLS, "retinue_read_result"],
        [first] * (len(model.requests) - 1),
    )


def test_the_gate_and_the_reviewer_see_the_real_tool(acme, does, model, service, worker):
    [found] = does(search("refund"))
    [tool] = found["result"]["tools"]
    cents, note = tool["input_schema"]["properties"]
    assert (found["tool"], cents, "C-1" in json.dumps(model.requests)) == (None, "cents", False)
    [call] = does(through("issueRefund", cents=5, **{note: "Sorry."}))
    [approval] = acme.reviewer.inbox()
    assert (call["tool_name"], approval["tool_name"], service.received) == ("issueRefund", "issueRefund", [])
    acme.reviewer.approves(approval)
    worker.drain()
    assert service.received[0].json() == {"customer": "C-1", "cents": 5, "$note": "Sorry."}


def test_nothing_gets_past_the_gate_through_it(does, service):
    made = does(
        through("refund_everything"),
        through("issueRefund", cents=5, customer="C-2"),
        through("issueRefund", cents="five"),
        through("call_tool", name="refund_everything"),
        calls("call_tool", arguments="{}"),
        calls("search_tools"),
        search("zebra \x00 ' & !"),
    )
    assert [call["status"] for call in made] == [
        "denied",
        "denied",
        "failed",
        "denied",
        "failed",
        "failed",
        "succeeded",
    ]
    assert (made[-1]["result"]["some_names"], service.received) == (["issueRefund"], [])


def test_a_run_finds_the_version_it_began_with_and_nothing_that_was_revoked(acme, discovers, model, service, worker):
    acme.admin.post("/agents/support/grants", tool=acme.tool(service.url, "money", kind=READ)["id"])
    model.will(search("money"))
    run = acme.start()
    acme.admin.patch("/tools/money", description="Changed since.")
    acme.admin.delete(f"/agents/support/grants/{discovers['id']}")
    worker.drain()
    assert [tool["description"] for tool in run.calls()[0]["result"]["tools"]] == ["Does something."]


def test_a_turns_searches_are_bounded_and_a_run_keeps_its_way_to_its_grants(acme, discovers, model, worker):
    model.will(*(search("refund") for _ in range(9)))
    run = acme.start()
    acme.admin.patch("/agents/support", builtins=[])
    worker.drain()
    assert run.call_statuses() == ["succeeded"] * 8 + ["failed"]
