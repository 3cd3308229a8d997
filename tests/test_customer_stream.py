"""An end customer's browser follows one run with a token."""

import json

import httpx2
import pytest

from retinue.runs.api import customers
from retinue.server.demo.standin import calls, says, thinks
from tests.support.cast import Caller
from tests.support.standins import finishes, look_up, refund


@pytest.fixture
def follow(api_url):
    def follow(run, token, **headers):
        return httpx2.get(
            f"{api_url}/v1{run.path}/stream", params={"token": token}, headers=headers, trust_env=False, timeout=30
        )

    return follow


def test_it_gets_text_and_status_and_nothing_else(acme, support, model, worker, plays, follow):
    run = plays(
        (thinks("Hidden"), says("Let me look."), look_up()),
        calls("ask_user", question="All of it?"),
        refund(),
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
            "Let me look.",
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


def test_it_gets_live_text(acme, support, model, worker, api_url):
    model.will(says("One moment, please."), finishes())
    run = acme.start()
    url = acme.integrator.post(f"{run.path}/stream-token")["url"]
    with httpx2.stream("GET", api_url + url, trust_env=False) as response:
        lines = response.iter_lines()
        assert next(lines) == ": open"
        with worker.in_background():
            events = [json.loads(line[6:]) for line in lines if line.startswith("data: ")]
    assert "".join(event["data"]["text"] for event in events if event["type"] == "model.delta") == "One moment, please."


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
