import pytest

from retinue.demo.fake_model import calls, thinks
from tests.support.cast import ALLOWED_WRITE, CONFIRMED_WRITE, RunHandle
from tests.support.fakes import hang_up, refund, uses


@pytest.fixture
def forks(acme, model, worker):
    def forks(run, step, *steps, by=None, **fields):
        for block in steps:
            model.will(block)
        fork = RunHandle(acme.founder, (by or acme.integrator).post(f"{run.path}/fork", step=step, **fields)["id"])
        worker.drain()
        return fork

    return forks


def test_a_fork_goes_on_from_any_step_and_sends_nothing_again(acme, service, model, plays, forks):
    acme.agent(acme.tool(service.url, kind=ALLOWED_WRITE), builtins=["files"])

    def step(n):
        plan = calls("update_plan", tasks=[{"title": f"Step {n}", "status": "completed"}])
        return thinks("Hm."), calls("act", n=n), uses("files_write", path="run/a", content=str(n)), plan

    run = plays(step(1), step(2), uses("hand_off", summary="Two are done."), step(4))
    acme.admin.patch("/agents/support", instructions="Be brief.")
    for at, latest in enumerate([None, 1, 2, 2, 4, 4]):
        fork = forks(
            run, at, uses("files_read", path="run/a"), input="Try again.", **({"agent_version": 2} if at % 2 else {})
        )
        assert (fork["status"], fork["follows"], fork["fork_step"], fork.calls()[0]["result"]) == (
            "completed",
            run.id,
            at,
            latest,
        )
        assert (fork["plan"] and fork["plan"]["tasks"][0]["title"]) == (latest and f"Step {latest}")
        assert model.requests[-1]["system"][0]["text"] == ("Be brief." if at % 2 else "Help.")
        assert ("Two are done." in model.prompt(), "Try again." in model.prompt()) == (at >= 3, True)
    assert len(service.received) == 3
    assert acme.integrator.refused("POST", f"{run.path}/fork", step=6)["attr"] == "step"
    assert acme.integrator.refused("POST", f"{run.path}/fork", step=1, agent_version=3)["attr"] == "agent_version"


def test_a_write_that_the_original_made_later_is_not_repeated_unasked(acme, service, model, plays, forks):
    acme.agent(acme.tool(service.url, kind=ALLOWED_WRITE))
    run = plays(calls("act", cents=40))
    fork = forks(run, 0, calls("act", cents=5), calls("act", cents=40))
    assert (fork.call_statuses(), len(service.received)) == (["succeeded", "waiting_for_approval"], 2)
    assert acme.reviewer.inbox()[0]["rule"]["kind"] == "repeat_in_fork"
    assert "act(cents=40), succeeded" in model.prompt()
    assert forks(fork, 0, calls("act", cents=5)).call_statuses() == ["waiting_for_approval"]


def test_approvals_are_not_inherited_and_two_of_them_pay_once(acme, support, worker, plays, forks):
    run = plays(refund())
    assert acme.integrator.refused("POST", f"{run.path}/fork", step=1)["status"] == 409
    fork = forks(run, 0, refund(), by=acme.founder)
    original, repeated = acme.founder.inbox()
    assert (original["can_decide"], repeated["cannot_decide_reason"]["code"]) == (True, "self_review")
    for approval in (repeated, original):
        acme.reviewer.approves(approval)
        worker.drain()
    assert (fork.call_statuses(), run.call_statuses()) == (["succeeded"], ["denied"])


def test_a_fork_has_no_confirmation_and_no_right_that_was_taken_away(acme, service, plays, forks):
    acme.agent(acme.tool(service.url, kind=CONFIRMED_WRITE))
    run = plays(confirmed=[{"tool": "act"}])
    assert forks(run, 0, calls("act")).call_statuses() == ["waiting_for_approval"]
    acme.admin.patch("/agents/support", tools=[])
    assert forks(run, 0, calls("act", n=2)).call_statuses() == ["denied"]


def test_no_fork_while_an_outcome_is_unknown(acme, service, plays):
    acme.agent(acme.tool(service.url, kind=ALLOWED_WRITE))
    service.reply = hang_up
    assert acme.integrator.refused("POST", f"{plays(calls('act')).path}/fork", step=0)["code"] == "outcome_unknown"


def test_a_fork_is_erased_with_its_original_and_a_hold_covers_both(acme, support, plays, forks):
    fork = forks(run := plays(), 1)
    acme.admin.post(f"{run.path}/hold")
    assert acme.admin.refused("POST", f"{fork.path}/erase")["code"] == "legal_hold"
    acme.admin.post(f"{run.path}/lift-hold")
    acme.admin.post(f"{run.path}/erase")
    assert (fork["input"], acme.integrator.refused("POST", f"{run.path}/fork", step=0)["status"]) == ("", 409)


def test_a_fork_hears_what_its_original_never_did_and_passes_its_plan_on(acme, support, model, plays, forks):
    run = plays(calls("update_plan", tasks=[{"title": "Refund", "status": "pending"}]), calls("escalate", reason="Hm."))
    acme.integrator.post(f"{run.path}/messages", input="Never mind.", interrupt=True)
    fork = forks(run, 2)
    assert model.last_words() == "Never mind."
    assert forks(fork, 0)["plan"] == run["plan"]


def test_a_fork_is_told_of_the_writes_of_later_runs_too(acme, service, model, plays, forks):
    acme.agent(acme.tool(service.url, kind=ALLOWED_WRITE))
    first = plays(calls("act", n=1), thread="T")
    plays(calls("act", n=2), thread="T")
    forks(first, 1)
    assert ("act(n=1)" in model.prompt(), "act(n=2), succeeded" in model.prompt()) == (False, True)
