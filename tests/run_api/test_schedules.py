"""Saved prompts, and schedules."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import pytest

from retinue.core.actors import OPERATOR
from retinue.core.scope import database_now, tenant_scope
from retinue.demo.fake_model import calls
from retinue.platform.tenants import hold_tenant
from retinue.records.retention import erase_past_retention
from retinue.run_api.schedules import compute_next_time, fire_due_schedules
from retinue.runs.models import Run, Schedule
from tests.support.cast import RunHandle
from tests.support.fakes import finishes, uses


@pytest.fixture
def summary(acme):
    acme.agent()
    parameters = {
        "type": "object",
        "properties": {"topic": {"type": "string"}, "words": {"type": "integer", "default": 50}},
    }
    return acme.admin.post(
        "/prompts",
        name="summary",
        agent="support",
        text="Sum up {{topic}} in {{ words }} words.",
        parameters=parameters,
    )


@pytest.fixture
def falls_due(acme):
    def falls_due(ago=timedelta()):
        with tenant_scope(acme.id):
            Schedule.objects.exclude(next_at=None).update(next_at=database_now() - ago)
        with ThreadPoolExecutor(4) as sweepers:
            list(sweepers.map(lambda _: fire_due_schedules(), range(4)))
        return acme.founder.list("/runs")

    return falls_due


def test_a_new_feature_is_a_new_prompt(acme, summary):
    run = acme.integrator.post("/runs", prompt="summary", parameters={"topic": "{{words}} \\1"})
    assert (run["input"], run["prompt"], run["agent"]) == (
        "Sum up {{words}} \\1 in 50 words.",
        summary["id"],
        summary["agent"],
    )
    for parameters, named in [({}, "needs: topic"), ({"topic": "a", "word": 1}, "'word'"), ({"topic": 1}, "topic: 1")]:
        assert named in acme.integrator.refused("POST", "/runs", prompt="summary", parameters=parameters)["detail"]
    assert acme.integrator.refused("POST", "/runs", prompt="summary", input="Both")["attr"] == "input"
    assert "{{typo}}" in acme.admin.refused("PATCH", "/prompts/summary", text="{{typo}}")["detail"]
    assert acme.admin.patch("/prompts/summary", text="On {{topic}}.")["version"] == 2


def test_a_time_from_before_a_restore_was_released_does_not_fire_again(operator, acme, summary, falls_due):
    acme.integrator.post("/schedules", name="pay", cron="0 0 1 1 *", agent="support", input="Pay.")
    hold_tenant(acme.id, actor=OPERATOR)
    assert falls_due() == []
    operator.post(f"/tenants/{acme.id}/release")
    assert falls_due(ago=timedelta(minutes=1)) == []
    assert "restored" in acme.integrator.get("/schedules/pay")["last_error"]
    assert len(acme.founder.list("/audit-events", type="schedule.skipped")) == 2
    assert len(falls_due()) == 1


def test_a_schedule_fires_once_however_many_sweepers_run(acme, summary, worker, falls_due):
    schedule = acme.integrator.post(
        "/schedules",
        name="daily",
        cron="0 9 * * *",
        time_zone="asia/tokyo",
        prompt="summary",
        parameters={"topic": "sales"},
        context={"shop": 1},
    )
    assert schedule["next_at"].endswith("T00:00:00Z")
    [run] = falls_due(timedelta(days=3))
    assert (run["input"], run["context"], run["started_by"], run["schedule"]) == (
        "Sum up sales in 50 words.",
        {"shop": 1},
        acme.integrator.id,
        schedule["id"],
    )
    assert acme.integrator.get("/schedules/daily") == schedule | {"last_run": run["id"]}

    assert len(falls_due()) == 1
    assert acme.auditor.list("/audit-events", type="schedule.skipped")[0]["data"]["reason"] == "still_running"
    worker.drain()
    assert len(falls_due()) == 2
    assert acme.integrator.patch("/schedules/daily", enabled=False)["next_at"] is None


def test_a_missed_time_can_be_skipped(acme, summary, falls_due):
    far_off = (datetime.now().astimezone() + timedelta(days=40)).month
    acme.integrator.post(
        "/schedules", name="late", cron=f"0 0 1 {far_off} *", missed="skip", agent="support", input="Go"
    )
    assert falls_due(timedelta(days=300)) == []
    acme.integrator.patch("/schedules/late", cron="* * * * *")
    assert len(falls_due(timedelta(days=300))) == 1  # For the time that has only just come.


@pytest.mark.parametrize(
    ("cron", "after", "times"),
    [
        ("30 2 * * *", "2027-03-27T12:00Z", ["28T01:00", "29T00:30"]),  # 02:30 does not come, so it is at 03:00.
        ("30 2 * * *", "2027-10-30T12:00Z", ["31T00:30", "01T01:30"]),  # 02:30 comes twice.
        ("30 2 * * *", "2027-10-31T01:10Z", ["01T01:30", "02T01:30"]),
        ("30 * * * *", "2027-10-31T00:00Z", ["31T00:30", "31T01:30"]),
    ],
)
def test_clock_changes(cron, after, times):
    schedule = Schedule(cron=cron, time_zone="Europe/Berlin")
    first = compute_next_time(schedule, datetime.fromisoformat(after))
    assert [f"{time:%dT%H:%M}" for time in (first, compute_next_time(schedule, first))] == times


@pytest.mark.parametrize(
    "wrong",
    [{"cron": "* * * * * *"}, {"cron": "0 0 30 2 *"}, {"cron": "daily"}, {"time_zone": "../x"}, {"input": None}],
)
def test_a_mistake_shows_when_the_schedule_is_made(acme, summary, wrong):
    fields = {"name": "s", "cron": "0 0 * * *", "agent": "support", "input": "Go"} | wrong
    assert [acme.integrator.refused("POST", "/schedules", **fields)["attr"]] == [*wrong]


def test_a_schedule_that_cannot_start_a_run_says_why(acme, summary, falls_due):
    acme.integrator.post("/schedules", name="s", cron="0 0 * * *", agent="support", input="Go")
    acme.admin.delete(f"/members/{acme.integrator.id}")
    assert (falls_due(), acme.admin.get("/schedules/s")["last_error"][:32]) == ([], "The schedule's owner was removed")
    assert acme.founder.patch("/schedules/s")["owner"] == acme.founder.id
    assert len(falls_due()) == 1


def test_the_runs_of_an_agents_schedule_inherit_from_the_run_that_made_it(
    acme, service, model, worker, plays, falls_due
):
    acme.agent(builtins=["platform"])
    acme.agent(acme.tool(service.url), name="payer")
    acme.integrator.post("/schedules", name="theirs", cron="0 0 1 1 *", agent="payer", input="Go", enabled=False)
    maker = plays(
        uses("schedules_create", name="s", cron="0 0 * * *", agent="payer", input="Pay."),
        uses("schedules_list"),
        uses("schedules_delete", id="theirs"),
        context={"customer": "ann"},
    )
    acme.reviewer.approves(*acme.reviewer.inbox())
    worker.drain()
    assert ([one["name"] for one in maker.calls()[1]["result"]["data"]], maker.calls()[2]["http_status"]) == (
        ["s"],
        404,
    )

    model.will(calls("act"))
    run = RunHandle(acme.founder, falls_due()[0]["id"])
    worker.drain()
    assert (run["parent_run"], run["context"], run["started_by"]) == (maker.id, {"customer": "ann"}, acme.integrator.id)
    assert (run.call_statuses(), service.received) == (["denied"], [])
    acme.admin.patch("/tenant", retention_days=1)
    with tenant_scope(acme.id):
        Run.objects.update(ended_at=database_now() - timedelta(days=2))
    erase_past_retention()
    assert (maker["erased_at"], len(acme.admin.list("/schedules"))) == (None, 2)
    acme.admin.post(f"{maker.path}/erase")
    assert [(one["name"], one["input"]) for one in acme.admin.list("/schedules", archived=True)] == [("", None)]


def test_an_agents_schedule_rests_once_the_budget_that_it_inherits_is_used_up(acme, model, worker, plays, falls_due):
    acme.agent(builtins=["platform"], limits={"max_total_tokens": 200_000})
    plays(uses("schedules_create", name="s", cron="0 0 * * *", agent="support", input="Go."))
    acme.reviewer.approves(*acme.reviewer.inbox())
    model.will(finishes(), usage={"input_tokens": 190_000, "output_tokens": 1})
    worker.drain()
    for _ in range(3):
        runs = falls_due()
        worker.drain()
    assert (len(runs), "budget" in acme.admin.get("/schedules/s")["last_error"]) == (2, True)


def test_a_cron_line_that_does_not_mean_what_it_says_is_refused(acme, summary):
    acme.integrator.post("/schedules", name="s", cron="* * * * *", agent="support", input="Hi")
    steps = ["*/90 * * * *", "*/45 * * * *", "0-59/90 * * * *", "5/90 * * * *", "0,10-20/30 * * * *", "0 */36 * * *"]
    steps += ["0 0 */45 * *", "0 0 */31 * *", "0 0 L/2 * *", "0 0 1 */18 *", "0 0 * * */14", "0 0 * * MON/14"]
    for line, reason in {**dict.fromkeys(steps, "does not mean every"), "0 9 1-7 * MON": "match either"}.items():
        for method, path in [("POST", "/schedules"), ("PATCH", "/schedules/s")]:
            refusal = acme.integrator.refused(method, path, name="t", cron=line, agent="support", input="Hi")
            assert (refusal["attr"], reason in refusal["detail"]) == ("cron", True), line
    for line in ["*/7 * * * *", "*/60 */24 * * *", "30 1-22/3 */2 */6 *", "10-50/40 9 * * mon#1", "0 0 L * *"]:
        assert acme.integrator.patch("/schedules/s", cron=line)["cron"] == line


def test_a_stored_cron_line_that_would_now_be_refused_still_fires(acme, summary, falls_due):
    acme.integrator.post("/schedules", name="s", cron="* * * * *", agent="support", input="Hi")
    with tenant_scope(acme.id):
        Schedule.objects.update(cron="*/90 * * * *")
    acme.integrator.patch("/schedules/s", input="Hello")
    assert [run["input"] for run in falls_due()] == ["Hello"]
