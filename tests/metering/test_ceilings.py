"""The operator's ceiling on what a tenant spends with the operator's key."""

import threading
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

from retinue.batches.advancing import advance_batches
from retinue.demo.fake_model import Answer, calls
from retinue.engine import runner
from tests.support.evals import evaluated
from tests.support.fakes import ScriptedModel


@pytest.fixture
def set_ceiling(acme, operator):
    return lambda **ceiling: operator.patch(f"/tenants/{acme.id}", spending_ceiling=ceiling)["spending_ceiling"]


def test_a_tenant_sees_its_ceiling_and_only_the_operator_raises_it(acme, set_ceiling, model, worker):
    set_ceiling(monthly_usd="100")
    assert set_ceiling(daily_usd="0") == acme.integrator.get("/tenant")["spending_ceiling"]
    assert acme.admin.refused("PATCH", "/tenant", spending_ceiling={"daily_usd": "9"})["attr"] == "spending_ceiling"
    acme.admin.patch("/tenant", budgets={"daily_usd": "1000"})
    acme.agent()
    run = acme.start()
    worker.drain()
    acme.integrator.post(f"{run.path}/resume")
    worker.drain()
    assert (run.state(), model.requests) == (("needs_human", "budget"), [])
    assert "`spending_ceiling.daily_usd`" in run["stop_detail"]
    assert "Only the operator can raise" in run["stop_detail"]
    assert set_ceiling(daily_usd=None)["monthly_usd"] == "100"
    acme.integrator.post(f"{run.path}/resume")
    worker.drain()
    assert run["status"] == "completed"


@pytest.mark.parametrize("period", ["daily_usd", "monthly_usd"])
def test_runs_at_the_same_moment_stay_under_it(acme, operator, set_ceiling, model, service, worker, period):
    model.script = lambda body: Answer([calls("act")], usage={"input_tokens": 1, "output_tokens": body["max_tokens"]})
    acme.agent(acme.tool(service.url), model="priced", limits={"max_output_tokens": 4000})
    set_ceiling(**{period: "0.25"})
    runs = [acme.start() for _ in range(12)]
    together = threading.Barrier(len(runs))
    with ThreadPoolExecutor(len(runs)) as threads:
        list(threads.map(lambda lease: (together.wait(), runner.drive(lease)), [worker.take_next() for _ in runs]))
    worker.drain_through_retries()
    [row] = operator.list("/operator/usage", tenant=acme.id)
    assert Decimal("0.23") < Decimal(row["operator_cost_usd"]) <= Decimal("0.25")
    assert {run.state() for run in runs} == {("needs_human", "budget")}


def test_a_tenants_own_key_is_neither_counted_nor_limited(acme, own_provider, set_ceiling, model, worker):
    acme.agent(model="priced", limits={"max_output_tokens": 2000})
    acme.agent(name="own", model="priced", provider="own")
    set_ceiling(daily_usd="0.02")
    model.will(calls("finish", outcome="success", output="Done."), usage={"input_tokens": 1, "output_tokens": 9000})
    runs = [acme.start(agent="own"), acme.start()]
    worker.drain()
    assert [run["status"] for run in runs] == ["completed"] * 2


def test_no_kind_of_run_gets_round_it(acme, house, set_ceiling, model, worker):
    with ScriptedModel() as own:
        acme.admin.post("/credentials", name="own", value=own.key)
        acme.admin.post("/model-providers", name="own", credential="own", base_url=own.url, fallback=house["name"])
        set_ceiling(daily_usd="0")
        acme.agent()
        acme.agent(name="falling", provider="own")
        acme.agent(name="checked", provider="own", evaluator={"agent": "support", "rubric": acme.rubric()["id"]})
        own.will_fail(403, "permission_error")
        runs = [acme.start(agent="falling"), acme.start(agent="checked")]
        worker.drain_through_retries()
    batch = acme.founder.post("/batches", agent="support", items=[{"input": "Hi"}])
    for _ in range(2):
        advance_batches()
        worker.drain()
    acme.founder.post("/eval-sets", name="set", agent="support")
    acme.founder.post("/eval-sets/set/cases", name="case", input="Hi")
    evaluated(acme, worker, eval_set="set")
    reasons = [*(run["stop_detail"] for run in runs), acme.founder.get(f"/batches/{batch['id']}")["pause_reason"]]
    assert (["Only the operator can raise" in reason for reason in reasons], model.requests) == ([True] * 3, [])


def test_a_tier_with_no_price_cannot_be_used_under_a_ceiling(acme, operator, house, set_ceiling, worker):
    assert "no price for local" in operator.patch(house["path"], tiers={"balanced": "local"})["warnings"][0]
    acme.agent()
    acme.start()
    worker.drain()
    assert operator.list("/operator/usage", tenant=acme.id)[0]["unpriced_steps"] == 1
    queued = acme.start()
    set_ceiling(monthly_usd="10")
    worker.drain()
    assert queued.state() == ("needs_human", "unpriced_model")
    assert "The operator can add" in acme.integrator.refused("POST", "/runs", agent="support", input="Hi")["detail"]
