"""The ways in which servers of the Chat Completions API differ from OpenAI's own."""

from decimal import Decimal

import pytest

from retinue.demo.fake_model import calls, thinks
from retinue.demo.loopback import Response, json_response
from tests.support.cast import ALLOWED_WRITE
from tests.support.documents import image
from tests.support.providers import OpenAI


@pytest.fixture
def cloud(connect):
    return connect(OpenAI)


def piece(arguments, name=None, **fields):
    return {"tool_calls": [{**fields, "function": {"name": name, "arguments": arguments}}]}


ONE, TWO = '{"cents": 1}', '{"cents": 2}'
WAYS_TO_SEND_TWO_CALLS = {
    "interleaved": [
        *(piece('{"cents"', "act", index=0, id="a"), piece('{"cents"', "act", index=1, id="b")),
        *(piece(": 2}", index=1), piece(": 1}", index=0)),
    ],
    "without an index": [piece('{"cents"', "act", id="a"), piece(": 1}"), piece(TWO, "act", id="b")],
    "without an index or an id": [piece(ONE, "act"), piece(TWO, "act")],
    "all at index 0": [piece(ONE, "act", index=0, id="a"), piece(TWO, "act", index=0, id="b")],
    "with the name in every piece": [
        *(piece('{"cents"', "act", index=0, id="a"), piece(": 1}", "act", index=0, id="a")),
        piece(TWO, "act", index=1, id="b"),
    ],
    "with a new id in every piece": [
        *(piece('{"cents"', "act", index=0, id="a"), piece(": 1}", index=0, id="b")),
        piece(TWO, "act", index=1, id="c"),
    ],
    "with one id for both": [piece(ONE, "act", index=0, id="call_0"), piece(TWO, "act", index=1, id="call_0")],
    "as objects, with odd ids": [piece({"cents": n + 1}, "act", index=n, id=f"functions.act:{n}") for n in (0, 1)],
}


@pytest.mark.parametrize("way", WAYS_TO_SEND_TWO_CALLS)
def test_parallel_calls_are_told_apart(acme, cloud, service, worker, way):
    cloud.will_stream(*WAYS_TO_SEND_TWO_CALLS[way], finish_reason="stop")
    run = acme.start()
    worker.drain()
    assert (run["status"], [one.json() for one in service.received]) == ("completed", [{"cents": 1}, {"cents": 2}])


def test_an_id_that_the_server_has_used_before_is_replaced(acme, cloud, service, worker):
    for arguments in (ONE, TWO):
        cloud.will_stream(piece(arguments, "act", index=0, id="call_0"))
    acme.start()
    worker.drain()
    ids = [message["tool_call_id"] for message in cloud.received[-1].json()["messages"] if message["role"] == "tool"]
    assert (ids[0], len(set(ids)), len(service.received)) == ("call_0", 2, 2)


@pytest.mark.parametrize(("arguments", "tokens"), [('{"cents": 12', 9), ("", 9), ("{}", 16_000)])
def test_half_a_call_is_not_sent_though_the_server_calls_it_whole(acme, cloud, service, worker, arguments, tokens):
    whole, half = piece(ONE, "act", index=0, id="a"), piece(arguments, "act", index=1, id="b")
    cloud.will_stream(whole, half, usage={"prompt_tokens": 5, "completion_tokens": tokens})
    run = acme.start()
    worker.drain()
    assert (run["status"], service.received, cloud.told().startswith("Error: ")) == ("completed", [], True)


def test_a_server_that_counts_no_tokens_is_charged_an_estimate(acme, cloud, worker):
    cloud.will_stream(piece(ONE, "act", index=0, id="a"))
    run = acme.start()
    worker.drain()
    first = run.events("model.replied")[0]["data"]
    assert (first["is_estimate"], first["usage"]["input_tokens"] > 200, Decimal(first["cost_usd"]) > 0) == (True,) * 3


def test_a_server_that_ignores_the_limit_on_a_reply_is_cut_off(acme, cloud, service, worker):
    acme.admin.patch("/agents/support", limits={"max_output_tokens": 50})
    cloud.will_stream(*[{"content": " and"}] * 5000, piece(ONE, "act", index=0, id="a"))
    run = acme.start()
    worker.drain()
    first = run.events("model.replied")[0]["data"]
    assert (first["stop_reason"], first["text"], service.received) == ("max_tokens", " and" * 51, [])
    assert (first["usage"]["output_tokens"], first["is_estimate"]) == (51, True)


@pytest.mark.parametrize(
    ("delta", "reason"), [({"refusal": "I cannot."}, "stop"), ({"content": "I"}, "content_filter")]
)
def test_a_refusal_stops_the_run(acme, cloud, worker, delta, reason):
    cloud.will_stream(delta, finish_reason=reason)
    run = acme.start()
    worker.drain()
    assert run.state() == ("needs_human", "refusal")


def test_text_goes_as_plain_strings_and_reasoning_goes_back_in_its_own_field(acme, cloud, worker):
    cloud.will(thinks("It is owed."), calls("act"))
    run = acme.start()
    worker.drain()
    messages = cloud.received[-1].json()["messages"]
    assert [(one["role"], type(one["content"])) for one in messages] == [
        (role, str) for role in ("system", "user", "assistant", "tool")
    ]
    assert (messages[2]["reasoning_content"], run.calls()[0]["rationale"]) == ("It is owed.", "It is owed.")


def test_schemas_get_what_openai_requires(acme, cloud, service, worker):
    schema = {"type": "object", "properties": {"ids": {"type": "array"}, "kind": {"const": {"type": "arrays"}}}}
    acme.admin.patch(
        "/agents/support", tools=[acme.tool(service.url, "tag", input_schema=schema, kind=ALLOWED_WRITE)["id"]]
    )
    run = acme.start()
    worker.drain()
    assert (run["status"], cloud.requests[0]["tools"][0]["input_schema"]["properties"]["ids"]["items"]) == (
        "completed",
        {},
    )


def test_a_tool_without_arguments_may_be_called_with_none(acme, cloud, service, worker):
    tool = acme.tool(service.url, "ping", input_schema={"type": "object", "additionalProperties": False})
    acme.admin.patch("/agents/support", tools=[tool["id"]])
    cloud.will_stream(piece("", "ping", index=0, id="a"))
    acme.start()
    worker.drain()
    assert len(service.received) == 1


def test_a_model_without_vision_loses_only_the_files(acme, cloud, service, worker):
    replies = iter([json_response({"receipt": "R-7"}), Response(200, image(), {"Content-Type": "image/png"})])
    service.reply = lambda request: next(replies)
    cloud.will(calls("act", n=1), calls("act", n=2))
    cloud.will_answer(500, "image input is not supported - hint: provide the mmproj")
    run = acme.start()
    worker.drain()
    assert (run["status"], run.events("segment.started"), '"image"' in cloud.prompt()) == ("completed", [], False)
    assert all(text in cloud.prompt() for text in ("R-7", "You cannot be shown"))


def test_there_is_no_default_model(acme, serve, worker):
    serve(OpenAI).register(acme, "ours", tiers={})
    acme.agent(provider="ours", model="fast")
    assert "`tiers.balanced`" in acme.integrator.refused("POST", "/runs", agent="support", input="Hi")["detail"]
    assert "`tiers.balanced`" in acme.admin.post("/model-providers/ours/test")["error"]
    assert acme.admin.post("/model-providers/ours/test", model="small")["ok"]
    acme.admin.patch("/model-providers/ours", tiers={"balanced": "small"})
    run = acme.start()
    worker.drain()
    assert (run["status"], run["model"], run["cost_usd"]) == ("completed", "small", None)
