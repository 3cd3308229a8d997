"""An end customer's browser follows one run with a token."""

import json

import httpx2
import pytest

from retinue.demo.fake_model import Answer, calls, says, thinks
from retinue.run_api.views import customers
from tests.support.cast import Caller
from tests.support.fakes import finishes, look_up, refund, scores


@pytest.fixture
def follow(api_url):
    def follow(run, token, **headers):
        return httpx2.get(
            f"{api_url}/v1{run.path}/stream", params={"token": token}, headers=headers, trust_env=False, timeout=30
        )

    return follow


def test_it_gets_text_and_status_and_nothing_else(acme, support, model, worker, plays, follow):
    run = plays(
        (thinks("Hidden"), says("Hidden"), look_up()),
        (says("Hidden"), calls("ask_user", question="All of it?")),
        (says("Hidden"), refund()),
        context={"tier": "Hidden"},
    )
    token = acme.integrator.post(f"{run.path}/stream-token")["token"]
    acme.integrator.post(f"{run.path}/messages", input="Hidden")
    worker.drain()
    acme.reviewer.rejects(*acme.reviewer.inbox(), reason="Hidden", note="Hidden")
    model.will(says("Sorry."), finishes({"code": "Hidden"}))
    worker.drain()

    response = follow(run, token)
    events = [json.loads(line[6:])["data"] for line in response.text.splitlines() if line.startswith("data: ")]
    assert [event.get("text") or event.get("question") or event["status"] for event in events] == [
        *(
            "queued",
            "running",
            "All of it?",
            "running",
            "waiting_for_approval",
            "running",
            "Sorry.",
            "completed",
        )
    ]
    assert {key for event in events for key in event} == {"status", "step", "text", "question"}
    assert ("Hidden" in response.text, response.headers["Access-Control-Allow-Origin"]) == (False, "*")
    assert follow(run, token, **{"Last-Event-ID": str(run.events("run.completed")[0]["sequence"])}).status_code == 204
    assert token not in str(run.events())


SECRET, ANSWER = says("This customer is on the fraud watch list."), "It arrives Friday."
# The agent's `completion`, and the replies that end its run.
ENDINGS = {
    "text": ("end_turn", [Answer([says(ANSWER)])]),
    "finish": ("end_turn", [Answer([SECRET, finishes(ANSWER)])]),
    "failure": ("end_turn", [Answer([SECRET, finishes(ANSWER, "failed")])]),
    "refused finish": ("end_turn", [Answer([finishes("fraud"), look_up("none")]), Answer([says(ANSWER)])]),
    "cut off": ("end_turn", [Answer([SECRET], stop_reason="max_tokens"), Answer([says(ANSWER)])]),
    "paused": ("end_turn", [Answer([SECRET], stop_reason="pause_turn"), Answer([says(ANSWER)])]),
    "retried": ("end_turn", [Answer([SECRET], stop_reason="server_timeout"), Answer([says(ANSWER)])]),
    "beside finish": ("explicit", [Answer([says(ANSWER), finishes("fraud")])]),
    "before a reminder": ("explicit", [Answer([says(ANSWER)]), Answer([finishes("fraud")])]),
}


def texts_in(lines):
    events = [json.loads(line[6:]) for line in lines if line.startswith("data: ")]
    return [(event["type"], event["data"]["text"]) for event in events if "text" in event["data"]]


@pytest.mark.parametrize("ending", ENDINGS)
def test_it_gets_the_answer_and_no_word_for_the_reviewer(acme, support, model, worker, api_url, follow, ending):
    completion, replies = ENDINGS[ending]
    acme.admin.patch("/agents/support", completion=completion, on_failure="end")
    model.will(SECRET, look_up(), SECRET)
    model.answers.extend(replies)
    run = acme.start()
    issued = acme.integrator.post(f"{run.path}/stream-token")
    with httpx2.stream("GET", api_url + issued["url"], trust_env=False, timeout=30) as response:
        lines = response.iter_lines()
        assert next(lines) == ": open"
        with worker.in_background():
            assert texts_in(lines) == [("model.delta", ANSWER), ("model.replied", ANSWER)]
    replay = follow(run, issued["token"], **{"Last-Event-ID": "1"}).text
    assert (texts_in(replay.splitlines()), "fraud" in replay) == ([("model.replied", ANSWER)], False)


@pytest.mark.parametrize("outcome", ["failed", "partial"])
def test_it_gets_no_reason_for_giving_up(acme, support, model, worker, follow, outcome):
    acme.admin.patch("/agents/support", completion="explicit", on_failure="end")
    model.answers.append(Answer([SECRET, finishes("Sorry, I cannot help.", outcome)]))
    run = acme.start()
    worker.drain()
    replay = follow(run, acme.integrator.post(f"{run.path}/stream-token")["token"]).text
    assert (run["outcome"], texts_in(replay.splitlines()), "Sorry" in replay) == (outcome, [], False)
    assert "no reason for `finish`, since the user sees that text" in str(model.requests)


def test_it_gets_no_draft_that_an_evaluator_turned_down(acme, model, plays, follow):
    acme.agent(name="judge")
    acme.rubric()
    acme.agent(completion="end_turn", evaluator={"agent": "judge", "rubric": "quality", "contract_rounds": 0})
    run = plays(says("A draft."), scores(works=1, tidy=1), says(ANSWER), scores(works=9, tidy=9))
    replay = follow(run, acme.integrator.post(f"{run.path}/stream-token")["token"]).text
    assert texts_in(replay.splitlines()) == [("model.replied", ANSWER)]


def test_a_token_opens_one_stream_for_a_short_time(acme, support, plays, follow, api_url, monkeypatch):
    run, other, backend = plays(), plays(), acme.service("integrator")
    token = backend.post(f"{run.path}/stream-token", expires_in_seconds=60)["token"]
    assert [
        follow(*asked).status_code for asked in [(run, token), (other, token), (run, token[:-1]), (run, backend.key)]
    ] == [200, 401, 401, 401]
    assert Caller(api_url, token).refused("GET", run.path)["status"] == 401
    with monkeypatch.context() as patch:
        patch.setattr(customers, "time", lambda now=customers.time: now() + 61)
        assert follow(run, token).status_code == 401
    acme.admin.delete(f"/members/{backend.id}")
    assert follow(run, token).status_code == 401
