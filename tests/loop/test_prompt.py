"""What Retinue adds to a request: as little as it can, and the same each time."""

import json

import pytest

from retinue.demo.fake_model import Answer, calls, says
from retinue.demo.loopback import Response
from retinue.llm.exchange import BYTES_PER_TOKEN
from tests.support.fakes import OWN_TOOLS, finishes

PLAN, READ, BRIEFING, HAND_OFF = "update_plan", "retinue_read_result", "retinue_briefing", "retinue_hand_off"


def extra_tools(request):
    names = [tool["name"] for tool in request["tools"]]
    return names[names.index("ask_user") + 1 :]


def test_a_plain_agent_gets_few_words_and_every_run_and_step_shares_one_prefix(acme, model, service, plays):
    acme.agent(acme.tool(service.url))
    service.reply = lambda request: Response(200, f"Call `{PLAN}`.".encode())
    plays(calls("act", n=1), calls("act", n=2))
    plays()
    first = model.requests[0]
    assert [tool["name"] for tool in first["tools"]] == ["act", *OWN_TOOLS]
    assert all((one["system"], one["tools"]) == (first["system"], first["tools"]) for one in model.requests)
    texts = [block["text"] for block in (*first["system"][1:], *first["messages"][0]["content"][1:])]
    # The benchmark of models counts real tokens. This cautious estimate keeps the prompt from growing back.
    assert len(json.dumps([texts, first["tools"][1:]])) / BYTES_PER_TOKEN <= 450


@pytest.mark.parametrize(
    ("fields", "offered"),
    [
        ({"stages": [{"name": "first"}]}, [PLAN]),
        ({"builtins": ["memory"]}, [READ, BRIEFING]),
        ({"builtins": ["files"]}, [PLAN, READ, BRIEFING]),
        ({"context_management": {"window_tokens": 50_000}}, [PLAN, READ, BRIEFING, HAND_OFF]),
        ({"context_management": {"window_tokens": 200_000}}, []),
        ({"instructions": "Keep your task list with update_plan."}, [PLAN]),
        ({"instructions": "Set prices with update_plan_price."}, []),
    ],
)
def test_a_tool_for_long_work_is_offered_to_an_agent_that_needs_it(acme, model, plays, fields, offered):
    acme.agent()
    acme.admin.patch("/agents/support", **fields)
    run = plays()
    assert (extra_tools(model.requests[0]), run.events("segment.started")) == (offered, [])


def test_the_tool_that_reads_results_is_offered_once_a_result_is_cut_and_then_stays(acme, model, service, plays):
    acme.agent(acme.tool(service.url))
    service.reply = lambda request: Response(200, b"x" * 30_000 + b"The end.")
    first = plays(calls("act", n=1), calls("act", n=2), thread="T")
    second = plays(calls(READ, reference=first.calls()[0]["id"], offset=29_000), thread="T")
    assert ([extra_tools(one) for one in model.requests], "The end." in model.told()) == ([[], *[[READ]] * 4], True)
    assert (len(first.events("segment.started")), second.events("segment.started")) == (1, [])


def test_a_run_with_a_file_can_read_it_from_the_start(acme, model, plays):
    acme.agent()
    acme.workspace()
    acme.founder.put_file("shared/a.txt", "Hello")
    run = plays(files=["shared/a.txt"], by=acme.founder)
    assert (extra_tools(model.requests[0]), run.events("segment.started")) == ([READ], [])


def test_a_plain_agent_hands_off_in_plain_text_and_keeps_its_cached_prefix_until_then(acme, model, service, worker):
    acme.agent(acme.tool(service.url))
    model.will(calls("act"), usage={"input_tokens": 130_000, "output_tokens": 10})
    model.answers += [Answer([says("I have read the order.")]), Answer([finishes()])]
    run = acme.start()
    worker.drain()
    assert "Reply with a summary" in str(model.requests[1]["messages"][-1])
    assert [extra_tools(request) for request in model.requests] == [[], [], [READ]]
    assert [event["data"]["hand_off"] for event in run.events("segment.started")] == ["I have read the order."]
    assert run["status"] == "completed"
