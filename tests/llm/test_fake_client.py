"""The model of `retinue serve --fake-model`, on the real loop."""

import pytest

from retinue.demo.fake_model import calls
from tests.support.cast import READ, REVIEWED_WRITE, Company
from tests.support.console import signed_in

SCHEMA = {"type": "object", "properties": {"order": {"type": "string"}}, "additionalProperties": True}


@pytest.fixture
def acme(operator, settings):
    settings.RETINUE_FAKE_MODEL = True
    return Company(operator)


@pytest.fixture
def play(acme, service, worker):
    read = acme.tool(service.url, "read", kind=READ, input_schema=SCHEMA)
    acme.agent(read, acme.tool(service.url, "pay", kind=REVIEWED_WRITE))

    def play(input, **fields):
        run = acme.start(input, **fields)
        worker.drain()
        return run

    return play


def bodies(service):
    return [request.json() for request in service.received]


@pytest.mark.parametrize(
    ("line", "arguments"),
    [
        ("/call read", {}),
        ("  /call read order=17 cents=17 gift=true\r", {"order": "17", "cents": 17, "gift": True}),
        ("/call read note='two words' tags='[\"a\"]' link=a=b", {"note": "two words", "tags": ["a"], "link": "a=b"}),
        ('/call read {"order": "it\'s", "lines": [{"n": 1}]}', {"order": "it's", "lines": [{"n": 1}]}),
    ],
)
def test_a_call_line_reaches_the_tool(play, service, line, arguments):
    run = play(f"Please /call me, it's urgent.\n/etc/hosts is no command\n{line}\n/say It's done.")
    assert (bodies(service), run["output"], run["cost_usd"]) == ([arguments], "It's done.", "0")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("/call", "Name a tool"),
        ("/cal read", "The commands are"),
        ("/call read A-17", "name=value"),
        ("/call read a='b", "quot"),
        ("/call read {", "Expecting"),
        ("/call retinue_hand_off summary=x", "cannot hand off"),
    ],
)
def test_a_malformed_line_stops_the_run_before_any_call(play, service, line, cause):
    run = play(f"/call read\n{line}")
    assert (run.state(), service.received) == (("needs_human", "provider_error"), [])
    assert f"`{line}`" in run["stop_detail"]
    assert cause in run["stop_detail"]


def test_a_rejected_call_is_not_reported_as_a_success(acme, play, worker):
    run = play("/say It is owed.\n/call pay cents=40\n/say Paid.")
    [approval] = acme.reviewer.inbox()
    acme.reviewer.rejects(approval, reason="No photo.")
    worker.drain()
    assert (approval["rationale"], run["outcome"]) == ("It is owed.", "partial")
    assert "No photo." in run["output"]


def test_a_thread_plays_each_script_once(play, service):
    play("/call read order=1\n/call ask_user question=Sure?\n/call read order=2\n/say One.", thread="t")
    assert bodies(service) == [{"order": "1"}]
    assert play("Yes.", thread="t")["output"] == "One."
    assert "I am the fake model" in play("Thanks.", thread="t")["output"]
    assert play("/call read order=3\n/say Two.", thread="t")["output"] == "Two."
    assert [body["order"] for body in bodies(service)] == ["1", "2", "3"]


def test_a_corrected_script_replaces_a_malformed_one(acme, play, service, worker):
    run = play("/call read A-17", thread="t")
    play("/call read order=A-17", thread="t")
    acme.integrator.post(f"{run.path}/resume")
    worker.drain()
    assert (run["outcome"], bodies(service)) == ("success", [{"order": "A-17"}])


def test_a_cancelled_runs_script_ends_with_the_run(acme, play, service):
    run = play("/call pay\n/call read order=after", thread="t")
    acme.integrator.post(f"{run.path}/cancel")
    assert (play("Thanks.", thread="t")["outcome"], service.received) == ("success", [])


def test_an_output_schema_needs_a_scripted_finish(acme, play):
    acme.founder.patch("/agents/support", output_schema={"type": "object", "required": ["paid"]})
    assert play("/say Done.").state() == ("needs_human", "escalated")
    assert play("/call finish outcome=success output='{\"paid\": true}'")["output"] == {"paid": True}


def test_a_run_keeps_the_model_that_it_started_with(model, settings, worker, acme, service):
    acme.founder.post("/credentials", name="model", value=model.key)
    acme.founder.post("/model-providers", name="model", credential="model", base_url=model.url)
    acme.agent(acme.tool(service.url, "read"))
    fake = acme.start("/call escalate reason=Stop.\n/call read order=fake")
    settings.RETINUE_FAKE_MODEL = False
    model.will(calls("escalate", reason="Stop."))
    real = acme.start("/call read order=real")
    worker.drain()
    for run, is_fake_now in ((fake, False), (real, True)):
        settings.RETINUE_FAKE_MODEL = is_fake_now
        acme.integrator.post(f"{run.path}/resume")
        worker.drain()
    assert (fake["model"], fake["status"], real["status"]) == ("fake-model", "completed", "completed")
    assert (bodies(service), len(model.requests)) == ([{"order": "fake"}], 2)


def test_the_suggested_first_steps_need_no_key(acme, worker):
    assert "credentials" not in acme.created["next_step"]
    input = acme.founder.post("/tenant/sample")["next_step"].partition("input: ")[2].partition("}")[0]
    checklist = signed_in(acme, "admin").open("/setup").text
    assert (input in checklist, "Anthropic" in checklist) == (True, False)
    run = acme.start(input, agent="sample")
    worker.drain()
    assert run["status"] == "waiting_for_approval"


@pytest.mark.parametrize("padding", [1_000, 6_000, 30_000])
def test_a_full_window_stops_the_script_before_any_call_is_repeated_or_cut_short(acme, play, service, padding):
    acme.founder.patch("/agents/support", context_management={"window_tokens": 8000})
    script = [{"order": str(number), "note": "x" * padding} for number in range(60_000 // padding)]
    run = play("\n".join(f"/call read order={call['order']} note={call['note']}" for call in script))
    assert bodies(service) == script[: len(service.received)]
    assert run.state() == ("needs_human", "provider_error")
    assert "window_tokens" in run["stop_detail"]


def test_a_full_window_does_not_replay_an_earlier_runs_script(acme, play, service):
    acme.founder.patch("/agents/support", context_management={"window_tokens": 8000})
    play("/call read order=1", thread="t")
    play("Thanks. " * 5000, thread="t")
    assert bodies(service) == [{"order": "1"}]


def test_a_new_script_continues_after_a_full_window(acme, play, service, worker):
    acme.founder.patch("/agents/support", context_management={"window_tokens": 8000})
    run = play("/call read order=1\n" + "Please. " * 5000)
    acme.integrator.post(f"{run.path}/messages", input="/call read order=2")
    acme.integrator.post(f"{run.path}/resume")
    worker.drain()
    assert (run["outcome"], bodies(service)) == ("success", [{"order": "2"}])
