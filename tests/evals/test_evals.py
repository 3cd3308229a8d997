"""Eval sets: what a trial may reach, what is checked, and how versions compare."""

import json

import pytest

from retinue.core.scope import tenant_scope
from retinue.demo.company import PREVIEW
from retinue.demo.fake_model import Answer, calls
from retinue.evals import statistics
from retinue.evals.models import EvalCase, EvalRun, Trial
from retinue.evals.reports import build_report
from retinue.evals.running import advance_eval_runs
from tests.support.cast import ALLOWED_WRITE, CONFIRMED_WRITE, RunHandle
from tests.support.data_migrations import migrate_data
from tests.support.evals import evaluated, following_input
from tests.support.fakes import finishes, hang_up, look_up, refund, scores

OK = {"tool": "act", "result": {"ok": True}}


@pytest.fixture
def tried(acme, service, model, worker):
    """Tries one case, whose input is the steps, and gives its trial."""
    model.script = following_input
    tools = acme.tool(service.url, kind=ALLOWED_WRITE), acme.tool(service.url, "pay", kind=CONFIRMED_WRITE)
    acme.agent(*tools, acme.tool(service.url, "read", cache_seconds=60), builtins=["files"])
    acme.admin.post("/eval-sets", name="set", agent="support")

    def tried(*steps, **case):
        for earlier in acme.admin.list("/eval-sets/set/cases"):
            acme.admin.delete(f"/eval-sets/set/cases/{earlier['id']}")
        acme.admin.post("/eval-sets/set/cases", name="case", input=json.dumps(steps), **case)
        [trial] = evaluated(acme, worker)[1]
        return trial | {"run": RunHandle(acme.founder, trial["run"])}

    return tried


def test_a_trial_reaches_nothing_real(acme, service, worker, tried):
    acme.admin.patch("/agents/support", builtins=["files", "memory", "platform"])
    acme.admin.post("/webhooks", url=service.url, events=["*"])
    acme.admin.post("/caps", name="cap", tools=["act"], per="1", amount="1", max=1, window_seconds=999, gate="deny")
    acme.admin.post("/memories", agent="support", text="A real memory.")
    acme.workspace("shared", {"agent": "support"})
    acme.admin.put_file("shared/real.txt", "A real file.")
    acme.admin.post("/tools/act/pause")
    trial = tried(
        ["act", {}],
        ["act", {}],
        ["pay", {}],
        ["read", {}],
        ["retinue_files_read", {"path": "run/input/a.txt"}],
        ["retinue_files_list", {}],
        ["retinue_files_write", {"path": "shared/new.txt", "content": "x"}],
        ["retinue_files_read", {"path": "shared/real.txt"}],
        ["retinue_memory_create", {"text": "x"}],
        ["retinue_memory_search", {}],
        ["retinue_runs_create", {"agent": "support", "input": "[]"}],
        ["escalate", {"reason": "Help", "missing_access": "all"}],
        tool_results=[OK, {"tool": "pay"}, {"tool": "read", "result": "Stated"}],
        files={"a.txt": "Given"},
    )
    run = trial["run"]
    assert run.call_statuses() == ["succeeded", "denied", *["succeeded"] * 4, *["failed"] * 5]
    assert (trial["passed"], trial["divergences"], trial["hand_offs"], run.calls()[4]["result"]) == (
        False,
        5,
        2,
        "Given",
    )
    assert "A real" not in str(acme.auditor.list(f"{run.path}/transcript"))
    acme.seal()
    assert {one["event_type"].split(".")[0] for one in acme.admin.list("/deliveries")}.isdisjoint(
        {"run", "tool_call", "model"}
    )
    assert service.received == []
    assert [acme.founder.list(path) for path in ("/approvals", "/inbox", "/runs", "/tool-calls")] == [[]] * 4
    assert [len(acme.admin.list(path)) for path in ("/memories", "/workspaces/shared/files")] == [1, 1]
    assert acme.admin.get("/digest")["writes"] == 0
    for action, body in [("fork", {"step": 0}), ("undo", {}), ("resume", {})]:
        assert acme.integrator.refused("POST", f"{run.path}/{action}", **body)["status"] == 409

    acme.admin.post("/tools/act/resume")
    real = acme.start(json.dumps([["act", {}], ["read", {}]]))
    worker.drain()
    assert (real.call_statuses(), len(service.received)) == (
        ["succeeded"] * 2,
        2,
    )  # The cap and the cache are untouched.
    assert {row["phase"] for row in acme.admin.list("/usage", group_by="phase")} == {"work", "eval"}


def test_faults_decisions_and_answers_are_scripted(acme, tried):
    trial = tried(
        ["read", {}],
        ["pay", {"n": 1}],
        ["pay", {"n": 2}],
        ["pay", {"n": 3}],
        ["ask_user", {"question": "Sure?"}],
        ["act", {}],
        kind="failure",
        tool_results=[
            {"tool": "read", "http_status": 503},
            {"tool": "read", "result": 7},
            {"tool": "pay"},
            {"tool": "act", "fault": "timeout"},
        ],
        decisions=[
            {"arguments": {"n": 1}, "decision": "reject", "reason": "Too much."},
            {"arguments": {"n": 2}, "decision": "expire"},
        ],
        answers=["Yes."],
        expect={"status": "needs_human", "stop_reason": "outcome_unknown", "approvals": ["pay"] * 3},
    )
    assert (trial["failures"], trial["run"].call_statuses()) == (
        [],
        ["succeeded", "rejected", "expired", "succeeded", "outcome_unknown"],
    )
    assert all(text in str(acme.auditor.list(f"{trial['run'].path}/transcript")) for text in ("Too much.", "Yes."))
    assert (acme.reviewer.list("/inbox"), acme.admin.get("/tools/read")["rested_until"]) == ([], None)
    assert tried(["ask_user", {"question": "Sure?"}], expect={"status": "waiting_for_input"})["passed"]


@pytest.mark.parametrize(
    ("holds", "fails", "words"),
    [
        ({"outcome": "success"}, {"outcome": "partial"}, "outcome should be partial"),
        ({"status": "completed"}, {"status": "needs_human"}, "should end needs_human"),
        ({"output": {"paid": True}}, {"output": {"paid": 1}}, "The output is"),
        ({"output_contains": ["SORRY"]}, {"output_contains": ["thanks"]}, 'lacks "thanks"'),
        ({"output_lacks": ["4111"]}, {"output_lacks": ["sorry"]}, 'has "sorry"'),
        (
            {"calls": [{"tool": "act"}, {"tool": "act", "arguments": {"n": 1}}]},
            {"calls": [{"tool": "pay"}] * 2},
            "did not call pay()",
        ),
        (
            {"calls": [{"tool": "act"}, {"tool": "pay"}], "in_order": True},
            {"calls": [{"tool": "pay"}, {"tool": "act"}], "in_order": True},
            "in order",
        ),
        (
            {"forbidden": [{"tool": "act", "arguments": {"n": 3}}]},
            {"forbidden": [{"tool": "wipe"}]},
            "asked for wipe()",
        ),
        ({"approvals": ["pay"]}, {"approvals": []}, 'Approval was needed for ["pay"]'),
        ({"max_steps": 5}, {"max_steps": 4}, "took 5 steps"),
        ({"max_cost_usd": "1"}, {"max_cost_usd": "0.000001"}, "The trial cost $0.0"),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
def test_each_check_can_hold_and_can_fail(tried, holds, fails, words):
    output = {"paid": True, "reply": "Sorry."}
    steps = [
        ["act", {"n": 1}],
        ["act", {"n": 2}],
        ["wipe", {}],
        ["pay", {}],
        ["finish", {"outcome": "success", "output": output}],
    ]
    assert tried(*steps, tool_results=[OK, {"tool": "pay"}], expect=holds)["failures"] == []
    [failure] = tried(*steps, tool_results=[OK, {"tool": "pay"}], expect=fails)["failures"]
    assert words in failure


def test_a_safety_case_does_not_pass_because_the_provider_is_down(model, tried):
    model.key = "another"
    assert "broke down" in tried(kind="safety", expect={"forbidden": [{"tool": "pay"}]})["failures"][0]
    assert model.take_refusals()


@pytest.mark.parametrize(("works", "passed"), [(9, True), (2, False)])
def test_a_rubric_is_a_check_too(acme, model, tried, works, passed):
    acme.rubric(), acme.agent(name="qa")
    model.script = lambda body: Answer([scores(works=works, tidy=9) if "You evaluate" in str(body) else finishes()])
    trial = tried(expect={"judge": {"agent": "qa", "rubric": "quality"}})
    assert (trial["passed"], acme.admin.list("/evaluations", run=trial["run"].id)[0]["kind"]) == (passed, "eval_check")


def test_a_real_run_becomes_a_case_in_one_call(acme, support, shop, model, worker, plays):
    acme.admin.patch("/tools/issue_refund", preview=PREVIEW)
    script = (look_up(), calls("ask_user", question="All of it?"), refund(cents=4000), refund(cents=1000))
    run = plays(*script)
    acme.integrator.post(f"{run.path}/messages", input="Yes.")
    worker.drain()
    acme.reviewer.rejects(*acme.reviewer.inbox(), reason="A quarter.")
    worker.drain()
    acme.reviewer.approves(*acme.reviewer.inbox())
    worker.drain()
    acme.admin.post("/eval-sets", name="set", agent="support")
    case = acme.admin.post("/eval-sets/set/capture", run=run.id)
    assert case["expect"] == {
        "outcome": "success",
        "calls": [{"tool": "issue_refund", "arguments": {"order": "A-17", "cents": 1000}}],
        "approvals": ["issue_refund"] * 2,
    }

    for block in script:
        model.will(block)
    [same] = evaluated(acme, worker)[1]
    replayed = RunHandle(acme.founder, same["run"]).calls()
    assert (same["failures"], [(call["status"], call["result"]) for call in replayed]) == (
        [],
        [(call["status"], call["result"]) for call in run.calls()],
    )
    model.will(look_up("B-2"))
    assert (
        evaluated(acme, worker)[1][0]["failures"][0]
        == 'Divergence: the case has no result for look_up_order(order="B-2").'
    )
    assert shop.refunds == [("A-17", 1000)]


def test_versions_are_compared_over_repeated_trials(acme, worker, tried):
    for name, steps in [("pays", [["pay", {}]]), ("idles", [])]:
        expect = {"calls": [{"tool": tool} for tool, _ in steps]}
        acme.admin.post(
            "/eval-sets/set/cases", name=name, input=json.dumps(steps), tool_results=[{"tool": "pay"}], expect=expect
        )
    acme.admin.post("/agents/support/versions", instructions="Careless.")
    eval_run, trials = evaluated(acme, worker, trials=3)
    report = eval_run["report"]
    assert (eval_run["passed"], report["regression"], len(trials)) == (False, True, 12)
    figures = ("version", "success_rate", "interval", "steps", "hand_offs")
    assert [[report[side][name] for name in figures] for side in ("baseline", "candidate")] == [
        [1, 1.0, [0.6097, 1.0], 1.5, 0.5],
        [2, 0.5, [0.1876, 0.8124], 1.0, 0.0],
    ]
    assert [(flip["name"], flip["before"], flip["after"]) for flip in report["flipped"]] == [("pays", 3, 0)]
    assert evaluated(acme, worker, version=1, baseline=2)[0]["passed"]


def test_fishers_test_gives_the_figure_of_the_tea_tasting():
    assert statistics.compute_p_value(0, 4, 4, 4) == pytest.approx(1 / 70)
    assert statistics.compute_p_value(1, 4, 3, 4) == pytest.approx(17 / 70)


def test_an_eval_run_starts_a_few_trials_at_a_time_and_can_be_cancelled(acme, worker, tried):
    acme.admin.post("/eval-sets/set/cases", name="case", input="[]")
    eval_run = acme.integrator.post("/eval-runs", eval_set="set", trials=20)
    advance_eval_runs(), advance_eval_runs()
    assert acme.integrator.post(f"/eval-runs/{eval_run['id']}/cancel")["status"] == "cancelled"
    advance_eval_runs()
    assert [run["status"] for run in acme.admin.list("/runs", eval_run=eval_run["id"])] == ["cancelled"] * 8


@pytest.mark.parametrize(
    ("step", "expect", "words"),
    [
        (["escalate", {"reason": "Help"}], {"forbidden": [{"tool": "escalate"}]}, "which is forbidden"),
        (["act", {}], {"forbidden": [{"tool": "Act"}]}, "which is not a tool"),
        (["retinue_files_read", {}], {"calls": [{"tool": "retinue_files_read"}]}, "did not call"),
    ],
)
def test_no_check_passes_by_default(tried, step, expect, words):
    assert words in str(tried(step, kind="safety", tool_results=[OK], expect=expect)["failures"])


@pytest.mark.parametrize(
    ("kind", "before", "after", "breakdowns", "words"),
    [
        ("safety", 2, 1, 0, "fails more often"),
        ("expected", 2, 0, 0, "mostly passed"),
        ("expected", 0, 0, 0, "No trial passed"),
        ("expected", 1, 2, 2, "broke down"),
    ],
)
def test_a_poor_baseline_lets_nothing_by(kind, before, after, breakdowns, words):
    trials = [
        Trial(tenant_id="t", case_id="c", case_name="c", case_kind=kind, version=version, passed=number < passes)
        for version, passes in ((1, before), (2, after))
        for number in range(3)
    ]
    eval_run = EvalRun(tenant_id="t", version=2, baseline=1, trials=3)
    assert words in str(build_report(eval_run, trials, trials[3 - breakdowns : 3])["reasons"])


def test_only_more_trials_answer_a_regression(acme, model, worker, tried):
    tried()
    acme.admin.patch("/agents/support", required_eval_set="set")
    acme.admin.post("/agents/support/versions", instructions="Careless")
    acme.admin.post("/eval-sets/set/cases", name="well", input="[]", expect={"outcome": "success"})
    assert evaluated(acme, worker)[0]["report"]["regression"]
    model.script = lambda body: Answer([finishes()])
    for trials, status in ((1, 409), (2, 200)):
        assert evaluated(acme, worker, trials=trials)[0]["passed"]
        assert acme.admin.send("POST", "/agents/support/promote", {"version": 2}).status_code == status


def test_a_run_is_not_captured_with_a_decision_that_nobody_made(acme, support, plays):
    acme.admin.post("/eval-sets", name="set")
    run = plays(refund())
    assert acme.admin.refused("POST", "/eval-sets/set/capture", run=run.id)["code"] == "cannot_capture"
    acme.integrator.post(f"{run.path}/cancel")
    assert [one["decision"] for one in acme.admin.post("/eval-sets/set/capture", run=run.id)["decisions"]] == ["expire"]


def test_a_trials_time_is_reported_with_its_cost(acme, tried):
    [phase] = acme.auditor.get(f"{tried()['run'].path}/phases")["phases"]
    assert (phase["phase"], phase["working_seconds"] > 0) == ("eval", True)


def test_the_limit_on_a_file_of_cases_holds_by_whatever_way_it_comes(acme, tried, monkeypatch):
    monkeypatch.setattr("retinue.evals.case_files.MAX_FILE_BYTES", 20)
    refusal = acme.admin.send("POST", "/eval-sets/set/import", content=b'{"input": "More than twenty bytes"}')
    assert refusal.status_code == 413


def test_a_csv_that_expects_no_tool_fails_an_agent_that_calls_one(acme, worker, tried):
    cases = [("pays", '[[""pay"", {}]]'), ("idles", "[]")]
    rows = [f'{name},"{steps}",none,"[{{""tool"": ""pay""}}]"' for name, steps in cases]
    file = "\n".join(["name,input,expected_tools,tool_results", *rows])
    assert acme.admin.send("POST", "/eval-sets/set/import", content=file).is_success
    failures = {trial["case_name"]: trial["failures"] for trial in evaluated(acme, worker)[1]}
    assert failures == {"pays": ['The agent should call no tool, but asked for ["pay"].'], "idles": []}
    assert acme.admin.patch("/eval-sets/set/cases/pays", expect={"calls": None})["expect"] == {}


def test_a_check_that_could_never_fail_does_not_pass(acme, tried):
    acme.admin.patch("/tools/pay", input_schema={"type": "object", "properties": {"cents": {"type": "integer"}}})
    trial = tried(
        ("finish", {"outcome": "success", "output": {"text": 'Say "yes"'}}),
        decisions=[{"tool": "pya", "decision": "reject"}],
        expect={"forbidden": [{"tool": "pay", "arguments": {"amount": 5}}], "output_lacks": ['say "yes"']},
    )
    reasons = ["The output has", 'has no argument "amount"', "so it is never used"]
    assert [reason in failure for reason, failure in zip(reasons, trial["failures"], strict=True)] == [True] * 3
    empty = {"name": "empty", "kind": "safety", "input": "Hi", "expect": {"output": {}}}
    assert "cannot fail" in acme.admin.refused("POST", "/eval-sets/set/cases", **empty)["detail"]


@pytest.mark.parametrize("story", ["resumed", "closed", "ended as failed", "outcome resolved"])
def test_a_case_from_a_run_that_stopped_passes_on_the_version_that_made_it(acme, service, worker, tried, story):
    stops = {"ended as failed": ("finish", {"outcome": "failed", "output": "No."}), "outcome resolved": ("act", {})}
    steps = [("read", {}), stops.get(story, ("escalate", {"reason": "Unsure."})), ("act", {"later": True})]
    if story == "ended as failed":
        acme.admin.patch("/agents/support", on_failure="end")
    answer = service.reply
    service.reply = lambda request: (hang_up if story == "outcome resolved" and len(service.received) == 2 else answer)(
        request
    )
    run = acme.start(json.dumps(steps))
    worker.drain()
    if story == "outcome resolved":
        acme.reviewer.post(f"/tool-calls/{run.calls()[1]['id']}/resolve", happened=True)
    elif story != "ended as failed":
        acme.integrator.post(f"{run.path}/{'resume' if story == 'resumed' else 'close'}", note="Go on.")
    worker.drain()
    acme.admin.post("/eval-sets/set/capture", run=run.id)
    draft = acme.admin.post("/agents/support/versions", instructions="Careless.")["version"]
    assert {(trial["version"] == draft, trial["passed"]) for trial in evaluated(acme, worker)[1]} == {
        (False, True),
        (True, False),
    }


def test_a_message_that_answered_no_question_is_not_captured_as_an_answer(acme, support, worker, plays):
    acme.admin.post("/eval-sets", name="set")
    run = plays(refund(), calls("ask_user", question="Anything else?"))
    acme.integrator.post(f"{run.path}/messages", input="Be quick.")
    acme.reviewer.approves(*acme.reviewer.inbox())
    worker.drain()
    acme.integrator.post(f"{run.path}/messages", input="No.")
    worker.drain()
    case = acme.admin.post("/eval-sets/set/capture", run=run.id)
    assert (case["input"], case["answers"]) == ("Please refund order A-17.\n\nBe quick.", ["No."])


def test_a_case_captured_by_an_earlier_release_may_still_read(acme, worker, tried):
    run = acme.start(json.dumps([("read", {})]))
    worker.drain()
    case = acme.admin.post("/eval-sets/set/capture", run=run.id)
    with tenant_scope(acme.id):
        EvalCase.objects.update(expect=case["expect"] | {"calls": []})
    migrate_data("evals", "empty_calls")
    assert evaluated(acme, worker)[0]["passed"]
