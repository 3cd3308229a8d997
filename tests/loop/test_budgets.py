"""Limits on a run, and dollars that runs share."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from decimal import Decimal
from itertools import chain, islice

import pytest
from django.db.models import F

from retinue.agents.models import Agent
from retinue.core.scope import database_now, tenant_scope
from retinue.demo.fake_model import Answer, calls, encode_frame, make_error_body, says
from retinue.engine import runner
from retinue.loop import model_call
from retinue.runs.models import Budget, Run, Spend
from retinue.tools.models import Tool
from tests.support.cast import ALLOWED_WRITE
from tests.support.fakes import finishes, hang_up
from tests.support.waiting import eventually

# A thousand tokens of output cost a cent, and the prompt is free, which keeps the sums plain.
PRICES = {"priced": {"input": "0", "output": "10", "cache_write": "0", "cache_read": "0"}}


@pytest.fixture
def agent(acme, service):
    acme.admin.patch(f"/model-providers/{acme.provider['id']}", prices=PRICES)
    tool = acme.tool(service.url)
    return lambda **fields: acme.agent(tool, **{"model": "priced", **fields})


@pytest.fixture
def never_stops(model):
    """A model that uses all the output that it is allowed, and always wants another step."""

    def answer(body):
        model.requests.append(body)
        return Answer([calls("act")], usage={"input_tokens": 100, "output_tokens": body["max_tokens"]})

    model.script = answer


def spent(acme):
    return sum(Decimal(row["cost_usd"]) for row in acme.admin.list("/usage"))


def held(acme):
    with tenant_scope(acme.id):
        return Spend.objects.filter(is_reserved=True).count()


def test_a_run_stops_within_its_dollars_and_goes_on_with_more(acme, agent, never_stops, model, worker):
    agent(limits={"max_output_tokens": 4000})
    run = acme.start(limits={"max_cost_usd": "0.10"})
    worker.drain()
    assert [request["max_tokens"] for request in model.requests] == [4000, 4000, 2000]
    assert (run.state(), Decimal(run["cost_usd"])) == (("needs_human", "budget"), Decimal("0.10"))
    assert "limits.max_cost_usd" in run["stop_detail"]
    assert acme.integrator.refused("POST", f"{run.path}/resume", limits={"max_cost_usd": None})["code"] == "null"
    acme.integrator.post(f"{run.path}/resume", limits={"max_cost_usd": "0.14"})
    worker.drain()
    assert (run["usage"]["steps"], Decimal(run["cost_usd"])) == (4, Decimal("0.14"))
    assert model.requests[3]["messages"][:5] == model.requests[2]["messages"]


def loops(model):
    model.script = lambda body: Answer([calls("act")], usage={"input_tokens": 90_000, "output_tokens": 15_000})


def test_a_run_on_a_priced_model_stops_at_five_dollars_unless_an_admin_allows_more(acme, agent, model, worker):
    agent(model="balanced")
    loops(model)
    run = acme.start()
    worker.drain()
    assert (run.state(), run["limits"]["max_cost_usd"]) == (("needs_human", "budget"), "5")
    assert ("limits.max_cost_usd" in run["stop_detail"], 4 < Decimal(run["cost_usd"]) <= 5) == (True, True)
    acme.admin.patch("/agents/support", limits={"max_cost_usd": "6"})
    acme.integrator.post(f"{run.path}/resume")
    worker.drain()
    assert (run["stop_reason"], 5 < Decimal(run["cost_usd"]) <= 6) == ("budget", True)


def test_a_run_on_a_model_with_no_price_stops_at_two_million_tokens(acme, agent, model, worker):
    agent(model="home-made")
    loops(model)
    run = acme.start()
    worker.drain()
    assert (run.state(), run["usage"]["steps"]) == (("needs_human", "budget"), 19)
    assert (run["limits"]["max_total_tokens"], run["limits"].get("max_cost_usd")) == (2_000_000, None)


def test_the_default_limit_covers_a_run_together_with_its_roles(acme, agent, model, worker):
    agent(name="planner", model="balanced", limits={"max_cost_usd": "100"})
    agent(model="balanced", planner={"agent": "planner"})
    loops(model)
    run = acme.start()
    worker.drain()
    assert (run.state(), 4 < spent(acme) <= 5) == (("needs_human", "budget"), True)


def test_the_default_limit_admits_a_long_first_prompt_on_the_dearest_model(acme, agent, worker):
    agent(model="claude-fable-5-1")
    run = acme.start("word " * 90_000)
    worker.drain()
    assert run["status"] == "completed"


def test_a_run_stops_within_its_tokens(acme, agent, never_stops, worker):
    agent(limits={"max_total_tokens": 30_000, "max_output_tokens": 4000})
    run = acme.start()
    worker.drain()
    usage = run["usage"]
    assert (run.state(), "max_total_tokens" in run["stop_detail"]) == (("needs_human", "budget"), True)
    assert 20_000 < usage["input_tokens"] + usage["output_tokens"] <= 30_000


def test_the_reservation_covers_the_prompt_however_the_cache_treats_it(acme, agent, model, worker):
    agent(model="balanced")
    run = acme.start("word " * 40_000, limits={"max_cost_usd": "0.10"})
    worker.drain()
    assert (run.state(), model.requests) == (("needs_human", "budget"), [])


def test_working_time_is_checked_before_each_call(acme, agent, model, service, worker):
    agent(limits={"max_working_seconds": 600})
    model.will(calls("act"))
    acme.admin.post("/tools/act/pause")
    run = acme.start()
    worker.drain()
    assert run["usage"]["working_seconds"] > 0
    with tenant_scope(acme.id):
        Run.objects.update(working_seconds=600)
    acme.admin.post("/tools/act/resume")
    worker.drain()
    assert (run.state(), run.call_statuses(), service.received) == (("needs_human", "budget"), ["pending"], [])
    acme.integrator.post(f"{run.path}/resume", limits={"max_working_seconds": 1200})
    worker.drain()
    assert (run["status"], len(service.received)) == ("completed", 1)


def test_working_time_cuts_off_a_model_that_never_ends(acme, agent, model, worker):
    agent(limits={"max_working_seconds": 1})
    model.will(says("word " * 2000), deliver=lambda frames: (time.sleep(0.1) or frame for frame in frames))
    run = acme.start()
    worker.drain()
    assert (run.state(), "max_working_seconds" in run["stop_detail"]) == (("needs_human", "budget"), True)


@pytest.mark.parametrize(
    ("owner", "period"), [("/tenant", "daily_usd"), ("/tenant", "monthly_usd"), ("/agents/support", "daily_usd")]
)
def test_fifty_runs_at_once_stay_within_one_budget(acme, agent, never_stops, worker, owner, period):
    agent(limits={"max_output_tokens": 2000})
    acme.admin.patch(owner, budgets={period: "0.55"})
    runs = [acme.start() for _ in range(50)]
    together = threading.Barrier(50)
    with ThreadPoolExecutor(50) as threads:
        list(threads.map(lambda lease: (together.wait(), runner.drive(lease)), [worker.take_next() for _ in runs]))
    worker.drain_through_retries()
    assert (Decimal("0.53") < spent(acme) <= Decimal("0.55"), held(acme)) == (True, 0)
    assert {(run["status"], run["stop_reason"]) for run in acme.admin.list("/runs")} == {("needs_human", "budget")}
    assert period in runs[0]["stop_detail"]


def test_an_agents_budget_is_its_own_and_a_raised_one_lets_its_run_resume(acme, agent, model, worker):
    agent(budgets={"daily_usd": "0"})
    agent(name="other")
    stopped, other = acme.start(), acme.start(agent="other")
    worker.drain()
    assert (stopped["stop_reason"], other["status"]) == ("budget", "completed")
    acme.admin.patch("/agents/support", budgets={"daily_usd": None})
    acme.integrator.post(f"{stopped.path}/resume")
    worker.drain()
    assert stopped["status"] == "completed"


def test_a_run_waits_for_dollars_that_another_only_holds(acme, agent, model, worker):
    agent(budgets={"daily_usd": "0.20"})
    release = threading.Event()
    model.will(finishes(), deliver=lambda frames: release.wait(60) and frames)
    acme.start()
    with worker.in_background():
        eventually(lambda: model.requests)
        second = acme.start()
        worker.drain()
        assert (second["status"], second["waiting_on"][0]["kind"]) == ("queued", "budget")
        release.set()
    worker.drain_through_retries()
    assert (second["status"], model.requests[1]["max_tokens"]) == ("completed", 16_000)


@pytest.mark.parametrize("shared", [Budget, Tool, Agent])
def test_no_run_queues_behind_a_process_that_froze_with_a_shared_lock(acme, agent, model, service, worker, shared):
    agent(budgets={"daily_usd": "10"}, auto_pause={"min_success_rate": 0})
    acme.admin.patch("/tools/act", **ALLOWED_WRITE)
    acme.start()
    worker.drain()
    service.reply = hang_up
    model.will(calls("act"))
    run = acme.start()
    with ThreadPoolExecutor() as threads, tenant_scope(acme.id):
        list(shared.objects.select_for_update(no_key=True))
        threads.submit(worker.drain).result()
        assert run["status"] == ("queued" if shared is Budget else "needs_human")


def test_old_spending_is_added_up_once_and_yesterdays_does_not_count(acme, agent, never_stops, worker):
    agent(budgets={"daily_usd": "0.10"}, limits={"max_steps": 1, "max_output_tokens": 4000})
    acme.start()
    worker.drain()
    with tenant_scope(acme.id):
        Spend.objects.update(created_at=F("created_at") - timedelta(minutes=10))
        Budget.objects.update(counted_until=database_now() - timedelta(minutes=20))
    runs = [acme.start() for _ in range(3)]
    worker.drain()
    assert [Decimal(run["cost_usd"]) * 100 for run in runs] == [4, 2, 0]
    with tenant_scope(acme.id):
        assert Budget.objects.get().counted_usd == Decimal("0.04")
        Spend.objects.update(created_at=F("created_at") - timedelta(days=1))
        Budget.objects.update(period="yesterday")
    acme.integrator.post(f"{runs[2].path}/resume")
    worker.drain()
    assert Decimal(runs[2]["cost_usd"]) == Decimal("0.04")


def test_a_refused_request_costs_nothing(acme, agent, model, worker):
    agent()
    model.will_fail(400, "invalid_request_error")
    run = acme.start()
    worker.drain()
    assert (Decimal(run["cost_usd"]), run["usage"]["estimated_steps"], held(acme)) == (0, 0, 0)


@pytest.mark.parametrize(
    "ending", [[], [encode_frame(make_error_body("overloaded_error", "Overloaded"))]], ids=["cut", "error"]
)
def test_a_broken_stream_is_charged_for_what_was_streamed(acme, agent, model, worker, ending):
    agent(limits={"max_cost_usd": "0.50"})
    for _ in range(3):  # Three frames open the stream, and then 25 carry 12 bytes each.
        model.will(says("word " * 100), deliver=lambda frames: chain(islice(frames, 28), ending))
    model.will(finishes(), usage={"input_tokens": 10, "output_tokens": 100})
    run = acme.start()
    worker.drain_through_retries()
    failed = [(one["data"]["usage"]["output_tokens"], one["data"]["is_estimate"]) for one in run.events("model.failed")]
    assert (run["status"], failed, Decimal(run["cost_usd"])) == ("completed", [(100, True)] * 3, Decimal("0.004"))
    assert acme.admin.list("/usage")[0]["estimated_steps"] == 3


def test_a_connection_that_is_dropped_before_any_reply_costs_nothing(acme, agent, model, worker):
    agent()
    model.script = hang_up
    run = acme.start()
    worker.drain()
    assert (run["status"], Decimal(run["cost_usd"]), held(acme)) == ("queued", 0, 0)


def test_cancelling_in_mid_stream_leaves_nothing_held(acme, agent, model, worker):
    agent()
    sent = []
    model.will(says("word " * 2000), deliver=lambda frames: (time.sleep(0.1) or sent.append(1) or f for f in frames))
    run = acme.start()
    with worker.in_background():
        eventually(lambda: len(sent) > 4)
        acme.integrator.post(f"{run.path}/cancel")
    assert (held(acme), run["usage"]["estimated_steps"]) == (0, 1)
    assert 0 < spent(acme) < Decimal("0.01")


@pytest.mark.parametrize("cancelled", [False, True])
def test_the_reservation_of_a_dead_worker_is_charged_as_an_estimate(acme, agent, die_in, worker, cancelled):
    agent()
    run = acme.start()
    die_in(model_call.AskModel, "record")
    if cancelled:
        acme.integrator.post(f"{run.path}/cancel")
    worker.drain_through_retries()
    [lost] = run.events("model.lost")
    assert (Decimal(lost["data"]["cost_usd"]), run["usage"]["estimated_steps"], held(acme)) == (Decimal("0.16"), 1, 0)
    assert spent(acme) == Decimal(run["cost_usd"])


def test_a_frozen_worker_corrects_the_estimate(acme, agent, model, worker, frozen_heartbeat):
    agent()
    release, usage = threading.Event(), {"input_tokens": 10, "output_tokens": 1000}
    model.will(finishes(), usage=usage, deliver=lambda frames: release.wait(60) and frames)
    model.will(finishes(), usage=usage)
    run = acme.start()
    with worker.in_background():
        eventually(lambda: model.requests)
        worker.skip_ahead()
        worker.drain()
        assert Decimal(run["cost_usd"]) == Decimal("0.17")
        worked = run["usage"]["working_seconds"]
        release.set()
    assert (Decimal(run["cost_usd"]), spent(acme), run["usage"]["estimated_steps"]) == (*[Decimal("0.02")] * 2, 0)
    assert run["usage"]["working_seconds"] == worked


@pytest.mark.parametrize("limit", [{"limits": {"max_cost_usd": "1"}}, {"budgets": {"monthly_usd": "1"}}])
def test_under_a_dollar_limit_a_model_with_no_price_is_refused(acme, agent, model, worker, limit):
    agent(model="home-made")
    earlier = acme.start()
    acme.admin.patch("/agents/support", **limit)
    error = acme.integrator.refused("POST", "/runs", agent="support", input="Hello")
    assert (error["code"], "home-made has no known price" in error["detail"]) == ("unpriced_model", True)
    worker.drain()
    assert (earlier.state(), model.requests) == (("needs_human", "unpriced_model"), [])


def test_a_run_can_only_lower_a_dollar_limit(acme, agent):
    agent(limits={"max_cost_usd": "9"})
    error = acme.integrator.refused("POST", "/runs", agent="support", input="Hi", limits={"max_cost_usd": "10"})
    assert error["attr"] == "limits.max_cost_usd"
