"""An outside agent's call meets the same rules as a call of Retinue's own loop."""

import base64
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from retinue.core.scope import database_now, tenant_scope
from retinue.demo.loopback import Response, json_response
from retinue.engine import unleased_calls
from retinue.gateway import requests, sessions
from retinue.platform.models import ApiKey
from retinue.runs.models import ToolCall
from tests.support.cast import ALLOWED_WRITE, IDEMPOTENT_WRITE, READ, REPEATABLE_WRITE, REVIEWED_WRITE, Company
from tests.support.fakes import hang_up, scores
from tests.support.outside_agents import OutsideAgent, meanwhile, pass_deadlines
from tests.support.waiting import eventually
from tests.support.worker import Worker


def let_time_pass(acme, worker, **how_long):
    with tenant_scope(acme.id):
        ToolCall.objects.exclude(settled_at=None).update(settled_at=database_now() - timedelta(**how_long))
    worker.skip_ahead()
    worker.drain()


def test_an_allowed_call_is_answered_in_its_request_with_no_worker_and_no_provider(acme, agent_with, service):
    agent = agent_with(ALLOWED_WRITE, key={"user": "u-1", "input": "Tidy up.", "context": {"shop": 1}})

    response = agent.request("act", {"n": 1}, rationale="It is untidy.", session="chat-7")

    call, run = response.json(), agent.run_of(response.json())
    assert (response.status_code, call["status"], call["result"]) == (200, "succeeded", {"ok": True})
    assert service.received[0].headers["Idempotency-Key"] == call["id"]
    [listed] = acme.auditor.list("/runs", kind="external", session="chat-7")
    shown = [listed[name] for name in ("id", "status", "user", "input", "context", "agent_key")]
    assert shown == [run.id, "running", "u-1", "Tidy up.", {"shop": 1}, agent.id]
    assert run.event_types() == ["run.created", "tool_call.requested", "tool_call.started", "tool_call.succeeded"]
    [evidence] = acme.auditor.get(f"{run.path}/evidence")["calls"]
    assert (evidence["matches_events"], evidence["tool_call"]["rationale"]) == (True, "It is untidy.")


def test_a_write_needs_an_idempotency_key_and_a_retry_gets_the_same_call(agent_with, service):
    agent = agent_with(REPEATABLE_WRITE)
    assert agent.refused("POST", "/gateway/calls", tool="act")["attr"] == "Idempotency-Key"

    with ThreadPoolExecutor(6) as threads:
        ids = set(threads.map(lambda _: agent.calls("act", key="one", wait=30)["id"], range(6)))

    assert len(ids) == len(service.received) == 1
    assert agent.request("act", {"n": 2}, key="one").status_code == 409
    assert agent.calls("act", key="two")["id"] not in ids


def test_bad_arguments_get_a_message_that_names_the_problem(agent_with, service):
    agent = agent_with(input_schema={"type": "object", "properties": {"cents": {"type": "integer"}}})
    call = agent.calls("act", {"cents": "ten"})
    assert (call["status"], service.received) == ("failed", [])
    assert "cents" in call["message"]
    assert "integer" in call["message"]


def test_hidden_fields_and_previews_never_reach_the_caller(acme, service, worker):
    service.reply = lambda request: json_response({"paid": 50, "card": "4111"})
    acme.tool(service.url, "look")
    acme.tool(service.url, kind=ALLOWED_WRITE, preview={"tool": "look", "require": "args.cents <= preview.paid"})
    acme.agent()
    acme.founder.post("/agents/support/grants", tool="act", hide=["$.card"])
    agent = OutsideAgent(acme)

    too_much, fine = agent.calls("act", {"cents": 51}), agent.calls("act", {"cents": 50})

    assert (too_much["status"], too_much["result"], fine["result"]) == ("denied", None, {"paid": 50})
    assert "4111" not in json.dumps([too_much, fine])
    recorded = agent.run_of(fine).calls()[1]
    assert recorded["before"] == recorded["after"] == {"paid": 50}


def test_a_cap_holds_across_parallel_calls_in_several_sessions(acme, agent_with, service, worker):
    agent = agent_with(ALLOWED_WRITE)
    acme.founder.post(
        "/caps",
        name="daily",
        tools=["act"],
        per="agent.id",
        amount="args.cents",
        max=50,
        gate="deny",
        window_seconds=3600,
    )

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda n: agent.calls("act", {"cents": 10, "n": n}, session=f"s{n % 3}"), range(12)))
    worker.drain()

    assert len(service.received) == 5


def test_a_pause_holds_a_call_without_fetching_its_preview_again_and_again(acme, service, worker):
    look = acme.tool(f"{service.url}/look", "look")
    acme.agent(look, acme.tool(f"{service.url}/act", kind=ALLOWED_WRITE, preview={"tool": "look"}))
    agent = OutsideAgent(acme)
    acme.admin.post("/tools/act/pause")

    call = agent.calls("act")
    worker.drain()

    assert (call["status"], agent.run_of(call)["status"], len(service.received)) == ("pending", "paused", 1)
    assert "ends a pause. It has not run." in call["message"]
    assert agent.calls("look")["status"] == "succeeded"
    acme.admin.post("/tools/act/resume")
    worker.drain()
    assert (agent.reads(call)["status"], agent.run_of(call)["status"]) == ("succeeded", "running")
    assert [request.target for request in service.received].count("/act") == 1


def test_an_outage_is_retried_by_a_worker(agent_with, service, worker):
    agent, answers = agent_with(), [json_response({}, 503), json_response({"n": 1})]
    service.reply = lambda request: answers.pop(0)
    call = agent.calls("act")
    assert call["status"] == "pending"
    worker.drain()
    worker.skip_ahead()
    worker.drain()
    assert agent.reads(call)["result"] == {"n": 1}


def test_a_tool_that_keeps_failing_is_not_withdrawn_from_a_shared_session(agent_with, service):
    agent = agent_with()
    service.reply = lambda request: json_response({}, 200 if request.json()["order"] == "A" else 404)
    assert [agent.calls("act", {"order": order})["status"] for order in "XXXXA"] == ["failed"] * 4 + ["succeeded"]


def test_an_unknown_outcome_forbids_a_repeat_and_waits_in_the_inbox(acme, agent_with, service):
    agent = agent_with(ALLOWED_WRITE)
    service.reply = hang_up
    call = agent.calls("act")

    again = agent.calls("act", session="other")

    assert (call["status"], again["id"], len(service.received)) == ("outcome_unknown", call["id"], 1)
    assert "Do NOT make this call again" in again["message"]
    assert [item["id"] for item in acme.reviewer.list("/inbox")] == [call["id"]]
    assert OutsideAgent(acme).calls("act")["status"] == "waiting_for_approval"
    acme.reviewer.post(f"/tool-calls/{call['id']}/resolve", happened=True, result="R-1")
    assert agent.calls("act")["result"] == "R-1"


def test_a_reconcile_check_settles_the_call_before_the_caller_is_answered(acme, service):
    service.reply = lambda request: hang_up(request) if request.target == "/act" else json_response({"paid": True})
    acme.tool(f"{service.url}/look", "look")
    reconcile = {"tool": "look", "happened": "result.paid"}
    acme.agent(acme.tool(f"{service.url}/act", kind=ALLOWED_WRITE, reconcile=reconcile))
    assert OutsideAgent(acme).calls("act")["status"] == "succeeded"


def test_a_write_whose_api_process_is_lost_is_unknown_and_not_sent_again(
    acme, agent_with, service, worker, monkeypatch
):
    agent = agent_with(ALLOWED_WRITE)
    with monkeypatch.context() as patch:
        patch.setattr(unleased_calls.UnleasedCall, "_try_to_record", lambda *_: 1 / 0)
        call = agent.calls("act")
    assert call["status"] == "executing"

    pass_deadlines(acme)
    worker.drain()

    assert (agent.reads(call)["status"], len(service.received)) == ("outcome_unknown", 1)


def test_a_slow_call_holds_up_no_other_call_of_its_session(acme, service, worker):
    acme.agent(acme.tool(f"{service.url}/slow", "slow", kind=REVIEWED_WRITE), acme.tool(f"{service.url}/fast", "fast"))
    agent, fast = OutsideAgent(acme), service.reply
    first, second = agent.calls("slow", {"n": 1}), agent.calls("slow", {"n": 2})
    release, slow = service.hold(), service.reply
    service.reply = lambda request: (slow if request.json().get("n") == 1 else fast)(request)
    acme.reviewer.approves(acme.reviewer.inbox()[0])

    with worker.in_background():
        eventually(lambda: service.received)
        acme.reviewer.approves(acme.reviewer.inbox()[0])
        worker.drain()
        assert (agent.calls("fast")["status"], agent.reads(second)["status"]) == ("succeeded", "succeeded")
        assert agent.reads(first)["status"] == "executing"
        release.set()
    assert agent.reads(first)["status"] == "succeeded"


def test_beyond_its_share_of_threads_a_tenants_calls_go_to_the_workers(agent_with, service, worker, monkeypatch):
    agent = agent_with()
    monkeypatch.setattr(requests, "SENDS_AT_ONCE", 0)
    with meanwhile(agent.calls, "act") as request:
        eventually(lambda: worker.drain() or service.received)
        assert request.result()["status"] == "succeeded"


def test_built_in_tools_are_sent_by_a_worker(acme, worker):
    acme.agent(builtins=["files"])
    agent = OutsideAgent(acme)
    for tool, arguments in [("write", {"content": "Hello."}), ("read", {})]:
        with meanwhile(agent.calls, f"retinue_files_{tool}", {"path": "run/a.txt", **arguments}) as request:
            eventually(lambda: worker.drain() or request.done())
    assert "Hello." in request.result()["message"]


def test_a_long_result_and_a_file_are_given_whole(agent_with, service):
    agent, rows = agent_with(cache_seconds=60), {"rows": list(range(30_000))}
    service.reply = lambda request: json_response(rows)
    assert agent.calls("act")["result"] == agent.calls("act")["result"] == rows
    service.reply = lambda request: Response(200, b"\x00\x01", {"Content-Type": "audio/wav"})
    [file] = agent.calls("act", {"sound": True})["result_files"]
    assert (file["media_type"], base64.b64decode(file["content_base64"])) == ("audio/wav", b"\x00\x01")


def test_a_verifier_checks_an_outside_agents_call(operator, model, service):
    acme = Company(operator, model)
    acme.agent(name="checker"), acme.rubric()
    acme.agent(acme.tool(service.url, kind=ALLOWED_WRITE, verifier={"agent": "checker", "rubric": "quality"}))
    model.will(scores(works=1, tidy=1))
    agent = OutsideAgent(acme, input="Only look.")

    call = agent.calls("act")
    Worker(acme.id).drain()

    assert "Only look." in model.prompt()
    assert (agent.reads(call)["status"], service.received) == ("denied", [])


def test_a_session_ends_when_idle_but_not_while_a_call_waits(acme, payer, worker):
    call = payer.calls("act")
    let_time_pass(acme, worker, hours=1)
    assert payer.run_of(call)["status"] == "waiting_for_approval"
    acme.reviewer.approves(acme.reviewer.inbox()[0])
    worker.drain()
    let_time_pass(acme, worker, minutes=14)
    assert payer.run_of(call)["status"] == "running"

    let_time_pass(acme, worker, minutes=16)

    assert payer.run_of(call).state() == ("completed", None)
    assert payer.calls("act", {"n": 2})["run"] != call["run"]


def test_a_full_session_goes_on_in_a_new_run_and_keeps_its_history(agent_with, monkeypatch):
    monkeypatch.setattr(sessions, "MAX_CALLS", 2)
    agent = agent_with(ALLOWED_WRITE)
    calls = [agent.calls("act", {"n": n}) for n in (1, 2, 1)]
    assert calls[0]["run"] == calls[1]["run"] != calls[2]["run"]
    assert calls[2]["status"] == "waiting_for_approval"


def test_a_sessions_write_can_be_undone_and_the_agent_is_told(acme, service, worker):
    untag = acme.tool(f"{service.url}/untag", "untag", kind=ALLOWED_WRITE)
    acme.agent(untag, acme.tool(service.url, kind=ALLOWED_WRITE, undo={"tool": "untag", "arguments": {"n": "args.n"}}))
    agent = OutsideAgent(acme)
    call = agent.calls("act", {"n": 1})

    acme.integrator.post(f"/tool-calls/{call['id']}/undo")
    worker.drain()

    assert (service.received[-1].target, service.received[-1].json()) == ("/untag", {"n": 1})
    again = agent.calls("act", {"n": 1})
    assert (again["status"], f"undone your call {call['id']}" in again["message"]) == ("succeeded", True)


def test_erasing_a_session_leaves_none_of_its_content_and_repeats_nothing(acme, agent_with, service):
    agent = agent_with(ALLOWED_WRITE, key={"user": "SECRET", "input": "SECRET"})
    request = {"arguments": {"who": "SECRET"}, "rationale": "SECRET", "session": "SECRET", "key": "one"}
    run = agent.run_of(call := agent.calls("act", **request))
    acme.integrator.post(f"{run.path}/cancel")

    erased = acme.admin.post(f"{run.path}/erase")

    assert "SECRET" not in json.dumps([acme.auditor.get(f"{run.path}/evidence"), agent.reads(call)])
    assert (agent.calls("act", **request)["id"], len(service.received)) == (call["id"], 1)
    assert "have been erased" in agent.reads(call)["message"]
    assert [(one["kind"], one["id"]) for one in erased["remains"]] == [("configuration", agent.id)]
    acme.admin.delete(f"/api-keys/{agent.id}")
    assert "SECRET" not in json.dumps(acme.admin.get(f"/api-keys/{agent.id}"))


def test_an_expired_key_leaves_its_call_to_be_sent_and_is_erased_with_its_session(acme, agent_with, service, worker):
    agent = agent_with(REVIEWED_WRITE, key={"context": {"who": "SECRET"}})
    run = agent.run_of(agent.calls("act"))
    with tenant_scope(acme.id):
        ApiKey.objects.filter(pk=agent.id).update(expires_at=database_now())
    acme.reviewer.approves(acme.reviewer.inbox()[0])
    worker.drain()
    assert (agent.request("act").status_code, len(service.received)) == (401, 1)
    acme.integrator.post(f"{run.path}/cancel")

    assert acme.admin.post(f"{run.path}/erase")["remains"] == []
    assert "SECRET" not in json.dumps(acme.admin.get(f"/api-keys/{agent.id}"))


@pytest.mark.parametrize(("route", "body"), [("messages", {"input": "Hello."}), ("fork", {"step": 0})])
def test_a_session_has_no_conversation_to_steer(acme, agent_with, route, body):
    call = agent_with(READ).calls("act")
    assert "session" in acme.integrator.refused("POST", f"/runs/{call['run']}/{route}", **body)["detail"]


@pytest.mark.parametrize("ending", ["withdraw", "cancel"])
def test_a_call_that_is_dropped_after_an_unanswered_attempt_is_reconciled(acme, service, worker, ending):
    service.reply = lambda request: hang_up(request) if request.target == "/act" else json_response({"paid": True})
    acme.tool(f"{service.url}/look", "look")
    acme.agent(
        acme.tool(f"{service.url}/act", kind=IDEMPOTENT_WRITE, reconcile={"tool": "look", "happened": "result.paid"})
    )
    agent = OutsideAgent(acme)
    call = agent.calls("act")
    worker.drain()
    if ending == "withdraw":
        agent.post(f"/gateway/calls/{call['id']}/cancel")
    else:
        acme.integrator.post(f"/runs/{call['run']}/cancel")
    worker.sweep()
    worker.drain()
    assert agent.reads(call)["status"] == "succeeded"


def test_closing_an_inbox_item_ends_only_that_call(acme, payer):
    closed, kept = payer.calls("act", {"n": 1}), payer.calls("act", {"n": 2})
    acme.reviewer.post(f"/inbox/{closed['approval']}/close", note="I paid by hand.")
    assert [approval["tool_call"] for approval in acme.reviewer.inbox()] == [kept["id"]]
    assert "taken over" in payer.reads(closed)["message"]
    assert payer.calls("act", {"n": 1})["status"] == "denied"


def test_a_session_that_joined_a_write_cannot_repeat_it_unasked(acme, agent_with, service, worker):
    agent = agent_with(ALLOWED_WRITE)
    acme.admin.post("/tools/act/pause")
    agent.calls("act", session="a")
    acme.admin.post("/tools/act/resume")
    worker.drain()
    statuses = [agent.calls("act", session=name)["status"] for name in "bb"]
    assert (statuses, len(service.received)) == (["succeeded", "waiting_for_approval"], 1)


def test_the_platform_built_in_shows_no_other_keys_customer(acme, worker):
    acme.agent(builtins=["platform"])
    OutsideAgent(acme, user="SECRET", input="SECRET", context={"who": "SECRET"})
    with meanwhile(OutsideAgent(acme).calls, "retinue_api_keys_list") as request:
        eventually(lambda: worker.drain() or request.done())
    assert ("laptop" in request.result()["message"], "SECRET" in request.result()["message"]) == (True, False)
