"""Limits for each tenant, and whose run a worker takes next."""

import asyncio
import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from retinue.core.scope import tenant_scope
from retinue.demo.fake_model import Answer, calls, says
from retinue.engine import leases, live_priority, runner, scheduler, tenant_queues
from retinue.engine.scheduler import Scheduler
from retinue.evals.running import advance_eval_runs
from retinue.loop.driver import LoopDriver
from retinue.notices.dispatcher import DeliveryDispatcher
from retinue.platform import admission
from retinue.runs.models import Run
from retinue.tools import acceptance
from tests.support.cast import Caller
from tests.support.console import signed_in
from tests.support.fakes import Service, finishes
from tests.support.mcp_clients import at_mcp
from tests.support.waiting import eventually


@pytest.fixture(autouse=True)
def only_these_tenants(acme, globex, monkeypatch):
    every_lane = tenant_queues.list_ready_queues
    monkeypatch.setattr(
        tenant_queues,
        "list_ready_queues",
        lambda: [one for one in every_lane() if one.tenant_id in (acme.id, globex.id)],
    )


@pytest.fixture
def asked(acme, globex, model, service):
    """The input of each run that asks the model. One that starts with a number makes so many calls."""
    inputs = []

    def script(body):
        inputs.append(input := body["messages"][0]["content"][0]["text"])
        done = sum(message["role"] == "assistant" for message in body["messages"])
        return Answer([calls("act", step=done) if input[0].isdigit() and done < int(input[0]) else finishes()])

    model.script = script
    for company in (acme, globex):
        company.agent(company.tool(service.url))
    return inputs


@contextmanager
def working(count):
    """Gives a function that wakes every free thread of one worker."""
    worker, woken = Scheduler(count), []
    with ThreadPoolExecutor(count) as threads:
        yield lambda: woken.extend(threads.submit(worker.work) for _ in range(count))
    for thread in woken:
        thread.result()


def test_another_tenants_run_goes_ahead_of_a_backlog(acme, globex, asked):
    for number in range(6):
        acme.start(f"backlog {number}")
    globex.start("other")
    Scheduler(1).work()
    assert asked.index("other") <= 1
    assert [input for input in asked if input != "other"] == [f"backlog {number}" for number in range(6)]


def test_an_approved_run_goes_ahead_of_its_own_tenants_backlog(acme, asked, worker):
    acme.founder.post("/policies", name="review", gate="review", tool="act")
    acme.start("1 approved")
    worker.drain()
    acme.start("backlog")
    acme.reviewer.approves(*acme.reviewer.inbox())
    Scheduler(1).work()
    assert asked == ["1 approved", "1 approved", "backlog"]


def test_a_slow_tool_cannot_take_every_slot(acme, globex, asked, service):
    release, slow = service.hold(), [acme.start("1 slow") for _ in range(7)]
    with working(5) as wake:
        wake()
        eventually(lambda: len(service.received) == 4)
        other = globex.start("other")
        wake()
        assert other.state(wait=60) == ("completed", None)
        assert sorted(run["status"] for run in slow) == ["queued"] * 3 + ["running"] * 4
        release.set()
    assert {run["status"] for run in slow} == {"completed"}


def test_on_a_full_worker_a_long_run_gives_way_and_loses_nothing(acme, globex, asked, service, monkeypatch):
    monkeypatch.setattr(scheduler, "TIME_SLICE_SECONDS", 0)
    monkeypatch.setattr(scheduler, "CHECK_QUEUES_EVERY_SECONDS", 0)
    release, long = service.hold(), acme.start("4 long")
    with working(1) as wake:
        wake()
        eventually(lambda: service.received)
        globex.start("other")
        release.set()
    assert asked == ["4 long", "4 long", "other", "4 long", "4 long", "4 long"]
    assert (long["status"], [request.json()["step"] for request in service.received]) == ("completed", [0, 1, 2, 3])


def start_trials(company, count, input="trial", **case):
    company.founder.post("/eval-sets", name="set", agent="support")
    company.founder.post("/eval-sets/set/cases", name="case", input=input, **case)
    company.founder.post("/eval-runs", eval_set="set", trials=count)
    advance_eval_runs()


def test_a_tenants_trials_count_towards_its_share(acme, globex, asked, model):
    answer, script = threading.Event(), model.script
    model.script = lambda body: (reply := script(body), "other" in str(body["messages"]) or answer.wait(60)) and reply
    start_trials(acme, 2)
    with working(5) as wake:
        wake()
        eventually(lambda: asked == ["trial"])
        slow = [acme.start("slow") for _ in range(5)]
        wake()
        eventually(lambda: len(asked) >= 4)
        other = globex.start("other")
        wake()
        assert other.state(wait=30) == ("completed", None)
        assert sorted(run["status"] for run in slow) == ["queued"] * 2 + ["running"] * 3
        answer.set()


def test_a_trial_gives_way_to_its_own_tenants_live_run(acme, asked, model, monkeypatch):
    monkeypatch.setattr(scheduler, "TIME_SLICE_SECONDS", 0)
    monkeypatch.setattr(scheduler, "CHECK_QUEUES_EVERY_SECONDS", 0)
    script = model.script
    model.script = lambda body: (asked or acme.start("live"), script(body))[1]
    start_trials(acme, 1, "1 trial", tool_results=[{"tool": "act", "result": {}}])
    Scheduler(2).work()
    assert asked == ["1 trial", "live", "1 trial"]


@pytest.mark.parametrize(("patience", "at_once"), [(60, 1), (0.01, 2)])
def test_trials_commit_one_at_a_time_and_at_most_two_can_be_stuck(acme, asked, monkeypatch, patience, at_once):
    monkeypatch.setattr(live_priority, "MAX_WAIT_SECONDS", patience)
    entered, may_go_on, choose = [], threading.Event(), LoopDriver.choose_action

    def choose_slowly_in_trials(driver, run, *given):
        if run.eval_run_id:
            entered.append(run.id)
            may_go_on.wait(60)
        return choose(driver, run, *given)

    monkeypatch.setattr(LoopDriver, "choose_action", choose_slowly_in_trials)
    start_trials(acme, 4, "0 trial")
    worker = Scheduler(20)
    with ThreadPoolExecutor() as threads:
        for _ in range(4):
            threads.submit(worker.work)
        eventually(lambda: len(entered) >= at_once and count_leased(acme) == 4)
        live = acme.start("2 live")
        worker.work()
        seen = live["status"], len(entered)
        may_go_on.set()
    assert seen == ("completed", at_once)


def count_leased(company):
    with tenant_scope(company.id):
        return Run.objects.filter(is_leased=True).count()


def test_trials_take_at_most_a_fifth_of_the_threads(acme, asked, model):
    script, release = model.script, threading.Event()
    model.script = lambda body: ("trial" not in str(body["messages"]) or release.wait(60)) and script(body)
    start_trials(acme, 4, "0 trial")

    with working(10) as wake:
        wake()
        eventually(lambda: count_leased(acme) == 2)
        live = acme.start("2 live")
        wake()
        seen = live.state(wait=60), eventually(lambda: count_leased(acme) == 2)
        release.set()
    assert seen[0] == ("completed", None)


def test_a_run_goes_on_while_its_webhook_hangs(acme, asked):
    with Service() as receiver:
        release = receiver.hold()
        acme.admin.post("/webhooks", url=receiver.url, events=["run.created"])
        run = acme.start("2 live")
        acme.seal()
        DeliveryDispatcher(threading.Event()).start_due_threads()
        eventually(lambda: receiver.received)
        Scheduler(1).work()
        assert run["status"] == "completed"
        assert [one["status"] for one in acme.admin.list("/deliveries")] == ["pending"]
        release.set()
        eventually(lambda: not acme.admin.list("/deliveries", status="pending"))


def test_a_run_calls_an_imported_tool_while_its_source_is_synced(acme, model, service, monkeypatch):
    paths = {"/orders": {"get": {"operationId": "orders", "responses": {"200": {"description": "OK"}}}}}
    document = json.dumps({"openapi": "3.1.0", "servers": [{"url": service.url}], "paths": paths})
    acme.admin.post("/tool-sources", name="shop", openapi={"document": document})
    acme.admin.post("/tools/bulk/accept", source="shop")
    acme.agent(acme.admin.get("/tools/orders"))
    has_locked, may_end, compare = threading.Event(), threading.Event(), acceptance.compare
    monkeypatch.setattr(acceptance, "compare", lambda *given: (has_locked.set(), may_end.wait(60), compare(*given))[-1])
    model.will(calls("orders"))
    model.will(finishes())
    with ThreadPoolExecutor() as threads:
        syncing = threads.submit(acme.admin.post, "/tool-sources/shop/sync")
        assert has_locked.wait(60)
        run = acme.start()
        Scheduler(1).work()
        assert (run["status"], len(service.received), syncing.done()) == ("completed", 1, False)
        may_end.set()
    assert syncing.result()["imported"] == 1


def test_a_worker_that_cannot_look_is_not_seen_to(monkeypatch):
    looks = []
    monkeypatch.setattr(tenant_queues, "list_ready_queues", lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        Scheduler(1).work(on_queues_checked=lambda: looks.append(1))
    assert looks == []


def test_slow_operations_over_mcp_take_no_thread_from_streams(acme, globex, asked, model):
    answer, waiting, many = threading.Event(), [], 4 + min(28, os.cpu_count())  # As many as asyncio's own threads.
    model.script = lambda body: (waiting.append(1), answer.wait(60), Answer([says("OK")]))[-1]
    run = acme.start()

    async def test_provider(client):
        arguments = {"id": globex.provider["id"]}
        await asyncio.gather(*(client.call_tool("retinue_model_providers_test", arguments) for _ in range(many)))

    with ThreadPoolExecutor() as threads:
        testing = threads.submit(at_mcp, globex.founder, test_provider)
        eventually(lambda: len(waiting) == many)
        with acme.founder.stream(run) as stream:
            assert next(stream)["event"] == "run.created"
        assert not testing.done()
        answer.set()
        testing.result()


def test_trials_wait_for_every_live_run(acme, globex, asked):
    start_trials(acme, 2)
    acme.start("live")
    globex.start("live")
    Scheduler(1).work()
    assert asked == ["live", "live", "trial", "trial"]


def test_the_limit_on_concurrent_runs_holds_across_workers(operator, acme, asked):
    operator.patch(f"/tenants/{acme.id}", max_concurrent_runs=2)
    runs = [acme.start("run") for _ in range(6)]
    [lane], together = tenant_queues.list_ready_queues(), threading.Barrier(6)

    def take(_):
        together.wait()
        return tenant_queues.lease_first_run(lane)

    with ThreadPoolExecutor(6) as threads:
        taken = [lease for lease in threads.map(take, range(6)) if lease]
    taken += filter(None, (tenant_queues.lease_first_run(lane) for _ in range(6)))  # For any that gave up on the lock.
    assert (len(taken), tenant_queues.list_ready_queues()) == (2, [])
    for lease in taken:
        runner.drive(lease)
    Scheduler(1).work()
    assert {run["status"] for run in runs} == {"completed"}


def test_a_run_that_cannot_be_taken_does_not_block_its_lane(acme, asked, monkeypatch):
    broken, take = acme.start("broken"), leases.acquire_lease
    monkeypatch.setattr(leases, "acquire_lease", lambda run: 1 / 0 if run.id == broken.id else take(run))
    acme.start("next")
    Scheduler(1).work()
    Scheduler(1).work()
    assert (asked, broken["status"]) == (["next"], "queued")
    with tenant_scope(acme.id):
        assert Run.objects.get(pk=broken.id).due_at


def test_requests_are_limited_for_each_tenant(operator, acme, globex, monkeypatch):
    visitor = signed_in(acme, "admin")
    monkeypatch.setattr("retinue.platform.admission.now", lambda: 45)
    operator.patch(f"/tenants/{acme.id}", max_requests_per_minute=3)
    stranger = Caller(acme.url, acme.founder.key[:-4] + "AAAA")
    assert {stranger.send("GET", "/me").status_code for _ in range(5)} == {401}

    answers = [acme.founder.send("GET", "/me") for _ in range(4)]
    assert [answer.status_code for answer in answers] == [200, 200, 200, 429]
    assert answers[-1].headers["Retry-After"] == "15"
    assert "3 requests a minute" in answers[-1].json()["errors"][0]["detail"]
    assert globex.founder.send("GET", "/me").status_code == 200
    assert visitor.open("/runs").status == 200

    monkeypatch.setattr("retinue.platform.admission.now", lambda: 60)
    assert acme.founder.get("/tenant")["max_requests_per_minute"] == 3
    assert acme.founder.refused("PATCH", "/tenant", max_requests_per_minute=9)["status"] == 400


def test_requests_are_still_limited_while_redis_is_away(operator, acme, monkeypatch):
    monkeypatch.setattr("retinue.platform.admission.now", lambda: 45)
    monkeypatch.setattr("retinue.core.broker.try_redis", lambda use: None)
    operator.patch(f"/tenants/{acme.id}", max_requests_per_minute=2)
    assert [acme.founder.send("GET", "/me").status_code for _ in range(3)] == [200, 200, 429]


def test_a_wait_over_mcp_counts_once_and_customers_count_apart(operator, acme, asked, monkeypatch):
    run, counted, count = acme.start(), [], admission.admit
    token = acme.integrator.post(f"{run.path}/stream-token")["token"]

    async def wait(client):
        await client.list_tools()
        counted.clear()
        await client.call_tool("retinue_runs_get", {"id": run.id, "wait": 1})
        return list(counted)

    monkeypatch.setattr(
        admission, "admit", lambda tenant, *door, **how: counted.append(tenant.id) or count(tenant, *door, **how)
    )
    assert at_mcp(acme.founder, wait) == [acme.id]

    acme.founder.post(f"{run.path}/cancel")
    monkeypatch.setattr(admission, "now", lambda: 45)
    operator.patch(f"/tenants/{acme.id}", max_requests_per_minute=1)
    streams = [acme.founder.send("GET", f"{run.path}/stream", params={"token": token}) for _ in range(2)]
    assert [stream.status_code for stream in streams] == [200, 429]
    assert acme.founder.send("GET", "/me").status_code == 200
