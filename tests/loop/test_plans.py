import pytest

from retinue.demo.fake_model import calls
from tests.support.fakes import refund


def plans(*statuses, **more):
    return calls(
        "update_plan", tasks=[{"title": f"Task {n}", "status": status} for n, status in enumerate(statuses)], **more
    )


def test_progress_shows_on_the_run_and_the_stream_and_outlasts_an_early_stop(acme, support, plays):
    tasks = [
        {"title": "Check", "status": "failed", "note": "No such order"},
        {"title": "Refund", "status": "in_progress"},
    ]
    run = plays(plans("pending"), plans("done"), (calls("update_plan", tasks=tasks), refund()))
    plan = {"tasks": tasks, "total": 2, "pending": 0, "in_progress": 1, "completed": 0, "failed": 1, "skipped": 0}
    assert (run["status"], run["plan"], len(run.calls())) == ("waiting_for_approval", plan, 1)
    assert acme.integrator.post(f"{run.path}/cancel")["plan"] == plan
    with acme.integrator.stream(run) as frames:
        assert [frame["data"]["data"]["total"] for frame in frames if frame["event"] == "plan.updated"] == [1, 2]
    assert acme.admin.post(f"{run.path}/erase")["plan"] is None


@pytest.mark.parametrize("limit", [{"max_steps": 2}, {"max_tokens": 150}])
def test_a_stage_that_uses_up_its_limit_escalates(acme, model, worker, limit):
    acme.agent(on_failure="end", stages=[{"name": "triage", **limit}, {"name": "mend"}])
    # Leaving a stage and coming back renews nothing.
    for stage in ("mend", "other", "triage", None):
        model.will(plans(**({"stage": stage} if stage else {})), usage={"input_tokens": 90, "output_tokens": 10})
    run = acme.start()
    worker.drain()
    assert (run.state(), run["stage"], run["usage"]["steps"]) == (("needs_human", "stage_limit"), "triage", 4)
    assert "The stages are: triage, mend." in model.prompt()
    assert [event["data"]["stage"] for event in run.events("stage.entered")] == ["mend", "triage"]
    assert [item["kind"] for item in acme.reviewer.list("/inbox")] == ["escalation"]
    acme.integrator.post(f"{run.path}/resume")
    worker.drain()
    assert run["status"] == "completed"


def test_stages_need_names_of_their_own(acme):
    acme.agent()
    for stages in ([{"name": "a"}, {"name": "a"}], [{"max_steps": 1}]):
        assert acme.admin.refused("PATCH", "/agents/support", stages=stages)["status"] == 400


def test_resuming_renews_the_stage_that_a_run_has_fallen_back_to(acme, model, worker, plays):
    acme.agent(stages=[{"name": "triage", "max_steps": 1}, {"name": "mend", "max_steps": 1}])
    run = plays(plans(stage="mend"), plans())
    assert (run.state(), run["stage"]) == (("needs_human", "stage_limit"), "mend")
    acme.admin.patch("/agents/support", stages=[{"name": "triage", "max_steps": 1}, {"name": "repair"}])
    acme.integrator.post(f"{run.path}/resume")
    worker.drain()
    assert run["status"] == "completed"
