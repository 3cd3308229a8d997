"""Drafts, the gate before a version goes live, rollouts, and earning autonomy."""

import random

import pytest

from retinue.demo.fake_model import calls, make_error_body
from retinue.demo.loopback import json_response
from retinue.evals.models import EvalRun, Trial
from retinue.evals.reports import build_report
from retinue.evals.rollouts import is_clearly_worse, roll_back_worse_candidates
from tests.support.cast import CONFIRMED_WRITE
from tests.support.evals import evaluated, following_input


@pytest.fixture
def agent(acme, model):
    model.script = following_input
    return acme.agent()


def versions(acme):
    return {one["version"]: one["status"] for one in acme.admin.list("/agents/support/versions")}


def test_a_draft_takes_no_runs_until_it_is_promoted_and_any_two_can_be_compared(acme, agent):
    draft = acme.admin.post("/agents/support/versions", instructions="Help.\nBe brief.", model="fast")
    assert (draft["version"], draft["status"], acme.start("[]")["agent_version"]) == (2, "draft", 1)
    assert acme.admin.patch("/agents/support", completion="end_turn")["version"] == 3
    changes = acme.auditor.get("/agents/support/compare", before=1, after=2)["changes"]
    assert [(one["part"], one["diff"].splitlines()[-1]) for one in changes] == [
        ("instructions", "+Be brief."),
        ("model", "+fast"),
    ]

    alone = acme.admin.post("/agents/support/versions", from_version=2, parts=["model"])
    assert [alone[name] for name in ("instructions", "model", "completion")] == ["Help.", "fast", "end_turn"]
    assert acme.admin.refused("POST", "/agents/support/rollback", version=2)["code"] == "draft"
    assert acme.admin.post("/agents/support/promote", version=4)["model"] == "fast"
    assert (versions(acme), acme.start("[]")["agent_version"]) == (
        {1: "retired", 2: "draft", 3: "retired", 4: "live"},
        4,
    )
    assert acme.admin.refused("POST", "/agents/support/versions", autonomy="autonomous")["code"] == "unknown"


def test_a_version_pins_tools_and_never_rights(acme, service, model, plays):
    acme.agent(acme.tool(f"{service.url}/old"), pinned_tools={"act": 1})
    acme.admin.patch("/tools/act", http={"url": f"{service.url}/new"})
    plays(calls("act"))
    acme.admin.patch("/agents/support", pinned_tools={})
    plays(calls("act"))
    assert [request.target for request in service.received] == ["/old", "/new"]
    acme.admin.patch("/agents/support", tools=[])
    acme.admin.post("/agents/support/rollback", version=1)
    assert plays(calls("act")).call_statuses() == ["denied"]
    assert "versions 1 to 2" in acme.admin.refused("PATCH", "/agents/support", pinned_tools={"act": 3})["detail"]


def test_a_version_goes_live_only_once_it_has_passed_the_set_as_it_is_now(acme, agent, worker):
    acme.admin.post("/eval-sets", name="set", agent="support")
    acme.admin.post("/eval-sets/set/cases", name="case", input="[]", expect={"outcome": "success"})
    acme.admin.patch("/agents/support", required_eval_set="set")
    assert (
        acme.admin.refused("PATCH", "/agents/support", instructions="Careless.", required_eval_set=None)["code"]
        == "draft_needed"
    )
    worse, worst, better = (
        acme.admin.post("/agents/support/versions", instructions=text)["version"]
        for text in ("Careless.", "Careless!", "Kind.")
    )

    def is_reserved(version):
        return {
            acme.admin.refused("POST", f"/agents/support/{path}", version=version, **more)["code"]
            for path, more in [("promote", {}), ("rollouts", {"percent": 5})]
        } == {"eval_required"}

    assert (evaluated(acme, worker, version=worse)[0]["passed"], is_reserved(worse), is_reserved(better)) == (
        False,
        True,
        True,
    )
    assert (evaluated(acme, worker, version=better, baseline=worst)[0]["passed"], is_reserved(better)) == (True, True)
    assert evaluated(acme, worker, version=better)[0]["passed"]
    acme.admin.post("/eval-sets/set/cases", name="newer", input="[]")
    assert is_reserved(better)
    evaluated(acme, worker, version=better)
    assert acme.admin.post("/agents/support/promote", version=better)["instructions"] == "Kind."
    assert acme.admin.post("/agents/support/rollback", version=1)["instructions"] == "Help."


def test_a_share_of_runs_goes_to_the_candidate_and_a_key_keeps_its_side(acme, agent, worker):
    acme.admin.post("/agents/support/versions", instructions="Kind.", model="fast")
    rollout = acme.admin.post(
        "/agents/support/rollouts", version=2, parts=["instructions"], percent=30, sticky_by="context.customer"
    )
    path = f"/agents/support/rollouts/{rollout['id']}"

    def on_candidate():
        started = [
            acme.integrator.post("/runs", agent="support", input="[]", context={"customer": n}) for n in range(50)
        ]
        return {n for n, run in enumerate(started) if (run["agent_version"], run["model"]) == (3, "claude-sonnet-5-6")}

    first = on_candidate()
    assert (on_candidate(), 2 <= len(first) <= 30) == (first, True)
    worker.drain()
    sides = acme.auditor.get(path)["comparison"]
    assert (sides["candidate"]["succeeded"], sides["baseline"]["runs"]) == (2 * len(first), 100 - 2 * len(first))
    assert acme.admin.refused("PATCH", "/agents/support", instructions="Other.")["code"] == "draft_needed"
    acme.admin.patch(path, percent=80)
    assert on_candidate() > first
    assert (acme.admin.post(f"{path}/promote")["status"], acme.admin.get("/agents/support")["version"]) == (
        "promoted",
        3,
    )
    assert acme.admin.refused("POST", f"{path}/rollback")["code"] == "ended"


def test_one_call_rolls_back_and_the_sweeper_does_only_if_asked(acme, agent, worker):
    acme.admin.post("/agents/support/versions", instructions="Careless.")
    rollout = acme.admin.post("/agents/support/rollouts", version=2, percent=0, auto_rollback=False)
    path = f"/agents/support/rollouts/{rollout['id']}"
    for percent in (0, 100):
        acme.admin.patch(path, percent=percent)
        for _ in range(8):
            acme.start("[]")
    worker.drain()
    roll_back_worse_candidates()
    assert acme.admin.get(path)["status"] == "active"
    assert (acme.admin.post(f"{path}/rollback")["status"], acme.start("[]")["agent_version"]) == ("rolled_back", 1)


@pytest.mark.parametrize(("candidate_rate", "rolled_back"), [(0.9, range(3)), (0.6, range(97, 101))])
def test_looking_after_every_run_seldom_takes_an_equal_version_for_a_worse_one(candidate_rate, rolled_back):
    def is_rolled_back(chance):
        candidate, baseline = [0, 0], [0, 0]
        for _ in range(1000):
            side, rate = (candidate, candidate_rate) if chance.random() < 0.1 else (baseline, 0.9)
            side[:] = side[0] + (chance.random() < rate), side[1] + 1
            if is_clearly_worse(*candidate, *baseline):
                return True
        return False

    assert sum(is_rolled_back(random.Random(seed)) for seed in range(100)) in rolled_back


def test_more_autonomy_takes_a_record_of_this_version(acme, agent, worker):
    acme.admin.patch("/agents/support", autonomy="read_only", autonomy_requires={"runs": 3, "min_success_rate": 1})

    def is_refused(**changes):
        return acme.admin.send("PATCH", "/agents/support", {"autonomy": "supervised", **changes}).status_code == 409

    assert is_refused(autonomy_requires=None)
    for steps in ('[["escalate", {"reason": "Hm"}]]', "[]", "[]", "[]"):
        assert is_refused()
        acme.start(steps)
        worker.drain()
    assert (is_refused(instructions="Other."), is_refused()) == (True, False)
    assert acme.admin.patch("/agents/support", autonomy="read_only")["autonomy"] == "read_only"


def test_a_candidate_that_cannot_start_runs_costs_no_caller_and_is_rolled_back(acme, agent, worker):
    acme.admin.post("/agents/support/versions", context_schema={"type": "object", "required": ["customer"]})
    rollout = acme.admin.post("/agents/support/rollouts", version=2, percent=0, sticky_by="context.custmoer")
    path = f"/agents/support/rollouts/{rollout['id']}"
    for percent in (0, 100):
        acme.admin.patch(path, percent=percent)
        assert {acme.start("[]")["agent_version"] for _ in range(8)} == {1}
    worker.drain()
    roll_back_worse_candidates()
    assert [acme.admin.get(path)[name] for name in ("status", "refused_runs", "unkeyed_runs")] == ["rolled_back", 8, 16]


def test_a_fork_takes_the_live_version_once_its_own_is_rolled_back(acme, agent, worker):
    acme.admin.post("/agents/support/versions", instructions="Careless.")
    rollout, run = acme.admin.post("/agents/support/rollouts", version=2, percent=100), acme.start("[]")
    worker.drain()
    assert acme.integrator.post(f"{run.path}/fork", step=0)["agent_version"] == 2
    acme.admin.post(f"/agents/support/rollouts/{rollout['id']}/rollback")
    assert acme.integrator.post(f"{run.path}/fork", step=0)["agent_version"] == 1
    assert acme.integrator.refused("POST", f"{run.path}/fork", step=0, agent_version=2)["code"] == "draft"


def test_an_eval_tries_the_draft_that_was_last_asked_for(acme, agent, worker):
    acme.admin.post("/eval-sets", name="set", agent="support")
    acme.admin.post("/eval-sets/set/cases", name="case", input="[]")
    acme.admin.patch("/agents/support", required_eval_set="set")
    for instructions in ("One.", "Two.", "One."):
        acme.admin.post("/agents/support/versions", instructions=instructions, model="fast")
    assert evaluated(acme, worker)[0]["version"] == 2
    refusal = acme.admin.refused("POST", "/agents/support/rollouts", version=2, percent=5, parts=["model"])
    assert "giving `from_version` and `parts`" in refusal["detail"]
    acme.admin.post("/agents/support/promote", version=3, force=True)
    assert evaluated(acme, worker)[0]["version"] == 3
    acme.admin.post("/agents/support/versions", instructions="One.")
    assert evaluated(acme, worker)[0]["version"] == 2


def test_no_version_takes_runs_with_a_deleted_evaluator(acme, agent):
    acme.rubric(), acme.agent(name="qa")
    acme.admin.post("/agents/support/versions", evaluator={"agent": "qa", "rubric": "quality"})
    rollout = acme.admin.post("/agents/support/rollouts", version=2, percent=50)
    assert acme.admin.refused("DELETE", "/agents/qa")["code"] == "in_use"
    acme.admin.post(f"/agents/support/rollouts/{rollout['id']}/rollback")
    acme.admin.delete("/agents/qa")
    assert acme.admin.refused("POST", "/agents/support/promote", version=2)["code"] == "role_deleted"
    assert acme.admin.refused("POST", "/agents/support/rollouts", version=2, percent=5)["code"] == "role_deleted"


def test_a_version_that_mends_a_breakdown_can_pass(acme, agent, model, worker):
    acme.admin.post("/eval-sets", name="set", agent="support")
    acme.admin.post("/eval-sets/set/cases", name="case", input="[]")
    acme.admin.post("/agents/support/versions", model="fast")
    gone = json_response(make_error_body("not_found_error", "This model is retired."), 404)
    model.script = lambda body: following_input(body) if "haiku" in body["model"] else gone
    report = evaluated(acme, worker)[0]["report"]
    assert (report["baseline"]["succeeded"], report["reasons"]) == (0, [])


def test_a_baseline_that_breaks_down_on_some_cases_hides_no_regression_on_others():
    def trials(version, cases, passes):
        return [
            Trial(case_id=case, case_name=case, version=version, passed=n < passes) for case in cases for n in range(3)
        ]

    broken = trials(1, "abc", 0)
    every = [*broken, *trials(1, "def", 3), *trials(2, "abc", 3), *trials(2, "def", 1)]
    assert build_report(EvalRun(version=2, baseline=1, trials=3), every, broken)["regression"]


def test_each_approval_and_escalation_is_a_hand_off_and_a_refused_question_is_none(acme, model, service, worker, plays):
    acme.agent(acme.tool(service.url, kind=CONFIRMED_WRITE))
    acme.admin.post("/agents/support/versions", instructions="Kind.")
    rollout = acme.admin.post("/agents/support/rollouts", version=2, percent=50)
    plays(calls("ask_user"), (calls("act", number=1), calls("act", number=2)), calls("escalate", reason="Stuck."))
    while waiting := acme.reviewer.inbox():
        acme.reviewer.approves(waiting[0])
        worker.drain()
    sides = acme.auditor.get(f"/agents/support/rollouts/{rollout['id']}")["comparison"].values()
    assert [side["hand_offs"] for side in sides if side["runs"]] == [3]
