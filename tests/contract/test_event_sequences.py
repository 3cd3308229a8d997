"""Integrators build on the order of a run's events, so typical scenarios must keep giving the recorded ones.

After a deliberate change, record them again with `./dev test tests/contract/test_event_sequences.py --record-events`.
"""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from retinue.demo.fake_model import calls, says
from retinue.demo.loopback import json_response
from tests.support.cast import ALLOWED_WRITE, CONFIRMED_WRITE, IDEMPOTENT_WRITE, READ, REVIEWED_WRITE, RunHandle
from tests.support.evals import evaluated
from tests.support.fakes import finishes, hang_up, scores, uses

RECORDED = Path(__file__).with_name("event_sequences.json")
SCENARIOS = {}
PASSING = {"works": 9, "tidy": 8}


def scenario(play):
    SCENARIOS[play.__name__] = play
    return play


def agent_with_tool(it, kind, **fields):
    return it.acme.agent(it.acme.tool(it.service.url, kind=kind, **fields), builtins=["files"])


def decide(it, verb, **body):
    it.acme.reviewer.post(f"/approvals/{it.acme.reviewer.inbox()[0]['id']}/{verb}", **body)
    it.worker.drain()


@scenario
def two_reads_and_a_plan(it):
    agent_with_tool(it, READ)
    it.plays((calls("update_plan", tasks=[{"title": "Look", "status": "pending"}]), calls("act"), calls("act", n=1)))


@scenario
def cached_read(it):
    agent_with_tool(it, READ, cache_seconds=60)
    it.plays(calls("act"), calls("act"))


@scenario
def unknown_tool_bad_arguments_and_a_denial(it):
    agent_with_tool(it, ALLOWED_WRITE, input_schema={"type": "object", "properties": {"n": {"type": "integer"}}})
    it.acme.admin.post("/policies", name="never", gate="deny")
    it.plays((calls("other"), calls("act", n="one"), calls("act", n=1)))


@scenario
def approval_with_previews(it):
    it.acme.tool(it.service.url, "look")
    agent_with_tool(it, REVIEWED_WRITE, preview={"tool": "look", "arguments": {}})
    it.plays((says("It is due."), calls("act")))
    decide(it, "approve")


@scenario
def edit(it):
    agent_with_tool(it, REVIEWED_WRITE)
    it.plays(calls("act", cents=9))
    decide(it, "approve", arguments={"cents": 5})


@scenario
def rejection_and_its_repeat(it):
    agent_with_tool(it, REVIEWED_WRITE)
    it.plays(calls("act"), calls("act"))
    decide(it, "reject", reason="No.")


@scenario
def cancellation_while_waiting(it):
    agent_with_tool(it, REVIEWED_WRITE)
    it.acme.integrator.post(f"{it.plays((calls('act'), finishes())).path}/cancel")


@scenario
def interrupt_while_waiting(it):
    agent_with_tool(it, REVIEWED_WRITE)
    it.acme.integrator.post(f"{it.plays(calls('act')).path}/messages", input="Stop.", interrupt=True)
    it.worker.drain()


@scenario
def confirmation_and_a_cap(it):
    agent_with_tool(it, CONFIRMED_WRITE)
    it.acme.admin.post("/caps", name="one", tools=["act"], per="1", amount="1", max=1, window_seconds=99, gate="deny")
    it.plays(calls("act", n=1), calls("act", n=2), confirmed=[{"tool": "act"}])


@scenario
def retry(it):
    agent_with_tool(it, IDEMPOTENT_WRITE, method="PUT")
    it.service.reply = lambda request: json_response({}, 429 if len(it.service.received) == 1 else 200)
    it.plays(calls("act"))
    it.worker.drain_through_retries()


@scenario
def unknown_outcome(it):
    agent_with_tool(it, ALLOWED_WRITE)
    it.service.reply = hang_up
    it.acme.reviewer.post(f"/tool-calls/{it.plays(calls('act')).calls()[0]['id']}/resolve", happened=True)
    it.worker.drain()


@scenario
def paused_tool(it):
    agent_with_tool(it, ALLOWED_WRITE)
    it.acme.admin.post("/tools/act/pause")
    it.plays(calls("act"))
    it.acme.admin.post("/tools/act/resume")
    it.worker.drain()


@scenario
def question_escalation_and_resume(it):
    it.acme.agent()
    run = it.plays(calls("ask_user", question="Which?"), calls("escalate", reason="Stuck."))
    for action, body in (("messages", {"input": "That one."}), ("resume", {"note": "Go on."})):
        it.acme.integrator.post(f"{run.path}/{action}", **body)
        it.worker.drain()


@scenario
def files_and_a_hand_off(it):
    agent_with_tool(it, READ)
    write = uses("files_write", path="run/notes.md", content="Hello.")
    it.plays(write, uses("hand_off", summary="Wrote notes."), uses("read_result", reference="run/notes.md"))


@scenario
def undo(it):
    release = it.acme.tool(it.service.url, "release", kind=CONFIRMED_WRITE)
    book = it.acme.tool(it.service.url, kind=ALLOWED_WRITE, undo={"tool": "release", "arguments": {"n": "args.n"}})
    it.acme.agent(release, book)
    it.acme.integrator.post(f"{it.plays(calls('act', n=1), calls('act', n=2)).path}/undo")
    it.worker.drain()
    decide(it, "approve")
    decide(it, "reject")


@scenario
def undo_whose_grant_binds_what_the_context_lacks(it):
    release = it.acme.tool(it.service.url, "release", kind=ALLOWED_WRITE)
    it.acme.agent(it.acme.tool(it.service.url, kind=ALLOWED_WRITE, undo={"tool": "release", "arguments": {}}))
    it.acme.admin.post("/agents/support/grants", tool=release["id"], bind={"guest": "context.guest"})
    it.acme.integrator.post(f"{it.plays(calls('act', n=1), calls('act', n=2)).path}/undo")
    it.worker.drain()


@scenario
def child_run(it):
    tool = it.acme.tool(it.service.url, kind=ALLOWED_WRITE)
    it.acme.agent(tool, builtins=["platform"], autonomy="autonomous")
    it.acme.admin.post("/policies", name="may", tool="retinue_runs_create", gate="allow", loosens=True)
    it.plays(uses("runs_create", agent="support", input="Act."), finishes(), calls("act"))


@scenario
def verifier(it):
    it.acme.rubric()
    it.acme.agent(name="qa")
    agent_with_tool(it, ALLOWED_WRITE, verifier={"agent": "qa", "rubric": "quality"})
    it.plays(calls("act", n=1), scores(works=1, tidy=1), calls("act", n=2), scores(**PASSING))


@scenario
def contract_and_evaluator(it):
    it.acme.rubric()
    it.acme.agent(name="qa")
    evaluator = {"agent": "qa", "rubric": "quality", "contract_rounds": 1}
    it.acme.agent(it.acme.tool(it.service.url, kind=ALLOWED_WRITE), evaluator=evaluator)
    agreeing = uses("propose_contract", criteria=["It works."]), finishes({"agreed": True})
    it.plays(calls("act"), *agreeing, calls("act"), finishes(), scores(contract=[True], **PASSING))


@scenario
def trial(it):
    agent_with_tool(it, REVIEWED_WRITE)
    it.acme.admin.post("/eval-sets", name="set", agent="support")
    results = [{"tool": "act", "arguments": {"n": 1}, "result": "Done."}]
    it.acme.admin.post("/eval-sets/set/cases", name="case", input="Go.", tool_results=results, answers=["Yes."])
    for block in (calls("ask_user", question="Now?"), calls("act", n=1), calls("act", n=2)):
        it.model.will(block)
    it.model.will(calls("escalate", reason="Stuck."))
    return [trial["run"] for trial in evaluated(it.acme, it.worker)[1]]


def describe(event):
    """Its type, the kind of actor, and the names of its fields."""
    return f"{event['type']} by {event['actor'].partition('_')[0]}: {' '.join(event['data'])}".strip()


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_scenario_gives_its_recorded_events(request, acme, model, service, worker, plays, name):
    it = SimpleNamespace(acme=acme, model=model, service=service, worker=worker, plays=plays)
    run_ids = SCENARIOS[name](it) or [run["id"] for run in reversed(acme.founder.list("/runs"))]
    sequences = [[describe(event) for event in RunHandle(acme.founder, run_id).events()] for run_id in run_ids]
    recorded = json.loads(RECORDED.read_text())
    if request.config.getoption("--record-events"):
        RECORDED.write_text(json.dumps(recorded | {name: sequences}, indent=1) + "\n")
        pytest.skip("Recorded.")
    assert sequences == recorded[name]
