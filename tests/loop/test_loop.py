import threading
from itertools import pairwise

import pytest

from retinue.demo.fake_model import calls, says, thinks
from retinue.demo.loopback import json_response
from tests.support.cast import ALLOWED_WRITE
from tests.support.fakes import OWN_TOOLS, finishes, look_up, refund, text_of
from tests.support.waiting import eventually

TICKET = {"type": "object", "properties": {"ticket": {"$ref": "#/$defs/id"}}, "required": ["ticket"]}
TICKET["$defs"] = {"id": {"type": "integer"}}


def test_an_agent_starts_with_no_tools(acme, model, service, worker):
    acme.tool(service.url)
    acme.agent()
    model.will(calls("act"))
    run = acme.start()
    worker.drain()
    assert [tool["name"] for tool in model.requests[0]["tools"]] == OWN_TOOLS
    assert (service.received, run.call_statuses()) == ([], ["denied"])
    assert "no tool named act" in model.told()


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, "claude-sonnet-5-6"),
        ({"model": "fast"}, "my-small-model"),
        ({"model": "claude-opus-4-8"}, "claude-opus-4-8"),
    ],
)
def test_a_tier_or_an_id_chooses_the_model(acme, model, worker, given, expected):
    acme.admin.patch("/model-providers/model", tiers={"fast": "my-small-model"})
    acme.agent(**given)
    run = acme.start()
    worker.drain()
    assert model.requests[0]["model"] == run["model"] == expected
    assert run["status"] == "completed"


def test_thinking_survives_a_wait_and_every_change_made_during_it(acme, support, model, shop, service, worker):
    first = [thinks(""), {"type": "redacted_thinking", "data": "opaque"}, says("Looking."), look_up()]
    model.will(*first)
    model.will(thinks("Ünïcode \x00 and \ud83d."), refund())
    model.will(thinks("Once more."), look_up())
    run = acme.start()
    worker.drain()

    acme.admin.patch("/tools/issue_refund", description="Changed.", http={"url": service.url, "auth": None})
    acme.admin.patch("/agents/support", instructions="Changed.", tools=["issue_refund", acme.tool(service.url)["id"]])
    acme.reviewer.approves(acme.reviewer.inbox()[0])
    worker.drain()

    assert model.requests[-1]["messages"][1]["content"] == first
    assert len({str((request["system"], request["tools"])) for request in model.requests}) == 1
    assert (run["status"], run["agent_version"]) == ("completed", 1)
    assert run.call_statuses() == ["succeeded", "succeeded", "denied"]  # Still listed, and refused at the gate.
    assert (shop.refunds, service.received) == ([("A-17", 4000)], [])


def test_the_prompt_is_cached_between_steps_and_between_runs(acme, support, model, worker):
    for _ in range(6):
        model.will(look_up())
    first = acme.start('{"cache_control": {"type": "ephemeral"}}')
    worker.drain()
    second = acme.start("Something else.")
    worker.drain()

    usages = [event["data"]["usage"] for event in first.events("model.replied")]
    for before, after in pairwise(usages):
        assert after["cache_read_tokens"] == before["cache_read_tokens"] + before["cache_write_tokens"] > 0
    assert second["usage"]["cache_read_tokens"] > second["usage"]["cache_write_tokens"]


def test_reads_go_together_and_writes_go_in_order(acme, model, service, worker):
    acme.agent(acme.tool(f"{service.url}/read", "read"), acme.tool(f"{service.url}/write", "write", kind=ALLOWED_WRITE))
    all_three = threading.Barrier(3, timeout=30)

    def reply(request):
        if request.target == "/read":
            all_three.wait()
        return json_response(request.json())

    service.reply = reply
    model.will(*(calls("read", n=n) for n in range(3)), *(calls("write", n=n) for n in range(3, 6)))
    run = acme.start()
    worker.drain()
    assert [request.json()["n"] for request in service.received[3:]] == [3, 4, 5]
    assert [text_of(result) for result in model.results()] == [f'{{"n": {n}}}' for n in range(6)]
    assert [t for t in run.event_types() if t.endswith(("started", "succeeded"))][-6:] == [
        "tool_call.started",
        "tool_call.succeeded",
    ] * 3


def test_a_finish_beside_calls_that_succeed_counts(acme, support, model, worker):
    model.will(finishes("Refunded."), refund())
    run = acme.start()
    worker.drain()
    assert run["status"] == "waiting_for_approval"
    acme.reviewer.approves(acme.reviewer.inbox()[0])
    worker.drain()
    assert (run["output"], len(model.requests), run.call_statuses()) == ("Refunded.", 1, ["succeeded"])


@pytest.mark.parametrize(
    ("verb", "body"),
    [("reject", {}), ("approve", {"arguments": {"order": "A-17", "cents": 1}})],
)
def test_a_finish_beside_a_rejected_or_edited_call_does_not_count(acme, support, model, worker, verb, body):
    model.will(refund(), finishes("Refunded in full."))
    model.will(finishes("It was not refunded in full.", "partial"))
    run = acme.start()
    worker.drain()
    acme.reviewer.post(f"/approvals/{acme.reviewer.inbox()[0]['id']}/{verb}", **body)
    worker.drain()
    assert "had no effect" in text_of(model.results()[1])
    assert (run["outcome"], run["output"]) == ("partial", "It was not refunded in full.")


def test_a_finish_beside_a_failed_call_does_not_count(acme, support, model, worker):
    model.will(look_up("Z-0"), finishes("Found it."))
    run = acme.start()
    worker.drain()
    assert (run["output"], len(model.requests)) == ("Done.", 2)


def test_a_turn_without_finish_gets_one_reminder(acme, model, worker):
    acme.agent()
    model.will(says("All done!"))
    reminded = acme.start()
    worker.drain()
    assert "without calling `finish`" in model.last_words()
    assert reminded["status"] == "completed"

    model.will(says("All done!"))
    model.will()
    silent = acme.start()
    worker.drain()
    assert (silent.state(), silent["usage"]["steps"]) == (("needs_human", "no_finish"), 2)


def test_with_end_turn_the_last_words_are_the_output(acme, model, worker):
    acme.agent(completion="end_turn")
    model.will(thinks("Easy."), says("Paris."))
    run = acme.start()
    worker.drain()
    assert (run["status"], run["outcome"], run["output"]) == ("completed", "success", "Paris.")


def test_output_must_fit_its_schema(acme, model, worker):
    acme.agent(output_schema=TICKET)
    model.will(finishes({"ticket": "seven"}))
    model.will(calls("finish", outcome="great", output={"ticket": 7}))
    model.will(finishes({"ticket": 7}))
    run = acme.start()
    worker.drain()
    assert 'ticket: "seven" is not of type "integer"' in text_of(model.requests[1]["messages"][-1]["content"][0])
    assert (run["output"], run["usage"]["steps"]) == ({"ticket": 7}, 3)


def test_with_end_turn_the_output_must_still_fit_its_schema(acme, model, worker):
    acme.agent(output_schema=TICKET, completion="end_turn")
    model.will(says("Ticket seven."))
    model.will(says('{"ticket": 7}'))
    run = acme.start()
    worker.drain()
    assert (run["output"], run["usage"]["steps"]) == ({"ticket": 7}, 2)


def test_context_must_fit_its_schema_and_stays_from_the_model(acme, model, worker):
    acme.agent(context_schema=TICKET)
    error = acme.integrator.refused("POST", "/runs", agent="support", input="Hi")
    assert (error["attr"], '"ticket" is a required property' in error["detail"]) == ("context", True)
    run = acme.start(context={"ticket": 31415926})
    worker.drain()
    assert run["context"] == {"ticket": 31415926}
    assert "31415926" not in str(model.requests)


def test_an_escalated_run_goes_on_with_a_note(acme, model, worker):
    acme.agent(on_failure="end")
    model.will(calls("escalate", reason="The address is unclear.", missing_access="crm"), finishes())
    run = acme.start()
    worker.drain()
    assert (run.state(), run["stop_detail"]) == (("needs_human", "escalated"), "The address is unclear.")
    assert run.events("run.needs_human")[0]["data"]["missing_access"] == "crm"
    assert run.calls() == []

    assert acme.integrator.post(f"{run.path}/resume", note="It is 5 Elm Road.")["status"] == "queued"
    worker.drain()
    assert model.last_words().endswith("It is 5 Elm Road.")
    assert run.state() == ("completed", None)
    assert acme.integrator.refused("POST", f"{run.path}/resume")["status"] == 409
    assert acme.integrator.refused("POST", f"{run.path}/cancel")["status"] == 409


@pytest.mark.parametrize(("on_failure", "status"), [("escalate", "needs_human"), ("end", "failed")])
def test_on_failure_says_whether_a_person_picks_it_up(acme, support, model, worker, on_failure, status):
    acme.admin.patch("/agents/support", on_failure=on_failure, output_schema=TICKET)
    model.will(finishes("There is no such order.", "failed"))
    gave_up = acme.start()
    worker.drain()
    assert (gave_up.state(), gave_up["output"]) == ((status, "agent_failed"), "There is no such order.")

    model.will(look_up())
    ran_out = acme.start(limits={"max_steps": 1})
    worker.drain()
    assert ran_out.state() == (status, "max_steps")


def test_a_run_that_is_out_of_steps_resumes_with_more(acme, support, model, worker):
    acme.admin.patch("/agents/support", limits={"max_steps": 2})
    too_many = acme.integrator.refused("POST", "/runs", agent="support", input="Hi", limits={"max_steps": 3})
    assert too_many["attr"] == "limits.max_steps"
    for _ in range(3):
        model.will(look_up())
    run = acme.start()
    worker.drain()
    assert (run.state(), run.call_statuses()) == (("needs_human", "max_steps"), ["succeeded"] * 2)

    assert acme.integrator.refused("POST", f"{run.path}/resume")["attr"] == "limits.max_steps"
    acme.integrator.post(f"{run.path}/resume", limits={"max_steps": 4})
    worker.drain()
    assert (run["status"], run.call_statuses()) == ("completed", ["succeeded"] * 3)


def test_a_cancelled_run_never_asks_the_model(acme, support, model, worker):
    run = acme.start()
    acme.integrator.post(f"{run.path}/cancel", note="A duplicate.")
    worker.drain()
    assert (run.state(), run["stop_detail"], model.requests) == (("cancelled", "cancelled"), "A duplicate.", [])


def test_a_reply_that_arrives_after_cancelling_is_paid_for_and_not_acted_on(acme, support, model, worker):
    started, cancelled = threading.Event(), threading.Event()

    def slowly(frames):
        yield next(frames)
        started.set()
        cancelled.wait(60)
        yield from frames

    model.will(look_up(), deliver=slowly)
    run = acme.start()
    with worker.in_background():
        started.wait(60)
        acme.integrator.post(f"{run.path}/cancel")
        cancelled.set()
    assert (run["status"], run.calls(), run.event_types()[-1]) == ("cancelled", [], "model.discarded")
    assert float(run["cost_usd"]) > 0


def test_a_write_under_way_when_the_run_is_cancelled_still_gets_its_result(acme, model, service, worker):
    acme.agent(acme.tool(service.url, kind=ALLOWED_WRITE))
    release = service.hold()
    model.will(calls("act", n=1), calls("act", n=2))
    run = acme.start()
    with worker.in_background():
        eventually(lambda: service.received)
        acme.integrator.post(f"{run.path}/cancel")
        release.set()
    assert (run["status"], run.call_statuses(), len(service.received)) == ("cancelled", ["succeeded", "cancelled"], 1)
    assert "may have taken effect" in text_of(acme.auditor.list(f"{run.path}/transcript")[-1]["content"][0])


def test_odd_characters_in_the_input_are_cleaned_and_the_rest_kept(acme, model, worker):
    acme.agent()
    run = acme.start(" nul\x00 half\ud83d whole😀 literal\\u0000\n", metadata={"k\x00": "v\udc00"})
    worker.drain()
    assert model.requests[0]["messages"][0]["content"][0]["text"] == " nul\ufffd half\ufffd whole😀 literal\\u0000\n"
    assert run["metadata"] == {"k\ufffd": "v\ufffd"}


def test_odd_characters_from_the_model_never_end_a_run(acme, model, worker):
    acme.agent()
    model.will(says("nul\x00 half\ud83d"), calls("no\x00such\ud83d"))
    model.will(calls("escalate", reason="nul\x00"))
    model.will(finishes({"nul\x00": "😀"}))
    run = acme.start()
    worker.drain()
    acme.integrator.post(f"{run.path}/resume")
    worker.drain()
    assert run["output"] == {"nul\x00": "😀"}
    assert model.requests[-1]["messages"][1]["content"][0] == says("nul\x00 half\ud83d")


def test_with_end_turn_silence_is_no_answer(acme, model, worker):
    acme.agent(completion="end_turn")
    model.will()
    model.will(thinks("Hm."))
    run = acme.start()
    worker.drain()
    assert run.state() == ("needs_human", "no_finish")


def test_a_provider_that_repeats_its_key_gets_it_stored_nowhere(acme, model, worker):
    acme.agent()
    model.will(says(f"Your key is {model.key}."), finishes(model.key))
    run = acme.start()
    worker.drain()
    assert (run["output"], model.key in str(run.events())) == ("[redacted]", False)
