"""A conversation never outgrows its window. The stand-in refuses any request that parts a call from its result."""

import json
import random

import pytest

from retinue.demo.fake_model import Answer, calls, says, thinks
from retinue.demo.loopback import Response
from tests.support.fakes import finishes, uses

WINDOW = 12_000
HAND_OFF = {
    "goal": "Count",
    "done": ["Page 1"],
    "facts": [{"fact": "It is 7", "reference": "run/a"}],
    "next": ["Page 2"],
}


@pytest.fixture
def reader(acme, service, model):
    """An agent whose tool gives as many characters as it is asked for."""

    def reader(**terms):
        service.reply = lambda request: Response(200, b"r" * json.loads(request.body)["n"])
        acme.agent(
            acme.tool(service.url), context_management={"window_tokens": WINDOW, **terms}, limits={"max_steps": 200}
        )
        model.rules.window_tokens = WINDOW

    return reader


def follows(model, steps, when_asked):
    """The model makes these calls, and answers a request to hand off as `when_asked` does."""
    steps = list(steps)

    def script(body):
        model.requests.append(body)
        is_asked = "nearly full" in str(body["messages"][-1])
        return Answer((is_asked and when_asked()) or [thinks("Next."), *(steps.pop(0) if steps else [finishes()])])

    model.script = script


def pages(count, size=4000):
    return [[calls("act", n=size, page=page)] for page in range(count)]


def first_after_hand_off(model):
    return next(request for request in model.requests if "restarts here" in str(request["messages"][0]))


def test_compaction_goes_on_from_a_summary_and_the_last_exchanges(acme, model, worker, reader):
    reader(keep_exchanges=1)
    follows(model, pages(12), lambda: [uses("hand_off", summary="Read some pages.")])
    run = acme.start("Read it all.")
    worker.drain()
    opening, reply, result = (request := first_after_hand_off(model))["messages"]
    assert all(text in str(opening) for text in ("Read it all.", "Read some pages.", run.calls()[0]["id"]))
    assert ([block["type"] for block in reply["content"]], result["content"][0]["content"][0]["text"]) == (
        ["tool_use"],
        "r" * 4000,
    )
    assert (request["system"], request["tools"]) == (model.requests[0]["system"], model.requests[0]["tools"])
    assert (run["status"], len(run.calls())) == ("completed", 12)
    assert {event["data"]["reason"] for event in run.events("segment.started")} == {"hand_off"}
    assert str(acme.auditor.list(f"{run.path}/transcript")).count("r" * 4000) == 12
    assert {row["phase"] for row in acme.admin.list("/usage", group_by="phase")} == {"work", "hand_off"}


def test_a_reset_starts_clean_when_the_agent_asks_and_earlier_results_can_be_read_back(acme, model, plays, reader):
    reader(mode="reset")
    early = calls("act", n=50)
    run = plays(
        (
            early,
            calls("update_plan", tasks=[{"title": "Count", "status": "in_progress"}]),
            uses("hand_off", **HAND_OFF),
        ),
        uses("hand_off", summary="Not its shape"),
        uses("hand_off", **HAND_OFF | {"goal": "x" * 9000}),
        uses("hand_off", **HAND_OFF),
        uses("read_result", reference=early["id"]),
    )
    [opening] = first_after_hand_off(model)["messages"]
    assert json.dumps(HAND_OFF, separators=(",", ":")) in opening["content"][2]["text"]
    assert "in_progress: Count" in str(opening)
    assert (len(run.events("segment.started")), model.told().endswith("r" * 50)) == (1, True)


def test_a_summary_in_plain_words_is_no_final_answer_and_is_not_streamed(acme, model, worker, reader):
    reader()
    acme.admin.patch("/agents/support", completion="end_turn")
    follows(model, pages(8), lambda: [says("Notes to myself.")])
    run = acme.start()
    with acme.integrator.stream(run) as frames, worker.in_background():
        assert [frame for frame in frames if frame["event"] == "model.delta"] == []
    assert (run["output"], len(run.calls())) == ("Done.", 8)
    assert "Notes to myself." in str(first_after_hand_off(model)["messages"][0])


@pytest.mark.parametrize("mode", ["compaction", "reset"])
@pytest.mark.parametrize("seed", range(3))
def test_no_mix_of_steps_overflows_whether_or_not_the_model_hands_off(acme, model, worker, reader, mode, seed):
    reader(mode=mode, keep_exchanges=seed * 2)
    chance = random.Random(seed)
    steps = [
        [calls("act", n=chance.choice([5, 900, 5900, 80_000])) for _ in range(chance.choice([1, 1, 2, 7]))]
        for _ in range(25)
    ]
    hand_off = HAND_OFF if mode == "reset" else {"summary": "s" * 3000}
    follows(model, steps, lambda: chance.choice([None, None, [says("s" * 9000)], [uses("hand_off", **hand_off)]]))
    run = acme.start("Go. " * chance.choice([1, 3000]))
    worker.drain()
    assert (run["status"], len(run.calls())) == ("completed", sum(map(len, steps)))
    assert run.events("segment.started")


def test_a_request_longer_than_the_window_is_cut_and_can_be_read_on(acme, model, plays, reader):
    reader()
    run = plays(uses("read_result", reference="input", offset=99_990), input="長" * 100_000 + "The end.")
    assert "gives the rest, with `reference` input" in model.prompt()
    assert run.calls()[0]["result"] == "長" * 10 + "The end."


def test_what_people_said_survives_a_reset(acme, model, plays, worker, reader):
    reader(mode="reset")
    run = plays(calls("ask_user", question="Refund it?"))
    acme.integrator.post(f"{run.path}/messages", input="No, never refund.")
    model.will(uses("hand_off", **HAND_OFF))
    worker.drain()
    assert (len(model.requests[-1]["messages"]), "No, never refund." in model.prompt()) == (1, True)


def test_a_provider_with_a_smaller_window_than_was_set_is_learned_from(acme, model, worker, reader):
    reader(window_tokens=200_000)
    follows(model, pages(20, 9000), lambda: [uses("hand_off", summary="Pages.")])
    run = acme.start()
    worker.drain()
    assert (run["status"], len(run.calls()), len(model.take_refusals())) == ("completed", 20, 1)


def test_a_window_that_nothing_fits_stops_the_run_and_says_so(acme, model, plays, reader):
    reader()
    model.rules.window_tokens = 100
    assert (plays().state(), len(model.take_refusals())) == (("needs_human", "context_overflow"), 4)


def test_a_long_thread_hands_off_too(acme, model, worker, reader):
    reader()
    follows(model, [], lambda: [uses("hand_off", summary="We have talked.")])
    for number in range(12):
        run = acme.start(f"Message {number}. " + "m" * 4000, thread="chat")
        worker.drain()
        assert run["status"] == "completed"
    assert ("We have talked." in model.prompt(), "Message 11." in model.prompt()) == (True, True)


def test_every_message_is_heard_however_little_room_there_is(acme, model, plays, worker, reader):
    reader()
    run = plays(calls("ask_user", question="Refund it?"))
    for number in range(25):
        acme.integrator.post(f"{run.path}/messages", input=f"Message {number}. " + "m" * 9000, interrupt=number == 24)
    model.will(calls("act", n=1))
    worker.drain()
    heard = json.dumps(model.requests)
    assert [number for number in range(25) if f"Message {number}." not in heard] == []
    assert (run["status"], run.call_statuses()) == ("completed", ["superseded"])


def test_a_new_segment_keeps_what_was_said_and_given_in_earlier_runs(acme, model, plays, worker, reader):
    reader(mode="reset")
    acme.workspace("shared", {"member": acme.integrator.id})
    acme.integrator.put_file("shared/terms.txt", "Terms")
    first = plays(input="Never refund above 5. " + "t" * 2000, files=["shared/terms.txt"], thread="T")
    second = plays(uses("read_result", reference=first.id, offset=2000), input="Long. " * 9000, thread="T")
    assert all(
        text in str(model.requests[-2]) for text in ("Never refund above 5.", "run/input/terms.txt", "Long. Long.")
    )
    assert second.calls()[0]["result"] == "t" * 22

    model.will(uses("hand_off", **HAND_OFF))
    acme.integrator.post(f"{second.path}/fork", step=1, input="Try the other supplier.")
    worker.drain()
    assert len(model.requests[-1]["messages"]) == 1
    assert all(text in model.prompt() for text in ("Never refund above 5.", "Long. Long.", "the other supplier"))
