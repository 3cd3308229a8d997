"""Every way that a model call can end."""

import json
from datetime import datetime, timedelta
from itertools import islice, takewhile
from typing import get_args

import anthropic.types
import pytest

from retinue.runs.replies import MAX_PROVIDER_FAILURES, STOP_REASONS
from retinue.server.demo.loopback import Response, json_response
from retinue.server.demo.standin import calls, error_body, frame, says, thinks
from tests.support.cast import ALLOWED_WRITE


@pytest.fixture
def agent(acme, service):
    """Its one tool would be sent at once, so a call that wrongly runs shows in `service.received`."""
    return acme.agent(acme.tool(service.url, kind=ALLOWED_WRITE))


def as_written(text):
    return {**calls("act"), "input": text}


def test_every_stop_reason_of_the_sdk_has_a_row():
    assert set(get_args(anthropic.types.StopReason)) <= STOP_REASONS.keys()


@pytest.mark.parametrize(
    ("stop_reason", "state"),
    [
        ("end_turn", ("completed", None)),
        ("stop_sequence", ("completed", None)),
        ("max_tokens", ("completed", None)),
        ("pause_turn", ("completed", None)),
        ("compaction", ("completed", None)),
        ("schema_enforcement_failed", ("completed", None)),
        ("server_timeout", ("completed", None)),
        ("refusal", ("needs_human", "refusal")),
        ("model_context_window_exceeded", ("completed", None)),
        ("invented_next_year", ("needs_human", "provider_error")),
    ],
)
def test_tools_run_only_when_the_stop_reason_is_tool_use(acme, agent, model, service, worker, stop_reason, state):
    model.will(thinks("Pay."), calls("act", cents=1), stop_reason=stop_reason)
    run = acme.start()
    worker.drain()
    assert run.state() == state
    if state[0] == "needs_human":  # Whatever was kept, the conversation is one that the API takes back.
        acme.integrator.post(f"{run.path}/resume")
        worker.drain()
    assert (run["status"], service.received) == ("completed", [])


def test_a_call_that_was_cut_off_is_answered_and_not_run(acme, agent, model, service, worker):
    model.will(calls("act", cents=1), as_written('{"cents": 12'), stop_reason="max_tokens")
    run = acme.start()
    worker.drain()
    assert model.told().count("cut off at its length limit") == 2
    assert [call["arguments"] for call in run.calls()] == [{"cents": 1}, {}]
    assert service.received == []


@pytest.mark.parametrize(
    ("stop_reason", "replies", "named"),
    [
        ("max_tokens", 3, "max_tokens"),
        ("pause_turn", 6, "provider_error"),
        ("schema_enforcement_failed", 3, "provider_error"),
    ],
)
def test_unusable_replies_in_a_row_are_capped(acme, agent, model, worker, stop_reason, replies, named):
    for _ in range(10):
        model.will(says("And "), thinks("then"), stop_reason=stop_reason)
    run = acme.start()
    worker.drain()
    assert (run.state(), len(model.requests)) == (("needs_human", named), replies)


def test_a_paused_turn_is_sent_back_with_nothing_added(acme, agent, model, worker):
    unknown_block = {"type": "block_from_next_year", "payload": {"b": 1, "a": 2}}
    model.will(says("Searching."), unknown_block, stop_reason="pause_turn")
    acme.start()
    worker.drain()
    last = model.requests[1]["messages"][-1]
    assert json.dumps(last) == json.dumps({"role": "assistant", "content": [says("Searching."), unknown_block]})


def test_a_refusal_records_its_category(acme, agent, model, worker):
    model.will(stop_reason="refusal", stop_details={"type": "refusal", "category": "cyber"})
    run = acme.start()
    worker.drain()
    assert run["stop_detail"] == "The model refused to go on (cyber)."


def test_empty_text_is_not_sent_back(acme, agent, model, worker):
    model.will(says(""), thinks(""), says(" \n"), calls("act"))
    run = acme.start()
    worker.drain()
    assert run["status"] == "completed"


def overloaded_midway(frames):
    yield from islice(frames, 6)
    yield frame(error_body("overloaded_error", "Overloaded"))


def closed_early(frames):
    return takewhile(lambda sent: b"content_block_stop" not in sent, frames)


def cut(frames):
    yield from islice(frames, 4)
    raise ConnectionError


@pytest.mark.parametrize("deliver", [overloaded_midway, closed_early, cut])
def test_a_broken_stream_is_thrown_away_and_asked_again(acme, agent, model, service, worker, deliver):
    model.will(calls("act", cents=1200, order="A-17"), deliver=deliver)
    run = acme.start()
    worker.drain()
    assert (run["status"], run["waiting_on"][0]["kind"]) == ("queued", "retry")
    worker.drain_through_retries()
    assert (run["status"], run.calls(), service.received) == ("completed", [], [])
    assert model.requests[0] == model.requests[1]
    assert run.events("model.failed")[0]["data"]["usage"]["cache_write_tokens"] > 0


def test_retry_after_is_waited_out_in_the_database(acme, agent, model, worker):
    model.will_fail(429, "rate_limit_error", headers={"retry-after": "1800"})
    run = acme.start()
    worker.drain()
    waits = datetime.fromisoformat(run["waiting_on"][0]["at"]) - datetime.fromisoformat(run["created_at"])
    assert (len(model.requests), waits > timedelta(seconds=1799)) == (1, True)
    worker.drain_through_retries()
    assert run["status"] == "completed"


def test_retries_are_bounded_and_the_run_can_be_resumed(acme, agent, model, worker):
    for _ in range(MAX_PROVIDER_FAILURES):
        model.will_fail(529, "overloaded_error")
    run = acme.start()
    worker.drain_through_retries()
    assert (run.state(), len(model.requests)) == (("needs_human", "provider_error"), MAX_PROVIDER_FAILURES)
    acme.integrator.post(f"{run.path}/resume")
    worker.drain()
    assert run["status"] == "completed"


@pytest.mark.parametrize(
    ("status", "kind", "fields"),
    [
        (400, "invalid_request_error", {}),
        (401, "authentication_error", {}),
        (402, "billing_error", {}),
        (404, "not_found_error", {}),
        (429, "rate_limit_error", {"details": {"error_code": "enforced_spend_limit_reached"}}),
    ],
)
def test_a_lasting_error_is_not_retried_and_never_shows_the_key(acme, agent, model, worker, status, kind, fields):
    model.will_fail(status, kind, message=f"Not with {model.key}", **fields)
    run = acme.start()
    worker.drain_through_retries()
    assert (run.state(), len(model.requests)) == (("needs_human", "provider_error"), 1)
    assert f"{status} {kind}: Not with [redacted]" in run["stop_detail"]
    assert model.key not in str(run.events())


@pytest.mark.parametrize(
    "nonsense",
    [
        Response(200, b"<html>Welcome</html>"),
        json_response({"error": ["no"]}, 500),
        Response(200, b"event: message_start\ndata: [1]\n\n"),
        Response(200, b"event: message_start\ndata: {not json\n\n"),
        Response(200, frame({"type": "message_start", "message": {"usage": {"input_tokens": -5}}})),
    ],
)
def test_a_provider_that_talks_nonsense_is_retried(acme, agent, model, worker, nonsense):
    model.answers.append(nonsense)
    run = acme.start()
    worker.drain_through_retries()
    assert (run["status"], len(run.events("model.failed"))) == ("completed", 1)


def test_a_provider_cannot_redirect(acme, agent, model, service, worker):
    model.answers.append(Response(307, headers={"Location": service.url}))
    run = acme.start()
    worker.drain()
    assert (run.state(), service.received) == (("needs_human", "provider_error"), [])


@pytest.mark.parametrize(
    "written", ['{"cents": NaN}', '{"cents": 1e999}', '{"cents": 12345678901234567.89}', '{"who": "\\ud83d"}', "[1]"]
)
def test_arguments_that_cannot_pass_exactly_are_not_sent(acme, agent, model, service, worker, written):
    model.will(as_written(written))
    run = acme.start()
    worker.drain()
    assert (run["status"], run.call_statuses(), service.received) == ("completed", ["failed"], [])
    assert "the arguments are not valid" in model.told()


def test_the_tenants_key_is_used_whatever_the_worker_has(acme, agent, model, service, worker, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "the-hosts-key")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", service.url)
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "Authorization: Bearer the-hosts-key\nX-Host: the-hosts-key")
    monkeypatch.setenv("HTTP_PROXY", service.url)
    run = acme.start()
    worker.drain()
    assert (run["status"], service.received) == ("completed", [])
    assert "the-hosts-key" not in str(model.headers[0])

    monkeypatch.setenv("ANTHROPIC_API_KEY", model.key)
    acme.admin.delete("/credentials/model")
    keyless = acme.start()
    worker.drain()
    assert (keyless["stop_detail"], len(model.requests)) == ("The credential model was deleted.", 1)
