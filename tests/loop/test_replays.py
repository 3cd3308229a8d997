"""Public recordings and tasks, replayed through the loop. They are read in place from ../shared/data."""

import json

import pytest
import yaml

from retinue.demo.fake_model import calls
from retinue.demo.loopback import Response
from tests.support.cast import READ, REVIEWED_WRITE
from tests.support.fakes import text_of
from tests.support.public_data import DATA, RETAIL_WRITES, needs_data

pytestmark = needs_data


def plain(messages):
    """Messages with each tool result as one string, the form that the recordings have."""

    def block_of(block):
        if block["type"] != "tool_result":
            return block
        content = block["content"] if isinstance(block["content"], str) else text_of(block)
        return (block["tool_use_id"], content, block.get("is_error", False))

    return [(message["role"], [block_of(block) for block in message["content"]]) for message in messages]


@pytest.mark.parametrize(
    "name", ["anthropic_mixed_strict_tool_run", "anthropic_tool_with_thinking", "multiple_parallel_tool_calls"]
)
def test_a_recorded_conversation_is_carried_on_as_its_own_client_did(acme, model, service, worker, name):
    interactions = yaml.safe_load((DATA / "anthropic-recordings" / f"{name}.yaml").read_text())["interactions"]
    requests = [interaction["request"]["parsed_body"] for interaction in interactions]
    replies = [interaction["response"]["parsed_body"] for interaction in interactions]
    blocks = [block for message in requests[-1]["messages"] for block in message["content"]]
    results = {block["tool_use_id"]: block["content"] for block in blocks if block["type"] == "tool_result"}
    uses = [block for block in blocks if block["type"] == "tool_use"]

    def recorded_result(request):
        [use] = [use for use in uses if (f"/{use['name']}", use["input"]) == (request.target, request.json())]
        return Response(200, results[use["id"]].encode())

    service.reply = recorded_result
    tools = [
        acme.tool(f"{service.url}/{tool['name']}", tool["name"], input_schema=tool["input_schema"])
        for tool in requests[0]["tools"]
    ]
    acme.agent(*tools, completion="end_turn", model=requests[0]["model"], thinking=None)
    for reply in replies:
        model.will(*reply["content"], stop_reason=reply["stop_reason"], usage=reply["usage"])

    run = acme.start(blocks[0]["text"])
    worker.drain()

    for sent in model.requests:
        assert sent["messages"][0]["content"].pop()["text"].startswith("(It is ")
    assert [plain(sent["messages"]) for sent in model.requests] == [plain(sent["messages"]) for sent in requests]
    assert (run["status"], run["output"]) == ("completed", replies[-1]["content"][0]["text"])
    assert len(service.received) == len(uses)
    for count in ("input_tokens", "output_tokens"):
        assert run["usage"][count] == sum(reply["usage"][count] for reply in replies)


def test_the_retail_tasks_arrive_once_in_order_and_no_write_before_its_approval(acme, model, service, worker):
    tasks = json.loads((DATA / "tau2-retail" / "tasks.json").read_text())
    expected = [
        [(action["name"], action["arguments"]) for action in task["evaluation_criteria"]["actions"]] for task in tasks
    ]
    names = sorted({name for actions in expected for name, _ in actions})
    kinds = {name: REVIEWED_WRITE if name.startswith(RETAIL_WRITES) else READ for name in names}
    acme.agent(*(acme.tool(f"{service.url}/{name}", name, kind=kind) for name, kind in kinds.items()))

    def arrived():
        return [(request.target[1:], request.json()) for request in service.received]

    approved, keys = 0, set()
    for task, actions in zip(tasks, expected, strict=True):
        service.received.clear()
        for name, arguments in actions:
            model.will(calls(name, **arguments))
        user = task["user_scenario"]["instructions"]  # The user's email address is in `known_info`.
        run = acme.start("\n".join(user[part] or "" for part in ("known_info", "reason_for_call", "task_instructions")))
        worker.drain()
        for position, (name, arguments) in enumerate(actions):
            if kinds[name] is REVIEWED_WRITE:
                assert arrived() == actions[:position]
                [approval] = acme.reviewer.inbox()
                assert (approval["tool_name"], approval["arguments"]) == (name, arguments)
                acme.reviewer.approves(approval)
                approved += 1
                worker.drain()
        assert json.dumps(arrived()) == json.dumps(actions)  # As text, so that the order of keys counts too.
        assert run["status"] == "completed"
        keys |= {request.headers["Idempotency-Key"] for request in service.received}
    assert (len(tasks), len(keys), approved) == (114, 550, 176)
