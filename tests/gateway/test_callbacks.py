"""A tool that answers later posts its result to a callback URL."""

import json

import pytest

from retinue.demo.fake_model import calls
from retinue.demo.loopback import json_response
from retinue.engine.call_steps import SendCalls
from tests.support.cast import IDEMPOTENT_WRITE, Caller, Company
from tests.support.outside_agents import OutsideAgent, pass_deadlines

WEEK = 7 * 86_400


@pytest.fixture
def acme(operator, model):
    return Company(operator, model)


@pytest.fixture
def bank(acme, service, settings):
    """Accepts each call with a 202. `answers` posts to the latest request's callback URL, with no key."""
    settings.RETINUE_PUBLIC_URL = acme.url
    service.reply = lambda request: json_response({"accepted": True}, 202)
    service.path = lambda: service.received[-1].headers["Retinue-Callback"].removeprefix(f"{acme.url}/v1")
    service.answers = lambda **body: Caller(acme.url).post(service.path(), **body)
    acme.tool(service.url, kind=IDEMPOTENT_WRITE, answers_within_seconds=WEEK), acme.agent()
    acme.founder.post("/agents/support/grants", tool="act", hide=["$.iban"])
    return service


def test_a_run_waits_for_the_callback_with_no_worker(bank, model, plays, worker):
    run = plays(calls("act"))
    worker.skip_ahead()
    worker.drain()
    assert (run["status"], run.call_statuses(), len(bank.received)) == ("queued", ["executing"], 1)

    assert bank.answers(result={"paid": True, "iban": "DE1"})["is_late"] is False
    worker.drain()

    assert (run["status"], model.told()) == ("completed", '{"paid":true}')


def test_an_outside_agent_gets_the_callbacks_result(acme, bank):
    agent = OutsideAgent(acme)
    call = agent.calls("act")
    assert call["status"] == "executing"
    bank.answers(result={"rows": list(range(30_000))})
    assert agent.calls("act")["result"] == {"rows": list(range(30_000))}
    assert len(bank.received) == 1


def test_a_call_is_not_sent_while_the_server_has_no_address_for_the_callback(acme, bank, settings):
    settings.RETINUE_PUBLIC_URL = ""
    call = OutsideAgent(acme).calls("act")
    assert (call["status"], bank.received) == ("failed", [])
    assert "RETINUE_PUBLIC_URL" in call["message"]


def test_a_second_answer_is_recorded_and_changes_nothing(bank, plays):
    run = plays(calls("act"))
    bank.answers(result=[1])

    receipts = [bank.answers(result={"second": 1, "iban": "DE1"}), bank.answers(error="No.", nothing_happened=True)]

    assert [(one["status"], one["is_late"]) for one in receipts] == [("succeeded", True)] * 2
    [call], [late] = run.calls(), run.events("tool_call.answered_late")
    assert (call["result"], call["conflict"]["happened"], late["data"]["result"]) == ([1], False, '{"second":1}')


def test_a_write_with_no_answer_in_time_is_unknown_until_the_answer_comes(acme, bank, plays, worker):
    run = plays(calls("act"))
    pass_deadlines(acme)
    worker.drain()
    assert (run.state(), len(bank.received)) == (("needs_human", "outcome_unknown"), 1)

    bank.answers(result=[40])
    worker.drain()

    assert (run["status"], run.events("tool_call.succeeded")[0]["data"]["late"]) == ("completed", True)


def test_an_answer_that_contradicts_a_person_is_a_conflict(acme, bank):
    agent = OutsideAgent(acme)
    call = agent.calls("act")
    pass_deadlines(acme)
    acme.reviewer.post(f"/tool-calls/{call['id']}/resolve", happened=False)

    assert bank.answers(result=[40])["status"] == "failed"

    assert "the call did take effect" in agent.reads(call)["message"]
    assert [one["id"] for one in acme.auditor.list("/tool-calls", conflicted="true")] == [call["id"]]


def test_the_answer_may_overtake_the_202(bank, plays):
    bank.reply = lambda request: bank.answers(result=[40]) and json_response({}, 202)
    run = plays(calls("act"))
    assert (run["status"], run.calls()[0]["result"], run.events("tool_call.answered_late")) == (
        "completed",
        [40],
        [],
    )


def test_the_callback_settles_a_call_whose_worker_was_lost(acme, bank, model, worker, die_in):
    acme.admin.patch("/tools/act", side_effects={"idempotent": False})
    model.will(calls("act"))
    run = acme.start()
    die_in(SendCalls, "record")
    worker.skip_ahead()
    worker.drain()
    assert run.call_statuses() == ["outcome_unknown"]
    assert bank.answers(result=[40])["status"] == "succeeded"


def test_a_tool_may_still_answer_at_once_and_the_url_is_never_recorded(acme, bank, plays):
    bank.reply = lambda request: json_response({"echo": request.headers["Retinue-Callback"]})
    run = plays(calls("act"))
    assert run.call_statuses() == ["succeeded"]
    evidence = json.dumps(acme.auditor.get(f"{run.path}/evidence"))
    assert bank.path().rpartition(".")[2] not in evidence
    assert "/v1/callbacks/[redacted]" in evidence


def test_a_url_outlasts_the_secret_key(acme, bank, settings):
    OutsideAgent(acme).calls("act")
    settings.SECRET_KEY = "a new key"
    assert bank.answers(result=[40])["status"] == "succeeded"


def test_a_url_opens_only_its_own_call(acme, bank):
    agent = OutsideAgent(acme)
    first, second = agent.calls("act", {"n": 1}), agent.calls("act", {"n": 2})
    for forged in (bank.path().replace(second["id"], first["id"]), bank.path()[:-1], "/callbacks/x"):
        assert Caller(acme.url).refused("POST", forged, result=1)["status"] == 404
    assert Caller(acme.url).refused("POST", bank.path())["attr"] == "result"
    assert agent.run_of(first).call_statuses() == ["executing"] * 2


def test_a_failed_write_that_turns_out_to_have_happened_is_not_made_again(acme, bank):
    agent = OutsideAgent(acme)
    call = agent.calls("act")
    bank.answers(error="No.", nothing_happened=True)
    assert agent.reads(call)["status"] == "failed"
    bank.answers(result=[40])

    told, again = agent.calls("act"), agent.calls("act", session="other")

    assert ("did take effect" in told["message"], again["status"], len(bank.received)) == (True, "denied", 1)
