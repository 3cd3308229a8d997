"""What a role hears, and what must not strand a run or get round its check."""

import pytest
from django.db import IntegrityError

from retinue.agents.versions import make_planner_schema
from retinue.core.scope import database_now, tenant_scope
from retinue.demo.fake_model import calls
from retinue.loop import child_runs, messages, role_prompts
from retinue.loop.child_runs import MAX_RUNS
from retinue.runs.models import Run
from retinue.runs.models.driver_state import LoopState
from retinue.tools import schemas
from retinue.workspace import contents
from tests.loop.test_roles import (
    BAD,
    GOOD,
    children,
    rounds,
    team,  # noqa: F401
)
from tests.support.fakes import finishes, scores, uses

# ruff: noqa: F811


def then(model, worker, *blocks):
    for block in blocks:
        model.will(block)
    worker.drain()


def proposes(*criteria):
    return calls("retinue_propose_contract", criteria=list(criteria))


def test_the_evaluator_hears_questions_and_resume_notes_after_the_rubric(acme, model, worker, plays, team):
    team()
    run = plays(calls("ask_user", question="Which colour?"))
    acme.integrator.post(f"{run.path}/messages", input="The second.")
    then(model, worker, calls("escalate", reason="Stuck."))
    acme.integrator.post(f"{run.path}/resume", note="Leave out the footer.")
    then(model, worker, finishes(), scores(**GOOD))
    places = [model.prompt().index(words) for words in ("needs 7", "Which colour?", "The second.", "the footer.")]
    assert places == sorted(places)


def test_the_planner_hears_that_nobody_answered(acme, model, worker, plays, team):
    team(planner={}, agent=None)
    run = plays(finishes({"question": "Which shop?"}))
    with tenant_scope(acme.id):
        LoopState.objects.filter(pk=run.id).update(question_expires_at=database_now())
    messages.expire_questions()
    then(model, worker, finishes("No.", "failed"))
    assert "Which shop?\\nNobody answered" in model.prompt()


def test_an_interrupt_voids_the_contract_and_a_person_can_overrule_an_item(acme, model, worker, plays, team):
    team(contract_rounds=1, max_rounds=1)
    run = plays(proposes("It is red."), finishes({"agreed": True}), calls("ask_user", question="Sure?"))
    acme.integrator.post(f"{run.path}/messages", input="No, blue.", interrupt=True)
    review = finishes({"agreed": False, "objections": "Which blue?"})
    then(model, worker, proposes("It is blue."), review, finishes(), scores(contract=[True, False], **GOOD))
    [evaluation] = rounds(acme, run)
    assert [one["criterion"][-11:] for one in evaluation["contract"]] == ["It is blue.", "Which blue?"]

    path = f"/evaluations/{evaluation['id']}/overrule"
    assert acme.reviewer.refused("POST", path, item=2, score=9, note="Any.")["status"] == 400
    assert acme.reviewer.post(path, item=2, met=True, note="Any blue will do.")["passed"]
    acme.integrator.post(f"{run.path}/resume")
    worker.drain()
    assert run.state() == ("completed", None)


def test_no_place_for_a_file_hides_it_or_blocks_the_handover(acme, plays, team, monkeypatch):
    monkeypatch.setitem(MAX_RUNS, None, 0)
    team()
    files = [uses("files_write", path=path, content="x") for path in ("run/handover", "run/results/app.py")]
    run = plays(*files, finishes(), scores(**BAD), finishes(), scores(**GOOD))
    assert run.state() == ("completed", None)
    assert "results/app.py" in [file["path"] for file in rounds(acme, run)[0]["files"]]


def test_a_role_that_escalates_stops_its_worker_with_the_reason(acme, model, worker, plays, team):
    team()
    run = plays(finishes(), calls("escalate", reason="Which port?"))
    assert (run.state(), "Which port?" in run["stop_detail"]) == (("needs_human", "evaluator_failed"), True)
    acme.admin.patch("/agents/support", evaluator=None)
    acme.admin.delete("/rubrics/quality")
    acme.integrator.post(f"{run.path}/resume", note="It is 8000.")
    then(model, worker, scores(**GOOD))
    assert (run.state(), "It is 8000." in model.prompt()) == (("completed", None), True)


def test_a_worker_cannot_read_its_check_or_be_its_own(acme, model, worker, plays, team):
    team(max_rounds=1)
    acme.admin.patch("/agents/support", builtins=["platform"])
    run = plays(finishes(), scores(**BAD))
    acme.integrator.post(f"{run.path}/resume")
    then(model, worker, uses("runs_get", id=children(acme, run)[0].id), calls("escalate", reason="Hm."))
    assert "no such run" in model.told()
    own = {"agent": "support", "rubric": "quality"}
    assert acme.admin.refused("PATCH", "/agents/support", evaluator=own)["attr"] == "evaluator.agent"


def test_an_agent_that_was_checked_further_up_binds_the_runs_that_it_starts(acme, plays, team):
    team()
    [evaluator] = children(acme, run := plays(finishes(), calls("escalate", reason="Hm.")))
    with tenant_scope(acme.id):
        worker, inner = Run.objects.get(pk=run.id), Run.objects.get(pk=evaluator.id)
        inner.agent, inner.status, judge = worker.agent, "running", inner.agent
        assert child_runs.inherit_fields(inner, judge)["independent_of"] == []


def test_a_task_schema_can_refer_to_itself():
    tree = {"type": "object", "required": ["name"], "properties": {"parts": {"items": {"$ref": "#"}}}}
    answers = [{"task": {"name": "a", "parts": [part]}} for part in ({"name": "b", "size": 1}, {"question": "?"})]
    assert [bool(schemas.find_problem(answer, make_planner_schema(tree))) for answer in answers] == [False, True]


def test_a_check_gets_no_result_of_the_workers_and_shows_it_none_of_its_runs(acme, model, worker, plays, team):
    team(max_rounds=1)
    acme.admin.patch("/agents/support", builtins=["platform"])
    acme.admin.patch("/agents/qa", builtins=["platform"])
    acme.admin.patch("/agents/planner", instructions="Long. " * 5000)
    helper = uses("runs_create", agent="planner", input="A hidden test.")
    run = plays(uses("agents_get", id="planner"), finishes(), helper, scores(**BAD))
    assert (len(run.calls()[0]["result_files"]), rounds(acme, run)[0]["files"]) == (1, [])
    acme.integrator.post(f"{run.path}/resume")
    then(model, worker, uses("runs_list"), calls("escalate", reason="Hm."))
    assert (len(children(acme, run)), "hidden test" in model.told()) == (2, False)


def test_a_lasting_failure_to_keep_the_findings_is_not_taken_for_an_outage(plays, team, monkeypatch):
    team()
    failures = iter([IntegrityError()])
    keep = contents.store

    def keep_but_once(*given, **options):
        if error := next(failures, None):
            raise error
        return keep(*given, **options)

    monkeypatch.setattr(contents, "store", keep_but_once)
    with pytest.raises(IntegrityError):
        plays(finishes(), scores(**BAD), finishes(), scores(**GOOD))


def test_whoever_overrules_is_involved_in_the_runs_that_the_worker_has_led_to(acme, plays, team):
    team(max_rounds=1)
    run = plays(finishes(), scores(**BAD))
    acme.reviewer.post(f"/evaluations/{rounds(acme, run)[0]['id']}/overrule", criterion="works", score=8, note="Fine.")
    with tenant_scope(acme.id):
        assert acme.reviewer.id in Run.objects.get(root=run.id).involved


def test_a_briefing_names_findings_only_when_there_are_some(acme, model, worker, plays, team):
    def briefing():
        with tenant_scope(acme.id):
            return " ".join(role_prompts.instruct_primary_agent(Run.objects.get(pk=run.id)))

    team()
    run = plays(finishes(), calls("escalate", reason="Stuck."))
    with tenant_scope(acme.id):
        LoopState.objects.filter(pk=run.id).update(round=2)  # As after a message that came late.
    assert "findings" not in briefing()
    run = plays(finishes(), scores(**BAD), calls("escalate", reason="Stuck."))
    assert "the last findings are in" in briefing()
