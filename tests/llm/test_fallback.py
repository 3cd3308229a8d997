"""Runs go on with a fallback provider while their own is failing."""

import threading
import time
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import islice

import pytest

from retinue.core.scope import database_now, tenant_scope
from retinue.demo.fake_model import Answer, calls, encode_frame, says, thinks
from retinue.demo.loopback import json_response
from retinue.loop import model_failures
from retinue.loop.model_choice import PATIENCE
from retinue.platform import endpoints
from retinue.platform.models import ModelProvider, Tenant
from retinue.workspace import contents
from tests.support.cast import ALLOWED_WRITE
from tests.support.console import signed_in
from tests.support.documents import image
from tests.support.evals import evaluated
from tests.support.providers import Bedrock, OpenAI, Provider


@pytest.fixture
def falls_back_on(acme, service, serve):
    def falls_back_on(kind, **fields):
        spare = serve(kind)
        spare.id = spare.register(acme, "spare", **fields)["id"]
        acme.admin.patch("/model-providers/model", fallback="spare")
        acme.agent(acme.tool(service.url, kind=ALLOWED_WRITE))
        return spare

    return falls_back_on


def break_down(server, status=529):
    """Fail every request once the script has run out. Returns the function that ends the outage."""
    healthy = server.script

    def script(body):
        if server.answers:
            return healthy(body)
        server.requests.append(body)
        return json_response({"error": {"type": "overloaded_error", "message": "Overloaded"}}, status)

    server.script = script
    return lambda: setattr(server, "script", healthy)


def work_through_waits(run, worker):
    """Drive the run until it stops, and return how long it was made to wait."""
    waited = timedelta()
    worker.drain()
    while run["status"] == "queued":
        waited += datetime.fromisoformat(run["waiting_on"][0]["at"]) - datetime.now(UTC)
        worker.skip_ahead()
        worker.drain()
    return waited


def models_of(run):
    return [event["data"]["model"] for event in run.events("model.replied")]


def reasons_of(run):
    return [event["data"]["reason"] for event in run.events("provider.switched")]


def let_next_try_come(acme):
    with tenant_scope(acme.id):
        ModelProvider.objects.exclude(next_try_at=None).update(next_try_at=database_now())


@pytest.mark.parametrize("kind", [Bedrock, OpenAI])
def test_a_run_changes_provider_in_mid_conversation_and_repeats_nothing(
    acme, model, service, worker, falls_back_on, kind
):
    spare = falls_back_on(kind)
    service.reply = lambda request: json_response({"receipt": f"R-{request.json()['cents']}"})
    model.will(thinks("Pay the first."), calls("act", cents=1))
    spare.will(thinks("Pay the second."), calls("act", cents=2))
    break_down(model)
    run = acme.start()
    assert work_through_waits(run, worker) < timedelta(seconds=5)
    assert (run["status"], [one.json()["cents"] for one in service.received]) == ("completed", [1, 2])
    assert ("R-1" in str(spare.requests[0]), "Pay the first" in str(spare.received[0].body)) == (True, False)
    replies = [event["data"] for event in run.events("model.replied")]
    assert [(one["provider"], one["model"]) for one in replies] == [
        (acme.provider["id"], "claude-sonnet-5-6"),
        *[(spare.id, kind.model_id)] * 2,
    ]
    assert (reasons_of(run), len(run.events("model.failed")), run["model"]) == (["failing"], 3, kind.model_id)
    assert Decimal(run["cost_usd"]) == sum(Decimal(one["cost_usd"]) for one in replies)


def test_one_failure_moves_nothing(acme, model, worker, falls_back_on):
    spare = falls_back_on(Bedrock)
    for _ in range(3):
        model.will_fail(529, "overloaded_error")
        model.will(calls("act", n=len(model.answers)))
    run = acme.start()
    worker.drain_through_retries()
    assert (run["status"], spare.received) == ("completed", [])


def test_new_runs_skip_a_failing_provider_and_return_when_it_has_recovered(acme, model, worker, falls_back_on):
    def start_two():
        before, runs = len(model.requests), [acme.start(), acme.start()]
        worker.drain()
        is_failing = acme.admin.get("/model-providers/model")["is_failing"]
        return [one for run in runs for one in models_of(run)], len(model.requests) - before, is_failing

    falls_back_on(OpenAI)
    recover = break_down(model)
    work_through_waits(acme.start(), worker)
    assert start_two() == (["our-model"] * 2, 0, True)
    let_next_try_come(acme)
    assert start_two() == (["our-model"] * 2, 1, True)
    recover()
    let_next_try_come(acme)
    assert start_two() == (["claude-sonnet-5-6"] * 2, 2, False)


def test_a_provider_that_says_nothing_is_left_within_a_minute(acme, model, worker, falls_back_on):
    falls_back_on(OpenAI)
    with tenant_scope(acme.id):
        endpoint = endpoints.build_endpoint(ModelProvider.objects.get(name="model"), Tenant.objects.get())
    assert endpoint.silence_seconds + PATIENCE.total_seconds() < 60
    acme.admin.patch("/model-providers/model", max_silence_seconds=1)
    over, model.script = threading.Event(), lambda body: over.wait(60) and json_response({}, 500)
    run = acme.start()
    worker.drain_through_retries()
    over.set()
    assert (run["status"], models_of(run)) == ("completed", ["our-model"])
    assert "`max_silence_seconds`" in run.events("model.failed")[0]["data"]["error"]


def test_a_long_rate_limit_moves_every_run_at_once(acme, model, worker, falls_back_on):
    falls_back_on(OpenAI)
    model.will_fail(429, "rate_limit_error", headers={"retry-after": "600"})
    runs = [acme.start(), acme.start()]
    worker.drain()
    assert ([reasons_of(run) for run in runs], len(model.requests)) == ([["rate_limited"]] * 2, 1)
    assert {run["status"] for run in runs} == {"completed"}


@pytest.mark.parametrize(
    ("status", "message", "reasons"),
    [
        (401, "invalid key", ["unusable"]),
        (400, "Your credit balance is too low.", ["unusable"]),
        (400, "tools.0.input_schema: invalid", []),
        (400, "Something unheard of.", []),
    ],
)
def test_a_lasting_error_moves_the_run_unless_the_request_is_at_fault(
    acme, model, worker, falls_back_on, status, message, reasons
):
    falls_back_on(OpenAI)
    model.will_fail(status, "invalid_request_error", message=message)
    run = acme.start()
    worker.drain()
    assert (reasons_of(run), run["status"]) == (reasons, "completed" if reasons else "needs_human")
    assert not acme.admin.get("/model-providers/model")["is_failing"]


@pytest.mark.parametrize("spares_status", [401, 503])
def test_a_run_returns_to_its_own_provider_if_the_fallback_fails_too(acme, model, worker, falls_back_on, spares_status):
    break_down(falls_back_on(Provider), spares_status)
    for _ in range(6):
        model.will_fail(529, "overloaded_error")
    run = acme.start()
    worker.drain_through_retries()
    assert (run["status"], run.events("model.replied")[0]["data"]["provider"]) == ("completed", acme.provider["id"])


@pytest.mark.parametrize(("status", "minutes"), [(401, range(1)), (503, range(55, 70))])
def test_providers_that_are_each_others_fallback_do_not_pass_a_run_round_for_ever(
    acme, model, worker, falls_back_on, status, minutes
):
    for server in (model, falls_back_on(Provider, fallback="model")):
        break_down(server, status)
    run = acme.start()
    assert work_through_waits(run, worker) // timedelta(minutes=1) in minutes
    assert (run.state(), len(run.events("model.failed")) < 60) == (("needs_human", "provider_error"), True)


def test_a_budget_holds_at_the_fallbacks_prices(acme, model, worker, falls_back_on):
    spare = falls_back_on(OpenAI, prices={"our-model": {"input": 1000, "output": 1000}})
    break_down(model)
    run = acme.start(limits={"max_cost_usd": "1"})
    worker.drain_through_retries()
    assert (run.state(), spare.received) == (("needs_human", "budget"), [])


def test_a_run_with_a_dollar_limit_waits_rather_than_use_a_fallback_with_no_price(acme, model, worker, falls_back_on):
    falls_back_on(OpenAI, prices={})
    assert "no price for our-model" in acme.admin.get("/model-providers/model")["warnings"][0]
    recover = break_down(model)
    limited, free = acme.start(limits={"max_cost_usd": "1"}), acme.start()
    work_through_waits(free, worker)
    assert (models_of(free), limited["status"]) == (["our-model"], "queued")
    recover()
    worker.drain_through_retries()
    assert models_of(limited) == ["claude-sonnet-5-6"]


def test_a_resumed_run_returns_without_the_fallbacks_thinking(acme, model, worker, falls_back_on):
    falls_back_on(Bedrock).will(thinks("A person should see this."), calls("escalate", reason="Unsure."))
    recover = break_down(model)
    run = acme.start()
    worker.drain_through_retries()
    recover()
    acme.integrator.post(f"{run.path}/resume")
    worker.drain()
    assert (models_of(run), reasons_of(run)) == ([Bedrock.model_id, "claude-sonnet-5-6"], ["failing", "resumed"])


def test_trouble_with_our_own_storage_is_not_held_against_the_provider(acme, model, worker, falls_back_on, monkeypatch):
    def fail(content):
        raise contents.StorageFailed("storage_failed", "The storage is unavailable.")

    spare = falls_back_on(OpenAI)
    acme.workspace()
    acme.founder.put_file("shared/a.png", image())
    run = acme.start(files=["shared/a.png"], by=acme.founder)
    monkeypatch.setattr(contents, "read", fail)
    for _ in range(5):
        worker.skip_ahead()
        worker.drain()
    assert (len(run.events("model.failed")), reasons_of(run), spare.received) == (5, [], [])


@pytest.mark.parametrize(
    ("wanted", "fallback", "expected"),
    [
        ("strong", {"kind": "bedrock"}, "eu.anthropic.claude-opus-5-6"),
        ("claude-opus-4-8", {"kind": "bedrock"}, "eu.anthropic.claude-opus-4-8"),
        ("claude-haiku-4-5", {"kind": "bedrock"}, "eu.anthropic.claude-haiku-4-5-20251001-v1:0"),
        ("us.anthropic.claude-opus-4-6-v1", {}, "claude-opus-4-6"),
        ("claude-opus-5-6", {"kind": "openai", "tiers": {"balanced": "small", "strong": "large"}}, "large"),
        ("claude-opus-4-8", {"tiers": {"balanced": "small"}}, "small"),
        ("llama", {"kind": "openai"}, "llama"),
        ("llama", {}, "claude-sonnet-5-6"),
    ],
)
def test_the_fallback_uses_the_nearest_model(wanted, fallback, expected):
    spare = ModelProvider(region="eu-west-1", **fallback)
    assert endpoints.resolve_fallback_model(ModelProvider(), spare, wanted) == expected


def test_a_fallback_is_another_live_provider_of_the_same_tenant(acme, globex, falls_back_on):
    falls_back_on(OpenAI)
    assert "`fallback`" in acme.admin.refused("DELETE", "/model-providers/spare")["detail"]
    for other in ("model", globex.provider["id"]):
        assert acme.admin.refused("PATCH", "/model-providers/model", fallback=other)["attr"] == "fallback"


def pinging(frames, after, seconds):
    yield from islice(frames, after)
    for _ in range(seconds * 10):
        time.sleep(0.1)
        yield encode_frame({"type": "ping"})
    yield from frames


@pytest.mark.parametrize("after", [0, 4])
def test_pings_alone_do_not_keep_a_run_with_its_provider(acme, model, worker, falls_back_on, after):
    falls_back_on(OpenAI)
    acme.admin.patch("/model-providers/model", max_silence_seconds=1)
    model.script = lambda body: Answer([says("Let me see.")], deliver=lambda frames: pinging(frames, after, 60))
    run = acme.start()
    worker.drain_through_retries()
    assert models_of(run) == ["our-model"]
    assert "nothing but pings" in run.events("model.failed")[0]["data"]["error"]


def test_pings_cover_the_pause_before_a_long_argument(acme, model, worker, falls_back_on):
    falls_back_on(OpenAI)
    acme.admin.patch("/model-providers/model", max_silence_seconds=2)
    model.will(calls("act", cents=1), deliver=lambda frames: pinging(frames, 3, 3))
    run = acme.start()
    worker.drain()
    assert (run.call_statuses(), run.events("model.failed")) == (["succeeded"], [])


def test_a_run_goes_back_if_the_fallbacks_window_is_too_small(acme, model, worker, falls_back_on):
    spare = falls_back_on(OpenAI)
    for _ in range(4):
        spare.will_answer(400, "This model's maximum context length is 100 tokens.")
    for _ in range(3):
        model.will_fail(529, "overloaded_error")
    run = acme.start()
    worker.drain_through_retries()
    assert (models_of(run), reasons_of(run)) == (["claude-sonnet-5-6"], ["failing", "unusable"])


@pytest.mark.parametrize(("status", "message"), [(401, "expired"), (400, "Unrecognized argument: reasoning_effort")])
def test_a_broken_fallback_is_no_worse_than_none(acme, model, worker, falls_back_on, status, message):
    spare = falls_back_on(OpenAI)
    for _ in range(2):
        spare.will_answer(status, message)
    model.will_fail(429, "rate_limit_error", headers={"retry-after": "600"})
    runs = [acme.start(), acme.start()]
    worker.drain()
    assert ([run["status"] for run in runs], len(model.requests)) == (["queued"] * 2, 1)
    worker.drain_through_retries()
    assert [models_of(run) for run in runs] == [["claude-sonnet-5-6"]] * 2


def test_new_runs_go_straight_to_the_first_healthy_provider_of_a_chain(
    acme, model, worker, falls_back_on, serve, monkeypatch
):
    # With long random waits, the time limit would end the second provider's turn before its third try.
    monkeypatch.setattr(model_failures, "PATIENCE", timedelta(hours=1))
    serve(OpenAI).register(acme, "last")
    failing = [model, falls_back_on(Provider, fallback="last")]
    for server in failing:
        break_down(server)
    work_through_waits(acme.start(), worker)
    run = acme.start()
    worker.drain()
    assert (models_of(run), [len(server.requests) for server in failing]) == (["our-model"], [3, 3])


def test_a_model_that_stands_for_every_tier_falls_back_as_balanced():
    ours = ModelProvider(kind="openai", tiers={"balanced": "large"})
    assert endpoints.resolve_fallback_model(ours, ModelProvider(), "large") == "claude-sonnet-5-6"


def test_an_eval_trial_waits_for_its_own_model(acme, model, worker, falls_back_on):
    spare = falls_back_on(OpenAI)
    for _ in range(5):
        model.will_fail(529, "overloaded_error")
    acme.admin.post("/eval-sets", name="set")
    acme.admin.post("/eval-sets/set/cases", name="case", input="Hello.")
    evaluated(acme, worker, agent="support")
    assert (len(model.requests) > 5, spare.received) == (True, [])


def test_the_console_shows_the_move_and_each_replys_model(acme, model, worker, falls_back_on):
    falls_back_on(OpenAI).will(says("It is owed."), calls("act"))
    break_down(model)
    run = acme.start()
    worker.drain_through_retries()
    page = signed_in(acme, "auditor").open(f"/runs/{run.id}").text
    assert all(text in page for text in ("The provider kept failing. The run went on with our-model.", "· our-model"))
    assert page.count("It is owed.") == 1
