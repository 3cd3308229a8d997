"""Every way that a model call can end."""

import json
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import cycle, islice, takewhile
from typing import get_args

import anthropic.types
import httpx2
import pytest

from retinue.core.scope import database_now, tenant_scope
from retinue.demo.fake_model import Answer, calls, encode_frame, make_error_body, says, thinks
from retinue.demo.loopback import Response, json_response
from retinue.llm.event_streams import read_events
from retinue.loop.replies import STOP_REASONS
from retinue.platform.models import Credential
from tests.support.cast import ALLOWED_WRITE
from tests.support.documents import image
from tests.support.fakes import finishes, hang_up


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
    assert run["stop_detail"] == "The model refused to continue (cyber)."


def test_empty_text_is_not_sent_back(acme, agent, model, worker):
    model.will(says(""), thinks(""), says(" \n"), calls("act"))
    run = acme.start()
    worker.drain()
    assert run["status"] == "completed"


def overloaded_midway(frames):
    yield from islice(frames, 6)
    yield encode_frame(make_error_body("overloaded_error", "Overloaded"))


def closed_early(frames):
    return takewhile(lambda sent: b"content_block_stop" not in sent, frames)


def cut(frames):
    yield from islice(frames, 4)
    raise ConnectionError


def ending_with(last):
    """As a buffering proxy would, this sends the good events and the bad one in a single chunk."""
    return lambda frames: iter([b"".join([*islice(frames, 4), last])])


@pytest.mark.parametrize("data", [b"The upstream broke.", b'{"message": "The upstream broke."}'])
def test_an_error_event_of_any_form_is_reported_and_its_usage_counted(acme, agent, model, worker, data):
    model.will(says("Hello."), deliver=ending_with(b"event: error\ndata: %s\n\n" % data))
    run = acme.start()
    worker.drain()
    assert "The upstream broke." in run["stop_detail"]
    assert run.events("model.failed")[0]["data"]["usage"]["cache_write_tokens"] > 0


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("size", [1, 7, 1000])
def test_a_stream_is_read_the_same_with_any_line_ends_and_chunks(line_end, size):
    text = ': hi\n\nevent: a\ndata: {"é":\ndata: 1}\n\nevent: ping\ndata: {}\n\nevent: b\n\nevent: c\ndata: 2\n\n'
    body = text.encode().replace(b"\n", line_end)
    chunks = [body[start : start + size] for start in range(0, len(body), size)]
    assert [event for events in read_events(chunks) for event in events] == [{"é": 1}, 2]


@pytest.mark.parametrize(
    "deliver", [overloaded_midway, closed_early, cut, ending_with(b'event: message_delta\ndata: {"ty\n\n')]
)
def test_a_broken_stream_is_thrown_away_and_asked_again(acme, agent, model, service, worker, deliver):
    model.will(calls("act", cents=1200, order="A-17"), deliver=deliver)
    run = acme.start()
    worker.drain()
    assert (run["status"], run["waiting_on"][0]["kind"]) == ("queued", "retry")
    worker.drain_through_retries()
    assert (run["status"], run.calls(), service.received) == ("completed", [], [])
    assert model.requests[0] == model.requests[1]
    assert run.events("model.failed")[0]["data"]["usage"]["cache_write_tokens"] > 0


def next_try_in(run):
    return datetime.fromisoformat(run["waiting_on"][0]["at"]) - datetime.now(UTC)


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_waited_out_in_the_database(acme, agent, model, worker, as_date):
    date = format_datetime(datetime.now(UTC) + timedelta(minutes=30), usegmt=True)
    model.will_fail(429, "rate_limit_error", headers={"retry-after": date if as_date else "1800"})
    run = acme.start()
    worker.drain()
    assert (len(model.requests), next_try_in(run) > timedelta(minutes=29)) == (1, True)
    worker.drain_through_retries()
    assert run["status"] == "completed"


def test_a_rate_limit_holds_back_the_providers_other_runs_and_no_others(acme, agent, model, worker):
    acme.admin.post("/model-providers", name="second", credential="model", base_url=model.url)
    acme.agent(name="elsewhere", provider="second")
    model.will_fail(429, "rate_limit_error", headers={"retry-after": "600"})
    runs = [acme.start(), acme.start(), acme.start(agent="elsewhere")]
    worker.drain()
    assert ([run["status"] for run in runs], len(model.requests)) == (["queued", "queued", "completed"], 2)
    assert next_try_in(runs[1]) > timedelta(minutes=9)
    worker.drain_through_retries()
    assert {run["status"] for run in runs} == {"completed"}


def test_an_outage_is_waited_out_for_about_an_hour_and_the_run_can_then_be_resumed(acme, agent, model, worker):
    failures = cycle(
        [
            lambda body: json_response(make_error_body("overloaded_error", "Overloaded"), 529),
            lambda body: Response(502, b"<html>Bad gateway</html>"),
            lambda body: Answer([says("Let me see about that.")], deliver=cut),
            hang_up,
        ]
    )
    healthy, model.script = model.script, lambda body: next(failures)(body)
    run, waits = acme.start(), []
    worker.drain()
    while run["status"] == "queued":
        waits.append(next_try_in(run))
        worker.skip_ahead()
        worker.drain()
    assert run.state() == ("needs_human", "provider_error")
    assert timedelta(minutes=55) < sum(waits, timedelta()) < timedelta(minutes=70)
    assert max(waits[:10]) < timedelta(seconds=40)
    model.script = healthy
    acme.integrator.post(f"{run.path}/resume")
    worker.drain()
    assert run["status"] == "completed"


def test_a_prompt_that_is_too_long_is_compacted_after_an_outage_too(acme, agent, model, worker):
    model.will(calls("act"))
    for _ in range(3):
        model.will_fail(529, "overloaded_error")
    model.will_fail(400, "invalid_request_error", message="prompt is too long: 210000 tokens")
    run = acme.start()
    worker.drain_through_retries()
    assert (run["status"], run.events("segment.started")[0]["data"]["reason"]) == ("completed", "full")


def test_each_kind_of_unusable_reply_is_counted_apart(acme, agent, model, worker):
    for stop_reason in ("pause_turn", "pause_turn", "max_tokens", "server_timeout", "max_tokens"):
        model.will(says("And "), stop_reason=stop_reason)
    run = acme.start()
    worker.drain()
    assert (run["status"], len(model.requests)) == ("completed", 6)


def reasons_for_segments(run):
    return [event["data"]["reason"] for event in run.events("segment.started")]


def test_a_bad_thinking_signature_costs_only_the_thinking(acme, agent, model, service, worker):
    model.will(thinks("Pay."), calls("act", cents=1))
    service.reply = lambda request: model.rules._signed.clear() or json_response({"receipt": "R-7"})
    run = acme.start()
    worker.drain()
    assert model.take_refusals() == ["Invalid signature in thinking block"]
    assert (run["status"], reasons_for_segments(run), len(service.received)) == ("completed", ["thinking_refused"], 1)
    assert "R-7" in model.told()


def refuses_images(model, otherwise):
    def script(body):
        model.requests.append(body)
        refusal = json_response(make_error_body("invalid_request_error", "Could not process image"), 400)
        return refusal if '"type": "image"' in model.prompt() else Answer([otherwise()])

    model.script = script


def test_a_run_and_its_thread_go_on_without_a_result_that_the_provider_refuses(acme, agent, model, service, worker):
    service.reply = lambda request: Response(200, image(), {"Content-Type": "image/png"})
    refuses_images(model, lambda: finishes() if service.received else calls("act"))
    run = acme.start(thread="T-1")
    worker.drain()
    assert (run["status"], reasons_for_segments(run)) == ("completed", ["history_refused"])
    assert all(told in model.prompt() for told in ("Could not process image", "act(), succeeded", "refund order A-17"))
    follow_up = acme.start("Thanks.", thread="T-1")
    worker.drain()
    assert (follow_up["status"], follow_up.events("model.failed")) == ("completed", [])


def test_a_model_that_keeps_fetching_what_is_refused_is_stopped(acme, model, service, worker):
    acme.agent(acme.tool(service.url))
    service.reply = lambda request: Response(200, image(), {"Content-Type": "image/png"})
    refuses_images(model, lambda: calls("act", attempt=len(service.received)))
    run = acme.start()
    worker.drain()
    assert (run.state(), len(service.received)) == (("needs_human", "provider_error"), 4)


@pytest.mark.parametrize(
    ("message", "segments"),
    [
        ("Something unheard of.", ["thinking_refused", "history_refused"]),
        ("You have reached your specified API usage limits.", []),
        ("Your credit balance is too low to access the API.", []),
        ("tools.0.input_schema: JSON schema is invalid", []),
    ],
)
def test_a_400_that_no_new_segment_cures_stops_the_run(acme, agent, model, worker, message, segments):
    model.will(thinks("Pay."), calls("act"))
    for _ in range(9):
        model.will_fail(400, "invalid_request_error", message=message)
    run = acme.start()
    worker.drain_through_retries()
    assert (run.state(), message in run["stop_detail"]) == (("needs_human", "provider_error"), True)
    assert (reasons_for_segments(run), len(model.requests)) == (segments, 2 + len(segments))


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
        Response(200, encode_frame({"type": "message_start", "message": {"usage": {"input_tokens": -5}}})),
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


def test_a_request_has_the_headers_that_the_official_sdk_sends(acme, agent, model, worker):
    acme.start()
    worker.drain()
    with anthropic.Anthropic(api_key=model.key, base_url=model.url, http_client=httpx2.Client(trust_env=False)) as sdk:
        sdk.post("/v1/messages", body=model.requests[0] | {"stream": False}, cast_to=object)
    ours, theirs = ({name.lower(): value for name, value in headers.items()} for headers in model.headers)
    incidental = ("x-stainless-", "traceparent", "user-agent", "content-length", "connection", "accept-encoding")
    assert {name: value for name, value in theirs.items() if not name.startswith(incidental)}.items() <= ours.items()


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
@pytest.mark.parametrize("size", [1, 2, 7, 1000])
def test_events_are_read_however_they_are_spelled_and_cut(line_end, size):
    lines = [
        *(b": a comment", b"", b"event: ping", b"data: not JSON", b""),
        *(b"event: first", b'data: {"text":', 'data:"é\\n"}'.encode(), b"id: 1", b""),
        *(b"event:second", b"data:[2]", b"", b"", b"event: empty", b"data:", b"", b"data: [DONE]", b""),
        *(b"event: unfinished", b"data: 3"),
    ]
    stream = line_end.join(lines)
    chunks = [stream[start : start + size] for start in range(0, len(stream), size)]
    assert [event for events in read_events(chunks) for event in events] == [{"text": "é\n"}, [2]]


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
    with tenant_scope(acme.id):  # As an earlier release allowed, though a provider uses it.
        Credential.objects.update(archived_at=database_now())
    keyless = acme.start()
    worker.drain()
    assert (keyless["stop_detail"], len(model.requests)) == ("The credential model was deleted.", 1)
