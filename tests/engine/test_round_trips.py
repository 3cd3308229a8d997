"""What a step costs in round trips to PostgreSQL, and that saving them leaves every rule as fresh as it was."""

import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from retinue.core import postgres, sql_functions
from retinue.core.ids import strip_prefix
from retinue.core.scope import system_scope, tenant_scope
from retinue.demo.fake_model import calls
from retinue.engine import runner
from retinue.gate import evaluation
from retinue.loop.model_call import AskModel
from tests.support.cast import ALLOWED_WRITE
from tests.support.waiting import eventually


@pytest.fixture
def act(acme, service):
    """An allowed write with a credential, a bound argument and a policy."""
    acme.founder.post("/credentials", name="system", value="a-secret-of-the-system")
    tool = acme.tool(service.url, kind=ALLOWED_WRITE, http={"auth": {"credential": "system"}})
    acme.agent()
    acme.founder.post("/agents/support/grants", tool="act", bind={"customer": "'c-1'"})
    acme.founder.post("/policies", name="Large", tool="act", when="args.cents > 1000", gate="review")
    return tool


@pytest.fixture
def cost_of_run(acme, model, worker, round_trips):
    def cost_of_run(steps):
        for step in range(steps):
            model.will(calls("act", cents=step))
        run, lease = acme.start(), worker.take_next()
        count = round_trips(lambda: runner.drive(lease))
        assert (run["status"], run.call_statuses()) == ("completed", ["succeeded"] * steps)
        return count

    return cost_of_run


def test_a_step_takes_four_round_trips(act, cost_of_run):
    # The rest is a transaction to begin, which also reads the conversation, and one to finish.
    assert [cost_of_run(steps) for steps in (0, 1, 5)] == [5, 5 + 4, 5 + 4 * 5]


def test_a_cap_and_a_daily_budget_add_one_round_trip_each(acme, act, cost_of_run):
    cap = {"per": "args.customer", "amount": "args.cents", "max": 100, "window_seconds": 3600, "gate": "deny"}
    acme.admin.post("/caps", name="hourly", tools=["act"], **cap)
    acme.admin.patch("/agents/support", budgets={"daily_usd": "50"})
    assert cost_of_run(5) - cost_of_run(2) == 6 * 3


def test_the_requests_around_a_run_take_few_round_trips(acme, act, worker, round_trips):
    runs = [acme.start()]
    worker.drain()
    assert round_trips(lambda: runs.append(acme.start())) == 6
    assert round_trips(worker.take_next) == 3
    assert round_trips(lambda: runs[0].state(wait=5)) == 3


def test_a_step_that_is_slow_to_decide_its_calls_is_not_cut_off_as_idle(acme, act, plays, settings, monkeypatch):
    settings.RETINUE_LEASE_SECONDS, evaluate = 2, evaluation.evaluate
    monkeypatch.setattr(evaluation, "evaluate", lambda *given, **named: time.sleep(0.3) or evaluate(*given, **named))
    monkeypatch.setattr(runner, "is_outage", lambda error: False)  # Or the worker would try again for ever.
    acme.admin.post("/policies", name="Never", tool="act", gate="deny")
    assert plays(tuple(calls("act", cents=cents) for cents in range(9))).call_statuses() == ["denied"] * 9


def pause(acme):
    acme.admin.post("/agents/support/pause")


def revoke(acme):
    [grant] = acme.admin.list("/agents/support/grants")
    acme.admin.delete(f"/agents/support/grants/{grant['id']}")


def add_policy(acme):
    acme.admin.post("/policies", name="Never", tool="act", gate="deny")


@pytest.mark.parametrize(
    ("change", "event", "statuses"),
    [
        (pause, "agent.paused", ["pending"]),
        (revoke, "grant.deleted", ["denied"]),
        (add_policy, "policy.created", ["denied"]),
    ],
)
def test_a_change_that_is_committed_while_a_step_waits_for_its_lock_counts(
    acme, act, model, service, worker, servers, monkeypatch, change, event, statuses
):
    def count_events():
        return len(acme.founder.list("/audit-events", type=event))

    model.will(calls("act", cents=1))
    model.will(calls("act", cents=2))
    run, perform, earlier = acme.start(), AskModel.perform, count_events()
    with ThreadPoolExecutor() as threads, psycopg.connect(servers["SUPERUSER_URL"]) as holder:

        def perform_then_lock(action, lease):
            perform(action, lease)
            if action.step == 2:  # By now the worker has read every rule once.
                holder.execute("SELECT FROM runs_run WHERE id = %s FOR UPDATE", [strip_prefix(run.id)])

        def is_waiting():
            with system_scope():
                sql = "SELECT FROM pg_locks WHERE NOT granted AND %s = ANY(pg_blocking_pids(pid))"
                return postgres.execute(f"SELECT EXISTS ({sql})", [holder.info.backend_pid])[0][0]

        monkeypatch.setattr(AskModel, "perform", perform_then_lock)
        driving = threads.submit(worker.drain)
        eventually(is_waiting)
        changing = threads.submit(change, acme)  # A pause is committed at once, but answers only after the step.
        eventually(lambda: count_events() > earlier)
        holder.commit()
        driving.result()
        changing.result()
    assert (run.call_statuses(), len(service.received)) == (["succeeded", *statuses], 1)


def test_a_database_with_another_releases_functions_is_out_of_date(acme, monkeypatch):
    with tenant_scope(acme.id):
        assert sql_functions.are_installed()
        monkeypatch.setattr(sql_functions, "_build_sql", lambda: "-- The next release's.")
        assert not sql_functions.are_installed()


def test_an_upgrade_replaces_our_functions_and_keeps_the_operators_own(servers, monkeypatch):
    create = "CREATE FUNCTION {}() RETURNS int LANGUAGE sql AS $$ SELECT 1 $$".format
    with psycopg.connect(servers["SUPERUSER_URL"], autocommit=True) as superuser:
        superuser.execute("CREATE SCHEMA scratch AUTHORIZATION retinue_app")
        with system_scope():
            postgres.execute(f"SET LOCAL search_path = scratch; {create('hot_tables')}")
            for name in ("hot_old", "hot_new"):
                monkeypatch.setattr(sql_functions, "_build_sql", lambda name=name: create(name))
                sql_functions.install("default")
            names = postgres.execute("SELECT proname FROM pg_proc WHERE pronamespace = 'scratch'::regnamespace")
        superuser.execute("DROP SCHEMA scratch CASCADE")
    assert sorted(names) == [("hot_new",), ("hot_tables",)]
