"""On `retinue serve`, whose worker and API are processes of their own: an MCP server in, and /mcp out."""

import json

from retinue.demo.fake_model import Answer, FakeModel, calls
from tests.support.cast import Company
from tests.support.fakes import finishes, text_of
from tests.support.mcp_clients import at_mcp
from tests.support.mcp_servers import McpShop


def through(name, /, **arguments):
    return calls("call_tool") | {"input": {"name": name, "arguments": arguments}}


def script(body):
    """A lead hands the work to a second run and waits for it. That run finds its tool by searching."""
    task, step = body["messages"][0]["content"][0]["text"], len(body["messages"]) // 2
    last = json.loads(text_of(body["messages"][-1]["content"][0])) if step else None
    match task, step:
        case "Lead.", 0:
            block = through("retinue_runs_create", agent="support", input="Work.")
        case "Lead.", 1:
            block = through("retinue_runs_get", id=last["id"], wait=60)
        case "Work.", 0:
            block = calls("search_tools", query="show an order")
        case "Work.", 1:
            block = through(last["tools"][0]["name"], order="A-17")
        case _:
            block = finishes(last.get("output", last))
    return Answer([block])


def test_a_client_starts_a_run_whose_agent_starts_another_that_calls_an_mcp_server(shared_server):
    with FakeModel(script) as model, McpShop() as shop:
        acme = Company(shared_server.operator, model)
        acme.admin.post("/tool-sources", name="shop", mcp={"url": shop.url})
        acme.admin.post("/tools/bulk/accept", source="shop")
        acme.agent(builtins=["discovery", "platform"])
        acme.admin.post("/agents/support/grants", source="shop", hide=["$.card"])

        async def work(client):
            run = await client.call_tool("retinue_runs_create", {"agent": "support", "input": "Lead."})
            return await client.call_tool("retinue_runs_get", {"id": run.structured_content["id"], "wait": 60})

        run = at_mcp(acme.integrator, work).structured_content
        assert (run["status"], run["output"], len(shop.calls())) == ("completed", {"order": "A-17"}, 1)
        assert "Traceback" not in shared_server.output
