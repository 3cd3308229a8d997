from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest

from retinue.approvals.models import Approval
from retinue.approvals.queue import expire_overdue
from retinue.core.scope import database_now, tenant_scope
from retinue.demo.fake_model import calls, says, thinks
from tests.support.cast import CONFIRMED_WRITE, REVIEWED_WRITE
from tests.support.fakes import finishes, look_up, refund, text_of


@pytest.fixture
def waiting(acme, support, model, worker):
    """A run that has stopped at a refund, and its approval."""
    model.will(says("It arrived broken."), refund())
    run = acme.start(metadata={"ticket": "T-7"})
    worker.drain()
    [approval] = acme.reviewer.inbox()
    return run, approval


def test_a_refund_waits_for_a_reviewer_and_is_paid_once(acme, globex, support, model, shop, worker):
    model.will(look_up())
    model.will(thinks("It was paid."), refund())
    model.will(finishes("Your refund is on its way."))

    run = acme.start()
    worker.drain()
    [approval] = acme.reviewer.inbox()
    assert (run["status"], run["waiting_on"]) == ("waiting_for_approval", [{"kind": "approval", "id": approval["id"]}])
    assert shop.refunds == []

    assert globex.reviewer.refused("POST", f"/approvals/{approval['id']}/approve")["status"] == 404
    assert acme.reviewer.approves(approval)["status"] == "approved"
    assert run["status"] == "queued"

    worker.drain()
    assert shop.refunds == [("A-17", 4000)]
    assert (run["status"], run["outcome"], run["output"]) == ("completed", "success", "Your refund is on its way.")
    assert run.calls()[1]["result"] == {"refund": "R-1", "cents": 4000}
    assert len(model.requests) == 3  # What ran was the stored call: the model was not asked for it again.
    [approved] = acme.auditor.list("/audit-events", type="approval.approved")
    assert (approved["actor"], approved["run"]) == (acme.reviewer.id, run.id)


def test_an_approval_carries_all_that_a_reviewer_needs(acme, waiting):
    run, approval = waiting
    expected = {
        "summary": "Refund $40.00 on order A-17",
        "arguments": {"order": "A-17", "cents": 4000},
        "rationale": "It arrived broken.",
        "gate": "review",
        "risk": "high",
        "side_effects": {
            "access": "write",
            "reversible": False,
            "idempotent": False,
            "repeatable": False,
            "fails_cleanly": False,
            "summary": "Pays money out",
        },
        "tool_name": "issue_refund",
        "tool_call": run.calls()[0]["id"],
        "agent_name": "support",
        "run_input": "Please refund order A-17.",
        "run_metadata": {"ticket": "T-7"},
        "started_by": acme.integrator.id,
        "votes_needed": 1,
        "decisions": [],
        "can_decide": True,
        "cannot_decide_reason": None,
    }
    assert {name: approval[name] for name in expected} == expected
    assert approval["rule"]["reason"] == "The call is a high-risk write that cannot be reversed."
    assert approval["input_schema"]["required"] == ["order", "cents"]


@pytest.mark.parametrize(
    ("risk", "gates"),
    [("low", "allow allow confirm"), ("medium", "allow confirm review"), ("high", "review review review")],
)
def test_the_default_gate(acme, model, service, worker, risk, gates):
    effects = [{"access": "read"}, {"access": "write", "reversible": True}, {"access": "write"}]
    acme.agent(*(acme.tool(service.url, f"t{n}", risk=risk, side_effects=e) for n, e in enumerate(effects)))
    model.will(calls("t0"), calls("t1"), calls("t2"))
    run = acme.start()
    worker.drain()
    assert [call["gate"] for call in run.calls()] == gates.split()
    assert len(service.received) == gates.count("allow")


def test_a_tool_that_declares_no_effects_is_treated_as_the_worst(acme, model, service, worker):
    tool = acme.tool(service.url, method="GET", kind={"risk": "low"})
    assert (tool["risk"], tool["side_effects"]["access"]) == ("high", "write")
    acme.agent(tool)
    model.will(calls("act"))
    acme.start()
    worker.drain()
    assert [approval["gate"] for approval in acme.reviewer.inbox()] == ["review"]


def test_calls_of_one_turn_are_decided_apart_and_answered_together(acme, support, model, shop, worker):
    model.will(refund("A-17", 100), look_up(), refund("B-42", 200), refund("A-17", 300))
    run = acme.start()
    worker.drain()
    first, second, third = acme.reviewer.inbox()
    types = run.event_types()
    assert types[: types.index("tool_call.started")].count("approval.requested") == 3  # All judged first.

    acme.reviewer.approves(third)
    worker.drain()
    assert shop.refunds == [("A-17", 300)]
    acme.reviewer.rejects(first)
    acme.reviewer.approves(second)
    worker.drain()

    assert shop.refunds == [("A-17", 300), ("B-42", 200)]
    assert run.call_statuses() == ["rejected", "succeeded", "succeeded", "succeeded"]
    assert [call["attempts"] for call in run.calls()] == [0, 1, 1, 1]
    assert [result.get("is_error") for result in model.results()] == [True, None, None, None]


def test_reviewers_who_click_together_make_one_decision(acme, waiting, shop, worker):
    run, approval = waiting
    clicks = [(acme.person("reviewer"), verb) for verb in ("approve", "reject", "approve", "approve")]
    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(lambda c: c[0].send("POST", f"/approvals/{approval['id']}/{c[1]}"), clicks))
    assert sorted(answer.status_code for answer in answers) == [200, 409, 409, 409]
    worker.drain()
    [decision] = acme.reviewer.get(f"/approvals/{approval['id']}")["decisions"]
    assert len(shop.refunds) == (decision["decision"] == "approve")
    assert run["status"] == "completed"


def test_an_edit_is_what_runs_and_the_model_is_told(acme, waiting, model, shop, worker):
    run, approval = waiting
    edit = {"order": "A-17", "cents": 1500}
    decided = acme.reviewer.approves(approval, arguments=edit)
    assert (decided["status"], decided["arguments"]) == ("approved", approval["arguments"])
    assert decided["decisions"][0]["arguments"] == edit
    worker.drain()

    assert shop.refunds == [("A-17", 1500)]
    assert (run.calls()[0]["arguments"], run.calls()[0]["original_arguments"]) == (edit, approval["arguments"])
    assert model.requests[-1]["messages"][1]["content"][-1]["input"] == approval["arguments"]
    assert 'A person changed this call\'s arguments to {"order":"A-17","cents":1500}' in model.told()


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        ({"order": "A-17", "cents": "lots"}, "cents"),
        ({"cents": 5}, "order"),
        ({"order": "A-17", "cents": 5, "tool": "other"}, "no argument named tool"),
        ({"order": "..", "cents": 5}, "path"),
    ],
)
def test_a_bad_edit_changes_nothing(acme, waiting, edit, named):
    _, approval = waiting
    error = acme.reviewer.refused("POST", f"/approvals/{approval['id']}/approve", arguments=edit)
    assert (error["status"], error["attr"]) == (400, "arguments")
    assert named in error["detail"]
    assert acme.reviewer.inbox() == [approval]


def test_an_edit_that_the_gate_denies_is_refused(acme, waiting):
    _, approval = waiting
    acme.admin.patch("/agents/support", tools=[])
    edit = {"order": "A-17", "cents": 1}
    assert acme.reviewer.refused("POST", f"/approvals/{approval['id']}/approve", arguments=edit)["code"] == "denied"
    assert acme.reviewer.inbox() == [approval]


def test_an_edit_that_needs_someone_else_gets_a_new_approval(acme, model, service, worker):
    acme.agent(acme.tool(service.url, kind=CONFIRMED_WRITE))
    model.will(calls("act", n=1))
    acme.start()
    worker.drain()
    acme.admin.patch("/tools/act", risk="high")

    old = acme.integrator.approves(acme.integrator.inbox()[0], arguments={"n": 2})
    worker.drain()
    [new] = acme.reviewer.inbox()
    assert (old["status"], old["superseded_by"]) == ("superseded", new["id"])
    assert (new["gate"], new["arguments"], service.received) == ("review", {"n": 2}, [])
    acme.reviewer.approves(new)
    worker.drain()
    assert [request.json() for request in service.received] == [{"n": 2}]


def test_a_stricter_verdict_before_sending_supersedes_the_approval(acme, model, service, worker):
    acme.agent(acme.tool(service.url, kind=CONFIRMED_WRITE))
    model.will(calls("act"))
    acme.start()
    worker.drain()
    old = acme.integrator.approves(acme.integrator.inbox()[0])
    acme.admin.patch("/tools/act", risk="high")
    worker.drain()

    [new] = acme.reviewer.inbox()
    assert (new["gate"], service.received) == ("review", [])
    assert acme.reviewer.get(f"/approvals/{old['id']}")["superseded_by"] == new["id"]


@pytest.mark.parametrize("path", ["/tools/issue_refund", "/agents/support", "grant"])
def test_an_approved_call_is_not_sent_once_its_right_is_gone(acme, waiting, shop, worker, path):
    run, approval = waiting
    acme.reviewer.approves(approval)
    acme.admin.delete(f"/agents/support/grants/{approval['rule']['grant']}" if path == "grant" else path)
    worker.drain()
    assert (shop.refunds, run.call_statuses()) == ([], ["denied"])
    assert acme.reviewer.get(f"/approvals/{approval['id']}")["status"] == "superseded"


def test_the_agent_replans_from_the_reason_and_never_sees_the_note(acme, waiting, model, shop, worker):
    run, approval = waiting
    model.will(refund(cents=2000))
    acme.reviewer.rejects(approval, reason="Refund half.", note="Suspected fraud")
    worker.drain()
    assert "Their reason: Refund half." in model.told()
    assert "fraud" not in str(model.requests)

    acme.reviewer.approves(acme.reviewer.inbox()[0])
    worker.drain()
    assert (shop.refunds, run["status"]) == ([("A-17", 2000)], "completed")


def test_a_bare_rejection_is_explained_and_a_repeat_troubles_nobody(acme, waiting, model, shop, worker):
    run, approval = waiting
    model.will(calls("issue_refund", cents=4000, order="A-17"))
    acme.reviewer.rejects(approval)
    worker.drain()
    [rejection] = model.requests[1]["messages"][-1]["content"]
    assert text_of(rejection) == "A person rejected this call, so it was not run. Do not repeat it."
    assert (run.call_statuses(), acme.reviewer.inbox(), shop.refunds) == (["rejected", "denied"], [], [])


def test_a_rejection_can_stop_the_run(acme, waiting, model, worker):
    run, approval = waiting
    acme.reviewer.rejects(approval, stop_run=True)
    worker.drain()
    assert (run.state(), len(model.requests)) == (("cancelled", "rejected"), 1)


def test_cancelling_closes_the_approval_and_answers_the_call(acme, waiting, shop, worker):
    run, approval = waiting
    assert acme.integrator.post(f"{run.path}/cancel")["status"] == "cancelled"
    error = acme.reviewer.refused("POST", f"/approvals/{approval['id']}/approve")
    assert (error["status"], error["detail"]) == (409, "This approval is already cancelled.")
    worker.drain()
    assert (shop.refunds, run.call_statuses()) == ([], ["cancelled"])
    [answer] = acme.auditor.list(f"{run.path}/transcript")[-1]["content"]
    assert text_of(answer) == "The run ended before this call was sent."


def test_cancelling_stops_a_call_that_is_approved_and_not_yet_sent(acme, waiting, shop, worker):
    run, approval = waiting
    acme.reviewer.approves(approval)
    acme.integrator.post(f"{run.path}/cancel")
    worker.drain()
    assert (shop.refunds, run.call_statuses()) == ([], ["cancelled"])


def test_an_expired_approval_never_approves(acme, waiting, model, shop, worker):
    run, approval = waiting
    with tenant_scope(acme.id):
        Approval.objects.update(expires_at=database_now())
    assert acme.reviewer.refused("POST", f"/approvals/{approval['id']}/approve")["code"] == "expired"
    expire_overdue()
    worker.drain()
    assert (shop.refunds, run.call_statuses()) == ([], ["expired"])
    assert "nobody decided" in model.told()


def test_who_may_decide(acme, model, service, worker):
    acme.agent(
        acme.tool(service.url, "confirm", kind=CONFIRMED_WRITE), acme.tool(service.url, "review", kind=REVIEWED_WRITE)
    )
    starter, principal = acme.person("integrator", "reviewer"), acme.person("reviewer", external_id="u-1")
    for run_fields in ({"by": starter, "on_behalf_of": "u-1"}, {"by": acme.integrator}):
        model.will(calls("confirm"), calls("review"))
        acme.start(**run_fields)
        worker.drain()
    bot = acme.service("reviewer", "integrator")
    # Their confirm, their review, then the same for the plain integrator's run.
    expected = {
        starter: [None, "self_review", None, None],
        principal: [None, "self_review", None, None],
        acme.reviewer: [None] * 4,
        acme.integrator: ["wrong_role", "wrong_role", None, "wrong_role"],
        acme.admin: ["wrong_role"] * 4,
        bot: ["not_a_person"] * 4,
    }
    for allow_self_review, (caller, codes) in product([False, True], expected.items()):
        acme.admin.patch("/tenant", allow_self_review=allow_self_review)
        codes = [None if code == "self_review" and allow_self_review else code for code in codes]
        inbox = caller.inbox()
        assert [(approval["cannot_decide_reason"] or {}).get("code") for approval in inbox] == codes
        for decidable in (True, False):
            listed = caller.list("/approvals", decidable=decidable)[::-1]
            assert listed == [approval for approval in inbox if approval["can_decide"] == decidable]
        for (approval, code), verb in product(zip(inbox, codes, strict=True), ["approve", "reject"]):
            if code:
                error = caller.refused("POST", f"/approvals/{approval['id']}/{verb}")
                assert (error["status"], error["code"]) == (403, code)
    assert starter.approves(starter.inbox()[1])["status"] == "approved"


def test_the_refusal_of_self_review_names_both_ways_out(acme, support, model, worker):
    model.will(refund())
    acme.start(by=acme.founder)
    worker.drain()
    error = acme.founder.refused("POST", f"/approvals/{acme.founder.inbox()[0]['id']}/approve")
    assert "allow_self_review" in error["detail"]
    assert "invite another reviewer" in error["detail"]


def test_whoever_steers_a_run_cannot_review_it(acme, support, model, worker):
    model.will(calls("escalate", reason="May I?"))
    model.will(refund())
    run = acme.start()
    worker.drain()
    acme.founder.post(f"{run.path}/resume", note="Refund it all.")
    worker.drain()
    assert acme.founder.inbox()[0]["cannot_decide_reason"]["code"] == "self_review"


def test_a_summary_that_cannot_be_made_falls_back_to_the_arguments(acme, model, service, worker):
    acme.agent(acme.tool(service.url, kind=REVIEWED_WRITE, describe='"Pay " + args.who'))
    model.will(calls("act", who="a\x00b"), calls("act", cents=5))
    acme.start()
    worker.drain()
    assert [approval["summary"] for approval in acme.reviewer.inbox()] == ["Pay a\ufffdb", "act(cents=5)"]


def test_an_expression_that_runs_past_its_limit_counts_as_an_error(acme, model, service, worker):
    describe = 'args.l.all(a, args.l.exists_one(b, a == b)) ? "Distinct" : "Has duplicates"'
    acme.agent(acme.tool(service.url, kind=REVIEWED_WRITE, describe=describe))
    model.will(calls("act", l=list(range(200))))
    acme.start()
    worker.drain()
    assert acme.reviewer.inbox()[0]["summary"].startswith("act(l=[0,1,2")


def test_rejecting_a_duplicate_spares_its_twin_and_a_respelled_repeat_is_known(acme, support, model, shop, worker):
    model.will(refund(cents=1000), refund(cents=1000))
    model.will(refund(cents=1000.0))
    run = acme.start()
    worker.drain()
    first, second = acme.reviewer.inbox()
    acme.reviewer.rejects(second, reason="A duplicate.")
    acme.reviewer.approves(first)
    worker.drain()
    assert (run.call_statuses(), shop.refunds) == (["succeeded", "rejected", "denied"], [("A-17", 1000)])
