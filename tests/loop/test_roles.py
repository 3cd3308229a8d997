"""Planner, worker, evaluator and verifier. One script plays them all, in the order in which they are asked."""

import pytest

from retinue.core.scope import tenant_scope
from retinue.demo.fake_model import Answer, calls, says
from retinue.engine import queueing
from retinue.runs.models import Run
from tests.support.cast import ALLOWED_WRITE, REVIEWED_WRITE, RunHandle
from tests.support.fakes import finishes, scores, uses

GOOD, BAD = {"works": 9, "tidy": 8}, {"works": 4, "tidy": 9}
SPECIFICATION = {"goal": "A shop", "outcomes": ["It sells."]}
SPRINTS = [{"title": title, "outcomes": ["It works."]} for title in ("Basket", "Payment")]


@pytest.fixture
def team(acme):
    acme.rubric(examples=[{"criterion": "works", "observed": "It crashed at once.", "score": 0}])
    acme.agent(name="qa", builtins=["files"])
    acme.agent(name="planner")

    def team(*tools, planner=None, **evaluator):
        planner = None if planner is None else {"agent": "planner", **planner}
        terms = None if evaluator.get("agent", "qa") is None else {"agent": "qa", "rubric": "quality", **evaluator}
        return acme.agent(*tools, builtins=["files"], planner=planner, evaluator=terms)

    return team


def writes(text):
    return uses("files_write", path="run/app.py", content=text)


def children(acme, run):
    return [RunHandle(acme.founder, one["id"]) for one in acme.founder.list("/runs", root=run.id)[::-1]]


def rounds(acme, run):
    return acme.auditor.list("/evaluations", run=run.id)[::-1]


def test_findings_go_back_until_the_work_passes(acme, model, plays, team):
    team()
    run = plays(
        (says("My private reasoning."), writes("broken")), finishes("It is perfect."),
        uses("files_read", path="run/app.py"), scores("It is broken.", **BAD),
        writes("mended"), finishes("Now it is."),
        uses("files_read", path="run/app.py"), scores(**GOOD),
    )  # fmt: skip
    assert (run.state(), run["output"]) == (("completed", None), "Now it is.")
    worker_first, _, evaluator_first, _, worker_again, _, evaluator_again, _ = map(str, model.requests)
    assert ("needs 7): It does what was asked" in worker_first, "crashed at once" in worker_first) == (True, False)
    assert ("crashed at once" in evaluator_first, "private reasoning" in evaluator_first) == (True, False)
    assert ("works: 4 (needs 7), FAILS" in worker_again, "It is broken." in evaluator_again) == (True, False)
    assert [(child["role"], child.calls()[0]["result"]) for child in children(acme, run)] == [
        ("evaluator", "broken"),
        ("evaluator", "mended"),
    ]

    first, second = rounds(acme, run)
    assert [(one["round"], one["score"], one["passed"], one["is_best"]) for one in (first, second)] == [
        (1, 5.25, False, False),
        (2, 8.75, True, True),
    ]
    [file] = first["files"]
    assert acme.auditor.file(f"{file['workspace']}/{file['path']}", version=file["version"]) == b"broken"
    phases = acme.auditor.get(f"{run.path}/phases")["phases"]
    assert [(one["phase"], one["round"], one["steps"]) for one in phases] == [
        ("work", 1, 2),
        ("evaluation", 1, 2),
        ("work", 2, 2),
        ("evaluation", 2, 2),
    ]
    assert all(one["working_seconds"] > 0 and float(one["cost_usd"]) > 0 for one in phases)


@pytest.mark.parametrize(
    "given",
    [
        [("works", 10, "Seen")],
        [("works", 10, "Seen"), ("tidy", 10, " ")],
        [("works", 10, "Seen"), ("tidy", 10, "Seen"), ("tidy", 4, "Seen")],
        [("works", 10, "Seen"), ("tidy", 4.9, "Seen")],
    ],
    ids=["missing", "no evidence", "twice", "under its threshold"],
)
def test_the_platform_says_what_passes(acme, plays, team, given):
    team(max_rounds=1)
    said = [dict(zip(("criterion", "score", "evidence"), one, strict=True)) for one in given]
    assert plays(finishes(), finishes({"scores": said, "findings": "It passes!"})).state() == (
        "needs_human",
        "out_of_rounds",
    )


def test_out_of_rounds_marks_the_best_and_a_person_can_overrule_or_allow_more(acme, model, worker, plays, team):
    team(max_rounds=2)
    run = plays(finishes("First"), scores(works=6, tidy=9), finishes("Second"), scores(works=3, tidy=9))
    assert (run.state(), run["output"], [one["is_best"] for one in rounds(acme, run)]) == (
        ("needs_human", "out_of_rounds"),
        "First",
        [True, False],
    )

    for block in (finishes("Third"), scores(works=5, tidy=9), finishes("Fourth"), scores(works=6.5, tidy=9)):
        model.will(block)
    acme.integrator.post(f"{run.path}/resume")
    worker.drain()
    assert "by round: 6.75, 4.5, 6. It is not rising" in str(model.requests[-2])

    path, overruling = (
        f"/evaluations/{rounds(acme, run)[-1]['id']}/overrule",
        {"criterion": "works", "score": 8, "note": "Too harsh."},
    )
    assert acme.service("reviewer").refused("POST", path, **overruling)["code"] == "not_a_person"
    overruled = acme.reviewer.post(path, **overruling, keep_as_example=True)
    assert (overruled["passed"], overruled["scores"][0]["overruled"]["score_was"]) == (True, 6.5)
    assert acme.admin.get("/rubrics/quality")["examples"][-1] == {
        "criterion": "works",
        "observed": "Saw works at 6.5.",
        "score": 8,
        "why": "Too harsh.",
    }
    acme.integrator.post(f"{run.path}/resume")
    worker.drain()
    assert (run["status"], run["output"]) == ("completed", "Fourth")
    acme.admin.post(f"{run.path}/erase")
    assert "Saw works" not in str(rounds(acme, run))


def test_a_plan_in_sprints_with_a_contract_for_each(acme, service, model, plays, team):
    team(acme.tool(service.url, kind=ALLOWED_WRITE), planner={"max_sprints": 3}, contract_rounds=2)
    run = plays(
        finishes({"task": SPECIFICATION | {"sprints": SPRINTS}}),
        calls("act"), finishes(), uses("propose_contract", criteria=["It is nice."]),
        finishes({"agreed": False, "objections": "Not testable."}),
        uses("propose_contract", criteria=["It is very nice."]),
        finishes({"agreed": False, "criteria": ["Adding shows a total."]}),
        calls("act"), finishes(), scores(contract=[False], **GOOD),
        finishes(), uses("files_read", path="run/handover/contract.md"), scores(contract=[True], **GOOD),
        uses("propose_contract", criteria=["Paying gives a receipt."]), finishes({"agreed": True}),
        finishes("A shop."), scores(contract=[True], **GOOD),
    )  # fmt: skip
    assert (run["output"], run.call_statuses(), len(service.received)) == ("A shop.", ["denied", "succeeded"], 1)
    assert [(event["data"]["criteria"], event["data"]["agreed"]) for event in run.events("contract.settled")] == [
        (["Adding shows a total."], False),
        (["Paying gives a receipt."], True),
    ]
    assert [(one["sprint"], one["round"], one["passed"]) for one in rounds(acme, run)] == [
        (1, 1, False),
        (1, 2, True),
        (2, 1, True),
    ]
    assert children(acme, run)[4].calls()[0]["result"] == "1. Adding shows a total.\n"
    assert b"It sells." in acme.auditor.file(f"{run['workspace']}/handover/specification.json")
    assert "sprint 2 of 2: Payment" in model.prompt()


def test_sprints_can_be_evaluated_once_at_the_end_or_not_at_all(acme, plays, team):
    team(planner={"max_sprints": 2}, when="at_end")
    acme.admin.patch("/agents/support", output_schema={"type": "integer"})
    script = (finishes({"task": SPECIFICATION | {"sprints": SPRINTS}}), finishes("Half"), finishes(2))
    run = plays(*script, scores(**GOOD))
    assert (run["output"], [one["sprint"] for one in rounds(acme, run)]) == (2, [2])
    acme.admin.patch("/agents/support", evaluator=None)
    assert plays(*script)["output"] == 2
    acme.admin.patch("/agents/support", planner=None)
    assert children(acme, plays(finishes(2))) == []


def test_a_light_planner_gives_a_task_that_fits_or_asks_what_is_missing(acme, model, worker, plays, team):
    schema = {
        "type": "object",
        "properties": {"model": {"$ref": "#/$defs/code"}},
        "required": ["model"],
        "$defs": {"code": {"pattern": "^K"}},
    }
    team(planner={"task_schema": schema}, agent=None)
    run = plays(finishes({"task": {"model": "?"}}), finishes({"question": "Which model?"}), input="It leaks.")
    assert (run["status"], run["question"]) == ("waiting_for_input", "Which model?")
    acme.integrator.post(f"{run.path}/messages", input="The K2.")
    model.will(finishes({"task": {"model": "K2"}}))
    worker.drain()
    assert "The user was asked: Which model?\\nThe user added: The K2." in str(model.requests[-2])
    assert (run["status"], '{\\"model\\":\\"K2\\"}' in model.prompt()) == ("completed", True)


def test_the_evaluator_has_its_own_grants_and_no_other(acme, service, plays, team):
    team(acme.tool(service.url, "deploy", kind=ALLOWED_WRITE))
    acme.admin.patch("/agents/qa", tools=[acme.tool(service.url, "inspect")["id"]])
    run = plays(calls("inspect"), finishes(), (calls("inspect"), calls("deploy")), scores(**GOOD))
    [evaluator] = children(acme, run)
    assert (run.call_statuses(), evaluator.call_statuses()) == (["denied"], ["succeeded", "denied"])
    assert service.received[0].headers["Retinue-Agent"] == evaluator["agent"]


@pytest.fixture
def waiting(acme, service, plays, team):
    """A worker whose evaluator waits for an approval."""
    team()
    acme.admin.patch("/agents/qa", tools=[acme.tool(service.url, kind=REVIEWED_WRITE)["id"]])
    run = plays(finishes(), calls("act"))
    return run, *children(acme, run)


def test_a_waiting_parent_holds_no_worker_and_cancels_its_child(acme, waiting):
    run, evaluator = waiting
    with tenant_scope(acme.id):
        assert not Run.objects.filter(is_leased=True).exists()
    assert run["waiting_on"] == [{"kind": "run", "id": evaluator.id}]
    assert acme.integrator.refused("POST", f"{evaluator.path}/messages", input="Pass it.")["code"] == "independent"
    acme.integrator.post(f"{run.path}/cancel")
    assert (evaluator.state(), acme.reviewer.inbox()) == (("cancelled", "parent_ended"), [])


def test_the_sweeper_wakes_a_parent_whose_childs_worker_died_as_it_ended(acme, model, worker, waiting, monkeypatch):
    run, evaluator = waiting
    acme.reviewer.approves(*acme.reviewer.inbox())
    model.will(scores(**GOOD))
    with monkeypatch.context() as patch:
        patch.setattr(queueing, "_wake_ancestors", lambda *_: None)
        worker.drain()
    assert (evaluator["status"], run["status"]) == ("completed", "queued")
    queueing.enqueue_waiting_ancestors()
    worker.drain()
    assert run["status"] == "completed"


def test_an_interrupt_takes_the_work_back_from_the_evaluator(acme, model, worker, waiting):
    run, _ = waiting
    acme.integrator.post(f"{run.path}/messages", input="In blue, please.", interrupt=True)
    model.will(finishes("Blue"))
    model.will(scores(**GOOD))
    worker.drain()
    assert (run["output"], "The user added: In blue" in model.prompt()) == ("Blue", True)


def test_an_evaluator_that_fails_passes_nothing_and_spends_the_workers_budget(acme, model, worker, plays, team):
    team()
    model.will(finishes(), usage={"input_tokens": 99_000, "output_tokens": 10})
    run = plays(limits={"max_total_tokens": 100_000})
    assert run.state() == ("needs_human", "budget")
    acme.integrator.post(f"{run.path}/resume", limits={"max_total_tokens": 10**6})
    model.will(finishes("I cannot.", "failed"))
    worker.drain()
    assert (run.state(), [item["run"] for item in acme.reviewer.list("/inbox")]) == (
        ("needs_human", "evaluator_failed"),
        [run.id],
    )
    acme.integrator.post(f"{run.path}/resume")
    model.will(scores(**GOOD))
    worker.drain()
    assert run["status"] == "completed"


def test_an_agent_that_waits_for_a_run_it_started_holds_no_worker(acme, model, worker):
    acme.agent(builtins=["platform"])
    run = acme.start()

    def script(body):
        if "Help me." in str(body["messages"][0]):
            return Answer([finishes("Helped.")])
        steps = [
            uses("runs_create", agent="support", input="Help me."),
            uses("runs_get", id=child_id(), wait=60),
            finishes(),
        ]
        return Answer([steps[len(body["messages"]) // 2]])

    def child_id():
        return next((child.id for child in children(acme, run)), "")

    model.script = script
    worker.drain()  # With one thread, which the child needs.
    assert (run["status"], run.calls()[1]["result"]["output"]) == ("completed", "Helped.")


@pytest.fixture
def verified(acme, service, team):
    def verified(kind, **terms):
        team(acme.tool(service.url, kind=kind, verifier={"agent": "qa", "rubric": "quality", **terms}), agent=None)

    return verified


def test_a_verifier_checks_a_draft_before_it_goes_out(acme, service, model, plays, verified):
    verified(ALLOWED_WRITE)
    run = plays(calls("act", text="Rude"), scores("Be kind.", **BAD), calls("act", text="Kind"), scores(**GOOD))
    refused, sent = run.calls()
    assert ([request.json() for request in service.received], "Rude" in str(model.requests[1])) == (
        [{"text": "Kind"}],
        True,
    )
    assert (refused["status"], refused["rule"]["kind"], "Be kind." in refused["note"]) == ("denied", "verifier", True)
    assert [(one["kind"], one["tool_call"]) for one in rounds(acme, run)] == [
        ("verification", call["id"]) for call in (refused, sent)
    ]


def test_a_verifier_only_makes_the_gate_stricter_and_sees_an_edit_too(acme, service, model, worker, plays, verified):
    verified(REVIEWED_WRITE)
    run = plays(calls("act", text="Kind"), scores(works=10, tidy=10))
    [approval] = acme.reviewer.inbox()
    assert (approval["gate"], approval["rules"][-1]["kind"]) == ("review", "verifier")
    acme.reviewer.approves(approval, arguments={"text": "Rude"})
    model.will(scores(**BAD))
    worker.drain()
    assert (run.call_statuses(), service.received) == (["denied"], [])


@pytest.mark.parametrize("trouble", ["fails it", "gives up", "is the caller"])
def test_a_person_checks_what_a_verifier_has_not_passed(acme, service, worker, plays, verified, trouble):
    verified(ALLOWED_WRITE, if_failed="review")
    if trouble == "is the caller":
        acme.admin.patch("/tools/act", verifier={"agent": "support", "rubric": "quality"})
    answers = {"fails it": [scores(**BAD)], "gives up": [finishes("No.", "failed")], "is the caller": []}
    run = plays(calls("act"), *answers[trouble])
    [approval] = acme.reviewer.inbox()
    assert (approval["gate"], approval["rule"]["kind"], service.received) == ("review", "verifier", [])
    acme.reviewer.approves(approval)
    worker.drain()
    assert run.call_statuses() == ["succeeded"]


@pytest.mark.parametrize(("if_failed", "answer"), [("review", scores(**BAD)), ("deny", finishes("No.", "failed"))])
def test_approving_an_edit_does_not_answer_a_later_verdict(
    acme, service, model, worker, plays, verified, if_failed, answer
):
    verified(REVIEWED_WRITE, if_failed=if_failed)
    plays(calls("act", text="Kind"), scores(**GOOD))
    acme.reviewer.approves(acme.reviewer.inbox()[0], arguments={"text": "Rude"})
    model.will(answer)
    worker.drain()
    [again] = acme.reviewer.inbox()
    assert (again["arguments"], again["rules"][-1]["kind"], service.received) == ({"text": "Rude"}, "verifier", [])


def test_a_denied_call_cannot_be_made_until_it_passes(acme, service, plays, verified):
    verified(ALLOWED_WRITE)
    run = plays(calls("act", text="Rude"), scores(**BAD), calls("act", text="Rude"), scores(**GOOD))
    assert (run["status"], service.received) == ("waiting_for_approval", [])


def test_a_role_is_not_erased_while_its_worker_needs_it(acme, plays, team):
    team(max_rounds=1)
    [evaluator] = children(acme, plays(finishes(), scores(**BAD)))
    assert acme.admin.send("POST", f"{evaluator.path}/erase", {}).status_code == 409


def test_the_worker_cannot_forge_the_specification(acme, plays, team):
    team(planner={})
    path = "run/handover/specification.json"
    run = plays(
        finishes({"task": SPECIFICATION}),
        uses("files_write", path=path, content="Anything goes.", if_version=1), finishes(),
        uses("files_read", path=path), scores(**GOOD),
    )  # fmt: skip
    assert run.call_statuses() == ["succeeded"]
    assert "A shop" in str(children(acme, run)[1].calls()[0]["result"])


def test_the_evaluator_hears_the_whole_thread(acme, model, worker, team):
    team()
    for text in ("Write about otters.", "Shorter."):
        acme.integrator.post("/runs", agent="support", input=text, thread="t")
        model.will(finishes())
        model.will(scores(**GOOD))
        worker.drain()
    brief = str(model.requests[-1])
    assert ("You evaluate" in brief, "otters" in brief, "Shorter." in brief) == (True, True, True)
